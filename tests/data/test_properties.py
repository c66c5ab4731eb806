"""Any table reads the same however it is written, and no damage loses a row silently."""

import csv
import gzip
import io
import json
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from data.reading import read, source_of, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evidence_gen import limits
from evidence_gen.data.formats.csv import cells
from evidence_gen.data.formats.json.records import RecordColumns
from evidence_gen.errors import DataError

quick = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
NAMES = ["alt", "sky", "speed"]
numbers = st.none() | st.integers(-9999, 9999).map(float) | st.floats(-1e15, 1e15).map(lambda x: float(f"{x:.12g}"))
labels = st.text('ab θ,;|\t"\n', max_size=5).map(lambda text: f"x{text}x")
tables = st.lists(st.tuples(numbers, labels, numbers), min_size=1, max_size=12)
sizes = st.sampled_from([None, 1, 3, 16, 50])
scraps = st.sampled_from(
    [b"", b'"', b'""', b",", b";", b" ", b"\n", b"\r", b"\0", b"\xff", b"1", b".", b"\xef\xbb\xbf"]
)
damages = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 2), scraps), min_size=1, max_size=3)


def as_csv(rows, delimiter=",", mark=".", ending="\n", quoting=csv.QUOTE_MINIMAL):
    def spell(value):
        return "NA" if value is None else value if isinstance(value, str) else f"{value:.11e}".replace(".", mark)

    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([NAMES, *([spell(value) for value in row] for row in rows)])
    return stream.getvalue().encode()


def as_json(rows):
    return "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in rows).encode()


def as_table(rows):
    return pa.table(dict(zip(NAMES, map(list, zip(*rows, strict=True)), strict=True)))


def as_parquet(rows):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(as_table(rows), stream, row_group_size=5)
    return stream.getvalue()


def as_arrow(rows):
    stream, table = io.BytesIO(), as_table(rows)
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table, max_chunksize=5)
    return stream.getvalue()


