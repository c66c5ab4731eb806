import json
import re
import shutil

import pytest
from playwright.sync_api import expect
from reviewing import give_name, go, press, saved, write
from support import DOCUMENT, FLIGHT_ODD, ROOT, edit_project, flight_project, flights, run, write_csv

import evidence_gen
from evidence_gen import review

CHECK = "representativeness/test/h"
AT_CHECK = "#check-representativeness-test-h"
TEXT = "Why are <b>42</b> rows missing?\nSee {{ plan }}."


def test_a_review_from_a_draft_to_a_reopened_finding(visit, tmp_path):
    project, folder = flight_project(tmp_path, document={}), tmp_path / "dossier"
    evidence_gen.build(project, formats=["html"])
    page = visit(folder, AT_CHECK)
    press(page, f"Finding: {CHECK}")
    give_name(page, "Reviewer 1")
    page.locator("#note-dialog textarea").fill(TEXT)
    page.reload()
    press(page, f"Continue the note on {CHECK}")
    press(page, "Add finding")
    go(page, "DA-04")
    for item in ("DA-04(a)", "DA-04(b)"):
        press(page, f"Finding: {item}")
        write(page, f"On {item}.")
    press(page, "Seen: DA-04(g)")
    expect(page.locator("#notes-count")).to_have_text("(4, 4 not saved)")
    first = saved(page, tmp_path / "first")
    assert first.name == "dossier-notes-Reviewer-1.json"
    name = review.import_notes(first, project=project)[0].id
    expect(page.locator("#notes-list li").first).to_contain_text(re.compile(f"{name} on .* not in this dossier yet"))

    press(page, f"Edit the note on {CHECK}")
    write(page, TEXT.replace("42", "421"), "Keep the change")
    page.get_by_role("button", name="Delete the note on DA-04(a)").dblclick()
    expect(page.locator("#notes-list .deleted")).to_contain_text(["On DA-04(a)."])
    expect(page.locator("#notes-count")).to_have_text("(3, 2 not saved)")
    press(page, "Delete the note on DA-04(b)")
    press(page, "Restore the note on DA-04(b)")
    press(page, "Delete the note on DA-04(g)")
    review.import_notes(saved(page, tmp_path), project=project)
    assert review.import_notes(first, project=project) == []
    review.answer(name, by="Author", text="More flights are planned.", project=project)
    review.close(name, by="Author", project=project)

    edit_project(project, lambda content: content.update(document=DOCUMENT))  # the draft gets its reference
    write_csv(tmp_path / "test.csv", flights(3, 300, 2000, top=90))
    results = evidence_gen.build(project, formats=["html"])
    assert [traced.record.text for traced in results.records] == [TEXT.replace("42", "421"), "On DA-04(b)."]
    assert results.review.records[0].text == TEXT
    page.reload()
    notes = page.locator("#notes-list li")
    expect(notes).to_have_count(3)  # with the deleted finding, which can still be restored
    for text in ("is closed by Author", "<b>421</b>", "More flights are planned", "evidence has changed since"):
        expect(page.locator("#notes-list .changed").first).to_contain_text(text)
    press(page, f"Reply to {name}")
    write(page, "They are not flown yet.", "Add reply")
    review.import_notes(saved(page, tmp_path), project=project)
    assert evidence_gen.assess(project).records[0].state == "open"

    elsewhere = visit(folder, "#notes")  # a browser that has nothing stored, and the file from the draft
    elsewhere.locator("#notes-file").set_input_files(first)
    expect(elsewhere.locator("#notes-message")).to_contain_text("Notes loaded: 4, by Reviewer 1.")
    expect(elsewhere.locator("#others-list li").first).to_contain_text("421")


