import pytest
from support import uniform, write_csv, write_project

import evidence_gen
from evidence_gen.project.units import conversion


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (100, "KIAS", "m/s", 51.4444),
        (100, "m MSL", "ft AMSL", 328.084),
        (100, "ft AGL", "m", 30.48),
        (1013, "mb", "hPa", 1013),
        (9.80665, "m/s2", "g", 1),
        (288.15, "K", "C", 15),
        (15, "C", "F", 59),
        (50, "Hz", "rpm", 3000),
        (1, "kg", "g", 1000),
    ],
)
def test_units_as_engineers_write_them(value, source, target, expected):
    scale, shift = conversion(source, target)
    assert value * scale + shift == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("source", "target"), [("KIAS", "KTAS"), ("ft AGL", "ft MSL"), ("deg true", "deg mag")])
def test_another_datum_is_no_matter_of_units(source, target):
    with pytest.raises(ValueError, match="differ by more than their unit"):
        conversion(source, target)


def test_the_project_settles_what_nm_means(tmp_path):
    write_csv(tmp_path / "test.csv", {"a [nm]": [1]})
    sets = {"test": {"files": "test.csv", "columns": {"a": {"unit": "NM"}}}}
    results = evidence_gen.assess(write_project(tmp_path, {"a": uniform(0, 2000, unit="m")}, datasets=sets))
    assert results.datasets["test"].parameters["a"].maximum == 1852


def test_units_above_the_header_are_not_taken_for_a_title(tmp_path):
    (tmp_path / "test.csv").write_text("m,m/s\nalt,speed\n400,60\n")
    odd = {"alt": uniform(0, 2000, unit="ft"), "speed": uniform(0, 200, unit="kt")}
    with pytest.raises(evidence_gen.EvidenceError, match="line 1: this looks like a row of units"):
        evidence_gen.assess(write_project(tmp_path, odd, datasets={"test": {"files": "test.csv"}}))


def test_booleans_count_as_the_categories_0_and_1(tmp_path):
    project = write_project(tmp_path, {"gear": {"categories": [0, 1]}}, {"test": {"gear": [True, True, False]}})
    assert evidence_gen.assess(project).datasets["test"].parameters["gear"].counts == [1, 2]
