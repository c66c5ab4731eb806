"""Simulated inputs for the benchmarks: python inputs.py FOLDER KIND-ROWS, such as gzip-2000000."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from writers import WRITERS

RANGES = {"rho": (0, 56000), "theta": (-180, 180), "psi": (-180, 180), "v_int": (845, 868), "tau": (0, 55)}
TARGET = {"distribution": "uniform", "source": "expert", "rationale": "Assumed for this benchmark."}
WEATHER = ["clear", "cloud", "rain", "snow", "fog", "hail"]
AIRPORTS = pl.DataFrame({"airport": [f"AP{at:04}" for at in range(1000)], "elevation": np.arange(1000) * 5.0})
CHUNK = 500_000
FLIGHT = 200  # rows

ONE_SET, THREE_SETS = {"test": 1.0}, {"training": 0.7, "validation": 0.15, "test": 0.15}
KEYS = {"group": "flight", "id": ["flight", "step"]}

Addition = Callable[[pl.DataFrame, np.random.Generator, np.ndarray], pl.DataFrame]
"""Takes the five columns that every input has, and their rows' numbers."""


def six_digits(values: np.ndarray) -> np.ndarray:
    scale = 10.0 ** (5 - np.floor(np.log10(np.abs(values) + 1e-9)))
    return np.rint(values * scale) / scale


