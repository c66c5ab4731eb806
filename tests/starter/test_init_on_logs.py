"""`init` on files as recorders and labelling tools write them, with invented values."""

from pathlib import Path

import numpy as np
import pytest
from support import write_csv

import evidence_gen

HEIGHTS = np.random.default_rng(1).uniform(0, 900, 60).round(1).tolist()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def started(*files):
    draft = evidence_gen.init(*files)
    return evidence_gen.load_project(), Path("evidence.yaml").read_text(encoding="utf-8"), " ".join(draft.notes)


def test_numbers_with_a_marker_are_numbers_and_the_same_text_stays_a_category():
    write_csv(Path("test.csv"), {"base": ["M", *HEIGHTS[1:]], "wake": ["L", "M", "H"] * 20, "flap": ["UP", 5] * 30})
    project, _, notes = started("test.csv")
    assert (project.odd["base"].kind, project.datasets["test"].csv.missing) == ("continuous", ("M",))
    assert (project.odd["wake"].categories, project.odd["flap"].categories) == (("H", "L", "M"), ("5", "UP"))
    assert "'M' is taken for a missing value" in notes


def test_a_marker_far_down_is_found_too():
    write_csv(Path("test.csv"), {"flap": [*HEIGHTS * 100, "*"], "alt": [*HEIGHTS * 100, 1]})
    assert started("test.csv")[0].datasets["test"].csv.missing == ("*",)


@pytest.mark.parametrize("row", ["1,2.5,3,4", "1,2.5,3,4,5", "1,2.5"])
def test_a_ragged_file_is_reported_as_assess_does(row):
    Path("test.csv").write_text("a,b,c\n" + f"{row}\n" * 30)
    with pytest.raises(evidence_gen.EvidenceError, match=r"line 2: the row has \d cells, but the header has 3"):
        evidence_gen.init("test.csv")


def test_pixel_corners_make_way_for_the_airport():
    corners = {f"{axis}{corner}": HEIGHTS for corner in (1, 2, 3, 4, "_min", "_max") for axis in "xy"}
    images = [f"{row}.png" for row in range(60)]
    write_csv(Path("test.csv"), {"image": images, **corners, "x": HEIGHTS, "airport": ["EDDF", "LFPG"] * 30})
    project, text, _ = started("test.csv")
    assert list(project.odd) == ["x", "airport"]
    assert "positions in it: x1, y1" in text


def test_one_flight_to_a_file_is_proposed():
    for flight in range(3):
        lines = "".join(f"09:00:{at:02},{height + flight:.1f},5\n" for at, height in enumerate(HEIGHTS))
        Path(f"test-{flight}.csv").write_text(f"#hh:mm:ss,ft msl,deg C\nclock,alt,oat\n{lines}09:01:00,3")
    project, text, _ = started("*.csv")
    assert (project.odd["alt"].unit, project.datasets["test"].independent) == ("ft msl", "")
    Path("evidence.yaml").write_text(text.replace("# group:", "group:"), encoding="utf-8")
    measured = evidence_gen.assess().measurements.datasets["test"]
    assert (measured.groups, [(file.rows, file.cut_lines) for file in measured.files]) == (3, [(60, 1)] * 3)


def test_with_no_likely_group_the_user_is_asked():
    write_csv(Path("test.csv"), {"alt": HEIGHTS, "oat": [3.5, "", "", 4.25, "", ""] * 10})
    project, text, _ = started("test.csv")
    assert (project.datasets["test"].group, project.datasets["test"].independent) == ((), "")
    assert "# group: [COLUMN]" in text
    assert '# independent: ""' in text


def test_the_size_of_the_images_is_no_parameter_but_a_height_above_ground_is():
    images = [f"{row}.png" for row in range(60)]
    write_csv(Path("test.csv"), {"file_name": images, "height": [2048, 2648] * 30, "width": [2448] * 60, "x": HEIGHTS})
    assert list(started("test.csv")[0].odd) == ["x"]
    write_csv(Path("other.csv"), {"image": images, "t [s]": range(60), "height": range(100, 700, 10)})
    assert list(evidence_gen.init("other.csv", "other.yaml").parameters) == ["height"]


