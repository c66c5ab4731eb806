"""Adding a plan to random deficient data gives `met`, through the real pipeline."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from planning.simulator import with_data_from
from support import UNIFORM, write_csv, write_project

import evidence_gen
from evidence_gen.errors import ProjectError

KINDS = ("range", "normal", "grid", "circle", "circular grid", "edges", "categories", "constant", "empirical")


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def random_parameter(random, kind):
    low, width = pick(random, (0, 1), (-2800, 5600), (1e6, 30), (-0.003, 0.012))
    ranged = {"range": [low, round(low + width, 9)], "bins": int(random.integers(10, 31)), "target": dict(UNIFORM)}
    weighted = {**UNIFORM, "distribution": "weights", "weights": random.integers(1, 9, 3).tolist()}
    normal = {**UNIFORM, "distribution": "normal", "mean": low + width / 2, "std": width / 4}
    return {
        "range": ranged,
        "normal": ranged | {"target": normal},
        "grid": ranged | {"range": [0, 8], "resolution": pick(random, 0.1, 0.2, 0.25)},
        "circle": ranged | {"range": [-180, 180], "circular": True},
        "circular grid": ranged | {"range": [0, 360], "circular": True, "resolution": 5},
        "edges": {"edges": [0, 0.3, 0.7, 1], "target": weighted, **pick(random, {}, {"cells": 4})},
        "categories": {"categories": list(pick(random, ("clear", "=rain", "a, b"), (1, 2.5, -3))), "target": weighted},
        "constant": {"value": pick(random, 0, 0.1, 865), "tolerance": pick(random, 0, 0.5)},
        "empirical": ranged | {"target": {**UNIFORM, "distribution": "empirical", "id": "run", "group": "run"}},
    }[kind] | {"tier": pick(random, "high", "medium", "low")}


def values_at(parameter, places):
    """The values at these fractions of the way through a parameter."""
    if "categories" in parameter:
        return [parameter["categories"][min(int(place * 3), 2)] for place in places]
    low, high = parameter.get("range", (0, 1))
    return [parameter.get("value", low + (high - low) * float(place)) for place in places]


def random_exclusion(random, odd, names):
    """A box, a category, an arc across the seam, or a corner cut off at a slant."""
    chosen = random.choice(names, min(pick(random, 2, 2, 3), len(names)), replace=False).tolist()
    if all("range" in odd[name] for name in chosen) and random.random() < 0.5:
        linear = {name: pick(random, 1, -1) / float(np.ptp(odd[name]["range"])) for name in chosen}
        top = sum(max(factor * end for end in odd[name]["range"]) for name, factor in linear.items())
        return {"linear": linear, "at_least": top - random.uniform(0.2, 0.6)}
    where = {}
    for name in chosen:
        start = pick(random, 0, 0.2, random.uniform(0, 0.7)) + 0.3 * odd[name].get("circular", False)
        ends = values_at(odd[name], [start, start + pick(random, 0.3, random.uniform(0.05, 0.3))])
        where[name] = ends[:1] if "categories" in odd[name] else ends
    return {"where": where}


def random_column(random, parameter, rows):
    """Skewed, with missing values and values out of range."""
    values = values_at(parameter, random.beta(*random.uniform(0.9, 2, 2), rows) * pick(random, 1, 1.02, 0.8))
    has_missing = pick(random, 0, 0, 0.05)
    return [None if random.random() < has_missing else value for value in values]


def names_of(rows, word):
    return [f"{word}-{row}" for row in range(rows)]


def random_project(folder, seed):
    random = np.random.default_rng(seed)
    kinds = [pick(random, *KINDS[:-2]), *(pick(random, *KINDS) for _ in range(random.integers(0, 5)))]
    odd = {f"p{at}": random_parameter(random, kind) for at, kind in enumerate(kinds)}
    tieable = [name for name, kind in zip(odd, kinds, strict=True) if kind not in ("constant", "empirical")]
    exclusions = [random_exclusion(random, odd, tieable) for _ in range(random.integers(0, 4) * (len(tieable) > 1))]
    for (name, parameter), kind in zip(odd.items(), kinds, strict=True):
        if kind == "empirical":
            reference = {name: values_at(parameter, random.beta(1.2, 1.2, 3000)), "run": names_of(3000, "survey")}
            parameter["target"]["files"] = write_csv(folder / f"{name}.csv", reference).name
        elif name in tieable and len(exclusions) < 3:
            parameter["target"]["reshape"] = pick(random, True, False)
    rows = pick(random, 0, 3, 60, 400, 2000)
    data = {name: random_column(random, parameter, rows) for name, parameter in odd.items()}
    criteria = {
        "min_per_bin": pick(random, 1, 1, 30, {"power": 0.8, "fraction": 0.5}),
        "min_share": pick(random, 0.25, 0.25, 0, 0.9),
        "scope": pick(random, "odd", "parameter"),
        "completeness": {
            "strength": pick(random, 1, 2, 3),
            "bins": pick(random, 3, 7, 10),
            "min_per_cell": pick(random, 1, 1, 4),
        },
    }
    sets = {"test": data | {"run": names_of(rows, "run"), "day": names_of(rows, "day")}}
    identity = {"test": {"id": "run", "group": "day"}}
    return write_project(folder, odd, sets, identity, exclusions=exclusions, criteria=criteria)


def unreshaped(project):
    loaded = evidence_gen.load_project(project)
    return any(not loaded.odd[name].target.reshape for exclusion in loaded.exclusions for name in exclusion.names)


def close_the_loop(project, seed):
    """Returns the summary. Only exclusions excuse a refusal: they empty a cell, or cut into a target too deeply."""
    before = evidence_gen.assess(project, cache=False).datasets["test"]
    try:
        plan = evidence_gen.plan(project, "test", project.with_name("plan.csv"), seed=seed, cache=False)
    except evidence_gen.EvidenceError as error:
        assert "exclusions together" in str(error) or ("too little room" in str(error) and unreshaped(project))
        return before.plan
    after = with_data_from(plan, project).datasets["test"]
    if any(parameter.peaks for parameter in after.parameters.values()):  # exclusions left one point of a coarse grid
        assert any("Far more rows lie at" in note for note in plan.notes)
        return before.plan
    assert (after.representativeness, after.completeness.status, after.plan) == ("met", "met", None)
    if after.dependence and not set(after.dependence.failing) <= set(before.dependence.failing):
        loaded = evidence_gen.load_project(project)
        assert loaded.exclusions or (loaded.criteria.min_share == 0.9 and before.dependence.status != "met")
        assert any("dependence/test would be" in note for note in plan.notes)
    assert (after.rows, after.outside) == (before.rows + plan.rows, before.outside)
    for name, parameter in after.parameters.items():
        earlier = before.parameters[name]
        assert (parameter.counted, parameter.off_grid) == (earlier.counted + plan.rows, earlier.off_grid)
    assert plan.lower_bound <= plan.rows
    if before.plan:
        assert before.plan.lower_bound == plan.lower_bound
    return before.plan


@settings(max_examples=30)
@given(seed=st.integers(0, 2**32))
def test_adding_the_plan_to_deficient_data_gives_met(tmp_path_factory, seed):
    project = random_project(tmp_path_factory.mktemp("project"), seed)
    try:
        evidence_gen.load_project(project)
    except ProjectError:  # the exclusions took a whole bin
        assume(False)
    close_the_loop(project, seed)
