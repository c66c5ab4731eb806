from importlib.resources import files
from xml.etree import ElementTree

import openpyxl
import xmlschema
from reqif.parser import ReqIFParser
from support import flight_project, read_csv

import evidence_gen


def test_the_csv_has_a_row_for_each_link(built):
    rows, results = read_csv(built / "traceability.csv"), evidence_gen.load_results(built)
    assert len(rows) == sum(len(item.links) for item in results.item.values())
    assert all(row["evidence"] and row["requirement_text"] for row in rows)
    covered = {row["check"]: row["status"] for row in rows if (row["objective"], row["item"]) == ("DM-08", "d")}
    assert covered == {
        "outside/test": "met",
        **{f"missing/test/{name}": "met" for name in ("h", "speed", "weather")},
        "sampling/test": "met",
        "representativeness/test/h": "not-met",
        "representativeness/test/speed": "met",
        "representativeness/test/weather": "met",
        "dependence/test": "met",
        "completeness/test": "deviation",
    }
    assert (rows[0]["check"], rows[0]["status"], rows[0]["record"]) == (
        "",
        "declared",
        "Declaration by Lead on 2027-01-01: See the plan.",
    )


def test_the_workbook_holds_the_same_rows(built):
    sheet = openpyxl.load_workbook(built / "traceability.xlsx")["Traceability"]
    header, *rows = ([cell or "" for cell in row] for row in sheet.iter_rows(values_only=True))
    assert [dict(zip(header, row, strict=True)) for row in rows] == read_csv(built / "traceability.csv")
    assert (sheet.freeze_panes, sheet["A1"].font.bold) == ("A2", True)


def test_the_reqif_is_valid_and_its_ids_are_stable(built, tmp_path):
    schema = xmlschema.XMLSchema(str(next(files("reqif").rglob("reqif.xsd"))), allow="local")
    schema.validate(built / "traceability.reqif")

    def identifiers(folder):
        content = ReqIFParser.parse(str(folder / "traceability.reqif")).core_content.req_if_content
        return {each.long_name: each.identifier for each in (*content.spec_objects, *content.spec_relations)}

    later = {"reference": "FL-DQ-1", "issue": 2, "date": "2027-06-01"}
    evidence_gen.build(flight_project(tmp_path, top=100, document=later), formats=["html"])
    assert identifiers(tmp_path / "dossier") == identifiers(built)
    assert {"DM-08(d)", "DQR-REP-h", "representativeness/test/h answers DQR-REP-h"} < set(identifiers(built))


def test_junit_fails_a_gap_and_skips_a_deviation(built):
    root = ElementTree.parse(built / "junit.xml").getroot()
    outcomes = {case.get("name"): case[0].tag for case in root.iter("testcase") if case[0].tag != "system-out"}
    gaps = ["representativeness/test/h", "similarity/training", "similarity/validation"]
    assert outcomes == {**dict.fromkeys(gaps, "failure"), "completeness/test": "skipped"}
    total = len(evidence_gen.load_results(built).checks)
    assert [root.get(name) for name in ("tests", "failures")] == [str(total), "3"]
    assert sum(int(suite.get("skipped")) for suite in root) == 1


def test_junit_keeps_to_what_jenkins_accepts(built):
    """The rules of the xUnit plugin's junit-10.xsd: required and further attributes, and children."""
    totals = {"name", "tests", "failures", "errors"}
    rules = {
        "testsuites": (set(), totals | {"time"}, {"testsuite"}),
        "testsuite": (totals, {"skipped", "time"}, {"testcase", "properties", "system-out"}),
        "testcase": ({"name"}, {"classname", "time"}, {"failure", "skipped", "error", "system-out"}),
        "failure": (set(), {"type", "message"}, set()),
        "skipped": (set(), {"type", "message"}, set()),
        "system-out": (set(), set(), set()),
    }
    for element in ElementTree.parse(built / "junit.xml").iter():
        required, further, children = rules[element.tag]
        assert required <= set(element.attrib) <= required | further
        assert {child.tag for child in element} <= children


def test_the_long_lists_are_whole(built):
    cells = read_csv(built / "uncovered-cells.csv")
    assert len(cells) == 2 * 10 + 2 * 3  # the top two cells of h, with each cell of speed and of weather
    assert {(row["dataset"], row["parameter_1"], row["lower_1"], row["rows"]) for row in cells} == {
        ("test", "h", "80.0", "0"),
        ("test", "h", "90.0", "0"),
    }
    gap = read_csv(built / "gaps.csv")[0]
    assert [gap[key] for key in ("kind", "lower", "upper", "rows", "short")] == ["empty", "80.0", "100.0", "0", "600"]
    assert [row["rows"] for row in read_csv(built / "files.csv")] == ["4000", "3000", "3000"]
