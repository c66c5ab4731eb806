"""Projects to copy and run, and the simulator that writes their data."""

from collections.abc import Sequence
from pathlib import Path

ROWS = 1_970_000
"""As many rows as each of the paper's two data sets has."""


def write_demo(folder: Path, rows: int = ROWS) -> list[Path]:
    """Write `vcas/` and `hcas/` under `folder`, each with `rows` simulated rows, and return their project files.

    An earlier demo is renewed. If that would overwrite any other file, nothing is written and `OutputError` says why.
    """
    from .demo import write_projects

    return write_projects(folder, rows)


def write_finished(folder: Path, formats: Sequence[str] = ("pdf", "html")) -> Path:
    """Write `approach/` under `folder`, with two issues that have no gap and no open item. Returns issue 2's folder.

    An earlier one is renewed. If that would overwrite any other file, nothing is written and `OutputError` says why.
    """
    from .demo import write_finished_project

    return write_finished_project(folder, formats)
