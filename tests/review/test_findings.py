import json

import pytest
from support import flight_project, flights, run, write_csv

import evidence_gen
from evidence_gen import EvidenceError, review
from evidence_gen.results.record_changes import record_changes

FIRST, SECOND = "abcdef01" + "0" * 24, "abcdef01" + "1" * 24  # alike in the part that a finding's id shows


def send(project, *notes, document=None, **options):
    common = {"kind": "finding", "subject": "DA-04(a)", "by": "CVE", "fingerprint": "0", "build": "0", "revision": 1}
    content = {
        "format": "evidence-gen-notes-2",
        "document": document or {"reference": "FL-DQ-1"},
        "notes": [common | note for note in notes],
    }
    (project.parent / "notes.json").write_text(json.dumps(content))
    return review.import_notes(project.parent / "notes.json", project=project, **options)


def test_each_turn_of_a_finding_and_what_the_next_issue_says_of_it(tmp_path):
    project = flight_project(tmp_path)
    one, two = send(project, {"id": FIRST, "text": "42"}, {"id": SECOND, "text": "Other"})
    assert (one.id, two.id) == ("F-abcdef01", "F-abcdef011")
    reply = {"id": "2" * 32, "kind": "reply", "subject": one.id, "text": "No."}
    by_lead = {"by": "Lead", "text": "Done.", "project": project}
    turns = [
        (lambda: review.answer(one.id, **by_lead), "answered", "was answered."),
        (lambda: send(project, reply), "open", "has a reply by CVE, and is still open."),
        (lambda: review.close(one.id, **by_lead), "closed", "was closed."),
        (lambda: review.answer(one.id, **by_lead | {"by": "CVE"}), "closed", "by CVE, and is still closed."),
        (lambda: review.reopen(one.id, **by_lead), "open", "was reopened."),
        (lambda: send(project, reply | {"id": "3" * 32, "kind": "closure"}), "closed", "was closed."),
        (lambda: send(project, {"id": FIRST, "text": "42", "revision": 2}), "closed", ""),  # deleted and restored
        (lambda: send(project, {"id": FIRST, "text": "421", "revision": 3}), "open", "was revised"),
        (lambda: send(project, {"id": SECOND, "deleted": True, "revision": 2}), "open", "withdrawn by the reviewer"),
    ]
    before = evidence_gen.assess(project)
    for act, state, said in turns:
        act()
        after = evidence_gen.assess(project)
        changes = " ".join(change.text for change in record_changes(before, after))
        assert (after.records[0].state, said in changes, bool(changes)) == (state, True, bool(said)), changes
        before = after
    assert send(project, {"id": FIRST, "text": "42"}, {"id": SECOND, "text": "Other"}) == []
    assert f"{one.id}: open finding by CVE" in run("review", "list", cwd=tmp_path).stdout
    with pytest.raises(EvidenceError, match="has Lead change a note by CVE"):
        send(project, {"id": FIRST, "by": "Lead", "deleted": True, "revision": 9})


def test_notes_go_only_into_their_own_project(tmp_path):
    ids = []
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        write_csv(tmp_path / name / "test.csv", flights(1, 20))
        evidence_gen.init(tmp_path / name / "test.csv", tmp_path / name / "evidence.yaml")
        ids.append(evidence_gen.load_project(tmp_path / name).document.id)
    note, project = {"id": FIRST, "text": "Why?"}, tmp_path / "b/evidence.yaml"
    with pytest.raises(EvidenceError, match=f"another document: {ids[0]}"):
        send(project, note, document={"id": ids[0]})
    with pytest.raises(EvidenceError, match="another title and other data"):
        send(project, note, document={"traits": ["0"]})
    assert len(send(project, note, document={"id": ids[1]})) == 1
    assert len(send(project, note | {"id": SECOND}, document={"id": ids[0]}, same_document=True)) == 1
