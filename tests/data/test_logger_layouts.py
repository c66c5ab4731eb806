"""Files laid out as recorders write them, with invented values."""

import gzip

import pytest
from data.reading import read, refusal, write
from support import uniform, write_project

import evidence_gen

LOG = (
    '#airframe, version="3", name="Glider tug",\n'
    "#hh:mm:ss, ft Baro,  deg C,  enum,   fsd\n"
    "    clock,     alt,    oat,  mode,   cdi\n"
    " 09:00:00,    1000,   15.5,   NAV,   0.1\n"
    " 09:00:01,    2000,   -4.0,   HDG,   0.2\n"
)
READOUT = (
    "Readout 7\nDATA\nTime,alt,oat,gear\n(sec),(ft),(degC),()\n"
    ',NUMBER,NUMBER,"%N(0:0=""UP"",1:1=""DOWN"")"\n'
    "0.0,1000,,DOWN\n0.5,,15.5,\n1.0,2000,,UP\n1.5,,,\n2.0,,,\n2.5,,,\n3.0,,,\n"
)
TWO_NAMES = (
    "Altitude (ft),Outside air (deg F),Pitch (deg),Flight mode\nAltP,OAT,Theta,Md\n1000,59,2,NAV\n2000,41,3,HDG\n"
)


@pytest.mark.parametrize("block", [None, 1, 13])
@pytest.mark.parametrize("last", [" 09:00:02,   30", " 09", " 09:00:02, 3000, 1.0, NAV", ' 09:00:02,"30', "\udcff,"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_last_line_that_was_cut_off_is_left_out_and_shown(tmp_path, block, last, ending):
    content = (LOG.replace("\n", ending) + last).encode(errors="surrogateescape")
    for stored in (content, gzip.compress(content)):
        result = read(write(tmp_path, stored), ["alt"], block=block)
        assert result.numbers == {"alt": [1000, 2000]}
        assert "1 line cut off and left out (line 6)" in result.reading.description


@pytest.mark.parametrize("rest", ["09:00:02,30\n", "09:00:02,30\n09:00:03,1,1,NAV,0", "1,2,3,4,5,6", '1,2,3,4,"5'])
def test_any_other_ragged_line_is_refused(tmp_path, rest):
    assert refusal(write(tmp_path, LOG + rest), ["alt"]).line == 6


@pytest.mark.parametrize(("last", "rows"), [("09:00:02,3000,1,NAV,0", 3), ("  ", 2)])
def test_a_whole_last_line_needs_no_line_end(tmp_path, last, rows):
    result = read(write(tmp_path, LOG + last), ["alt"])
    assert (result.rows, "cut off" in result.reading.description) == (rows, False)


@pytest.mark.parametrize(
    ("content", "units"),
    [
        (LOG, {"alt": "ft Baro", "oat": "deg C"}),
        (READOUT, {"alt": "ft", "oat": "degC"}),
        ("# units: ft;C\nalt;oat\n1000;1\n", {"alt": "ft", "oat": "C"}),
        ("# ft degF\n# second leg\nalt oat\n1000 1\n", {"alt": "ft", "oat": "degF"}),
        ("#alt oat\n#ft degC\n1000 1\n", {"alt": "ft", "oat": "degC"}),
        ("alt,oat\nfloat,float\nft,C\n1000,1\n", {"alt": "ft", "oat": "C"}),
        ("alt,oat\nft,counts\n1000,1\n", {"alt": "ft", "oat": "counts"}),
        ("alt [feet],oat\nft,-\n1000,1\n", {"alt": "ft"}),
        ("Altitude (m),Outside air (deg F)\nalt,oat\n1000,1\n", {"alt": "m", "oat": "deg F"}),
        ("#raw,ft,1,raw\nt,alt,oat,x\n0,1000,1,2\n", {"alt": "ft"}),
        ("# t,h,alt,oat\nt,h,alt,oat\n0,0,1000,1\n", {}),
        ("alt,oat,note\nft,C,ok\nreal,real,ok\n1000,1,ok\n", {"alt": "ft", "oat": "C"}),
        ("# alt in feet, oat as read\nalt,oat\n1000,1\n", {"alt": "feet"}),
    ],
)
def test_units_around_the_header(tmp_path, content, units):
    path = write(tmp_path, content)
    result = read(path, ["alt", "oat"])
    assert (result.units, result.numbers["alt"][0]) == (units, 1000)


@pytest.mark.parametrize(
    ("content", "column", "cells"),
    [
        (READOUT, "gear", ["DOWN", "", "UP", "", "", "", ""]),
        (TWO_NAMES, "Flight mode", ["NAV", "HDG"]),
        (TWO_NAMES, "Md", ["NAV", "HDG"]),
        ("alt,sky\nft,-\n1,rain\n", "sky", ["rain"]),
        ("gear,sky\n(),()\nTEXT,TEXT\nUP,rain\n", "sky", ["rain"]),
        ("alt,oat,sky\nM,M,fog\n1,2,rain\n", "sky", ["fog", "rain"]),
        ("alt,oat,dew,sky\nERR,ERR,ERR,fog\n1,2,3,rain\n", "sky", ["fog", "rain"]),
        ("alt,oat,dew,sky\nlow,hot,wet,rain\n1,2,3,rain\n", "sky", ["rain", "rain"]),
    ],
)
def test_header_lines_are_no_rows_where_only_a_category_is_needed(tmp_path, content, column, cells):
    assert read(write(tmp_path, content), [], [column]).labels[column] == cells


@pytest.mark.parametrize(
    ("content", "units", "rows"),
    [
        (LOG + "09:0", {"alt": "ft Baro", "oat": "deg C"}, 2),
        (READOUT, {"Time": "sec", "alt": "ft", "oat": "degC"}, 7),
        (TWO_NAMES, {"Altitude": "ft", "Outside air": "deg F", "Pitch": "deg"}, 2),
    ],
)
def test_init_finds_the_same_lines(tmp_path, content, units, rows):
    draft = evidence_gen.init(write(tmp_path, content), tmp_path, columns=list(units))
    stated = {name: each.unit for name, each in evidence_gen.load_project(draft.path).odd.items()}
    assert (stated, draft.rows["data"]) == (units, rows)


@pytest.mark.parametrize("first", ["5,M", "M,M"])
def test_a_marker_in_the_first_row_is_no_unit(tmp_path, first):
    remedy = refusal(write(tmp_path, f"alt,speed\n{first}\n1,2\n")).remedy
    assert ("`missing:`" in remedy, "units" in remedy) == (True, False)


def assessed(folder, content, parameter, **keys):
    write(folder, content)
    project = write_project(folder, {"alt": parameter}, datasets={"test": {"files": "data.csv", **keys}})
    results = evidence_gen.assess(project)
    return results.datasets["test"].parameters["alt"].maximum, results.measurements.datasets["test"].files[0].reading


def test_feet_in_a_comment_are_not_counted_as_metres(tmp_path):
    assert assessed(tmp_path, LOG, uniform(0, 3000, unit="m")) == (
        609.6,
        "CSV, commas, header on line 3, units on line 2; alt converted from ft Baro",
    )


def test_units_that_do_not_line_up_with_the_columns_must_be_settled(tmp_path):
    content, metres = "# s ft msl kt\nt alt ias\n1 2000 90\n", uniform(0, 3000, unit="m")
    with pytest.raises(evidence_gen.EvidenceError, match="the units on line 1"):
        assessed(tmp_path, content, metres)
    assert assessed(tmp_path, content, metres, columns={"alt": {"unit": "ft"}})[0] == 609.6


def test_a_unit_that_nothing_converts_is_shown(tmp_path):
    assert assessed(tmp_path, LOG, uniform(0, 3000))[1].endswith("alt left in ft Baro, as the ODD gives no unit")


def test_the_project_settles_an_ambiguous_unit_and_the_dossier_says_so(tmp_path):
    highest, reading = assessed(
        tmp_path, "alt [mil]\n1600\n", uniform(0, 180, unit="deg"), columns={"alt": {"unit": "NATO mil"}}
    )
    assert (highest, reading.endswith("stated as 'mil' and taken as NATO mil")) == (90, True)


def test_a_unit_is_not_ignored_where_the_project_spells_out_the_name(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="'furlong' is not a known unit"):
        assessed(tmp_path, "alt (furlong)\n1\n", uniform(0, 900, unit="m"), columns={"alt": "alt (furlong)"})


TIMED = "t,speed,alt\n" + "".join(f"12:00:{second:02},90,1000\n" for second in range(50))
OBJECTS = '{"alt": 1000, "speed": 90}\n' * 50


@pytest.mark.parametrize("block", [None, 64])
@pytest.mark.parametrize(
    ("rows", "cut"), [(TIMED, ""), (TIMED, "12:0"), (TIMED, "12:01:00,90,10"), (OBJECTS, ""), (OBJECTS, '{"alt": 1')]
)
def test_zeros_at_the_end_are_left_out_only_where_the_project_says_so(tmp_path, block, rows, cut):
    path = write(tmp_path, rows + cut + "\0" * 5000, "log")
    assert "`padded: true`" in refusal(path, block=block).remedy
    result = read(path, block=block, padded=True)
    assert (result.numbers["alt"], result.reading.cut_lines) == ([1000] * 50, 1 if cut else 0)
    assert result.reading.description.endswith("5,000 NUL bytes at the end left out")


@pytest.mark.parametrize("block", [None, 64])
def test_zeros_before_further_rows_are_no_padding(tmp_path, block):
    problem = refusal(write(tmp_path, TIMED + "\0" * 500 + "12:01:00,90,1000\n\0"), block=block, padded=True)
    assert ("NUL byte" in problem.cause, problem.line, "padded" in problem.remedy) == (True, 52, False)


@pytest.mark.parametrize("cut", ["{", '{"al', '{"alt": 10', '{"note": "}', '{"gps": {"lat": 1}'])
def test_a_last_object_that_was_cut_off_is_left_out_and_shown(tmp_path, cut):
    result = read(write(tmp_path, OBJECTS + cut, "log.jsonl"))
    assert (result.rows, result.reading.description) == (50, "JSON Lines, 1 line cut off and left out (line 51)")
    assert refusal(write(tmp_path, OBJECTS + cut + "\n", "log.jsonl")).line == 51
    assert refusal(write(tmp_path, OBJECTS + '{"alt": 1, "speed": 2}' + cut, "log.jsonl")).line == 51


@pytest.mark.parametrize("block", [None, 16])
@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ("Total,4500,50000\n", 52),
        ('\n"Mean:",90,1000\nMax,90,1000', 53),
        ("TOTAL,,50000\nExported on Monday,,\n", 52),
        ("#12:01:00,90,1000\n" + TIMED.partition("\n")[2], 52),
    ],
)
def test_totals_and_rows_that_are_commented_out_are_not_counted(tmp_path, block, rest, line):
    assert refusal(write(tmp_path, TIMED + rest), block=block).line == line


