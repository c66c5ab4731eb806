"""Derived columns, lookups, filters and `when` in whole projects, against pandas. The data is simulated."""

import html
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT, edit_project, read_csv, read_results, run, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.odd.domain import Domain

EXAMPLE = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/odd.md").read_text(encoding="utf-8"), re.DOTALL)[0]
ELEVATIONS = {"LFPG": 392, "LFPO": 291}


def raw_flights(rows=1200):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "flight": np.arange(rows) // 4,
            "split": np.where(np.arange(rows) // 4 % 3, "train", "test"),
            "timestamp": pd.to_datetime(1_635_600_000 + random.integers(0, 200_000, rows), unit="s", utc=True),
            "airport": random.choice(["LFPG", "lfpo", "EDDF"], rows, p=[0.5, 0.45, 0.05]),
            "altitude": random.uniform(500, 39000, rows).round(1),
            "groundspeed": random.uniform(100, 500, rows).round(1),
            "vertical_rate": random.uniform(-2500, 2500, rows).round(),
            "onground": pd.array(random.choice([True, False, None], rows, p=[0.1, 0.85, 0.05]), "boolean"),
        }
    )
    frame.loc[::50, "vertical_rate"] = np.nan
    return frame


def example(folder, frame=None, file="flights.csv"):
    frame = raw_flights() if frame is None else frame
    frame.to_csv(folder / file, index=False) if file.endswith("csv") else frame.to_parquet(folder / file)
    write_csv(folder / "airports.csv", {"airport": list(ELEVATIONS), "elevation": list(ELEVATIONS.values())})
    (folder / "evidence.yaml").write_text(EXAMPLE.replace("flights.csv", file))
    return folder / "evidence.yaml"


@pytest.mark.requirement(id="TR-14")
@pytest.mark.parametrize("times", ["iso", "mixed", "epoch", "parquet"])
def test_the_manuals_example_counts_what_pandas_counts(tmp_path, times):
    frame = raw_flights()
    written = {
        "epoch": frame.timestamp.map(pd.Timestamp.timestamp),
        "mixed": [each.isoformat()[: 19 if at % 2 else None] for at, each in enumerate(frame.timestamp)],
    }.get(times, frame.timestamp)
    file = "flights.parquet" if times == "parquet" else "flights.csv"
    test = evidence_gen.assess(example(tmp_path, frame.assign(timestamp=written), file)).datasets["test"]

    passes = ~frame.onground & (frame.split == "test")
    kept = frame[passes.fillna(False)]
    assert (test.rows, test.filtered, test.filtered_missing) == (len(kept), len(frame) - len(kept), passes.isna().sum())
    local = kept.timestamp.dt.tz_convert("Europe/Paris").dt
    kept = kept.assign(
        height=kept.altitude - kept.airport.str.upper().map(ELEVATIONS),
        path_angle=np.degrees(np.arctan2(kept.vertical_rate / 60, kept.groundspeed * 1.68781)),
        local_hour=(local.hour * 3600 + local.minute * 60 + local.second) / 3600,
    )
    excluded = (kept.height < 10000) & (kept.groundspeed > 300)
    assert test.in_exclusion == [excluded.sum()]
    inside = kept[~excluded]
    for name in ("height", "path_angle", "local_hour"):
        result = test.parameters[name]
        assert list(result.counts) == np.histogram(inside[name].dropna(), result.edges)[0].tolist(), name
        assert result.missing == kept[name].isna().sum()
    rate = inside.vertical_rate
    assert list(test.parameters["phase"].counts) == [(rate > 300).sum(), (rate.abs() <= 300).sum(), (rate < -300).sum()]


def required(path, *names):
    return Domain.of(evidence_gen.load_project(path)).required(names)


def test_impossible_cells_are_not_required(tmp_path):
    path = example(tmp_path)
    climb, level, descent = required(path, "phase", "path_angle").tolist()  # 300 ft/min at 100 kt is 1.7°
    assert level == [False] * 4 + [True] * 2 + [False] * 4
    assert climb == descent[::-1] == [False] * 5 + [True] * 5
    # The cells are 4,000 ft by 40 kt. Those from 300 kt up touch the ODD only at their edge.
    assert np.argwhere(~required(path, "height", "groundspeed")).tolist() == [
        [h, v] for h in (0, 1) for v in range(5, 10)
    ]
    assert required(path, "local_hour", "phase").all()


