"""From what was typed to what it names: gaps, items, records, findings and regions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from evidence_gen.checks.shared.parts import region_fault
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.model import Project
from evidence_gen.results.model import Results
from evidence_gen.review.notes import traced_notes
from evidence_gen.review.records import Record, TracedRecord, load_review

TypedRegion = str | Mapping[str, Sequence[str | float] | str]
"""Such as "h=80..100,weather=rain,snow", or {"h": [80, 100], "weather": ["rain", "snow"]}."""

_REGION_FORM = "Write it as h=80..100, weather=rain,snow, or both with a comma between."


def refuse(cause: str, remedy: str) -> ProjectError:
    return ProjectError(Problem(cause, remedy))


def named(typed: str, names: Collection[str], what: str) -> str:
    """DM-08(a) may be typed as DM-08.a or dm-08/a, which need no quotes in a shell. `what` is for the error."""
    matches = [typed] if typed in names else [name for name in names if _bare(name) == _bare(typed)]
    if len(matches) != 1 or (is_pattern(typed) and typed not in names):
        raise refuse(f"'{typed}' is not {what}", suggest(typed, names))
    return matches[0]


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def is_pattern(typed: str) -> bool:
    return "*" in typed or "?" in typed


def _matching(pattern: str, names: Collection[str], what: str) -> list[str]:
    """Only * and ? are wildcards, since a parameter's name may hold brackets."""
    if found := [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]:
        return found
    raise refuse(f"'{pattern}' matches no {what}", suggest(pattern, names))


def gaps_named(results: Results, typed: Sequence[str]) -> list[str]:
    """A pattern takes only the gaps that are still open, so it replaces no deviation that closes its check."""
    open_gaps = [check.id for check in results.checks if check.is_gap]
    chosen: list[str] = []
    for name in typed:
        if name in results.check and results.check[name].status == "met":
            raise refuse(f"{name} is met, so there is nothing to deviate from", "`review list` shows the gaps.")
        chosen += [name] if name in results.check else _matching(name, open_gaps, "open gap")
    return list(dict.fromkeys(chosen))


def consequences(results: Results, gaps: Collection[str]) -> list[str]:
    """The other open gaps that wait for one of these, and for no gap that would stay open."""
    staying = {check.id for check in results.gaps} - set(gaps)
    waiting = (check for check in results.gaps if check.id in staying and set(check.waits_for) & set(gaps))
    return [check.id for check in waiting if staying.isdisjoint(check.waits_for)]


def open_item(results: Results, typed: str) -> str:
    name = named(typed, results.item, "an item")
    links = results.item[name].links
    if any(link.takes_record for link in links):
        return name
    if any(link.basis == "items" and link.status == "open" for link in links):
        raise refuse(f"{name} waits for requirements", "State them under `requirements`, or declare their items.")
    cause = f"{name} is computed or answered by the project file, so it takes no such record"
    raise refuse(cause, "Only data, or `evidence-gen review deviate CHECK`, closes a computed gap.")


def names_of(records: Iterable[Record]) -> list[str]:
    """A record can be named by its subject or by its id."""
    return list(dict.fromkeys(name for record in records for name in (record.subject, record.id) if name))


def stale_named(results: Results, typed: Sequence[str]) -> list[TracedRecord]:
    """By check, item, deviation's id or pattern, in the order of the dossier."""
    known = names_of(traced.record for traced in results.stale_records)
    chosen: list[str] = []
    for name in typed:
        if is_pattern(name) and name not in known:
            chosen += _matching(name, known, "stale record")
        else:
            chosen.append(named(name, known, "a stale record"))
    return [traced for traced in results.stale_records if traced.record.subject in chosen or traced.record.id in chosen]


def finding_named(project: Project, typed: str) -> TracedRecord:
    findings = {traced.record.id: traced for traced in traced_notes(load_review(project.folder)) if traced.record.id}
    return findings[named(typed, findings, "a finding")]


def region(typed: TypedRegion, project: Project) -> dict[str, tuple[str, ...]]:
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
