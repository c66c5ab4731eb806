import sys

import pytest
from jinja2 import nodes
from jinja2.sandbox import modifies_known_mutable

from evidence_gen.rendering.environment import TEMPLATES, make_environment


def test_no_line_is_longer_than_120_characters():
    paths = [path for path in TEMPLATES.rglob("*") if path.suffix in (".html", ".css", ".js")]
    too_long = [
        f"{path.name}:{number}"
        for path in paths
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if len(line) > 120
    ]
    assert paths
    assert not too_long


def test_none_changes_a_list_or_a_dictionary_which_the_sandbox_for_overrides_forbids():
    parse = make_environment(None).parse
    changes = [
        f"{path.name}:{call.lineno}"
        for path in TEMPLATES.rglob("*.html")
        for call in parse(path.read_text("utf-8")).find_all(nodes.Call)
        if isinstance(call.node, nodes.Getattr)
        if any(modifies_known_mutable(kind, call.node.attr) for kind in ([], {}))
    ]
    assert not changes


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a variable move the user's cache folder")
def test_compiled_templates_are_kept_only_in_a_private_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = tmp_path / "evidence-gen/templates"
    make_environment(None).get_template("sheets.html")
    assert (len(list(folder.iterdir())), folder.stat().st_mode & 0o777) == (1, 0o700)
    folder.chmod(0o777)
    make_environment(None).get_template("custom.css")
    assert len(list(folder.iterdir())) == 1
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert make_environment(None).get_template("sheets.html")
