"""One pass over one file, or over several small ones: the counts, each file's hash, and the digests."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Counts, Positions, starts_of_runs
from evidence_gen.common.merging import merged
from evidence_gen.common.serialising import fingerprint
from evidence_gen.copies import row_sample
from evidence_gen.copies.identity import Digests, Form, Identity, Words, join_groups
from evidence_gen.copies.spill import Run, Spill
from evidence_gen.data.base import Block, Fault, Reading
from evidence_gen.data.blocks import BLOCK_ROWS, Reader, blocks_of
from evidence_gen.data.records import FILTER_PART, FileRecord, UnitSource
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.tables import FileImages, refuse_too_many
from evidence_gen.scan.features.sample import FeatureRows, FeatureSampler
from evidence_gen.scan.flights import Flights, count_flights, flight_merger
from evidence_gen.scan.job import ScanContext, ScanJob, each_block, open_values
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.scan.performance import count_errors
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.scan.tally import Counter, Tally
from evidence_gen.values.source import BlockValues, ValueSource

_MOST_JOINED = 4 * BLOCK_ROWS  # rows of small files; well packed ones may hold more than their size suggests


@dataclass(frozen=True)
class FileFacts:
    """What is kept of each file once its tally is merged."""

    record: FileRecord
    blanks: tuple[int, ...]  # rows with an empty cell, for each of the job's identities
    units: dict[str, str] = field(default_factory=dict)  # as stated, for the columns that the ODD gives no unit
    forms: dict[str, dict[str, int]] = field(default_factory=dict)  # rows by id or group column, then by form
    unit_sources: dict[str, UnitSource] = field(default_factory=dict)  # by parameter


@dataclass(frozen=True)
class Counted:
    """What merges exactly, however the rows were divided into blocks and files."""

    tally: Tally
    samples: tuple[row_sample.RowSample, ...]  # for each of the job's identities by values
    flights: Flights | None
    errors: Flights | None  # the sums of the `performance` values
    matched: dict[str, NDArray[np.uint8]]  # by lookup, a bit for each of its rows that those values found


class CountMerger:
    def __init__(self, job: ScanJob) -> None:
        self.tally: Tally | None = None
        self.samplers = {identity: row_sample.Sampler() for identity in job.by_values}
        self._flights, self._errors = flight_merger(), flight_merger()
        self._matched: dict[str, NDArray[np.uint8]] = {}

    def add(self, counted: Counted) -> None:
        self.tally = merged(self.tally, counted.tally)
        for sampler, sample in zip(self.samplers.values(), counted.samples, strict=True):
            sampler.add(sample)
        self._flights.add(counted.flights)
        self._errors.add(counted.errors)
        self._matched |= {name: bits | self._matched.get(name, bits) for name, bits in counted.matched.items()}

    def merged(self) -> Counted:
        assert self.tally
        samples = tuple(sampler.merged() for sampler in self.samplers.values())
        return Counted(self.tally, samples, self._flights.merged(), self._errors.merged(), self._matched)


@dataclass(frozen=True)
class FileScan:
    """One set's rows in one file. Their digests stay on disk."""

    facts: FileFacts
    member: int  # the set, where the source is split
    counted: Counted | None  # of small files, the first has the counts and digests of all that were read with it
    images: FileImages | None
    features: FeatureRows | None


SetScans = tuple[FileScan, ...]
"""The result of a job: each set that has rows in the file. A file without rows counts for the first set."""


@dataclass(frozen=True)
class _ReadFile:
    job: ScanJob
    reading: Reading
    planned: bool
    rows: int


@dataclass(frozen=True)
class _BlockScan:
    counted: Counted
    runs: list[Run]  # for each of the job's identities
    images: FileImages | None
    features: FeatureRows | None
    # These three are by file.
    rows: Counts  # kept, and dropped by `where`
    blanks: Counts  # by identity
    forms: Counts  # by key column, then by form


