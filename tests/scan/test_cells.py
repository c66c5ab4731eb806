"""Ids, categories, labels, lookups and expressions agree on which cells are equal, and on which are missing."""

import datetime as dt
import random
import uuid

import pyarrow as pa
import pytest
from support import uniform, write_csv, write_project

import evidence_gen

pytestmark = pytest.mark.filterwarnings("error")
X = uniform(0, 1, bins=2)
# Each list holds one value. Neighbours look alike, and are not equal.
LOOK_ALIKES = [
    *(["1,250"], ["1250", "1250.0"], ["1.25", "1.250"]),
    *(["4000e2", "4000E2"], ["400000", "4.0e5", "4e+5"]),
    *(["06:00-12:00"], ["06:00-09:00"], ["06:00", "06:00:00.0"], ["00:00"], ["t", "T"]),
    *([str(2**53)], [str(2**53 + 1)], [str(10**20 + 1), f"0{10**20 + 1}"]),
    *(["0", "-0", "-0.0", ".0"], ["0.3", str(0.1 + 0.2)], ["a1"], ["a01"], ["nano"]),
]


def spellings(seed):
    """Lists of the ways to write one value. Even seeds keep to ASCII and points, which ids read in a quicker way."""
    draw = random.Random(seed)
    values = []
    for whole in draw.sample(range(2000, 9000), 4):
        fraction, name, long = f"{whole}7", uuid.UUID(int=draw.getrandbits(128)), draw.uniform(10, 99)
        day = dt.datetime(2000, 1, 1, tzinfo=dt.UTC) + dt.timedelta(days=whole)
        moment, zone = day + dt.timedelta(seconds=whole + 0.25), dt.timezone(dt.timedelta(hours=draw.randint(-9, 9)))
        values += [
            [f"-{whole}", f" -0{whole} ", f"-{whole}.00", f"-{whole / 1000}e3", f"−{whole}"],
            [f"0.{fraction}", f".{fraction}", f"+0.{fraction}00", f"{fraction}e-5", f"0,{fraction}"],
            [repr(long), f"0{long!r}0", repr(long).replace(".", ",")],
            [f"run/{whole}.png", f" RUN\\{whole}.PNG"],
            [f"Straße é{whole}", f"STRASSE E\u0301{whole}"],
            [str(name), name.hex.upper(), f"{{{name}}}"],
            [f"{day:%F}", f"{day:%F} 00:00", f"{day:%FT%T}.000Z", day.astimezone(zone).isoformat()],
            [f"{moment:%F %T}.25", f"{moment:%FT%T},250 UTC", moment.astimezone(zone).isoformat()],
        ]
    values += LOOK_ALIKES
    if seed % 2 == 0:
        values = [[text for text in each if text.isascii() and "," not in text] for each in values]
    return [each for each in values if each]


def counts(results, name):
    return results.datasets["test"].parameters[name].counts


@pytest.mark.requirement(id="PE-06")
@pytest.mark.parametrize("seed", range(4))
def test_cells_are_equal_everywhere_or_nowhere(tmp_path, seed):
    draw, values = random.Random(seed), spellings(seed)
    known = draw.sample(values, len(values) // 2)
    listed = [draw.choice(each) for each in known]
    rows = [(text, each) for each in values for text in each]
    others = [draw.choice(draw.choice([each, draw.choice(values)])) for _, each in rows]
    equal = sum(other in each for other, (_, each) in zip(others, rows, strict=True))
    found = sum(map(len, known))

    write_csv(tmp_path / "table.csv", {"a": listed, "place": range(len(listed))})
    in_list = "a in [{}]".format(", ".join(f"'{text}'" for text in listed).replace("\\", "/"))
    tables = {
        "training": pa.table({"a": listed, "b": listed, "c": listed}),
        "test": pa.table({"a": [text for text, _ in rows], "b": others, "c": [text for text, _ in rows]}),
    }
    odd = {
        "c": {"categories": listed},
        "place": {"categories": list(range(len(listed)))},
        "same": {"categories": [0, 1]},
        "among": {"categories": [0, 1]},
    }
    project = write_project(
        tmp_path,
        odd,
        datasets={"training": {"id": "a"}, "test": {"id": "a", "label": "a"}},
        lookups={"table": {"file": "table.csv", "key": "a"}},
        derived={"place": "table.place", "same": "a == b", "among": in_list},
        criteria={"scope": "parameter", "completeness": {"strength": 1}},
    )
    results = evidence_gen.assess(project, tables=tables)
    assert results.independence.shared_rows == found
    assert counts(results, "c") == counts(results, "place") == [len(each) for each in known]
    assert counts(results, "same") == [len(rows) - equal, equal]
    assert counts(results, "among") == [len(rows) - found, found]
    assert f"{len(values)} classes" in results.check["labels/test"].finding


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        ([None, "", " ", "na", "N/A", "#n/a", "NULL", "NaN", "-nan", "+NAN", "-nan(ind)", "7"], 11),
        (["-999", "-999.0", " -0999", "-9.99e2", " m", "1e+20", "7"], 6),
        (["−999", "-999,0", "−nan", "7"], 3),
        ([-999, 7], 1),
        ([-999.0, float("nan"), 1e20, None, 7.0], 4),
    ],
)
def test_cells_are_missing_everywhere(tmp_path, cells, missing):
    write_csv(tmp_path / "table.csv", {"a": [7], "value": [0.5]})
    odd = {"c": {"categories": [7, "other"]}, "looked_up": X, "absent": {"categories": [0, 1]}}
    settings = {"group": "a", "label": "a", "csv": {"missing": [-999, "M", "1e20"]}}
    project = write_project(
        tmp_path,
        odd,
        datasets={"training": {"group": "a"}, "test": settings},
        lookups={"table": {"file": "table.csv", "key": "a"}},
        derived={"looked_up": "table.value", "absent": "missing(a)"},
    )
    tables = {"training": pa.table({"a": [8], "c": [7]}), "test": pa.table({"a": cells, "c": cells})}
    results = evidence_gen.assess(project, tables=tables)
    parameters = results.datasets["test"].parameters
    assert (parameters["c"].missing, parameters["c"].unknown, parameters["looked_up"].missing) == (missing, {}, missing)
    assert counts(results, "absent") == [1, missing]
    assert f"missing in {missing} of" in results.check["labels/test"].finding
    assert f"empty in {missing} row" in results.independence.finding


@pytest.mark.parametrize("kind", [pa.timestamp("ns"), pa.timestamp("s", "UTC"), pa.date32()], ids=str)
def test_a_timestamp_at_midnight_finds_its_date_in_a_lookup(tmp_path, kind):
    write_csv(tmp_path / "weather.csv", {"day": ["2026-03-01", "2026-03-02"], "cloud": [0.1, 0.9]})
    lookups = {"weather": {"file": "weather.csv", "key": "day"}}
    project = write_project(tmp_path, {"x": X}, datasets={"test": {}}, lookups=lookups, derived={"x": "weather.cloud"})
    days = pa.array([dt.datetime(2026, 3, day) for day in (1, 2, 2)]).cast(kind)
    assert counts(evidence_gen.assess(project, tables={"test": pa.table({"day": days})}), "x") == [1, 2]


def test_a_category_that_matches_exactly_comes_first(tmp_path):
    odd, data = {"x": {"categories": ["1.1", "1.10", "beta"]}}, {"test": {"x": ["1.1", "1.10", "1.10", "Beta"]}}
    assert counts(evidence_gen.assess(write_project(tmp_path, odd, data)), "x") == [1, 2, 1]
