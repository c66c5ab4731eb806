import datetime
import hashlib
import zipfile

import openpyxl
import pytest
import xlsxwriter
from data.reading import read, refusal, source_of, write

import evidence_gen
from evidence_gen import limits


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


@pytest.mark.parametrize("block", [None, 1])
def test_a_table_under_a_title(tmp_path, block):
    rows = [["Log"], [], [None, "Alt", "speed", "run"], [None, "ft", "kt"], [None, 0.3, "5", 7], []]
    path = workbook(tmp_path, Notes=[["About"]], Data=[*rows, [None, "#N/A", None, "NA"], [None, "#N/A"]])
    result = read(path, labels=["run"], block=block)
    assert result.numbers == {"alt": [0.3, None, None], "speed": [5, None, None]}
    assert (result.labels, result.units) == ({"run": ["7", "NA", ""]}, {"alt": "ft", "speed": "kt"})
    assert result.reading.description == "xlsx, sheet 'Data', header on row 3, units on row 4"
    assert (result.reading.blank_rows, result.reading.sha256) == (1, hashlib.sha256(path.read_bytes()).hexdigest())
    seen = source_of(path).preview()
    assert (seen.names, seen.csv.sheet) == (("", "Alt", "speed", "run"), "Data")


def test_one_of_several_sheets_must_be_named(tmp_path):
    path = workbook(tmp_path, May=[["alt"], [1]], June=[["alt"], [2]])
    assert "sheet:" in refusal(path, ["alt"]).remedy
    assert read(path, ["alt"], sheet="june").numbers == {"alt": [2]}
    assert refusal(path, ["alt"], sheet="Jun").remedy == "Did you mean 'June'?"


def test_a_sheet_with_no_header(tmp_path):
    assert read(workbook(tmp_path, Data=[[1, 2]]), header=["alt", "speed"]).numbers == {"alt": [1], "speed": [2]}


@pytest.mark.parametrize(
    ("row", "words"),
    [(["#DIV/0!", 1], "'#DIV/0!' is not"), ([True, 1], "'true' is not"), (["alt", "speed"], "header appears again")],
)
def test_refusals_give_the_sheet_row(tmp_path, row, words):
    problem = refusal(workbook(tmp_path, Data=[[], ["alt", "speed"], [1, 2], [], row]))
    assert (words in problem.cause, problem.line) == (True, 5)


def test_a_truncated_workbook(tmp_path):
    data = workbook(tmp_path, Data=[["alt", "speed"]]).read_bytes()
    assert "truncated" in refusal(write(tmp_path, data[:-100])).cause


def test_the_size_limit_is_on_unpacked_bytes(tmp_path, monkeypatch):
    path = workbook(tmp_path, Data=[["alt", "speed"], *[["0" * 30_000, 1]] * 10, *[[0, 0]] * 2_000])
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100_000)
    assert path.stat().st_size < 100_000
    assert "larger than the limit" in refusal(path).cause


def test_a_value_in_a_far_corner_is_refused_but_a_format_is_not(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["alt", "speed"])
    book.active["XFD2000"].number_format = "0.0"
    book.save(tmp_path / "data.xlsx")
    assert read(tmp_path / "data.xlsx").rows == 0
    book.active["XFD2000"] = 1
    book.save(tmp_path / "data.xlsx")
    assert "spans 32,768,000 cells" in refusal(tmp_path / "data.xlsx").cause


def formatted(folder, header, *cells):
    """One column of values with their number formats, beside a column of row numbers."""
    book = openpyxl.Workbook()
    book.active.append(["n", header])
    for row, (value, code) in enumerate(cells, 2):
        book.active.append([row, value])
        book.active.cell(row, 2).number_format = code
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


@pytest.mark.parametrize(
    ("header", "cells", "values", "unit"),
    [
        ("x [%]", [(0.55, "0%"), (7, "General"), (0.0712, "0.00%;[Red]-0.00%")], [55, 7, 7.12], "%"),
        ("x", [(0.29, "0.0%"), (None, "0%"), ("NA", "General")], [29, None, None], "%"),
        ("x", [(55, '0"%"'), (3, "0\\%")], [55, 3], "%"),
        ("x", [(1200.5, '#,##0 "ft"')], [1200.5], "ft"),
        ("x [h]", [(datetime.timedelta(hours=30), "[h]:mm"), (datetime.time(0, 1, 30), "mm:ss")], [108_000, 90], "s"),
    ],
)
def test_numbers_are_what_their_format_shows(tmp_path, header, cells, values, unit):
    result = read(path := formatted(tmp_path, header, *cells), ["x"])
    assert (result.numbers["x"], result.units) == (values, {"x": unit})
    assert evidence_gen.load_project(evidence_gen.init(path, tmp_path).path).odd["x"].unit == unit


