"""Small projects for tests, and the real command."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("evidence-gen"))
UNIFORM = {"distribution": "uniform", "source": "expert", "rationale": "Assumed for this test."}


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
    """Write `evidence.yaml`, and NAME.csv for each set of columns in `data`. `datasets` adds keys to a set."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = {
        name: {"files": [write_csv(folder / f"{name}.csv", columns).name]} for name, columns in (data or {}).items()
    }
    for name in {**entries, **(datasets or {})}:
        entries[name] = {"origin": "Simulated for this test", **entries.get(name, {}), **(datasets or {}).get(name, {})}
    content = yaml.safe_dump({**top, "odd": odd, "datasets": entries}, sort_keys=False, allow_unicode=True)
    (folder / "evidence.yaml").write_text(content, encoding="utf-8")
    return folder / "evidence.yaml"


def read_results(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads((folder / "results.json").read_bytes(), parse_constant=refuse)
