"""Each peer's nearest equivalent of our job, run by the peer's own Python: peer_jobs.py JOB FOLDER OUT [REFERENCE]."""

import json
import os
import sys
from itertools import combinations
from pathlib import Path

BINS, CELLS = 100, 10  # of a parameter alone, and of each in a pair


def table(folder: Path) -> str:
    (path,) = folder.glob("test-00000.*")
    return str(path)


def ranges(folder: Path) -> dict[str, list[float]]:
    return {name: each["range"] for name, each in json.loads((folder / "evidence.yaml").read_text())["odd"].items()}


def polars(folder: Path, out: Path) -> None:
    """A bare query for the bins and the pairs' cells, on the streaming engine. No hash, strict reading or verdict."""
    import polars as pl

    path, bounds = table(folder), ranges(folder)
    rows = pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_csv(path)
    scaled = [(pl.col(name) - low) * (BINS / (high - low)) for name, (low, high) in bounds.items()]
    bins = rows.select(each.clip(0, BINS - 1).cast(pl.Int32) for each in scaled)
    coarse = [pl.col(name) // (BINS // CELLS) for name in bounds]
    keys = [*bounds, *(one * CELLS + other for one, other in combinations(coarse, 2))]
    pl.collect_all([bins.group_by(key).len() for key in keys], engine="streaming")


def duckdb(folder: Path, out: Path) -> None:
    """The same counts in one statement."""
    import duckdb

    bounds = ranges(folder)
    bins = ", ".join(
        f"least(floor(({name} - ({low})) * {BINS} / {high - low}), {BINS - 1})::int as {name}"
        for name, (low, high) in bounds.items()
    )
    coarse = [f"{name} // {BINS // CELLS}" for name in bounds]
    keys = [*bounds, *(f"{one} * {CELLS} + {other}" for one, other in combinations(coarse, 2))]
    counts = ", ".join(f"histogram({key})" for key in keys)
    duckdb.execute(f"select {counts} from (select {bins} from query_table(?))", [table(folder)]).fetchall()


def as_parquet(folder: Path, out: Path) -> None:
    """No peer's job: writes the project again, with its table as DuckDB's Parquet."""
    import duckdb

    duckdb.read_csv(table(folder)).write_parquet(str(out / "test-00000.parquet"))
    (out / "evidence.yaml").write_text((folder / "evidence.yaml").read_text().replace(".csv", ".parquet"))


def dqm_ml(folder: Path, out: Path) -> None:
    """Missing values and the fit to a uniform target, as numbers."""
    from dqm_ml_job.cli import execute

    bounds = ranges(folder)
    limits = [{"column": name, "min": low, "max": high} for name, (low, high) in bounds.items()]
    fit = {"distribution": "uniform", "distribution_params": limits, "mean_std_estimation": "user_provided"}
    measures = {"completeness": {}, "representativeness": fit | {"histogram": {"bins": BINS}}}
    processors = [
        {"name": kind, "type": kind, "columns": {"input": list(bounds)}} | more for kind, more in measures.items()
    ]
    metrics = {"processors": processors, "outputs": {"path": str(out / "metrics.parquet")}}
    loaders = {"loaders": [{"name": "data", "type": "csv", "path": table(folder)}]}
    (out / "job.yaml").write_text(json.dumps({"dataloaders": loaders, "metrics": metrics}))
    execute(["-p", str(out / "job.yaml")])


def evidently(folder: Path, out: Path, reference: Path) -> None:
    """KL against reference data, as HTML."""
    import pandas
    from evidently import Report
    from evidently.presets import DataDriftPreset

    report = Report([DataDriftPreset(method="kl_div")], include_tests=True)
    report.run(pandas.read_csv(table(folder)), pandas.read_csv(table(reference))).save_html(str(out / "report.html"))


def deepchecks(folder: Path, out: Path, reference: Path) -> None:
    """Drift against reference data, from a sample, as HTML."""
    import pandas
    from deepchecks.tabular import Dataset, checks

    sets = [Dataset(pandas.read_csv(table(each)), cat_features=[]) for each in (reference, folder)]
    with (out / "report.html").open("w") as page:
        checks.FeatureDrift().add_condition_drift_score_less_than().run(*sets).save_as_html(page, as_widget=False)


def cleanvision(folder: Path, out: Path) -> None:
    """All its checks of a folder of images."""
    from cleanvision import Imagelab

    Imagelab(str(folder / "frames")).find_issues(verbose=False, n_jobs=os.cpu_count())


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (polars, duckdb, as_parquet, dqm_ml, evidently, deepchecks, cleanvision)
}

if __name__ == "__main__":
    folders = [Path(each) for each in sys.argv[2:]]
    folders[1].mkdir(parents=True, exist_ok=True)
    JOBS[sys.argv[1]](*folders)