def numbers(count: int, frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return frame.with_columns(**{f"x{at}": six_digits(random.random(len(rows))) for at in range(count)})


def weather(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return frame.with_columns(**{name: random.choice(WEATHER, len(rows)) for name in ("weather", "forecast")})


def flights(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return frame.with_columns(flight=rows // FLIGHT, step=rows % FLIGHT)


def text_ids(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return flights(frame, random, rows).with_columns(step=pl.format("images/{}_{}.png", "flight", "step"))


def remarks(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return frame.with_columns(remark=pl.lit("Checked, no finding.\nSee the log."))


def slow_rates(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return flights(frame, random, rows).with_columns(pl.when(pl.col("step") % 8 == 0).then(pl.col("v_int", "tau")))


def predictions(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return flights(frame, random, rows).with_columns(estimate=(pl.col("tau") + random.normal(0, 1, len(rows))).round(3))


def embeddings(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    return frame.with_columns(embedding=pl.Series(random.standard_normal((len(rows), 128), np.float32)))


def raw(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    """What `DERIVED` and the lookup start from."""
    times = pl.from_epoch(pl.Series(1_767_225_600 + rows)).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return frame.with_columns(timestamp=times, airport=AIRPORTS["airport"].gather(rows // FLIGHT % len(AIRPORTS)))


def ready(frame: pl.DataFrame, random: np.random.Generator, rows: np.ndarray) -> pl.DataFrame:
    """What they give."""
    psi, time = pl.col("psi"), pl.from_epoch(pl.Series(1_767_225_600 + rows)).dt.convert_time_zone("Europe/Paris")
    return frame.with_columns(
        slope=pl.arctan2("tau", pl.col("v_int") * 0.1).degrees().round(4),
        side=pl.when(psi > 60).then(pl.lit("right")).when(psi < -60).then(pl.lit("left")).otherwise(pl.lit("ahead")),
        local_hour=(time.dt.hour() + time.dt.minute() / 60 + time.dt.second() / 3600).round(4),
        elevation=AIRPORTS["elevation"].gather(rows // FLIGHT % len(AIRPORTS)),
    )


@dataclass(frozen=True)
class Kind:
    format: str = "csv"
    adds: Addition | None = None
    shares: dict[str, float] = field(default_factory=lambda: ONE_SET)
    files: Callable[[int], int] = lambda rows: 1  # of each set
    odd: dict[str, dict] = field(default_factory=dict)  # beside `RANGES`, or in the place of some
    dataset: dict = field(default_factory=dict)  # further keys of each data set
    project: dict = field(default_factory=dict)  # and of the project file


DERIVED = {
    "slope": "degrees(arctan2(tau, v_int * 0.1))",
    "side": "where(psi > 60, 'right', where(psi < -60, 'left', 'ahead'))",
    "local_hour": "hour(timestamp, 'Europe/Paris')",
}
RESULTS = {
    "slope": {"range": [0, 33]},
    "side": {"categories": ["left", "ahead", "right"]},
    "local_hour": {"range": [0, 24]},
}
ELEVATION = {"elevation": {"range": [0, 5000]}}
LOOKUP = {
    "derived": {"elevation": "airports.elevation"},
    "lookups": {"airports": {"file": "airports.csv", "key": "airport"}},
}
CATEGORIES = {name: {"categories": WEATHER} for name in ("weather", "forecast")}
CASES = {name: {"range": RANGES[name], "target": TARGET | {"given": "weather"}} for name in ("rho", "tau")}
RULES = {
    "requirements": [
        {"id": f"DQR-{name}", "item": "DA-04(c)", "text": "It shall be in range.", "rule": f"{low} <= {name} <= {high}"}
        for name, (low, high) in RANGES.items()
    ],
    "scenarios": {"near": {"when": "rho < 1000 and tau < 5", "rationale": "A late encounter."}},
    "exclusions": [{"when": "rho < 100 and tau > 50", "rationale": "Too slow a closure."}],
}
ENTRIES = {
    "error": {"value": "abs(estimate - tau)", "at_most": 2, "per_cell": 3, "rationale": "Assumed."},
    "close": {"value": "abs(estimate - tau) < 3", "at_least": "95%", "per_cell": "80%", "rationale": "Assumed."},
}
LOOKED_UP = {
    "derived": {"estimate": "model.estimate"},
    "lookups": {"model": {"file": "model.parquet", "key": ["flight", "step"]}},
    "performance": ENTRIES,
}
OVER_FLIGHTS = {"derived": {"left": "group_max(step) - step", "change": "tau - previous(tau)"}}
OF_FLIGHTS = {"left": {"range": [0, FLIGHT]}, "change": {"range": [-55, 55]}}
KINDS = {name: Kind(name) for name in WRITERS} | {
    "reference": Kind(),
    "breaks": Kind(adds=remarks),
    "unused": Kind(adds=partial(numbers, 200)),
    "many": Kind(files=lambda rows: rows // 400, dataset={"group": {"per": "file"}}),
    "flights": Kind(shares=THREE_SETS, files=lambda rows: rows // 15_000, dataset={"group": {"per": "file"}}),
    "ten": Kind(files=lambda rows: 10),
    "copies": Kind(files=lambda rows: 10),
    "predicted": Kind(adds=predictions, dataset=KEYS),
    "performance": Kind(adds=predictions, dataset=KEYS, project={"performance": ENTRIES}),
    "model": Kind(adds=flights, dataset=KEYS, project=LOOKED_UP),
    "split": Kind(adds=flights, shares={"fleet": 1.0}, dataset=KEYS | {"split": {"shares": THREE_SETS}}),
    "over": Kind(adds=flights, dataset=KEYS, odd=OF_FLIGHTS, project=OVER_FLIGHTS),
    "widest": Kind(adds=partial(numbers, 195), odd={f"x{at}": {"range": [0, 1]} for at in range(195)}),
    "categories": Kind(adds=weather, odd=CATEGORIES),
    "cases": Kind(adds=weather, odd=CATEGORIES | CASES),
    "ready": Kind(adds=ready, odd=RESULTS),
    "expressions": Kind(adds=raw, odd=RESULTS, project={"derived": DERIVED}),
    "lookups": Kind(adds=raw, odd=ELEVATION, project=LOOKUP),
    "rules": Kind(project=RULES),
    "groups": Kind(adds=flights, dataset=KEYS),
    "hold": Kind(adds=slow_rates, dataset=KEYS | {"csv": {"hold": 8}}),
    "sets": Kind(adds=flights, shares=THREE_SETS, dataset=KEYS),
    "textids": Kind(adds=text_ids, shares=THREE_SETS, dataset=KEYS),
    "wide": Kind(adds=partial(numbers, 25), shares=THREE_SETS, odd={f"x{at}": {"range": [0, 1]} for at in range(25)}),
    "embeddings": Kind(
        "parquet",
        embeddings,
        {"training": 0.5, "test": 0.5},
        dataset={"independent": "Each row is drawn by itself."},
        project={"high_dimensional": {"features": "embedding"}},
    ),
}


def chunks(name: str, rows: int, first: int = 0) -> Iterator[pl.DataFrame]:
    """Five columns with six digits each, one of which misses its target, and what the kind adds to them."""
    for start in range(first, first + rows, CHUNK):
        random, size = np.random.default_rng(start), min(CHUNK, first + rows - start)
        columns = {column: random.uniform(*bounds, size) for column, bounds in RANGES.items()}
        if name != "reference":
            columns["theta"] = np.degrees(random.vonmises(0, 2, size))
        frame = pl.DataFrame({column: six_digits(values) for column, values in columns.items()})
        yield adds(frame, random, np.arange(start, start + size)) if (adds := KINDS[name].adds) else frame


def main(folder: Path, name: str, rows: int) -> None:
    kind, first = KINDS[name], 0
    suffix, write = WRITERS[kind.format]
    folder.mkdir(parents=True, exist_ok=True)
    for dataset, share in kind.shares.items():
        size = round(rows * share / kind.files(rows) / FLIGHT) * FLIGHT
        for number in range(kind.files(rows)):
            frames = chunks(name, size, first)
            if name == "copies":  # each lacks a few more rows of the first
                frames = (frame[number:] for frame in chunks(name, size))
            write(folder / f"{dataset}-{number:05}.{suffix}", frames)
            first += size
    if name == "lookups":
        AIRPORTS.write_csv(folder / "airports.csv")
    if name == "model":
        model = pl.concat(chunks("predicted", rows)).select("flight", "step", "estimate")
        model.write_parquet(folder / "model.parquet")
    parameters = {column: {"range": bounds} for column, bounds in RANGES.items()} | kind.odd
    odd = {column: keys | {"target": keys.get("target", TARGET)} for column, keys in parameters.items()}
    datasets = {each: {"files": f"{each}-*.{suffix}", "origin": "Simulated", **kind.dataset} for each in kind.shares}
    (folder / "evidence.yaml").write_text(json.dumps({"odd": odd, "datasets": datasets, **kind.project}, indent=1))


if __name__ == "__main__":
    name, rows = sys.argv[2].split("-")
    main(Path(sys.argv[1]), name, int(rows))
