"""Random ODDs and rows, most of them on an edge, against the brute-force reference and against themselves."""

import dataclasses
from decimal import Decimal

import pytest
from checks.cases import assess
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scan import brute_force
from support import read_results, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.data import blocks
from evidence_gen.errors import ProjectError
from evidence_gen.scan import engine

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["red", "green", "blue", "na"]


def tenths(low, high):
    return st.integers(low, high).map(lambda number: number / 10)


@st.composite
def parameters(draw):
    kind = draw(st.sampled_from(["plain", "plain", "grid", "circle", "circular grid", "edges", "categories"]))
    if kind == "categories":
        return {"categories": NAMES[: draw(st.integers(2, 4))]}
    if kind == "edges":
        return {"edges": sorted(draw(st.sets(tenths(-20, 20), min_size=3, max_size=6)))}
    low, width = draw(st.integers(-20, 5)), draw(st.sampled_from([12, 18, 30]))
    parameter = {"range": [low / 10, (low + width) / 10], "bins": draw(st.sampled_from([2, 3, 4, 6, 7]))}
    parameter |= {"resolution": draw(st.sampled_from([0.05, 0.1, 0.15]))} if "grid" in kind else {}
    return parameter | ({"circular": True} if "circ" in kind else {})


@st.composite
def exclusion(draw, odd):
    def condition(parameter):
        if "categories" in parameter:
            return draw(st.lists(st.sampled_from(parameter["categories"]), min_size=1, unique=True))
        if parameter.get("circular"):  # at most half of the circle, from any start, perhaps through its end
            start = draw(st.integers(-30, 30))
            return [start / 10, (start + draw(st.integers(0, 6))) / 10]
        return sorted([draw(tenths(-25, 25)), draw(tenths(-25, 25))])

    names = draw(st.permutations(list(odd)))[:2]
    if draw(st.booleans()) and not any({"categories", "circular"} & set(odd[name]) for name in names):
        factors = {name: draw(st.sampled_from([-1, 0.5, 1, 3])) for name in names}
        return {"linear": factors, "at_least": draw(tenths(0, 30))}
    return {"where": {name: condition(odd[name]) for name in names}}


@st.composite
def cases(draw):
    odd = dict(zip("abc", draw(st.lists(parameters(), min_size=2, max_size=3)), strict=False))
    random, rows = draw(st.randoms(use_true_random=True)), draw(st.sampled_from([0, 1, 60, 200]))

    def cell(parameter):
        if random.random() < 0.05:
            return ""
        if "categories" in parameter:
            return random.choice([*parameter["categories"], " RED ", "hail"])
        low, high = (
            int(40 * edge) for edge in brute_force.edges(parameter, 1)[:: len(parameter.get("edges", "ab")) - 1]
        )
        margin = 150 if parameter.get("circular") else 4
        return str(Decimal(random.randint(low - margin, high + margin)) / 40)

    data = {name: [cell(parameter) for _ in range(rows)] for name, parameter in odd.items()}
    numeric = [name for name in odd if "categories" not in odd[name]]
    columns = {name: {"offset": 0.1} for name in numeric if draw(st.booleans())}
    criteria = {
        "scope": draw(st.sampled_from(["odd", "parameter"])),
        "completeness": {"strength": draw(st.integers(1, 3)), "bins": draw(st.integers(2, 5))},
    }
    return odd, draw(st.lists(exclusion(odd), max_size=2)), data, columns, criteria


def assessed(folder, odd, data, datasets, **top):
    try:
        return assess(folder, odd, data, datasets, **top)
    except ProjectError as error:
        assert all("wholly excluded" in problem.cause for problem in error.problems)
        assume(False)


@pytest.mark.requirement(id="TR-01")
@pytest.mark.requirement(id="TR-02")
@pytest.mark.requirement(id="TR-05")
@settings(max_examples=80)
@given(cases())
def test_rows_and_cells_equal_the_brute_force_reference(tmp_path_factory, case):
    odd, exclusions, data, columns, criteria = case
    numbered = {"test": data | {"row": range(len(data["a"]))}}  # so that no line is blank
    folder, datasets = tmp_path_factory.mktemp("case"), {"test": {"columns": columns}}
    result = assessed(folder, odd, numbered, datasets, exclusions=exclusions, criteria=criteria).datasets["test"]
    inside, tallies = brute_force.count(odd, exclusions, data, columns, criteria["scope"])
    assert (result.rows, result.outside) == (len(data["a"]), len(data["a"]) - len(inside))
    for name, found in result.parameters.items():
        dropped = {reason: getattr(found, reason) for reason in ("below", "above", "missing", "excluded")}
        assert {key: rows for key, rows in (dict(enumerate(found.counts)) | dropped).items() if rows} == tallies[name]
        assert sum(found.counts) + sum(dropped.values()) == result.rows
    cells = brute_force.completeness(odd, exclusions, inside, **criteria["completeness"])
    assert (result.completeness.required, result.completeness.covered) == cells


