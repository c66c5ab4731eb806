"""The `review` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import evidence_gen
from evidence_gen import api
from evidence_gen.cli.options import HERE, By, ProjectOption, Quiet, examples
from evidence_gen.cli.terminal import STYLES, progress_bar, say
from evidence_gen.common.wording import count, listing

if TYPE_CHECKING:
    from evidence_gen.results.model import Results, TracedRecord
    from evidence_gen.review.records import Record

app = typer.Typer(help="Record deviations, declarations and findings in review.yaml.", no_args_is_help=True)
Item = Annotated[str, typer.Argument(metavar="ITEM", help="Such as DM-08.a or 'DM-08(a)'.")]
Finding = Annotated[str, typer.Argument(metavar="FINDING", help="Its id, as `review list` prints it.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why.")]
Reply = Annotated[str, typer.Option("--text", metavar="TEXT", help="What to say to the reviewer.")]
Dated = Annotated[
    str | None, typer.Option("--date", metavar="DATE", help="The record's date, as 2027-01-02.", show_default="today")
]
Cited = Annotated[Path | None, typer.Option("--file", metavar="FILE", help="A document, whose hash is recorded.")]
Approver = Annotated[str, typer.Option("--approver", metavar="NAME", help="Who has approved it.")]
ExpiresIssue = Annotated[
    str, typer.Option("--expires-issue", metavar="ISSUE", help="The first issue in which it no longer counts.")
]
ExpiresDate = Annotated[
    str | None,
    typer.Option("--expires-date", metavar="DATE", help="The first document date on which it no longer counts."),
]


def _done(record: "Record") -> None:
    say(f"Recorded in review.yaml: {record.kind} on {record.subject}. The next build shows it.")


def _show_stale(traced: "TracedRecord") -> None:
    record = traced.record
    say(f"{record.subject}: {'expired' if traced.expired else 'stale'} {record.title} {record.terms}", "bold")
    say(f"  {traced.stale}")


def _show_evidence(results: "Results", traced: "TracedRecord") -> None:
    from evidence_gen.review.renewal import before_and_after

    record = traced.record
    _show_stale(traced)
    say(f"  It says: {record.text or record.file}")
    lines = before_and_after(results, record)
    if not record.evidence:
        say("  The record does not hold the evidence as it was. `evidence-gen diff` compares two builds.")
    for key, then, now in lines:
        if then is None and not record.evidence:
            say(f"  {key}, now: {now}")
        elif then != now:
            say(f"  {key}\n    before: {then or 'none'}\n    now:    {now or 'none'}")
        elif key == "finding":
            say(f"  finding, as before: {now}")
    if record.evidence and not traced.expired and all(then == now for _, then, now in lines):
        say("  The figures that the record holds are the same. `evidence-gen diff` shows finer changes.")
    say()


def _show_deviation(results: "Results", added: "Record") -> None:
    """What a deviation does, by the results that follow from it."""
    for traced in results.records:
        if (traced.record.kind, traced.record.id, traced.record.text) == (added.kind, added.id, added.text):
            check = results.check.get(traced.record.subject)
            say(f"{traced.record.subject}: {check.standing if check else 'gone'}", "bold")
            if traced.stale or check is None:
                say(f"  It does not count. {traced.stale}", "yellow")
                continue
            say(f"  Accepting, on the data as it is now: {check.finding}")
            if traced.covers:
                say(f"  Only {traced.covers}.")
            if check.left:
                say(f"  Still a gap in {check.left}.", "yellow")


@app.command("list", epilog=examples("review list"))
def list_(project: ProjectOption = HERE) -> None:
    """Show what is still to close. That is gaps, open items, stale records and open findings."""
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
            say(f"{record.id}: {traced.state} finding by {record.by} on {record.subject}", "bold")
            say(f"  {record.text}" + (f"\n  {traced.stale}" if traced.stale else ""))
            for reply in traced.replies:
                say(f"  {reply.kind.capitalize()} by {reply.by}. {reply.text}")
        elif traced.stale and record.kind not in ("seen", "finding"):
            _show_stale(traced)
    say()
    show_objectives(results)


@app.command(
    epilog=examples(
        'review deviate representativeness/test/h --by "Data lead" --reason "Covered by flight test."',
        'review deviate "representativeness/*/h" --by "Data lead" --reason "Flights follow." --expires-issue 2',
        'review deviate completeness/test --only h=80..100,weather=snow --by "Data lead" --reason "Not flown."',
    )
)
def deviate(
    checks: Annotated[
        list[str], typer.Argument(metavar="CHECK...", help="Ids, or patterns such as 'representativeness/*/h'.")
    ],
    by: By,
    reason: Reason,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="REGION", help="Cover only the bins or cells in this region. May be repeated."),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Your own id for it.", show_default="the next DEV-n")
    ] = None,
    date: Dated = None,
    approver: Approver = "",
    file: Cited = None,
    expires_issue: ExpiresIssue = "",
    expires_date: ExpiresDate = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Accept gaps, with a justification. They count as deviations, never as met."""
    with progress_bar() as progress:
        results = api.assess(project, progress=progress)
    record = evidence_gen.review.deviate(
        *checks,
        by=by,
        reason=reason,
        id=name,
        date=date,
        approver=approver,
        file=file,
        only=only or (),
        expires_issue=expires_issue,
        expires_date=expires_date,
        project=project,
        results=results,
    )
    from evidence_gen.review.closing import as_recorded

    _show_deviation(as_recorded(results, api.as_project(project).folder), record)
    say(f"Recorded in review.yaml: {record.title}. The next build shows it.")


