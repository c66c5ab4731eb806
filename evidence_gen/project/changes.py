"""What changed between two project files, in words. The effects on the model's fields decide what loosens."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from evidence_gen.common.wording import listing, number, percent
from evidence_gen.project.descriptions import condition, distribution, extent, overridden_keys
from evidence_gen.project.effects import Edit, edits
from evidence_gen.project.model import Overrides, Project

_Scope = tuple[str | None, str | None]  # a data set and a parameter
TOPICS = {
    "statuses": "Statuses",
    "records": "Review records",
    "criteria": "Criteria",
    "odd": "ODD and targets",
    "files": "Data",
    "measures": "Measures",
    "document": "Document",
}


@dataclass(frozen=True)
class Change:
    topic: Literal["document", "files", "odd", "criteria", "measures", "statuses", "records"]
    text: str
    loosens: bool = False  # it can make a pass easier, so it bears on criteria being fixed beforehand
    subject: str = ""  # the check, item or objective that it is about


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value)
    if isinstance(value, list | tuple):
        return listing(map(shown, value)) or "none"
    if isinstance(value, BaseModel):
        return shown(value.model_dump(mode="json", exclude_defaults=True))
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} {shown(each)}" for key, each in value.items() if each) + ")"
    text = str(value or "")
    return f"'{text if len(text) < 120 else text[:119] + '…'}'" if text else "none"


def key_changes(old: Project, new: Project, wanted: Callable[[Edit], bool] = lambda edit: True) -> Iterator[Change]:
    """The wanted edits in words, and every change to a parameter's or a data set's own criteria."""
    for edit in filter(wanted, edits(old, new)):
        if not (edit.path[0] in ("odd", "datasets") and edit.path[2:3] == ("criteria",)):
            yield _describe(edit, old, new)
    yield from _override_changes(old, new)


def _override_changes(old: Project, new: Project) -> Iterator[Change]:
    """An override that comes or goes is compared with the value that it replaces, or that takes its place."""
    for name, dataset in new.datasets.items():
        before = old.datasets[name].criteria if name in old.datasets else None
        scopes = [((name if name in old.datasets else None, None), (name, None))]
        yield from _own_criteria(f"the data set {name}", before, dataset.criteria, old, new, scopes)
    sets = [None, *(name for name in new.datasets if name in old.datasets)]
    for name, parameter in new.odd.items():
        known = name if name in old.odd else None
        scopes_in_sets = [((dataset, known), (dataset, name)) for dataset in sets]
        earlier = old.odd[name].criteria if known else None
        yield from _own_criteria(name, earlier, parameter.criteria, old, new, scopes_in_sets)


def _own_criteria(
    holder: str,
    before: Overrides | None,
    after: Overrides | None,
    old: Project,
    new: Project,
    scopes: Sequence[tuple[_Scope, _Scope]],
) -> Iterator[Change]:
    """A parameter's override may tighten one set's criterion and loosen another's. Then it loosens."""
    if before == after:
        return
    moved = [edit for was, now in scopes for edit in edits(old.criteria_for(*was), new.criteria_for(*now))]
    keys_before, keys_after = list(overridden_keys(before)), list(overridden_keys(after))
    for key in dict.fromkeys(keys_before + keys_after):
        own = sorted((edit for edit in moved if edit.path[: len(key)] == key), key=lambda edit: not edit.loosens)
        what = f"The criterion {'.'.join(own[0].path if own else key)} of {holder}"
        if own:
            verb = "was loosened" if own[0].loosens else "was tightened"
            yield Change("criteria", _moved(what, own[0], verb), own[0].loosens)
        elif (key in keys_before) != (key in keys_after):
            yield Change("criteria", f"{what} was {'set' if key in keys_after else 'removed'}, to the same effect.")


def _describe(edit: Edit, old: Project, new: Project) -> Change:
    match edit.path:
        case ("document", "revisions", _) if edit.before is None:
            return Change("document", f"Issue {edit.after.issue} was added to the revision record.", edit.loosens)
        case ("document" | "catalogue" | "format" | "requirement_tables", *_):
            return Change("document", _moved(edit.key, edit), edit.loosens)
        case ("criteria", *keys):
            verb = "was loosened" if edit.loosens else "was tightened"
            return Change("criteria", _moved(f"The criterion {'.'.join(keys)}", edit, verb), edit.loosens)
        case ("requirements", name):
            text = f"The requirement {name} was {'added' if edit.after else 'removed'}"
            return Change("criteria", f"{text}: “{(edit.after or edit.before).text}”", edit.loosens)
        case ("requirements", name, "rule" | "text" as key):
            return Change("criteria", _rewritten(f"The {key} of {name}", edit), edit.loosens)
        case ("requirements", name, key):
            return Change("criteria", _moved(f"Requirement {name}: {key}", edit), edit.loosens)
        case ("datasets", name):
            return Change("files", f"The data set {name} was {'added' if edit.after else 'removed'}.", edit.loosens)
        case ("datasets", name, "where"):
            return Change("files", _rewritten(f"The filter of {name}", edit), edit.loosens)
        case ("high_dimensional",) | ("high_dimensional", "reference"):
            what = "The discriminator’s reference" if edit.path[1:] else "The discriminator"
            return Change("criteria", f"{what} was {'added' if edit.after else 'removed'}.", edit.loosens)
        case ("high_dimensional", *_):
            return Change("criteria", _moved(edit.key, edit), edit.loosens)
        case ("derived", name):
            return Change("odd", _rewritten(f"The derived column {name}", edit), edit.loosens)
        case ("datasets", name, *keys):
            return Change("files", _moved(f"Data set {name}: {'.'.join(keys)}", edit), edit.loosens)
    return Change("odd", _of_odd(edit, old, new), edit.loosens)


def _of_odd(edit: Edit, old: Project, new: Project) -> str:
    match edit.path:
        case ("exclusions", _) if edit.after:
            return f"A new exclusion takes out the region where {condition(edit.after, new.odd)}."
        case ("exclusions", _):
            return f"The exclusion where {condition(edit.before, old.odd)} was removed."
        case ("exclusions", _, key):
            return _moved(f"The {key} of an exclusion", edit)
        case ("odd", name) if edit.after:
            return f"{name} was added to the ODD: {extent(edit.after)}."
        case ("odd", name):
            return f"{name} was removed from the ODD."
        case ("odd", name, "range" | "categories" | "value" | "tolerance"):
            return f"The ODD of {name} changed: it was {extent(old.odd[name])}, and is {extent(new.odd[name])}."
        case ("odd", name, "target", *_) if edit.effect.aspect in ("definition", "target"):
            was, now = (distribution(each.odd[name].target, each.odd[name].unit) for each in (old, new))
            if was != now:
                return f"The target of {name} changed from {was} to {now}."
    return _moved(edit.key.removeprefix("odd."), edit)


def _rewritten(what: str, edit: Edit) -> str:
    """An expression is printed whole, since the change may lie anywhere in it."""
    if edit.before and edit.after:
        return f"{what} changed from “{edit.before}” to “{edit.after}”."
    return f"{what} was {'added' if edit.after else 'removed'}: “{edit.after or edit.before}”."


def _moved(what: str, edit: Edit, verb: str = "changed") -> str:
    was, now = (
        percent(value) if edit.effect.is_share and value is not None else shown(value)
        for value in (edit.before, edit.after)
    )
    return f"{what} {verb} from {was} to {now}."
