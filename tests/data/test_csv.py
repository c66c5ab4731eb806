"""CSV files as people write them. Each case is read in whole and in tiny blocks."""

import bz2
import gzip
import hashlib

import pyarrow as pa
import pytest
from data.reading import read, refusal, write

from evidence_gen import limits

CLEAN = {"alt": [1000.5, 2000.0], "speed": [120.0, -5.0]}
PACKERS = {"gzip": gzip.compress, "bz2": bz2.compress, "zstd": lambda data: pa.compress(data, "zstd", asbytes=True)}

pytestmark = pytest.mark.parametrize("block", [None, 1, 11])


@pytest.mark.parametrize(
    "content",
    [
        "alt,speed\n1000.5,120\n2000,-5\n",
        "alt;speed\n1000.5;120\n2000;-5\n",
        "alt\tspeed\n1000.5\t120\n2000\t-5\n",
        "alt|speed\n1000.5|120\n2000|-5\n",
        "  alt   speed \n 1000.5 \t 120  \r\n2000 -5\n",
        "alt,speed,\n1000.5,120,\n2000,-5,\n",
        "alt,speed\n1000.5,120,\n2000,-5,\n",
        "alt,speed,,\n1000.5,120\n2000,-5\n",
        "alt,speed\r\n1000.5,120\r\n2000,-5",
        "alt,speed\r1000.5,120\r2000,-5\r",
        "alt,speed\r\r\n1000.5,120\r\r\n2000,-5\r\r\n",
        "\ufeffalt,speed\n1000.5,120\n2000,-5\n",
        'Flight 12, 5" probe\n"Exported\n\n# note\nalt,speed\n1000.5,120\n2000,-5\n',
        "The alt and speed log\nalt,speed\n1000.5,120\n2000,-5\n",
        "# alt,speed\nalt,speed\n1000.5,120\n2000,-5\n",
        "# alt speed\n1000.5 120\n2000 -5\n",
        "#alt,speed\n1000.5,120\n2000,-5\n",
        "sep=;\nalt;speed\n1000,5;120,0\n2000;-5\n",
        ',,,\nalt,speed\n\n1000.5,120\n,\n,,,\n  \n"",""\n2000,-5\n\n,\n',
        ' Alt ,"SPEED"\n1000.5,120\n2000,-5\n',
        b"speed,n\xf6te,alt\n120,\xff\x01\xfe,1000.5\n-5,\x80,2000\n",
        ",alt,speed\n0,1000.5,120\n1,2000,-5\n",
        'alt,speed\n"1000,5","120,0"\n2000,-5\n',
        'alt,speed\n+1000.5, 120 \n2E3,"−5."\n',
        'alt,note,speed\n1000.5,"a,b\nc ""d""",120\n2000,5" pipe,-5\n',
        'alt,note,speed\n1000.5,5" pipe,120\n2000,6" pipe,-5\n',
        'alt note speed\n1000.5   "a  b"  120\n2000 "c\n d" -5\n',
        "\ufeffLog\r\n;;\r\n Alt [ft];x;SPEED;\r\nft;;kt;\r\n1000,5;a;120;\r\n;;;\r\n2000;b;−5,0;",
    ],
)
def test_reads_like_the_clean_file(tmp_path, block, content):
    assert read(write(tmp_path, content), block=block).numbers == CLEAN


@pytest.mark.parametrize("compression", PACKERS)
def test_reads_every_member_of_a_compressed_file(tmp_path, block, compression):
    packed = PACKERS[compression](b"alt,speed\n1000.5,1") + PACKERS[compression](b"20\n2000,-5\n")
    result = read(write(tmp_path, packed), block=block)
    assert result.numbers == CLEAN
    assert (result.reading.sha256, result.reading.size) == (hashlib.sha256(packed).hexdigest(), len(packed))
    assert result.reading.description == f"CSV, {compression}, commas"


