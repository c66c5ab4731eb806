"""The command that starts a project."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evidence_gen import api
from evidence_gen.cli.options import HERE, Quiet, examples
from evidence_gen.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from evidence_gen.starter.draft import Draft

app = typer.Typer()
_EXAMPLES = examples(
    "init train.csv test.csv",
    "init data/ --columns altitude,speed,weather --out project/evidence.yaml",
    "init 'runs/*.txt.gz' --header unit,cycle,altitude,mach --missing -9999",
)


@app.command(epilog=_EXAMPLES)
def init(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Files, folders or patterns.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The project file to write.")] = HERE,
    columns: Annotated[str, typer.Option(metavar="LIST", help="The columns that are parameters.")] = "",
    header: Annotated[str, typer.Option(metavar="LIST", help="Names for the first columns of headerless files.")] = "",
    missing: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="A marker of missing values.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of text files, if not UTF-8.")] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="TEXT", help="Where the files leave it in doubt.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="Where the files leave it in doubt.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of workbooks, if not the longest.")] = None,
    quiet: Quiet = False,
) -> None:
    """Write a commented project file to start from."""
    csv = {"missing": missing or None, "encoding": encoding, "delimiter": delimiter, "decimal": decimal, "sheet": sheet}
    with progress_bar() as progress:
        draft = api.init(data, out, columns=columns, header=header, csv=csv, progress=progress)
    _report(draft)


def _report(draft: "Draft") -> None:
    from evidence_gen.common.wording import count, listing

    sets = (f"{name} ({count(rows, 'row')})" for name, rows in draft.rows.items())
    say(f"Wrote {draft.path}")
    say(f"  Data sets:  {listing(sets)}")
    say(f"  Parameters: {listing(draft.parameters, 12)}")
    if draft.left_out:
        say(f"  Left out:   {listing(draft.left_out)} (--columns chooses)")
    for note in draft.notes:
        say(note, style="yellow")
    project = "" if draft.path == HERE else f" {shlex.quote(str(draft.path))}"
    say("\nNext:")
    say(f"  1. See a first dossier: evidence-gen build{project} --open")
    say("  2. Set each parameter from your requirements, and delete its `confirmed: false`.")
    say("  3. Give each a target, and check `group` and `id`. No parameter is met until it is confirmed.")