@pytest.mark.parametrize(
    "firsts",
    [
        ["average", "good", "average"],
        ["good", "mean"],
        ["total", "partial", "total"],
        ["80", "MAX"],
        ["#1", "#2"],
        ["1", '"a\n#b"'],
    ],
)
def test_such_words_may_be_categories(tmp_path, firsts):
    content = "kind,speed,alt\n" + "".join(f"{first},90,1000\n" for first in firsts)
    assert read(write(tmp_path, content), labels=["kind"]).rows == len(firsts)


@pytest.mark.parametrize(
    "top",
    [
        "# alt: ft\n# ias: kt\nt,alt,ias",
        "# units: t=s, alt=ft, ias=kt\nt,alt,ias",
        "% Alt [ft]\nt,alt,ias",
        "# alt in feet\nt,alt,ias",
        "t,alt,ias\nTime since start,Pressure altitude in feet,Indicated airspeed",
    ],
)
def test_a_unit_that_a_remark_gives_for_the_column_is_converted(tmp_path, top):
    assert assessed(tmp_path, f"{top}\n1,2000,90\n", uniform(0, 3000, unit="m"))[0] == 609.6


@pytest.mark.parametrize("remark", ["# alt: 5000 ft", "# radio alt: ft", "# alt in cruise", "# alt (baro)"])
def test_other_remarks_state_no_unit(tmp_path, remark):
    assert assessed(tmp_path, f"{remark}\nt,alt,ias\n1,2000,90\n", uniform(0, 3000, unit="m"))[0] == 2000


def test_feet_in_a_name_are_not_counted_as_metres(tmp_path):
    content, metres = "alt_ft\n2000\n", uniform(0, 3000, unit="m")
    with pytest.raises(evidence_gen.EvidenceError, match="seems by its name to be in 'ft'"):
        assessed(tmp_path, content, metres, columns={"alt": "alt_ft"})
    for unit, highest in (("ft", 609.6), ("m", 2000)):
        assert assessed(tmp_path, content, metres, columns={"alt": {"name": "alt_ft", "unit": unit}})[0] == highest
