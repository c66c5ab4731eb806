"""What a file's first rows show of the flights that they come from, beside the stated draws (method, "Draws")."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.common.cells import is_missing
from evidence_gen.common.wording import RECORDING_WORDS, TRACK_WORDS, fold, listing, may_name_flights, name_subject
from evidence_gen.copies import Resemblance
from evidence_gen.copies.identity import Identity
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.names import split_unit
from evidence_gen.errors import DataError
from evidence_gen.scan.collectors.cells import NOWHERE, intervals
from evidence_gen.scan.collectors.parameters import Neighbours, neighbours_of
from evidence_gen.scan.job import ScanContext, ScanJob, open_values
from evidence_gen.scan.placement import Locator

_FIRST_ROWS = 4096
_MOST_READ = 2**18  # rows, in search of those that `where` keeps
_FEW = 20  # so few runs, missions or airports may differ by design, and are not tested
_FLAGS = {"0", "1", "true", "false", "yes", "no"}  # as in a column `night_flight`

Key = tuple[str, ...]


@dataclass(frozen=True)
class _FirstRows:
    values: dict[str, Floats]  # by parameter
    cells: dict[Key, list[str]]  # folded; empty where they are missing
    seconds: Floats  # empty without `time`

    @classmethod
    def read(cls, job: ScanJob, context: ScanContext, keys: Sequence[Key]) -> "_FirstRows":
        """Opens no image, and so raises `DataError` where the values need one."""
        table, identities = job.table.model_copy(update={"images": None}), tuple(Identity("id", key) for key in keys)
        job = replace(job, table=table, identities=identities, rules=(), features=False)
        numbers, seconds = {name: np.zeros(0) for name in job.parameters}, np.zeros(0)
        cells: dict[Key, list[str]] = {key: [] for key in keys}
        read = kept = 0
        with open_values(job, context, ()) as (reader, source):
            for block in blocks_of(reader):
                values = source.read(block)
                places = np.arange(block.rows) if values.kept is None else values.kept
                rows = np.flatnonzero(places < _MOST_READ - read)[: _FIRST_ROWS - kept]
                for name, each in values.parameters.items():
                    numbers[name] = np.append(numbers[name], each.numbers[rows])
                for key, texts in cells.items():
                    texts += ["" if is_missing(text) else fold(text) for text in source.key_texts(values, key, rows)]
                if time := source.recipe.time:
                    seconds = np.append(seconds, values.columns.numbers(time)[rows])
                read, kept = read + block.rows, kept + len(rows)
                if kept == _FIRST_ROWS or read >= _MOST_READ:
                    break
        return cls(numbers, cells, seconds)


def _flight_columns(job: ScanJob) -> list[str]:
    """Those that `init` may propose as `group`, as the file spells them."""
    names = Counter(name for name, _ in map(split_unit, job.source.column_names()) if may_name_flights(name))
    taken = {fold(job.source.column(name)) for name in (*job.project.odd, *job.table.id, *job.table.group)}
    return [name for name, times in names.items() if times == 1 and fold(name) not in taken]


@np.errstate(all="ignore")
def recording_columns(jobs: Sequence[ScanJob]) -> list[str]:
    """The columns of all these files that name a single recording, and hold each `group` whole."""
    table, group = jobs[0].table.model_copy(update={"where": "", "time": ""}), jobs[0].table.group
    job = replace(jobs[0], table=table, parameters=(), assignment=None)
    subjects = set(RECORDING_WORDS) - set(map(name_subject, group))
    with suppress(DataError):  # the scan reports what matters
        if not (names := [name for name in _flight_columns(job) if name_subject(name) in subjects]):
            return []
        for other in jobs[1:]:
            names = names and [name for name in _flight_columns(other) if name in names]
        context = ScanContext(map, lambda _: None, Path)
        cells = _FirstRows.read(job, context, [group, *((name,) for name in names)]).cells
        return [name for name in names if _is_recording(cells[name,], cells[group])]
    return []


def _is_recording(cells: Sequence[str], groups: Sequence[str]) -> bool:
    holds_groups_whole = len(set(zip(groups, cells, strict=True))) == len(set(groups))
    return holds_groups_whole and "" not in cells and not _FLAGS.issuperset(cells)


@np.errstate(all="ignore")
def find_resemblances(
    job: ScanJob, context: ScanContext
) -> tuple[tuple[Resemblance, ...], dict[str, dict[str, Neighbours]]]:
    """How alike the rows of one flight are, and the neighbours in the order of the `id` and of the `time`."""
    try:
        ids, columns = job.table.id or job.table.group, _flight_columns(job)
        keys = [key for key in (ids, *((name,) for name in columns)) if key]
        if not (keys or getattr(job.table, "time", None)):
            return (), {}
        rows = _FirstRows.read(job, context, keys)
    except DataError:
        return (), {}
    found: list[Resemblance | None] = []
    for column in columns:
        cells = np.array(rows.cells[column,], str)
        flights = np.where(cells == "", np.nan, np.unique(cells, return_inverse=True)[1])
        if name_subject(column) in (*RECORDING_WORDS, *TRACK_WORDS) or len(set(cells)) > _FEW:
            found += [_resemblance(column, name, flights, values) for name, values in rows.values.items()]
    naturally = list(map(_natural_order, rows.cells.get(ids, ())))
    orders = {listing(ids): np.array(sorted(range(len(naturally)), key=naturally.__getitem__), np.intp)}
    orders["their times"] = np.argsort(rows.seconds, kind="stable")
    reordered = {key: _neighbours(job, rows, order) for key, order in orders.items() if (np.diff(order) < 0).any()}
    return tuple(filter(None, found)), reordered


def _natural_order(text: str) -> str:
    """So that `w9` comes before `w10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)


def _neighbours(job: ScanJob, rows: _FirstRows, order: Positions) -> dict[str, Neighbours]:
    domain, found = job.domain(), {}
    for name in domain.varying:
        axis = domain.axes[name]
        bins = intervals(axis.bins, Locator(axis).place(rows.values[name][order]).slots)
        if len(bins := bins[bins != NOWHERE]):
            found[name] = neighbours_of(bins, None, np.bincount(bins).astype(float))
    return found


def _resemblance(column: str, parameter: str, flights: Floats, values: Floats) -> Resemblance | None:
    """The correlation of ranks, over all pairs of rows of one flight."""
    present = np.isfinite(flights) & np.isfinite(values)
    _, flight, sizes = np.unique(flights[present], return_inverse=True, return_counts=True)
    _, value, times = np.unique(values[present], return_inverse=True, return_counts=True)
    pairs = int((sizes * (sizes - 1)).sum()) // 2
    if not pairs or len(times) < 2:
        return None
    ranks = (np.cumsum(times) - times / 2)[value]
    scores = (ranks - ranks.mean()) / ranks.std()
    products = float((np.bincount(flight, scores) ** 2).sum() - (scores**2).sum()) / 2
    correlation, farthest = min(products / pairs, 1.0), float(np.abs(scores).max())
    return Resemblance(column, parameter, pairs, round(correlation, 4), round(farthest, 4))
