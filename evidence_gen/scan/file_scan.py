"""One pass over one file: its tally, its hash, and its digests."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.common.serialising import fingerprint
from evidence_gen.copies.identity import Digests, Form, Identity, Words, join_groups, starts_of_equal, with_lengths
from evidence_gen.copies.row_sample import (
    DistinctRows,
    RegionFilter,
    RowSample,
    Sampler,
    sample_block,
    value_digests,
)
from evidence_gen.copies.spill import Run, Spill
from evidence_gen.data.base import Block, OrderedMap, Reading, StretchRead
from evidence_gen.data.blocks import Reader
from evidence_gen.data.records import FILTER_PART, FileRecord, UnitSource
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.block import ImageError
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.tables import FileImages, refuse_too_many
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Dataset, Project, Table
from evidence_gen.project.model.criteria import DatasetOverrides
from evidence_gen.scan.features.sample import FeatureRows, FeatureSampler
from evidence_gen.scan.flights import FlightMerger, Flights, count_flights
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.scan.performance import ErrorMerger, ErrorSums, count_errors
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.scan.tally import Counter, Tally
from evidence_gen.values.assignment import Assignment
from evidence_gen.values.groups import GroupColumns, GroupTable
from evidence_gen.values.lookups import LookupTable
from evidence_gen.values.recipe import Recipe
from evidence_gen.values.source import BlockValues, ValueSource


@dataclass(frozen=True)
class ScanJob:
    """One source of a table, to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    table: Table
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...] = ()
    cached: bool = True
    lookups: Mapping[str, LookupTable] = field(default_factory=dict)  # by prefix
    rules: tuple[str, ...] = ()  # the ids of the requirements to verify
    performance: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # the entries to compute, by `member`
    features: bool = False  # whether to sample them for the discriminator
    groups: GroupTable | None = None  # from `with_group_values`, where expressions use functions over groups
    assignment: Assignment | None = None  # of a split source. One scan then counts for all its sets
    member: int = 0  # the set whose rows a second reading is to see
    originals: Mapping[int, int] = field(default_factory=dict)  # of the groups that count as one; never cached

    def domain(self) -> Domain:
        whole = Domain.of(self.project).overridden(self.overrides)
        return whole.within(self.parameters) if len(self.parameters) < len(whole.axes) else whole

    def recipe(self, domain: Domain) -> Recipe:
        stated = self.project, self.table, self.source, domain, self.keys, self.lookups, self.rules
        entries = chain.from_iterable(self.performance.values())
        return Recipe(
            *stated, features=self.features, assignment=self.assignment, member=self.member, performance=entries
        )

    @property
    def overrides(self) -> DatasetOverrides | None:
        return self.table.criteria if isinstance(self.table, Dataset) else None

    @property
    def image_folder(self) -> ImageFolder:
        assert self.table.images
        return ImageFolder.of(self.table.images, self.source, self.project.folder)

    @property
    def keys(self) -> tuple[str, ...]:
        """The names of the id and group columns."""
        return tuple(dict.fromkeys(name for each in self.identities if each.of_columns for name in each.names))

    @property
    def by_values(self) -> tuple[Identity, ...]:
        return tuple(each for each in self.identities if each.kind == "values")


@dataclass(frozen=True)
class FileFacts:
    """What is kept of each file once its tally is merged."""

    record: FileRecord
    blanks: tuple[int, ...]  # rows with an empty cell, for each of the job's identities
    units: dict[str, str] = field(default_factory=dict)  # as stated, for the columns that the ODD gives no unit
    forms: dict[str, dict[str, int]] = field(default_factory=dict)  # rows by id or group column, then by form
    unit_sources: dict[str, UnitSource] = field(default_factory=dict)  # by parameter


@dataclass(frozen=True)
class FileScan:
    """The result of a job, but for its digests, which stay on disk."""

    facts: FileFacts
    tally: Tally
    samples: tuple[RowSample, ...] = ()  # for each of the job's identities by values
    images: FileImages | None = None
    features: FeatureRows | None = None
    stretch: StretchRead | None = None  # where the job was only one stretch of its file
    flights: Flights | None = None
    member: int = 0  # its set, where the source is split
    others: tuple["FileScan", ...] = ()  # the file's further sets. Their digests follow each other, by `member`
    errors: ErrorSums | None = None

    @property
    def sets(self) -> list["FileScan"]:
        """The scan of each set that has rows in the file. A file without rows counts for the first set."""
        return [each for each in (self, *self.others) if each.facts.record.rows] or [self]


