"""Samples of final approaches, labelled stable or unstable. A few independent draws stand in for a flight model."""

import csv
import datetime
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

SAMPLES = 3  # of each flight
_COLUMNS = ("flight", "sample", "time", "height", "speed_error", "crosswind", "light", "state")


def write_delivery(path: Path, flights: range, start: datetime.datetime) -> None:
    """The flights' numbers seed the generator, whose stream NumPy never changes. One starts every 20 minutes."""
    random = np.random.RandomState([flights.start, len(flights)])
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_COLUMNS)
        for flight in flights:
            begins = start + datetime.timedelta(minutes=20 * (flight - flights.start))
            crosswind = round(random.uniform(-20, 20), 2)
            light = random.choice(["day", "twilight", "night"], p=[0.7, 0.1, 0.2])
            heights = sorted(random.uniform(100, 1000, SAMPLES).round(1), reverse=True)
            for sample, height in enumerate(heights, 1):
                time = begins + datetime.timedelta(seconds=round((1000 - height) / 12))
                speed_error = _speed_error(random)
                state = _state(height, speed_error)
                writer.writerow((flight, sample, f"{time.isoformat()}Z", height, speed_error, crosswind, light, state))


def write_model(folder: Path, deliveries: Iterable[Path]) -> None:
    """A simulated model and its predictions: the labels' rule on noisy sensors. Crosswind makes the speed noisier."""
    random, noise = np.random.RandomState(0), {"height_ft": 10.0, "speed_kt": 0.2, "speed_per_crosswind": 0.04}
    folder.mkdir(exist_ok=True)
    (folder / "monitor.json").write_bytes(json.dumps({"simulated_noise": noise}).encode())
    lines = ["flight,sample,state\n"]
    for path in deliveries:
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            gusts = noise["speed_kt"] + noise["speed_per_crosswind"] * abs(float(row["crosswind"]))
            height = random.normal(float(row["height"]), noise["height_ft"])
            state = _state(height, random.normal(float(row["speed_error"]), gusts))
            lines.append(f"{row['flight']},{row['sample']},{state}\n")
    (folder / "predictions.csv").write_bytes("".join(lines).encode())


def _state(height: float, speed_error: float) -> str:
    return "stable" if height > 500 or -5 <= speed_error <= 10 else "unstable"


def _speed_error(random: np.random.RandomState) -> float:
    while not -10 <= (error := round(random.normal(5, 9), 2)) <= 20:
        pass
    return error
