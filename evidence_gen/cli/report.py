"""Results on the terminal."""

from collections.abc import Sequence

from evidence_gen.checks.base import ADD_DATA
from evidence_gen.cli.terminal import STYLES, console, printable, say, settings
from evidence_gen.common.wording import count
from evidence_gen.results.model import HEADINGS, Results, tally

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


def show_verdicts(results: Results, most_gaps: int = _MOST_GAPS) -> None:
    say(results.project.document.title + "\n", "bold")
    show_table(results.verdict_rows(), HEADINGS)
    show_gaps(results, most_gaps)
    for caution in results.cautions:
        say(caution, "yellow")
    show_objectives(results)


def show_gaps(results: Results, most: int) -> None:
    for gap in results.gaps[:most]:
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
    if most and len(results.gaps) > most:
        say(f"… and {count(len(results.gaps) - most, 'more gap')}: `evidence-gen review list` shows all.")
    if most and any(gap.remedy == ADD_DATA for gap in results.gaps):
        say(ADD_DATA)
    if most and results.gaps:
        say()


def show_objectives(results: Results) -> None:
    for objective in results.matrix:
        if objective.partial and objective.status not in ("not-met", "inconclusive"):
            continue
        statuses = tally(item.status for item in objective.items)
        items = ", ".join(f"{amount} {status}" for status, amount in statuses.items())
        say(f"{objective.id}: {objective.status} (items: {items})", STYLES.get(objective.status))
    deviations = sum(check.standing == "deviation" for check in results.checks)
    stale = len(results.stale_records)
    extras = [count(amount, noun) for amount, noun in ((deviations, "deviation"), (stale, "stale record")) if amount]
    say(", ".join([count(len(results.checks), "check"), count(len(results.gaps), "gap"), *extras]) + ".")
    if stale:
        say("`evidence-gen review renew` shows what changed under each stale record.")
