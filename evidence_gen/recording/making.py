"""From what was typed to a review record, or to the reason why it would not count."""

import datetime
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from evidence_gen.api import Location, as_path
from evidence_gen.checks.shared.parts import region_fault
from evidence_gen.common import Progress
from evidence_gen.common.serialising import adapter
from evidence_gen.common.wording import STUB_BYTES, holds_nothing, is_placeholder
from evidence_gen.data.documents import cited_files
from evidence_gen.errors import DataError, Problem, ProjectError, suggest
from evidence_gen.project.model import Date, Document, Project
from evidence_gen.project.paths import without_absolute_paths
from evidence_gen.project_scan import scan_project
from evidence_gen.recording.evidence import evidence_of
from evidence_gen.results.model import Results
from evidence_gen.review.freezes import snapshot
from evidence_gen.review.notes import traced_notes
from evidence_gen.review.records import (
    CLOSING,
    TEXT_OPTIONAL,
    Frozen,
    Record,
    RecordKind,
    Review,
    TracedRecord,
    append,
    declared_files,
    file_hash,
    load_review,
)
from evidence_gen.review.validity import apply_review, expiry
from evidence_gen.trace.matrix import Item

TypedRegion = str | Mapping[str, Sequence[str | float] | str]
"""Such as "h=80..100,weather=rain,snow", or {"h": [80, 100], "weather": ["rain", "snow"]}."""

TypedDate = datetime.date | str | None
Terms = dict[str, Any]
"""Keys of a record, such as who makes it and until when it counts."""

_SEE_GAPS = "`evidence-gen review list` shows the gaps."
_REGION_FORM = "Write it as h=80..100, weather=rain,snow, or both with a comma between."


def refuse(cause: str, remedy: str) -> ProjectError:
    return ProjectError(Problem(cause, remedy))


def add(project: Project, *records: Record) -> Record:
    """Returns the first, with its id."""
    return append(project, records)[0]


def signed(
    by: str, date: TypedDate = None, approver: str = "", expires_issue: str | int = "", expires_date: TypedDate = None
) -> Terms:
    if not by.strip():
        raise refuse("a record needs the name of who makes it", "Give `--by NAME`.")
    return {
        "date": _as_date(date) or datetime.date.today(),
        "by": by.strip(),
        "approver": approver,
        "expires_issue": str(expires_issue),
        "expires_date": _as_date(expires_date),
    }


def _record(kind: RecordKind, subject: str, text: str, terms: Terms) -> Record:
    if not text.strip() and kind not in TEXT_OPTIONAL and not (kind == "declaration" and terms.get("file")):
        raise refuse(f"a {kind} record needs its text", "Give the reason or the statement.")
    stated = {"kind": kind, "subject": subject, "text": text} | terms
    return Record.model_validate({key: value for key, value in stated.items() if value})


def _bound_record(results: Results, kind: RecordKind, subject: str, text: str, terms: Terms) -> Record:
    """A record on the evidence in `results`."""
    for what, typed in (("name", terms["by"]), ("approver", terms["approver"]), ("reason or statement", text)):
        if typed.strip() and is_placeholder(typed):
            raise refuse(f"'{typed.strip()}' is a placeholder", f"Give the {what} in full: people will sign this.")
    judged = results.check.get(subject) or results.item.get(subject)
    binding = {"fingerprint": judged and judged.fingerprint, "evidence": evidence_of(results, subject)}
    return _record(kind, subject, text, terms | binding)


def cited(project: Project, location: Location | None) -> Terms:
    """A record's `file` and `sha256`."""
    if location is None:
        return {}
    file = as_path(location)
    path = file if file.exists() else project.folder / file
    if (digest := file_hash(path)) is None:
        raise DataError(Problem("cannot be read", "Name the file that holds the evidence.", str(file)))
    with path.open("rb") as stream:
        if holds_nothing(stream.read(STUB_BYTES)):
            raise DataError(Problem("is empty or a placeholder", "Name the file that holds the evidence.", str(file)))
    return {"file": Path(os.path.relpath(path.resolve(), project.folder.resolve())).as_posix(), "sha256": digest}


def _trial(results: Results, records: Sequence[Record], folder: Path) -> tuple[TracedRecord, ...]:
    """What the next build would make of these records, after those that the results hold."""
    review = Review(records=(*results.review.records, *records))
    _, traced = apply_review(results.evidence, review, declared_files(review, folder))
    return traced


def _expired_from_the_start(record: Record, document: Document) -> str:
    """Why a new record would not count, or nothing. A draft may still get its issue and date, so it passes here."""
    if record.expires_date and record.date and record.expires_date <= record.date:
        return f"It expires on {record.expires_date}, and is made on {record.date}."
    unjudged: dict[str, object] = {} if document.issue else {"expires_issue": ""}
    unjudged |= {} if document.date else {"expires_date": None}
    return expiry(record.model_copy(update=unjudged), document)


