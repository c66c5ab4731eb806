"""The discriminator, on simulated embeddings in real files."""

import json
import runpy

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from support import INDEPENDENT, ROOT, edit_project, read_results, run, uniform, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.scan.features import sample as feature_sample

CHECK = "high-dimensional/test"
GROUPED = {"group": "flight"}
CENTRES = np.random.default_rng(0).normal(0, 2, (5, 16))


def embeddings(seed, rows=1000):
    random = np.random.default_rng(seed)
    return (CENTRES[random.integers(5, size=rows)] + random.normal(size=(rows, 16))).astype(np.float32)


def table(vectors, seed, **more):
    heights = np.random.default_rng(seed).uniform(0, 100, len(vectors))
    return pa.table({"h": heights, "embedding": list(vectors), **more})


def project(folder, own, reference, test=None, fleet=None, **settings):
    """`own` and `reference` are vectors, or tables. The reference holds no parameter unless it is a table."""
    folder.mkdir(exist_ok=True)
    own = own if isinstance(own, pa.Table) else table(own, 1)
    reference = reference if isinstance(reference, pa.Table) else pa.table({"embedding": list(reference)})
    pyarrow.parquet.write_table(own, folder / "test.parquet")
    pyarrow.parquet.write_table(reference, folder / "fleet.parquet")
    fleet = {"files": "fleet.parquet"} | ({"independent": INDEPENDENT} if fleet is None else fleet)
    return write_project(
        folder,
        {"h": uniform(0, 100, bins=10)},
        datasets={"test": {"files": "test.parquet", **(test or {})}},
        high_dimensional={"features": "embedding", "reference": fleet, **settings},
    )


def check(*arguments, **keys):
    return evidence_gen.assess(project(*arguments, **keys)).check[CHECK]


def test_a_like_set_answers_the_item_and_is_verified_without_its_data(tmp_path):
    path = project(tmp_path, embeddings(1), embeddings(2))
    run("build", path, "--format", "html", "--out", tmp_path / "out")
    results = evidence_gen.assess(path)
    assert results.check[CHECK].status == results.item["DM-07-2(e)"].status == "met"
    assert "First component" in (tmp_path / "out" / "dossier.html").read_text(encoding="utf-8")
    stored = read_results(tmp_path / "out")["measurements"]["discriminations"]
    assert len(json.dumps(stored)) < 12_000
    pyarrow.parquet.write_table(pa.table({"embedding": list(embeddings(3))}), tmp_path / "fleet.parquet")
    assert "fleet.parquet has changed" in "".join(evidence_gen.verify(tmp_path / "out", project=path))
    (tmp_path / "fleet.parquet").unlink()
    assert evidence_gen.verify(tmp_path / "out") == []


def test_accuracy_is_near_that_of_the_best_classifier(tmp_path):
    random = np.random.default_rng(3)
    own, reference = random.normal(size=(2, 1000, 8))
    own[:, 5] += 2  # so the best accuracy is the normal distribution's value at 1
    results = evidence_gen.assess(project(tmp_path, own, reference))
    low, high = results.measurements.discriminations["test"].trials[0].interval(0.999)
    assert low < 0.8413 < high < 0.9
    assert results.check[CHECK].status == results.item["DM-07-2(e)"].status == "not-met"


@pytest.mark.parametrize(("rows", "status"), [(30, "inconclusive"), (100, "not-met")])
def test_a_missing_condition_is_named_by_its_rows(tmp_path, rows, status):
    reference = embeddings(2)
    special = np.random.default_rng(4).choice(1000, rows, replace=False)
    reference[special] = np.random.default_rng(5).normal(size=(rows, 16)) + 3
    results = evidence_gen.assess(project(tmp_path, embeddings(1), reference))
    assert (results.check[CHECK].status, "no near neighbour" in results.check[CHECK].finding) == (status, True)
    assert {place.row - 1 for place in results.measurements.discriminations["test"].least_covered} <= set(special)


