import pytest
from support import uniform, write_csv, write_project

import evidence_gen
from evidence_gen.project.units import AS_IN_PINT, SPELLINGS, conversion, is_unit, may_mean, other_unit_in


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
        (100, "deg C", "Deg F", 212),
        (32, "f", "° C", 0),
        (0, "degrees Celsius", "K", 273.15),
        (9, "deg F/min", "K/min", 5),
        (29.92126, "in Hg", "hPa", 1013.25),
        (29.92126, "inch Hg", "MB", 1013.25),
        (1, "INHG", "Pa", 3386.389),
        (1, "PSF", "Pa", 47.880259),
        (3600, "pph", "kg/s", 0.45359237),
        (1, "gph", "L/h", 3.785412),
        (1, "SM", "m", 1609.344),
        (1, "Nm", "ft lbs", 0.737562),
        (0.8, "Mach", "M", 0.8),
        (50, "PCT", "%", 50),
        (100, "ft Baro", "m", 30.48),
        (350, "FL", "ft", 35000),
        (60, "feet per minute", "M/S", 0.3048),
        (1, "m s-1", "km/h", 3.6),
        (1, "m/s²", "ft/s^2", 3.28084),
        (1, "1/s", "Hz", 1),
        (1600, "NATO mil", "deg", 90),
        (100, "gon", "deg", 90),
        (30.48, "mt", "ft wgs", 100),
    ],
)
def test_units_as_engineers_write_them(value, source, target, expected):
    scale, shift = conversion(source, target)
    assert value * scale + shift == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("mil", "deg", "'mil' to 'deg' is ambiguous"),
        ("Grad", "rad", "'Grad' to 'rad' is ambiguous"),
        ("Hg", "hPa", "'Hg' to 'hPa' is ambiguous"),
        ("inch", "hPa", "'inch' to 'hPa' is ambiguous"),
        ("Mm", "m", "'Mm' is not a known unit"),
        ("mHz", "Hz", "'mHz' is not a known unit"),
        ("dam", "m", "'dam' is not a known unit"),
        ("mach", "kt", "different things"),
        ("mach", "%", "different things"),
    ],
)
def test_any_other_unit_is_refused_by_name(source, target, words):
    with pytest.raises(ValueError, match=words):
        conversion(source, target)


def test_every_vetted_unit_can_be_converted():
    for spellings in (AS_IN_PINT, *SPELLINGS.values()):
        for spelling in spellings.split():
            assert may_mean(spelling, f"{spelling}^1"), spelling
            assert is_unit(spelling), spelling


@pytest.mark.parametrize(
    ("source", "target"),
    [("KIAS", "KTAS"), ("ft AGL", "ft MSL"), ("deg true", "deg mag"), ("FL", "ft AGL"), ("ft Baro", "m WGS84")],
)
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


@pytest.mark.parametrize(
    ("name", "unit", "other"),
    [
        *((name, "m", "ft") for name in ("alt/ft", "alt in ft")),
        ("alt,ftmsl", "m", "ft MSL"),
        ("alt_ft_agl", "m", "ft AGL"),
        ("Altitude [ft] (baro)", "m", "ft BARO"),
        ("Vtrue,_ktgs", "m/s", "ktgs"),
        ("Vtrue,_ktgs", "KIAS", "ktgs"),
        ("Vtrue,_ktgs", "kt", ""),
        ("Vtrue,mphas", "kt", "mphas"),
        ("__alt,ftagl", "ft MSL", "ft AGL"),
        ("__alt,ftagl", "ft", ""),
        ("roll_degps", "rad/s", "degps"),
        ("az_mps2", "g", "mps2"),
        ("altFeet", "m", "Feet"),
        ("vs_ft_per_min", "m/s", "ft/min"),
        ("speed_ms", "kt", "m/s"),
        ("range_nm", "km", "nm"),
        ("range_nm", "NM", ""),
        ("alt_feet", "ft MSL", ""),
        ("vs_ft_min", "fpm", ""),
        ("alt_min", "ft", ""),
        ("time_of_day", "h", ""),
        ("h", "s", ""),
    ],
)
def test_a_name_may_end_in_another_unit(name, unit, other):
    assert other_unit_in(name, unit) == other