@dataclass(frozen=True)
class ScanContext:
    """What a job may use while it runs."""

    run: OrderedMap
    advance: Callable[[int], Any]
    scratch: Callable[[], Path]  # a path for a temporary file, which is new or may be added to
    run_images: OrderedMap = map
    counters: dict[tuple[tuple[str, ...], str], Counter] = field(default_factory=dict)

    def counter(self, job: ScanJob) -> Counter:
        """Built once for all files of a project."""
        key = job.parameters, repr(job.overrides)
        if key not in self.counters:  # two threads may both build it, which does no harm
            self.counters[key] = Counter(job.domain())
        return self.counters[key]


@contextmanager
def open_values(
    job: ScanJob, context: ScanContext, sought: Sequence[str] = (PLAN_LABEL,)
) -> Iterator[tuple[Reader, ValueSource]]:
    """Opens the job's file. `sought` names further columns to read as text, if the file has them."""
    recipe = job.recipe(context.counter(job).domain)
    wanted = recipe.wanted
    optional = wanted.optional | (set(sought) - set(wanted.names))
    wanted = replace(wanted, labels=tuple(dict.fromkeys((*wanted.labels, *sought))), optional=optional)
    with recipe.open_table(wanted) as table:
        source = ValueSource(recipe, table.units, context.run_images)
        if job.groups:
            table.in_order.append(GroupColumns(job.groups, recipe.over_groups, source.columns_of).added_to)
        yield table, source


@dataclass(frozen=True)
class _BlockScan:
    tally: Tally
    runs: list[Run]  # for each of the job's identities
    blanks: Counts  # likewise
    forms: Counts  # by key column, then by form
    samples: list[RowSample]  # for each identity by values
    images: FileImages | None
    features: FeatureRows | None
    flights: Flights | None
    errors: ErrorSums | None


class _SetScanner:
    """Scans one set's rows in the blocks of one file, on any thread, and adds the blocks up in order."""

    def __init__(self, job: ScanJob, source: ValueSource, counter: Counter) -> None:
        self._job, self._source, self._counter = job, source, counter
        self._axes = {each: [counter.domain.axes[name] for name in each.names] for each in job.by_values}
        self._filters = {each: RegionFilter(axes) for each, axes in self._axes.items()}
        self.samplers = {each: Sampler() for each in job.by_values}
        self.tally: Tally | None = None
        self.index: list[list[Counts]] = [[np.zeros(0, np.int64)] for _ in job.identities]
        self._images: list[tuple[int, FileImages]] = []
        self._image_rows, self._features, self._flights = 0, FeatureSampler(), FlightMerger()
        self._errors = ErrorMerger()
        self._blanks = np.zeros(len(job.identities), np.int64)
        self._forms = np.zeros((len(job.keys), len(Form)), np.int64)

    def scan(self, values: BlockValues) -> _BlockScan:
        job, source = self._job, self._source
        # The draws are the groups inside the ODD, so both have the same digests.
        keys = [Identity("group", each.names) if each.kind == "draws" else each for each in job.identities]
        digests = {key: source.digests(values, key) for key in dict.fromkeys(keys)}
        groups = digests.get(Identity("group", job.table.group))
        if groups is not None and job.originals:
            join_groups(groups, job.originals)
        block = self._counter.place(values, groups)
        samples = [self._sample(block, each, digests[each][0]) for each in self.samplers]
        digests |= {key: source.labelled(values, key, digests[key]) for key in keys if key.of_inputs}
        numbers = (each.numbers for each in values.parameters.values())
        return _BlockScan(
            self._counter.count(block),
            [_run(digests[key], each, block) for key, each in zip(keys, job.identities, strict=True)],
            np.array([_unidentified(values, each) for each in job.identities], np.int64),
            np.array([each.forms for each in values.keys.values()], np.int64).reshape(-1, len(Form)),
            samples,
            FileImages.of_block(values.images, values.kept, groups) if values.images else None,
            FeatureRows.of(values.columns.features(), numbers, block.inside, groups, values.kept)
            if job.features
            else None,
            count_flights(self._counter.domain, block, partial(source.key_texts, values, job.table.group)),
            count_errors(self._counter.domain, block, job.performance.get(job.member, ())),
        )

    def _sample(self, block: PlacedBlock, identity: Identity, hashes: Words) -> RowSample:
        axes, limit = self._axes[identity], self.samplers[identity].limit
        rows = self._filters[identity].candidates({key: column.slots for key, column in block.columns.items()}, limit)
        columns = [block.values.parameters[axis.name].numbers[rows] for axis in axes]
        groups = None if block.groups is None else block.groups[:, rows]
        return sample_block(axes, columns, DistinctRows.of(hashes[rows], groups), limit)

    def add(self, block: _BlockScan, rows_before: int, spill: BinaryIO) -> None:
        name = self._job.source.name
        if block.images:
            self._images.append((rows_before, block.images))
            self._image_rows += len(block.images.uses)
            refuse_too_many(self._image_rows, name)
        self._features.add_block(block.features, rows_before, name)
        self.tally = self.tally.merge(block.tally) if self.tally else block.tally
        self._flights.add(block.flights)
        self._errors.add(block.errors)
        self._blanks += block.blanks
        self._forms += block.forms
        for sampler, sample in zip(self.samplers.values(), block.samples, strict=True):
            sampler.add(sample)
        for entries, run in zip(self.index, block.runs, strict=True):
            entries.append(run.write(spill))

    def result(self, reading: Reading, planned: bool) -> FileScan:
        job, source, tally = self._job, self._source, self.tally
        assert tally
        description = "; ".join([reading.description, *source.descriptions()])
        part = job.source.part(source.recipe.wanted)
        if job.assignment:
            part += FILTER_PART + job.assignment.sets[job.member]
        elif tally.filtered:
            part += FILTER_PART + fingerprint(job.table.where)
        name, rows = job.source.name, tally.rows + tally.filtered
        record = FileRecord(name, reading.sha256, rows, reading.size, description, reading.blank_rows, planned, part)
        record = replace(record, cut_lines=reading.cut_lines, filtered=tally.filtered)
        if gathered := FileImages.joined(self._images) if job.table.images else None:
            record = replace(record, images=len(gathered.names), images_sha256=gathered.sha256())
        blanks, forms = tuple(self._blanks.tolist()), source.forms(self._forms)
        facts = FileFacts(record, blanks, source.unconverted_units(), forms, source.unit_sources)
        samples = tuple(sampler.merged() for sampler in self.samplers.values())
        sampled = self._features.sample() if job.features else None
        flights, errors = self._flights.merged(), self._errors.merged()
        return FileScan(facts, tally, samples, gathered, sampled, reading.stretch, flights, job.member, errors=errors)


