"""Expressions carry stated units, and refuse those that disagree."""

import pytest

import evidence_gen
from evidence_gen.project.units import conversion
from tests.support import write_csv, write_project

COLUMNS = {"alt [m]": [1000], "elev [ft]": [100], "radio [ft AGL]": [50], "oat [degC]": [15], "pitch [deg]": [30]}
COLUMNS |= {"roof_m": [10], "plain": [1], "rate [rad/s]": [0]}


def project(folder, expression, unit, **keys):
    write_csv(folder / "fields.csv", {"plain": [1], "top [m]": [3]})
    odd, lookups = {"y": {"unit": unit, "range": [0, 1]}}, {"fields": {"file": "fields.csv", "key": "plain"}}
    return write_project(folder, odd, {"test": COLUMNS}, {"test": keys}, derived={"y": expression}, lookups=lookups)


@pytest.mark.parametrize(
    ("expression", "unit", "words"),
    [
        ("alt - elev", "ft", "'elev' is in 'ft', but 'alt' is in 'm'.*by 0.3048"),
        ("abs(alt + 5)", "ft", "is in 'm', but the parameter 'y' needs 'ft'.*by 3.280839895"),
        ("where(alt > elev, 1, 0)", "", "'elev' is in 'ft'"),
        ("where(plain > 0, elev, alt)", "ft", "'alt' is in 'm'"),
        ("max(0, elev, plain, alt)", "ft", "'alt' is in 'm'"),
        ("elev - fields.top", "ft", "'fields.top' is in 'm'"),
        ("elev - roof_m", "ft", "'roof_m' seems to be in 'm'"),
        ("(alt + fields.top) / 2", "ft", "in 'm', but the parameter 'y' needs 'ft'"),
        ("0.5 * alt - elev", "ft", "'elev' is in 'ft'"),
        ("alt * -1", "ft", "in 'm', but the parameter 'y' needs 'ft'"),
        ("alt + oat", "m", "cannot be converted"),
        ("radio", "ft MSL", "is in 'ft AGL'"),
        ("oat", "K", "add 273.15"),
        ("oat - oat", "degF", "unless it is a difference, add 32"),
        ("sin(pitch)", "", "sin takes 'rad'"),
        ("arctan2(elev, radio)", "deg", "is in 'rad'"),
    ],
)
def test_units_that_disagree_are_refused(tmp_path, expression, unit, words):
    with pytest.raises(evidence_gen.EvidenceError, match=f"(?s){words}"):
        evidence_gen.assess(project(tmp_path, expression, unit))


def test_a_filter_is_held_to_its_units(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="'elev' is in 'ft'"):
        evidence_gen.assess(project(tmp_path, "alt", "m", where="alt > elev"))


@pytest.mark.parametrize(
    ("expression", "unit", "columns", "value", "source"),
    [
        ("elev - radio", "ft MSL", {}, 50, "stated by the file"),
        ("alt - fields.top", "m", {}, 997, "stated by the file"),
        ("oat + 273.15", "K", {}, 288.15, "stated by the file"),
        ("alt - elev * 0.3048", "m", {}, 969.52, "assumed"),
        ("(alt + fields.top) / 2", "m", {}, 501.5, "assumed"),
        ("alt - roof_m", "m", {}, 990, "assumed"),
        ("sin(radians(pitch)) * alt", "m", {}, 500, "assumed"),
        ("degrees(rate)", "deg/s", {}, 0, "assumed"),
        ("elev - roof_m", "ft", {"roof_m": {"unit": "ft"}}, 90, "stated by the project"),
        ("alt - roof_m", "km", {"y": {"unit": "m"}}, 0.99, "stated by the project"),
    ],
)
def test_the_dossier_says_who_states_a_unit(tmp_path, expression, unit, columns, value, source):
    path = project(tmp_path, expression, unit, columns=columns)
    assert evidence_gen.assess(path).datasets["test"].parameters["y"].maximum == pytest.approx(value)
    evidence_gen.build(path, tmp_path / "out", formats=["html"])
    assert f"Unit {source}<" in (tmp_path / "out/dossier.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("spelling", "unit", "scale"),
    [
        *((each, "deg", 1) for each in ("degrees_north", "degree_east", "degrees_N", "degreesE", "degtrue")),
        *((each, "m/s", 1852 / 3600) for each in ("ktgs", "ktas", "kt GS", "ktias")),
        ("mphas", "km/h", 1.609344),
        ("ftagl", "m AGL", 0.3048),
        ("mmsl", "ft MSL", 1 / 0.3048),
        ("degps", "deg/min", 60),
        ("kgph", "kg/min", 1 / 60),
        ("fps2", "m/s^2", 0.3048),
    ],
)
def test_recorders_spellings_convert(spelling, unit, scale):
    assert conversion(spelling, unit) == pytest.approx((scale, 0))
