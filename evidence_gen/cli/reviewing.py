"""The `review` commands. Their options are the keywords of the functions in `recording/`."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from evidence_gen import api, recording
from evidence_gen.cli.options import HERE, Quiet, examples
from evidence_gen.cli.report import show_gaps, show_objectives
from evidence_gen.cli.terminal import STYLES, progress_bar, say
from evidence_gen.common.wording import count, listing
from evidence_gen.project.model import Project
from evidence_gen.recording.naming import finding_named, stale_named
from evidence_gen.results.model import Results
from evidence_gen.results.record_evidence import before_and_after
from evidence_gen.review.notes import note_key
from evidence_gen.review.records import Record, TracedRecord, declared_files, load_review
from evidence_gen.review.validity import apply_review

app = typer.Typer(rich_markup_mode=None)
ProjectOption = Annotated[Path, typer.Option("--project", metavar="PROJECT", help="The project file, or its folder.")]


def _option(name: str, metavar: str, help: str, kind: Any = str, default: str | bool = True) -> Any:
    return Annotated[kind, typer.Option(name, metavar=metavar, help=help, show_default=default)]


_OPTIONS = {
    "item": Annotated[str, typer.Argument(metavar="ITEM", help="Such as DM-08.a or 'DM-08(a)'.")],
    "subject": Annotated[str, typer.Argument(metavar="SUBJECT", help="A check, an item or a deviation's id.")],
    "finding": Annotated[str, typer.Argument(metavar="FINDING", help="Its id, as `review list` prints it.")],
    "by": _option("--by", "NAME", "Who makes this record."),
    "reason": _option("--reason", "TEXT", "Why."),
    "statement": _option("--statement", "TEXT", "The evidence, or where it is."),
    "text": _option("--text", "TEXT", "What you have to say, in your own words."),
    "only": _option(
        "--only", "REGION", "Cover only the bins or cells in this region. May be repeated.", list[str], False
    ),
    "with_consequences": Annotated[
        bool, typer.Option("--with-consequences", help="Also cover the checks that only wait for these.")
    ],
    "id": _option("--id", "ID", "Your own id for it.", default="the next DEV-n"),
    "date": _option("--date", "DATE", "The record's date, as 2027-01-02.", default="today"),
    "approver": _option("--approver", "NAME", "Who has approved it."),
    "file": _option("--file", "FILE", "A document, whose hash is recorded.", Path),
    "expires_issue": _option("--expires-issue", "ISSUE", "The first issue in which it no longer counts."),
    "expires_date": _option("--expires-date", "DATE", "The first document date on which it no longer counts."),
    "same_document": Annotated[
        bool, typer.Option("--same-document", help="Take them in although they seem to be on another document.")
    ],
    "project": ProjectOption,
}


def _command(function: Callable[..., object], *lines: str) -> Callable[[Callable[..., None]], None]:
    """Registers a command whose `**options` are the parameters of `function`. Its first example gives its name."""

    def register(command: Callable[..., None]) -> None:
        parameters = dict(signature(command).parameters)
        del parameters["options"]
        has_arguments = bool(parameters)
        for name, each in signature(function).parameters.items():
            if name in _OPTIONS and (each.kind is each.KEYWORD_ONLY or not has_arguments):
                parameters.setdefault(name, each.replace(annotation=_OPTIONS[name]))
        parameters["quiet"] = Parameter("quiet", Parameter.KEYWORD_ONLY, default=False, annotation=Quiet)

        def run(quiet: bool, project: Path, **options: Any) -> None:
            command(project=api.load_project(project), **options)

        run.__signature__ = Signature(list(parameters.values()))  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
        epilog = examples(*(f"review {line}" for line in lines))
        app.command(lines[0].split()[0], help=command.__doc__ or function.__doc__, epilog=epilog)(run)

    return register


def _assess(project: Project | Path) -> Results:
    with progress_bar() as progress:
        return api.assess(project, progress=progress)


def _plain_command(function: Callable[..., Record], example: str) -> None:
    """Registers a command that only adds the function's record. The function's docstring is its help."""

    @_command(function, example)
    def command(**options: Any) -> None:
        record = function(**options)
        say(f"Recorded in review.yaml: {record.kind} on {record.subject}. The next build shows it.")
        if record.kind == "answer" and finding_named(options["project"], record.subject).closed:
            say("The finding stays closed. To object, use `evidence-gen review reopen`.", "yellow")
        if record.kind == "closure" and not finding_named(options["project"], record.subject).closed:
            say("The finding is not closed, since another reviewer still objects.", "yellow")


def _show_stale(traced: TracedRecord) -> None:
    record = traced.record
    say(f"{record.subject}: {'expired' if traced.expired else 'stale'} {record.title} {record.terms}", "bold")
    say(f"  {traced.stale}")


def _show_evidence(results: Results, traced: TracedRecord) -> None:
    record = traced.record
    _show_stale(traced)
    say(f"  It says: {record.text or record.file}")
    lines = before_and_after(results, record)
    for key, then, now in lines:
        if then != now:
            say(f"  {key}\n    before: {then or 'not recorded'}\n    now:    {now or 'none'}")
        elif key == "finding":
            say(f"  finding, as before: {now}")
    if not record.evidence:
        say("  The record does not hold the evidence as it was. `evidence-gen diff` compares two builds.")
    elif not traced.expired and all(then == now for _, then, now in lines):
        say("  The figures that the record holds are the same. `evidence-gen diff` shows finer changes.")
    say()


def _show_deviation(results: Results, added: Record, folder: Path) -> None:
    """What the deviation does to each of its checks in the next build."""
    review = load_review(folder)
    reviewed, records = apply_review(results.evidence, review, declared_files(review, folder))
    for traced in records:
        check = results.check.get(traced.record.subject)
        if check and (traced.record.id, traced.record.text) == (added.id, added.text):
            say(f"{check.id}: {reviewed.standing.get(check.id, check.status)}", "bold")
            if traced.stale:
                say(f"  It does not count. {traced.stale}", "yellow")
                continue
            say(f"  Accepting, on the data as it is now: {check.finding}")
            if traced.covers:
                say(f"  Only {traced.covers}.")
            if left := reviewed.left.get(check.id):
                say(f"  Still a gap in {left}.", "yellow")


@app.command("list", epilog=examples("review list"))
def list_(project: ProjectOption = HERE) -> None:
    """Show what is still to close. That is gaps, open items, stale records and open findings."""
    results = _assess(project)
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
                say(f"  {traced.act(reply)} by {reply.by} ({reply.dates or 'undated'}). {reply.text}")
        elif traced.stale and record.kind not in ("seen", "finding"):
            _show_stale(traced)
    say()
    show_objectives(results)


@_command(
    recording.deviate,
    'deviate representativeness/test/h --by "Data lead" --reason "Covered by flight test."',
    'deviate "representativeness/*/h" --by "Data lead" --reason "Flights follow." --expires-issue 2',
    'deviate sampling/test --with-consequences --by "Data lead" --reason "No more flights exist."',
    'deviate completeness/test --only h=80..100,weather=snow --by "Data lead" --reason "Not flown."',
)
def deviate(
    checks: Annotated[
        list[str], typer.Argument(metavar="CHECK...", help="Ids, or patterns such as 'representativeness/*/h'.")
    ],
    **options: Any,
) -> None:
    """Accept gaps, with a justification. They count as deviations, never as met."""
    results = _assess(options["project"])
    record = recording.deviate(*checks, results=results, **options)
    _show_deviation(results, record, options["project"].folder)
    say(f"Recorded in review.yaml: {record.title}. The next build shows it.")


@_command(recording.renew, "renew", 'renew DEV-2 DM-07-4.a "representativeness/*" --by "Data lead"')
def renew(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SUBJECT...]", help="Checks, items, deviations' ids or patterns. None only shows."),
    ] = None,
    by: Annotated[str, typer.Option("--by", metavar="NAME", help="Who renews them.")] = "",
    **options: Any,
) -> None:
    """Renew the stale records that you name. Shows each one's evidence before and now."""
    results = _assess(options["project"])
    stale = stale_named(results, subjects) if subjects else results.stale_records
    for traced in stale:
        _show_evidence(results, traced)
    if not subjects:
        how = "Nothing was renewed. Where the reason still holds: `evidence-gen review renew SUBJECT... --by NAME`."
        say(how if stale else "No record is stale.")
        return
    records = recording.renew(*subjects, by=by, results=results, **options)
    if not options["approver"] and (approved := [traced.record.subject for traced in stale if traced.record.approver]):
        say(f"The earlier approval is not carried over for {listing(approved)}.", "yellow")
    say(f"Renewed in review.yaml: {count(len(records), 'record')}. The next build shows that.")


