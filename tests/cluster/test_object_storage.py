"""`s3://` against a real server, here and on a cluster, with the same files on disk as the measure."""

import io
import json
import os
import signal
from contextlib import contextmanager

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
from object_store import SETTINGS, running_store
from scenes import image_project, scenes
from support import contents, edit_project, run, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.data import blocks, object_storage
from evidence_gen.data.base import Wanted
from evidence_gen.data.sources import sources
from evidence_gen.errors import DataError
from evidence_gen.project.model import Table

ODD = {"alt": uniform(0, 10), "flap": uniform(0, 6, bins=6)}
KEYS = (SETTINGS["AWS_ACCESS_KEY_ID"], SETTINGS["AWS_SECRET_ACCESS_KEY"])


@pytest.fixture(scope="module", autouse=True)
def store(tmp_path_factory):
    with running_store(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture(scope="module")
def on_disk(store, tmp_path_factory):
    """One file of each format, also in the bucket under `set/`."""

    def hdf5(path, alt):
        with h5py.File(path, "w") as file:
            file["alt"] = alt

    writers = {
        "a b+c.csv": lambda path, alt: write_csv(path, {"alt": alt}),
        "a.parquet": lambda path, alt: pyarrow.parquet.write_table(pa.table({"alt": alt}), path, row_group_size=100),
        "a.json": lambda path, alt: path.write_text(json.dumps([{"alt": each} for each in alt])),
        "a.npz": lambda path, alt: np.savez_compressed(path, alt=alt),
        "a.mat": lambda path, alt: scipy.io.savemat(path, {"alt": alt}),
        "a.h5": hdf5,
    }
    folder, random = tmp_path_factory.mktemp("disk"), np.random.default_rng(5)
    for flap, (name, write) in enumerate(writers.items()):
        (path := folder / "set" / f"flap={flap}" / name).parent.mkdir(parents=True)
        write(path, random.uniform(0, 10, 300))
        store.put(path.relative_to(folder).as_posix(), path.read_bytes())
    store.put("set/_SUCCESS", b"")
    return folder


def found(pattern):
    return sources(Table.model_validate({"files": pattern}), None)


def measured(folder, files, **options):
    project = write_project(folder, ODD, datasets={"test": {"files": files}})
    dataset = evidence_gen.assess(project, **options).datasets["test"]
    return [(file.sha256, file.rows) for file in dataset.files], [dataset.parameters[name].counts for name in ODD]


@pytest.mark.parametrize("pattern", ["set", "set/", "set/*/a*", "se?/**/*.*", "set/flap=1/a.parquet"])
def test_counts_and_hashes_equal_those_from_disk(on_disk, tmp_path, pattern):
    assert measured(tmp_path, f"s3://lake/{pattern}") == measured(on_disk, pattern)


def test_on_a_cluster(on_disk, tmp_path, cluster):
    assert measured(tmp_path, "s3://lake/set", scheduler=cluster.address) == measured(on_disk, "set")


def test_the_cache_follows_an_object_s_content(store, tmp_path, monkeypatch):
    first = measured(tmp_path, address := store.put("cached.csv", b"alt,flap\n1,0\n"))
    with monkeypatch.context() as patch:
        patch.setattr("evidence_gen.scan.cache.scan_file", None)
        assert measured(tmp_path, address) == first
    assert measured(tmp_path, store.put("cached.csv", b"alt,flap\n9,0\n"))[1] != first[1]


def test_init(on_disk, tmp_path):
    draft = evidence_gen.init("s3://lake/set/*/a*", tmp_path / "evidence.yaml")
    assert (draft.rows, "s3://lake/set/*/a*" in (tmp_path / "evidence.yaml").read_text()) == ({"data": 1800}, True)
    assert evidence_gen.assess(tmp_path / "evidence.yaml").datasets["data"].rows == 1800


def test_a_build_with_a_reference_and_imported_counts_verifies_and_holds_no_key(store, on_disk, tmp_path):
    odd = {"alt": {"range": [0, 10], "bins": 2, "target": {"distribution": "empirical", "files": "s3://lake/set"}}}
    counts = store.put("counts.csv", b"parameter,lower,upper,count\nalt,0,5,40\nalt,5,10,60\n")
    datasets = {
        "test": {"files": store.put("test.csv", b"alt\n1\n7\n")},
        "training": {"counts": counts, "independent": None},
    }
    project = write_project(tmp_path, odd, datasets=datasets)
    built = run("build", project, "--format", "html", "--out", tmp_path / "out")
    assert built.returncode in (0, 1), built.stderr
    outputs = b"".join(contents(tmp_path / "out").values()).decode(errors="replace") + built.stdout + built.stderr
    assert "s3://lake/test.csv" in outputs
    assert not any(key in outputs for key in KEYS)
    assert evidence_gen.verify(tmp_path / "out", project) == []
    store.put("test.csv", b"alt\n1\n8\n")
    assert evidence_gen.verify(tmp_path / "out", project)


@pytest.mark.parametrize(
    ("pattern", "settings", "words"),
    [
        ("s3://pond/a.csv", {}, "no bucket 'pond'"),
        ("s3://pond/*/a.csv", {}, "no bucket 'pond'"),
        ("s3://lake/redy", {}, "Did you mean 'ready'"),
        ("s3://lake/absent/*.csv", {}, "matches no file"),
        ("s3://lake/ready", {"AWS_SECRET_ACCESS_KEY": f"{KEYS[1]}-2"}, "refuses access"),
        ("s3://lake/set/*", {"AWS_ACCESS_KEY_ID": f"{KEYS[0]}2"}, "refuses access"),
        (f"s3://{KEYS[0]}:{KEYS[1]}@lake/ready", {}, "no keys"),
        (f"s3://lake/ready?X-Amz-Credential={KEYS[0]}", {}, "no keys"),
        ("s3://lake/ready", {"AWS_ENDPOINT_URL": f"http://{KEYS[0]}:{KEYS[1]}@127.0.0.1:8333"}, "plain address"),
        ("gs://lake/ready", {}, "gs:// addresses"),
    ],
)
def test_each_failure_is_named_without_a_key(monkeypatch, tmp_path, pattern, settings, words):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(DataError, match=words) as caught:
        measured(tmp_path, pattern)
    assert not any(key in str(caught.value) for key in KEYS)


def test_a_table_folder_is_refused(store):
    store.put("delta/_delta_log/0.json", b"{}")
    store.put("delta/k=1/a.parquet", b"PAR1")
    with pytest.raises(DataError, match="Delta"):
        found("s3://lake/delta/k=1/*.parquet")


def long_table(kind, value):
    table = pa.table({"alt": np.random.default_rng(value).random(200_000)})
    if kind == "csv":
        return b"alt\n" + b"%d.000000000\n" % value * 1_000_000
    pyarrow.parquet.write_table(table, stream := io.BytesIO(), row_group_size=blocks.BLOCK_ROWS)
    return stream.getvalue()


@contextmanager
def half_read(address):
    with found(address)[0].open_table(Wanted(("alt",))) as reader:
        parts = reader.map(lambda block: block.rows, map, lambda size: None)
        next(parts)
        yield parts


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("change", ["replaced", "shortened", "removed"])
def test_an_object_that_changes_while_it_is_read(store, kind, change):
    with half_read(store.put("live", long_table(kind, 1))) as rest:
        if change == "removed":
            store.files.delete_file("lake/live")
        else:
            store.put("live", long_table(kind, 2) if change == "replaced" else b"alt\n")
        with pytest.raises(DataError, match="changed while it was being read"):
            list(rest)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_server_that_stops_answering(store, monkeypatch, kind):
    monkeypatch.setattr(object_storage, "WAIT_SECONDS", 2)
    monkeypatch.setattr(object_storage, "ATTEMPTS", 1)
    monkeypatch.setenv("AWS_REGION", "us-east-1")  # other settings make a new client
    with half_read(store.put("live", long_table(kind, 1))) as rest:
        os.kill(store.process.pid, signal.SIGSTOP)
        try:
            with pytest.raises(DataError, match=r"127\.0\.0\.1:8333 does not answer"):
                list(rest)
        finally:
            os.kill(store.process.pid, signal.SIGCONT)


def test_images_in_a_bucket(store, tmp_path):
    path = image_project(tmp_path, {"test": scenes("a", range(3))})
    from_disk = evidence_gen.assess(path).measurements
    edit_project(path, lambda keys: keys["datasets"]["test"]["images"].update(folder="s3://lake/frames"))
    for name in ("a0.png", "a1.png"):
        store.put(f"frames/{name}", (tmp_path / "frames" / name).read_bytes())
    with pytest.raises(DataError, match=r"row 3: the image 'a2\.png' does not exist"):
        evidence_gen.assess(path)
    store.put("frames/a2.png", (tmp_path / "frames/a2.png").read_bytes())
    assert serialising.compact(evidence_gen.assess(path).measurements) == serialising.compact(from_disk)
