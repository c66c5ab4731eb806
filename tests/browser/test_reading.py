"""What a reviewer sees while reading: the address, the readout, the search, the walkthrough and a phone's screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from reviewing import shown_checks
from support import FLIGHT_ODD, UNIFORM, flights, uniform, write_project

import evidence_gen

LATERAL, VERTICAL = (
    f"aircraft_position_error_{way}_relative_to_the_runway_threshold" for way in ("lateral", "vertical")
)
WEATHER = ["clear", "rain, light", "rain, heavy"]
ODD = {
    "gs": uniform(0, 100, unit="ft", bins=10, description="Glideslope deviation"),
    LATERAL: uniform(0, 1, unit="m", bins=10),
    VERTICAL: uniform(0, 1, unit="m", bins=10),
    "weather": {"categories": WEATHER, "target": UNIFORM},
}
PHONE = {"width": 390, "height": 800}


def rows(seed, low=0, high=100, weather=WEATHER):
    random = np.random.default_rng(seed)
    errors = {name: random.random(3000).round(5) for name in (LATERAL, VERTICAL)}
    return {"gs": random.uniform(low, high, 3000).round(3), "weather": random.choice(weather, 3000), **errors}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`test` has rows outside the ODD. `flight test` has no rain, and no `gs` above 70."""
    folder = tmp_path_factory.mktemp("reading")
    data = {"training": rows(1), "test": rows(2, -30), "flight test": rows(3, high=70, weather=WEATHER[:1])}
    project = write_project(folder, ODD, data, {"flight test": {"role": "test"}})
    return folder / "dossier", evidence_gen.build(project, formats=["html"])


def address_of(page):
    return "#" + page.url.partition("#")[2]


def test_back_and_a_pasted_address_open_the_bin_that_was_on_screen(visit, built):
    page = visit(built[0], "#check-representativeness-test-gs?bin=2")
    readout = page.locator("#readout")
    expect(readout).to_contain_text("gs: 10 to 20 ft")
    page.keyboard.press("f")  # on to the next set's figure
    expect(readout).to_contain_text("gs: 70 to 80 ft Observed: 0 rows")
    expect(visit(built[0], address_of(page)).locator("#readout")).to_have_text(readout.inner_text())
    page.locator(".side").get_by_role("link", name="Summary").click()
    expect(readout).to_be_empty()
    page.go_back()
    expect(readout).to_contain_text("gs: 70 to 80 ft Observed: 0 rows")
    page.keyboard.press("Escape")
    expect(readout).to_be_empty()
    assert address_of(page) == "#check-representativeness-flight-test-gs"


def test_the_readout_returns_to_the_chosen_bin_when_the_pointer_leaves(visit, built):
    page = visit(built[0], "#check-representativeness-flight-test-gs")
    readout, plot = page.locator("#readout"), page.locator(".landed .plot")
    box = plot.bounding_box()
    low, middle = ({"x": box["width"] * share, "y": box["height"] / 2} for share in (0.2, 0.37))
    plot.hover(position=low)
    expect(readout).to_contain_text("gs: 10 to 20 ft")
    page.mouse.move(5, 5)
    expect(readout).to_be_empty()
    plot.click(position=middle)
    chosen = readout.inner_text()
    plot.hover(position=low)
    expect(readout).not_to_have_text(chosen)
    page.mouse.move(5, 5)
    expect(readout).to_have_text(chosen)


def test_a_tap_chooses_the_bin_under_the_finger(visit, built):
    page = visit(built[0], "#check-representativeness-flight-test-gs", viewport=PHONE, has_touch=True)
    plot = page.locator(".landed .plot")
    plot.tap(position={"x": plot.bounding_box()["width"] * 0.2, "y": 50})
    expect(page.locator("#readout")).to_contain_text("gs: 10 to 20 ft")
    assert address_of(page).endswith("?bin=2")