@app.command(epilog=examples("review renew", 'review renew DEV-2 DM-07-4.a "representativeness/*" --by "Data lead"'))
def renew(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SUBJECT...]", help="Checks, items, deviations' ids or patterns. None only shows."),
    ] = None,
    by: Annotated[str, typer.Option("--by", metavar="NAME", help="Who renews them.")] = "",
    date: Dated = None,
    approver: Approver = "",
    expires_issue: ExpiresIssue = "",
    expires_date: ExpiresDate = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Renew the stale records that you name. Shows each one's evidence before and now."""
    from evidence_gen.review.renewal import stale_named

    with progress_bar() as progress:
        results = api.assess(project, progress=progress)
    stale = stale_named(results, subjects) if subjects else results.stale_records
    for traced in stale:
        _show_evidence(results, traced)
    if not subjects:
        how = "Nothing was renewed. Where the reason still holds: `evidence-gen review renew SUBJECT... --by NAME`."
        say(how if stale else "No record is stale.")
        return
    records = evidence_gen.review.renew(
        *subjects,
        by=by,
        date=date,
        approver=approver,
        expires_issue=expires_issue,
        expires_date=expires_date,
        project=project,
        results=results,
    )
    if not approver and (approved := [traced.record.subject for traced in stale if traced.record.approver]):
        say(f"The earlier approval is not carried over for {listing(approved)}.", "yellow")
    say(f"Renewed in review.yaml: {count(len(records), 'record')}. The next build shows that.")


@app.command(epilog=examples('review freeze --by "Data lead" --text "Agreed at the planning review."'))
def freeze(
    by: By,
    text: Annotated[str, typer.Option("--text", metavar="TEXT", help="Where it was agreed, for instance.")] = "",
    date: Dated = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Record the ODD and the criteria with a date. Later dossiers list every change since."""
    record = evidence_gen.review.freeze(by=by, text=text, date=date, project=project)
    say(f"Recorded in review.yaml: the ODD and the criteria, frozen {record.terms}.")
    say("The tool cannot prove that date. Put review.yaml under configuration control now.")


@app.command(epilog=examples('review declare DA-04.c --by "Data lead" --statement "See section 3." --file plan.pdf'))
def declare(
    item: Item,
    by: By,
    statement: Annotated[str, typer.Option(metavar="TEXT", help="The evidence, or where it is.")] = "",
    file: Cited = None,
    date: Dated = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Supply the applicant's evidence for an open item."""
    _done(evidence_gen.review.declare(item, by=by, statement=statement, file=file, date=date, project=project))


@app.command(epilog=examples('review not-applicable DM-07-2.e --by "Data lead" --reason "There are no images."'))
def not_applicable(
    item: Item, by: By, reason: Reason, date: Dated = None, project: ProjectOption = HERE, quiet: Quiet = False
) -> None:
    """Declare that an open item does not apply."""
    _done(evidence_gen.review.not_applicable(item, by=by, reason=reason, date=date, project=project))


@app.command(epilog=examples('review withdraw representativeness/test/h --by "Data lead"'))
def withdraw(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="A check, an item or a deviation's id.")],
    by: By,
    reason: Reason = "",
    date: Dated = None,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Take back a record. It may be a deviation, a declaration or a not-applicable record."""
    _done(evidence_gen.review.withdraw(subject, by=by, reason=reason, date=date, project=project))


@app.command("import", epilog=examples("review import VCAS-DQ-001-notes-CVE.json"))
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The notes that a reviewer saved from dossier.html.")],
    same_document: Annotated[
        bool, typer.Option("--same-document", help="Take them in although they seem to be on another document.")
    ] = False,
    project: ProjectOption = HERE,
    quiet: Quiet = False,
) -> None:
    """Take in a reviewer's findings, replies and marks. A revised file supersedes the earlier one."""
    with progress_bar() as progress:
        results = api.assess(project, progress=progress)
    records = evidence_gen.review.import_notes(file, same_document=same_document, project=project, results=results)
    known = {record.note for record in results.review.records} | {record.id for record in results.review.records}
    for record in records:
        line = f"{record.id or record.kind.capitalize()}: {record.subject}, by {record.by}"
        if record.kind == "retraction":
            line += ", deleted"
        elif record.kind != "seen" and (name := record.id or record.note) and name in known:
            line += ", revised"
        elif record.build != results.build:
            line += f" (made on another build, {record.build})"
        say(line)
    say(f"New notes recorded in review.yaml: {len(records)}.")


@app.command(epilog=examples('review answer F-1a2b3c --by "Data lead" --text "Campaign 13 adds these rows."'))
def answer(finding: Finding, by: By, text: Reply, project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Reply to a finding."""
    _done(evidence_gen.review.answer(finding, by=by, text=text, project=project))
    from evidence_gen.review.journal import finding_named

    if finding_named(api.as_project(project), finding).closed:
        say("The finding stays closed. To object, use `evidence-gen review reopen`.", "yellow")


@app.command(epilog=examples('review close F-1a2b3c --by "Data lead"'))
def close(finding: Finding, by: By, text: Reply = "", project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Close a finding."""
    _done(evidence_gen.review.close(finding, by=by, text=text, project=project))


@app.command(epilog=examples('review reopen F-1a2b3c --by "CVE" --text "Campaign 13 has no such rows."'))
def reopen(finding: Finding, by: By, text: Reply, project: ProjectOption = HERE, quiet: Quiet = False) -> None:
    """Open a closed finding again."""
    _done(evidence_gen.review.reopen(finding, by=by, text=text, project=project))
