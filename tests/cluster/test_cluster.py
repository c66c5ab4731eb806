"""The scan on a cluster: the same bytes, whatever happens to the workers, or a clear error."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import cloudpickle
import pyarrow as pa
import pytest
from scenes import image_project, scene, scenes
from support import COMMAND, read_results, run, uniform, write_project

import evidence_gen
from evidence_gen.common import Progress, serialising
from evidence_gen.common.serialising import compact
from evidence_gen.copies.comparing import overlap
from evidence_gen.copies.identity import Identity
from evidence_gen.copies.row_sample import SAMPLE_ROWS
from evidence_gen.data.sources import sources
from evidence_gen.project_scan import scan_project
from evidence_gen.scan.cluster.engine import cluster_engine
from evidence_gen.scan.job import ScanJob

KILL = "import os; os.kill(os.getpid(), 9)"
BRIEF = {"EVIDENCE_GEN_CLUSTER_WAIT": "0.5"}
ODD = {"x": uniform(0, 10)}
own_view = pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs by process")


class ByValue:
    """Workers cannot import this file, so a function from here travels as its code."""

    def __init__(self, function):
        self.function = function

    def __reduce__(self):
        return pickle.loads, (cloudpickle.dumps(self.function),)


def assess(project, address, out, **options):
    return run("assess", project, "--out", out, "--scheduler", address, **options)


def refusal(done):
    """The whole of what was printed: one cause and one remedy."""
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 2), done.stderr
    return done.stderr.splitlines()[0]


def error_of(project, cluster, **options):
    with pytest.raises(evidence_gen.EvidenceError) as caught:
        evidence_gen.assess(project, scheduler=cluster.address, **options)
    return str(caught.value).splitlines()[0]


def start_held_up(cluster, project, out):
    """The command, at a moment when workers hold digests and the scan is not finished."""
    reached = cluster.arm("scan", "import time; time.sleep(1)", after=2)
    command = [COMMAND, "assess", project, "--out", out, "--scheduler", cluster.address]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
    cluster.until(lambda: reached.exists() or process.poll() is not None)
    assert reached.exists(), process.communicate()
    return process


def test_same_bytes_as_a_local_run_and_nothing_left(cluster, project, local_bytes, tmp_path):
    before = sorted(project.parent.iterdir())
    done = assess(project, cluster.address, tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    assert (tmp_path / "results.json").read_bytes() == local_bytes
    independence = read_results(tmp_path)["independence"]
    assert (independence["shared_rows"], independence["shared_groups"]) == (3000, 60)
    assert sorted(project.parent.iterdir()) == before
    cluster.until(lambda: not cluster.leftovers())


def test_a_worker_killed_during_the_scan_changes_nothing(cluster, project, local_bytes, tmp_path):
    fired = cluster.arm("scan", KILL, after=2)
    done = assess(project, cluster.address, tmp_path)
    assert fired.exists()
    assert len(cluster.client.nthreads()) == 1
    assert (done.returncode, done.stderr) == (1, "")
    assert (tmp_path / "results.json").read_bytes() == local_bytes


def test_a_worker_killed_while_digests_are_compared_in_parts_and_shares(cluster, project, monkeypatch):
    monkeypatch.setattr(overlap, "_AT_ONCE", 9000)
    monkeypatch.setattr("evidence_gen.scan.cluster.engine._RESULT_BYTES", 20_000)
    fired = cluster.arm("cut", KILL, after=20)
    loaded = evidence_gen.load_project(project)
    remote = scan_project(loaded, Progress(), False, cluster.address)
    assert fired.exists()
    assert remote.overlap == scan_project(loaded, Progress(), False).overlap
    assert remote.datasets["test"].groups == 240


def test_a_file_that_changed_is_not_rescanned_in_silence(cluster, tmp_path):
    loaded = evidence_gen.load_project(write_project(tmp_path, ODD, {"test": {"x": [1]}}))
    (tmp_path / "test.csv").write_text("x\n" + "1\n" * 100_000)
    job = ScanJob(
        *sources(loaded.datasets["test"], tmp_path),
        loaded,
        loaded.datasets["test"],
        ("x",),
        (Identity("values", ("x",)),),
    )
    with cluster_engine(cluster.address, lambda _: None) as engine:
        ((_, handle),) = engine.scan([job])
        assert list(engine.partwise(len, [[(handle, 0)]], [range(256)])) == [1]
        (tmp_path / "test.csv").write_text("x\n" + "1\n" * 25_000 + "2\n" + "1\n" * 74_999)  # between samples
        cluster.scale(0)
        cluster.scale(1)
        with pytest.raises(evidence_gen.EvidenceError, match=r"test\.csv: the file changed"):
            list(engine.partwise(len, [[(handle, 0)]], [range(256)]))


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_client_leaves_nothing(cluster, project, tmp_path, sent, status):
    process = start_held_up(cluster, project, tmp_path / "out")
    process.send_signal(sent)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == status
    assert not (tmp_path / "out").exists()
    cluster.until(lambda: not cluster.leftovers())


def test_bad_data_is_reported_as_in_a_local_run(cluster, tmp_path):
    project = write_project(tmp_path, ODD, {"test": {"x": [1, "abc", 3]}})
    cause = refusal(assess(project, cluster.address, tmp_path / "out"))
    assert cause == "error: test.csv, line 3: in the column 'x', 'abc' is not a number"
    assert "not a number" not in (cluster.folder / "log.txt").read_text()


def test_one_file_is_spread_over_its_workers_threads(cluster, project):
    def meet(job, context):
        barrier = threading.Barrier(2, timeout=30)
        return sorted(context.run(lambda _: barrier.wait(), range(2)))

    loaded = evidence_gen.load_project(project)
    job = ScanJob(sources(loaded.datasets["test"], loaded.folder)[0], loaded, loaded.datasets["test"], ("x",), ())
    with cluster_engine(cluster.address, lambda _: None) as engine:
        assert list(engine.visit(ByValue(meet), [job])) == [[0, 1]]


def test_no_task_returns_more_than_a_share_of_a_large_files_digests(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("evidence_gen.scan.cluster.engine._RESULT_BYTES", 100_000)
    loaded = evidence_gen.load_project(write_project(tmp_path, ODD, {"test": {"x": [n / 3000 for n in range(30_000)]}}))
    job = ScanJob(
        *sources(loaded.datasets["test"], tmp_path),
        loaded,
        loaded.datasets["test"],
        ("x",),
        (Identity("values", ("x",)),),
    )
    with cluster_engine(cluster.address, lambda _: None) as engine:
        ((_, handle),) = engine.scan([job])
        count = ByValue(lambda sides: sides[0].shape[1])
        assert sum(engine.partwise(count, [[(handle, 0)]], [range(100), range(100, 256)])) == 30_000
        sizes = [size for key, size in cluster.client.nbytes(summary=False).items() if key.startswith("evidence-scan")]
    *others, first = sorted(sizes)
    assert max(others) < 120_000
    assert first < 120_000 + 28 * SAMPLE_ROWS  # it also holds the report, with its bounded sample of rows
    assert sum(sizes) > 16 * 30_000  # Dask knows their size, which it needs in order to spill them


def test_a_table_in_memory_is_refused(cluster, project):
    table = pa.table({"x": [1.0], "y": [0.5], "id": [1], "run": [1]})
    assert error_of(project, cluster, tables={"test": table}) == "a table in memory cannot be scanned on a cluster"


@own_view
def test_workers_must_see_the_same_content(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = write_project(tmp_path, ODD, datasets={"test": {"files": ["/proc/self/cwd/view.csv"]}})
    ours, theirs = tmp_path / "view.csv", cluster.folder / "view.csv"
    ours.write_text("x\n" + "1\n" * 100_000)
    assert "cannot read it: No such file" in error_of(project, cluster)
    for row in (0, 25_000):  # the second lies between the stretches that are sampled
        theirs.write_text("x\n" + "1\n" * row + "2\n" + "1\n" * (99_999 - row))
        os.utime(theirs, (1, 1))
        assert "sees other content" in error_of(project, cluster)
    shutil.copyfile(ours, theirs)
    assert evidence_gen.assess(project, scheduler=cluster.address).datasets["test"].rows == 100_000


def test_losing_every_worker_is_an_error(started, project, monkeypatch):
    started.scale(1)
    started.arm("scan", KILL)
    monkeypatch.setenv(*next(iter(BRIEF.items())))
    assert error_of(project, started) == f"the cluster at {started.address} has no workers"


def test_unfit_clusters(started, project, monkeypatch):
    monkeypatch.setenv(*next(iter(BRIEF.items())))
    started.scale(0)
    assert error_of(project, started) == f"the cluster at {started.address} has no workers"
    started.scale(1, "import sys; sys.modules['evidence_gen'] = None")
    assert "cannot load evidence-gen: No module named" in error_of(project, started)
    started.scale(0)
    started.scale(1, "import evidence_gen.common as common; common.VERSION = '0.0.1'")
    assert f"has evidence-gen 0.0.1, but this machine has {evidence_gen.__version__}" in error_of(project, started)
    started.scale(0)


def test_an_unreachable_scheduler(project, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert (
            refusal(assess(project, address, tmp_path, env=BRIEF)) == f"error: no Dask scheduler answers at {address}"
        )


def test_without_the_extra(project, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError('No module named distributed')")
    done = assess(project, "tcp://127.0.0.1:0", tmp_path / "out", env={"PYTHONPATH": str(tmp_path)})
    assert "needs Dask" in refusal(done)
    assert ".[distributed]" in done.stderr


def test_a_local_run_imports_no_dask_and_opens_no_socket(project):
    code = (
        "import sys; seen = []; sys.addaudithook(lambda event, _: event == 'socket.__new__' and seen.append(event))\n"
        "import evidence_gen; evidence_gen.assess(sys.argv[1], cache=False)\n"
        "print(seen, sorted({'dask', 'distributed', 'tornado'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, project], encoding="utf-8") == "[] []\n"


def test_expressions_and_lookups_give_the_same_counts_on_a_cluster(cluster, tmp_path):
    (tmp_path / "offsets.csv").write_text("k,add\na,1\nb,2\n")
    data = {"test": {"k": ["a", "b", "c", "a"], "raw": [0, 1, 2, -1]}}
    lookups = {"offsets": {"file": "offsets.csv", "key": "k"}}
    sets = {"test": {"where": "raw >= 0"}}
    path = write_project(tmp_path, ODD, data, sets, derived={"x": "raw + offsets.add"}, lookups=lookups)
    test = evidence_gen.assess(path, scheduler=cluster.address).datasets["test"]
    assert (test.rows, test.filtered, test.parameters["x"].missing) == (3, 1, 1)
    assert test.parameters["x"].counts == evidence_gen.assess(path).datasets["test"].parameters["x"].counts


def test_images_give_the_same_bytes_from_a_cluster_and_from_the_cache(cluster, tmp_path):
    sets = {"training": scenes("a", range(20)), "test": scenes("b", range(20, 40)) | {"copy.jpg": scene(3)}}
    path = image_project(tmp_path, sets)
    local = evidence_gen.assess(path)
    assert local.measurements.pairs[0].images.count == 1
    for other in (evidence_gen.assess(path), evidence_gen.assess(path, scheduler=cluster.address)):
        assert serialising.compact(other) == serialising.compact(local)


def test_functions_over_groups_give_the_same_bytes(cluster, tmp_path):
    """The runs take turns, and go on from a large file into a small one."""
    for name, rows in (("a", 6000), ("b", 100)):
        lines = (f"{n * 37 % 1000 / 100},{n % 7},{'_' * 500}\n" for n in range(rows))
        (tmp_path / f"{name}.csv").write_text("".join(["x,run,note\n", *lines]))
    datasets, derived = {"test": {"files": "*.csv", "group": "run"}}, {"step": "previous(x) - group_mean(x)"}
    project = write_project(tmp_path, {"step": uniform(-6, 6)}, datasets=datasets, derived=derived)
    shared = evidence_gen.assess(project, scheduler=cluster.address)
    assert compact(shared) == compact(evidence_gen.assess(project, cache=False))
    assert shared.datasets["test"].parameters["step"].missing == 7


def test_a_split_source_in_many_small_files_gives_the_same_bytes(cluster, tmp_path):
    for number in range(230):
        lines = (f"{n * 37 % 1000 / 100};{n};{number}\n" for n in range(7 * number, 7 * number + 7))
        (tmp_path / f"run-{number}.csv").write_text("".join(["x;id;run\n", *lines]))
    sets = ("test" if run > 200 else "training" if run % 3 else "validation" for run in range(230))
    (tmp_path / "split.csv").write_text("run,set\n" + "".join(f"{run},{name}\n" for run, name in enumerate(sets)))
    fleet = {"files": "run-*.csv", "id": "id", "group": "run", "where": "x > 0.5"}
    fleet["split"] = {"shares": {"training": 0.6, "validation": 0.3, "test": 0.1}}
    (tmp_path / "model.csv").write_text("id,x\n" + "".join(f"{n},{n % 11 / 1.1}\n" for n in range(1610)))
    model = {"lookups": {"model": {"file": "model.csv", "key": "id"}}}
    model["performance"] = {"error": {"value": "model.x - x", "statistic": "rms", "at_most": 9, "per_cell": 9}}
    project = write_project(tmp_path, ODD, datasets={"fleet": fleet}, **model)
    shared = evidence_gen.assess(project, scheduler=cluster.address)
    assert shared.datasets["test"].performance["error"].whole.flights[0] == 29
    assert [len(each.files) for each in shared.measurements.datasets.values()] == [134, 67, 29]
    assert compact(shared) == compact(evidence_gen.assess(project, cache=False))


def test_a_scheduler_that_dies(started, project, tmp_path):
    """This ends the module's cluster, so it comes after all that use it."""
    started.scale(1)
    process = start_held_up(started, project, tmp_path)
    started.scheduler.kill()
    output, errors = process.communicate(timeout=60)
    done = subprocess.CompletedProcess([], process.returncode, output, errors)
    assert refusal(done) == f"error: the scheduler at {started.address} stopped answering"
