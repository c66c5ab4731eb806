"""The model's error over the ODD, held against pandas. All data and predictions are simulated."""

import csv
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import UNIFORM, read_results, run, write_csv, write_project

import evidence_gen
from evidence_gen.data import blocks

ODD = {
    "h": {"edges": [0, 25, 50, 75, 100], "unit": "ft", "target": UNIFORM},
    "v": {"edges": [0, 5, 10], "target": UNIFORM},
}
ERROR = {"value": "abs(guess - truth)", "unit": "ft", "at_most": 2, "per_cell": 3}


def fleet(flights=300, seed=0, first=0, rows=10):
    rng = np.random.default_rng(seed)
    size = flights * rows
    table = pd.DataFrame({"flight": first + np.arange(size) // rows, "step": np.arange(size) % rows})
    table["h"], table["v"], table["truth"] = rng.uniform(0, 100, size), rng.uniform(0, 10, size), rng.normal(0, 9, size)
    table["guess"] = table.truth + rng.normal(0, 1, size) * rng.lognormal(0, 0.3, flights).repeat(rows)
    return table


def project(folder, test, entry=ERROR, others=None, keys=None, **top):
    data = {name: dict(table.items()) for name, table in {"test": test, **(others or {})}.items()}
    datasets = {name: {"group": "flight", "id": ["flight", "step"]} | (keys or {}).get(name, {}) for name in data}
    return write_project(folder, ODD, data, datasets, performance={"error": entry}, **top)


def assess(*arguments, **options):
    return evidence_gen.assess(project(*arguments, **options))


def statuses(results):
    return tuple(results.check[f"{kind}/test/error"].status for kind in ("performance", "cell-performance"))


@pytest.mark.parametrize("statistic", ["mean", "rms"])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e25])
def test_every_statistic_equals_that_of_pandas(tmp_path, statistic, scale):
    table = fleet().sample(frac=1, random_state=1)
    table["error"] = (table.guess - table.truth) * scale
    table.loc[table.step == 9, "h"] += 100
    entry = {"value": "error", "when": "step > 0", "statistic": statistic, "at_most": 2}
    found = assess(tmp_path, table, entry, scenarios={"low": {"when": "h < 10"}}).datasets["test"].performance["error"]

    def expected(errors):
        return pytest.approx(math.sqrt((errors**2).mean()) if statistic == "rms" else errors.mean(), rel=1e-7, abs=0)

    rows = table[(table.step > 0) & (table.h < 100)]
    assert found.estimate == expected(rows.error)
    assert found.whole.estimates[1] == expected(table.error[table.h > 100])
    assert found.scenarios["low"].estimates == [expected(rows.error[rows.h < 10])]
    assert found.bins["h"].estimates == [expected(each.error) for _, each in rows.groupby(rows.h // 25)]
    cells = rows.groupby([rows.h // 25, rows.v // 5])
    assert found.cells[0].estimates == [expected(each.error) for _, each in cells]
    assert found.cells[0].flights == cells.flight.nunique().tolist()


def test_the_bounds_are_the_jackknifes_over_flights_and_students_over_rows(tmp_path):
    table, entry = fleet(40), {"value": "guess - truth", "at_most": 2}
    errors = table.guess - table.truth
    for name, keys, draws in (("a", {}, errors.groupby(table.flight).mean()), ("b", {"group": []}, errors)):
        whole = assess(tmp_path / name, table, entry, keys={"test": keys}).datasets["test"].performance["error"].whole
        low, high = (stats.t.ppf(each, len(draws) - 1, draws.mean(), stats.sem(draws)) for each in (0.05, 1 - 0.05 / 4))
        assert (whole.low[0], whole.high[0]) == pytest.approx((low, high), rel=1e-6)


def test_blocks_files_and_the_cache_give_the_same_numbers(tmp_path, monkeypatch):
    table = fleet()
    table["guess"] *= 10.0 ** np.random.default_rng(2).integers(-20, 20, len(table))
    path = project(tmp_path, table)
    whole = evidence_gen.assess(path).measurements.datasets["test"].errors
    assert evidence_gen.assess(path).measurements.datasets["test"].errors == whole
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 64)
    table.iloc[:1005].to_parquet(tmp_path / "a.parquet")
    table.iloc[1005:].to_parquet(tmp_path / "b.parquet")
    assert assess(tmp_path, table, keys={"test": {"files": "*.parquet"}}).measurements.datasets["test"].errors == whole


def test_a_good_model_is_met_and_a_bad_corner_is_named(tmp_path):
    table = fleet()
    assert statuses(assess(tmp_path, table)) == ("met", "met")
    table.loc[(table.h > 75) & (table.v < 5), "guess"] += 5
    results = assess(tmp_path, table)
    assert statuses(results) == ("met", "not-met")
    assert (
        "in 1 of 8 cells; the worst of them is h 75 to 100 ft with v 0 to 5"
        in results.check["cell-performance/test/error"].finding
    )
    assert results.item["LM-09(a)"].status == results.item["LM-16(a)"].status == "not-met"
    table["guess"] += 5
    assert statuses(assess(tmp_path, table)) == ("not-met", "not-met")


@pytest.mark.parametrize("cells", [[True, False], ["yes", "no"], [1, 0]])
@pytest.mark.parametrize(("flights", "status"), [(58, "inconclusive"), (59, "met")])
def test_a_rate_without_a_failure_needs_the_flights_of_the_exact_binomial_bound(tmp_path, cells, flights, status):
    table = fleet(flights)
    table["seen"] = np.where(table.step > 0, *cells)
    results = assess(tmp_path, table, {"value": "seen", "when": "step > 0", "at_least": "95%"})
    assert results.check["performance/test/error"].status == status
    assert results.datasets["test"].performance["error"].whole.low[0] == pytest.approx(0.05 ** (1 / flights))


def test_rows_without_a_prediction_are_counted_and_bar_a_pass(tmp_path):
    table = fleet()
    table.loc[:9, "guess"] = np.nan
    results = assess(tmp_path, table)
    assert statuses(results) == ("met", "met")
    assert "leaves out 10 rows with no value" in results.check["performance/test/error"].finding
    table.loc[:30, "guess"] = np.nan
    assert statuses(assess(tmp_path, table)) == ("inconclusive", "inconclusive")
    table = fleet()
    table.loc[0, "guess"] = np.inf
    assert "infinite in 1 row" in assess(tmp_path, table).check["performance/test/error"].finding


def test_a_function_over_the_flight_hides_no_missing_prediction(tmp_path):
    table, worst = fleet(), {"value": "group_max(abs(guess - truth))", "at_most": 4}
    found = assess(tmp_path, table, worst).datasets["test"].performance["error"]
    assert found.status == "met"
    assert found.estimate == pytest.approx((table.guess - table.truth).abs().groupby(table.flight).max().mean())
    table.loc[table.step > 0, "guess"] = np.nan
    found = assess(tmp_path, table, worst).datasets["test"].performance["error"]
    assert found.status == "inconclusive" and "unknown in 2,700 of 3,000 rows" in found.finding


@pytest.mark.parametrize("entry", [{"value": "seen", "at_least": "99.5%"}, {"value": "not seen", "at_most": "0.5%"}])
def test_a_rate_must_pass_even_if_its_missing_rows_failed(tmp_path, entry):
    table = fleet(1000, rows=2).assign(seen=1.0)
    assert assess(tmp_path, table, entry).check["performance/test/error"].status == "met"
    table.loc[:17, "seen"] = np.nan  # 0.9%, which `max_missing` allows
    assert assess(tmp_path, table, entry).check["performance/test/error"].status == "inconclusive"


def test_the_finding_says_what_the_figure_does_not_show(tmp_path):
    def finding(*arguments, **options):
        return assess(tmp_path, fleet(), *arguments, **options).check["performance/test/error"].finding

    caveats = "filter drops 300 rows", "Some values are negative", "Nothing shows that the model has not learnt"
    signed = finding(ERROR | {"value": "guess - truth"}, keys={"test": {"where": "step > 0"}})
    plain = finding(others={"training": fleet(seed=1, first=300)})
    assert [(each in signed, each in plain) for each in caveats] == [(True, False)] * 3


def test_a_test_set_that_leaks_is_never_met(tmp_path):
    assert statuses(assess(tmp_path, fleet(), others={"training": fleet(seed=1, first=300)})) == ("met", "met")
    results = assess(tmp_path, fleet(), others={"training": fleet(seed=1, first=290)})
    assert statuses(results) == ("inconclusive", "inconclusive")
    assert results.check["performance/test/error"].cause == "independence"


def test_the_error_at_each_gap_and_weighted_to_the_target(tmp_path):
    table, training = fleet(), fleet(seed=1, first=300)
    table.loc[table.h < 25, "guess"] += 9
    table = table[(table.h > 25) | (table.flight < 30)]
    table = table[(table.h < 75) | (table.flight < 3)]
    found = (
        assess(tmp_path, table, others={"training": training[training.h > 25]}).datasets["test"].performance["error"]
    )
    errors = (table.guess - table.truth).abs()
    gaps = {(gap.dataset, gap.where): gap for gap in found.gaps if gap.subject == "h"}
    assert gaps["training", "0 to 25 ft"].estimate == pytest.approx(errors[table.h < 25].mean())
    assert gaps["training", "0 to 25 ft"].flights == table.flight[table.h < 25].nunique()
    assert gaps["test", "75 to 100 ft"].estimate is None
    assert found.weighted["h"].estimate == pytest.approx(errors.groupby(table.h // 25).mean().mean())


def test_a_pass_that_rests_on_a_starved_band_is_inconclusive(tmp_path):
    table = fleet()
    table.loc[table.h < 25, "guess"] += 9
    check = assess(tmp_path, table[(table.h > 25) | (table.flight < 30)]).check["performance/test/error"]
    assert check.status == "inconclusive"
    assert "Weighted to the target of h, the model reaches 2." in check.finding


@pytest.mark.parametrize("flights", [30, 300])
def test_the_bound_on_a_mean_allows_for_bad_flights_that_were_not_drawn(tmp_path, flights):
    found = assess(tmp_path, fleet(flights).eval("guess = truth + 1.5")).datasets["test"].performance["error"]
    unseen = stats.binomtest(0, flights, alternative="less").proportion_ci().high
    assert found.whole.high[0] == pytest.approx(1.5 * (1 - unseen) + 15 * unseen)


def test_many_small_files_give_the_numbers_of_one(tmp_path):
    table = fleet()
    for flight, rows in table.groupby("flight"):
        rows.to_csv(tmp_path / f"flight-{flight}.csv", index=False)
    many = assess(tmp_path, table, keys={"test": {"files": "flight-*.csv"}}).measurements.datasets["test"].errors
    assert many == assess(tmp_path, table).measurements.datasets["test"].errors


def test_freeze_and_plan_need_no_model_and_a_new_model_makes_a_deviation_stale(tmp_path):
    path = with_lookup(tmp_path)
    (tmp_path / "predictions.csv").unlink()
    (tmp_path / "model.onnx").unlink()
    evidence_gen.review.freeze(by="Author", project=path)
    assert evidence_gen.plan(path, "training", tmp_path / "plan.csv").rows
    with_lookup(tmp_path)
    for check in ("cell-performance/test/error", "representativeness/training/h"):
        evidence_gen.review.deviate(check, reason="Accepted for now.", by="Author", approver="Head", project=path)
    results = evidence_gen.assess(with_lookup(tmp_path, shift=0.5))
    assert [each.record.subject for each in results.stale_records] == ["cell-performance/test/error"]
    assert not results.cautions


def test_a_robustness_set_is_shown_whole_and_may_lack_predictions(tmp_path):
    storm = fleet(30, 3, 900).eval("h = h + 50")
    others = {"storm": storm, "icing": storm.drop(columns="guess")}
    results = assess(tmp_path, fleet(), others=others, keys={name: {"role": "robustness"} for name in others})
    assert results.datasets["storm"].performance["error"].estimate == pytest.approx(
        (storm.guess - storm.truth).abs().mean()
    )
    assert results.datasets["icing"].performance["error"].estimate is None
    assert "performance/storm/error" not in results.check


def with_lookup(folder, shift=0.0, limit=2, weights=b"\0\1"):
    table, training = fleet(), fleet(seed=1, first=300)
    table.loc[table.h > 75, "guess"] += 5 + shift
    predictions = pd.concat([table, fleet(1, first=999)]).sample(frac=1, random_state=0)
    write_csv(folder / "predictions.csv", {name: predictions[name] for name in ("flight", "step", "guess")})
    (folder / "model.onnx").write_bytes(weights)
    return project(
        folder,
        table.drop(columns="guess"),
        ERROR | {"value": "abs(model.guess - truth)", "at_most": limit},
        {"training": training[training.h > 25].drop(columns="guess")},
        lookups={"model": {"file": "predictions.csv", "key": ["flight", "step"]}},
        document={"model": {"name": "Estimator <4>", "file": "model.onnx"}},
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"shift": 0.5}, "Predictions of model: predictions.csv has changed"),
        ({"limit": 2.5}, "The limit at_most on the model's error was loosened from 2 to 2.5"),
        ({"weights": b"\0\2"}, "The model's file has changed"),
    ],
)
def test_a_change_to_the_model_shows_in_diff_and_leaves_records_on_the_data_current(tmp_path, change, said):
    before = evidence_gen.assess(with_lookup(tmp_path))
    after = evidence_gen.assess(with_lookup(tmp_path, **change))
    assert any(said in each.text for each in evidence_gen.diff(before, after))
    moved = {name for name, check in after.check.items() if check.fingerprint != before.check[name].fingerprint}
    assert moved == {"performance/test/error", "cell-performance/test/error"}
    for item in ("LM-09(a)", "LM-09(b)", "LM-13(a)", "LM-16(a)", "DM-08(b)"):
        assert after.item[item].fingerprint != before.item[item].fingerprint


def test_the_build_has_the_chapter_and_every_cell_and_verifies(tmp_path):
    run("build", with_lookup(tmp_path), "--format", "html", "--out", tmp_path / "build")
    result = read_results(tmp_path / "build")["datasets"]["test"]["performance"]["error"]
    assert "10 of 3,010 rows in the lookup model match no row" in result["finding"]
    with (tmp_path / "build/performance.csv").open(encoding="utf-8-sig") as file:
        cells = [row for row in csv.DictReader(file) if row["kind"] == "cell"]
    assert [row["state"] for row in cells] == 6 * ["within"] + 2 * ["beyond"]
    page = (tmp_path / "build/dossier.html").read_text(encoding="utf-8")
    assert "Estimator &lt;4&gt;" in page
    assert "There, the model" in page
    assert "Beyond the limit" in page
    assert run("verify", tmp_path / "build").returncode == 0


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"value": "guess"}, "needs either `at_most` or `at_least`"),
        (ERROR | {"datasets": "tset"}, "Did you mean 'test'"),
        (ERROR | {"value": "'high'"}, "where a number is needed"),
        (ERROR | {"value": "gues"}, "gues"),
        ({"value": "guess > truth", "at_most": 1}, "its limit must be below 100%"),
        ({"value": "guess > truth", "at_most": "5%", "per_cell": 10}, "its limit must be below 100%"),
        ({"value": "guess > truth", "at_least": 99}, "its limit must be below 100%"),
    ],
)
def test_mistakes_are_named(tmp_path, entry, said):
    with pytest.raises(evidence_gen.EvidenceError, match=said):
        assess(tmp_path, fleet(5), entry)


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        (np.arange(3000) % 125, "The labels are numbers from 0 to 124, with a mean of 62."),
        (np.arange(3000) / 8 - 10, "The labels are numbers from −10 to 364.9, with a mean of 177.4."),
        (np.arange(3000) % 3, "The rarest of 3 classes"),
    ],
)
def test_a_numeric_label_is_summarised_as_a_number(tmp_path, labels, said):
    results = assess(tmp_path, fleet().assign(life=labels), keys={"test": {"label": "life"}})
    assert said in results.check["labels/test"].finding
