"""The whole loop on simulated data: find the gaps, plan, simulate the requested points, and assess again.

Usage: python run.py FOLDER
"""

import csv
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

import evidence_gen

SCENARIO = ("landing", "speed", "crosswind", "runway")
FRICTION = {"dry": 0.4, "wet": 0.25, "icy": 0.1}
KNOT = 1852 / 3600  # m/s
GRAVITY = 9.81  # m/s²


def fair_weather_campaign(landings: int = 2000) -> Iterator[dict[str, str]]:
    """Scenarios with gaps: few fast landings, little crosswind and no ice."""
    random = np.random.default_rng(1)
    for landing in range(1, landings + 1):
        yield {
            "landing": str(landing),
            "speed": f"{110 + 60 * random.beta(2.2, 2.8):.2f}",
            "crosswind": str(int(26 * random.beta(1, 1.2))),
            "runway": "dry" if random.random() < 0.7 else "wet",
        }


def simulate(scenarios: Iterable[Mapping[str, str]], file: Path) -> None:
    """Stands in for your simulator or flight test: each scenario becomes a row of data, with its outcome."""
    with file.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow([*SCENARIO, "simulated_roll_m"])
        for scenario in scenarios:
            roll = (float(scenario["speed"]) * KNOT) ** 2 / (2 * FRICTION[scenario["runway"]] * GRAVITY)
            writer.writerow([*(scenario[name] for name in SCENARIO), round(roll)])


def assess(folder: Path, out: str) -> None:
    result = evidence_gen.assess(folder, folder / out).datasets["training"]
    statuses = f"representativeness {result.representativeness}, completeness {result.completeness.status}"
    print(f"{result.rows:,} simulated rows: {statuses}")


def main(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("evidence.yaml"), folder)
    simulate(fair_weather_campaign(), folder / "data" / "campaign-1.csv")
    assess(folder, "before")

    plan = evidence_gen.plan(folder, "training", folder / "plan.csv")
    print(f"The plan requests {plan.rows:,} points; the lower bound is {plan.lower_bound:,}")

    with plan.path.open(newline="", encoding="utf-8") as requests:
        simulate(csv.DictReader(requests), folder / "data" / "campaign-2.csv")
    assess(folder, "after")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Usage: python run.py FOLDER, where FOLDER does not exist yet")
    main(Path(sys.argv[1]))
