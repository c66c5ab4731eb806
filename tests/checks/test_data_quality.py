"""Checksums, labels, resolution, kinds and the period covered."""

import hashlib
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image
from support import edit_project, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.data import blocks

ODD = {"h": uniform(0, 100, bins=4)}


def heights(amount, seed=0):
    return np.random.default_rng(seed).uniform(0, 100, amount).round(5)


def entry(folder, name):
    return f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n"


@pytest.mark.parametrize(
    ("listed", "status", "said"),
    [
        (lambda a, b: a + b, "met", "2 files"),
        (lambda a, b: (a.replace("  ", " *./") + b).replace("\n", "\r\n"), "met", "2 files"),
        (lambda a, b: a + f"SHA256 (b.csv) = {b[:64].upper()}\n", "met", "2 files"),
        (lambda a, b: a + b + f"{'0' * 64}  SUMS\n", "met", "neither read nor hashed: 1 file"),
        (lambda a, b: (a + b).replace("\n", "  \r"), "met", "2 files"),
        (lambda a, b: a, "not-met", "Not in data/SUMS: data/b.csv"),
        (lambda a, b: a + a.replace("a.csv", "b.csv"), "not-met", "Other content than data/SUMS lists: data/b.csv"),
        (lambda a, b: a + b + a.replace("a.csv", "b.csv"), "not-met", "Other content"),
        (lambda a, b: a + b + a.replace("a.csv", "c.csv"), "not-met", "but absent: c.csv"),
    ],
)
def test_files_are_held_against_the_suppliers_list(tmp_path, listed, status, said):
    data = tmp_path / "data"
    for seed, name in enumerate(("a.csv", "b.csv")):
        write_csv(data / name, {"h": heights(50, seed)})
    (data / "SUMS").write_bytes(listed(entry(data, "a.csv"), entry(data, "b.csv")).encode())
    project = write_project(tmp_path, ODD, datasets={"test": {"files": "data/*.csv", "checksums": "data/SUMS"}})
    check = evidence_gen.assess(project).check["integrity/test"]
    assert (check.status, said in check.finding) == (status, True), check.finding


def test_a_lookup_is_held_against_the_list_that_names_it(tmp_path):
    write_csv(tmp_path / "sites.csv", {"site": ["A"], "h": [5]})
    lookups = {"sites": {"file": "sites.csv", "key": "site"}}
    data, datasets = {"test": {"site": ["A"] * 9}}, {"test": {"checksums": "SUMS"}}
    project = write_project(tmp_path, ODD, data, datasets, lookups=lookups, derived={"h": "sites.h"})
    (tmp_path / "SUMS").write_text(entry(tmp_path, "test.csv") + entry(tmp_path, "sites.csv"))
    assert evidence_gen.assess(project).check["integrity/test"].status == "met"
    write_csv(tmp_path / "sites.csv", {"site": ["A"], "h": [6]})
    check = evidence_gen.assess(project).check["integrity/test"]
    assert (check.status, check.finding) == ("not-met", "Other content than SUMS lists: sites.csv.")


@pytest.mark.parametrize(("listed", "status"), [("frames", "met"), ("others", "inconclusive")])
def test_other_images_in_the_list_do_not_vouch_for_a_sets_own(tmp_path, listed, status):
    for folder in ("frames", "others"):
        (tmp_path / folder).mkdir()
        Image.new("L", (16, 16)).save(tmp_path / folder / "a.png")
    dataset = {"checksums": "SUMS", "images": {"column": "file", "folder": "frames"}}
    project = write_project(tmp_path, ODD, {"test": {"h": [5], "file": ["a.png"]}}, {"test": dataset})
    (tmp_path / "SUMS").write_text(entry(tmp_path, "test.csv") + entry(tmp_path, f"{listed}/a.png"))
    assert evidence_gen.assess(project).check["integrity/test"].status == status


def test_a_list_of_another_kind_is_refused_and_a_changed_one_is_told(tmp_path):
    project = write_project(tmp_path, ODD, {"test": {"h": heights(50)}}, {"test": {"checksums": "SUMS"}})
    (tmp_path / "SUMS").write_text(f"{'0' * 32}  test.csv\n")
    with pytest.raises(evidence_gen.EvidenceError, match="SUMS, line 1: this is not a checksum"):
        evidence_gen.assess(project)
    (tmp_path / "SUMS").write_text(f"{'0' * 64}  test.csv\n")
    before = evidence_gen.assess(project)
    (tmp_path / "SUMS").write_text(entry(tmp_path, "test.csv"))
    (loosened,) = (change for change in evidence_gen.diff(before, evidence_gen.assess(project)) if change.loosens)
    assert "SUMS has changed" in loosened.text


def labels_of(folder, columns, label, **more):
    results = evidence_gen.assess(
        write_project(folder, ODD, {"test": columns, **more}, {name: {"label": label} for name in ("test", *more)})
    )
    return results.check["labels/test"], results.measurements.datasets["test"]


