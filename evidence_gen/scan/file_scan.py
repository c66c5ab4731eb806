"""One pass over one file: its tally, its hash, and its digests."""

import io
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.common.wording import number
from evidence_gen.data import Block, OrderedMap
from evidence_gen.data.arrays import from_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.odd.domain import Domain
from evidence_gen.project.categories import Categories
from evidence_gen.project.model import Column
from evidence_gen.project.units import conversion, same_unit
from evidence_gen.scan.counter import Counter
from evidence_gen.scan.jobs import Job
from evidence_gen.scan.measurements import PLAN_LABEL, FileRecord
from evidence_gen.scan.spill import DIGEST_BYTES, Run, Spill
from evidence_gen.scan.tally import BUCKETS, Tally
from evidence_gen.values.identity import FORMS, Digests, Form, Identity, Labels, combine, label_words, value_words
from evidence_gen.values.parameters import Conversion, Values, category_values, number_values

_UNIT_REMEDY = (
    "Correct the header or the unit. If the brackets hold a remark, give the column's full name under `columns`."
)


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


@dataclass(frozen=True)
class ScanContext:
    """What a job may use while it runs."""

    run: OrderedMap
    advance: Callable[[int], Any]
    scratch: Callable[[], Path]  # a new path for a temporary file
    counters: dict[tuple[str, ...], Counter] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def counter(self, job: Job) -> Counter:
        """Built once for all files of a project."""
        with self._lock:
            if job.parameters not in self.counters:
                whole = Domain.of(job.project)
                partial = len(job.parameters) < len(whole.axes)
                self.counters[job.parameters] = Counter(whole.within(job.parameters) if partial else whole)
            return self.counters[job.parameters]


class BlockReader:
    """Turns one file's blocks into ODD values and digests."""

    def __init__(self, job: Job, domain: Domain, units: Mapping[str, str]) -> None:
        self.job = job
        self.axes = domain.axes
        self.units = {name: self._unit(name, units) for name in job.parameters}
        self.conversions = {name: self._conversion(name, unit) for name, unit in self.units.items()}
        unitless = [name for name in (*job.parameters, *job.labels) if not (name in self.axes and self._own(name))]
        self.stated = {name: units[column] for name in unitless if (column := job.source.column(name)) in units}

    @cached_property
    def categories(self) -> dict[str, Categories]:
        listed = {name: axis.parameter.categories for name, axis in self.axes.items()}
        return {name: Categories.of(names) for name, names in listed.items() if names}

    def _own(self, name: str) -> str:
        return self.axes[name].parameter.unit

    def _unit(self, name: str, stated_units: Mapping[str, str]) -> str:
        """The column's unit: the project's word, or else the file's. Empty where it is the parameter's own."""
        source, own = self.job.source, self._own(name)
        declared, stated = source.columns.get(name, Column()).unit, stated_units.get(source.column(name), "")
        try:
            if declared and stated and not same_unit(stated, declared):
                raise ValueError(f"the project file says '{declared}'")
            unit = declared or (stated if own else "")
            if conversion(unit, own) == (1, 0):
                return ""
            if name in self.categories:
                raise ValueError(f"its categories are in '{own}'")
            return unit
        except ValueError as error:
            cause = f"column '{source.column(name)}' is in '{stated}', but {error}"
            raise DataError(Problem(cause, _UNIT_REMEDY, source.name)) from None

    def _conversion(self, name: str, unit: str) -> Conversion:
        offset = self.job.source.columns.get(name, Column()).offset
        return Conversion(offset, *conversion(unit, self._own(name)))

    def describe(self) -> str:
        """The conversions, for the dossier."""
        notes = []
        for name in self.units:
            column = self.job.source.column(name)
            steps = [f"from column {column}"] * (column != name) + self._steps(name)
            notes += [f"; {name} {', '.join(steps)}"] if steps else []
        return "".join(notes)

    def _steps(self, name: str) -> list[str]:
        offset, unit = self.conversions.get(name, Conversion()).offset, self.units.get(name)
        return [f"offset {number(offset)}"] * bool(offset) + [f"converted from {unit}"] * bool(unit)

    def forms(self, rows: Counts) -> dict[str, dict[str, int]]:
        """The forms of the ids and groups, in words. They are compared as written, so a conversion is part of it."""
        marks = ["".join(f" ({step})" for step in self._steps(name)) for name in self.job.labels]
        return {
            name: {text + mark: counts[form] for form, text in FORMS.items() if counts[form]}
            for name, mark, counts in zip(self.job.labels, marks, rows.tolist(), strict=True)
        }

    def values(self, block: Block) -> dict[str, Values]:
        source = self.job.source
        return {
            name: category_values(block.labels[source.column(name)], self.categories[name], source.csv.missing or ())
            if name in self.categories
            else number_values(block.numbers[source.column(name)], axis, self.conversions[name])
            for name, axis in self.axes.items()
        }

    def labels(self, block: Block) -> dict[str, Labels]:
        return {name: label_words(block.labels[self.job.source.column(name)]) for name in self.job.labels}

    def digests(self, labels: Mapping[str, Labels], values: Mapping[str, Values], identity: Identity) -> Digests:
        if identity.kind == "values":
            return combine(value_words(values[name].numbers, self.axes[name]) for name in identity.names)
        return combine(labels[name].words for name in identity.names)


