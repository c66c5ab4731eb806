"""The unit of the scan's work: one file, and what to count in it."""

from dataclasses import dataclass

from evidence_gen.data.sources import Source
from evidence_gen.project.model import Project, Table
from evidence_gen.values.identity import Identity


@dataclass(frozen=True)
class Job:
    """One source of a table, to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    table: Table
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...]
    cached: bool = True

    @property
    def keys(self) -> tuple[str, ...]:
        """The names of the id and group columns."""
        return tuple(dict.fromkeys(name for each in self.identities if each.kind != "values" for name in each.names))
