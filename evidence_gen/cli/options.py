"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from evidence_gen.cli.terminal import settings
from evidence_gen.common import PROJECT_FILE


def _quiet(quiet: bool) -> None:
    settings.quiet |= quiet


HERE = Path(PROJECT_FILE)
ProjectArgument = Annotated[Path, typer.Argument(metavar="[PROJECT]", help="The project file, or its folder.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The build folder.", show_default="dossier, beside the project"),
]
Formats = Annotated[str, typer.Option("--format", metavar="LIST", help="pdf, html or pdf,html.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Scan every file, and leave the cache alone.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask cluster.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Also fail on an open item, a stale or expired record, or an open finding.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.", callback=_quiet)]


def examples(*lines: str) -> str:
    """A command's epilog."""
    return "\b\nExamples:\n" + "\n".join(f"  evidence-gen {line}" for line in lines)
