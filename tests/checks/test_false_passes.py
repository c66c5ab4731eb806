"""Data that could pass, or fail, for the wrong reason, each beside its honest twin. All of it is simulated."""

import numpy as np
import pytest
from checks.cases import assess, target, weighted
from scipy.special import ndtr
from support import uniform, write_csv

import evidence_gen

XYZ = {name: uniform(0, 1, bins=10) for name in "xyz"}
GROUPED = {"group": "flight"}


def drawn(rows, seed=0, names="xyz"):
    return dict(zip(names, np.random.default_rng(seed).random((len(names), rows)), strict=True))


def flown(flights, rows, seed=0):
    """Each flight swings smoothly about the middle. Every value is equally likely at every step."""
    random, phase = np.random.default_rng(seed), np.linspace(0, 2, rows)
    columns = {name: ndtr(random.normal(size=(flights, 2)) @ [np.cos(phase), np.sin(phase)]).ravel() for name in "xyz"}
    return columns | {"flight": np.arange(flights * rows) // rows}


def taken(columns, rows):
    return {name: cells[rows] for name, cells in columns.items()}


def shuffled(columns):
    return taken(columns, np.random.default_rng(9).permutation(len(columns["x"])))


def sampling(folder, columns, keys=None, odd=XYZ):
    return assess(folder, odd, {"test": columns}, {"test": keys or {}}).check["sampling/test"]


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("bins", [10, 100])
def test_pieces_of_a_few_flights_are_not_draws(tmp_path, bins):
    pieces = flown(5, 3000) | {"flight": np.arange(15_000) // 100}
    check = sampling(tmp_path, pieces, GROUPED, {name: uniform(0, 1, bins=bins) for name in "xyz"})
    assert (check.status, "Name a wider `group`" in check.remedy) == ("inconclusive", True)


@pytest.mark.parametrize(("flights", "status"), [(5, "inconclusive"), (150, "met")])
def test_a_file_of_single_points_does_not_drown_the_pieces_in_another(tmp_path, flights, status):
    write_csv(tmp_path / "flown.csv", flown(flights, 30_000 // flights) | {"flight": np.arange(30_000) // 200})
    write_csv(tmp_path / "points.csv", drawn(4000) | {"flight": 1000 + np.arange(4000)})
    results = assess(tmp_path, XYZ, datasets={"test": {"files": ["flown.csv", "points.csv"], **GROUPED}})
    assert results.check["sampling/test"].status == status


def test_batches_of_whole_flights_refute_nothing_and_are_left_to_the_applicant(tmp_path):
    columns = flown(400, 10)
    assert "applicant" not in sampling(tmp_path, columns, GROUPED).finding
    columns["x"] = (columns["x"] + (columns["flight"] >= 200)) / 2
    check = sampling(tmp_path, columns, GROUPED)
    assert (check.status, "DM-07-2(b)" in check.items) == ("met", True)
    assert "for the applicant to show" in check.finding and "resemble each other in x " in check.finding


def _on_the_ground():
    """Flights start and end at 0, but for two recordings in a row that were cut in the air."""
    heights = np.sin(np.linspace(0, np.pi, 10)).clip(0) * np.random.default_rng(0).random((300, 1))
    heights[7, -1] = heights[8, 0] = 0.55
    heights[100, 0] = 0.15
    return heights.ravel()


LEVELS = np.sort(np.random.default_rng(0).random(300))
WHOLE_FLIGHTS = {
    "sorted by their level": np.repeat(LEVELS, 10),
    "in blocks of a level": np.repeat(LEVELS[np.argsort(np.floor(LEVELS * 10) * 7 % 10, kind="stable")], 10),
    "from the ground to the ground": _on_the_ground(),
}


@pytest.mark.parametrize("case", WHOLE_FLIGHTS)
def test_whole_flights_may_meet_in_one_bin(tmp_path, case):
    columns = drawn(3000) | {"x": WHOLE_FLIGHTS[case], "flight": np.arange(3000) // 10}
    assert sampling(tmp_path, columns, GROUPED).status == "met"


@pytest.mark.parametrize(
    ("icy", "status"), [([50, 51, 200, 333], "met"), ([*range(50, 70), *range(200, 220)], "inconclusive")]
)
def test_two_rare_rows_side_by_side_are_chance(tmp_path, icy, status):
    columns = drawn(400) | {"ice": np.isin(range(400), icy).astype(int)}
    assert sampling(tmp_path, columns, odd=XYZ | {"ice": weighted([99, 1])}).status == status


MIXED = {
    "shuffled": shuffled(flown(150, 40)),
    "three, shuffled": shuffled(flown(3, 2000)),
    "interleaved": taken(flown(150, 40), np.arange(6000).reshape(150, 40).T.ravel()),
}


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("case", MIXED)
def test_a_column_of_flights_refutes_independent_rows_and_settles_it(tmp_path, case):
    columns = dict(MIXED[case])
    columns["Flight_ID"] = [f"AB{number}" for number in columns.pop("flight")]
    check = sampling(tmp_path, columns)
    assert (check.status, check.remedy) == ("inconclusive", "Add `group: Flight_ID`, in place of `independent`.")
    assert "Inside the ODD, the" in sampling(tmp_path, columns, {"group": "flight_id"}).finding


def test_flights_split_row_by_row_are_not_independent_sets(tmp_path):
    write_csv(tmp_path / "all.csv", shuffled(flown(1500, 8)) | {"part": np.arange(12_000) // 6000})
    sets = {name: {"files": "all.csv", "where": f"part == {at}"} for at, name in enumerate(("training", "test"))}
    assert "a flight that is split row by row" in assess(tmp_path, XYZ, datasets=sets).independence.finding


ROWS = drawn(3000)
HARMLESS = {
    "one row to a flight": {"flight": np.arange(3000)},
    "batches that are alike": {"run": np.arange(3000) // 30},
    "a few strata": {"scenario": (ROWS["x"] * 5).astype(int)},
    "mostly empty": {"flight": np.where(ROWS["x"] < 0.5, "", np.arange(3000).astype(str))},
    "ambiguous": {"Run": np.arange(3000), "RUN": np.arange(3000)},
}


@pytest.mark.parametrize("case", HARMLESS)
def test_such_a_column_alone_refutes_nothing(tmp_path, case):
    assert sampling(tmp_path, ROWS | HARMLESS[case]).status == "met"


@pytest.mark.requirement(id="PE-15")
@pytest.mark.parametrize(("copies", "status"), [(60, "inconclusive"), (0, "met")])
@pytest.mark.parametrize("changed", ["x", "light"])
def test_a_copy_with_one_parameter_changed(tmp_path, changed, copies, status):
    training, test = (
        drawn(3000, seed) | {"light": np.random.default_rng(seed + 2).integers(2, size=3000)} for seed in (0, 1)
    )
    for name in test.keys() - {changed}:
        test[name][:copies] = training[name][:copies]
    if changed == "light":
        test["light"][:copies] = 1 - training["light"][:copies]
    result = assess(tmp_path, XYZ | {"light": weighted([1, 1])}, {"training": training, "test": test}).independence
    assert (result.status, f"60 pairs of rows with equal values in all but {changed}" in result.finding) == (
        status,
        bool(copies),
    )


@pytest.mark.parametrize(
    ("seed", "told"), [(1, "1,000 distinct rows of values in common"), (2, "No overlap was found")]
)
def test_sets_of_one_role_are_compared_and_may_overlap(tmp_path, seed, told):
    data = {"training": drawn(1000), "test": drawn(1000, 1), "night": drawn(1000, seed)}
    result = assess(tmp_path, XYZ, data, {"night": {"role": "test"}}).independence
    assert result.status == "met" and told in result.finding
    assert result.finding.startswith("No row or group is shared between sets of different roles")
    evidence_gen.build(tmp_path, tmp_path / "out", formats=["html"])
    assert ">one role<" in (tmp_path / "out/dossier.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("group", "status"), [("leg", "inconclusive"), ("flight", "met")])
def test_sets_from_one_file_name_the_same_group(tmp_path, group, status):
    columns = flown(400, 4)
    write_csv(tmp_path / "all.csv", columns | {"leg": columns["flight"] + 1000})
    sets = {
        "training": {"files": "all.csv", "where": "flight < 200", "group": "flight"},
        "test": {"files": "all.csv", "where": "flight >= 200", "group": group},
    }
    assert assess(tmp_path, XYZ, datasets=sets).independence.status == status


@pytest.mark.parametrize(("kept", "status"), [("y >= 0.1", "inconclusive"), ("y >= 0.5", "met")])
def test_a_filter_does_not_hide_that_a_set_is_its_own_reference(tmp_path, kept, status):
    write_csv(tmp_path / "all.csv", drawn(6000) | {"x": np.random.default_rng(1).integers(2, size=6000)})
    odd = {"x": {"categories": [0, 1], "target": target("empirical", files="all.csv", where="y < 0.5", separate=True)}}
    check = assess(tmp_path, odd, datasets={"test": {"files": "all.csv", "where": kept}}).check[
        "representativeness/test/x"
    ]
    assert (check.status, "pass `where` on both" in check.finding) == (status, status != "met")


@pytest.mark.parametrize(
    ("lacking", "where", "status"),
    [(400, "x > 0.01", "inconclusive"), (400, "not missing(x) and x > 0.01", "met"), (8, "x > 0.01", "met")],
)
def test_a_filter_does_not_hide_missing_values(tmp_path, lacking, where, status):
    columns = drawn(1000)
    columns["x"] = [""] * lacking + columns["x"][lacking:].tolist()
    assert assess(tmp_path, XYZ, {"test": columns}, {"test": {"where": where}}).check["missing/test"].status == status


@pytest.mark.parametrize(("each", "status"), [(0, "met"), (9, "not-met")])
def test_a_parameter_s_own_limit_adds_to_that_on_incomplete_rows(tmp_path, each, status):
    columns = {name: cells.tolist() for name, cells in drawn(1000, names="abcdefgh").items()}
    columns["a"][:200] = [""] * 200
    for at, name in enumerate("bcdefgh"):
        columns[name][300 + 10 * at : 300 + 10 * at + each] = [""] * each
    odd = {name: uniform(0, 1, bins=10) for name in columns} | {"a": uniform(0, 1, criteria={"max_missing": 0.2})}
    check = assess(tmp_path, odd, {"test": columns}).check["missing/test"]
    assert (check.status, "the limit of 24%" in check.finding) == (status, True)


def test_no_sample_shows_that_v_is_zero(tmp_path):
    values = np.random.default_rng(0).permutation(np.arange(0.5, 2000) / 2000)
    check = assess(tmp_path, {"x": uniform(0, 1, bins=20)}, {"test": {"x": values}}).check["representativeness/test/x"]
    assert "the true V is below the limit of 0.2 (medium tier) with 95% confidence" in check.finding


def test_a_marker_that_wraps_is_found_on_the_circle(tmp_path):
    headings = np.where(np.arange(6000) % 60, drawn(6000)["x"] * 360, -999)
    odd = {"x": uniform(0, 360, unit="deg", circular=True, bins=12)}
    check = assess(tmp_path, odd, {"test": {"x": headings}}).check["representativeness/test/x"]
    assert "at 81°" in check.finding and "such as −999, is wrapped onto it" in check.finding


@pytest.mark.parametrize(("file", "status"), [("all.csv", "inconclusive"), ("other.csv", "met")])
def test_a_reference_of_one_row_from_each_of_the_set_s_flights(tmp_path, file, status):
    for seed, name in enumerate(("all.csv", "other.csv")):
        write_csv(tmp_path / name, flown(3000, 3, seed) | {"step": np.arange(9000) % 3})
    odd = {"x": XYZ["x"] | {"target": target("empirical", files=file, where="step == 0")}}
    results = assess(tmp_path, odd, datasets={"test": {"files": "all.csv", "where": "step > 0", **GROUPED}})
    assert results.check["representativeness/test/x"].status == status
