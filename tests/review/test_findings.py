import codecs
import json
import random
import time

import pytest
from support import flight_project, flights, run, write_csv

import evidence_gen
from evidence_gen import EvidenceError, review
from evidence_gen.results.record_changes import record_changes
from evidence_gen.review.notes import traced_notes
from evidence_gen.review.records import load_review

FIRST, SECOND = "abcdef01" + "0" * 24, "abcdef01" + "1" * 24  # alike in the part that a finding's id shows
NAME, DAY = "F-abcdef01", 86_400_000
JANUARY = 1_767_268_800_000  # noon on 1 January 2026, in milliseconds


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
        (lambda: review.close(one.id, **by_lead), "closed", "was closed by Lead over the objection of CVE."),
        (lambda: review.answer(one.id, **by_lead | {"by": "CVE"}), "closed", "by CVE, and is still closed."),
        (lambda: review.reopen(one.id, **by_lead), "open", "was reopened."),
        (lambda: send(project, reply | {"id": "3" * 32, "kind": "closure"}), "closed", "was closed, accepted by CVE."),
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


def thread(project):
    (finding,) = traced_notes(load_review(project.parent))
    entries = (finding.record, *finding.replies)
    return finding.closure or finding.state, [(finding.act(each), each.by, each.text, each.dates) for each in entries]


def on_day(day, number=0, kind="finding", **note):
    """A note as a page of 0.2.0 saved it, with the time only in its revision. Number 0 is the finding."""
    place = {"id": f"{number}" * 32, "subject": NAME} if number else {"id": FIRST}
    return place | {"kind": kind, "revision": JANUARY + (day - 1) * DAY} | note


@pytest.fixture
def raised(tmp_path):
    project = flight_project(tmp_path)
    send(project, on_day(1, text="Why?"))
    return project


@pytest.mark.parametrize(
    ("notes", "state"),
    [
        ([on_day(3, text="NOT accepted"), on_day(2, 1, "closure")], "open"),
        ([on_day(3, 2, "reply", text="No."), on_day(2, 1, "closure")], "open"),
        ([on_day(3, 1, "closure", by=" cve"), on_day(2, 2, "reply", text="No.")], "closed, accepted by CVE"),
        ([on_day(3, 1, "closure"), on_day(2, 2, "reply", text="No.", by="B")], "open"),
        ([on_day(2, 1, "closure", by="B")], "open"),
        ([on_day(3, deleted=True), on_day(2, 2, "reply", text="No.", by="B")], "open"),
        ([on_day(4, text="Why?"), on_day(3, deleted=True), on_day(2, 1, "closure")], "closed, accepted by CVE"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_state_follows_each_reviewers_last_word(raised, notes, state, step):
    for note in notes[::step]:
        send(raised, note)
    assert thread(raised)[0] == state


def test_a_corrected_reply_keeps_its_place_and_its_indent(raised):
    send(raised, on_day(2, 1, "reply", text="Teh plan"), on_day(3, 2, "closure"))
    send(raised, on_day(4, 1, "reply", text="  The plan"))
    assert thread(raised) == (
        "closed, accepted by CVE",
        [
            ("Finding", "CVE", "Why?", "2026-01-01"),
            ("Reply", "CVE", "  The plan", "2026-01-02, revised 2026-01-04"),
            ("Accepted", "CVE", "", "2026-01-03"),
        ],
    )


def test_a_deleted_finding_keeps_what_others_wrote(raised):
    review.answer(NAME, by="Lead", text="See the plan.", project=raised)
    send(raised, {"id": FIRST, "deleted": True, "revision": time.time_ns() // 10**6 + DAY})
    state, entries = thread(raised)
    assert state == "closed, withdrawn by CVE"
    assert [entry[:3] for entry in entries[1:]] == [("Answer", "Lead", "See the plan."), ("Withdrawn", "CVE", "")]


def test_closing_needs_an_answer_happens_once_and_names_an_objection_that_arrives_later(raised):
    for command in (review.close, review.answer):
        with pytest.raises(EvidenceError, match="is a placeholder"):
            command(NAME, by="Lead", text="?", project=raised)
    review.close(NAME, by="Lead", text="See the plan.", project=raised)
    assert thread(raised)[0] == "closed by Lead"
    with pytest.raises(EvidenceError, match="is already closed by Lead"):
        review.close(NAME, by="Lead", project=raised)
    send(raised, on_day(2, 1, "reply", text="No.", by="B"))
    assert thread(raised)[0] == "closed by Lead over the objection of B"


def test_an_answer_follows_a_finding_from_a_clock_that_is_ahead(tmp_path):
    project = flight_project(tmp_path)
    send(project, on_day(20_000, text="Why?"))
    review.answer(NAME, by="Lead", text="See the plan.", project=project)
    assert thread(project)[0] == "answered"


def test_a_file_with_a_byte_order_mark_is_taken_in(raised):
    file = raised.parent / "notes.json"
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"abcdef01", b"abcdef02"))
    assert len(review.import_notes(file, project=raised)) == 1


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_import_or_merge_gives_the_same_thread(raised, seed):
    """Two reviewers write, reword, delete and restore. Each version is a file of its own, or part of a merged one."""
    chance = random.Random(seed)
    review.answer(NAME, by="Lead", text="See the plan.", project=raised)
    if seed % 2:
        review.close(NAME, by="Lead", project=raised)
    journal, now = (raised.parent / "review.yaml").read_text(), time.time_ns() // 10**6
    versions = []
    for day in range(-5, 7):  # before and after the answer
        number = chance.randrange(5)
        kind = chance.choice(["reply", "closure"]) if number else "finding"
        said = {"by": "B" if number > 2 else "CVE", "text": chance.choice("ab"), "deleted": chance.random() < 0.2}
        versions.append(on_day(1, number, kind, **said) | {"revision": now + day * DAY - DAY // 2})

    def taken_in(files):
        (raised.parent / "review.yaml").write_text(journal)
        for notes in files:
            send(raised, *notes)
        return thread(raised)

    expected = taken_in([versions])
    for _ in range(4):
        mixed = chance.sample(versions, len(versions)) + chance.sample(versions, 3)
        size = chance.choice([2, 5, 15])
        assert taken_in(mixed[at : at + size] for at in range(0, len(mixed), size)) == expected
