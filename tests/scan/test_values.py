"""Each value falls in the exact bin, whatever its format, unit or offset."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from checks.cases import assess, even, one
from support import uniform, write_csv, write_project

import evidence_gen
from evidence_gen.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")


def in_files(folder, parameter, tables, **keys):
    names = [write_csv(folder / f"{at}.csv", table).name for at, table in enumerate(tables)]
    return (
        assess(folder, {"x": parameter}, datasets={"test": {"files": names, **keys}}).datasets["test"].parameters["x"]
    )


@pytest.mark.requirement(id="TR-01")
def test_values_below_above_and_missing_are_counted(tmp_path):
    result = one(tmp_path, uniform(0, 10, bins=2), [-1, 5, 11, "NaN", "inf"])
    assert (result.below, result.counts, result.above, result.missing, result.excluded) == (1, [0, 1], 2, 1, 0)
    assert result.range_utilisation == 1.2


@pytest.mark.requirement(id="TR-02")
@pytest.mark.parametrize("kind", ["csv", "float32", "float64", "decimal"])
@pytest.mark.parametrize(
    ("low", "step", "bins", "offset"),
    [("0", "0.1", 10, "0"), ("-2.8", "0.056", 100, "0"), ("-8", "0.4", 20, "-90"), ("0.08", "0.003", 997, "0.07")],
)
def test_each_edge_opens_its_bin_and_the_last_is_closed(tmp_path, kind, low, step, bins, offset):
    edges = [Decimal(low) + at * Decimal(step) for at in range(bins + 1)]
    cells = [edge - Decimal(offset) for edge in edges]
    if kind == "csv":
        file = write_csv(tmp_path / "x.csv", {"x": cells})
    else:
        column = cells if kind == "decimal" else np.array(cells, np.float64).astype(kind)
        pq.write_table(pa.table({"x": column}), file := tmp_path / "x.parquet")
    odd = {"x": uniform(float(edges[0]), float(edges[-1]), bins=bins)}
    results = assess(tmp_path, odd, datasets={"test": {"files": file.name, "columns": {"x": {"offset": offset}}}})
    assert results.datasets["test"].parameters["x"].counts == [1] * (bins - 1) + [2]


def test_the_double_just_below_an_edge_is_in_the_bin_before(tmp_path):
    result = one(tmp_path, uniform(0, 1, bins=1000), np.nextafter(np.arange(1001) / 1000, -1))
    assert (result.below, result.counts) == (1, [1] * 1000)


@pytest.mark.requirement(id="TR-02")
@pytest.mark.parametrize(
    ("own", "unit", "factor", "shift", "step"),
    [
        ("ft", "m", "0.3048", "0", "100"),
        ("NM", "m", "1852", "0", "0.3"),
        ("kt", "km/h", "1.852", "0", "7"),
        ("fpm", "m/s", "0.00508", "0", "64"),
        ("degC", "degF", "1.8", "32", "0.7"),
        ("degC", "K", "1", "273.15", "0.1"),
        ("FL", "ft", "100", "0", "5"),
    ],
)
def test_edges_stay_exact_through_a_change_of_unit(tmp_path, own, unit, factor, shift, step):
    edges = [at * Decimal(step) for at in range(-20, 31)]
    table = {f"x [{unit}]": [edge * Decimal(factor) + Decimal(shift) for edge in edges]}
    parameter = uniform(float(edges[0]), float(edges[-1]), bins=50, unit=own)
    assert in_files(tmp_path, parameter, [table]).counts == [1] * 49 + [2]


def test_the_offset_is_added_before_the_unit_is_converted(tmp_path):
    columns = {"x": {"name": "alt", "unit": "km", "offset": -1}}
    result = in_files(tmp_path, uniform(0, 2000, bins=2, unit="m"), [{"alt": [1.25, 2.5]}], columns=columns)
    assert (result.minimum, result.maximum) == (250, 1500)


def test_steps_logged_in_another_unit_stay_on_their_grid(tmp_path):
    table = {"x (m)": [round(feet * 0.3048) for feet in range(0, 4001, 100)] + [45]}
    result = in_files(tmp_path, uniform(0, 4000, unit="ft", resolution=100), [table])
    assert (result.counts, result.off_grid) == ([1, 2] + [1] * 39, 1)


def test_a_tie_goes_to_the_even_multiple(tmp_path):
    result = one(tmp_path, uniform(0, 0.9, resolution=0.1), [f"0.{tenth}5" for tenth in range(10)] + ["-0.05"])
    assert (result.counts, result.above) == ([2, 0, 2, 0, 2, 0, 2, 0, 2, 0], 1)


@pytest.mark.parametrize("grid", [{}, {"resolution": 0.1}])
def test_a_circle_wraps_and_its_end_is_its_start(tmp_path, grid):
    result = one(tmp_path, uniform(-180, 180, bins=36, circular=True, **grid), [350, -10, 710, 180, -180, -540, 179.9])
    assert {at: rows for at, rows in enumerate(result.counts) if rows} == {17: 3, 0: 3, 35: 1}


@pytest.mark.requirement(id="PE-05")
def test_degrees_taken_for_radians_do_not_wrap_into_a_pass(tmp_path):
    circle = uniform(-3.14159265, 3.14159265, bins=10, circular=True, unit="rad")
    result = one(tmp_path, circle, 90 + 90 * even(2000))  # one quadrant only
    assert (result.status, result.v_rating) == ("inconclusive", "excellent")
    assert "More than 5 turns beyond the circle: 2,000 values" in result.finding


def test_categories_match_whatever_their_spelling_and_strangers_are_named(tmp_path):
    cells = ["Clear", " RAIN ", "None", "NA", "Orle\u0301ans", "hail", "Hail", "null", "-"]
    odd = {"x": {"categories": ["clear", "rain", "None", "NA", "Orléans"]}}
    results = assess(tmp_path, odd, {"test": {"x": cells}}, {"test": {"csv": {"missing": "-"}}})
    result = results.datasets["test"].parameters["x"]
    assert (result.counts, result.missing, result.excluded, result.unknown) == ([1] * 5, 2, 2, {"hail": 2})
    assert "unknown x 'hail' (2)" in results.check["outside/test"].finding


@pytest.mark.parametrize(
    "column",
    [["60.0", "1e2", " 060", "7"], [60, 100, 60, 7], np.float32([60, 100, 60, 7]), [b"60", b"100", b"60", b"7"]],
)
def test_numeric_categories_match_by_value(tmp_path, column):
    project = write_project(tmp_path, {"x": {"categories": [60, 100]}}, datasets={"test": {}})
    result = evidence_gen.assess(project, tables={"test": pa.table({"x": column})}).datasets["test"].parameters["x"]
    assert (result.counts, result.unknown) == ([2, 1], {"7": 1})


def test_a_constant_holds_within_its_tolerance_bounds_included(tmp_path):
    result = one(tmp_path, {"value": 0.3, "tolerance": 0.1}, [0.2, 0.3, 0.4, 0.41, 0.19])
    assert (result.status, result.counts, result.below, result.above) == ("met", [3], 1, 1)
    assert result.finding.endswith("in 3 counted rows. Off that value, and so outside the ODD: 2.")


@pytest.mark.requirement(id="PE-05")
@pytest.mark.parametrize(
    ("parameter", "headers", "columns", "cause"),
    [
        (uniform(0, 9), ["x [ft]", "x [m]"], {}, "'x' is in 'm' here, but in 'ft' in 0.csv"),
        ({"value": 1}, ["x", "x [ft]", "x [m]"], {}, "'x' is in 'm' here, but in 'ft' in 1.csv"),
        ({"categories": [0, 1]}, ["x [ft]", "x [m]"], {}, "'x' is in 'm' here, but in 'ft' in 0.csv"),
        ({"categories": [0, 1], "unit": "ft"}, ["x [m]"], {}, "is in 'm', but its categories are in 'ft'"),
        (uniform(0, 9, unit="ft"), ["x [m]"], {"x": {"unit": "ft"}}, "is in 'm', but the project file says 'ft'"),
        (uniform(0, 9, unit="ft"), ["x [kg]"], {}, "measure different things"),
        (uniform(0, 9, unit="deg"), ["x [%]"], {}, "measure different things"),
        (uniform(0, 9, unit="m"), ["x [nm]"], {}, "is ambiguous.*'NM' or 'nanometer'"),
        (uniform(0, 9, unit="m"), ["x [cubits]"], {}, "'cubits' is not a known unit"),
    ],
)
def test_units_in_conflict_are_refused(tmp_path, parameter, headers, columns, cause):
    with pytest.raises(DataError, match=cause) as raised:
        in_files(tmp_path, parameter, [{header: [at]} for at, header in enumerate(headers)], columns=columns)
    assert raised.value.problems[0].file == f"{len(headers) - 1}.csv"


@pytest.mark.requirement(id="PE-05")
def test_units_are_compared_across_data_sets_and_through_the_cache(tmp_path):
    project = write_project(tmp_path, {"x": uniform(0, 9)}, {"training": {"x [ft]": [1]}, "test": {"x [m]": [1]}})
    for _ in range(2):
        with pytest.raises(DataError, match=r"test\.csv: 'x' is in 'm' here, but in 'ft' in training\.csv"):
            evidence_gen.assess(project)


def test_two_spellings_of_one_unit_are_no_conflict(tmp_path):
    assert in_files(tmp_path, uniform(0, 9), [{"x [ft]": [1]}, {"x (feet)": [2]}, {"x": [3]}]).counted == 3
