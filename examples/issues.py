"""Takes the approach example through two issues, as an applicant would. People go by their roles."""

import datetime
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from evidence_gen import api, review

from .simulator.approaches import write_delivery, write_model

NAME = "approach"
ISSUES = ("issue-1", "issue-2")
_PLAN = "documents/data-plan.md"
_COPIED = ("evidence.yaml", "requirements.csv", _PLAN)
_DELIVERIES = {
    "training-1.csv": (range(3000), datetime.datetime(2026, 9, 14)),
    "validation-1.csv": (range(3000, 5400), datetime.datetime(2026, 10, 27)),
    "test-1.csv": (range(5400, 6600), datetime.datetime(2026, 12, 1)),
    "test-2.csv": (range(6600, 7800), datetime.datetime(2027, 1, 11)),
}
_MODEL = ("model/monitor.json", "model/predictions.csv")
FILES = (*_COPIED, *_MODEL, "review.yaml", "data/SHA256SUMS", *(f"data/{name}" for name in _DELIVERIES))

_AUTHOR, _APPROVER = "Data assurance engineer", "Head of airworthiness"
_DECLARATIONS = {
    "DM-07-2(b)": "Each flight is a fresh draw from a seeded generator (plan, point 2).",
    "DM-07-2(c)": "The ODD and the criteria were frozen before the first delivery.",
    "DM-08(a)": "The classifier's inputs were held against sections OD-1 and OD-2 of the operational domain.",
    "DM-08(b)": "No row lies outside the ODD, and the model's verification gave no cause to change it.",
    "DM-08(e)": "The classifier passed its verification on the target computer, as its verification report shows.",
    "DM-02-SL(a)": "Labels are computed from the simulated state (plan, point 5).",
    "DM-07-1(a)": "The counts in each cell were reviewed with a flight test pilot.",
    "DM-07-3(a)": "The simulated data is not cleaned, and has no sensor or annotation error. Its bias is the targets'.",
    "DM-07-4(a)": "Each file is assessed as delivered, and its seed gives it again (plan, points 2 and 4).",
    "DM-07-5(a)": "A flight's number and a sample's number mark one data point (plan, point 3).",
    "DM-07-5(b)": "All test data is simulated, since unstable approaches cannot be flown on purpose.",
    "LM-09(a)": "The simulated model made the predictions. Its settings were fixed before the first test flight.",
    "LM-09(b)": "Both limits on the accuracy come from hazard H-2 of the safety assessment.",
    "LM-13(a)": "The night-crosswind scenario is the adverse condition of hazard H-4, and its accuracy was reviewed.",
    "LM-16(a)": "The model's accuracy was evaluated in every cell of each pair of parameters.",
}
_FIRST_ISSUE = """\
  issue: 1
  date: 2027-01-02
  revisions:
    - {issue: 1, date: 2027-01-02, description: First issue.}
"""
_SECOND_ISSUE = """\
  issue: 2
  date: 2027-02-01
  supersedes: issue-1
  revisions:
    - {issue: 1, date: 2027-01-02, description: First issue.}
    - {issue: 2, date: 2027-02-01, description: A second delivery of test flights closes deviation DEV-1.}
"""


def write_issues(folder: Path, formats: Sequence[str]) -> None:
    """Fills an empty folder with the project at issue 2, and with the build of each issue."""
    for name in _COPIED:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(files("evidence_gen.examples").joinpath(NAME, name).read_bytes())
    review.freeze(by=_AUTHOR, text="Agreed before any data was ordered.", date="2026-09-01", project=folder)
    _first_issue(folder, formats)
    _second_issue(folder, formats)


def _first_issue(folder: Path, formats: Sequence[str]) -> None:
    _deliver(folder, "training-1.csv", "validation-1.csv", "test-1.csv")
    project, date = api.load_project(folder), "2027-01-02"
    results = api.assess(project)
    review.deviate(
        "scenario/test/night-crosswind",
        id="DEV-1",
        reason="More simulated test flights are ordered. Until then no credit is taken for hazard H-4.",
        by=_AUTHOR,
        approver=_APPROVER,
        date=date,
        expires_issue=2,
        project=project,
        results=results,
    )
    for item, statement in _DECLARATIONS.items():
        plan = folder / _PLAN if item in ("DM-07-2(b)", "DM-02-SL(a)", "DM-07-4(a)", "DM-07-5(a)") else None
        review.declare(item, by=_AUTHOR, statement=statement, file=plan, date=date, project=project, results=results)
    reason = "The classifier takes a few numbers, and no images."
    review.not_applicable("DM-07-2(e)", by=_AUTHOR, reason=reason, date=date, project=project, results=results)
    api.build(project, folder / ISSUES[0], formats=formats)


def _second_issue(folder: Path, formats: Sequence[str]) -> None:
    """The new flights close the gap, so its deviation retires. What was declared of the old data must be renewed."""
    _deliver(folder, "test-2.csv")
    path = folder / "evidence.yaml"
    path.write_bytes(path.read_text(encoding="utf-8").replace(_FIRST_ISSUE, _SECOND_ISSUE).encode())
    project = api.load_project(folder)
    results = api.assess(project)
    stale = [traced.record.subject for traced in results.stale_records]
    review.renew(*stale, by=_AUTHOR, date="2027-02-01", project=project, results=results)
    api.build(project, folder / ISSUES[1], formats=formats)


def _deliver(folder: Path, *names: str) -> None:
    """The supplier's part: the files, and the list of all their checksums. The model then runs on the test files."""
    data = folder / "data"
    data.mkdir(exist_ok=True)
    for name in names:
        write_delivery(data / name, *_DELIVERIES[name])
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(data.glob("*.csv")))
    (data / "SHA256SUMS").write_bytes("".join(lines).encode())
    write_model(folder / "model", sorted(data.glob("test-*.csv")))
