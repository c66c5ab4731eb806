import re

import pytest
from playwright.sync_api import expect
from reviewing import shown_checks
from support import read_csv


def shown_items(page):
    return page.locator(".matrix .item:visible .first td > b")


def view(page):
    return page.locator(".view:visible h2")


def test_two_clicks_lead_from_an_objective_to_why(visit, dossier):
    page = visit(dossier)
    expect(view(page)).to_have_text(re.compile("Summary"))
    page.locator("#table-objectives tr", has_text="DM-08").get_by_text("2 not met").click()
    expect(shown_items(page)).to_have_text(["DM-08(c)", "DM-08(d)"])
    page.locator("#item-DM-08-d").get_by_text("test: ✗ not met").first.click()
    expect(page.locator(".landed")).to_contain_text("no row with h from 80 to 100 ft, where 600 are expected")
    expect(page.locator(".landed svg")).to_be_in_viewport()
    page.go_back()
    expect(shown_items(page)).to_have_text(["DM-08(c)", "DM-08(d)"])
    page.go_back()
    expect(view(page)).to_have_text(re.compile("Summary"))


def items_with(results, wanted):
    """The items that have a check for which `wanted` holds, in the matrix's order."""
    linked = {item for check in results.checks if wanted(check) for item in check.items}
    assert linked
    return [item for item in results.item if item in linked]


def test_filters_search_and_their_address(visit, dossier, results):
    page = visit(dossier, "#section-matrix")
    expect(shown_items(page)).to_have_count(len(results.item))
    page.get_by_role("combobox", name="Data set").select_option("validation")
    page.get_by_role("combobox", name="Parameter").select_option("speed")
    assert "speed" in results.check["similarity/validation"].finding  # in a pair with h
    on_speed = {"representativeness/validation/speed", "missing/validation/speed", "similarity/validation"}
    items = items_with(results, lambda check: check.id in on_speed)
    expect(shown_items(page)).to_have_text(items)
    assert shown_checks(page) == on_speed
    page.reload()
    expect(shown_items(page)).to_have_text(items)
    page.go_back()
    expect(page.get_by_role("combobox", name="Parameter")).to_have_value("")
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Check status").select_option("deviation")
    expect(shown_items(page)).to_have_text(items_with(results, lambda check: check.standing == "deviation"))
    page.goto(page.url.split("#")[0] + "#data")
    expect(view(page)).to_contain_text("4 Data")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("Annotation process")
    expect(shown_items(page)).to_have_text(["DA-04(c)"])
    page.get_by_role("searchbox").fill("not-met " + read_csv(dossier / "files.csv")[-1]["sha256"][:12])
    items = items_with(results, lambda check: (check.dataset, check.standing) == ("test", "not-met"))
    expect(shown_items(page)).to_have_text(items)


def test_links_go_both_ways(visit, dossier):
    page = visit(dossier, "#item-DM-08-d")
    landed = page.locator(".landed")

    def follow(text, arrives):
        landed.get_by_role("link", name=text).first.click()
        expect(landed).to_have_id(arrives)
        expect(landed).to_be_in_viewport()

    follow("DQR-REP-h", "requirement-DQR-REP-h")
    follow("test: ✗ not met", "check-representativeness-test-h")
    follow(re.compile("Figure"), "figure-distribution-h")
    follow(re.compile(r"test\.csv \([0-9a-f]{8}\)"), "file-dataset-test-1")
    page.locator("#dataset-test summary").click()
    page.locator("#dataset-test").get_by_role("link", name="representativeness/test/h").click()
    expect(landed).to_have_id("check-representativeness-test-h")
    follow("DQR-REP-h", "requirement-DQR-REP-h")
    follow("DM-08(d)", "item-DM-08-d")
    follow("DM-08(d)", "objective-DM-08")


def test_a_search_finds_what_a_reviewer_would_type(visit, dossier, results):
    page = visit(dossier, "#section-matrix")
    search, checks = page.get_by_role("searchbox"), page.locator(".matrix [data-check]:visible")
    search.fill("height above")  # a parameter's description
    joint = {"completeness/test", "similarity/training", "similarity/validation"}  # the test set lacks heights
    assert shown_checks(page) == {check.id for check in results.checks if check.parameter == "h"} | joint
    search.fill("enough.")  # a deviation's reason
    assert shown_checks(page) == {"sampling/validation"}
    search.fill(page.locator("#objective-DM-08 b").text_content().removeprefix("DM-08"))
    expect(shown_items(page).first).to_have_text("DM-08(a)")
    page.locator(".matrix [data-check]").first.evaluate("(check) => { check.title += ' −1,500 ft'; }")
    search.fill("-1500")
    expect(checks).to_have_count(1)
    page.keyboard.press("Escape")
    expect(search).not_to_be_focused()
    expect(search).to_have_value("-1500")
    search.fill("")
    page.get_by_role("combobox", name="Data set").select_option("test")
    expect(page.locator(".matrix a[href='#check-independence']").first).to_be_visible()


def test_back_returns_to_the_place_and_the_address_holds_the_set_and_the_bin(visit, dossier):
    page = visit(dossier, "#section-matrix")
    link = page.locator("#item-DM-08-d a[href='#check-representativeness-test-h']").first
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    figure = page.locator("#figure-distribution-h")
    figure.get_by_role("button", name="training", exact=True).click()
    figure.locator("[data-plot]:visible").focus()
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    shared = visit(dossier, "#" + page.url.split("#")[1])
    expect(shared.locator("#figure-distribution-h .check:visible .id")).to_have_text(["representativeness/training/h"])
    expect(shared.locator("#readout")).to_contain_text("h: 5 to 10 ft")
    shared.mouse.wheel(0, 2000)
    expect(shared.locator("#readout")).to_be_hidden()
    page.go_back()
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == place > 1000


