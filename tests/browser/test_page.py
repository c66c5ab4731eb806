import re

import numpy as np
import pytest
from hostile import CATEGORY, NAME, TEXT, hostile_project
from playwright.sync_api import expect
from support import ROOT, need, uniform, write_project

import evidence_gen

AXE = ROOT / "node_modules/axe-core/axe.min.js"
DEAD_LINKS = """() => [...document.querySelectorAll("a[href]")]
    .map((link) => link.getAttribute("href"))
    .filter((address) => address[0] !== "#" || !document.getElementById(address.slice(1)))"""
REPEATED_IDS = """() => [...document.querySelectorAll("[id]")].map((each) => each.id)
    .filter((id, at, ids) => ids.indexOf(id) !== at)"""
TOO_WIDE = "() => document.documentElement.scrollWidth > innerWidth"
ILLEGIBLE = """() => {
    const all = (selector) => [...document.querySelectorAll(`.current ${selector}`)];
    const lines = (cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size;
    };
    return [
        ...all("svg").filter((svg) => 7 * svg.getScreenCTM().a < 10),
        ...all("td.n").filter((cell) => lines(cell) > 1),
        ...all(".exhibit:not(.overflows)").filter((box) => box.scrollWidth > box.clientWidth + 1),
    ].map((element) => element.outerHTML.slice(0, 80));
}"""


def each_view(page):
    for name in page.eval_on_selector_all(".view", "views => views.map((view) => view.id)"):
        page.evaluate("(name) => { location.hash = name; }", name)
        expect(page.locator(f"#{name}")).to_be_visible()
        yield name


def test_no_dead_link_and_no_sideways_scrolling_on_a_tablet(visit, dossier):
    page = visit(dossier, viewport={"width": 768, "height": 1024})
    assert [name for name in each_view(page) if page.evaluate(TOO_WIDE)] == []
    assert (page.evaluate(DEAD_LINKS), page.evaluate(REPEATED_IDS)) == ([], [])


def test_on_a_phone_everything_is_legible_or_says_that_it_scrolls(visit, dossier):
    page = visit(dossier, viewport={"width": 390, "height": 800})
    faults = {name: page.evaluate(TOO_WIDE) or page.evaluate(ILLEGIBLE) for name in each_view(page)}
    assert {name: found for name, found in faults.items() if found} == {}
    assert page.locator(".view:visible h2").bounding_box()["y"] < 800 / 3
    page.get_by_label("Go to a section").select_option("#representativeness")
    page.get_by_label("Go to a section").select_option("#section-parameter-speed")
    expect(page.locator("#section-parameter-speed")).to_be_in_viewport()
    page.keyboard.press("f")
    plot, readout = page.locator(".plot:focus").bounding_box(), page.locator("#readout").bounding_box()
    assert readout["y"] >= plot["y"] + plot["height"] or readout["y"] + readout["height"] <= plot["y"]


def test_axe_finds_nothing_serious_in_any_view(visit, dossier):
    page = visit(dossier)
    page.evaluate(need("axe-core", AXE.exists() and AXE.read_text()))
    found = {}
    for name in each_view(page):
        scope = "document" if name == "summary" else f"'#{name}'"
        for violation in page.evaluate(f"axe.run({scope}, {{preload: false}})")["violations"]:
            if violation["impact"] in ("serious", "critical"):
                found[name, violation["id"]] = violation["nodes"][0]["html"][:200]
    assert found == {}


def test_the_policy_forbids_every_request(visit, dossier):
    policy = visit(dossier).locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    assert policy.startswith("default-src 'none';")
    assert {source for source in sources if not source.startswith("'sha256-")} == {"'none'", "data:", "'unsafe-inline'"}
    assert "unsafe" not in re.search("script-src[^;]*", policy)[0]


@pytest.mark.requirement(id="PE-12")
def test_markup_in_users_text_is_shown_as_typed(visit, tmp_path):
    evidence_gen.build(hostile_project(tmp_path), formats=["html"])
    page = visit(tmp_path / "dossier")
    expect(page).to_have_title(TEXT)
    expect(page.locator("h1")).to_have_text(TEXT)
    assert len(list(each_view(page))) > 15
    assert (page.locator("main script, main i, main u").count(), page.evaluate(DEAD_LINKS)) == (0, [])
    page.keyboard.press("j")
    page.keyboard.press("j")
    page.locator(".view.current [data-plot]").first.focus()
    expect(page.locator("#readout")).to_contain_text(f"{NAME}: 80 to 90 <m>")
    assert {CATEGORY, "</text>", f"{NAME} (<m>)"} < set(page.locator("svg text").all_text_contents())


def test_thirty_parameters_in_three_sets(visit, tmp_path):
    random = np.random.default_rng(0)
    odd = {f"p{at}": uniform(0, 1, bins=20) for at in range(30)}
    data = {name: {key: random.random(600).round(4) for key in odd} for name in ("training", "validation", "test")}
    evidence_gen.build(write_project(tmp_path, odd, data), formats=["html"])
    page = visit(tmp_path / "dossier")
    expect(page.locator("#figure-overview .tiles > div")).to_have_count(30)
    page.locator("#figure-overview .tiles > div", has_text="p29").locator(".status").click()
    expect(page.locator(".landed .id")).to_contain_text("/p29")
    assert page.evaluate(DEAD_LINKS) == []