def deviations(project: Project, results: Results, checks: Sequence[str], reason: str, terms: Terms) -> list[Record]:
    """One for each check."""
    if terms["id"] is not None:
        _check_id(terms["id"], results)
    records = [_bound_record(results, "deviation", check, reason, terms) for check in _gaps_named(results, checks)]
    if expired := _expired_from_the_start(records[0], project.document):
        raise refuse(f"this deviation would not count. {expired.removesuffix('.')}", "Give a later expiry.")
    if terms["only"]:
        _check_regions(project, results, records)
    return records


def _check_id(name: str, results: Results) -> None:
    if not name or name != name.strip() or not name.isprintable() or _is_pattern(name):
        raise refuse(f"'{name}' is not a usable id", "Use printable characters, without *, ? or a space at either end.")
    findings = [record.id for record in results.review.records if record.kind == "finding"]
    if name in (*results.check, *results.item, *findings):
        raise refuse(f"'{name}' is the id of a check, an item or a finding", "Choose another, or leave `--id` out.")


def _check_regions(project: Project, results: Results, records: Sequence[Record]) -> None:
    lasting = [record.model_copy(update={"expires_issue": "", "expires_date": None}) for record in records]
    for traced in _trial(results, lasting, project.folder):
        check = traced.record.subject
        if traced.record in lasting and traced.stale:
            raise refuse(f"the gap of {check} does not lie in single bins or cells", "Leave `--only` out.")
        if traced.record in lasting and not traced.parts_covered:
            remedy = "A bin or cell must lie wholly inside. gaps.csv and uncovered-cells.csv give their edges."
            raise refuse(f"the regions cover no part of the gap of {check}", remedy)


def _open_item(results: Results, typed: str) -> Item:
    if (name := _named(typed, results.item)) is None:
        raise refuse(f"'{typed}' is not an item", suggest(typed, results.item))
    links = results.item[name].links
    if not any(link.takes_record for link in links):
        if any(link.basis == "items" and link.status == "open" for link in links):
            raise refuse(f"{name} waits for requirements", "State them under `requirements`, or declare their items.")
        if not any(link.check for link in links):
            raise refuse(f"{name} is answered by the project file", "It needs no record.")
        cause = f"{name} is computed, so it takes no declaration"
        raise refuse(cause, "Only data, or `evidence-gen review deviate CHECK`, closes a computed gap.")
    return results.item[name]


def on_item(results: Results, kind: RecordKind, item: str, text: str, terms: Terms) -> Record:
    return _bound_record(results, kind, _open_item(results, item).id, text, terms)


def _names_of(records: Iterable[Record]) -> list[str]:
    """A record can be named by its subject or by its id."""
    return list(dict.fromkeys(name for record in records for name in (record.subject, record.id) if name))


def withdrawal(project: Project, subject: str, reason: str, terms: Terms) -> Record:
    records = [record for record in load_review(project.folder).records if record.kind in CLOSING]
    known = _names_of(records)
    if (name := _named(subject, known)) is None:
        raise refuse(f"there is no record on '{subject}'", suggest(subject, known))
    return _record("withdrawal", name, reason, terms)


def stale_named(results: Results, typed: Sequence[str]) -> list[TracedRecord]:
    """By check, item, deviation's id or pattern, in the order of the dossier."""
    stale = results.stale_records
    known = _names_of(traced.record for traced in stale)
    chosen: set[str] = set()
    for each in typed:
        found = [name] if (name := _named(each, known)) else _matching(each, known)
        if not found:
            raise refuse(f"'{each}' names no stale record", suggest(each, known) if known else "No record is stale.")
        chosen.update(found)
    return [traced for traced in stale if chosen & {traced.record.subject, traced.record.id}]


def renew(project: Project, results: Results, typed: Sequence[str], terms: Terms) -> list[Record]:
    """Refuses them all if one would not count, and names each that would not."""
    records = [_renewed(project, results, traced.record, terms) for traced in stale_named(results, typed)]
    expired = [(record, _expired_from_the_start(record, project.document)) for record in records]
    _refuse_any(expired, "Give `--expires-issue` or `--expires-date` to extend it, or leave it out.")
    tried = _trial(results, records, project.folder)
    stale = [(traced.record, traced.stale) for traced in tried if traced.record in records]
    _refuse_any(stale, "Leave these out, and withdraw them or record them anew.")
    return append(project, records)


def _refuse_any(faults: Sequence[tuple[Record, str]], remedy: str) -> None:
    if found := " ".join(f"{record.subject}: {fault}" for record, fault in faults if fault):
        raise refuse(f"nothing was renewed. {found.removesuffix('.')}", remedy)


def _renewed(project: Project, results: Results, old: Record, terms: Terms) -> Record:
    """The approver saw other evidence, so theirs is the one term that is not carried over."""
    sha256 = file_hash(project.folder / old.file) if old.file else None
    kept: Terms = {"id": old.id, "only": old.only, "file": old.file, "sha256": sha256, "renewal": True}
    for key in ("expires_issue", "expires_date"):
        if old.kind != "deviation" or not terms[key]:
            kept[key] = getattr(old, key)
    return _bound_record(results, old.kind, old.subject, old.text, terms | kept)