def test_no_word_of_a_search_hides_a_match(visit, built):
    folder, results = built
    page = visit(folder, "#section-matrix")
    failed = {check.id for check in results.checks if check.standing == "not-met" and check.dataset}
    in_tests = {name for name in failed if "test" in name}
    searches = {
        "flight test not met": {name for name in failed if "flight test" in name},
        "glideslope deviation": {check.id for check in results.checks if check.parameter == "gs"},
        "test failed": in_tests,
        "test gap": in_tests,
    }
    for typed, wanted in searches.items():
        page.get_by_role("searchbox").fill(typed)
        assert set() < wanted <= shown_checks(page) < set(results.check), typed


def test_each_count_of_the_summary_opens_a_view_that_says_the_same(visit, dossier, results):
    page = visit(dossier)
    for status in ("not-met", "deviation", "met"):
        count = sum(check.standing == status for check in results.checks)
        page.locator(f"#summary [data-filter='check={status}']", has_text=str(count)).click()
        expect(page.locator("#filter-count")).to_contain_text(re.compile(f"^{count} of {len(results.checks)} checks"))
        page.go_back()


def test_a_step_shows_its_own_set_and_no_other_status(visit, built):
    stage = visit(built[0], "#tour-gap-outside-test").locator(".stage:visible")
    expect(stage.locator("tr.first")).to_have_text(["test: 3,000 rows"])
    expect(stage.get_by_role("cell", name=str(sum(rows(2, -30)["gs"] < 0))).first).to_be_in_viewport()
    expect(stage.locator(".status")).to_have_text(["✗ not met"])


def test_a_step_that_compares_sets_shows_nothing_of_their_fit_to_the_target(visit, built):
    stage = visit(built[0], "#tour-gap-similarity-training").locator(".stage:visible")
    expect(stage.locator(".for-comparison > b")).to_have_text(["flight test", "training", "test"])
    expect(stage.locator(".status, .worst")).to_have_text(["✗ not met"])


def test_a_cause_and_the_checks_that_wait_for_it_share_a_step(visit, tmp_path):
    data = {"test": flights(1, 30)}
    project = write_project(tmp_path, FLIGHT_ODD, data, {"test": {"id": ["encounter", "step"], "group": "encounter"}})
    results = evidence_gen.build(project, formats=["html"])
    waiting = {check.id for check in results.checks if check.cause == "sampling/test"}
    picks = visit(tmp_path / "dossier", "#tour-gap-sampling-test").locator(".pick:visible")
    expect(picks.first).to_have_attribute("data-name", "sampling/test")
    assert {pick.get_attribute("data-name") for pick in picks.all()[1:]} == waiting != set()


def test_a_step_marks_its_worst_bin_unasked(visit, built):
    page = visit(built[0], "#tour-gap-representativeness-flight-test-gs")
    expect(page.locator(".stage:visible")).to_contain_text("in its plot. gs: 70 to 80 ft. Observed: 0 rows")
    marked = page.locator(".stage:visible .worst").first.bounding_box()
    page.mouse.move(marked["x"] + marked["width"] / 2, marked["y"] + marked["height"] / 2)
    expect(page.locator("#readout")).to_contain_text("gs: 70 to 80 ft")


def test_on_a_phone_a_wide_table_keeps_its_names_in_view(visit, built):
    table = visit(built[0], "#table-rows", viewport=PHONE).locator("#table-rows")
    assert table.evaluate("(box) => { box.scrollLeft = 1000; return box.scrollLeft; }") > 100
    for name in (table.locator("tr.first b").first, table.get_by_role("cell", name=LATERAL, exact=True).first):
        box = name.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] < PHONE["width"] / 2


def test_a_shortened_title_keeps_the_word_that_differs(visit, built):
    texts = visit(built[0]).locator("#figure-cells-flight-test svg text").all_text_contents()
    cut = [text for text in texts if "…" in text]
    assert {re.search(r"(lateral|vertical).* \(m\)$", text)[1] for text in cut} == {"lateral", "vertical"}


def test_categories_with_commas_stand_apart(visit, built):
    page = visit(built[0])
    for place in ("#table-odd", "#section-parameter-weather + .opening"):
        expect(page.locator(place)).to_contain_text("clear, “rain, light”, “rain, heavy”")
    expect(page.locator("#check-representativeness-flight-test-weather")).to_contain_text("weather = “rain, light”,")