@pytest.mark.parametrize(
    ("expression", "parameter"),
    [
        ("x + y", {"range": [0, 20]}),
        ("max(x - 5, 0)", {"range": [0, 5]}),
        ("floor(x)", {"range": [0, 9], "resolution": 1}),
        ("x * 72 - y", {"range": [0, 360], "circular": True}),
        ("x > 3", {"categories": ["false", "true"]}),
        ("floor(x / 4)", {"categories": [2, 0, 1]}),
        ("where(x > 5, sky, 'fog')", {"categories": ["fog", "clear", "rain"]}),
    ],
)
def test_the_required_cells_are_those_that_dense_data_fills(tmp_path, expression, parameter):
    random = np.random.default_rng(0)
    data = {name: random.uniform(0, 10, 20000) for name in "xy"} | {"sky": random.choice(["clear", "rain"], 20000)}
    odd = {"x": {"range": [0, 10]}, "z": parameter, "y": {"range": [0, 10]}, "sky": {"categories": ["clear", "rain"]}}
    exclusions = [{"when": "sky == 'rain' and y >= 7"}, {"when": "sky in ['rain'] and 6 <= y < 7"}]
    path = write_project(tmp_path, odd, {"test": data}, derived={"z": expression}, exclusions=exclusions)
    results = evidence_gen.assess(path)
    domain = Domain.of(results.project)
    for names, counts in domain.split(results.measurements.datasets["test"].tally.cells):
        assert domain.required(names)[counts > 0].all(), names
        if names in (("x", "z"), ("y", "sky")):
            assert (domain.required(names) == (counts > 0)).all(), names


def test_dropped_rows_do_not_leak_and_examples_point_at_the_files_row(tmp_path):
    data = {"training": {"n": [1, 2, 3], "x": [1, 2, 3]}, "test": {"n": [10, 20, 70, 30], "x": [9, 9, 4, 5]}}
    sets = {"training": {"id": "n"}, "test": {"id": "tenth", "group": "tenth", "where": "x < 9"}}
    sets["training"]["group"] = "n"
    measured = evidence_gen.assess(
        write_project(tmp_path, {"x": uniform(0, 10)}, data, sets, derived={"tenth": "n / 10"})
    ).measurements
    assert [(leak.identity, leak.row) for leak in measured.overlap.rows.examples] == [("tenth = 3", 4)]
    assert measured.datasets["test"].groups == 2


def test_names_mean_parameters_in_the_odds_unit_and_a_reference_is_filtered(tmp_path):
    write_csv(tmp_path / "fleet.csv", {"ready": [1, 3, 3, 3], "use": ["yes", "no", "yes", ""]})
    target = {"distribution": "empirical", "files": "fleet.csv", "where": "use", "columns": {"twice": "ready"}}
    odd = {"h": {"range": [0, 5000], "unit": "m"}, "twice": {"range": [0, 4], "bins": 2, "target": target}}
    data = {"test": {"h [km]": [1, 2, 3], "v": [0.5, 1.5, 1.5], "w": ["a", "b", "c"]}}
    derived = {"v": "v * 2", "twice": "v"}
    sets = {"test": {"where": "h > 1500 and w != 'A '"}}
    results = evidence_gen.assess(write_project(tmp_path, odd, data, sets, derived=derived))
    assert list(results.datasets["test"].parameters["twice"].counts) == [0, 2]
    reference = results.measurements.references["twice"].tally
    assert (reference.rows, reference.filtered, reference.filtered_missing) == (2, 2, 1)