class _SetScanner:
    """Scans one set's rows in each block, on any thread, and adds the blocks up in order."""

    def __init__(self, jobs: Sequence[ScanJob], member: int, source: ValueSource, counter: Counter) -> None:
        job = replace(jobs[0], member=member)
        self._job, self._source, self._counter = job, source, counter
        self._names = [each.source.name for each in jobs]
        self._axes = {each: [counter.domain.axes[name] for name in each.names] for each in job.by_values}
        self._filters = {each: row_sample.RegionFilter(axes) for each, axes in self._axes.items()}
        self._counts, self._features = CountMerger(job), FeatureSampler()
        self._images: list[tuple[int, FileImages]] = []
        self.index: list[list[Counts]] = [[np.zeros(0, np.int64)] for _ in job.identities]
        self.rows = np.zeros((len(jobs), 2), np.int64)
        self._blanks = np.zeros((len(jobs), len(job.identities)), np.int64)
        self._forms = np.zeros((len(jobs), len(job.keys), len(Form)), np.int64)

    def scan(self, values: BlockValues, edges: Sequence[int]) -> _BlockScan:
        """`edges` are the places in the block at which each file starts, and at which the last one ends."""
        job, source, domain = self._job, self._source, self._counter.domain
        digests = {each: source.digests(values, each) for each in job.identities}
        groups = digests.get(Identity("group", job.table.group))
        if groups is not None and job.originals:
            join_groups(groups, job.originals)
        block, entries = self._counter.place(values, groups), job.performance.get(job.member, ())
        counted = Counted(
            self._counter.count(block),
            tuple(self._sample(block, each, digests[each][0]) for each in job.by_values),
            count_flights(domain, block, partial(source.key_texts, values, job.table.group)),
            count_errors(domain, block, entries),
            values.columns.matched() if entries else {},
        )
        digests |= {key: source.labelled(values, key, digests[key]) for key in job.identities if key.of_inputs}
        runs = [_run(digests[each], each, block) for each in job.identities]
        images = FileImages.of_block(values.columns.images, values.kept, groups) if values.columns.images else None
        features, numbers = None, (each.numbers for each in values.parameters.values())
        if job.features:
            features = FeatureRows.of(values.columns.features(), numbers, block.inside, groups, values.kept)
        kept = np.array(edges) if values.kept is None else np.searchsorted(values.kept, edges)
        rows = np.diff([kept, np.searchsorted(values.dropped, edges)]).T
        blanks = np.array([np.diff(_unidentified(values, each).searchsorted(kept)) for each in job.identities], int).T
        forms = [[each.count_forms(range(*ends)) for each in values.keys.values()] for ends in pairwise(kept)]
        return _BlockScan(counted, runs, images, features, rows, blanks, np.array(forms, np.int64))

    def _sample(self, block: PlacedBlock, identity: Identity, hashes: Words) -> row_sample.RowSample:
        axes, limit = self._axes[identity], self._counts.samplers[identity].limit
        rows = self._filters[identity].candidates({key: column.slots for key, column in block.columns.items()}, limit)
        columns = [block.values.parameters[axis.name].numbers[rows] for axis in axes]
        groups = None if block.groups is None else block.groups[:, rows]
        return row_sample.sample_block(axes, columns, hashes[rows], groups, limit)

    def add(self, block: _BlockScan, edges: Sequence[int], rows_before: int, spill: BinaryIO) -> None:
        def place(row: int) -> tuple[str, int]:
            file = bisect_right(edges, row) - 1
            return self._names[file], rows_before + row - edges[file] + 1

        if block.images:
            self._images.append((rows_before, block.images))
            refuse_too_many(sum(len(images.uses) for _, images in self._images), self._names[0])
        self._features.add_block(block.features, rows_before, self._names[0])
        tally = block.counted.tally
        self._counts.add(replace(block.counted, tally=replace(tally, rules=tally.rules.located(place))))
        self.rows += block.rows
        self._blanks += block.blanks.reshape(self._blanks.shape)
        self._forms += block.forms.reshape(self._forms.shape)
        for entries, run in zip(self.index, block.runs, strict=True):
            entries.append(run.write(spill))

    def results(self, files: Sequence[_ReadFile]) -> Iterator[tuple[int, FileScan]]:
        """The place and the scan of each file that counts for this set."""
        job, source = self._job, self._source
        own = [at for at, file in enumerate(files) if self.rows[at].any() or not (file.rows or job.member)]
        steps, units = source.descriptions(), source.unconverted_units()
        for at in own:
            file, (kept, dropped) = files[at], self.rows[at].tolist()
            read, part = file.reading, file.job.source.part(source.recipe.wanted)
            if job.assignment:
                part += FILTER_PART + job.assignment.sets[job.member]
            elif dropped:
                part += FILTER_PART + fingerprint(job.table.where)
            description = "; ".join([read.description, *steps])
            stated = self._names[at], read.sha256, kept + dropped, read.size, description, read.blank_rows
            record = FileRecord(*stated, file.planned, part, read.cut_lines, dropped)
            if images := FileImages.joined(self._images) if job.table.images else None:
                record = replace(record, images=len(images.names), images_sha256=images.sha256())
            blanks, forms = tuple(self._blanks[at].tolist()), source.forms(self._forms[at])
            facts = FileFacts(record, blanks, units, forms, source.unit_sources)
            counted = self._counts.merged() if at == own[0] else None
            yield at, FileScan(facts, job.member, counted, images, self._features.sample() if job.features else None)


