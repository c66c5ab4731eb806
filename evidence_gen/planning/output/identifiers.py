"""The columns that get a new value in each planned row, so that it is a group of its own and in no other set."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evidence_gen.common.arrays import Counts
from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.expressions.tree import walk
from evidence_gen.planning.sources import Column, Sources
from evidence_gen.project.expressions import scope_of
from evidence_gen.project.model import Project

_BEYOND_USE = 10**12  # no table numbers its flights this far
_TRIED = 100_000
_LEAST_PASSING = 0.001


@dataclass(frozen=True)
class Identifier:
    """Text, unless an expression needs numbers, as `where: flight % 5 == 0` does. Then they are ones that pass."""

    numbered: Sources | None = None  # the conditions on it
    sign: int = 1

    def supply(self, token: str) -> Callable[[int], pa.Array]:
        """A function that gives so many further values."""
        prefix, nothing = from_texts([f"plan-{token}-", ""])
        starts = count(_BEYOND_USE + int(token, 16) if self.numbered else 1, _TRIED)
        numbers = chain.from_iterable(self.passing(start).tolist() for start in starts)

        def take(rows: int) -> pa.Array:
            texts = from_numpy(np.fromiter(numbers, np.int64, rows)).cast(pa.string())
            return texts if self.numbered else pc.binary_join_element_wise(prefix, texts, nothing)

        return take

    def passing(self, start: int) -> Counts:
        numbers = self.sign * (start + np.arange(_TRIED))
        if self.numbered is None:
            return numbers
        return np.asarray(numbers[self.numbered.complete({self.numbered.columns[0]: numbers.astype(float)})[1]])


def find_identifiers(project: Project, dataset: str, sources: Sources) -> dict[str, Identifier]:
    """The columns behind the `id`, the `group` and the disjoint keys, but for those that the points must settle."""
    table, scope = project.datasets[dataset], scope_of(project)
    keys = (*table.id, *table.group, *project.disjoint(*project.datasets))
    behind = walk((scope.column(name, None) for name in keys if name not in project.odd), stop_at=project.odd)
    used = {column.name: (column, each) for each in sources.linked() for column in each.columns}
    found: dict[str, Identifier | None] = {}
    for node in behind:
        if node.op == "column" and node.value in used:
            found[node.value] = _allowed_by(*used[node.value])
        elif node.op == "column" and node.kind == "text":
            found[node.value] = Identifier()
    return {name: each for name, each in found.items() if each}


def _allowed_by(column: Column, linked: Sources) -> Identifier | None:
    if linked.parameters or linked.scenarios or len(linked.columns) > 1:
        return None
    if column.kind == "text":
        any_other = np.array([len(column.texts) - 1.0])
        return Identifier() if linked.complete({column: any_other})[1].all() else None
    options = [Identifier(linked, sign) for sign in (1, -1) if column.kind == "number" and not column.per_second]
    ends = (_BEYOND_USE, _BEYOND_USE + 2**49)
    return next(
        (each for each in options if all(len(each.passing(end)) >= _LEAST_PASSING * _TRIED for end in ends)), None
    )
