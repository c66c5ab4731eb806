"""What an issued dossier says and leaves out."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
from support import DOCUMENT, edit_project, flight_project, flights, uniform, write_csv, write_project

import evidence_gen
from evidence_gen import review
from evidence_gen.rendering import Formats
from evidence_gen.rendering.outputs import Renderer

GAP = "representativeness/test/h"


def outputs(results):
    return Renderer(Formats(html=True), None).render(results)


def chapter(results, name):
    page = outputs(results)["dossier.html"].decode()
    return re.search(rf'<section class="view chapter {name}".*?</section>', page, re.DOTALL)[0]


def words(html):
    return " ".join(
        re.sub(r"<[^>]*>", "", html.replace("&nbsp;", " ").replace("</td>", " ").replace("<p>", " ")).split()
    )


def test_advice_is_for_drafts(tmp_path):
    exclusions = [{"where": {"h": [0, 20], "speed": [50, 70]}, "rationale": "Too low and slow."}]
    project = flight_project(tmp_path, exclusions=exclusions)
    review.deviate(GAP, by="Lead", reason="Accepted.", project=project)
    write_csv(tmp_path / "test.csv", flights(4, 300, 2000, 80))
    issued = evidence_gen.assess(project)
    edit_project(project, lambda content: content["document"].pop("date"))
    pages = [outputs(each)["dossier.html"].decode() for each in (issued, evidence_gen.assess(project))]
    advice = ["reshape: true", "Renew or withdraw", "What to do next", "evidence-gen plan", "or record a deviation"]
    advice += ["Quoting it in"]
    assert [[text for text in advice if text in page] for page in pages] == [[], advice]
    assert "1 stale or expired record" in pages[0]


def test_the_summary_names_an_also_traced_objective_that_is_not_met(tmp_path):
    summary = words(chapter(evidence_gen.assess(flight_project(tmp_path)), "summary"))
    assert re.search(r"DM-07-1[^:;]*: ✗ not met", summary)


def test_the_summary_hides_no_kind_of_check(tmp_path):
    data = {"test": {"x": [at % 10 / 10 for at in range(500)]}}
    results = evidence_gen.assess(write_project(tmp_path, {"x": uniform(0, 1) | {"accuracy": 0.01}}, data))
    assert "Resolution of x" in words(chapter(results, "summary"))


def test_the_summary_ranks_by_the_data_and_shows_the_status_beneath_a_deviation(tmp_path):
    even = [(at + 0.5) / 2000 for at in range(2000)]
    columns = {"mild": [each**1.3 for each in even], "grave": [each / 2 for each in even]}
    odd = {name: uniform(0, 1, bins=10) for name in columns}
    random = np.random.default_rng(1)
    data = {"test": {name: random.permutation(values) for name, values in columns.items()}}
    project = write_project(tmp_path, odd, data, {"test": {"origin": ""}})
    review.deviate("representativeness/test/grave", by="Lead", reason="Never flown.", project=project)
    summary = words(chapter(evidence_gen.assess(project), "summary")).partition("The gaps, worst first")[2]
    places = [summary.index(title) for title in ("Distribution of grave", "Distribution of mild", "Origin")]
    assert places == sorted(places)
    assert (
        "The test set has no row with grave from 0.5 to 1, where 1,000 are expected. V is 1.00. "
        "△ deviation over ✗ not met DEV-1 (Lead): Never flown."
    ) in summary


def test_an_issue_says_what_would_settle_each_inconclusive_check_without_naming_keys(tmp_path):
    project = flight_project(tmp_path)
    write_csv(tmp_path / "test.csv", flights(4, 40, 2000))
    results = evidence_gen.assess(project)
    page = outputs(results)["dossier.html"].decode()
    undecided = [check for check in results.checks if check.status == "inconclusive"]
    assert len(undecided) > 3
    for check in undecided:
        own = page.partition(f'data-subject="{check.id}"')[2].partition("data-subject")[0]
        assert re.search("would (probably )?settle this|It waits for", own), check.id
    assert re.search(r"About \d+ more encounters like these would settle this", words(chapter(results, "summary")))
    assert "`" not in words(re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL))


def test_a_stated_rule_shows_that_the_data_breaks_it_and_a_sentence_keeps_its_own_status(tmp_path):
    rule = {"id": "R-1", "item": "DA-04(a)", "text": "x shall be low.", "rule": "x < 0.2"}
    stated = {"id": "R-2", "item": "DA-04(e)", "text": "Each step shall be scripted."}
    project = write_project(tmp_path, {"x": uniform(0, 1)}, {"test": {"x": [0.5]}}, requirements=[rule, stated])
    results = evidence_gen.assess(project)
    assert "not\xa0met" in chapter(results, "scope").partition("It is stated: “x shall")[2].partition("</td>")[0]
    assert b"DM-08,c,R-2,,open," in outputs(results)["traceability.csv"]


def test_the_changes_lead_with_what_matters_and_link_to_their_checks(tmp_path):
    project = flight_project(tmp_path)
    for check in (GAP, "completeness/test"):
        review.deviate(check, by="Lead", reason=f"Accepted for {check}.", project=project)
    review.declare("DM-07-4(a)", by="Lead", statement="See the plan.", project=project)
    evidence_gen.assess(project, tmp_path / "issue-1")
    write_csv(tmp_path / "test.csv", flights(4, 300, 2000, 80))
    edit_project(project, lambda content: content["document"].update(issue=2, supersedes="issue-1"))
    review.renew(GAP, by="Deputy", project=project)
    review.withdraw("completeness/test", by="Deputy", project=project)
    second = evidence_gen.assess(project)
    changes = second.changes.changes
    assert list(dict.fromkeys(change.topic for change in changes))[:2] == ["statuses", "records"]
    assert [change.text for change in changes if change.topic == "records"] == [
        "The deviation DEV-2 by Lead on completeness/test was withdrawn by Deputy.",
        "The declaration by Lead on DM-07-4(a) went stale. There has since been a change in the data files of test.",
        f"The deviation DEV-1 by Lead on {GAP} was renewed by Deputy.",
    ]
    assert '<a href="#check-completeness-test">completeness/test</a> was withdrawn' in chapter(second, "changes")


def test_projects_share_reqif_ids_only_under_one_reference(tmp_path):
    def ids(name, **document):
        project = write_project(tmp_path, {"x": uniform(0, 1)}, {name: {"x": [0.5]}}, document=document)
        return set(re.findall(rb'IDENTIFIER="(\w+)"', outputs(evidence_gen.assess(project))["traceability.reqif"]))

    assert not ids("test") & ids("training")
    assert ids("test", **DOCUMENT) & ids("training", **DOCUMENT)


def test_text_that_is_cut_at_a_cells_limit_says_so(built):
    results = evidence_gen.load_results(built)
    long = replace(results, checks=tuple(replace(check, finding="𝜃" * 20_000) for check in results.checks[:1]))
    long = replace(long, checks=long.checks + results.checks[1:])
    sheet = openpyxl.load_workbook(io.BytesIO(outputs(long)["traceability.xlsx"]))["Traceability"]
    cut = next(cell for row in sheet.values for cell in row if cell and cell.startswith("𝜃"))
    assert "cut at the cell limit" in cut
    assert len(cut.encode("utf-16-le")) // 2 <= 32_767
