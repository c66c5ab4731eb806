import os
import sys

import numpy as np
import pytest
from support import contents, edit_project, flight_project, run

import evidence_gen
from evidence_gen.common import serialising


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVIDENCE_GEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def scanned(monkeypatch):
    """The files that were really scanned."""
    import evidence_gen.scan.cache

    module, names = sys.modules[evidence_gen.scan.cache.__name__], []
    real = module.scan_file
    monkeypatch.setattr(module, "scan_file", lambda job, shop: names.append(job.source.name) or real(job, shop))
    return names


def same_as_without(project):
    return serialising.readable(evidence_gen.assess(project)) == serialising.readable(
        evidence_gen.assess(project, cache=False)
    )


@pytest.mark.requirement(id="PE-11")
def test_only_the_changed_file_is_scanned_even_at_the_same_size_and_date(tmp_path, cache, scanned):
    project = flight_project(tmp_path)
    cold = evidence_gen.assess(project)
    assert serialising.readable(evidence_gen.assess(project)) == serialising.readable(cold)
    assert sorted(scanned) == ["test.csv", "training.csv", "validation.csv"]
    file = tmp_path / "training.csv"
    before = file.stat()
    file.write_bytes(b"snow".join(file.read_bytes().rsplit(b"rain", 1)))  # far past the bytes that the probe covers
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    counts = evidence_gen.assess(project).datasets["training"].parameters["weather"].counts
    assert scanned[3:] == ["training.csv"]
    assert counts[2] == cold.datasets["training"].parameters["weather"].counts[2] + 1


@pytest.mark.requirement(id="PE-11")
@pytest.mark.parametrize(
    "change",
    [
        lambda content: content["odd"]["h"].update(range=[0, 90]),
        lambda content: content["odd"]["h"].update(bins=7),
        lambda content: content["odd"]["h"].update(resolution=0.5),
        lambda content: content["odd"]["speed"].update(circular=True, range=[50, 100]),
        lambda content: content["odd"]["weather"].update(categories=["rain", "clear", "snow"]),
        lambda content: content.update(exclusions=[{"where": {"h": [0, 9], "speed": [50, 70]}}]),
        lambda content: content.update(criteria={"completeness": {"strength": 3}}),
        lambda content: content["document"].update(density=["weather", "h"]),
        lambda content: content["datasets"]["test"].update(columns={"h": {"unit": "m"}}),
        lambda content: content["datasets"]["test"].update(csv={"missing": ["2.5", "43.26"]}),
        lambda content: content["datasets"]["test"].update(group="step"),
        lambda content: content["datasets"]["test"].update(numbering="own"),
    ],
)
def test_whatever_affects_the_counts_is_part_of_the_key(tmp_path, cache, change):
    project = flight_project(tmp_path)
    evidence_gen.assess(project)
    edit_project(project, change)
    assert same_as_without(project)


def test_a_new_target_or_tier_needs_no_scan(tmp_path, cache, scanned):
    project = flight_project(tmp_path)
    evidence_gen.assess(project)
    edit_project(project, lambda content: content["odd"]["h"].update(tier="low", target=None))
    assert evidence_gen.assess(project).datasets["training"].parameters["h"].status == "inconclusive"
    assert len(scanned) == 3


@pytest.mark.parametrize("suffix", [".scan", ".digests"])
@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:99] + bytes([b[99] ^ 4]) + b[100:]])
def test_a_damaged_entry_is_recomputed(tmp_path, cache, scanned, suffix, damage):
    project = flight_project(tmp_path)
    cold = serialising.readable(evidence_gen.assess(project))
    (whole,) = (entry for entry in cache.rglob("*.scan") if not entry.with_suffix(".digests").exists())
    for entry in {whole, *cache.rglob(f"*{suffix}")}:
        entry.write_bytes(damage(entry.read_bytes()))
    for _ in range(2):
        assert serialising.readable(evidence_gen.assess(project)) == cold
    assert len(scanned) == 6


def test_no_cache_leaves_none_and_an_unusable_one_does_no_harm(tmp_path, cache):
    project = flight_project(tmp_path)
    assert run("assess", project, "--no-cache").returncode == 1
    assert not cache.exists()
    before = contents(tmp_path / "dossier")
    cache.write_text("a file where the folder should be")
    assert run("assess", project).returncode == 1
    assert contents(tmp_path / "dossier") == before


def test_the_oldest_entries_are_evicted(tmp_path, cache, monkeypatch):
    monkeypatch.setattr("evidence_gen.limits.CACHE_ENTRIES", 2)
    evidence_gen.assess(flight_project(tmp_path))
    assert len(list(cache.rglob("*.scan"))) == 2


def test_eviction_deletes_only_our_own_files_and_follows_no_link(tmp_path, cache, monkeypatch):
    project, scans, elsewhere = flight_project(tmp_path), cache / "scans", tmp_path / "elsewhere"
    evidence_gen.assess(project)
    ours = list(scans.glob("*/*"))
    entry_name = f"{'a' * 64}.scan"
    theirs = [scans / "notes.txt", scans / "flight-1" / "lidar.scan", scans / "flight-2" / entry_name]
    theirs += [scans / ("0" * 16) / "lidar.scan", ours[0].parent / "notes.txt", elsewhere / entry_name]
    for file in theirs:
        file.parent.mkdir(exist_ok=True)
        file.write_text("the user's")
    (scans / ("1" * 16)).symlink_to(elsewhere)
    (ours[0].parent / entry_name).symlink_to(elsewhere / entry_name)
    (scans / ("2" * 16)).mkdir()
    kept = set(scans.glob("*/*")) - set(ours)
    monkeypatch.setattr("evidence_gen.limits.CACHE_ENTRIES", 0)
    evidence_gen.assess(project)
    assert set(scans.glob("*/*")) == kept
    assert {file.read_text() for file in theirs} == {"the user's"}
    assert (scans / ("2" * 16)).is_dir()


def test_an_entry_is_not_written_through_a_link(tmp_path, cache):
    project, theirs = flight_project(tmp_path), tmp_path / "notes.txt"
    evidence_gen.assess(project)
    theirs.write_text("the user's")
    for entry in list(cache.rglob("*.scan")):
        entry.unlink()
        entry.symlink_to(theirs)
    evidence_gen.assess(project)
    assert theirs.read_text() == "the user's"


def test_an_entry_with_a_pickled_array_is_not_loaded(tmp_path, cache, scanned, monkeypatch):
    project, save = flight_project(tmp_path), np.save

    def pickled(file, array, allow_pickle):
        save(file, array.astype(object) if array.dtype == np.int64 else array, allow_pickle=True)

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", pickled)
        cold = serialising.readable(evidence_gen.assess(project))
    assert len(list(cache.rglob("*.scan"))) == 4
    assert serialising.readable(evidence_gen.assess(project)) == cold
    assert len(scanned) == 6