@pytest.mark.parametrize("noise", [0, 0.01, 0.5])
def test_a_copy_of_the_reference_does_not_pass(tmp_path, noise):
    random, reference = np.random.default_rng(6), embeddings(2)
    own = np.concatenate([reference[:300] + noise * random.normal(size=(300, 16)), embeddings(1, 700)])
    found = check(tmp_path, random.permutation(own), reference)
    assert (found.status, "may hold copies" in found.finding) == ("inconclusive", True)


@pytest.mark.parametrize(("modes", "noise", "status"), [(5, 0, "inconclusive"), (200, 0.05, "not-met")])
def test_a_collapsed_set_does_not_pass(tmp_path, modes, noise, status):
    random = np.random.default_rng(7)
    own = embeddings(1, modes)[random.integers(modes, size=1000)] + noise * random.normal(size=(1000, 16))
    assert check(tmp_path, own, embeddings(2)).status == status


@pytest.mark.requirement(id="PE-17")
def test_a_classifier_that_misses_altered_data_settles_nothing(tmp_path):
    own, reference = np.random.default_rng(8).normal(size=(2, 400, 600))
    found = check(tmp_path, own, reference)
    assert (found.status, "reaches on altered data" in found.finding) == ("inconclusive", True)


def test_one_wild_row_hides_no_difference(tmp_path):
    own = embeddings(1) * 0.5
    own[0] = 1e30
    assert check(tmp_path, own, embeddings(2)).status == "not-met"


@pytest.mark.parametrize("change", ["shifted", "collapsed", "condition missing", "beside a large unit"])
def test_a_difference_with_little_of_the_variance_fails(tmp_path, change):
    random = np.random.default_rng(1)
    own, reference = random.normal(size=(2, 1000, 32))
    scales, turn = np.append(np.ones(31), 0.01), np.linalg.qr(random.normal(size=(32, 32)))[0]
    if change == "collapsed":
        own[:, -1] *= 0.05
    elif change == "condition missing":
        reference[random.random(1000) < 0.1, -1] += 8
    else:
        own[:, -1] += 4
    if change == "beside a large unit":
        scales, turn = np.append(1e5, np.ones(31)), np.eye(32)
    assert check(tmp_path, own * scales @ turn, reference * scales @ turn).status == "not-met"


def test_unstated_draws_planned_rows_and_missing_vectors_keep_it_from_passing(tmp_path):
    own, reference = embeddings(1), embeddings(2)
    gaps = table([None if at % 20 == 0 else row for at, row in enumerate(own)], 1)
    for words, found in {
        "In the reference: Nothing says": check(tmp_path, own, reference, fleet={}),
        "In this set: Nothing says": check(tmp_path, own, reference, test={"independent": None}),
        "from a plan": check(tmp_path, table(own, 1, evidence_gen_plan=["p"] * 1000), reference),
        "not finite in 50 of 1,000 rows": check(tmp_path, gaps, reference),
    }.items():
        assert (found.status, words in found.finding) == ("inconclusive", True)