def scan_file(job: ScanJob, context: ScanContext) -> tuple[FileScan, Spill]:
    @np.errstate(all="ignore")  # infinities and NaN are ordinary values here
    def scan(raw: Block) -> tuple[int, list[tuple[_SetScanner, _BlockScan]]]:
        # A set with no row here is passed over, unless its rules must number the rows.
        of_sets = zip(sets, source.read_sets(raw, members), strict=True)
        return raw.rows, [
            (own, own.scan(values)) for own, values in of_sets if values.elsewhere < raw.rows or job.rules
        ]

    path, members, rows_before = context.scratch(), range(len(job.assignment.sets) if job.assignment else 1), 0
    with open_values(job, context) as (table, source), path.open("ab") as spill:
        sets = [_SetScanner(replace(job, member=member), source, context.counter(job)) for member in members]
        try:
            for rows, blocks in table.map(scan, context.run, context.advance):
                for scanner, block in blocks:
                    scanner.add(block, rows_before, spill)
                rows_before += rows
        except ImageError as error:
            raise error.located(job.source.name, rows_before) from None
        if not rows_before:
            with np.errstate(all="ignore"):
                sets[0].add(sets[0].scan(source.no_rows()), 0, spill)
        first, *others = (each.result(table.reading(), PLAN_LABEL in table.found) for each in sets if each.tally)
    if job.groups and job.groups.sha256 != first.facts.record.sha256:
        cause = "the file changed before it was read again"
        raise DataError(Problem(cause, "Run again once it is complete.", job.source.name))
    index = [np.concatenate(entries) for each in sets for entries in each.index]
    return replace(first, others=tuple(others)), Spill(path, index)


def _unidentified(values: BlockValues, identity: Identity) -> int:
    """The rows with an empty cell in the identity's columns."""
    columns = [values.keys[name].blank for name in identity.names] if identity.of_columns else []
    blanks = [blank for blank in columns if blank is not None]
    return int(np.count_nonzero(np.logical_or.reduce(blanks))) if blanks else 0


def _run(digests: Digests, identity: Identity, block: PlacedBlock) -> Run:
    """A block's digests for the spill. Equal values are merged where they would make one part too large to load."""
    if identity.kind == "values":
        run = Run.of(digests if block.groups is None else value_digests(digests[0], block.groups))
        return Run.of(DistinctRows.of(digests[0], block.groups).digests()) if run.is_uneven else run
    if identity.kind == "draws" and block.inside is not None:
        digests = digests.compress(block.inside, axis=1)
    if identity.kind in ("group", "draws") and digests.size:  # one digest for each stretch of a group's rows
        starts = starts_of_equal(digests)
        lengths, digests = np.diff(starts, append=digests.shape[1]), digests.take(starts, axis=1)
        return Run.of(with_lengths(digests, lengths) if identity.kind == "draws" else digests)
    return Run.of(digests)
