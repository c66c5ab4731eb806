"""The command that plans the data to add."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evidence_gen import api
from evidence_gen.cli.options import HERE, NoCache, ProjectArgument, Quiet, Scheduler, examples
from evidence_gen.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from evidence_gen.planning.request import Plan

app = typer.Typer()


@app.command(
    epilog=examples("plan --dataset test --out plan.csv", "plan project/evidence.yaml --out plan.csv --seed 7")
)
def plan(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    project: ProjectArgument = HERE,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The data set to plan for.", show_default="the only one")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other points, and as many.")] = 0,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Write the scenario points to simulate or collect, so that a set becomes representative and complete."""
    with progress_bar() as progress:
        made = api.plan(project, dataset, out, seed=seed, cache=not no_cache, scheduler=scheduler, progress=progress)
    if made.rows:
        _say_plan(made)
    else:
        say(f"{made.dataset} has no gap that added points would close. Wrote {made.path} with its header only.")
    for note in made.notes:
        say(f"Note: {note}", "yellow")


def _say_plan(made: "Plan") -> None:
    import yaml

    from evidence_gen.common.wording import count, listing

    points = count(made.rows, "scenario point")
    say(f"Wrote {points} for {made.dataset} to {made.path} (lower bound: {made.lower_bound:,}).", "bold")
    if made.deficits:
        say(f"Needed alone, at the least: {listing(f'{name} {rows:,}' for name, rows in made.deficits.items())}.")
    say("The points are requests for simulation or collection, not data.")
    if made.entry is None:
        say("Once data exists at them, add its rows to the imported counts.")
        return
    line = yaml.safe_dump([made.entry], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    say(f"Once the file holds data from them, add this entry to the `files` of {made.dataset}:")
    say(f"  - {line.strip()[1:-1]}")
