import pytest
from support import edit_project, flight_project, read_csv, run

import evidence_gen

CATALOGUE = """\
title: Company data standard
objectives:
  CS-1:
    title: Cover the domain
    items:
      1: The test set is representative
      2: A pilot has looked at it
mapping:
  CS-1(1): {checks: [representativeness], only: test}
  CS-1(2): {applicant: A pilot shall review the scenarios., support: [odd]}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "company.yaml").write_text(CATALOGUE)
    return flight_project(tmp_path, catalogue=["easa-issue-02", "company.yaml"])


def test_a_company_standard_is_mapped_with_yaml_alone(project):
    assert run("build", project, "--format", "html").returncode == 1
    rows = [row for row in read_csv(project.parent / "dossier/traceability.csv") if row["objective"] == "CS-1"]
    assert [(row["item"], row["check"], row["status"]) for row in rows] == [
        ("1", "representativeness/test/h", "not-met"),
        ("1", "representativeness/test/speed", "met"),
        ("1", "representativeness/test/weather", "met"),
        ("2", "", "open"),
    ]
    assert "A pilot shall review the scenarios." in (project.parent / "dossier/dossier.html").read_text()


def test_an_own_objective_replaces_one_that_is_only_partly_traced(project):
    (project.parent / "company.yaml").write_text(CATALOGUE.replace("CS-1", "DM-06"))
    results = evidence_gen.build(project, formats=["html"])
    assert [item for item in results.item if item.startswith("DM-06")] == ["DM-06(1)", "DM-06(2)"]
    assert run("verify", project.parent / "dossier").returncode == 0


@pytest.mark.requirement(id="TR-09")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  CS-1(2)", "  CS-1(3)", "company.yaml, line 10: mapping.CS-1(3) is not an item of the catalogue"),
        ("  CS-1(2)", "  #", "company.yaml, line 7: objectives.CS-1.items.2 has no entry in the mapping"),
        ("[representativeness]", "[representative]", "line 9: mapping.CS-1(1).checks ('representative') is not a"),
        ("checks: [representativeness], ", "", "line 9: mapping.CS-1(1) links to nothing"),
        ("CS-1", "DM-08", "objective 'DM-08' is in two catalogues"),
    ],
)
def test_broken_and_missing_links_are_errors(project, old, new, message):
    (project.parent / "company.yaml").write_text(CATALOGUE.replace(old, new))
    done = run("assess", project)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_catalogue_that_would_hide_checks_is_refused(project):
    edit_project(project, lambda content: content.update(catalogue="company.yaml"))
    done = run("assess", project)
    assert done.returncode == 2
    assert "'representativeness' checks" in done.stderr  # those of the training set
    assert "'outside' checks" in done.stderr
