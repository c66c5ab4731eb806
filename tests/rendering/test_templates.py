from evidence_gen.rendering.environment import TEMPLATES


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
