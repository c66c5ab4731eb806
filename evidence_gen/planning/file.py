"""A plan's CSV file, and the `files` entry that reads it. It appears whole, and replaces only an earlier plan."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evidence_gen import limits
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.cells import as_number
from evidence_gen.common.wording import fold
from evidence_gen.common.writing import replace_whole, writing_to
from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes
from evidence_gen.data.places import NoMatch
from evidence_gen.data.sources import sources_at
from evidence_gen.errors import OutputError, Problem
from evidence_gen.expressions.tree import walk
from evidence_gen.planning.sources import Points, SourceColumn, Sources, Variable
from evidence_gen.project.expressions import scope_of
from evidence_gen.project.model import Project
from evidence_gen.project.paths import input_patterns, scheme_of
from evidence_gen.scan.measurements import PLAN_LABEL

_PLAN_HEADER = re.compile(rf",{PLAN_LABEL}_*\n\Z".encode())
_REQUEST = "request-not-data"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_BEYOND_USE = 10**12  # no table numbers its flights this far
_TRIED = 100_000  # numbers at a time, for those that pass the set's `where`


@dataclass(frozen=True)
class PlanHeader:
    """The columns of a plan's file, in their order."""

    identifiers: dict[str, Callable[[int], pa.Array]]  # each gives so many new values, one for each row
    values: dict[str, Variable]  # the parameters, then the further columns that expressions use
    label: str

    @classmethod
    def of(cls, project: Project, dataset: str, sources: Sources, token: str) -> "PlanHeader":
        """A parameter that is derived from the column of its own name gives way to that column."""
        identifiers = dict(_identifiers(project, dataset, sources, token))
        values: dict[str, Variable] = {name: name for name in project.odd}
        values |= {column.name: column for column in sources.columns if column.name not in identifiers}
        label = PLAN_LABEL
        while label in map(fold, (*identifiers, *values)):
            label += "_"
        return cls(identifiers, values, label)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.identifiers, *self.values, self.label)


def _identifiers(
    project: Project, dataset: str, sources: Sources, token: str
) -> Iterator[tuple[str, Callable[[int], pa.Array]]]:
    """The columns behind the `id`, the `group` and the disjoint keys, unless a point's values depend on them.

    They hold text, unless an expression needs numbers, as `where: flight % 5 == 0` does.
    """
    table, scope = project.datasets[dataset], scope_of(project)
    keys = (*table.id, *table.group, *project.disjoint(*project.datasets))
    behind = walk((scope.column(name, None) for name in keys if name not in project.odd), stop_at=project.odd)
    used = {column.name: (column, each) for each in sources.linked() for column in each.columns}
    for node in behind:
        if node.op != "column":
            continue
        column, linked = used.get(node.value, (None, sources))
        if column is None:
            if node.kind == "text":
                yield node.value, _supply(count(1), f"plan-{token}-")
        elif linked.parameters or linked.scenarios or len(linked.columns) > 1:
            continue
        elif column.kind == "text" and linked.complete({column: np.array([len(column.texts) - 1.0])})[1].all():
            yield node.value, _supply(count(1), f"plan-{token}-")
        elif column.kind == "number":
            first = _BEYOND_USE + int(token, 16)
            if sign := next((sign for sign in (1, -1) if len(_passing(linked, first, sign)) > _TRIED / 1000), None):
                batches = map(partial(_passing, linked, sign=sign), count(first, _TRIED))
                yield node.value, _supply(chain.from_iterable(batches), "")


def _passing(linked: Sources, start: int, sign: int) -> Counts:
    numbers = sign * (start + np.arange(_TRIED))
    return np.asarray(numbers[linked.complete({linked.columns[0]: numbers.astype(float)})[1]])


def _supply(numbers: Iterator[int], prefix: str) -> Callable[[int], pa.Array]:
    start, nothing = from_texts([prefix, ""])
    return lambda rows: pc.binary_join_element_wise(
        start, from_numpy(np.fromiter(numbers, np.int64, rows)).cast(pa.string()), nothing
    )


