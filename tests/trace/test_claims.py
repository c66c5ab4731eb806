"""A status claims only what was tested."""

import numpy as np
import openpyxl
from support import FLIGHT_ODD, flight_project, flights, run, uniform, write_project

import evidence_gen

FITS = ("DM-07-2(a)", "DM-07-2(d)", "DM-08(d)")


def summary(folder):
    page = (folder / "dossier/dossier.html").read_text(encoding="utf-8")
    return " ".join(page.partition('class="view chapter summary"')[2].partition("</section>")[0].split())


def test_a_rule_that_holds_only_declares_that_its_requirement_is_captured(tmp_path):
    rules = [
        {"id": f"R-{each}", "item": f"DA-04({each})", "text": "No height is negative.", "rule": "h >= 0"}
        for each in "df"
    ]
    results = evidence_gen.assess(flight_project(tmp_path, top=100, requirements=rules))
    assert [results.item[f"DA-04({letter})"].status for letter in "bdf"] == ["declared"] * 3
    assert all(item.text.endswith("are captured") for name, item in results.item.items() if name.startswith("DA-04"))
    assert results.check["requirement/test/R-f"].status == "met"
    assert results.check["requirement/test/R-f"].items == ("DM-08(c)",)


def test_coverage_alone_leaves_the_items_on_fit_declared(tmp_path):
    random = np.random.default_rng(1)
    x = random.permutation(np.concatenate([random.uniform(0, 0.1, 30_000), random.uniform(0, 1, 300)]))
    odd = {"x": {"range": [0, 1], "bins": 10, "target": {"distribution": "none", "rationale": "Any share will do."}}}
    results = evidence_gen.build(write_project(tmp_path, odd, {"test": {"x": x}}), formats=["html"])
    assert results.check["representativeness/test/x"].status == "met"
    assert [results.item[name].status for name in FITS] == ["declared"] * 3
    assert "Coverage only, so that no fit was tested: x." in summary(tmp_path)


def test_reported_measures_leave_the_fit_declared(tmp_path):
    (tmp_path / "reported.csv").write_text(
        "parameter,bins,rows,bin_coverage,kl,cramers_v,v_form\nx,10,1000000,1,0.000050,0.010000,eq5\n"
    )
    project = write_project(tmp_path, {"x": uniform(0, 1, bins=10)}, datasets={"test": {"reported": "reported.csv"}})
    results = evidence_gen.assess(project)
    check = results.check["representativeness/test/x"]
    assert (check.status, results.item["DM-07-2(d)"].status) == ("met", "declared")
    assert "a bin with too few rows may go unseen" in check.finding


def test_the_test_sets_missing_values_count_against_its_coverage(tmp_path):
    rows = flights(1, 2000)
    rows["h"] = [value if at % 10 < 3 else "" for at, value in enumerate(rows["h"])]
    results = evidence_gen.assess(write_project(tmp_path, FLIGHT_ODD, {"test": rows}))
    assert [gap.id for gap in results.gaps] == ["missing/test/h"]
    assert results.item["DM-08(d)"].status == "not-met"
    assert "DM-08(d)" in results.check["outside/test"].items


def test_the_share_that_a_filter_drops_stands_beside_the_share_outside(tmp_path):
    x = np.concatenate([np.random.default_rng(1).uniform(0, 1, 700), np.full(300, 2.0)])
    project = write_project(tmp_path, {"x": uniform(0, 1)}, {"test": {"x": x}}, {"test": {"where": "x <= 1"}})
    assert "(outside, with 30% filtered out)" in run("build", project, "--format", "html").stdout
    assert (
        "300 rows (30% of those read)" in evidence_gen.load_results(tmp_path / "dossier").check["outside/test"].finding
    )
    assert "Filters dropped rows before any check: 30% of test." in summary(tmp_path)
    assert "From expert knowledge: x." in summary(tmp_path)


def test_a_partly_traced_objective_says_so_beside_its_status(tmp_path):
    done = run("build", flight_project(tmp_path), "--format", "html")
    assert "DM-07-1: not-met (partly traced)" in done.stdout
    assert "Only partly traced" in summary(tmp_path)
    titles = {
        row[0]: row[1] for row in openpyxl.load_workbook(tmp_path / "dossier/traceability.xlsx")["Objectives"].values
    }
    assert titles["LM-16"].endswith("(partly traced)")
    assert "partly" not in titles["DM-08"]
    assert titles["LM-16"] in (tmp_path / "dossier/traceability.reqif").read_text(encoding="utf-8")
