"""The examples on public data count what pandas counts."""

import runpy
import shutil

import numpy as np
import pandas as pd
from support import ROOT

import evidence_gen

EDGES = {
    "altitude": [-500, 2500, 5500, 10000, 15500, 25500, 41000],
    "groundspeed": [100, 180, 240, 300, 380, 550],
    "local_hour": [14, 15, 16, 17],
}
PATH_ANGLES = {"climb": [0.5, 2, 4, 6, 8, 16], "level": [-2, -0.2, 0.2, 2], "descent": [-8, -4, -3, -2, -0.5]}


def copy_example(name, folder):
    (folder / "data").mkdir()
    return shutil.copy(ROOT / "examples" / name / "evidence.yaml", folder)


def test_adsb(tmp_path, public_data):
    frame = pd.read_parquet(public_data / "adsb" / "paris.parquet")
    project = copy_example("adsb", tmp_path)
    as_published = frame.rename(columns={"flight": "callsign", "airframe": "icao24"})
    as_published["timestamp"] = frame.timestamp.dt.as_unit("ms").astype("int64")
    as_published.to_json(
        tmp_path / "data" / "quickstart.json.gz", orient="records", compression={"method": "gzip", "compresslevel": 1}
    )
    results = evidence_gen.assess(project, cache=False)

    paris, rate = frame.timestamp.dt.tz_convert("Europe/Paris").dt, frame.vertical_rate
    frame["local_hour"] = paris.hour + paris.minute / 60 + paris.second / 3600
    frame["phase"] = np.select([rate > 300, rate < -300, rate.notna()], ["climb", "descent", "level"], "")
    frame["angle"] = np.degrees(np.arctan2(rate / 60, frame.groundspeed * 1.68781))
    outside = (frame.altitude < 10000) & (frame.groundspeed > 300)
    for name, edges in EDGES.items():
        outside |= (frame[name] < edges[0]) | (frame[name] > edges[-1])
    for phase, edges in PATH_ANGLES.items():
        outside |= (frame.phase == phase) & ((frame.angle < edges[0]) | (frame.angle > edges[-1]))
    kept = {
        "training": ~frame.onground & (frame.local_hour < 15.5),
        "test": ~frame.onground & (frame.local_hour >= 15.5),
    }

    for name, rows in kept.items():
        found, inside = results.datasets[name], frame[rows & ~outside]
        assert (found.rows, found.filtered, found.outside) == (rows.sum(), (~rows).sum(), (rows & outside).sum())
        assert found.sampling.groups == inside.flight.nunique()
        assert found.parameters["phase"].counts == [(inside.phase == phase).sum() for phase in PATH_ANGLES]
        for parameter, edges in EDGES.items():
            assert found.parameters[parameter].counts == np.histogram(inside[parameter].dropna(), edges)[0].tolist()
        cases = [each.counts for key, each in found.parameters.items() if key.startswith("path_angle")][1:]
        assert cases == [
            np.histogram(inside.angle[inside.phase == phase], edges)[0].tolist() for phase, edges in PATH_ANGLES.items()
        ]
        steep, scenario = inside.query("altitude < 3000 and angle < -4.5"), found.scenarios["steep-low"]
        assert (scenario.rows, scenario.draws) == (len(steep), steep.flight.nunique())
    assert "local_hour needs rows in the bin 14 to 15 h" in results.datasets["test"].plan.obstacles[0]
    shared = set(frame.airframe[kept["training"]]) & set(frame.airframe[kept["test"]])
    assert results.measurements.pairs[0].disjoint[0].count == len(shared) > 0
    statuses = {
        "met": ["sampling/test", "representativeness/test/altitude", "scenario/test/steep-low"],
        "inconclusive": ["representativeness/test/phase"],
        "not-met": ["representativeness/test/path_angle", "representativeness/test/local_hour", "independence"],
    }
    for status, checks in statuses.items():
        assert {results.check[each].status for each in checks} == {status}


def test_lard(tmp_path, public_data):
    project = copy_example("lard", tmp_path)
    frames = {}
    for name, file, separator in (("training", "LARD_train.csv", ";"), ("test", "LARD_test_synth.csv", ",")):
        frames[name] = pd.read_csv(shutil.copy(public_data / "lard" / file, tmp_path / "data"), sep=separator)
    results = evidence_gen.assess(project, cache=False)
    for name, f in frames.items():
        width = np.maximum(np.hypot(f.x_B - f.x_A, f.y_B - f.y_A), np.hypot(f.x_D - f.x_C, f.y_D - f.y_C))
        found = results.datasets[name].parameters["runway_width"]
        assert np.allclose((found.minimum, found.maximum), (width.min(), width.max()))
    assert len(set(frames["training"].airport) & set(frames["test"].airport)) == 3
    assert "share 3 values of airport" in results.check["independence"].finding


def test_cmapss(tmp_path, public_data):
    project = copy_example("cmapss", tmp_path)
    published = shutil.copy(public_data / "cmapss" / "train_FD002.txt.gz", tmp_path / "data")
    evidence_gen.split(project, cache=False)
    runpy.run_path(ROOT / "examples/cmapss/train.py")["train"](tmp_path)
    results = evidence_gen.assess(project, cache=False)

    sets = pd.read_csv(tmp_path / "split.csv")
    assert sets["set"].value_counts().to_dict() == {"training": 182, "validation": 39, "test": 39}
    frame = pd.read_csv(published, sep=r"\s+", usecols=[0, 1, 2], names=["unit", "cycle", "altitude"])
    frame["rul"] = frame.groupby("unit").cycle.transform("max") - frame.cycle
    for name, rows in frame.merge(sets, validate="many_to_one").groupby("set"):
        found = results.datasets[name]
        assert found.parameters["rul"].counts == np.histogram(rows.rul, [0, 25, 50, 75, 100, 125, 400])[0].tolist()
        assert found.parameters["altitude"].counts == rows.groupby(rows.altitude.round()).size().tolist()
        assert found.scenarios["worn-at-take-off"].rows == len(rows.query("rul < 10 and altitude < 1"))
    tested = frame.merge(pd.read_csv(tmp_path / "data/predictions.csv"), on=["unit", "cycle"], suffixes=("", "_model"))
    errors, found = (tested.rul_model - tested.rul.clip(upper=125)).abs(), results.datasets["test"].performance["error"]
    assert np.allclose(found.bins["rul"].estimates, errors.groupby(tested.rul.clip(upper=125) // 25).mean())
    assert [check.id for check in results.gaps] == ["cell-performance/test/error"]  # 39 engines leave cells undecided