def test_a_percentage_as_a_category(tmp_path):
    assert read(formatted(tmp_path, "x", (0.55, "0%")), [], ["x"]).labels == {"x": ["55%"]}


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("x", (0.5, "0%"), (0.5, "General")),
        ("x [ft]", (0.5, "General"), (0.5, "0%")),
        ("x [h]", (1.5, "General"), (datetime.time(1, 30), "h:mm")),
        ("x", (1, "General"), (12_000, "#,##0,")),
        ("x", (1, "General"), ("=A3*2", "General")),
    ],
)
def test_a_doubtful_cell_is_named(tmp_path, header, first, second):
    path = formatted(tmp_path, header, first, second)
    assert "the cell B3 " in refusal(path, ["x"]).cause
    assert read(path, ["n"]).rows == 2


def written(folder, change):
    with xlsxwriter.Workbook(folder / "data.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["run", "alt", "speed"], ["a", 1, 4], ["b", 2, 5], ["c", 3, 6]]):
            sheet.write_row(row, 0, cells)
        change(sheet)
    return folder / "data.xlsx"


def test_a_formula_counts_only_with_its_result(tmp_path):
    assert "B3 holds a formula" in refusal(written(tmp_path, lambda sheet: sheet.write("B3", "=B2*7"))).cause
    assert read(written(tmp_path, lambda sheet: sheet.write("B3", "=B2*7", None, 7))).numbers["alt"] == [1, 7, 3]


def test_merged_cells(tmp_path):
    path = written(tmp_path, lambda sheet: [sheet.merge_range("A2:A3", "a"), sheet.merge_range("B3:B4", 9)])
    result = read(path, labels=["run"], block=1)
    assert (result.labels["run"], result.numbers["alt"]) == (["a", "a", "c"], [1, 9, 9])
    assert "A3 is merged" in refusal(written(tmp_path, lambda sheet: sheet.merge_range("A3:C3", "Day 2"))).cause


@pytest.mark.parametrize("footer", [[["Max", 3, 6], ["Min", 1, 4]], [["Total", 6, 15], ["Exported on Monday"]]])
def test_typed_statistics_are_refused_above_other_rows_too(tmp_path, footer):
    rows = [[1, 1, 4], [2, 2, 5], [3, 3, 6], *footer]
    path = written(tmp_path, lambda sheet: [sheet.write_row(1 + at, 0, row) for at, row in enumerate(rows)])
    assert f"line 5: the row says '{footer[0][0]}'" in str(refusal(path))


def test_totals_are_never_data(tmp_path):
    columns = [{"header": "run"}, {"header": "alt", "total_function": "sum", "total_value": 6}, {"header": "speed"}]
    path = written(tmp_path, lambda sheet: sheet.add_table("A1:C5", {"total_row": True, "columns": columns}))
    result = read(path)
    assert (result.numbers["alt"], evidence_gen.init(path, tmp_path).rows["data"]) == ([1, 2, 3], 3)
    assert "totals on row 5 left out" in result.reading.description
    assert "B6 sums up" in refusal(written(tmp_path, lambda sheet: sheet.write("B6", "=SUM(B2:B4)", None, 6))).cause
    assert "says 'Total'" in refusal(written(tmp_path, lambda sheet: sheet.write_row("A5", ["Total", 6, 15]))).cause
    assert read(written(tmp_path, lambda sheet: sheet.write("C4", "=SUM(B2:B4)", None, 6))).rows == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
        (b' xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"', b""),
        (b"showSheetTabs", b"ShowSheetTabs"),
        (b' r="B3"', b""),
    ],
)
def test_workbooks_as_other_programs_write_them(tmp_path, old, new):
    path = formatted(tmp_path, "x", (0.25, "0%"), (0.5, "0%"))
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in xml for xml in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.replace(old, new))
    assert read(path, ["x"]).numbers == {"x": [25, 50]}
