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
    project, text, notes = started("test.csv")
    assert (project.datasets["test"].group, project.datasets["test"].independent) == ((), "")
    assert "# group: [COLUMN]" in text
    assert '# independent: ""' in text
    assert "Most rows have no oat" in notes


def test_the_size_of_the_images_is_no_parameter_but_a_height_above_ground_is():
    images = [f"{row}.png" for row in range(60)]
    write_csv(Path("test.csv"), {"file_name": images, "height": [2048, 2648] * 30, "width": [2448] * 60, "x": HEIGHTS})
    assert list(started("test.csv")[0].odd) == ["x"]
    write_csv(Path("other.csv"), {"image": images, "t [s]": range(60), "height": range(100, 700, 10)})
    assert list(evidence_gen.init("other.csv", "other.yaml").parameters) == ["height"]


def test_a_lone_vector_is_one_column():
    np.save("test.npy", np.array(HEIGHTS, float))
    assert started("test.npy")[0].datasets["test"].csv.header == ("column_1",)
