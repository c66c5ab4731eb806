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
