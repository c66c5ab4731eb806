"""One pass over one file: its tally, its hash, and its digests."""

import io
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.common.serialising import fingerprint
from evidence_gen.copies.identity import Digests, Form, Identity, Words, starts_of_equal, with_lengths
from evidence_gen.copies.row_sample import (
    DistinctRows,
    PackedSample,
    RegionFilter,
    RowSample,
    Sampler,
    sample_block,
    value_digests,
)
from evidence_gen.copies.spill import Run, Spill
from evidence_gen.data.base import OrderedMap, StretchRead
from evidence_gen.data.blocks import Reader
from evidence_gen.data.records import FILTER_PART, FileRecord
from evidence_gen.data.sources import Source
from evidence_gen.images.block import ImageError
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.rows import BlockUses, FileImages, ImageGatherer
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Dataset, Project, Table
from evidence_gen.scan.features.sample import FeatureRows, FeatureSampler, PackedFeatures
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.scan.tally import Counter, Tally
from evidence_gen.values.lookups import LookupTable
from evidence_gen.values.recipe import Recipe
from evidence_gen.values.source import BlockValues, ValueSource


@dataclass(frozen=True)
class Job:
    """One source of a table, to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    table: Table
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...]
    cached: bool = True
    providers: Mapping[str, LookupTable] = field(default_factory=dict)  # by prefix
    rules: tuple[str, ...] = ()  # the ids of the requirements to verify
    features: bool = False  # whether to sample them for the discriminator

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


@dataclass(frozen=True)
class FileScan:
    """The small result of a job."""

    facts: FileFacts
    tally: Tally
    samples: tuple[PackedSample, ...] = ()  # for each of the job's identities by values
    images: FileImages | None = None
    features: PackedFeatures | None = None
    stretch: StretchRead | None = None  # where the job was only one


@dataclass(frozen=True)
class ScanContext:
    """What a job may use while it runs."""

    run: OrderedMap
    advance: Callable[[int], Any]
    scratch: Callable[[], Path]  # a path for a temporary file, which is new or may be added to
    run_images: OrderedMap = map
    counters: dict[tuple[tuple[str, ...], str], Counter] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def counter(self, job: Job) -> Counter:
        """Built once for all files of a project."""
        overrides = job.table.criteria if isinstance(job.table, Dataset) else None
        key = job.parameters, repr(overrides)
        with self._lock:
            if key not in self.counters:
                whole = Domain.of(job.project).overridden(overrides)
                some = len(job.parameters) < len(whole.axes)
                self.counters[key] = Counter(whole.within(job.parameters) if some else whole)
            return self.counters[key]


@contextmanager
def open_values(
    job: Job, context: ScanContext, sought: Sequence[str] = (PLAN_LABEL,)
) -> Iterator[tuple[Reader, ValueSource]]:
    """`sought` are further labels, which the file need not hold."""
    domain = context.counter(job).domain
    recipe = Recipe(
        job.project, job.table, job.source, domain, job.keys, job.providers, job.rules, features=job.features
    )
    wanted = recipe.wanted
    optional = wanted.optional | (set(sought) - set(wanted.names))
    wanted = replace(wanted, labels=tuple(dict.fromkeys((*wanted.labels, *sought))), optional=optional)
    with recipe.open_table(wanted) as table:
        yield table, ValueSource(recipe, table.units, context.run_images)


@dataclass(frozen=True)
class _BlockScan:
    tally: Tally
    runs: list[Run]  # for each of the job's identities
    blanks: Counts  # likewise
    forms: Counts  # by key column, then by form
    samples: list[RowSample]  # for each identity by values
    images: BlockUses | None
    features: FeatureRows | None


class _FileSampler(Sampler):
    """Also samples the blocks, on any thread."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        super().__init__()
        self._axes, self._filter = axes, RegionFilter(axes)

    def sample(self, block: PlacedBlock, hashes: Words) -> RowSample:
        limit = self.limit
        rows = self._filter.candidates({key: column.slots for key, column in block.columns.items()}, limit)
        columns = [block.values.parameters[axis.name].numbers[rows] for axis in self._axes]
        groups = None if block.groups is None else block.groups[:, rows]
        return sample_block(self._axes, columns, DistinctRows.of(hashes[rows], groups), limit)