@pytest.mark.parametrize("compression", PACKERS)
def test_refuses_a_compressed_file_cut_anywhere(tmp_path, block, compression):
    packed = PACKERS[compression](b"alt,speed\n1000.5,120\n2000,-5\n")
    for size in range(10, len(packed)):
        assert "truncated" in refusal(write(tmp_path, packed[:size]), block=block).cause


def test_describes_the_reading_and_counts_blank_rows_between_data(tmp_path, block):
    path = write(tmp_path, "Title\n\nalt;speed\n[ft];kt\n\n1,5;2\n\n;\n3;4\n;;;\n5;6\n\n\n")
    result = read(path, block=block)
    assert result.reading.description == "CSV, semicolons, decimal comma, header on line 3, units on line 4"
    assert (result.rows, result.reading.blank_rows, result.units) == (3, 3, {"alt": "ft", "speed": "kt"})


def test_a_blank_row_of_one_column_is_a_missing_value(tmp_path, block):
    result = read(write(tmp_path, 'alt\n-1\n\n5\n""\n11\nNaN\n'), ["alt"], block=block)
    assert (result.numbers["alt"], result.reading.blank_rows) == ([-1, None, 5, None, 11, None], 0)


def test_a_row_with_only_other_columns_is_kept(tmp_path, block):
    result = read(write(tmp_path, 'alt,speed,note\n,,x\n,,","\n1,2,\n'), block=block)
    assert result.numbers["alt"] == [None, None, 1]


def test_missing_values_and_infinities(tmp_path, block):
    cells = ["", "NA", "n/a", "nUll", "#N/A", "nan", "-nan(ind)", " NA ", "-9999.0", "?", "inf", "-Infinity", ".5"]
    path = write(tmp_path, "alt,speed\n" + "".join(f"{cell},1\n" for cell in cells))
    assert read(path, block=block, missing=["-9999", "?"]).numbers["alt"] == [None] * 10 + [1e999, -1e999, 0.5]


def test_labels_stay_as_written(tmp_path, block):
    path = write(tmp_path, 'alt,sky\n09,None\n1.50,NA\n2,\n3, Rain \n4,"0,5"\n')
    result = read(path, ["alt"], ["sky", "alt"], block=block)
    assert result.labels == {"sky": ["None", "NA", "", " Rain ", "0,5"], "alt": ["09", "1.50", "2", "3", "4"]}
    assert result.numbers == {"alt": [9, 1.5, 2, 3, 4]}


def test_numeric_labels_of_a_decimal_comma_file_get_a_point(tmp_path, block):
    path = write(tmp_path, "alt;flap\n1,5;0,5\n2;a,b\n")
    assert read(path, ["alt"], ["flap"], block=block).labels["flap"] == ["0.5", "a,b"]


@pytest.mark.parametrize(("late", "value"), [("999.6", 999.6), ("999,6", 999.6)])
def test_a_late_fraction_is_not_rounded(tmp_path, block, late, value):
    rows = 150 if block else 300_000
    path = write(tmp_path, "alt;speed\n" + "1000;1\n" * rows + f"{late};1\n")
    assert read(path, block=block).numbers["alt"] == [1000] * rows + [value]


def test_a_late_value_can_show_that_the_comma_is_decimal(tmp_path, block):
    path = write(tmp_path, "alt;speed\n" + "1,299;1,450\n" * 150 + "0,125;1\n")
    result = read(path, block=block)
    assert result.numbers["alt"] == [1.299] * 150 + [0.125]
    assert "decimal comma" in result.reading.description