def test_reviewers_and_projects_that_share_a_browser_stay_apart(visit, dossier, tmp_path):
    page = visit(dossier, AT_CHECK)
    press(page, f"Seen: {CHECK}")
    give_name(page, "A")
    from_a = saved(page, tmp_path)

    other = visit(dossier, AT_CHECK, page.context)
    expect(other.get_by_role("button", name=f"Seen: {CHECK}")).to_have_attribute("aria-pressed", "false")
    press(other, f"Finding: {CHECK}")
    give_name(other, "B")
    write(other, "Mine.")
    notes = json.loads(saved(other, tmp_path).read_text())["notes"]
    assert [(note["by"], note["kind"]) for note in notes] == [("B", "finding")]
    other.locator("#notes-file").set_input_files(from_a)
    expect(other.locator("#others-list li")).to_have_text([f"{CHECK} Seen by A"])

    copy = tmp_path / "copy"  # the same page under another reference
    copy.mkdir()
    (copy / "dossier.html").write_bytes((dossier / "dossier.html").read_bytes().replace(b"FL-DQ-1", b"FL-DQ-9"))
    foreign = visit(copy, "#notes", page.context)
    foreign.locator("#notes-file").set_input_files(from_a)
    expect(foreign.locator("#notes-message")).to_contain_text("another document: FL-DQ-1")
    expect(foreign.locator("#notes li")).to_have_count(0)
    press(foreign, "Load them anyway")
    expect(foreign.locator("#notes li")).to_have_count(1)
    press(foreign, "Undo")
    foreign.reload()
    expect(foreign.locator("#notes li")).to_have_count(0)


def test_notes_that_a_page_of_format_1_stored_can_be_revised(visit, dossier, tmp_path):
    old = {"kind": "finding", "subject": CHECK, "text": "42", "fingerprint": "0" * 16, "build": "1" * 16, "by": "A"}
    (tmp_path / "old.json").write_text(json.dumps({"format": "evidence-gen-notes-1", "notes": [old]}))
    project = flight_project(tmp_path)
    (finding,) = review.import_notes(tmp_path / "old.json", project=project)
    page = visit(dossier, "#notes")
    page.evaluate("(notes) => localStorage.setItem('evidence-gen notes FL-DQ-1', notes)", json.dumps({"notes": [old]}))
    page.reload()
    press(page, "Give your name")
    give_name(page, "A")
    press(page, f"Edit the note on {CHECK}")
    write(page, "421", "Keep the change")
    (revised,) = review.import_notes(saved(page, tmp_path), project=project)
    assert (revised.id, revised.text) == (finding.id, "421")


def test_a_deleted_finding_is_restored_in_its_place_and_blank_text_is_refused(visit, dossier):
    page = visit(dossier, AT_CHECK)
    press(page, f"Finding: {CHECK}")
    give_name(page, "A")
    write(page, " ")
    for text in ("First.", "Second."):
        write(page, text)  # the dialog is still open
        press(page, f"Finding: {CHECK}")
    press(page, "Discard")
    notes = page.locator(".landed .note")
    notes.first.get_by_role("button", name="Delete").dblclick()
    expect(notes).to_have_text([re.compile("Deleted: .*First", re.DOTALL), re.compile("Second")])
    press(page, f"Restore the note on {CHECK}")
    expect(page.locator("#notes-count")).to_have_text("(2, 2 not saved)")


def test_two_issues_through_the_commands(visit, tmp_path):
    def command(*arguments):
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def issue(number):
        document = DOCUMENT | {"issue": number} | ({"supersedes": f"issue-{number - 1}"} if number > 1 else {})
        evidence_gen.build(flight_project(tmp_path, document=document), tmp_path / f"issue-{number}", formats=["html"])
        page = visit(tmp_path / f"issue-{number}", "#notes")  # each time in a browser that has nothing stored
        press(page, "Give your name")
        give_name(page, "CVE")
        return page

    page = issue(1)
    go(page, "DA-04")
    press(page, "Finding: DA-04(a)")
    write(page, "\uf0b7 Pasted\u2028from Word.")
    (name,) = re.findall(r"F-\w+", command("review", "import", saved(page, tmp_path)))
    command("review", "close", name, "--by", "Author", "--text", "See the plan.")
    assert "stays closed" in command("review", "answer", name, "--by", "CVE", "--text", "I object.")
    command("review", "reopen", name, "--by", "CVE", "--text", "The plan is silent.")

    page = issue(2)
    for text in (f"{name} on DA-04(a) is open", "• Pasted from", "Closed by Author", "Reopened by you"):
        expect(page.locator("#notes-list li")).to_contain_text(text)
    press(page, f"Reply to {name}")
    page.get_by_label("I accept the answer").check()
    press(page, "Add reply")
    command("review", "import", saved(page, tmp_path))
    expect(issue(3).locator("#notes-list li").first).to_contain_text("is closed, accepted by CVE")


