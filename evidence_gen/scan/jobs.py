"""The unit of the scan's work: one file, and what to count in it."""

from dataclasses import dataclass

from evidence_gen.data import Wanted
from evidence_gen.data.sources import Source
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.values.identity import Identity


@dataclass(frozen=True)
class Job:
    """One source to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...]
    cached: bool = True

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the id and group columns."""
        return tuple(dict.fromkeys(name for each in self.identities if each.kind != "values" for name in each.names))

    @property
    def wanted(self) -> Wanted:
        categorical = [name for name in self.parameters if self.project.odd[name].categories]
        numbers = [name for name in self.parameters if name not in categorical]
        needed = Wanted(self._columns(numbers), self._columns([*categorical, *self.labels]))
        if PLAN_LABEL in needed.numbers + needed.labels:
            return needed
        return Wanted(needed.numbers, (*needed.labels, PLAN_LABEL), frozenset([PLAN_LABEL]))

    def _columns(self, names: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.source.column, names)))
