"""Every kind of check gets the same care: links both ways, filters, search, readouts and a place in the walkthrough."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from reviewing import shown_checks
from support import UNIFORM, uniform, write_project

import evidence_gen

PHASES = ["climb", "level", "descent"]
BY_PHASE = {"given": "phase", "source": "expert", "rationale": "Assumed."}
ODD = {
    "phase": {"categories": PHASES, "target": UNIFORM},
    "h": uniform(0, 100, unit="ft", bins=10, accuracy=0.001),
    "wind": uniform(0, 30, unit="kt", bins=10),
    "speed": uniform(
        50, 150, bins=10, target=BY_PHASE | {"cases": {each: {"distribution": "uniform"} for each in PHASES}}
    ),
}
GAPS = {  # and what the walkthrough shows of each beside its finding
    "integrity/test": "Checksums",
    "labels/test": "Classes",
    "requirement/test/DQR-7": "The first rows that break each rule",
    "resolution/test/h": "Step required",
    "representativeness/test/speed": "where phase is descent against the target",
    "dependence/test": "outlined in red",
    "similarity/training": "in the test data (right)",
    "completeness/test": "Rows per cell in test",
    "scenario/test/gusty-low": "Hazard H-4",
}


def rows(seed, skewed):
    """In the skewed set the wind follows the height, no descent is fast, and labels are missing."""
    random = np.random.default_rng(seed)
    phase, h = random.choice(PHASES, 4000), random.uniform(0, 100, 4000)
    wind = (h * 0.3 + random.normal(0, 2, 4000)) % 30 if skewed else random.uniform(0, 30, 4000)
    speed = random.uniform(50, np.where((phase == "descent") & skewed, 120, 150))
    advisory = random.choice(["up", "down", ""] if skewed else ["up", "down"], 4000)
    return {"phase": phase, "h": h.round(2), "wind": wind.round(2), "speed": speed.round(1), "advisory": advisory}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    (folder / "SUMS").write_text("0" * 64 + "  other.csv\n")
    project = write_project(
        folder,
        ODD,
        {"training": rows(1, False), "test": rows(2, True)},
        {"test": {"label": "advisory", "checksums": "SUMS"}},
        scenarios={"gusty-low": {"when": "30 < h < 40 and wind > 25", "min_draws": 20, "rationale": "Hazard H-4."}},
        requirements=[{"id": "DQR-7", "item": "DA-04(c)", "text": "Stay under the placard.", "rule": "speed < 149"}],
    )
    return folder / "dossier", evidence_gen.build(project, formats=["html"])


def anchor(*words):
    return "#" + re.sub(r"\W+", "-", "-".join(words)).strip("-")


def test_each_gap_is_linked_both_ways_and_shown_with_its_evidence(visit, built):
    folder, results = built
    page = visit(folder)
    assert page.locator(".step-view").count() <= 18  # at most nine are on causes
    for name, evidence in GAPS.items():
        check, home = results.check[name], anchor("check", name)
        for other in (anchor("requirement", check.requirement), *(anchor("item", item) for item in check.items)):
            expect(page.locator(f"{home} a[href='{other}']")).to_be_attached()
            expect(page.locator(f"{other} a[href='{home}']").first).to_be_attached()
        expect(page.locator(f"{home} :is([href^='#file'], [href^='#dataset'])").first).to_be_attached()
        page.evaluate("(address) => { location.hash = address; }", anchor("tour", "gap", name))
        stage = page.locator(".stage:visible")
        expect(stage).to_contain_text(evidence)
        expect(stage.locator("[data-subject]")).to_have_attribute("data-subject", name)  # and no other check
        expect(stage.locator(".remedy")).to_be_visible()


def test_a_parameter_lists_the_gaps_that_lie_in_it(visit, built):
    page = visit(built[0], "#section-matrix?parameter=wind&dataset=test")
    own = {"representativeness/test/wind", "missing/test/wind"}
    assert shown_checks(page) == own | {"dependence/test", "completeness/test", "scenario/test/gusty-low"}
    page.get_by_role("combobox", name="Data set").select_option("training")
    page.get_by_role("combobox", name="Parameter").select_option("speed")
    page.get_by_label("Check status").select_option("not-met")
    assert shown_checks(page) == {"similarity/training", "requirement/training/DQR-7"}
    page.get_by_role("button", name="Clear filters").click()
    for typed, found in {"test H-4": "scenario/test/gusty-low", "placard test": "requirement/test/DQR-7"}.items():
        page.get_by_role("searchbox").fill(typed)
        assert shown_checks(page) == {found}


def test_each_figure_opens_in_its_gap_with_the_readout_clear_of_it(visit, built):
    def opened(name):
        page = visit(built[0], anchor("tour", "gap", name))
        page.keyboard.press("f")
        plot, readout = page.locator(".plot:focus").bounding_box(), page.locator("#readout").bounding_box()
        assert readout["y"] >= plot["y"] + plot["height"] or readout["y"] + readout["height"] <= plot["y"]
        return page.locator("#readout").inner_text()

    assert "descent]: 120 to 130\nObserved: 0 rows" in opened("representativeness/test/speed")
    assert opened("dependence/test").endswith("Observed: 0 rows\nIn the outlined region")
    assert opened("completeness/test").endswith("so uncovered")
    sets, cells = (rows(1, False), rows(2, True)), (np.linspace(0, 100, 11), np.linspace(0, 30, 11))
    counts = [np.histogram2d(each["h"], each["wind"], cells)[0].astype(int).ravel() for each in sets]
    ours, theirs = (each[np.abs(counts[0] - counts[1]).argmax()] for each in counts)
    assert re.search(rf"training: {ours} rows, .*\nTest data: {theirs} rows", opened("similarity/training"))


def test_among_25_parameters_no_gap_or_deviation_is_left_out_nor_the_lack_of_a_test_set(visit, tmp_path):
    random, odd = np.random.default_rng(0), {f"p{at}": uniform(0, 1, bins=10) for at in range(25)}
    project = write_project(tmp_path, odd, {"training": {name: random.uniform(0, 0.7, 600).round(4) for name in odd}})
    evidence_gen.review.deviate("representativeness/*/p1*", by="Lead", reason="Not flown.", project=project)
    results = evidence_gen.build(project, formats=["html"])
    unmet = sorted(check.id for check in results.checks if check.standing != "met")
    page, shown = visit(tmp_path / "dossier", "#tour-1"), []
    assert len(unmet) > 26
    assert "test-set" in unmet
    expect(page.locator("#tour-6 .deviation")).to_have_count(11)
    for _ in unmet:
        before = page.url
        page.keyboard.press("j")
        expect(page).not_to_have_url(before)
        expect(page.locator(f"#{page.url.split('#')[1]}")).to_have_attribute("aria-current", "true")
        shown.append(page.locator(".stage:visible > .check").get_attribute("data-subject"))
    assert sorted(shown) == unmet
