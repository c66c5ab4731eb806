import re

from support import ROOT


def test_each_requirement_and_potential_error_is_cited_by_a_test():
    listed = re.findall(r"^\| ((?:TR|PE)-\d+) \|", (ROOT / "docs/qualification.md").read_text(), re.MULTILINE)
    sources = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    cited = set(re.findall(r'^ *@pytest\.mark\.requirement\(id="([\w-]+)"\)', sources, re.MULTILINE))
    assert len(listed) == len(set(listed)) > 0
    assert cited == set(listed)
