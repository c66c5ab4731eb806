"""A plan's CSV file, and the `files` entry that reads it. It appears whole, and replaces only an earlier plan."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evidence_gen import limits
from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import as_number
from evidence_gen.common.wording import fold
from evidence_gen.common.writing import replace_whole, writing_to
from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes
from evidence_gen.data.places import NoMatch
from evidence_gen.data.sources import sources_at
from evidence_gen.errors import OutputError, Problem
from evidence_gen.planning.output.identifiers import Identifier, find_identifiers
from evidence_gen.planning.sources import Column, Points, Sources, Variable
from evidence_gen.project.model import Project
from evidence_gen.project.paths import scheme_of
from evidence_gen.scan.measurements import PLAN_LABEL

_PLAN_HEADER = re.compile(rf",{PLAN_LABEL}_*\n\Z".encode())
_REQUEST = "request-not-data"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class PlanHeader:
    """The columns of a plan's file, in their order."""

    identifiers: dict[str, Identifier]
    values: dict[str, Variable]  # the parameters, then the further columns that expressions use
    label: str

    @classmethod
    def of(cls, project: Project, dataset: str, sources: Sources) -> "PlanHeader":
        """A parameter that is derived from the column of its own name gives way to that column."""
        identifiers = find_identifiers(project, dataset, sources)
        values: dict[str, Variable] = {name: name for name in project.odd}
        values |= {column.name: column for column in sources.columns if column.name not in identifiers}
        label = PLAN_LABEL
        while label in map(fold, (*identifiers, *values)):
            label += "_"
        return cls(identifiers, values, label)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.identifiers, *self.values, self.label)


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
        own = {"name": name, "unit": project.odd[name].unit, "offset": 0}
        columns[name] = {key: value for key, value in own.items() if getattr(column, key) not in (None, "", value)}
    plain = {
        "header": list(header.names[:-1]),
        "encoding": "utf-8",
        "delimiter": ",",
        "decimal": ".",
        "missing": [],
    }
    settings = {
        "columns": {name: keys for name, keys in columns.items() if keys},
        "csv": {key: value for key, value in plain.items() if getattr(table.csv, key) not in (None, (), value)},
    }
    overrides = {key: each for key, each in settings.items() if each}
    if not overrides:
        return path
    return {"path": path} | overrides


def check_replaceable(file: Path, project: Project) -> None:
    """Raises `OutputError` if writing there would harm a file."""
    with writing_to(file):
        if not file.exists():
            return
        if not file.is_file():
            cause = "is not a file"
        elif is_read(file, project):
            cause = "is part of the project's data, so it is not overwritten"
        elif not _is_plan(file):
            cause = "is not an earlier plan, so it is not overwritten"
        else:
            return
    raise OutputError(Problem(cause, "Choose another `--out`, such as plan-2.csv.", str(file)))


def is_read(file: Path, project: Project) -> bool:
    """Whether a data set or a reference of the project reads this file, under any name."""
    tables = [*project.datasets.values(), *project.reference_tables.values()]
    paths = [entry.path for table in tables for entry in table.files]
    paths += filter(None, (each.counts or each.reported for each in project.datasets.values()))
    paths += [lookup.file for lookup in project.lookups.values()]
    for path in paths:
        if scheme_of(path):
            continue
        with suppress(NoMatch):  # a pattern that matches nothing is for the scan to report
            found = sources_at(path, project.folder)
            if any(source.path and file.samefile(source.path) for source in found):
                return True
    return False


def _is_plan(file: Path) -> bool:
    with file.open("rb") as content:
        return bool(_PLAN_HEADER.search(content.readline(limits.HEADER_BYTES)))


def write_plan(file: Path, project: Project, columns: PlanHeader, blocks: Iterable[Points], token: str) -> None:
    """The identifiers follow from `token`."""

    def write(draft: Path) -> None:
        with draft.open("wb") as out:
            out.write((",".join(map(_csv_cell, columns.names)) + "\n").encode())
            out.writelines(_lines(project, columns, blocks, token))
        check_replaceable(file, project)

    with writing_to(file):
        replace_whole(file, write)


def _lines(project: Project, columns: PlanHeader, blocks: Iterable[Points], token: str) -> Iterator[bytes]:
    texts = {
        each: from_texts(map(_csv_cell, listed))
        for each in columns.values.values()
        if (listed := _texts(project, each))
    }
    comma, label = from_texts([",", f"{_REQUEST}\n"])
    supplies = [each.supply(token) for each in columns.identifiers.values()]
    for block in blocks:
        cells = [
            texts[each].take(from_numpy(block[each].astype(np.int64))) if each in texts else _numbers(each, block[each])
            for each in columns.values.values()
        ]
        identifiers = [take(len(cells[0])) for take in supplies]
        _, content = text_bytes(pc.binary_join_element_wise(*identifiers, *cells, label, comma))
        yield content.tobytes()


def _texts(project: Project, variable: Variable) -> Sequence[str]:
    """What each position stands for. Empty for numbers and times."""
    if isinstance(variable, Column):
        return ("false", "true") if variable.kind == "truth" else variable.texts
    return project.odd[variable].categories or ()


def _numbers(variable: Variable, values: Floats) -> pa.Array:
    if isinstance(variable, Column) and variable.kind == "time":
        return from_texts(
            np.datetime_as_string(values.astype(np.int64).astype("datetime64[s]"), timezone="UTC").tolist()
        )
    if isinstance(variable, Column) and variable.per_second >= 1:
        return from_numpy(np.rint(values).astype(np.int64)).cast(pa.string())
    return from_numpy(values).cast(pa.string())  # the shortest digits that read back as the same number
