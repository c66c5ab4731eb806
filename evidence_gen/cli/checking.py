"""The commands that compare and verify builds, and print the schemas."""

from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from evidence_gen import api
from evidence_gen.cli.options import Quiet, examples
from evidence_gen.cli.terminal import progress_bar, say

app = typer.Typer()


@app.command(epilog=examples("diff issue-1 issue-2"))
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD_DIR", help="The earlier build, or its results.json.")],
    new: Annotated[Path, typer.Argument(metavar="NEW_DIR", help="The later build, or its results.json.")],
    quiet: Quiet = False,
) -> None:
    """Say what changed between two builds. Exits with 1 if anything did."""
    from evidence_gen.trace.results import TOPICS

    changes = api.diff(old, new)
    if loosened := [change for change in changes if change.loosens]:
        say("Changes that can make a pass easier, and so bear on DM-07-2(c)", "bold red")
        say("".join(f"  ! {change.text}\n" for change in loosened), "red")
    for topic, listed in groupby((change for change in changes if not change.loosens), lambda change: change.topic):
        say(TOPICS[topic], "bold")
        say("".join(f"  {change.text}\n" for change in listed))
    if not changes:
        say("Nothing changed.")
    raise typer.Exit(1 if changes else 0)


@app.command(epilog=examples("verify dossier", "verify dossier --project evidence.yaml"))
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A build folder.")],
    project: Annotated[
        Path | None,
        typer.Option("--project", metavar="PROJECT", help="Also scan this project's data again, without the cache."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Check a build's hashes, and recompute its measures and statuses. Exits with 1 on a mismatch."""
    with progress_bar() as progress:
        mismatches = api.verify(folder, project, progress=progress)
    for mismatch in mismatches:
        say(f"mismatch: {mismatch}", "red")
    if not mismatches:
        source = "the stored counts" + (" and from the data" if project else "")
        say(
            f"Verified: the files match SHA256SUMS, and every measure and status follows from {source}.",
            "green",
        )
    raise typer.Exit(1 if mismatches else 0)


class Schema(StrEnum):
    project = "project"
    results = "results"
    review = "review"
    catalogue = "catalogue"


@app.command(epilog=examples("schema project > evidence.schema.json"))
def schema(name: Annotated[Schema, typer.Argument(help="Which file's schema.")]) -> None:
    """Print the JSON Schema of a file format."""
    from evidence_gen.trace.schemas import schema_text

    print(schema_text(name.value), end="")