def freeze(project: Project, text: str, terms: Terms) -> Record:
    """A freeze comes before the results, so no data set is read: only references, lookups and cited files."""
    stated = without_absolute_paths(project).model_dump(exclude_unset=True, exclude={"document"})
    stated["criteria"] = project.criteria.model_dump()  # the defaults too, which a later version may change
    frozen = Frozen(project=Project.model_validate(stated), references={}, lookups={})
    if project.reference_tables or project.lookups:
        without_sets = project.model_copy(update={"datasets": {}, "requirements": ()})
        frozen = snapshot(frozen.project, scan_project(without_sets, Progress(), cache=True))
    hashes = {path: file.sha256 for path, file in cited_files(project, skip_absent=True).items()}
    return _record("freeze", "criteria", text, terms | {"frozen": frozen.model_copy(update={"cited": hashes})})


def finding_named(project: Project, name: str) -> TracedRecord:
    notes = traced_notes(load_review(project.folder))
    findings = {traced.record.id: traced for traced in notes if traced.record.id}
    for own, traced in findings.items():
        if own.casefold() == name.casefold():
            return traced
    raise refuse(f"there is no finding '{name}'", suggest(name, findings))


def reply(project: Project, kind: Literal["answer", "closure", "reopening"], name: str, by: str, text: str) -> Record:
    finding = finding_named(project, name)
    name = finding.record.id or name
    if kind == "closure" and finding.state == "open" and finding.record.by != by.strip() and not text.strip():
        raise refuse(f"{name} has no answer yet", "Answer it first, or give `--text`.")
    if kind == "reopening" and not finding.closed:
        raise refuse(f"{name} is not closed", "`evidence-gen review answer` adds to it.")
    return add(project, _record(kind, name, text, signed(by)))


def _named(typed: str, names: Collection[str]) -> str | None:
    """DM-08(a) may be typed as DM-08.a or dm-08/a, which need no quotes in a shell."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text)).casefold()

    def dotted(text: str) -> str:
        return text.replace("(", ".").removesuffix(")")

    if _is_pattern(typed):
        return typed if typed in names else None
    for spelling in (str, dotted, bare):  # the closest spelling that names just one wins
        matches = [name for name in names if spelling(name) == spelling(typed)]
        if len(matches) == 1:
            return matches[0]
    return None


def _is_pattern(typed: str) -> bool:
    return "*" in typed or "?" in typed


def _matching(pattern: str, names: Collection[str]) -> list[str]:
    """Only * and ? are wildcards, since a parameter's name may hold brackets."""
    return [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]


def _gaps_named(results: Results, typed: Sequence[str]) -> list[str]:
    """A pattern takes only the gaps that are still open, so it replaces no deviation that closes its check."""
    open_gaps = [check.id for check in results.checks if check.is_gap]
    chosen: list[str] = []
    for name in typed:
        if name in results.check and results.check[name].status == "met":
            raise refuse(f"{name} is met, so there is nothing to deviate from", _SEE_GAPS)
        found = [name] if name in results.check else _matching(name, open_gaps)
        if not found and _is_pattern(name):
            raise refuse(f"'{name}' matches no open gap", _SEE_GAPS)
        if not found:
            raise refuse(f"'{name}' is not a check", suggest(name, open_gaps or results.check))
        chosen += found
    if not chosen:
        raise refuse("no check is named", _SEE_GAPS)
    return list(dict.fromkeys(chosen))


def regions(typed: Sequence[TypedRegion], project: Project) -> list[dict[str, tuple[str, ...]]]:
    if isinstance(typed, str):
        typed = [typed]
    return [_region(each, project) for each in typed]


def _region(typed: TypedRegion, project: Project) -> dict[str, tuple[str, ...]]:
    conditions = _conditions(typed, project) if isinstance(typed, str) else typed
    found = {name: (each,) if isinstance(each, str) else tuple(map(str, each)) for name, each in conditions.items()}
    if fault := region_fault(found, project.odd):
        raise refuse(f"'{typed}' is no region of the ODD: {fault}", _REGION_FORM)
    return found


def _conditions(typed: str, project: Project) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    name = ""
    for part in typed.split(","):
        key, equals, value = (text.strip() for text in part.partition("="))
        if equals and key not in conditions:
            name = key
        elif equals or not name:
            raise refuse(f"'{typed}' is no region: it must name each of its parameters once", _REGION_FORM)
        else:
            value = key
        has_categories = name in project.odd and project.odd[name].categories
        conditions.setdefault(name, []).extend([value] if has_categories else map(str.strip, value.split("..")))
    return conditions


def _as_date(typed: TypedDate) -> datetime.date | None:
    if typed is None:
        return None
    try:
        date: datetime.date = adapter(Date).validate_python(typed)
    except ValidationError:
        raise refuse(f"'{typed}' is not a date", "Write it as year-month-day, such as 2027-01-02.") from None
    return date
