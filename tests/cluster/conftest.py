"""A real Dask cluster on 127.0.0.1, with every member in a process of its own."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import run, uniform, write_csv, write_project

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
NO_PRODUCT = "import sys; sys.modules['evidence_gen'] = None"


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Cluster:
    """The scheduler cannot import evidence-gen, which shows that it need not."""

    until = staticmethod(until)

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        file = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", NO_PRODUCT, "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, module, prelude, *arguments):
        code = f"{prelude}\nfrom distributed.cli.{module} import main; main()"
        with (self.folder / "log.txt").open("a") as log:
            command = [sys.executable, "-c", code, *LOOPBACK, *map(str, arguments)]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]

    def scale(self, size, prelude=""):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) > size:
            self.workers.pop().kill()
        options = ["--no-nanny", "--nthreads", 2, "--local-directory", self.folder / "scratch"]
        while len(self.workers) < size:
            self.workers.append(self._start("dask_worker", prelude, self.address, *options))
        until(lambda: len(self.client.nthreads()) == size)

    def arm(self, step, action, *, after=0):
        """Run `action` in the first worker that starts a task of this step, once it has started `after` others."""
        marker = self.folder / f"fired-{time.monotonic_ns()}"

        class Trap(distributed.WorkerPlugin):
            seen = 0

            def transition(self, key, start, finish, **_):
                if finish == "executing" and key.startswith(f"evidence-{step}-"):
                    self.seen += 1
                    if self.seen > after:
                        try:
                            marker.touch(exist_ok=False)
                        except FileExistsError:
                            return
                        exec(action, {})

        self.client.run(lambda dask_worker: dask_worker.plugins.update(trap=Trap()))
        return marker

    def leftovers(self):
        """The live workers' files and the scheduler's tasks."""
        folders = self.client.run(lambda dask_worker: dask_worker.local_directory).values()
        files = [path for folder in folders for path in Path(folder).glob("evidence-gen-*")]
        return files + self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))

    def close(self):
        self.client.close(timeout=1)
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(started):
    started.scale(2)
    return started


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Twenty-four files and a reference. Test rows 9,000 to 11,999, which are 60 groups, are training rows too."""
    folder, random = tmp_path_factory.mktemp("project"), np.random.default_rng(1)
    for name, first in (("training", 0), ("test", 9000)):
        for part in range(12):
            ids = first + 1000 * part + np.arange(1000)
            columns = {"x": random.uniform(-0.1, 10, 1000), "y": random.uniform(0, 1, 1000), "id": ids}
            write_csv(folder / f"{name}-{part:02}.csv", columns | {"run": ids // 50})
    datasets = {name: {"files": [f"{name}-*.csv"], "id": "id", "group": "run"} for name in ("training", "test")}
    reference = write_csv(folder / "reference.csv", {"y": random.uniform(0, 1, 5000)}).name
    y = {"range": [0, 1], "target": {"distribution": "empirical", "files": [reference]}}
    return write_project(folder, {"x": uniform(0, 10), "y": y}, datasets=datasets)


@pytest.fixture(scope="session")
def local_bytes(project, tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    assert run("assess", project, "--out", out).returncode == 1
    return (out / "results.json").read_bytes()
