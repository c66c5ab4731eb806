"""From what was typed to the checks, items, regions and dates that a record is about."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from pydantic import ValidationError

from evidence_gen.checks.shared.parts import region_fault
from evidence_gen.common.serialising import adapter
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.model import Date, Project
from evidence_gen.results.model import Results

TypedRegion = str | Mapping[str, Sequence[str | float] | str]
"""Such as "h=80..100,weather=rain,snow", or {"h": [80, 100], "weather": ["rain", "snow"]}."""

TypedDate = datetime.date | str | None
_REGION_FORM = "Write it as h=80..100, weather=rain,snow, or both with a comma between."


def refuse(cause: str, remedy: str) -> ProjectError:
    return ProjectError(Problem(cause, remedy))


def named(typed: str, names: Collection[str]) -> str | None:
    """DM-08(a) may be typed as DM-08.a or dm-08/a, which need no quotes in a shell."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text)).casefold()

    def dotted(text: str) -> str:
        return text.replace("(", ".").removesuffix(")")

    spellings = (str,) if is_pattern(typed) else (str, dotted, bare)
    for spelling in spellings:  # the closest spelling that names just one wins
        matches = [name for name in names if spelling(name) == spelling(typed)]
        if len(matches) == 1:
            return matches[0]
    return None


def is_pattern(typed: str) -> bool:
    return "*" in typed or "?" in typed


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """Only * and ? are wildcards, since a parameter's name may hold brackets."""
    return [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]


def gaps_named(results: Results, typed: Sequence[str]) -> list[str]:
    """A pattern takes only the gaps that are still open, so it replaces no deviation that closes its check."""
    open_gaps = [check.id for check in results.checks if check.is_gap]
    chosen: list[str] = []
    for name in typed:
        if name in results.check and results.check[name].status == "met":
            cause = f"{name} is met, so there is nothing to deviate from"
            raise refuse(cause, "`evidence-gen review list` shows the gaps.")
        found = [name] if name in results.check else matching(name, open_gaps)
        if not found and is_pattern(name):
            raise refuse(f"'{name}' matches no open gap", "`evidence-gen review list` shows the gaps.")
        if not found:
            raise refuse(f"'{name}' is not a check", suggest(name, open_gaps or results.check))
        chosen += found
    if not chosen:
        raise refuse("no check is named", "`evidence-gen review list` shows the gaps.")
    return list(dict.fromkeys(chosen))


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


def as_date(typed: TypedDate) -> datetime.date | None:
    if typed is None:
        return None
    try:
        date: datetime.date = adapter(Date).validate_python(typed)
    except ValidationError:
        raise refuse(f"'{typed}' is not a date", "Write it as year-month-day, such as 2027-01-02.") from None
    return date
