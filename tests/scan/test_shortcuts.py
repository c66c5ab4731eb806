"""The scan's shortcuts give what the plain way gives."""

import json
from fractions import Fraction

import numpy as np
import pytest
from support import uniform, write_project

import evidence_gen
from evidence_gen.common import Progress
from evidence_gen.copies.comparing import overlap
from evidence_gen.copies.identity import may_recur
from evidence_gen.copies.row_sample import NO_LIMIT, RegionFilter, sample_block
from evidence_gen.copies.spill import Run, Spill
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.project_scan import scan_project
from evidence_gen.scan.placement import Locator

TARGET = {"distribution": "uniform", "source": "expert", "rationale": "Assumed."}
RANGES = [
    {"range": [0, 1]},
    {"range": [48.001, 48.002]},  # finer than float32
    {"range": [-500, 500], "resolution": 25},
    {"range": [-180, 180]},
    {"range": [0, 1e9]},
]


def test_no_recurring_word_is_taken_for_lone():
    random = np.random.default_rng(0)
    words = random.integers(0, 2**64, 100_000, np.uint64)
    sides = [words[:60_000], words[59_900:], words[:0], words[[5, 70_000]]]
    flags = np.concatenate(may_recur(sides))
    _, which, times = np.unique(np.concatenate(sides), return_inverse=True, return_counts=True)
    assert flags[times[which] > 1].all()
    assert flags.mean() < 0.01


def test_many_small_files_give_the_overlap_of_one_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "_AT_ONCE", 1000)
    for name, first in (("training", 0), ("test", 1900)):
        for start in range(first, first + 2000, 50):
            rows = "".join(f"{row},{row // 10},{row / 4000}\n" for row in range(start, start + 50))
            (tmp_path / f"{name}-{start}.csv").write_text("row,flight,x\n" + rows)
    datasets = {name: {"files": f"{name}-*.csv", "id": "row", "group": "flight"} for name in ("training", "test")}
    project = {"odd": {"x": {"range": [0, 1], "target": TARGET}}, "datasets": datasets}
    (tmp_path / "evidence.yaml").write_text(json.dumps(project))
    for cache in (False, True, True):
        found = scan_project(evidence_gen.load_project(tmp_path), Progress(), cache)
        assert (found.overlap.rows.count, found.overlap.groups.count) == (100, 10)
        assert (found.datasets["test"].groups, found.datasets["test"].distinct_ids) == (200, 2000)


def test_digests_of_one_word_and_of_two_come_back_in_their_parts(tmp_path):
    words = np.random.default_rng(0).integers(0, 2**64, (2, 3000), np.uint64)
    words[1, :1000] = words[1, 2000:] = 1
    runs = [Run.of(each) for each in (words[:1, :1000], words[:, 1000:2000], words[:1, :0], words[:1, 2000:])]
    with (tmp_path / "digests").open("wb") as file:
        spill = Spill(tmp_path / "digests", [np.concatenate([run.write(file) for run in runs])])
    assert (spill.digests, spill.path.stat().st_size) == (3000, 8 * 4000)
    for parts in (range(1), range(1, 200), range(200, 256)):
        expected = [pair for pair in words.T.tolist() if pair[0] >> 56 in parts]
        assert sorted(spill.read(0, parts).T.tolist()) == sorted(expected)


@pytest.mark.parametrize("lacking", ["", "b", "e"])
@pytest.mark.parametrize("sizes", [(10, 10, 10, 10, 10), (3, 16, 16, 2, 219), (2, 5, 250, 300, 7, 4)])
def test_every_pair_of_parameters_is_counted_as_numpy_does(tmp_path, sizes, lacking):
    cells, random = dict(zip("abcdef", sizes, strict=False)), np.random.default_rng(0)
    columns = {name: random.integers(0, size, 2000) + 0.5 for name, size in cells.items()}
    if lacking:
        columns[lacking][::7] = np.nan
    odd = {name: uniform(0, size, cells=size) for name, size in cells.items()}
    project = evidence_gen.load_project(write_project(tmp_path, odd, {"test": columns}))
    tally = scan_project(project, Progress(), cache=False).datasets["test"].tally
    tables = dict(Domain.of(project).split(tally.cells))
    assert len(tables) == len(sizes) * (len(sizes) - 1) // 2
    for (one, other), table in tables.items():
        edges = [np.arange(cells[name] + 1) for name in (one, other)]
        assert np.array_equal(table, np.histogram2d(columns[one], columns[other], edges)[0])


@pytest.mark.parametrize("ends", [("-0.1", "0.7"), ("48.001", "48.002"), ("1e-9", "1e9"), ("-1e100", "3e99")])
def test_cuts_are_the_floats_nearest_to_the_exact_edges(ends):
    odd = {"x": {"range": list(map(float, ends)), "target": TARGET}}
    axis = Domain.of(Project.model_validate({"odd": odd, "datasets": {"test": {"files": "test.csv"}}})).axes["x"]
    low, high = map(Fraction, ends)
    assert axis.cuts.tolist() == [float(low + (high - low) * at / 6000) for at in range(6001)]


@pytest.mark.parametrize("ranges", [1, 2, 3, 4, 5])
def test_the_filter_of_regions_keeps_every_sampled_row(ranges):
    odd = {f"p{at}": each | {"target": TARGET} for at, each in enumerate(RANGES[:ranges])}
    project = Project.model_validate({"odd": odd, "datasets": {"test": {"files": "test.csv"}}})
    axes, random, rows = list(Domain.of(project).axes.values()), np.random.default_rng(ranges), 20_000
    columns = []
    for axis in axes:
        low, high = axis.parameter.bounds
        values = np.where(random.random(rows) < 0.5, random.uniform(low, high, rows), random.choice(axis.cuts, rows))
        values[random.integers(0, rows, 400)] = np.tile([np.nan, np.inf, low - (high - low), high], 100)
        columns.append(np.rint(values / 25) * 25 if axis.grid else values)
    slots = {axis.name: Locator(axis).place(values).slots for axis, values in zip(axes, columns, strict=True)}
    hashes, limit = random.integers(0, 2**64, rows, np.uint64), NO_LIMIT // 5
    kept = RegionFilter(axes).candidates(slots, limit)
    with np.errstate(invalid="ignore"):
        plain = sample_block(axes, columns, hashes, None, limit)
        quick = sample_block(axes, [each[kept] for each in columns], hashes[kept], None, limit)
    np.testing.assert_equal(vars(quick), vars(plain))
    assert len(plain.keys) < len(kept) < 0.9 * rows