def test_labels_are_counted_as_by_hand_whatever_the_blocks(tmp_path, monkeypatch):
    random = np.random.default_rng(2)
    frames, labels = random.integers(0, 2500, 3000).tolist(), random.choice(["up", "UP ", "down", ""], 3000).tolist()
    seen = defaultdict(list)
    for frame, label in zip(frames, labels, strict=True):
        seen[frame] += [label.strip().lower()] if label else []
    conflicting = [each for each in seen.values() if len(set(each)) > 1]
    columns = {"h": heights(3000), "frame": frames, "advisory": labels}
    check, measured = labels_of(tmp_path, columns, {"column": "advisory", "inputs": "frame"})
    assert (measured.conflicts.inputs, measured.conflicts.rows) == (len(conflicting), sum(map(len, conflicting)))
    assert (check.status, measured.tally.labels.missing) == ("not-met", labels.count(""))
    classes = [(each.name, each.rows) for each in measured.tally.labels.classes]
    assert classes == [("down", labels.count("down")), ("UP", labels.count("up") + labels.count("UP "))]
    assert measured.conflicts.examples
    assert all(len(set(seen[frames[example.row - 1]])) > 1 for example in measured.conflicts.examples)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4000)
    again = evidence_gen.assess(tmp_path, cache=False).measurements.datasets["test"]
    assert serialising.compact(again) == serialising.compact(measured)


@pytest.mark.parametrize(
    ("labels", "keys", "status"),
    [
        (["a", "b"] * 100, {}, "met"),
        (["a"] * 200, {}, "inconclusive"),
        (["a", "b"] * 98 + [""] * 4, {}, "not-met"),
        (["a"] * 190 + ["b"] * 10, {"min_class_share": "5%"}, "met"),
        (["a"] * 191 + ["b"] * 9, {"min_class_share": "5%"}, "not-met"),
        (list(range(1200)), {}, "met"),
        (list(range(1200)), {"min_class_share": "5%"}, "inconclusive"),
    ],
)
def test_the_verdict_on_labels(tmp_path, labels, keys, status):
    assert labels_of(tmp_path, {"h": heights(len(labels)), "y": labels}, {"column": "y", **keys})[0].status == status


def test_equal_values_of_the_odd_with_different_labels_are_no_pass(tmp_path):
    check, _ = labels_of(tmp_path, {"h": [*heights(199), heights(199)[0]], "y": ["a", "b"] * 100}, "y")
    assert (check.status, "1 input in 2 rows" in check.finding) == ("inconclusive", True)


def test_a_label_is_not_its_own_input(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="names the label itself"):
        labels_of(tmp_path, {"h": [1, 1], "advisory": ["up", "down"]}, {"column": "advisory", "inputs": "advisory"})


def test_a_class_that_only_another_set_has_counts_as_absent(tmp_path):
    training = {"h": heights(300, 1), "y": ["a", "b", "c"] * 100}
    label = {"column": "y", "min_class_share": "5%"}
    check, _ = labels_of(tmp_path, {"h": heights(200), "y": ["a", "b"] * 100}, label, training=training)
    assert (check.status, "'c', has 0%" in check.finding) == ("not-met", True)


@pytest.mark.parametrize(
    ("values", "stated", "status", "said"),
    [
        (heights(2000).round(), {"resolution": 1}, "met", "steps of 1;"),
        (heights(2000), {}, "met", "or finer"),
        ((heights(2000) / 1.5).round() * 1.5, {"resolution": 1}, "not-met", "steps of 1.5;"),
        (np.append((heights(2000) / 5).round() * 5, 50.01), {}, "not-met", "steps of 5;"),
        (np.array([3.0, 41.5, 77.25]), {}, "inconclusive", "or finer"),
    ],
)
def test_the_step_found_is_held_against_that_required(tmp_path, values, stated, status, said):
    project = write_project(tmp_path, {"h": ODD["h"] | {"accuracy": 1} | stated}, {"test": {"h": values}})
    check = evidence_gen.assess(project).check["resolution/test/h"]
    assert (check.status, said in check.finding) == (status, True), check.finding


def test_kinds_the_period_and_the_trace_are_shown_and_answer_their_items(tmp_path):
    write_csv(tmp_path / "flown.csv", {"h": heights(150), "at": ["2026-03-01T23:30:00-02:00"] * 149 + [""]})
    write_csv(tmp_path / "made.csv", {"h": heights(50, 1), "at": ["2026-05-09T10:00:00Z"] * 50})
    test = {"files": ["flown.csv", {"path": "made.csv", "kind": "simulated"}], "kind": "real", "time": "at"}
    project = write_project(tmp_path, {"h": ODD["h"] | {"traces_to": "OD-3.1"}}, datasets={"test": test})
    results = evidence_gen.build(project, formats=["html"])
    page = (tmp_path / "dossier/dossier.html").read_text(encoding="utf-8")
    assert "75% real, 25% simulated" in page
    assert "2026-03-02 to 2026-05-09; no time in 1 row" in page
    assert [results.item[name].status for name in ("DA-03(a)", "DM-07-5(b)")] == ["declared", "open"]
    edit_project(project, lambda content: content["datasets"]["test"].update(files="flown.csv"))
    assert evidence_gen.assess(project).item["DM-07-5(b)"].status == "declared"