def test_a_filter_may_drop_every_row(tmp_path):
    path = write_project(tmp_path, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}}, {"test": {"where": "x > 5"}})
    results = evidence_gen.assess(path)
    assert (results.datasets["test"].rows, results.datasets["test"].filtered) == (0, 2)
    assert results.check["representativeness/test/x"].status != "met"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("height < 10000 and", "min(height, 1) < 1 and", "a comma cuts"),
        ("height < 10000 and", "phase == 'clim' and", "Did you mean 'climb'"),
        ("altitude - airports", "path_angle + height2\n  height2: height - airports", "circle"),
        ("altitude - airports", "altitude - airport", "line 5: derived.height has a mistake at character 12"),
        ("altitude - airports", "altitud - airports", "'altitud' is used at character 1"),
        ("vertical_rate / 60", "vertical_rat / 60", "Did you mean 'vertical_rate'"),
        ("height < 10000 and", "phase == climb and", "Put a category in quotes: 'climb'"),
        ("{when: height", "{where: height", "goes under `when`"),
        ("datasets:", "scenarios: {low: {when: height < 5 ft}}\ndatasets:", "scenarios.low.when has a mistake"),
        ("'climb', where", "'clmb', where", "check `derived`"),
        ("airports.elevation", "airports.elev", "airports.csv.*there is no column 'elev'"),
        ("altitude - airports.elevation", "phase", "gives text"),
        ("hour(timestamp,", "hour(split,", "'test' is not a time|'train' is not a time"),
        ("not onground", "not airport", "is not true or false"),
        ("range: [0, 24], circular: true", "range: [0, 48]", "cannot occur"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, words):
    path = example(tmp_path, raw_flights(20))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(evidence_gen.EvidenceError, match=words):
        evidence_gen.assess(path)


def test_a_filter_that_drops_every_row_is_named(tmp_path):
    path = write_project(tmp_path, {"x": uniform(0, 1)}, {"test": {"x": [0.1, 0.2]}}, {"test": {"where": "x > 5"}})
    assert "its filter drops all 2." in evidence_gen.assess(path).check["outside/test"].finding


def test_a_repeated_key_is_refused(tmp_path):
    path = example(tmp_path, raw_flights(20))
    (tmp_path / "airports.csv").write_text("airport,elevation\nLFPG,1\nlfpg ,2\n")
    with pytest.raises(evidence_gen.EvidenceError, match="rows 1 and 2 have the same key"):
        evidence_gen.assess(path)


def test_a_lookup_has_several_keys_and_text(tmp_path):
    write_csv(tmp_path / "runways.csv", {"airport": ["A", "A", "B"], "runway": ["09", "27", "09"], "surface": "xyy"})
    data = {"test": {"airport": ["A", "A", "B", "B", ""], "runway": [9, 27, 9, 27, 9]}}
    lookups = {"runways": {"file": "runways.csv", "key": ["airport", "runway"]}}
    path = write_project(tmp_path, {"runways.surface": {"categories": ["x", "y"]}}, data, lookups=lookups)
    result = evidence_gen.assess(path).datasets["test"].parameters["runways.surface"]
    assert (list(result.counts), result.missing) == ([1, 2], 2)


def test_any_change_shows_in_diff_and_moves_the_fingerprints(tmp_path):
    path = example(tmp_path, raw_flights(200))
    before = evidence_gen.assess(path)
    for old, new in [("/ 60", "/ 60.0"), ("== 'test'", "== 'TEST'"), ("< 10000", "< 1e4")]:
        path.write_text(EXAMPLE.replace(old, new))  # no count moves
        after = evidence_gen.assess(path)
        assert any(new in change.text and change.loosens for change in evidence_gen.diff(before, after))
        for check in ("representativeness/test/path_angle", "completeness/test", "sampling/test"):
            assert before.check[check].fingerprint != after.check[check].fingerprint
        prints = [
            {check.parameter: check.fingerprint for check in each.checks if check.kind == "target"}
            for each in (before, after)
        ]
        assert [name for name in prints[0] if prints[0][name] != prints[1][name]] == (
            ["path_angle"] if old == "/ 60" else []
        )


def test_the_dossier_and_verify_account_for_filters_and_lookups(tmp_path):
    path = example(tmp_path, raw_flights(200))
    run("build", path, "--format", "html", "--out", tmp_path / "out")
    before = read_results(tmp_path / "out")["datasets"]["test"]
    page = html.unescape(next((tmp_path / "out").glob("*.html")).read_text(encoding="utf-8"))
    assert all(text in page for text in ("altitude - airports.elevation", "split == 'test'", "airports.csv"))
    assert before["rows"] + before["filtered"] == 200
    assert evidence_gen.verify(tmp_path / "out", project=path) == []
    (tmp_path / "airports.csv").write_text("airport,elevation\nLFPG,392\n")
    assert "airports has changed (airports.csv" in evidence_gen.verify(tmp_path / "out", project=path)[0]
    after = evidence_gen.assess(path)  # not from the cache
    assert after.datasets["test"].parameters["height"].missing > before["parameters"]["height"]["missing"]
    assert any("The lookup airports" in change.text for change in evidence_gen.diff(tmp_path / "out", after))