def test_a_released_file_of_notes_loads_whole_and_saves_as_the_same_notes(visit, tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1-complete", tmp_path / "project")
    notes = json.loads((folder / "notes.json").read_text())["notes"]
    review.import_notes(folder / "notes.json", project=folder)
    evidence_gen.build(folder, tmp_path / "new", formats=["html"])
    page = visit(tmp_path / "new", "#notes")
    page.locator("#notes-file").set_input_files(folder / "notes.json")
    press(page, "Give your name")
    give_name(page, notes[0]["by"])
    expect(page.locator("#notes li")).to_have_count(len(notes))
    expect(page.locator("#notes")).not_to_contain_text("not in this dossier")
    again = saved(page, tmp_path)
    assert len(json.loads(again.read_text())["notes"]) == len(notes)
    assert review.import_notes(again, project=folder) == []


def test_a_finding_of_format_1_that_is_reworded_before_it_is_sent_stays_one(visit, tmp_path):
    old = {"kind": "finding", "subject": CHECK, "text": "42", "fingerprint": "0" * 16, "build": "1" * 16, "by": "A"}
    (tmp_path / "old.json").write_text(json.dumps({"format": "evidence-gen-notes-1", "notes": [old]}))
    project = flight_project(tmp_path)
    evidence_gen.build(project, formats=["html"])
    page = visit(tmp_path / "dossier", "#notes")
    page.locator("#notes-file").set_input_files(tmp_path / "old.json")
    press(page, "Give your name")
    give_name(page, "A")
    for text in ("421", "4210"):
        press(page, f"Edit the note on {CHECK}")
        write(page, text, "Keep the change")
        review.import_notes(saved(page, tmp_path), project=project)
        (traced,) = evidence_gen.build(project, formats=["html"]).records
        page.reload()
        expect(page.locator("#notes li")).to_have_text([re.compile(rf"{traced.record.id} on .* is open.*\s{text}\s")])


def test_a_returning_reviewer_sees_their_marks_and_a_click_deletes_none(visit, dossier):
    page = visit(dossier, AT_CHECK)
    press(page, f"Seen: {CHECK}")
    give_name(page, "Reviewer 1")
    later = visit(dossier, AT_CHECK, page.context)
    toggle = later.get_by_role("button", name=f"Seen: {CHECK}")
    expect(toggle).to_have_text("✓ Seen by Reviewer 1")
    toggle.click()
    give_name(later, "reviewer  1")
    expect(toggle).to_have_attribute("aria-pressed", "true")
    expect(later.locator("#notes-count")).to_have_text("(1, 1 not saved)")
    toggle.click()
    expect(toggle).to_have_attribute("aria-pressed", "false")


def test_a_discarded_draft_is_restored_with_its_indents(visit, dossier):
    page, text = visit(dossier, AT_CHECK), "  a\n    b"
    press(page, f"Finding: {CHECK}")
    give_name(page, "A")
    write(page, text, "Discard")
    press(page, f"Restore the draft on {CHECK}")
    press(page, "Add finding")
    assert page.locator(".landed .note .typed").all_inner_texts() == [text]


@pytest.fixture
def answered(visit, tmp_path):
    """A project whose second issue holds a finding by CVE on the first, and its answer."""
    project = flight_project(tmp_path, document=DOCUMENT | {"issue": 1})
    evidence_gen.build(project, tmp_path / "first", formats=["html"])
    page = visit(tmp_path / "first", AT_CHECK)
    press(page, f"Finding: {CHECK}")
    give_name(page, "CVE")
    write(page, "Why so few?")
    (finding,) = review.import_notes(saved(page, tmp_path), project=project)
    review.answer(finding.id, by="Author", text="More flights are planned.", project=project)
    write_csv(tmp_path / "test.csv", flights(3, 300, 2000, top=90))
    edit_project(project, lambda content: content["document"].update(issue=2))
    return project, finding.id


def reply(page, name, text="", accepts=False):
    press(page, f"Reply to {name}")
    if accepts:
        page.get_by_label("I accept the answer").check()
    write(page, text, "Add reply")


def as_reviewer(visit, project, **options):
    page = visit(project.parent / "dossier", AT_CHECK, **options)
    press(page, "Give your name")
    give_name(page, "CVE")
    return page


def test_a_reply_shows_beside_its_check_and_reopens_the_finding_there(visit, answered):
    project, name = answered
    review.close(name, by="Author", project=project)
    evidence_gen.build(project, formats=["html"])
    page = as_reviewer(visit, project, viewport={"width": 375, "height": 700})
    check = page.locator(AT_CHECK)
    expect(check).to_contain_text(f"{name} is closed by Author")
    expect(check).to_contain_text("Made on issue 1")
    press(page, f"Reply to {name}")
    expect(page.locator("#note-thread .typed")).to_have_text(["Why so few?", "More flights are planned."])
    write(page, "Not flown yet.", "Add reply")
    expect(check).to_contain_text(f"{name} is open")
    expect(check.locator(".entry").last).to_contain_text("Not flown yet.")
    check.get_by_role("link", name=name).click()
    entries = page.locator(".threads .entry")
    expect(entries.locator("b")).to_have_text(
        ["Finding by you", "Answer by Author", "Closed by Author", "Reply by you"]
    )
    assert 280 < entries.nth(1).bounding_box()["width"] < 375


def test_the_last_word_counts_across_browsers_and_against_a_slow_clock(visit, answered, tmp_path):
    project, name = answered
    evidence_gen.build(project, formats=["html"])
    one, other = as_reviewer(visit, project), as_reviewer(visit, project)
    one.clock.set_fixed_time("2020-01-01")
    reply(one, name, "Teh plan?")
    reply(one, name, accepts=True)
    expect(one.locator(AT_CHECK)).to_contain_text(f"{name} is accepted by you")
    press(one, f"Edit the note on {name}")
    write(one, "The plan?", "Keep the change")
    accepted = saved(one, tmp_path / "one")
    review.import_notes(accepted, project=project)
    (finding,) = evidence_gen.assess(project).records
    assert finding.closure == "closed, accepted by CVE"
    assert [(each.text, "revised" in each.dates) for each in finding.replies[1:]] == [("The plan?", True), ("", False)]

    press(other, f"Edit the note on {CHECK}")
    write(other, "NOT accepted", "Keep the change")
    go(other, "Your notes")
    other.locator("#notes-file").set_input_files(accepted)
    expect(other.locator("#notes-list .entry")).to_have_count(4)
    expect(other.locator("#notes-list")).to_contain_text("is open")
    review.import_notes(saved(other, tmp_path / "merged"), project=project)
    assert evidence_gen.assess(project).records[0].state == "open"


def test_a_finding_on_a_check_in_a_table_cell_is_as_wide_as_a_phone(visit, dossier):
    page = visit(dossier, "#check-missing-test-h", viewport={"width": 375, "height": 700})
    press(page, "Finding: missing/test/h")
    give_name(page, "A")
    write(page, "Why?")
    entry = page.locator(".current .entry")
    expect(entry).to_contain_text("Why?")
    assert 280 < entry.bounding_box()["width"] < 375


def test_deleting_and_restoring_an_answered_finding_keeps_its_thread(visit, answered, tmp_path):
    project, name = answered
    review.close(name, by="Author", project=project)
    evidence_gen.build(project, formats=["html"])
    page = as_reviewer(visit, project)
    for action, state in (("Delete", "closed, withdrawn by CVE"), ("Restore", "closed by Author")):
        press(page, f"{action} the note on {CHECK}")
        review.import_notes(saved(page, tmp_path), project=project)
        evidence_gen.build(project, formats=["html"])
        page.reload()
        for text in (f"is {state}.", "Why so few?", "More flights are planned."):
            expect(page.locator("#notes-list")).to_contain_text(text)


def test_the_walkthrough_shows_a_finding_on_a_check_in_a_table_cell(visit, tmp_path):
    unjustified = FLIGHT_ODD | {"h": {"range": [0, 100], "target": {"distribution": "uniform"}}}
    evidence_gen.build(flight_project(tmp_path, odd=unjustified), formats=["html"])
    page = visit(tmp_path / "dossier", "#check-target-odd-h")
    press(page, "Finding: target/odd/h")
    give_name(page, "A")
    write(page, "Why?")
    page.evaluate("location.hash = 'tour-gap-target-odd-h'")
    expect(page.locator(".current .stage .entry")).to_contain_text(["Why?"])