@_command(recording.freeze, 'freeze --by "Data lead" --text "Agreed at the planning review."')
def freeze(**options: Any) -> None:
    """Record the ODD and the criteria with a date. Later dossiers list every change since."""
    record = recording.freeze(**options)
    say(f"Recorded in review.yaml: the ODD and the criteria, frozen {record.terms}.")
    say("The tool cannot prove that date. Put review.yaml under configuration control now.")


@_command(recording.import_notes, "import VCAS-DQ-001-notes-CVE.json")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The notes that a reviewer saved from dossier.html.")],
    **options: Any,
) -> None:
    """Take in a reviewer's findings, replies and marks. A revised file supersedes the earlier one."""
    results = _assess(options["project"])
    records = recording.import_notes(file, results=results, **options)
    known = {record.note for record in results.review.records} | {record.id for record in results.review.records}
    for record in records:
        line = f"{record.id or record.kind.capitalize()}: {record.subject}, by {record.by}"
        if any(each.note == note_key(record) and each.revision > record.revision for each in results.review.records):
            line += ", an earlier version"
        elif record.kind == "retraction":
            line += ", deleted"
        elif record.kind != "seen" and (name := record.id or record.note) and name in known:
            line += ", revised"
        elif record.build != results.build:
            line += f" (made on another build, {record.build})"
        say(line)
    say(f"New notes recorded in review.yaml: {len(records)}.")


_plain_command(recording.declare, 'declare DA-04.c --by "Data lead" --statement "See section 3." --file plan.pdf')
_plain_command(recording.not_applicable, 'not-applicable DM-07-2.e --by "Data lead" --reason "There are no images."')
_plain_command(recording.withdraw, 'withdraw representativeness/test/h --by "Data lead"')
_plain_command(recording.answer, 'answer F-1a2b3c --by "Data lead" --text "Campaign 13 adds these rows."')
_plain_command(recording.close, 'close F-1a2b3c --by "Data lead"')
_plain_command(recording.reopen, 'reopen F-1a2b3c --by "CVE" --text "Campaign 13 has no such rows."')
