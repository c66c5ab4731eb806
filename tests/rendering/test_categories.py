import re

from support import run, write_project


def test_the_dossier_lists_every_category_or_says_where_the_rest_is(tmp_path):
    sizes = {"site": 120, "tail": 520}
    odd = {name: {"categories": [f"{name}{at:03}" for at in range(size)]} for name, size in sizes.items()}
    write_project(tmp_path, odd, {"test": {"site": ["site000"], "tail": ["tail000"]}})
    run("build", "--format", "html", cwd=tmp_path)
    text = " ".join(re.sub(r"<[^>]*>", "", (tmp_path / "dossier/dossier.html").read_text(encoding="utf-8")).split())
    assert "120 categories, listed in Section" in text
    assert ", ".join(odd["site"]["categories"]) + "." in text
    assert "tail499 and 20 more; results.json lists all." in text