def test_the_tour_by_button_and_by_key(visit, dossier, results):
    page = visit(dossier)
    page.get_by_role("link", name="Start the walkthrough").click()
    titles = ["The argument", "meant to work", "distributed", "assessed", "DA-04", "DM-07-2", "DM-08", "partly"]
    unmet = [check for check in results.checks if check.standing != "met"]
    titles += [*(f"Cause {at} of 4" for at in range(1, 5)), "changed"]
    for at, title in enumerate(titles):
        expect(page.locator(f"#tour-{at + 1}")).to_be_visible()
        expect(view(page)).to_contain_text(title)
        expect(page.locator(".view:visible :is([data-show], .stage):empty")).to_have_count(0)
        page.keyboard.press("ArrowRight") if at % 2 else page.get_by_role("link", name="Next").click()
    expect(view(page)).to_have_text("What remains")
    assert sorted(page.locator("#tour-list:visible td:first-child").all_inner_texts()) == sorted(c.id for c in unmet)
    expect(page.locator("#tour-7")).to_contain_text("sampling/validation: △ deviation")

    page.locator("#tour-list").get_by_role("link", name="representativeness/test/h").click()
    stage = page.locator(".stage:visible")
    expect(stage).to_contain_text("no row with h from 80 to 100 ft")
    for _ in range(3):  # past the other gaps and the two buttons for notes
        page.keyboard.press("Tab")
    expect(stage.locator("[data-plot]")).to_be_focused()
    page.keyboard.press("Escape")
    page.goto(page.url.split("#")[0] + "#tour-gap-completeness-test")
    expect(stage).to_contain_text("Rows per cell in test")
    page.keyboard.press("f")
    expect(page.locator("#readout")).to_contain_text("so uncovered")
    stage.get_by_role("link", name="in its chapter").click()
    expect(page.locator(".landed")).to_have_id("check-completeness-test")
    page.keyboard.press("w")
    expect(stage).to_contain_text("Rows per cell in test")
    page.keyboard.press("w")
    page.locator(".argument").get_by_role("link", name="DM-07-2(b)").click()
    expect(page.locator(".landed")).to_have_id("item-DM-07-2-b")


def test_the_keys_step_through_the_gaps(visit, dossier):
    page = visit(dossier)
    in_order = page.locator("#tour-list td:first-child").all_text_contents()
    for key, at in zip("jjkk", [0, 1, 0, -1], strict=True):
        page.keyboard.press(key)
        expect(page.locator(".landed")).to_have_attribute("data-subject", in_order[at])
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("The next and the previous gap")


def test_a_bin_and_a_cell_answer_the_keyboard_and_the_pointer(visit, dossier):
    page = visit(dossier, "#check-representativeness-test-h")
    readout, plot = page.locator("#readout"), page.locator(".landed .plot")
    for _ in range(3):  # past the two buttons for notes
        page.keyboard.press("Tab")
    expect(readout).to_contain_text("h: 80 to 85 ft Observed: 0 rows Expected: 150 rows Contribution to KL: 0.541")
    expect(readout).to_contain_text("Contribution to χ²: 150")
    page.keyboard.press("Home")
    expect(readout).to_contain_text("h: 0 to 5 ft")
    tick = plot.locator("text", has_text=re.compile("^60$")).first.bounding_box()
    page.mouse.move(tick["x"] + tick["width"] / 2 + 6, tick["y"] - 40)
    expect(readout).to_contain_text("h: 60 to 65 ft")
    expect(readout).to_contain_text("Previous issue: 0 rows")
    page.goto(page.url.split("#")[0] + "#figure-cells-test")
    page.locator("#figure-cells-test.landed [data-plot]").first.focus()
    expect(readout).to_have_text(
        "h: 80 to 90 ft, speed: 50 to 60 kt Observed: 0 rows Required: at least 1, so uncovered"
    )
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowUp")
    expect(readout).to_contain_text(re.compile("h: 70 to 80 ft, speed: 60 to 70 kt.*so covered", re.DOTALL))


def test_switching_data_sets_and_comparing_with_the_previous_issue(visit, dossier):
    page = visit(dossier, "#figure-distribution-h")
    figure = page.locator("#figure-distribution-h")
    figure.get_by_role("button", name="training", exact=True).click()
    expect(figure.locator(".check:visible .id")).to_have_text(["representativeness/training/h"])
    page.evaluate("location.hash = 'check-representativeness-test-h'")  # a link to a hidden data set brings it back
    expect(figure.locator(".check:visible .id")).to_have_text(["representativeness/test/h"])
    expect(page.locator(".landed .optional")).to_be_hidden()
    figure.get_by_role("button", name="Compare with the previous issue").click()
    expect(page.locator(".landed .optional")).to_be_visible()


@pytest.mark.parametrize("medium", ["without scripts", "in print"])
def test_every_chapter_reads_as_one_document(visit, dossier, medium):
    page = visit(dossier, "#section-matrix?check=met&parameter=speed", java_script_enabled=medium == "in print")
    page.emulate_media(media="print" if medium == "in print" else "screen")
    expect(page.locator(".chapter:visible")).to_have_count(11)
    expect(page.locator("#check-representativeness-test-h svg")).to_be_visible()
    expect(page.locator(".matrix .status:not(:visible)")).to_have_count(0)  # a filter never hides a gap on paper
    expect(page.locator("button:visible, select:visible")).to_have_count(0)
