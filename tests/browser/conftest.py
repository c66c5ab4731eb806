import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import DOCUMENT, FLIGHT_ODD, flight_project, need

import evidence_gen


@pytest.fixture(scope="session")
def browser():
    chromium = need("Chromium", shutil.which("chromium") or shutil.which("chromium-browser"))
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a dossier offline. A script error, a logged message or a request to anywhere fails the test."""
    contexts, trouble = [], []

    def open_page(folder, address="", context=None, **options):
        if context is None:
            context = browser.new_context(offline=True, **{"viewport": {"width": 1366, "height": 860}} | options)
            context.set_default_timeout(20_000)
            contexts.append(context)
        page, url = context.new_page(), (folder / "dossier.html").as_uri()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.startswith((url, "data:", "blob:")) or trouble.append(request.url)
        )
        page.goto(url + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture(scope="session")
def dossier(tmp_path_factory):
    """Issue 2 of a project, with gaps, a deviation, a stale record and changes since issue 1."""
    folder = tmp_path_factory.mktemp("dossier")
    project = flight_project(folder, top=60)
    evidence_gen.review.deviate("completeness/test", by="Lead", reason="Never flown.", project=project)
    evidence_gen.assess(project, folder / "issue-1")
    document = DOCUMENT | {"issue": 2, "supersedes": "issue-1"}
    odd = FLIGHT_ODD | {"h": FLIGHT_ODD["h"] | {"description": "Height above the threshold"}}
    project = flight_project(folder, 80, odd, document, criteria={"min_draws": 350, "max_outside": 0.02})
    evidence_gen.review.deviate("sampling/validation", by="Lead", reason="Enough.", project=project)
    evidence_gen.review.declare("DA-04(a)", by="Lead", statement="See the plan.", project=project)
    evidence_gen.build(project, formats=["html"])
    return folder / "dossier"


@pytest.fixture(scope="session")
def results(dossier):
    return evidence_gen.load_results(dossier)