def scan_file(job: Job, context: ScanContext) -> tuple[FileScan, Spill]:
    counter = context.counter(job)
    with ExitStack() as stack:
        table, source = stack.enter_context(open_values(job, context))
        path = context.scratch() if job.identities else Path()
        spill = stack.enter_context(path.open("ab")) if job.identities else io.BytesIO()
        samplers = {each: _FileSampler([counter.domain.axes[name] for name in each.names]) for each in job.by_values}
        scan_block = partial(_scan_block, job, source, counter, samplers)
        tally: Tally | None = None
        gatherer, features = ImageGatherer(job.source.name), FeatureSampler()
        blanks = np.zeros(len(job.identities), np.int64)
        forms = np.zeros((len(job.keys), len(Form)), np.int64)
        index: list[list[Counts]] = [[np.zeros(0, np.int64)] for _ in job.identities]
        # Infinities and NaN are ordinary values here.
        work = np.errstate(all="ignore")(lambda block: scan_block(source.read(block)))
        for rows_before, scanned in _numbered(table.map(work, context.run, context.advance), job.source.name):
            gatherer.add(scanned.images, rows_before)
            features.add_block(scanned.features, rows_before, job.source.name)
            tally = tally.merge(scanned.tally) if tally else scanned.tally
            blanks += scanned.blanks
            forms += scanned.forms
            _add_samples(samplers, scanned)
            for entries, run in zip(index, scanned.runs, strict=True):
                entries.append(run.write(spill))
        reading, planned = table.reading(), PLAN_LABEL in table.found
    if tally is None:
        scanned = scan_block(source.no_rows())
        tally = scanned.tally
        _add_samples(samplers, scanned)
    description = "; ".join([reading.description, *source.descriptions()])
    part = job.source.part(source.recipe.wanted)
    if tally.filtered:
        part += FILTER_PART + fingerprint(job.table.where)
    rows = tally.rows + tally.filtered
    record = FileRecord(
        job.source.name, reading.sha256, rows, reading.size, description, reading.blank_rows, planned, part
    )
    record = replace(record, cut_lines=reading.cut_lines, filtered=tally.filtered)
    if images := gatherer.gathered() if job.table.images else None:
        record = replace(record, images=len(images.names), images_sha256=images.sha256())
    facts = FileFacts(record, tuple(blanks.tolist()), source.unconverted_units(), source.forms(forms))
    samples = tuple(sampler.merged().packed() for sampler in samplers.values())
    packed = features.sample().packed() if job.features else None
    scan = FileScan(facts, tally, samples, images, packed, reading.stretch)
    return scan, Spill(path, [np.concatenate(entries) for entries in index])


def _numbered(blocks: Iterator[_BlockScan], file: str) -> Iterator[tuple[int, _BlockScan]]:
    """Each block with the rows before it, by which a bad image's row is named too."""
    before = 0
    try:
        for block in blocks:
            yield before, block
            before += block.tally.rows + block.tally.filtered
    except ImageError as error:
        raise error.located(file, before) from None


def _add_samples(samplers: Mapping[Identity, Sampler], scanned: _BlockScan) -> None:
    for sampler, sample in zip(samplers.values(), scanned.samples, strict=True):
        sampler.add(sample)


def _scan_block(
    job: Job, source: ValueSource, counter: Counter, samplers: Mapping[Identity, _FileSampler], values: BlockValues
) -> _BlockScan:
    keys = [Identity("group", each.names) if each.kind == "draws" else each for each in job.identities]
    digested = {key: source.digests(values, key) for key in dict.fromkeys(keys)}
    groups = next((digested[key] for key, each in zip(keys, job.identities, strict=True) if each.kind == "draws"), None)
    block = counter.place(values, groups)
    samples = [sampler.sample(block, digested[identity][0]) for identity, sampler in samplers.items()]
    digested |= {key: source.labelled(values, key, digested[key]) for key in keys if key.of_inputs}
    runs = [_run(digested[key], each, block) for key, each in zip(keys, job.identities, strict=True)]
    blanks = np.array([_unidentified(values, identity) for identity in job.identities], np.int64)
    forms = np.array([each.forms for each in values.keys.values()], np.int64).reshape(-1, len(Form))
    features = FeatureRows.of(values.columns.features(), block.inside, groups, values.kept) if job.features else None
    return _BlockScan(counter.count(block), runs, blanks, forms, samples, BlockUses.of(values, groups), features)


def _unidentified(values: BlockValues, identity: Identity) -> int:
    """The rows with an empty cell in the identity's columns."""
    columns = [values.keys[name].blank for name in identity.names] if identity.of_columns else []
    blanks = [blank for blank in columns if blank is not None]
    return int(np.count_nonzero(np.logical_or.reduce(blanks))) if blanks else 0


def _run(digests: Digests, identity: Identity, block: PlacedBlock) -> Run:
    """Equal values are taken together only if they would swell a part, which must fit into memory later."""
    if identity.kind != "values":
        return Run.of(_kept(digests, identity, block.inside))
    run = Run.of(digests if block.groups is None else value_digests(digests[0], block.groups))
    return Run.of(DistinctRows.of(digests[0], block.groups).digests()) if run.is_uneven else run


def _kept(digests: Digests, identity: Identity, inside: Flags | None) -> Digests:
    """Every row's digest, but a group's only once for each stretch of its rows."""
    if identity.kind == "draws" and inside is not None:
        digests = digests.compress(inside, axis=1)
    if identity.kind in ("group", "draws") and digests.size:
        starts = starts_of_equal(digests)
        lengths = np.diff(starts, append=digests.shape[1])
        digests = digests.take(starts, axis=1)
        return with_lengths(digests, lengths) if identity.kind == "draws" else digests
    return digests
