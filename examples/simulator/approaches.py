"""Samples of final approaches, labelled stable or unstable. A few independent draws stand in for a flight model."""

import csv
import datetime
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
                state = "stable" if height > 500 or -5 <= speed_error <= 10 else "unstable"
                writer.writerow((flight, sample, f"{time.isoformat()}Z", height, speed_error, crosswind, light, state))


def _speed_error(random: np.random.RandomState) -> float:
    while not -10 <= (error := round(random.normal(5, 9), 2)) <= 20:
        pass
    return error
