"""Which set each group of a split source belongs to. The file is read whole, before the scan."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common.arrays import Counts, Positions
from evidence_gen.copies.identity import Digests, combine, marks_of
from evidence_gen.copies.keys import label_words
from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Fault, Wanted, shown
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.places import NoMatch
from evidence_gen.data.records import FILE_LABEL, CitedFile
from evidence_gen.data.sources import source_at
from evidence_gen.data.typed import as_text, distinct_texts
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.project.model import FILE_GROUP, Project, role_named

SET_COLUMN, PATH_COLUMN = "set", "path"


@dataclass(frozen=True)
class Assignment:
    path: str
    file: CitedFile
    sets: tuple[str, ...]  # the names. A `member` is a place among them
    marks: Counts  # of the groups, rising
    members: Positions  # of each group
    names: list[pa.Array]  # of each group, by column: its cells, or its path where each file is a group
    paths: dict[str, int]  # the member of each such path, which a file keeps when its bytes change

    def members_of(self, marks: Counts) -> Positions:
        """−1 for a group that is in no set."""
        at = np.searchsorted(self.marks, marks)
        return np.where(np.append(self.marks, -1)[at] == marks, np.append(self.members, -1)[at], -1)

    def digest(self, member: int) -> str:
        """Of one set's groups, however the file orders and spells them."""
        return hashlib.sha256(self.marks[self.members == member].astype("<i8").tobytes()).hexdigest()


def read_assignment(project: Project) -> Assignment:
    """Raises `DataError`."""
    sets, dataset = project.split_sets, project.datasets[project.split_sets[0]]
    assert dataset.split
    try:
        source = source_at(dataset.split.file, project.folder)
    except NoMatch:
        cause = f"does not exist, so it is not known which set each group of {dataset.split.source} is in"
        raise DataError(Problem(cause, "Write it with `evidence-gen split`.", dataset.split.file)) from None
    names = columns_of(dataset.group)
    with source.open_table(Wanted((), names, refuses_totals=False)) as table:
        blocks, rows = [[from_texts([])] * len(names)], 0
        for block in blocks_of(table):
            blocks.append([as_text(block.labels[name]) for name in names])
            if (rows := rows + block.rows) > limits.SPLIT_GROUPS:
                raise Fault(f"an assignment may have at most {limits.SPLIT_GROUPS:,} rows", "Name a wider `group`.")
        *columns, cells = map(pa.concat_arrays, zip(*blocks, strict=True))
        members, marks = _members(cells, sets), marks_of(_groups(columns[: len(dataset.group)]))
        distinct, first, group = np.unique(marks, return_index=True, return_inverse=True)
        for row in np.flatnonzero(members != members[first][group])[:1].tolist():
            name = shown(", ".join(column[row].as_py() for column in columns))
            both = f"{sets[members[first[group[row]]]]} and {sets[members[row]]}"
            raise Fault(f"the group {name} is in two sets, {both}", "Keep one of its lines.")
        paths = _paths(columns[0], columns[-1], members) if FILE_GROUP in dataset.group else {}
        read = table.reading()
    file = CitedFile("split", read.sha256, read.size)
    named = [column.take(from_numpy(first)) for column in columns[-len(dataset.group) :]]
    return Assignment(source.name, file, sets, distinct, members[first], named, paths)


def columns_of(group: tuple[str, ...]) -> tuple[str, ...]:
    return (*group, PATH_COLUMN, SET_COLUMN) if FILE_GROUP in group else (*group, SET_COLUMN)


def _paths(groups: pa.Array, paths: pa.Array, members: Positions) -> dict[str, int]:
    """A file that was made from a plan names its own groups, so its path is in no one set."""
    found: dict[str, int] = {}
    for group, path, member in zip(groups.to_pylist(), paths.to_pylist(), members.tolist(), strict=True):
        if path and group.startswith(FILE_LABEL) and found.setdefault(path, member) != member:
            raise Fault(f"the file {path} is in two sets", "Give all its lines the set that it had first.")
    return found


def _groups(columns: list[pa.Array]) -> Digests:
    labels = [label_words(column) for column in columns]
    for blank in (each.blank for each in labels if each.blank is not None and each.blank.any()):
        raise Fault(f"row {int(blank.argmax()) + 1:,} names no group", "Fill it in, or remove the row.")
    return combine(each.words for each in labels)


def _members(cells: pa.Array, sets: tuple[str, ...]) -> Positions:
    """`Train` stands for `training`, as it does in the name of a data set."""
    names, codes = distinct_texts(cells)
    by_role = {role_named(name): at for at, name in enumerate(sets)}
    members = np.array([by_role.get(role_named(name.strip()), -1) for name in names], np.intp)[codes]
    for row in np.flatnonzero(members < 0)[:1].tolist():
        name = names[codes[row]]
        raise Fault(f"row {row + 1:,} names the set {shown(name)}, which is not under `shares`", suggest(name, sets))
    return members
