"""What stands above and under the rows of a CSV file or a sheet."""

import pytest
import xlsxwriter
from data.reading import read, refusal, write
from support import write_project

import evidence_gen

NAMES = ["site", "note", "alt", "speed"]
ROWS = [[f"S{row}", "dry", row, 2 * row] for row in range(60)]


@pytest.fixture(params=["csv", "xlsx"])
def table(request, tmp_path):
    def written(rows):
        path = tmp_path / f"data.{request.param}"
        if request.param == "csv":
            return write(tmp_path, "".join(",".join(map(str, row)) + "\n" for row in rows))
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        return path

    return written


@pytest.mark.parametrize("under", [[], [["Exported on Monday", "", "", ""]]])
@pytest.mark.parametrize("labels", [["Sum", ""], ["Average:", ""], ["All", "Total"], ["", "SUM"]])
def test_a_last_row_of_totals_is_refused_wherever_its_label_is(table, labels, under):
    assert refusal(table([NAMES, *ROWS, [*labels, 1, 2], *under])).line == 62


def test_a_word_that_recurs_far_above_is_data(table):
    rated = ["S", "average", 1, 2]
    assert read(table([NAMES, *ROWS[:30], rated, *ROWS[30:], rated])).rows == 62


def test_a_declared_category_is_data_in_its_own_column_only(tmp_path, table):
    def assess(last):
        path = table([["sky", "site"], *[["none", "A"]] * 29, last])
        dataset = {"files": path.name, "columns": {"cover": "sky"}}
        project = write_project(tmp_path, {"cover": {"categories": ["none", "total"]}}, datasets={"test": dataset})
        return evidence_gen.assess(project).datasets["test"]

    assert list(assess(["Total", "A"]).parameters["cover"].counts) == [29, 1]
    with pytest.raises(evidence_gen.EvidenceError, match="sum up"):
        assess(["none", "Total"])


def test_a_preamble_as_wide_as_the_rows_is_refused_until_it_is_skipped(table):
    header = ["year", "speed", "alt"]
    path = table([[7, "", ""], ["HILLTOP", "MAST", 12.5], ["Wind", "", ""], *([2000 + n, 5, n] for n in range(9))])
    assert "`skip: 3`" in refusal(path, ["alt"], header=header).remedy
    result = read(path, ["alt"], header=header, skip=3)
    assert (result.numbers["alt"], "at the top left out" in result.reading.description) == (list(range(9)), True)
    assert read(path, ["alt"], header=header, skip=0).rows == 12
    assert evidence_gen.init(path, path.parent, csv={"skip": 3}).rows["data"] == 9


@pytest.mark.parametrize(("end", "said"), [("", True), ("\n", False), ("\n ", False)])
def test_a_last_line_with_no_line_end_is_a_row_and_is_named(tmp_path, end, said):
    result = read(write(tmp_path, "alt,speed\n1,250\n2,25" + end))
    assert (result.rows, "no line end" in result.reading.description) == (2, said)
