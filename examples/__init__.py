"""Projects to copy and run, and the simulator that writes their data."""

from pathlib import Path

ROWS = 1_970_000
"""As many rows as each of the paper's two data sets has."""


def write_demo(folder: Path, rows: int = ROWS) -> list[Path]:
    """Write `vcas/` and `hcas/` under `folder`, each with `rows` simulated rows, and return their project files.

    An earlier demo is renewed. If that would overwrite any other file, nothing is written and `OutputError` says why.
    """
    from .demo import write_projects

    return write_projects(folder, rows)