def test_a_lone_vector_is_one_column():
    np.save("test.npy", np.array(HEIGHTS, float))
    assert started("test.npy")[0].datasets["test"].csv.header == ("column_1",)


@pytest.mark.parametrize(
    ("content", "unit"),
    [
        ("alt,sky\n1.5,light rain\n2,snow\n", ""),
        ("Log of May\n\nalt [ft];sky\n1,5;light rain\n;\n2,0;snow\n", "ft"),
        ("alt\tsky\n1,5\tlight rain\n2\tsnow\n", ""),
        ("Log,\nalt,sky\nm,\n1.5,light rain\n2,snow\n", "m"),
        ("alt,sky\n1.5,light rain,\n2,snow,\n", ""),
        (",alt,sky\n0,1.5,light rain\n1,2,snow\n", ""),
        ('# alt sky\n1.5 "light rain"\n2   snow\n', ""),
        ('{"alt": 1.5, "sky": "light rain", "box": [1]}\n{"alt": 2, "sky": "snow"}\n', ""),
    ],
)
def test_names_and_units_are_found_in_every_layout(content, unit):
    Path("test.log").write_text(content)
    odd = evidence_gen.load_project(evidence_gen.init("test.log", columns="alt,sky").path).odd
    assert (odd["alt"].range, odd["alt"].unit, odd["sky"].categories) == ((1.5, 2), unit, ("light rain", "snow"))


@pytest.mark.parametrize("content", ["1 0.5  \n2 0.7  \n", "1;0,5\n2;0,7\n", "# made by a test run\n1,0.5\n2,0.7\n"])
def test_a_file_with_no_header_gets_the_settings_to_read_it(content):
    Path("test.txt").write_text(content)
    odd = started("test.txt")[0].odd
    assert {name: each.range for name, each in odd.items()} == {"column_1": (1, 2), "column_2": (0.5, 0.7)}
    assert evidence_gen.assess().datasets["test"].rows == 2


def test_one_column_with_spaces():
    Path("test.txt").write_text("air speed\n1\n2\n")
    assert list(started("test.txt")[0].odd) == ["air speed"]


def test_a_comma_beside_decimal_points_is_text():
    write_csv(Path("test.csv"), {"alt": HEIGHTS, "engines": ["1,2", "1"] * 30})
    assert started("test.csv")[0].odd["engines"].categories == ("1", "1,2")


def test_a_column_that_cannot_be_read_is_named_and_can_be_passed_over():
    Path("test.csv").write_bytes("alt,remark\n1.5,é\n2,è\n".encode("latin-1"))
    with pytest.raises(evidence_gen.EvidenceError, match=r"(?s)'remark'.*encoding:.*--columns chooses"):
        evidence_gen.init("test.csv")
    assert evidence_gen.init("test.csv", columns="alt").parameters == ("alt",)


@pytest.mark.parametrize("name", ["flight_key", "FlightNum", "mission", "Sortie No", "icao24"])
def test_a_column_that_is_proposed_as_group_also_refutes_independent_rows(name):
    random = np.random.default_rng(0)
    flights = random.permutation(600) % 30
    write_csv(Path("test.csv"), {name: flights, "alt": flights * 100 + random.uniform(0, 100, 600)})
    text = started("test.csv")[1]
    assert name in next(line for line in text.splitlines() if "# group:" in line)
    Path("evidence.yaml").write_text(text.replace("role: test", "role: test\n    independent: Drawn one by one."))
    findings = " ".join(check.finding for check in evidence_gen.assess().checks)
    assert f"those of one {name} resemble each other" in findings


def test_a_doubled_column_does_not_hide_the_flights():
    lines = "".join(
        f"{row % 30},{row % 30 * 100 + row / 10},ft,kt\n" for row in np.random.default_rng(0).permutation(600)
    )
    Path("test.csv").write_text(f"flight,alt,unit,unit\n{lines}")
    text = started("test.csv")[1]
    Path("evidence.yaml").write_text(text.replace("role: test", "role: test\n    independent: Drawn one by one."))
    assert any("those of one flight resemble" in check.finding for check in evidence_gen.assess().checks)
