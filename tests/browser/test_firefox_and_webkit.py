"""Saving, loading, Back and pasted addresses on `file://`, which differ between browsers."""

import shutil
from pathlib import Path

import pytest
from drivers import start_firefox, start_webkit, until
from marionette_driver import By
from marionette_driver.keys import Keys
from support import flight_project

from evidence_gen import review

LEAVING_ASKS = "return !window.dispatchEvent(new Event('beforeunload', {cancelable: true}))"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def other(request, tmp_path_factory, downloads):
    start = start_firefox if request.param == "firefox" else start_webkit
    with start(tmp_path_factory.mktemp("profile"), downloads) as client:
        yield client


def find(other, selector):
    return other.find_element(By.CSS_SELECTOR, selector)


def test_back_returns_to_the_place_in_the_matrix(other, dossier):
    other.navigate((dossier / "dossier.html").as_uri() + "#section-matrix")
    selector = "#item-DM-08-d a[href='#check-representativeness-test-h']"
    link = find(other, selector)
    other.execute_script(f'document.querySelector("{selector}").scrollIntoView({{block: "center"}})')
    place = other.execute_script("return scrollY")
    link.click()
    find(other, "#check-representativeness-test-h.landed")
    other.go_back()
    find(other, ".current .matrix")
    assert place > 1000
    assert other.execute_script("return scrollY") == pytest.approx(place, abs=2)


@pytest.mark.parametrize("other", ["firefox"], indirect=True, scope="module")
def test_notes_outlive_a_reload_and_their_absence_at_another_path_is_explained(other, dossier, tmp_path):
    other.navigate((dossier / "dossier.html").as_uri() + "#check-representativeness-test-h")
    find(other, ".landed [data-action=seen]").click()
    find(other, "#name-dialog input").send_keys("A")
    find(other, "#name-dialog .primary").click()
    find(other, ".landed [aria-pressed=true]")
    assert other.execute_script(LEAVING_ASKS)
    other.refresh()
    assert find(other, "#notes-count").text == "(1, 1 not saved)"
    assert not find(other, "#notes-elsewhere").is_displayed()

    shutil.copy(dossier / "dossier.html", tmp_path)
    other.navigate((tmp_path / "dossier.html").as_uri())
    assert find(other, "#notes-count").text == ""
    assert "Firefox keeps notes by a file’s path" in find(other, "#notes-elsewhere").text
    find(other, "#none-elsewhere").click()
    other.refresh()
    assert not find(other, "#notes-elsewhere").is_displayed()


def test_an_unfinished_finding_outlives_a_reload(other, dossier, tmp_path):
    other.navigate(Path(shutil.copy(dossier / "dossier.html", tmp_path)).as_uri() + "#check-completeness-test")
    find(other, "#reviewer").click()
    find(other, "#name-dialog input").send_keys("B")
    find(other, "#name-dialog .primary").click()
    find(other, ".landed [data-action=finding]").click()
    find(other, "#note-dialog textarea").send_keys("Half a")
    other.refresh()
    find(other, ".landed [data-action=resume]").click()
    find(other, "#note-dialog textarea").send_keys(" thought.")
    find(other, "#note-add").click()
    assert "Half a thought." in find(other, ".landed .note:has([data-action=edit])").text


def test_back_returns_to_the_gap_and_the_bin_in_the_walkthrough(other, dossier):
    other.navigate((dossier / "dossier.html").as_uri() + "#tour-gap-representativeness-test-h")
    find(other, ".current .stage [data-plot]").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    find(other, ".current .stage > p > a").click()
    find(other, "#check-representativeness-test-h.landed")
    other.go_back()
    find(other, ".current .stage .cursor")
    assert find(other, "#readout").text.startswith("h: 5 to 10 ft")


def test_a_pasted_address_opens_the_same_bin(other, dossier):
    other.navigate((dossier / "dossier.html").as_uri() + "#check-representativeness-test-h")
    find(other, ".landed [data-plot]").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    address = until(lambda: other.execute_script("return location.hash.includes('bin=2') && location.href"))
    other.navigate("about:blank")
    other.navigate(address)
    find(other, ".landed .cursor")
    assert find(other, "#readout").text.startswith("h: 5 to 10 ft")


def test_saved_notes_load_in_an_empty_browser_and_the_author_takes_them_in(other, dossier, downloads, tmp_path):
    address = Path(shutil.copy(dossier / "dossier.html", tmp_path)).as_uri()
    other.navigate(address + "#check-origin-test")
    find(other, "#reviewer").click()
    find(other, "#name-dialog input").send_keys("C")
    find(other, "#name-dialog .primary").click()
    find(other, ".landed [data-action=finding]").click()
    find(other, "#note-dialog textarea").send_keys("Which campaign?")
    find(other, "#note-add").click()
    find(other, ".side a[href='#notes']").click()
    find(other, "#save-notes").click()
    file = downloads / "FL-DQ-1-notes-C.json"
    until(lambda: file.exists() and file.read_text().endswith("}"))
    file = file.rename(tmp_path / file.name)
    (finding,) = review.import_notes(file, project=flight_project(tmp_path))
    assert (finding.by, finding.text) == ("C", "Which campaign?")

    other.execute_script("localStorage.clear()")
    other.refresh()
    assert find(other, "#notes-list").text == ""
    other.execute_script("document.getElementById('notes-file').hidden = false")  # a driver cannot use the file chooser
    find(other, "#notes-file").send_keys(str(file))
    assert "Which campaign?" in find(other, "#notes-list .entry").text
