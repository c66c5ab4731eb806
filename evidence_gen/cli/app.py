"""The commands, put together."""

from typing import Annotated

import typer

from evidence_gen.cli import building, checking, planning, reviewing, starting
from evidence_gen.cli.options import Quiet, examples
from evidence_gen.common import VERSION

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=examples("demo", "init train.csv test.csv", "build --open")
    + "\n\nExit status: 0 done, no gap; 1 done, with a gap, a difference or a mismatch; 2 could not run.",
)
app.add_typer(starting.app)
app.add_typer(building.app)
app.add_typer(planning.app)
app.add_typer(checking.app)
app.add_typer(reviewing.app, name="review")


def _version(asked: bool) -> None:
    if asked:
        print(f"evidence-gen {VERSION}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Show that data represents and covers an Operational Design Domain, in a dossier for EASA."""