def scan_file(job: Job, context: ScanContext) -> tuple[FileScan, Spill]:
    source, counter = job.source, context.counter(job)
    with ExitStack() as stack:
        table = stack.enter_context(source.open_table(job.wanted))
        reader = BlockReader(job, counter.domain, table.units)
        path = context.scratch() if job.identities else Path()
        spill = stack.enter_context(path.open("wb")) if job.identities else io.BytesIO()
        tally: Tally | None = None
        blanks = np.zeros(len(job.identities), np.int64)
        forms = np.zeros((len(job.labels), len(Form)), np.int64)
        index: list[list[Counts]] = [[np.zeros(0, np.int64)] for _ in job.identities]
        for part, runs, blank, form in table.map(
            lambda block: _count(block, reader, counter), context.run, context.advance
        ):
            tally = tally + part if tally else part
            blanks += blank
            forms += form
            for starts, run in zip(index, runs, strict=True):
                starts.append(run.starts + spill.tell() // DIGEST_BYTES)
                spill.write(run.content)
        reading, planned = table.reading(), PLAN_LABEL in table.found
    tally = tally or _count(_empty_block(job), reader, counter)[0]
    description = reading.description + reader.describe()
    record = FileRecord(source.name, reading.sha256, tally.rows, reading.size, description, reading.blank_rows, planned)
    facts = FileFacts(record, tuple(blanks.tolist()), reader.stated, reader.forms(forms))
    return FileScan(facts, tally), Spill(path, [np.concatenate(starts) for starts in index])


def _empty_block(job: Job) -> Block:
    return Block(0, dict.fromkeys(job.wanted.numbers, np.zeros(0)), dict.fromkeys(job.wanted.labels, from_texts([])))


@np.errstate(all="ignore")  # infinities and NaN are ordinary values here
def _count(block: Block, reader: BlockReader, counter: Counter) -> tuple[Tally, list[Run], Counts, Counts]:
    values, labels = reader.values(block), reader.labels(block)
    identities = reader.job.identities
    keys = [Identity("group", each.names) if each.kind == "draws" else each for each in identities]
    digested = {key: reader.digests(labels, values, key) for key in dict.fromkeys(keys)}
    groups = next((digests for key, digests in digested.items() if key.kind == "group"), None)
    buckets = None if groups is None else (groups[1] & np.uint64(BUCKETS - 1)).astype(np.intp)
    tally, inside = counter.count(block.rows, values, buckets)
    runs = [Run.of(_kept(digested[key], each, inside)) for key, each in zip(keys, identities, strict=True)]
    blanks = np.array([_unidentified(labels, identity) for identity in identities], np.int64)
    return tally, runs, blanks, np.array([each.forms for each in labels.values()], np.int64).reshape(-1, len(Form))


def _unidentified(labels: Mapping[str, Labels], identity: Identity) -> int:
    """The rows with an empty cell in the identity's columns."""
    columns = [] if identity.kind == "values" else [labels[name].blank for name in identity.names]
    blanks = [blank for blank in columns if blank is not None]
    return int(np.count_nonzero(np.logical_or.reduce(blanks))) if blanks else 0


def _kept(digests: Digests, identity: Identity, inside: Flags | None) -> Digests:
    """Every row's digest, but a group's only once for each stretch of its rows."""
    if identity.kind == "draws" and inside is not None:
        digests = digests.compress(inside, axis=1)
    if identity.kind in ("group", "draws") and digests.size:
        digests = digests.compress(np.append(True, (digests[:, 1:] != digests[:, :-1]).any(axis=0)), axis=1)
    return digests
