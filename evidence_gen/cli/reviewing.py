"""The `review` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import evidence_gen
from evidence_gen import api
from evidence_gen.cli.options import HERE, By, ProjectOption, Quiet, examples
from evidence_gen.cli.terminal import STYLES, progress_bar, say

if TYPE_CHECKING:
    from evidence_gen.trace.records import Record

app = typer.Typer(
    help="Record deviations, declared evidence and reviewers' findings in review.yaml.", no_args_is_help=True
)
Item = Annotated[str, typer.Argument(metavar="ITEM", help="Such as DM-08.a or 'DM-08(a)'.")]
Finding = Annotated[str, typer.Argument(metavar="FINDING", help="Its id, as `review list` prints it.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why.")]
Reply = Annotated[str, typer.Option("--text", metavar="TEXT", help="What to say to the reviewer.")]


def _done(record: "Record") -> None:
    say(f"Recorded in review.yaml: {record.kind} on {record.subject}. The next build shows it.")


@app.command("list", epilog=examples("review list"))
def list_(project: ProjectOption = HERE) -> None:
    """Show what is still to close: gaps, open items, stale records and open findings."""
    from evidence_gen.cli.report import show_gaps, show_objectives

    with progress_bar() as progress:
        results = api.assess(project, progress=progress)
    show_gaps(results, len(results.gaps))
    texts = {requirement.id: requirement.text for requirement in results.requirements}
    for item in results.item.values():
        if asked := [texts[link.requirement] for link in item.links if link.status == "open"]:
            say(f"{item.id}: open", STYLES["open"])
            say(f"  {' '.join(asked)}")
    for traced in results.records:
        record = traced.record
        if record.kind == "finding" and not traced.closed:
            say(
                f"{record.id}: {'answered' if traced.replies else 'open'} finding by {record.by} on {record.subject}",
                "bold",
            )
            say(f"  {record.text}" + (f"\n  {traced.stale}" if traced.stale else ""))
        elif traced.stale and record.kind not in ("seen", "finding"):
            say(f"{record.subject}: stale {record.kind} by {record.by}", "bold")
            say(f"  {traced.stale}")
    say()
    show_objectives(results)


@app.command(
    epilog=examples('review deviate representativeness/test/h --by "Data lead" --reason "Covered by flight test."')
)
def deviate(
    check: Annotated[str, typer.Argument(metavar="CHECK", help="Such as representativeness/test/h.")],
    by: By,
    reason: Reason,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Accept a gap, with a justification. It counts as a deviation, never as met."""
    with progress_bar() as progress:
        results = api.assess(project, progress=progress)
    record = evidence_gen.review.deviate(check, by=by, reason=reason, project=project, results=results)
    say(f"Accepting, on the data as it is now: {results.check[check].finding}")
    _done(record)


@app.command(epilog=examples('review declare DA-04.c --by "Data lead" --statement "See section 3." --file plan.pdf'))
def declare(
    item: Item,
    by: By,
    statement: Annotated[str, typer.Option(metavar="TEXT", help="The evidence, or where it is.")] = "",
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="A document, whose hash is recorded.")
    ] = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Supply the applicant's evidence for an open item."""
    _done(evidence_gen.review.declare(item, by=by, statement=statement, file=file, project=project))


@app.command(epilog=examples('review not-applicable DM-07-2.e --by "Data lead" --reason "There are no images."'))
def not_applicable(item: Item, by: By, reason: Reason, project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Declare that an open item does not apply."""
    _done(evidence_gen.review.not_applicable(item, by=by, reason=reason, project=project))


@app.command(epilog=examples('review withdraw representativeness/test/h --by "Data lead"'))
def withdraw(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="A check or an item.")],
    by: By,
    reason: Reason = "",
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Take back a deviation, a declaration or a not-applicable record."""
    _done(evidence_gen.review.withdraw(subject, by=by, reason=reason, project=project))


@app.command("import", epilog=examples("review import VCAS-DQ-001-notes.json"))
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The notes that a reviewer saved from dossier.html.")],
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Take in a reviewer's findings and marks."""
    with progress_bar() as progress:
        build = api.assess(project, progress=progress).build
    records = evidence_gen.review.import_notes(file, project=project)
    for record in records:
        other = "" if record.build == build else f" (made on another build, {record.build})"
        say(f"{record.id or 'Seen'}: {record.subject}, by {record.by}{other}")
    say(f"New notes recorded in review.yaml: {len(records)}.")


@app.command(epilog=examples('review answer F-1a2b3c --by "Data lead" --text "Campaign 13 adds these rows."'))
def answer(finding: Finding, by: By, text: Reply, project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Reply to a finding."""
    _done(evidence_gen.review.answer(finding, by=by, text=text, project=project))


@app.command(epilog=examples('review close F-1a2b3c --by "Data lead"'))
def close(finding: Finding, by: By, text: Reply = "", project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Close a finding."""
    _done(evidence_gen.review.close(finding, by=by, text=text, project=project))
