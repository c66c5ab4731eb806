import re

from playwright.sync_api import expect
from support import flight_project, flights, run, write_csv

import evidence_gen

CHECK = "representativeness/test/h"
TEXT = "Why is <b>80 to 100 ft</b> empty?\nSee {{ plan }}."


def write_notes(page):
    page.get_by_role("button", name=f"Finding: {CHECK}").click()
    page.get_by_role("dialog").get_by_label("Your name").fill("Reviewer 1")
    page.get_by_role("textbox", name="Finding").fill(TEXT)
    page.get_by_role("button", name="Add finding").click()
    page.locator(".side").get_by_role("link", name="DA-04").click()
    page.get_by_role("button", name="Seen: DA-04(g)").click()


def saved(page, path):
    page.locator(".side").get_by_role("link", name="Your notes").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save notes").click()
    download.value.save_as(path)
    return path


def test_a_findings_round_trip_into_the_next_dossier(visit, tmp_path):
    project, folder = flight_project(tmp_path), tmp_path / "dossier"
    before = evidence_gen.build(project, formats=["html"])
    page = visit(folder, "#check-representativeness-test-h")
    write_notes(page)
    page.reload()
    expect(page.get_by_role("button", name="Seen: DA-04(g)")).to_have_attribute("aria-pressed", "true")
    notes = saved(page, tmp_path / "notes.json")

    finding = re.search(r"F-\w+", run("review", "import", notes, cwd=tmp_path).stdout)[0]
    assert "recorded in review.yaml: 0." in run("review", "import", notes, cwd=tmp_path).stdout
    for command in (["answer", finding, "--text", "More flights are planned."], ["close", finding]):
        assert run("review", *command, "--by", "Author", cwd=tmp_path).returncode == 0
    after = evidence_gen.build(project, formats=["html"])
    assert (after.checks, after.matrix) == (before.checks, before.matrix)
    page = visit(folder, "#review")
    row = page.locator(f"#finding-{finding}")
    for text in (f"Reviewer 1: {TEXT}", "Answer by Author: More flights are planned.", "closed"):
        expect(row).to_contain_text(text)
    expect(row).not_to_contain_text("another build")
    expect(page.get_by_text("Seen by Reviewer 1")).to_contain_text("DA-04(g)")


def test_notes_made_on_another_build_are_recognised(visit, tmp_path):
    project, folder = flight_project(tmp_path), tmp_path / "dossier"
    evidence_gen.build(project, formats=["html"])
    page = visit(folder, "#check-representativeness-test-h")
    write_notes(page)
    notes = saved(page, tmp_path / "notes.json")
    write_csv(tmp_path / "test.csv", flights(3, 300, 2000, top=90))

    assert "made on another build" in run("review", "import", notes, cwd=tmp_path).stdout
    evidence_gen.build(project, formats=["html"])
    same_browser = visit(folder, "#notes", page.context)
    expect(same_browser.locator("#notes-list li")).to_contain_text(["this evidence has changed since", "is unchanged"])
    expect(same_browser.locator("#table-findings")).to_contain_text("There has since been a change in the evidence.")

    other_browser = visit(folder, "#notes")
    other_browser.locator("#notes-file").set_input_files(notes)
    expect(other_browser.locator("#notes-list li")).to_have_count(2)
    other_browser.get_by_role("button", name=f"Delete the note on {CHECK}").click()
    expect(other_browser.locator("#notes-list li")).to_have_count(1)
