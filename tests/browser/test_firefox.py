"""Storage and Back, which differ between browsers. Playwright cannot drive a stock Firefox, so Marionette does."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from support import need

PREFERENCES = {
    "marionette.port": 0,  # any free one, which Firefox writes into the profile
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "security.fileuri.strict_origin_policy": True,  # as users have it; automation would turn it off
}
LEAVING_ASKS = "return !window.dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def until(condition):
    return Wait(None, timeout=90, interval=0.1).until(lambda _: condition())


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = need("Firefox", shutil.which("firefox-esr") or shutil.which("firefox"))
    profile = tmp_path_factory.mktemp("profile")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--offline", "--no-remote", "--marionette", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            client = Marionette("127.0.0.1", int(until(lambda: port.exists() and port.read_text())))
            client.start_session()
            client.timeout.implicit = 20
            yield client
            client.delete_session()
        finally:
            process.terminate()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def test_back_returns_to_the_place_in_the_matrix(firefox, dossier):
    firefox.navigate((dossier / "dossier.html").as_uri() + "#section-matrix")
    link = find(firefox, "#item-DM-08-d a[href='#check-representativeness-test-h']")
    place = firefox.execute_script("arguments[0].scrollIntoView({block: 'center'}); return scrollY", [link])
    link.click()
    find(firefox, "#check-representativeness-test-h.landed")
    firefox.go_back()
    find(firefox, ".current .matrix")
    assert place > 1000
    assert firefox.execute_script("return scrollY") == pytest.approx(place, abs=2)


def test_notes_outlive_a_reload_and_their_absence_at_another_path_is_explained(firefox, dossier, tmp_path):
    firefox.navigate((dossier / "dossier.html").as_uri() + "#check-representativeness-test-h")
    find(firefox, ".landed [data-action=seen]").click()
    find(firefox, "#name-dialog input").send_keys("A")
    find(firefox, "#name-dialog .primary").click()
    find(firefox, ".landed [aria-pressed=true]")
    assert firefox.execute_script(LEAVING_ASKS)
    firefox.refresh()
    assert find(firefox, "#notes-count").text == "(1, 1 not saved)"
    assert not find(firefox, "#notes-elsewhere").is_displayed()

    shutil.copy(dossier / "dossier.html", tmp_path)
    firefox.navigate((tmp_path / "dossier.html").as_uri())
    assert find(firefox, "#notes-count").text == ""
    assert "Firefox keeps notes by a file’s path" in find(firefox, "#notes-elsewhere").text
    find(firefox, "#none-elsewhere").click()
    firefox.refresh()
    assert not find(firefox, "#notes-elsewhere").is_displayed()


def test_an_unfinished_finding_outlives_a_reload(firefox, dossier, tmp_path):
    firefox.navigate(Path(shutil.copy(dossier / "dossier.html", tmp_path)).as_uri() + "#check-completeness-test")
    find(firefox, "#reviewer").click()
    find(firefox, "#name-dialog input").send_keys("B")
    find(firefox, "#name-dialog .primary").click()
    find(firefox, ".landed [data-action=finding]").click()
    find(firefox, "#note-dialog textarea").send_keys("Half a")
    firefox.refresh()
    find(firefox, ".landed [data-action=resume]").click()
    find(firefox, "#note-dialog textarea").send_keys(" thought.")
    find(firefox, "#note-add").click()
    assert "Half a thought." in find(firefox, ".landed .note:has([data-action=edit])").text


def test_back_returns_to_the_gap_and_the_bin_in_the_walkthrough(firefox, dossier):
    firefox.navigate((dossier / "dossier.html").as_uri() + "#tour-gap-representativeness-test-h")
    find(firefox, ".current .stage [data-plot]").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    find(firefox, ".current .stage > p > a").click()
    find(firefox, "#check-representativeness-test-h.landed")
    firefox.go_back()
    find(firefox, ".current .stage .cursor")
    assert find(firefox, "#readout").text.startswith("h: 5 to 10 ft")
