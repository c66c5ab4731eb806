"""The public `init`. Like the rest of the API, it imports its steps only when it runs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evidence_gen.api import PROJECT_FILE, Location
from evidence_gen.progress import Progress

if TYPE_CHECKING:
    from evidence_gen.starter.draft import Draft


def init(
    data: Location | Iterable[Location],
    out: Location = PROJECT_FILE,
    *,
    columns: Sequence[str] = (),
    header: Sequence[str] = (),
    csv: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Draft:
    """Write a project file to start from, for these files, folders and patterns. Never overwrites a file.

    `columns` chooses the parameters. `header` names the first columns of files that have no header. `csv` holds the
    settings of a data set's `csv:`, such as `missing`.
    """
    from evidence_gen.starter.draft import write_draft

    arguments = [os.fspath(each) for each in ([data] if isinstance(data, str | os.PathLike) else data)]
    file = Path(out) / PROJECT_FILE if Path(out).is_dir() else Path(out)
    return write_draft(arguments, file, _names(columns), _names(header), csv or {}, progress or Progress())


def _names(names: Sequence[str]) -> list[str]:
    """One text is split at its commas. As in CSV, quotes keep a name whole."""
    from csv import reader

    listed = next(reader([" ".join(names.splitlines())], skipinitialspace=True)) if isinstance(names, str) else names
    return [name.strip() for name in listed]
