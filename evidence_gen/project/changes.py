"""What changed between two project files, in words. The effects on the model's fields decide what loosens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel

from evidence_gen.common.wording import listing, number, percent
from evidence_gen.project.descriptions import condition, distribution, extent, overridden_keys
from evidence_gen.project.effects import Edit, criterion, edits, if_higher, if_lower
from evidence_gen.project.model import Project

Topic = Literal["document", "files", "odd", "criteria", "measures", "statuses", "records"]
TOPICS = {
    "statuses": "Statuses",
    "records": "Review records",
    "criteria": "Criteria",
    "odd": "ODD and targets",
    "files": "Data",
    "measures": "Measures",
    "document": "Document",
}
_TOPIC_OF_KEY: dict[str, Topic] = {  # every other key of the project file is about the ODD
    "datasets": "files",
    **dict.fromkeys(("criteria", "requirements", "high_dimensional", "performance"), "criteria"),
    **dict.fromkeys(("document", "catalogue", "format", "requirement_tables"), "document"),
}


@dataclass(frozen=True)
class Change:
    topic: Topic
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
        if edit.path[::2] == ("performance", "per_cell") and edit.before is not None:  # it follows the other limit
            edit = replace(edit, effect=criterion(if_higher if new.performance[edit.path[1]].sign > 0 else if_lower))
        if not (edit.path[0] in ("odd", "datasets") and edit.path[2:3] == ("criteria",)):
            yield Change(_TOPIC_OF_KEY.get(edit.path[0], "odd"), _describe(edit, old, new), edit.loosens)
    for name in new.datasets:
        yield from _own_criteria(old, new, "datasets", name)
    for name in new.odd:
        yield from _own_criteria(old, new, "odd", name)


def _own_criteria(old: Project, new: Project, section: str, name: str) -> Iterator[Change]:
    """An override that comes or goes is compared with the value that it replaces, or that takes its place.

    A parameter's override may tighten one set's criterion and loosen another's. Then it loosens.
    """
    before, after = (getattr(getattr(each, section).get(name), "criteria", None) for each in (old, new))
    if before == after:
        return
    known = name if name in getattr(old, section) else None
    if section == "odd":
        sets = [None, *(dataset for dataset in new.datasets if dataset in old.datasets)]
        holder, pairs = name, [(old.criteria_for(each, known), new.criteria_for(each, name)) for each in sets]
    else:
        holder, pairs = f"the data set {name}", [(old.criteria_for(known), new.criteria_for(name))]
    moved = [edit for was, now in pairs for edit in edits(was, now)]
    keys_before, keys_after = list(overridden_keys(before)), list(overridden_keys(after))
    for key in dict.fromkeys(keys_before + keys_after):
        own = sorted((edit for edit in moved if edit.path[: len(key)] == key), key=lambda edit: not edit.loosens)
        what = f"The criterion {'.'.join(own[0].path if own else key)} of {holder}"
        if own:
            yield Change("criteria", _moved(what, own[0], is_criterion=True), own[0].loosens)
        elif (key in keys_before) != (key in keys_after):
            yield Change("criteria", f"{what} was {'set' if key in keys_after else 'removed'}, to the same effect.")


def _describe(edit: Edit, old: Project, new: Project) -> str:
    came_or_went = "was added" if edit.after else "was removed"
    match edit.path:
        case ("document", "revisions", _) if edit.before is None:
            return f"Issue {edit.after.issue} was added to the revision record."
        case ("criteria", *keys):
            return _moved(f"The criterion {'.'.join(keys)}", edit, is_criterion=True)
        case ("requirements", name):
            return f"The requirement {name} {came_or_went}: “{(edit.after or edit.before).text}”"
        case ("requirements" | "datasets" | "performance", name, "rule" | "text" | "where" | "value" | "when" as key):
            return _rewritten(f"The {'filter' if key == 'where' else key} of {name}", edit)
        case ("performance", name):
            return f"The limit on the model's {name} {came_or_went}."
        case ("performance", name, "at_most" | "at_least" | "per_cell" as key):
            return _moved(f"The limit {key} on the model's {name}", edit, is_criterion=True)
        case ("derived", name):
            return _rewritten(f"The derived column {name}", edit)
        case ("datasets", name):
            return f"The data set {name} {came_or_went}."
        case ("datasets", name, *keys):
            return _moved(f"Data set {name}: {'.'.join(keys)}", edit)
        case ("exclusions", _):
            where = condition(edit.after, new.odd) if edit.after else condition(edit.before, old.odd)
            return f"The exclusion where {where} {came_or_went}."
        case ("exclusions", _, key):
            return _moved(f"The {key} of an exclusion", edit)
        case ("odd", name):
            return f"The parameter {name} ({extent(edit.after or edit.before)}) {came_or_went}."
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


def _moved(what: str, edit: Edit, is_criterion: bool = False) -> str:
    verb = "changed"
    if is_criterion:
        verb = "was loosened" if edit.loosens else "was tightened"
    was, now = (
        percent(value) if edit.effect.is_share and value is not None else shown(value)
        for value in (edit.before, edit.after)
    )
    return f"{what} {verb} from {was} to {now}."