@pytest.mark.parametrize("late", ["1,299", "2,5"])
def test_a_late_second_mark_is_refused(tmp_path, block, late):
    problem = refusal(write(tmp_path, "alt\tspeed\n" + "1\t2\n" * 150 + f"1.5\t1\n{late}\t1\n"), block=block)
    assert (problem.line, problem.cause) == (153, f"'{late}' has a comma, but '1.5' on line 152 has a point")


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("1000.5 120  \n2000 -5  \n", {"header": ["alt", "speed"]}),
        ("# from the simulator\n\n1000,5;120\n2000;-5\n", {"header": ["alt", "speed"]}),
        ("alt,speed\n1000.5,120\n2000,-5\n", {"header": ["alt", "speed"]}),
        ("alt:speed\n1000.5:120\n2000:-5\n", {"delimiter": ":"}),
        ("alt\tspeed\n1000,500\t120\n2000\t-5,000\n", {"delimiter": "tab", "decimal": ","}),
        ("alt\tspeed\r\n1000.5\t120\r\n2000\t−5\r\n".encode("utf-16"), {"encoding": "UTF-16"}),
        (b"alt,speed,x\n1000.5,120,\x81\n2000,-5,\xe9\n", {"encoding": "cp1252"}),
    ],
)
def test_settings(tmp_path, block, content, settings):
    assert read(write(tmp_path, content), block=block, **settings).numbers == CLEAN


@pytest.mark.parametrize(
    ("content", "numbers", "units"),
    [
        ("alt [ft],speed (m/s)\n1,2\n", ["alt", "speed"], {"alt": "ft", "speed": "m/s"}),
        ("alt [ft]  speed [-]\n1 2\n", ["alt", "speed"], {"alt": "ft"}),
        ('"alt\n[ft]",speed\n1,2\n', ["alt", "speed"], {"alt": "ft"}),
        ("alt,speed\n(ft),-\n1,2\n", ["alt", "speed"], {"alt": "ft"}),
        ("alt [ft],alt [m]\n1,2\n", ["alt [ft]"], {"alt [ft]": "ft"}),
        ("alt (baro),alt (gps)\n1,2\n", ["alt (baro)"], {}),
    ],
)
def test_units(tmp_path, block, content, numbers, units):
    result = read(write(tmp_path, content), numbers, block=block)
    assert (result.units, result.rows, result.numbers[numbers[0]]) == (units, 1, [1])


def test_a_first_row_is_not_taken_for_units(tmp_path, block):
    assert read(write(tmp_path, "alt,speed\nNA,NA\n1,2\n"), block=block).numbers["alt"] == [None, 1]
    assert read(write(tmp_path, "a,b\nm,s\nft,h\n"), [], ["a", "b"], block=block).labels["a"] == ["m", "ft"]
    assert read(write(tmp_path, "alt,unit\n,m\n1,m\n"), ["alt"], ["unit"], block=block).rows == 2


def test_names_that_differ_only_in_case_stay_apart(tmp_path, block):
    assert read(write(tmp_path, "T,t\n1,2\n"), ["t", "T"], block=block).numbers == {"t": [2], "T": [1]}
    assert refusal(write(tmp_path, "T,x\n1,2\n"), ["t", "T"], block=block).cause == "there is no column 't'"


