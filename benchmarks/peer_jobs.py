"""Each peer's nearest equivalent of our job, run by the peer's own Python: peer_jobs.py PEER FOLDER REFERENCE OUT."""

import json
import sys
from pathlib import Path

peer, folder, reference, out = sys.argv[1], *map(Path, sys.argv[2:])
odd = json.loads((folder / "evidence.yaml").read_text())["odd"]
data, reference = (str(each / "test-00000.csv") for each in (folder, reference))
out.mkdir(parents=True, exist_ok=True)

if peer == "dqm-ml":  # missing values and the fit to a uniform target, as numbers
    from dqm_ml_job.cli import execute

    ranges = [{"column": name, "min": each["range"][0], "max": each["range"][1]} for name, each in odd.items()]
    fit = {"distribution": "uniform", "distribution_params": ranges, "mean_std_estimation": "user_provided"}
    measures = {"completeness": {}, "representativeness": fit | {"histogram": {"bins": 100}}}
    processors = [
        {"name": kind, "type": kind, "columns": {"input": list(odd)}} | more for kind, more in measures.items()
    ]
    metrics = {"processors": processors, "outputs": {"path": str(out / "metrics.parquet")}}
    loaders = {"loaders": [{"name": "data", "type": "csv", "path": data}]}
    (out / "job.yaml").write_text(json.dumps({"dataloaders": loaders, "metrics": metrics}))
    execute(["-p", str(out / "job.yaml")])
elif peer == "evidently":  # KL against reference data, as HTML
    import evidently
    import pandas
    from evidently.presets import DataDriftPreset

    report = evidently.Report([DataDriftPreset(method="kl_div")], include_tests=True)
    report.run(pandas.read_csv(data), pandas.read_csv(reference)).save_html(str(out / "report.html"))
else:  # drift against reference data, from a sample, as HTML
    import pandas
    from deepchecks.tabular import Dataset, checks

    sets = [Dataset(pandas.read_csv(path), cat_features=[]) for path in (reference, data)]
    with (out / "report.html").open("w") as page:
        checks.FeatureDrift().add_condition_drift_score_less_than().run(*sets).save_as_html(page, as_widget=False)
