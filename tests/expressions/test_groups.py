"""The functions over a group, against pandas. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from support import read_csv, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common.serialising import compact
from evidence_gen.data import blocks

LIFE = {"rul": "group_max(cycle) - cycle"}
IN_PANDAS = {
    "group_max(x) - x": lambda rows, by: by.x.transform("max") - rows.x,
    "group_min(x * 2)": lambda rows, by: by.x.transform("min") * 2,
    "group_mean(x)": lambda rows, by: by.x.transform("mean"),
    "group_count()": lambda rows, by: by.x.transform("size"),
    "group_mean(phase == 'climb')": lambda rows, by: by.phase.transform(lambda own: (own.dropna() == "climb").mean()),
    "previous(x)": lambda rows, by: by.x.shift(),
    "previous(previous(x))": lambda rows, by: by.x.shift(2),
    "group_max(x - previous(x))": lambda rows, by: by.x.transform(lambda own: own.diff().max()),
    "previous(x - group_mean(x))": lambda rows, by: by.x.shift() - by.x.transform("mean"),
    "time(t) - time(previous(t))": lambda rows, by: by.t.diff().dt.total_seconds(),
    "time(t) - time(group_min(t))": lambda rows, by: (rows.t - by.t.transform("min")).dt.total_seconds(),
    "previous(phase) == 'climb'": lambda rows, by: by.phase.shift().map({"climb": 1, "level": 0}),
}


def random_rows(random, rows=600):
    flights = random.integers(0, random.choice([3, 40, 400]), rows)
    frame = pd.DataFrame(
        {
            "tail": np.array(["F-A", "F-B"])[flights % 2],
            "flight": pd.array(flights // 2, "Int64"),
            "x": random.uniform(0, 10, rows).round(3),
            "t": pd.to_datetime(1_700_000_000 + np.cumsum(random.integers(1, 9, rows)), unit="s"),
            "phase": random.choice(["climb", "level", None], rows, p=[0.5, 0.4, 0.1]),
            "keep": random.random(rows) < 0.8,
        }
    )
    frame.loc[random.random(rows) < 0.15, "x"] = np.nan
    frame.loc[random.random(rows) < 0.02, "flight"] = None
    return frame.sort_values(["tail", "flight"], ignore_index=True) if random.random() < 0.3 else frame


@pytest.mark.parametrize("seed", range(6))
def test_each_row_has_the_value_that_pandas_gives(tmp_path, monkeypatch, seed):
    """Flights take turns, and span blocks and files of two formats. `where` drops rows only afterwards."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 9000)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 70)
    frame = random_rows(random := np.random.default_rng(seed))
    grouped, agreeing = frame.dropna(subset="flight"), []
    for at, (text, compute) in enumerate(IN_PANDAS.items()):
        frame[f"e{at}"] = compute(grouped, grouped.groupby(["tail", "flight"])).astype(float)
        agreeing.append(f"where(missing(e{at} + 0), missing(({text}) + 0), abs(({text}) - e{at}) < 1e-9)")
    first, second = sorted(random.integers(0, len(frame), 2))
    frame[:first].to_csv(tmp_path / "a.csv", index=False)
    frame[:0].to_csv(tmp_path / "b.csv", index=False)
    frame[first:second].to_parquet(tmp_path / "c.parquet")
    frame[second:].to_csv(tmp_path / "d.csv", index=False)
    dataset = {"files": ["a.csv", "b.csv", "c.parquet", "d.csv"], "group": ["tail", "flight"], "where": "keep"}
    odd = {"agreeing": {"range": [0, 20], "edges": [0, len(agreeing), 20]}, "below_top": uniform(0, 10, bins=7)}
    derived = {"agreeing": " + ".join(agreeing), "below_top": next(iter(IN_PANDAS))}
    path = write_project(tmp_path, odd, datasets={"test": dataset}, derived=derived)
    found = evidence_gen.assess(path, cache=False).datasets["test"].parameters
    assert found["agreeing"].counts == [0, frame.keep.sum()]
    assert found["below_top"].counts == np.histogram(frame.e0[frame.keep].dropna(), 7, (0, 10))[0].tolist()


def engines(folder, derived=LIFE, odd=None, top=None, **dataset):
    """Engine 1 runs for six cycles over two files, and engine 2 for two."""
    write_csv(folder / "a.csv", {"unit": [1, 1, 1, 2, 2], "cycle": [1, 2, 3, 1, 2], "h [m]": [0.1] * 5})
    write_csv(folder / "b.csv", {"unit": [1, 1, 1], "cycle": [4, 5, 6], "h [m]": [0.1] * 3})
    datasets = {"test": {"files": ["a.csv", "b.csv"], "group": "unit"} | dataset}
    odd = odd or {"rul": uniform(0, 10, bins=10)}
    return write_project(folder, odd, datasets=datasets, derived=derived, **top or {})


