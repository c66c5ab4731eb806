"""Small projects for tests, and the real command."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("evidence-gen"))
UNIFORM = {"distribution": "uniform", "source": "expert", "rationale": "Assumed for this test."}
INDEPENDENT = "Each row is a separate draw."


def run(*arguments, cwd=None, env=None, **options):
    """Run `evidence-gen`. A traceback fails the test, whatever the exit status."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        check=False,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def uniform(low, high, **more):
    """A parameter with a documented uniform target."""
    return {"range": [low, high], "target": dict(UNIFORM), **more}


def write_csv(path, columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        values = (cells.tolist() if isinstance(cells, np.ndarray) else cells for cells in columns.values())
        writer.writerows(zip(*values, strict=True))
    return path


def write_project(folder, odd, data=None, datasets=None, **top):
    """Write `evidence.yaml`, and NAME.csv for each set of columns in `data`. `datasets` adds keys to a set.

    A set or reference with no `group` is stated to be `independent`, unless that key is given as None.
    """
    folder.mkdir(parents=True, exist_ok=True)
    entries = {
        name: {"files": [write_csv(folder / f"{name}.csv", columns).name]} for name, columns in (data or {}).items()
    }
    for name in {**entries, **(datasets or {})}:
        entries[name] = {"origin": "Simulated for this test", **entries.get(name, {}), **(datasets or {}).get(name, {})}
        if not entries[name].get("group"):
            entries[name].setdefault("independent", INDEPENDENT)
    for target in (each.get("target") for each in odd.values()):
        if isinstance(target, dict) and target.get("files") and not target.get("group"):
            target.setdefault("independent", INDEPENDENT)
    content = yaml.safe_dump({**top, "odd": odd, "datasets": entries}, sort_keys=False, allow_unicode=True)
    (folder / "evidence.yaml").write_text(content, encoding="utf-8")
    return folder / "evidence.yaml"


def read_results(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads((folder / "results.json").read_bytes(), parse_constant=refuse)


def flights(seed, encounters, first=0, top=100.0):
    """Simulated rows for `FLIGHT_ODD`, ten to an encounter. `top` below 100 leaves the highest altitudes empty."""
    random, rows = np.random.default_rng(seed), encounters * 10
    return {
        "encounter": first + np.arange(rows) // 10,
        "step": np.arange(rows) % 10,
        "h": random.uniform(0, top, rows).round(3),
        "speed": random.uniform(50, 150, rows).round(3),
        "weather": random.choice(["clear", "rain", "snow"], rows, p=[0.7, 0.2, 0.1]),
    }


FLIGHT_ODD = {
    "h": uniform(0, 100, unit="ft", bins=20, description="Height"),
    "speed": uniform(50, 150, unit="kt", bins=20),
    "weather": {
        "categories": ["clear", "rain", "snow"],
        "target": UNIFORM | {"distribution": "weights", "weights": [7, 2, 1]},
    },
}
DOCUMENT = {"title": "Flight data", "reference": "FL-DQ-1", "issue": 1, "date": "2027-01-02", "applicant": "Example"}


def flight_project(folder, top=80.0, odd=FLIGHT_ODD, document=DOCUMENT, **more):
    """Three sets that meet everything, but for the test set's heights above `top`."""
    data = {"training": flights(1, 400), "validation": flights(2, 300, 1000), "test": flights(3, 300, 2000, top)}
    keys = {name: {"id": ["encounter", "step"], "group": "encounter"} for name in data}
    return write_project(folder, odd, data, keys, document=document, **more)


def edit_project(path, change):
    """`change` gets the project file as a mapping, and alters it in place."""
    content = json.loads(json.dumps(yaml.safe_load(path.read_text(encoding="utf-8")), default=str))  # no shared anchors
    change(content)
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def need(tool, found):
    """A missing tool skips a test on a developer's machine, and fails it in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{tool} is not installed")
    return found