class _Scanner:
    """Scans one file block by block, or several files as one block, for all their sets."""

    def __init__(self, jobs: Sequence[ScanJob], source: ValueSource, context: ScanContext, spill: BinaryIO) -> None:
        self._source, self._spill, self.rows = source, spill, 0
        members = range(len(jobs[0].assignment.sets) if jobs[0].assignment else 1)
        self._sets = [_SetScanner(jobs, member, source, context.counter(jobs[0])) for member in members]

    @np.errstate(all="ignore")
    def scan(self, raw: Block, edges: Sequence[int] = ()) -> tuple[Sequence[int], dict[int, _BlockScan]]:
        """A set with no row here is passed over, unless it is the first and must stand for an empty file."""
        edges, found = edges or (0, raw.rows), {}
        for member, values in enumerate(self._source.read_sets(raw, range(len(self._sets)))):
            if values.rows or len(values.dropped) or not (member or np.diff(edges).all()):
                found[member] = self._sets[member].scan(values, edges)
        return edges, found

    def add(self, edges: Sequence[int], blocks: dict[int, _BlockScan]) -> None:
        for member, block in blocks.items():
            self._sets[member].add(block, edges, self.rows, self._spill)
        self.rows += edges[-1]

    def results(self, files: Sequence[_ReadFile]) -> list[tuple[SetScans, Spill]]:
        scans: list[list[FileScan]] = [[] for _ in files]
        for each in self._sets:
            for at, scan in each.results(files):
                scans[at].append(scan)
        return [(tuple(own), self._digests(own)) for own in scans]

    def _digests(self, scans: Sequence[FileScan]) -> Spill:
        """The sets' streams follow each other, by `member`."""
        counted, index = {scan.member for scan in scans if scan.counted}, []
        for member, each in enumerate(self._sets if counted else ()):
            index += [np.concatenate(runs) if member in counted else runs[0] for runs in each.index]
        return Spill(Path(self._spill.name), index)


def scan_file(job: ScanJob, context: ScanContext) -> tuple[SetScans, Spill]:
    with open_values(job, context) as (table, source), context.scratch().open("wb") as spill:
        scanner = _Scanner([job], source, context, spill)
        for _, (edges, blocks) in each_block(job, context, table, scanner.scan):
            scanner.add(edges, blocks)
        if not scanner.rows:
            scanner.add(*scanner.scan(source.empty_block()))
        return scanner.results([_finished(job, table, scanner.rows)])[0]


def scan_small_files(jobs: Sequence[ScanJob], context: ScanContext) -> list[tuple[SetScans, Spill]]:
    """Files of one table with the same settings. One block of them all takes far less time than one of each."""
    with suppress(DataError, Fault):  # one by one, the message names the right file
        if read := _read_alike(jobs, context):
            source, files, blocks = read
            edges = np.cumsum([0, *(file.rows for file in files)]).tolist()
            with context.scratch().open("wb") as spill:
                scanner = _Scanner(jobs, source, context, spill)
                scanner.add(*scanner.scan(Block.joined(blocks), edges))
            context.advance(sum(job.source.size for job in jobs))
            return scanner.results(files)
    return [scan_file(job, context) for job in jobs]


def _read_alike(
    jobs: Sequence[ScanJob], context: ScanContext
) -> tuple[ValueSource, list[_ReadFile], list[Block]] | None:
    """None if the files differ in their columns' types or units, or have no rows, or too many."""
    first, files, blocks, rows = None, list[_ReadFile](), list[Block](), 0
    for job in jobs:
        with open_values(job, context, like=first) as (table, source):
            if source is not (first := first or source):
                return None
            before = rows
            for block in blocks_of(table):
                blocks.append(block)
                rows += block.rows
                if rows > _MOST_JOINED or block.layout != blocks[0].layout:
                    return None
            files.append(_finished(job, table, rows - before))
    return (first, files, blocks) if first and blocks else None


def _finished(job: ScanJob, table: Reader, rows: int) -> _ReadFile:
    if job.groups and job.groups.sha256 != table.reading().sha256:
        cause = "the file changed before it was read again"
        raise DataError(Problem(cause, "Run again once it is complete.", job.source.name))
    return _ReadFile(job, table.reading(), PLAN_LABEL in table.found, rows)


def _unidentified(values: BlockValues, identity: Identity) -> Positions:
    """The rows with an empty cell in the identity's columns."""
    columns = [values.keys[name].blank for name in identity.names] if identity.of_columns else []
    return np.flatnonzero(np.logical_or.reduce([blank for blank in columns if blank is not None]))


def _run(digests: Digests, identity: Identity, block: PlacedBlock) -> Run:
    """A block's digests for the spill. Equal values are merged where they would make one part too large to load."""
    if identity.kind == "values":
        run = Run.of(row_sample.value_digests(digests[0], block.groups))
        return Run.of(row_sample.distinct_digests(digests[0], block.groups)) if run.is_uneven else run
    if identity.kind == "group":  # for each stretch of its rows, one word of the digest and the rows inside the ODD
        starts = np.append(starts_of_runs(digests[0]), digests.shape[1])
        inside = np.diff(starts if block.kept is None else np.searchsorted(block.kept, starts))
        digests = np.stack([digests[0].take(starts[:-1]), inside.astype(np.uint64)])
    return Run.of(digests)
