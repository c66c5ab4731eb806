"""What the commands found or wrote, on the terminal. `--help` loads this, so heavy imports wait for their use."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evidence_gen.cli.options import HERE
from evidence_gen.cli.terminal import STYLES, console, printable, say, settings
from evidence_gen.common.wording import count, listing

if TYPE_CHECKING:
    from evidence_gen.planning.request import Plan
    from evidence_gen.results.model import Results
    from evidence_gen.splitting import Dealt
    from evidence_gen.starter import Draft

_MOST_GAPS = 10


def show_table(rows: Sequence[Sequence[str]], headings: Sequence[str]) -> None:
    """Aligned columns, the last of which is a status."""
    from rich.cells import cell_len, set_cell_size
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(cell_len(cell) for cell in column) + 2 for column in zip(*cells, strict=True)]
    lines = ["".join(map(set_cell_size, row[:-1], widths)) for row in cells]
    table = Text().append(f"{lines[0]}{cells[0][-1]}\n", "bold")
    for line, (*_, status) in zip(lines[1:], cells[1:], strict=True):
        table.append(line).append(f"{status}\n", STYLES.get(status))
    if not settings.quiet:
        console().print(table, soft_wrap=True)


def show_verdicts(results: "Results", most_gaps: int = _MOST_GAPS) -> None:
    from evidence_gen.results.model import HEADINGS

    say(results.project.document.title + "\n", "bold")
    show_table(results.verdict_rows(), HEADINGS)
    if most_gaps:
        show_gaps(results, most_gaps)
    for caution in results.cautions:
        say(caution, "yellow")
    show_objectives(results)


def show_gaps(results: "Results", most: int) -> None:
    from evidence_gen.checks.verdicts import ADD_DATA

    causes = list(results.consequences.items())
    for name, waiting in causes[:most]:
        gap = results.check[name]
        say(f"{gap.id}: {gap.status}", STYLES[gap.status])
        say(f"  {gap.finding}")
        if gap.kind == "representativeness" and gap.dataset and gap.parameter:
            result = results.datasets[gap.dataset].parameters[gap.parameter]
            for note in (*result.notes, *result.advice):
                say(f"  {note}")
        if gap.left:
            say(f"  Its deviations leave {gap.left}.")
        if gap.remedy != ADD_DATA:  # said once, below
            say(f"  {gap.remedy}")
        if waiting:
            say(f"  Inconclusive because of this: {listing((each.id for each in waiting), most)}.")
    if unshown := sum(1 + len(waiting) for _, waiting in causes[most:]):
        say(f"… and {count(unshown, 'more gap')}: `evidence-gen review list` shows all.")
    if any(gap.remedy == ADD_DATA for gap in results.gaps):
        say(ADD_DATA)
    if results.gaps:
        say()


def show_objectives(results: "Results") -> None:
    from evidence_gen.trace.matrix import tally

    for objective in results.matrix:
        if objective.partial and objective.status not in ("not-met", "inconclusive"):
            continue
        statuses = tally(item.status for item in objective.items)
        items = ", ".join(f"{amount} {status}" for status, amount in statuses.items())
        say(f"{objective.id}: {objective.status}{objective.caveat} (items: {items})", STYLES.get(objective.status))
    deviations = sum(check.standing == "deviation" for check in results.checks)
    stale = len(results.stale_records)
    extras = [count(amount, noun) for amount, noun in ((deviations, "deviation"), (stale, "stale record")) if amount]
    say(", ".join([count(len(results.checks), "check"), count(len(results.gaps), "gap"), *extras]) + ".")
    if others := [text for table, text in results.outstanding.items() if table in ("open", "findings")]:
        say(f"Still to answer: {listing(others)} (`evidence-gen review list`).", "yellow")
    if stale:
        say("`evidence-gen review renew` shows what changed under each stale record.")


def say_draft(draft: "Draft") -> None:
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


def say_dealt(dealt: "Dealt") -> None:
    rows = []
    for name, groups in dealt.groups.items():
        v, parameter = max(((v, key) for key, v in dealt.balance[name].items()), default=(0, "no row"))
        rows.append((name, f"{groups:,} ({groups / sum(dealt.groups.values()):.0%})", f"{v:.3f} ({parameter})"))
    show_table(rows, ("Set", "Groups", "Largest V from the whole"))
    if dealt.gaps:
        say("No balanced split can close these gaps:", "bold")
        say("".join(f"  {gap}\n" for gap in dealt.gaps), "yellow")
    say(f"Wrote {count(dealt.added, 'line')} to {dealt.path}" if dealt.added else "Every group has its set already.")


def say_plan(made: "Plan") -> None:
    import yaml

    if made.collection:
        headline, *regions = made.collection.lines()
        say(headline, "bold")
        for region in regions:
            say(f"  {region}")
        say("That is an estimate. Or simulate single points:")
    points = count(made.rows, "point")
    say(f"Wrote {points} for {made.dataset} to {made.path} (lower bound: {made.lower_bound:,}).", "bold")
    if made.deficits:
        say(f"Needed alone, at the least: {listing(f'{name} {rows:,}' for name, rows in made.deficits.items())}.")
    say("The points are requests for simulation or collection, not data.")
    if made.entry is None:
        say("Once data exists at them, add its rows to the imported counts.")
        return
    line = yaml.safe_dump([made.entry], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    say(f"Leave the column {made.label} out of the data that you get there: rows that have it are no evidence.")
    if made.group:
        say(f"Keep {listing(f'the column {name}' for name in made.group)}, so that each point is a group of its own.")
    say(f"Once the file holds data from them, add this entry to the `files` of {made.dataset}:")
    say(f"  - {line.strip()[1:-1]}")