def test_frames_of_flights_are_held_out_together(tmp_path):
    def flights(seed, first):
        frames = np.repeat(embeddings(seed, 40), 25, axis=0) + 0.05 * embeddings(seed + 10)
        return table(frames, seed, flight=first + np.arange(1000) // 25)

    grouped = {"group": "flight"}
    results = evidence_gen.assess(project(tmp_path, flights(1, 0), flights(2, 40), grouped, grouped))
    assert results.measurements.discriminations["test"].trials
    assert all(trial.interval(0.95)[0] < 0.5 for trial in results.measurements.discriminations["test"].trials)
    assert "weigh as 40 draws" in results.check[CHECK].finding
    assert "shares 5 groups" in check(tmp_path, flights(1, 0), flights(2, 35), grouped, grouped).finding


def test_a_sequence_refutes_independent_rows(tmp_path):
    steps = np.random.default_rng(9).normal(0, 0.1, (40, 25, 16)).cumsum(axis=1).reshape(-1, 16)
    found = check(tmp_path, np.repeat(embeddings(1, 40), 25, axis=0) + steps, embeddings(2))
    assert (found.status, "not independent" in found.finding) == ("inconclusive", True)


def test_without_a_reference_the_item_stays_with_the_applicant(tmp_path):
    path = project(tmp_path, embeddings(1), table(embeddings(2), 2))

    def change(content):
        content["datasets"]["training"] = content["high_dimensional"].pop("reference")

    edit_project(path, change)
    results = evidence_gen.assess(path)
    assert [each.id for each in results.checks if each.kind == "high-dimensional"] == [CHECK]
    assert (results.check[CHECK].status, results.item["DM-07-2(e)"].status) == ("met", "open")


def test_every_format_gives_the_same_counts(tmp_path, monkeypatch):
    import h5py
    import scipy.io

    monkeypatch.setattr(feature_sample, "SAMPLE_ROWS", 150)
    own = table(embeddings(1, 700), 1)
    path = project(tmp_path, own, embeddings(2, 700))
    expected = serialising.compact(evidence_gen.assess(path, cache=False).measurements.discriminations)
    arrays, rows = {"h": own["h"].to_numpy(), "embedding": embeddings(1, 700)}, own.to_pylist()
    np.savez(tmp_path / "test.npz", **arrays)
    scipy.io.savemat(tmp_path / "test.mat", arrays)
    with h5py.File(tmp_path / "test.h5", "w") as file:
        file.update(arrays)
    fixed = own.cast(pa.schema({"h": pa.float64(), "embedding": pa.list_(pa.float64(), 16)}))
    with pa.ipc.new_file(tmp_path / "test.arrow", fixed.schema) as writer:
        writer.write_table(fixed, max_chunksize=90)
    (tmp_path / "test.json").write_text(json.dumps(rows))
    (tmp_path / "test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "test.csv").write_text("h,embedding\n" + "".join(f'{row["h"]},"{row["embedding"]}"\n' for row in rows))
    np.save(tmp_path / "fleet.npy", embeddings(2, 700))
    edit_project(path, lambda content: content["high_dimensional"]["reference"].update(files="fleet.npy"))
    for suffix in ("npz", "mat", "h5", "arrow", "json", "jsonl", "csv"):
        edit_project(path, lambda content, suffix=suffix: content["datasets"]["test"].update(files=f"test.{suffix}"))
        assert serialising.compact(evidence_gen.assess(path, cache=False).measurements.discriminations) == expected
    for frame in (own, own.to_pandas()):
        results = evidence_gen.assess(evidence_gen.load_project(path).with_tables({"test": frame}), cache=False)
        assert serialising.compact(results.measurements.discriminations) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[1.0, 2.0], [1.0, 2.0, 3.0]], "have 2 numbers, and others 3"),
        ([[1.0, 2.0], [1.0, 3.0]], "have 2 numbers, and those of the reference 16"),
        ([1.0, 2.0], "holds single values"),
        ([["a", "b"], ["c", "d"]], "something other than lists of numbers"),
        (["[1,,2]", "[1,,3]"], "something other than lists of numbers"),
        ([[[1.0], [2.0]], [[1.0], [3.0]]], "something other than lists of numbers"),
        ([[0.0] * 20_000] * 2, "the limit is 16,384"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, cells, message):
    with pytest.raises(evidence_gen.EvidenceError, match=message):
        check(tmp_path, table(cells, 1), embeddings(2, 30))


def test_cache_cluster_and_threads_give_the_same_bytes(tmp_path):
    distributed = pytest.importorskip("distributed")
    path = project(tmp_path, np.tile(embeddings(1, 300), 8) + embeddings(3, 2400).reshape(300, -1), np.zeros((1, 2)))
    pyarrow.parquet.write_table(table(embeddings(2, 2400).reshape(300, -1), 2), tmp_path / "fleet.parquet")
    for threads in ("1", "2"):  # the second run reads the cache
        run("build", path, "--format", "html", "--out", tmp_path / threads, env={"OPENBLAS_NUM_THREADS": threads})
    assert (tmp_path / "1" / "results.json").read_bytes() == (tmp_path / "2" / "results.json").read_bytes()
    with distributed.LocalCluster(n_workers=1, protocol="tcp://", processes=False, dashboard_address=None) as cluster:
        results = evidence_gen.assess(path, scheduler=cluster.scheduler_address)
    assert serialising.plain(results.measurements) == read_results(tmp_path / "1")["measurements"]