def _csv_cell(text: str) -> str:
    """Users' text as a CSV cell. A space, which reading ignores, keeps a spreadsheet from taking it for a formula."""
    if text.startswith(_FORMULA_STARTS) and as_number(text) is None:
        text = f" {text}"
    if text.isprintable() and set(text).isdisjoint(' ",;|'):
        return text
    escaped = text.replace('"', '""')
    return f'"{escaped}"'


def files_entry(project: Project, dataset: str, header: PlanHeader, path: str) -> str | dict[str, Any]:
    """The path, with whatever undoes the `columns` and `csv` that the set declares for its other files."""
    table = project.datasets[dataset]
    columns = {}
    for name, column in table.columns.items():
        if name not in project.odd:
            continue
        own = {"name": name, "unit": project.odd[name].unit, "offset": 0}
        columns[name] = {key: value for key, value in own.items() if getattr(column, key) not in (None, "", value)}
    plain = {"header": list(header.names[:-1]), "encoding": "utf-8", "delimiter": ",", "decimal": ".", "missing": []}
    settings = {
        "columns": {name: keys for name, keys in columns.items() if keys},
        "csv": {key: value for key, value in plain.items() if getattr(table.csv, key) not in (None, (), value)},
    }
    overrides = {key: each for key, each in settings.items() if each}
    return {"path": path} | overrides if overrides else path


def check_replaceable(file: Path, project: Project) -> None:
    """Raises `OutputError` if writing there would harm a file."""
    remedy = "Choose another `--out`, such as plan-2.csv."
    with writing_to(file):
        if file.is_file() and is_read(file, project):
            raise OutputError(Problem("is part of the project's data, so it is not overwritten", remedy, str(file)))
        if file.exists() and not (file.is_file() and _is_plan(file)):
            raise OutputError(Problem("is not an earlier plan, so it is not overwritten", remedy, str(file)))


def is_read(file: Path, project: Project) -> bool:
    """Whether the project reads this file, under any name."""
    for path in filterfalse(scheme_of, input_patterns(project)):
        with suppress(NoMatch):  # a pattern that matches nothing is for the scan to report
            if any(source.path and file.samefile(source.path) for source in sources_at(path, project.folder)):
                return True
    return False


def write_plan(
    file: Path, project: Project, columns: PlanHeader, blocks: Iterable[Points], advance: Callable[[int], None]
) -> None:
    def write(draft: Path) -> None:
        with draft.open("wb") as out:
            out.write((",".join(map(_csv_cell, columns.names)) + "\n").encode())
            for block in blocks:
                cells = [_cells(project, each, block[each]) for each in columns.values.values()]
                identifiers = [take(len(cells[0])) for take in columns.identifiers.values()]
                ends = from_texts([f"{_REQUEST}\n", ","])  # the last cell, and the separator
                out.write(text_bytes(pc.binary_join_element_wise(*identifiers, *cells, *ends))[1].tobytes())
                advance(len(cells[0]))
        check_replaceable(file, project)

    with writing_to(file):
        replace_whole(file, write)


def _cells(project: Project, variable: Variable, values: Floats) -> pa.Array:
    if isinstance(variable, SourceColumn):
        if variable.kind == "time":
            return from_texts(np.datetime_as_string(values.astype("datetime64[s]"), timezone="UTC").tolist())
        texts: Sequence[str] = ("false", "true") if variable.kind == "truth" else variable.texts
    else:
        texts = project.odd[variable].categories or ()
    if texts:
        return from_texts(map(_csv_cell, texts)).take(from_numpy(values.astype(np.int64)))
    if (values == np.rint(values)).all() and np.abs(values).max() < 2**53:  # 1767225600000, and not 1.7672256e+12
        return from_numpy(values.astype(np.int64)).cast(pa.string())
    return from_numpy(values).cast(pa.string())  # the shortest digits that read back as the same number


def _is_plan(file: Path) -> bool:
    with file.open("rb") as content:
        return bool(_PLAN_HEADER.search(content.readline(limits.HEADER_BYTES)))