def as_xlsx(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([NAMES, *rows]):
            sheet.write_row(index, 0, row)
    return stream.getvalue()


WRITERS = [as_json, as_parquet, as_arrow, as_xlsx, lambda rows: gzip.compress(as_csv(rows))]


def columns(path, block):
    result = read(path, labels=["sky"], block=block)
    return list(zip(result.numbers["alt"], result.labels["sky"], result.numbers["speed"], strict=True))


def outcome(path, block):
    try:
        return columns(path, block)
    except DataError:
        return None


def damaged(data, changes, start=0):
    for place, removed, scrap in changes:
        place = start + place % (len(data) - start + 1)
        data = data[:place] + scrap + data[place + removed :]
    return data


@quick
@given(tables, st.sampled_from(",;\t| "), st.sampled_from(".,"), st.sampled_from(["\n", "\r\n"]), st.booleans(), sizes)
def test_any_csv_reads_the_same(tmp_path, rows, delimiter, mark, ending, quoted, block):
    if (delimiter, mark) == (",", ","):
        rows = [(1.5, "x", 1.5), *rows]
    quoting = csv.QUOTE_ALL if quoted or delimiter == " " else csv.QUOTE_MINIMAL
    assert columns(write(tmp_path, as_csv(rows, delimiter, mark, ending, quoting)), block) == rows


@quick
@given(tables, st.sampled_from(WRITERS), sizes)
def test_any_format_reads_the_same(tmp_path, rows, writer, block):
    assert columns(write(tmp_path, writer(rows)), block) == rows


@settings(quick, max_examples=400)
@given(tables, damages, sizes)
def test_a_damaged_csv_is_refused_or_read_as_python_reads_it(tmp_path, rows, changes, block):
    data = damaged(as_csv(rows), changes, start=len("alt,sky,speed\n"))
    path = write(tmp_path, data)
    result = outcome(path, block)
    assert result == outcome(path, None)
    if result is not None:
        _, *records = csv.reader(io.StringIO(data.decode(errors="replace"), newline=None))
        expected = [record for record in records if "".join(record).strip()]
        assert [sky.replace("\r\n", "\n") for _, sky, _ in result] == [record[1] for record in expected]
        for (alt, _, _), record in zip(result, expected, strict=True):
            assert alt == (None if record[0].strip() in ("", "NA") else float(record[0].replace(",", ".")))


def account(path, block):
    """All that a reader gives, or its whole message."""
    try:
        return read(path, labels=["sky"], block=block)
    except DataError as error:
        return str(error)


wrapped = st.sampled_from(["a\nb", "a\r\n#b", "\n", 'a\n"', "a,1\n1,b", "a,1\nb,b,b", "a;1\n1;b", "a 1\n1 b"])
blank = st.just(("", "\n", ""))


@settings(quick, max_examples=400)
@given(
    st.lists(st.tuples(numbers, wrapped, numbers) | blank, max_size=8), st.sampled_from(",; "), st.just([]) | damages
)
def test_cells_of_several_lines_read_the_same_in_arrow_and_in_python(tmp_path, rows, delimiter, changes):
    path = write(tmp_path, damaged(as_csv([(1.5, "x", 2.5), *rows], delimiter), changes, len("alt,sky,speed\n")))
    with patch.object(cells, "_by_arrow", return_value=None):
        expected = account(path, None)
    assert account(path, None) == expected


def test_a_line_break_in_every_row_is_left_to_arrow_and_keeps_the_lines(tmp_path):
    rows = [(1.0, "a, b\nc", 2.0)] * 50
    with patch.object(cells, "_by_record", side_effect=AssertionError):
        assert columns(write(tmp_path, as_csv(rows)), None) == rows
        assert "line 102" in account(write(tmp_path, as_csv([*rows, ("x", "y", 1.0)])), None)


json_scraps = st.sampled_from([b"", b'"', b"\\", b",", b"]", b"}", b"[", b"{", b"null,", b"\xff", b"\n", b'"alt":1,'])
json_labels = st.text('aθ"\\[]{},', max_size=4)


@settings(quick, max_examples=400)
@given(
    st.lists(st.tuples(numbers, json_labels, numbers), min_size=3, max_size=12),
    st.sampled_from(["%s", '{"rows": %s, "notes": [{"x": 1}]}', '%s, {"alt": 1}']),
    st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 2), json_scraps), max_size=2),
    st.sampled_from([None, 120]),
)
def test_a_json_document_reads_the_same_in_arrow_and_in_python(tmp_path, rows, frame, changes, block):
    items = json.dumps([dict(zip(NAMES, row, strict=True)) for row in rows], ensure_ascii=False, indent=block and 0)
    path = write(tmp_path, damaged((frame % items).encode(), changes, 1), "data.json")
    with patch.object(limits, "HEADER_LINES", 1):
        with patch.object(RecordColumns, "by_arrow", return_value=None):
            expected = account(path, block)
        assert account(path, block) == expected


@settings(quick, max_examples=300)
@given(tables, st.sampled_from(WRITERS), damages, sizes)
def test_damage_to_any_format_raises_only_a_data_error(tmp_path, rows, writer, changes, block):
    path = write(tmp_path, damaged(writer(rows), changes))
    result = outcome(path, block)
    assert result is None or len(result) == len(rows)
    try:
        source_of(path).preview()
    except DataError as error:
        assert error.problems[0].file.startswith("data")


@pytest.mark.parametrize("block", [None, 5_000])
def test_quotes_far_from_a_block_boundary(tmp_path, block):
    rows = [(1.0, "x\n" * 4_000 + '"\n', 2.0), (3.0, ",", 4.0)] * 3
    assert columns(write(tmp_path, as_csv(rows)), block) == rows


def test_a_short_row_that_looks_like_a_unit_is_not_taken_for_a_row_of_units(tmp_path):
    with pytest.raises(DataError, match="line 2"):
        columns(write(tmp_path, b"alt,sky,speed\nN\n1,xx,2\n"), None)
