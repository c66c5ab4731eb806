"""Cells, regions and the order of the two-stage loop. `scan/test_properties.py` has the brute-force comparison."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from checks.cases import assess, even, weighted
from hypothesis import given
from hypothesis import strategies as st
from support import uniform, write_project

import evidence_gen
from evidence_gen.checks.completeness import _boxes

TEN = uniform(0, 1, bins=10)
PAIR = {"x": TEN, "y": TEN}


def lattice(side, keep=lambda x, y: x == x):
    x, y = np.random.default_rng(0).permutation((np.indices((side, side)).reshape(2, -1).T + 0.5) / side).T
    return {"test": {"x": x[keep(x, y)], "y": y[keep(x, y)]}}


@pytest.mark.requirement(id="TR-05")
@pytest.mark.parametrize(("strength", "cells"), [(1, (8, 8)), (2, (19, 24)), (4, (4, 16)), (9, (4, 16))])
def test_the_example_of_nist(tmp_path, strength, cells):
    data = dict(zip("abcd", zip("0000", "0110", "1001", "0111", strict=True), strict=True))
    criteria = {"completeness": {"strength": strength}}
    results = assess(tmp_path, dict.fromkeys("abcd", weighted([1, 1])), {"test": data}, criteria=criteria)
    found = results.datasets["test"].completeness
    assert (found.covered, found.required) == cells


@pytest.mark.requirement(id="TR-05")
def test_two_perfect_parameters_that_are_equal_are_not_complete(tmp_path):
    results = assess(tmp_path, PAIR, {"test": {"x": even(1000), "y": even(1000)}})
    test = results.datasets["test"]
    assert (test.representativeness, test.loop) == ("met", "completeness")
    assert (test.completeness.status, test.completeness.covered, test.completeness.required) == ("not-met", 10, 100)
    boxes = [map(range, each.first, np.add(each.last, 1)) for each in test.completeness.regions]
    assert sorted(cell for box in boxes for cell in product(*box)) == [(x, y) for x, y in np.ndindex(10, 10) if x != y]


def test_covered_cells_count_only_once_representativeness_is_met(tmp_path):
    test = assess(tmp_path, PAIR, lattice(100)).datasets["test"]
    assert (test.completeness.status, test.loop) == ("met", "sufficient")
    test = assess(tmp_path, PAIR | {"y": {"range": [0, 1]}}, lattice(20)).datasets["test"]
    assert (test.completeness.status, test.completeness.covered, test.loop) == (
        "inconclusive",
        100,
        "representativeness",
    )


def test_a_hole_is_one_region_that_a_person_can_read(tmp_path):
    found = assess(tmp_path, PAIR, lattice(20, lambda x, y: (x < 0.7) | (y > 0.2))).datasets["test"].completeness
    assert found.finding.startswith(
        "The test set has no row at x 0.7 to 1 with y 0 to 0.2, and in all leaves 6 of 100 required cells "
        "(2 parameters at a time) uncovered. That region is the largest, with 6 cells."
    )


@pytest.mark.parametrize(("least", "covered"), [(4, 100), (5, 0)])
def test_min_per_cell(tmp_path, least, covered):
    results = assess(tmp_path, PAIR, lattice(20), criteria={"completeness": {"min_per_cell": least}})
    assert results.datasets["test"].completeness.covered == covered


@pytest.mark.parametrize(
    ("y", "exclusions", "required"),
    [
        (TEN, [{"where": {"x": [0, 0.3], "y": [0.7, 1]}}], 91),
        (TEN, [{"where": {"x": [0, 0.29], "y": [0.7, 1]}}], 94),
        (TEN, [{"where": {"x": [0, 0.05], "y": [0, 0.1]}}, {"where": {"x": [0.05, 0.1], "y": [0, 0.1]}}], 100),
        (TEN, [{"linear": {"x": 1, "y": 1}, "at_most": 0.3}], 97),
        (TEN, [{"linear": {"x": 1, "y": -1}, "at_least": 0.7, "at_most": 0.9}], 98),
        (uniform(0, 360, circular=True), [{"where": {"x": [0, 0.1], "y": [288, 36]}}], 97),
        (weighted([1, 1, 1]), [{"where": {"x": [0, 0.2], "y": [0, 2]}}], 26),
        (uniform(0, 2, resolution=1, cells=10), [], 30),
    ],
)
def test_a_cell_is_required_unless_it_has_no_point_or_lies_within_one_exclusion(tmp_path, y, exclusions, required):
    results = assess(tmp_path, {"x": TEN, "y": y}, {"test": {"x": [], "y": []}}, exclusions=exclusions)
    assert results.datasets["test"].completeness.required == required


def test_an_exclusion_that_lists_every_category_holds_whatever_the_category(tmp_path):
    odd, exclusions = PAIR | {"c": weighted([1, 1])}, [{"where": {"x": [0, 0.1], "y": [0, 0.1], "c": [1, 0]}}]
    results = assess(tmp_path, odd, {"test": {name: [] for name in odd}}, exclusions=exclusions)
    assert results.datasets["test"].completeness.combinations[0].required == 99


def test_a_category_is_not_excluded_because_another_spells_the_same_number(tmp_path):
    odd = {"version": {"categories": ["1.1", "1.10", "old"]}, "x": TEN}
    exclusions = [{"when": "version != '1.1' and x >= 0.5"}]
    results = assess(tmp_path, odd, {"test": {name: [] for name in odd}}, exclusions=exclusions)
    assert results.datasets["test"].completeness.combinations[0].required == 25


def test_nothing_of_nothing_is_not_met(tmp_path):
    found = assess(tmp_path, {"c": {"value": 1}}, {"test": {"c": [1] * 200}}).datasets["test"].completeness
    assert (found.status, found.required) == ("inconclusive", 0)


def test_thirty_parameters_and_the_one_pair_that_is_tied(tmp_path):
    columns = {f"p{at}": values for at, values in enumerate(np.random.default_rng(0).random((30, 20_000)))}
    project = write_project(tmp_path, dict.fromkeys(columns, TEN), datasets={"test": {}})
    results = evidence_gen.assess(project, tables={"test": pa.table(columns | {"p23": columns["p7"]})})
    found = results.datasets["test"].completeness
    assert (len(found.combinations), found.required, found.covered) == (435, 43_500, 43_410)
    assert {region.parameters for region in found.regions} == {("p7", "p23")}
    assert len(found.maps) == 12 and ("p7", "p23") in [each.parameters for each in found.maps]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.floats(0.3, 1), st.integers(0, 99))
def test_regions_hold_each_uncovered_cell_once(shape, share, seed):
    flags = np.random.default_rng(seed).random(shape) < share
    flags.flat[0], painted = True, np.zeros(shape, int)
    for first, last, cells in _boxes(flags).T:
        box = tuple(map(slice, np.unravel_index(first, shape), np.add(np.unravel_index(last, shape), 1)))
        painted[box] += 1
        assert painted[box].size == cells
    assert (painted == flags).all()
    assert _boxes(np.ones(shape, bool)).shape == (3, 1)
