"""Plans for sets of flights, for empirical targets, and for misfits that lie within the bins."""

import numpy as np
import pytest
from planning.simulator import with_data_from
from support import UNIFORM, edit_project, uniform, write_csv, write_project

import evidence_gen

TEN = uniform(0, 1, bins=10)


def flight_rows(random, lengths, top=1.0, name="flight"):
    """Simulated flights, each of which stays near a level of its own."""
    flight = np.repeat(np.arange(len(lengths)), lengths)
    x = (random.random(len(lengths))[flight] + random.normal(0, 0.05, len(flight))) % 1 * top
    return {"x": x.round(6), "flight": [f"{name}-{number}" for number in flight]}


def closed(project):
    plan = evidence_gen.plan(project, "test", project.with_name("plan.csv"), cache=False)
    after = with_data_from(plan, project).datasets["test"]
    assert (after.loop, after.sampling.status) == ("sufficient", "met"), after.parameters["x"].finding
    assert plan.lower_bound <= plan.rows
    return plan, after


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("lengths", "top"), [([200] * 3, 1), ([30] * 60, 1), ([20] * 200, 0.7), ([600] + [3] * 150, 0.9)]
)
def test_each_point_is_a_new_flight(tmp_path, lengths, top, seed):
    data = {"test": flight_rows(np.random.default_rng(seed), lengths, top)}
    plan, after = closed(write_project(tmp_path, {"x": TEN}, data, {"test": {"group": "flight"}}))
    assert after.sampling.groups == len(lengths) + plan.rows


@pytest.mark.parametrize("grouped", [False, True])
def test_the_noise_of_a_reference_is_allowed_for(tmp_path, grouped):
    random, group = np.random.default_rng(0), {"group": "flight"} if grouped else {}
    reference = flight_rows(random, [5] * 1500 if grouped else [1] * 1500, name="fleet")
    write_csv(tmp_path / "fleet.csv", reference)
    odd = {"x": TEN | {"target": {**UNIFORM, "distribution": "empirical", "files": "fleet.csv", **group}}}
    data = {"test": flight_rows(random, [5] * 200 if grouped else [1] * 800, 0.7)}
    closed(write_project(tmp_path, odd, data, {"test": group}))


def test_a_misfit_within_the_bins_is_filled_rather_than_diluted(tmp_path):
    """The upper half of each bin is empty. Filling takes 2/3 of the rows at hand, and diluting 4 times them."""
    random = np.random.default_rng(0)
    x = (random.integers(0, 10, 3000) + random.random(3000) / 2) / 10
    project = write_project(tmp_path, {"x": TEN}, {"test": {"x": x}})
    assert "10 of 20 bands" in evidence_gen.assess(project).datasets["test"].parameters["x"].finding
    plan, _ = closed(project)
    assert 1500 < plan.rows < 3000


def test_requests_that_keep_their_label_are_no_evidence(tmp_path):
    project = write_project(tmp_path, {"x": TEN}, {"test": {"x": []}})
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    edit_project(project, lambda content: content["datasets"]["test"]["files"].append(plan.entry))
    result = evidence_gen.assess(project).datasets["test"]
    assert (result.representativeness, result.completeness.status) == ("inconclusive", "inconclusive")
    assert "evidence_gen_plan" in result.plan.notes[0]
