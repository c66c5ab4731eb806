"""Which groups a model was trained or validated on. `results.json` keeps their digests for the later issues."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.data.records import FileRecord, file_label
from evidence_gen.project.model import Table
from evidence_gen.scan.flights import Flights

LEARNT_FROM = ("training", "validation")


@dataclass(frozen=True)
class Roster:
    """A training or validation set of an earlier issue."""

    issue: str
    group: tuple[str, ...] = ()  # none where its groups have a numbering of their own
    digests: str | None = None  # from `packed_digests`
    paths: tuple[str, ...] = ()  # where each file is a group


def packed_digests(flights: Flights | None) -> str | None:
    """The groups' marks, as 8 bytes each in Base64. Stored builds hold them, so the marks of an id must not change."""
    return base64.b64encode(flights.marks.astype("<i8").tobytes()).decode() if flights and not flights.pooled else None


def shared_group(table: Table) -> tuple[str, ...]:
    return tuple(name.casefold() for name in table.group) if table.numbering == "shared" else ()


def seen_before(
    table: Table, flights: Flights | None, files: Sequence[FileRecord], rosters: Sequence[Roster]
) -> dict[str, list[str]] | None:
    """By earlier issue, the names of a test set's groups that it learnt from. None if they cannot be told."""
    if not (flights and shared_group(table)) or flights.pooled:
        return None
    seen: dict[str, set[str]] = {}
    paths = {file_label(file.sha256): file.path for file in files}  # a file is known by its content, and by its path
    names = [paths.get(name, name) for name in flights.names]
    for roster in rosters:
        if roster.digests and len(roster.group) == len(table.group):  # a column may have been renamed
            lines = np.flatnonzero(np.isin(flights.marks, np.frombuffer(base64.b64decode(roster.digests), "<i8")))
            found = {names[line] for line in lines} | set(roster.paths).intersection(names)
            seen.setdefault(roster.issue, set()).update(filter(None, found))
    return {issue: sorted(found, key=lambda name: (len(name), name)) for issue, found in seen.items() if found}