@pytest.mark.requirement(id="TR-07")
@settings(max_examples=25)
@given(cases(), st.lists(st.integers(0, 200), max_size=3), st.integers(40, 600), st.integers(1, 4))
def test_the_split_into_files_blocks_and_threads_changes_nothing(tmp_path_factory, case, cuts, block, threads):
    odd, exclusions, data, columns, criteria = case
    folder, rows = tmp_path_factory.mktemp("case"), range(len(data["a"]))
    data = data | {"row": rows, "run": [f"run {row // 7}" for row in rows]}
    write_csv(folder / "training.csv", {name: cells[::9] for name, cells in data.items()})

    def measured(ends):
        files = [
            write_csv(folder / f"{at}.csv", {name: cells[start:stop] for name, cells in data.items()}).name
            for at, (start, stop) in enumerate(zip([0, *ends], [*ends, None], strict=True))
        ]
        common = {"columns": columns, "id": "row", "group": "run"}
        datasets = {"test": common | {"files": files}, "training": common | {"files": "training.csv"}}
        results = assessed(folder, odd, None, datasets, exclusions=exclusions, criteria=criteria)
        test, apart = dataclasses.replace(results.datasets["test"], files=()), results.independence
        return serialising.plain([results.measurements.datasets["test"].tally, test, apart.finding, apart.shared_rows])

    whole = measured([])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block)
        patch.setattr(engine, "cores", lambda: threads)
        assert measured(sorted(cuts)) == whole
    assert whole[-1] == len(rows[::9])


EXTREME = [
    uniform(0, 1, bins=2),
    uniform(-1e100, 1e100, bins=10),
    uniform(1e-100, 2e-100, bins=3),
    uniform(1e9, 1e9 + 0.1, bins=10),
    uniform(0, 1e-90, resolution=1e-100, bins=5),
    uniform(0, 360, circular=True, bins=4),
    uniform(0, 1e-99, circular=True, resolution=1e-100),
    {"range": [0, 35], "bins": 10, "target": {"distribution": "normal", "mean": 0, "std": 1}},
    {"edges": [0, 1e-100, 1, 1e100], "target": "uniform"},
    {"categories": [0, 1], "target": {"distribution": "weights", "weights": [1e-100, 1e100]}},
    {"value": 0},
]
CELLS = ["inf", "-inf", "nan", 1e308, -1e308, 5e-324, 0, -0.0, 1, 34.9, 1e100, 1.5e-100, 1e9 + 0.05]


@settings(max_examples=30)
@given(
    st.tuples(st.sampled_from(EXTREME), st.sampled_from(EXTREME)),
    st.lists(st.tuples(st.sampled_from(CELLS), st.sampled_from(CELLS)), min_size=1, max_size=30),
    st.sampled_from([{}, {"group": "row"}, {"id": "x"}]),
)
def test_extreme_results_are_strict_json_and_read_back_whole(tmp_path_factory, odd, rows, keys):
    folder = tmp_path_factory.mktemp("case")
    data = dict(zip("xy", zip(*rows * 12, strict=True), strict=True)) | {"row": range(12 * len(rows))}
    odd, sets = dict(zip("xy", odd, strict=True)), ("training", "test")
    criteria = {"scope": "parameter"}
    project = write_project(folder, odd, dict.fromkeys(sets, data), dict.fromkeys(sets, keys), criteria=criteria)
    results = evidence_gen.assess(project, folder / "out", cache=False)
    # Infinity and NaN would be written as null, and then differ from what is in memory.
    assert read_results(folder / "out") == serialising.plain(results)
    assert serialising.plain(evidence_gen.load_results(folder / "out")) == serialising.plain(results)
    assert evidence_gen.verify(folder / "out") == []