def lives(project, **options):
    return evidence_gen.assess(project, **options).datasets["test"].parameters["rul"].counts


def test_the_cache_follows_the_other_files_of_a_flight(tmp_path):
    path = engines(tmp_path)
    assert lives(path) == [2, 2, 1, 1, 1, 1, 0, 0, 0, 0]
    assert compact(evidence_gen.assess(path)) == compact(evidence_gen.assess(path, cache=False))
    write_csv(tmp_path / "b.csv", {"unit": [1], "cycle": [9], "h [m]": [0.1]})
    assert lives(path) == [2, 1, 0, 0, 0, 0, 1, 1, 1, 0]
    path = engines(tmp_path, {"rul": "cycle - previous(cycle)"})
    assert lives(path) == [0, 6, 0, 0, 0, 0, 0, 0, 0, 0]
    write_csv(tmp_path / "a.csv", {"unit": [1], "cycle": [1], "h [m]": [0.1]})
    assert lives(path) == [0, 2, 0, 1, 0, 0, 0, 0, 0, 0]


def test_tables_in_memory_and_a_group_to_each_file(tmp_path):
    table = pd.DataFrame({"unit": [1, 2, 1], "cycle": [1, 1, 4]})
    assert lives(engines(tmp_path), tables={"test": table})[:4] == [2, 0, 0, 1]
    assert lives(engines(tmp_path, group={"per": "file"}))[:4] == [2, 3, 3, 0]


def test_conditions_can_use_the_group(tmp_path):
    assert lives(engines(tmp_path, where="group_count() > 2 and rul < 3"))[:4] == [1, 1, 1, 0]
    assert sum(lives(engines(tmp_path, where="h == group_mean(h)"))) == 8  # six times 0.1 is not 0.6
    odd = {"rul": uniform(0, 10, bins=10), "cycle": uniform(0, 10)}
    top = {
        "exclusions": [{"when": "cycle == group_min(cycle)", "rationale": "Run-in"}],
        "requirements": [{"id": "R-1", "item": "DA-04(a)", "text": "Runs are long.", "rule": "group_count() > 2"}],
    }
    results = evidence_gen.assess(engines(tmp_path, odd=odd, top=top))
    assert results.datasets["test"].in_exclusion == [2]
    assert [check.status for check in results.checks if "R-1" in check.id] == ["not-met"]
    assert "group_count() = 2" in compact(results).decode()


@pytest.mark.parametrize(
    ("text", "dataset", "message"),
    [
        ("group_max(cycle)", {"group": []}, r"group_max\(cycle\) needs a `group`"),
        ("group_max(cycle)", {"group": "rul"}, "cannot define the `group` that it works on"),
        ("group_count(cycle)", {}, "group_count takes 0, not 1 arguments"),
        ("group_max('a')", {}, "this is text, where a number is needed"),
        ("group_max(h)", {}, "is in 'm', but the parameter 'rul' needs 'ft'"),
        ("h - previous(h)", {}, "is in 'm', but the parameter 'rul' needs 'ft'"),
    ],
)
def test_mistakes_are_named(tmp_path, text, dataset, message):
    with pytest.raises(evidence_gen.EvidenceError, match=message):
        lives(engines(tmp_path, {"rul": text}, {"rul": uniform(0, 10, unit="ft")}, **dataset))


def test_sets_that_number_their_own_groups_in_one_file_are_not_mixed(tmp_path):
    write_csv(tmp_path / "all.csv", {"part": ["a", "b"], "unit": [1, 1], "cycle": [9, 1]})
    own = {"files": "all.csv", "group": "unit", "numbering": "own"}
    datasets = {"training": own | {"where": "part == 'a'"}, "test": own | {"where": "part == 'b'"}}
    with pytest.raises(evidence_gen.EvidenceError, match="each number their own groups"):
        lives(write_project(tmp_path, {"rul": uniform(0, 10)}, datasets=datasets, derived=LIFE))


def test_a_plan_asks_for_such_a_parameter_and_refuses_such_a_condition(tmp_path):
    plan = evidence_gen.plan(engines(tmp_path), "test", tmp_path / "plan.csv")
    assert any(note.startswith("The plan cannot work out rul") for note in plan.notes)
    assert max(float(row["rul"]) for row in read_csv(plan.path)) > 9
    with pytest.raises(evidence_gen.EvidenceError, match=r"cannot meet a condition on group_count\(\)"):
        evidence_gen.plan(engines(tmp_path, where="group_count() > 2"), "test", tmp_path / "plan.csv")
