"""No rule of a requirement table is dropped or loosened on the way in."""

import html

import pytest
import xlsxwriter
from support import uniform, write_project

import evidence_gen

HEAD, ROW = ["ID", "Item", "Text"], ["R1", "DA-04(c)", "Each label shall be checked."]


def project(folder, sheets, **table):
    with xlsxwriter.Workbook(folder / "r.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    data = {"test": {"h": [row / 2 for row in range(200)], "ok": [0] * 10 + [1] * 190}}
    return write_project(folder, {"h": uniform(0, 100)}, data, requirement_tables=[{"file": "r.xlsx"} | table])


def one_rule(folder, headings, cells, **table):
    path = project(folder, {"A": [[*HEAD, *headings], [*ROW, *cells]]}, **table)
    return evidence_gen.load_project(path).requirement("R1")


@pytest.mark.parametrize("heading", ["Max violations (%)", "max_violations [percent]", "Allowed, in %"])
@pytest.mark.parametrize(("cell", "share"), [(0.1, 0.001), ("0,1 %", 0.001), (2, 0.02), ("1.0E-01", 0.001)])
def test_a_heading_in_percent(tmp_path, heading, cell, share):
    columns = {"max_violations": heading} if "Allowed" in heading else {}
    assert one_rule(tmp_path, ["Rule", heading], ["ok == 1", cell], columns=columns).max_violations == share


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        (["Acceptance rule"], ["ok"]),
        (["Check"], ["ok == 1"]),
        (["Rule", "Second check"], ["h >= 0", "not missing(ok)"]),
        (["Rule", "Violations allowed"], ["ok == 1", 3]),
        (["Rule", "Max violations (ppm)"], ["ok == 1", 0.5]),
    ],
)
def test_a_column_that_bears_on_a_verdict_is_not_dropped(tmp_path, headings, cells):
    with pytest.raises(evidence_gen.EvidenceError) as raised:
        one_rule(tmp_path, headings, cells)
    assert headings[-1] in str(raised.value)


def test_a_requirement_on_a_cut_last_line_is_not_dropped(tmp_path):
    (tmp_path / "r.csv").write_text("ID,Item,Text,Rule,Owner\nR1,DA-04(c),Checked.,h > 0,QA\nR2,DA-04(c),Low.,h < 1")
    with pytest.raises(evidence_gen.EvidenceError, match="last line lacks cells"):
        evidence_gen.load_project(
            write_project(tmp_path, {"h": uniform(0, 9)}, {"test": {"h": [1]}}, requirements="r.csv")
        )


def test_columns_says_where_the_rules_are(tmp_path):
    assert one_rule(tmp_path, ["Check"], ["ok == 1"], columns={"rule": "Check"}).rule == "ok == 1"
    assert one_rule(tmp_path, ["Flight rules"], ["IFR"], columns={"rule": ""}).rule == ""


def test_every_sheet_is_read_and_the_dossier_names_the_rest(tmp_path):
    second = [["Req ID", "Item", "Text", "Verification rule"], ["R2", *ROW[1:], "ok == 1"]]
    sheets = {"Cover": [["Issue 2"]], "A": [[*HEAD, "Owner"], [*ROW, "Data lead"]], "B": second}
    results = evidence_gen.build(project(tmp_path, sheets), tmp_path / "out", formats=["html"])
    assert results.check["requirement/test/R2"].status == "not-met"
    page = html.unescape((tmp_path / "out/dossier.html").read_text(encoding="utf-8"))
    assert "the sheet 'Cover'; the column 'Owner' in the sheet 'A'." in page
    sheets["B"][0][0] = "Number"
    with pytest.raises(evidence_gen.EvidenceError, match="the sheet 'B' has no column"):
        evidence_gen.load_project(project(tmp_path, sheets))
    results = evidence_gen.assess(project(tmp_path, sheets, csv={"sheet": "a"}))
    assert "the sheet 'B'" in results.measurements.cited["r.xlsx"].unread