def test_no_rows_and_an_absent_optional_column(tmp_path, block):
    result = read(write(tmp_path, "alt"), optional=["speed"], block=block)
    assert (result.rows, result.numbers) == (0, {"alt": []})


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("alt,speed\n1000,120\n2000\n", 3, "has 1 cell, but the header has 2"),
        ("alt,speed\n1,2\n\n3,4,5\n", 4, "has 3 cells"),
        ("alt,speed\n1,2,3\n4,5,6\n", 2, "has 3 cells"),
        ("alt,speed\n1,2,\n3,4,5\n", 3, "has 3 cells"),
        ("alt,speed,note\n1,2,\n1,000,2,\n", 3, "thousands"),
        ("alt speed\n1 2\n   3\n", 3, "has 1 cell"),
        ('alt,speed,note\n1,1,ok\n2,2,"gusty\n3,3,ok\n4,4,ok\n', 3, "not closed"),
        ('alt,speed,note\n1,1,"gusty', 2, "not closed"),
        ('alt,speed,note\n1,1,"gusty\n2,2,ok\n3,3,5"\n4,4,ok\n', 2, "one on line 4"),
        ('alt,speed,note\n1,1,"gusty\n2,2,"calm\n', 2, "one on line 3"),
        ('note,alt,speed\n",1,1\n",2,2\n', 2, "one on line 3"),
        ('alt,speed,"note\n1,1,ok\n2,2,5"\n3,3,ok\n', 1, "one on line 3"),
        ('alt,speed,note\n1,2,"a\nb"\n3,abc,c\n', 4, "in the column 'speed', 'abc' is not a number"),
        ("alt,speed\r1,2\r3,x\r4,5\r", 3, "'x' is not a number"),
        ("alt,speed\n12 ft,13 kt\n", 2, "A unit belongs in the header"),
        ("alt,speed\nabc,abc\n", 2, "missing:"),
        ("alt,speed\nft,5\n", 2, "'ft' is not a number"),
        ("alt,speed\n1_0,1\n", 2, "not a number"),
        ("alt;speed\n1;2\n1,299;1,450\n", 3, 'decimal: ","'),
        ("alt;speed\n950;2\n1.200;3\n", 3, 'decimal: "."'),
        ('alt,speed\n"1,299",1\n', 2, "thousands"),
        ('alt,speed\n"1,299.5",1\n', 2, "thousands"),
        ("alt;speed\n1.299,5;1\n", 2, "thousands"),
        ("alt;speed\n1 299;1\n", 2, "thousands"),
        ("alt;speed\n0,5;1\n1.299;1\n", 3, "thousands"),
        ("alt,speed\n1,2\nalt,speed\n3,4\n", 3, "header appears again"),
        ("1,2\nalt,speed\n3,4\n", 1, "above the header"),
        ("Title\nalt;sped\n1;2\n", 2, "Did you mean 'sped'?"),
        ("alt,speed,alt\n1,2,3\n", 1, "appears twice"),
        ("alt [ft],speed\nm,kt\n1,2\n", 2, "in both 'ft' and 'm'"),
        ("1,2\n3,4\n", 1, "header:"),
        ("alt,speed\n1,2\n".encode("utf-16"), 1, "encoding:"),
        (b"alt,speed\n1,2\n3,\xb04\n", 3, "encoding:"),
        ("\n", None, "empty"),
        (b"\xd0\xcf\x11\xe0", None, "xls"),
    ],
)
def test_refusals(tmp_path, block, content, line, words):
    problem = refusal(write(tmp_path, content), block=block)
    assert words in str(problem)
    assert problem.line == line


def test_refusals_among_labels(tmp_path, block):
    assert refusal(write(tmp_path, "sky\nrain\nsky\nsnow\n"), [], ["sky"], block=block).line == 3
    path = write(tmp_path, "site\nParis\nOrléans\n".encode("cp1252"))
    problem = refusal(path, [], ["site"], block=block)
    assert (problem.line, "encoding:" in problem.remedy) == (3, True)
    assert read(path, [], ["site"], block=block, encoding="cp1252").labels["site"] == ["Paris", "Orléans"]


@pytest.mark.parametrize("settings", [{"encoding": "klingon"}, {"encoding": "zip"}, {"delimiter": "::"}])
def test_unusable_settings(tmp_path, block, settings):
    assert repr(*settings.values()) in refusal(write(tmp_path, "alt,speed\n"), block=block, **settings).cause


def test_limits(tmp_path, block, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 20)
    monkeypatch.setattr(limits, "COLUMNS", 3)
    assert read(write(tmp_path, "alt,speed\n1,2\n3," + "0" * 17 + "\n"), block=block).rows == 2
    problem = refusal(write(tmp_path, "alt,speed\n1,2\n3," + "0" * 18 + "\n"), block=block)
    assert (problem.line, "longer than the limit" in problem.cause) == (3, True)
    assert "4 columns" in refusal(write(tmp_path, "alt,speed,a,b\n"), block=block).cause