@pytest.mark.parametrize(
    ("change", "flights", "wrong", "most"),
    [("equal", True, "not-met", 0), ("shifted", False, "met", 0.1), ("cut", True, "met", 0.1)],
)
def test_error_rates(change, flights, wrong, most):
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "discriminator.py"))
    scenario = benchmark["Scenario"](change, 100 if change == "equal" else 500, flights)
    assert benchmark["rates"](scenario, 20)[wrong] <= most


def in_flights(vectors, seed, frames=2):
    return table(vectors, seed, flight=10_000 * seed + np.arange(len(vectors)) // frames)


def test_two_numbers_on_a_ring_fail(tmp_path):
    own, reference = np.random.default_rng(10).normal(size=(2, 2000, 32))
    own[:, 7:9] *= 2**0.5 / np.linalg.norm(own[:, 7:9], axis=1, keepdims=True)  # with the same mean and covariance
    found = check(tmp_path, in_flights(own, 1), in_flights(reference, 2), GROUPED, GROUPED)
    assert (found.status, "The boosted classifier tells" in found.finding) == ("not-met", True)


@pytest.mark.parametrize("sampled", [500, 4096])
def test_the_order_numbers_and_files_of_flights_decide_nothing(tmp_path, monkeypatch, sampled):
    monkeypatch.setattr(feature_sample, "SAMPLE_ROWS", sampled)
    random = np.random.default_rng(11)
    centres = embeddings(1, 300) + np.linspace(0, 3000, 300)[:, np.newaxis]  # each flight is nearest to the next
    own = in_flights(np.repeat(centres, 4, axis=0) + random.normal(0, 0.1, (1200, 16)), 1, 4)
    path = project(tmp_path, own, in_flights(embeddings(2), 2), GROUPED, GROUPED)
    before = evidence_gen.assess(path, cache=False)
    moved = own.take((4 * random.permutation(300)[:, np.newaxis] + np.arange(4)).ravel())
    moved = moved.set_column(2, "flight", pa.array(np.arange(1200) // 4))
    for at in range(3):
        pyarrow.parquet.write_table(moved.slice(400 * at, 400), tmp_path / f"part{at}.parquet")
    edit_project(path, lambda content: content["datasets"]["test"].update(files="part*.parquet"))
    after = evidence_gen.assess(path, cache=False)
    one, other = (each.measurements.discriminations["test"] for each in (before, after))
    assert (one.trials, one.coverage, one.pairs) == (other.trials, other.coverage, other.pairs)
    assert before.check[CHECK].status == after.check[CHECK].status == "not-met"


@pytest.mark.parametrize("frames", [1, 10])
def test_equal_vectors_in_many_flights_are_sampled_one_by_one(tmp_path, monkeypatch, frames):
    monkeypatch.setattr(feature_sample, "SAMPLE_ROWS", 600)
    own = embeddings(1, 6000)
    own[np.random.default_rng(12).random(6000) < 0.5] = 0  # so the best accuracy is 75%
    results = evidence_gen.assess(project(tmp_path, in_flights(own, 1, frames), embeddings(2), GROUPED))
    assert 0.68 < results.measurements.discriminations["test"].trials[1].accuracy < 0.8


def test_too_few_flights_are_the_cause_unless_vectors_are_missing_too(tmp_path):
    own = embeddings(1, 120)
    assert check(tmp_path, in_flights(own, 1), embeddings(2), GROUPED).cause == "sampling/test"
    assert check(tmp_path, in_flights([*own[:100], *[None] * 20], 1), embeddings(2), GROUPED).cause is None
