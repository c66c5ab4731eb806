import hashlib

import openpyxl
import pytest
from data.reading import read, refusal, source_of, write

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
    assert (seen.names, seen.units, seen.csv.sheet) == (("Alt", "speed", "run"), {"Alt": "ft", "speed": "kt"}, "Data")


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
