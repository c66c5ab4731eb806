"""The example that imports the paper's Tables 6 and 7."""

import shutil

import pytest
from support import ROOT, run

import evidence_gen

EXAMPLE = ROOT / "examples" / "paper"
PRINTED = {
    "vcas": {"h": "fail good", "hdot_own": "fail moderate", "tau": "excellent excellent"},
    "hcas": {
        "rho": "excellent excellent",
        "theta": "fail moderate",
        "psi": "fail fail",
        "v_int": "excellent excellent",
        "tau": "excellent excellent",
    },
}


@pytest.mark.requirement(id="TR-03")
@pytest.mark.requirement(id="PE-04")
@pytest.mark.parametrize("system", PRINTED)
def test_the_printed_ratings_are_reproduced_and_the_readme_says_why_no_row_is_confirmed(system):
    parameters = evidence_gen.assess(EXAMPLE / system).datasets["paper"].parameters
    readme = (EXAMPLE / "README.md").read_text(encoding="utf-8")
    assert {each.status for each in parameters.values()} == {"inconclusive"}
    for name, ratings in PRINTED[system].items():
        row = parameters[name]
        assert f"{row.kl_rating} {row.v_rating}" == ratings
        (reason,) = row.impossible
        assert reason in row.finding
        assert (
            f"{system.upper()} `{name}` | {row.kl_rating} | {row.v_rating} | {row.as_reported} | {reason} |" in readme
        )


def test_the_other_form_of_v_makes_three_rows_possible(tmp_path):
    possible = {}
    for system in PRINTED:
        table = shutil.copytree(EXAMPLE / system, tmp_path / system) / "reported.csv"
        table.write_text(table.read_text(encoding="utf-8").replace("eq5", "per-dof"), encoding="utf-8")
        rows = evidence_gen.assess(table.parent).datasets["paper"].parameters
        possible |= {(system, name): rows[name].v_rating for name in PRINTED[system] if not rows[name].impossible}
    assert possible == {("vcas", "tau"): "excellent", ("hcas", "rho"): "moderate", ("hcas", "tau"): "excellent"}


def test_the_command_exits_with_1(tmp_path):
    assert run("assess", EXAMPLE / "hcas" / "evidence.yaml", "--out", tmp_path).returncode == 1
