"""A job: one file of a table, all that is to be counted in it, and how it is opened."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from evidence_gen.copies.identity import Identity
from evidence_gen.data.base import Block, OrderedMap, T
from evidence_gen.data.blocks import Reader
from evidence_gen.data.sources import Source
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.tables import ImageError
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Dataset, Project, Table
from evidence_gen.project.model.criteria import DatasetOverrides
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.scan.tally import Counter
from evidence_gen.values.assignment import Assignment
from evidence_gen.values.groups import GroupColumns, GroupTable
from evidence_gen.values.lookups import LookupTable
from evidence_gen.values.recipe import Recipe
from evidence_gen.values.source import ValueSource


@dataclass(frozen=True)
class ScanJob:
    """One source of a table, to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    table: Table
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...] = ()
    small: bool = False  # one of many small files, which are counted together and not cached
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
class ScanContext:
    """What a job may use while it runs."""

    run: OrderedMap
    advance: Callable[[int], Any]
    scratch: Callable[[], Path]  # a new path for a temporary file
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
    job: ScanJob, context: ScanContext, sought: Sequence[str] = (PLAN_LABEL,), like: ValueSource | None = None
) -> Iterator[tuple[Reader, ValueSource]]:
    """Opens the job's file. `sought` names further columns to read as text, if the file has them.

    `like` is that of another file with the same settings. It serves this file too, if both state the same units.
    """
    recipe = like.recipe if like else job.recipe(context.counter(job).domain)
    wanted = recipe.wanted
    optional = wanted.optional | (set(sought) - set(wanted.names))
    wanted = replace(wanted, labels=tuple(dict.fromkeys((*wanted.labels, *sought))), optional=optional)
    with recipe.open_table(wanted, job.source) as table:
        is_alike = like and like.stated_units == table.units
        source = like if like and is_alike else ValueSource(recipe, table.units, context.run_images)
        if job.groups:
            table.in_order.append(GroupColumns(job.groups, recipe.over_groups, source.columns_of).added_to)
        yield table, source


def each_block(
    job: ScanJob, context: ScanContext, table: Reader, work: Callable[[Block], T]
) -> Iterator[tuple[int, T]]:
    """Applies `work` to an open file's blocks on threads. Gives each result in order, after the rows before it."""

    @np.errstate(all="ignore")  # infinities and NaN are ordinary values here
    def counted(block: Block) -> tuple[int, T]:
        return block.rows, work(block)

    before = 0
    try:
        for rows, result in table.map(counted, context.run, context.advance):
            yield before, result
            before += rows
    except ImageError as error:
        raise error.located(job.source.name, before) from None