def test_reshape_and_plan_keep_out_of_a_when(tmp_path):
    odd = {name: uniform(0, 1, bins=10, cells=4) for name in "xy"}
    for parameter in odd.values():
        parameter["target"]["reshape"] = True
    data = {"test": {"x": [0.1], "y": [0.1], "z": [0]}}
    path = write_project(tmp_path, odd, data, derived={"r": "hypot(x, y)"}, exclusions=[{"when": "r > 1"}])
    domain, edges = Domain.of(evidence_gen.load_project(path)), np.linspace(0, 1, 11)
    areas = np.diff(edges * np.sqrt(1 - edges**2) + np.arcsin(edges)) * 2 / np.pi
    np.testing.assert_allclose(domain.axes["x"].bins.total(domain.mass("x")), areas, atol=1e-3)
    assert run("plan", path, "--out", tmp_path / "plan.csv").returncode == 0
    radii = [np.hypot(float(row["x"]), float(row["y"])) for row in read_csv(tmp_path / "plan.csv")]
    assert len(radii) > 10
    assert max(radii) <= 1

    edit_project(path, lambda project: project["exclusions"].append({"when": "z > 1"}))
    run("plan", path, "--out", tmp_path / "plan.csv")
    assert max(float(row["z"]) for row in read_csv(tmp_path / "plan.csv")) <= 1


@pytest.mark.parametrize(("training", "independent"), [("n < 300", True), ("n < 301", False), ("n >= 300", False)])
def test_one_file_feeds_sets_that_are_independent_only_if_their_rows_differ(tmp_path, training, independent):
    write_csv(tmp_path / "all.csv", {"n": np.arange(600), "x": np.random.default_rng(0).uniform(0, 10, 600)})
    filters = {"training": training, "test": "n >= 300"}
    sets = {name: {"files": "all.csv", "id": "n", "group": "n", "where": where} for name, where in filters.items()}
    results = evidence_gen.assess(write_project(tmp_path, {"x": uniform(0, 10)}, datasets=sets))
    assert results.independence.status == ("met" if independent else "not-met")


def test_no_value_is_held_into_the_next_derived_group(tmp_path):
    sets = {"test": {"group": "flight", "csv": {"hold": 5}}}
    data = {"test": {"leg": [1, 1, 2, 2], "x": [3, "", "", 4]}}
    path = write_project(tmp_path, {"x": uniform(0, 10)}, data, sets, derived={"flight": "leg * 10"})
    assert evidence_gen.assess(path).datasets["test"].parameters["x"].missing == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: project.update(derived={"h": "h + 0"}),
        lambda project: project["datasets"]["test"].update(where="true"),
    ],
    ids=["derived", "filter"],
)
def test_a_record_of_format_1_goes_stale_with_an_expression_that_moves_no_count(tmp_path, edit):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "copy")
    edit_project(folder / "evidence.yaml", edit)
    stale = {traced.record.subject for traced in evidence_gen.assess(folder).records if traced.stale}
    assert {"representativeness/test/h", "completeness/test"} <= stale


def test_a_lookup_that_changes_after_the_freeze_is_reported(tmp_path):
    path = example(tmp_path, raw_flights(20))
    assert run("review", "freeze", "--by", "A. Tester", "--text", "Agreed.", cwd=tmp_path).returncode == 0
    (tmp_path / "airports.csv").write_text("airport,elevation\nLFPG,392\n")
    (change,) = evidence_gen.assess(path).freezes[0].changes
    assert "The lookup airports has changed" in change.text


def test_a_lookup_can_translate_the_column_that_is_its_key(tmp_path):
    write_csv(tmp_path / "codes.csv", {"sky": ["RA", "SKC"], "word": ["rain", "clear"]})
    top = {"derived": {"sky": "codes.word"}, "lookups": {"codes": {"file": "codes.csv", "key": "sky"}}}
    path = write_project(
        tmp_path, {"sky": {"categories": ["clear", "rain"]}}, {"test": {"sky": ["RA", "RA", "SKC"]}}, **top
    )
    assert list(evidence_gen.assess(path).datasets["test"].parameters["sky"].counts) == [1, 2]
