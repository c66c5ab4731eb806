"""Serves inputs from the tests' S3 server on 127.0.0.1, until its own input closes: python store.py FOLDER...

Each folder gets a `store.yaml`, its project with the files at that server. The first line printed is the environment
that reaches them.
"""

import json
import sys
import tempfile
from pathlib import Path

import pyarrow.fs

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from object_store import SETTINGS, running_store

with tempfile.TemporaryDirectory() as data, running_store(Path(data)) as store:
    for folder in map(Path, sys.argv[1:]):
        project = json.loads((folder / "evidence.yaml").read_text())
        for dataset in project["datasets"].values():
            for file in folder.glob(dataset["files"]):
                pyarrow.fs.copy_files(str(file), f"lake/{folder.name}/{file.name}", destination_filesystem=store.files)
            dataset["files"] = f"s3://lake/{folder.name}/{dataset['files']}"
        (folder / "store.yaml").write_text(json.dumps(project))
    print(json.dumps(SETTINGS), flush=True)
    sys.stdin.read()
