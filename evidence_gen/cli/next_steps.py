"""What `init` and `plan` wrote, and what to do with it next."""

import shlex
from typing import TYPE_CHECKING

from evidence_gen.cli.options import HERE
from evidence_gen.cli.terminal import say

if TYPE_CHECKING:
    from evidence_gen.planning.request import Plan
    from evidence_gen.starter.draft import Draft


def say_draft(draft: "Draft") -> None:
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
    say("  3. Give each a target. No parameter is met until it is confirmed.")
    say("  4. For each set, name the `group` whose rows belong together, or say why its rows are `independent`.")


def say_plan(made: "Plan") -> None:
    import yaml

    from evidence_gen.common.wording import count, listing

    if made.collection:
        headline, *regions = made.collection.lines()
        say(headline, "bold")
        for region in regions:
            say(f"  {region}")
        say(f"That is an estimate. Or simulate single points, each as its own {made.collection.noun}:")
    points = count(made.rows, "scenario point")
    say(f"Wrote {points} for {made.dataset} to {made.path} (lower bound: {made.lower_bound:,}).", "bold")
    if made.deficits:
        say(f"Needed alone, at the least: {listing(f'{name} {rows:,}' for name, rows in made.deficits.items())}.")
    say("The points are requests for simulation or collection, not data.")
    if made.entry is None:
        say("Once data exists at them, add its rows to the imported counts.")
        return
    line = yaml.safe_dump([made.entry], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    say(f"Leave the column {made.label} out of the data that you get there: rows that have it are no evidence.")
    say(f"Once the file holds data from them, add this entry to the `files` of {made.dataset}:")
    say(f"  - {line.strip()[1:-1]}")
