"""What changed between two project files, and whether it makes a pass easier."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import hash_change, listing, number, percent
from evidence_gen.data.records import CitedFile
from evidence_gen.project.descriptions import condition, distribution, extent, overridden_keys
from evidence_gen.project.effects import Edit, edits
from evidence_gen.project.model import Overrides, Project
from evidence_gen.results.model import Change, Results
from evidence_gen.scan.measurements import Measurements

_Scope = tuple[str | None, str | None]  # a data set and a parameter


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


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """The dotted keys whose values differ."""
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from ((f"{key}.{inner}", was, now) for inner, was, now in differences(before, after))
        elif before != after:
            yield key, before, after


def project_changes(old: Results, new: Results) -> list[Change]:
    """The marks on the model's fields decide what loosens. This module only finds the words."""
    changes = list(key_changes(old.project, new.project))
    if [each.model_dump() for each in old.catalogues] != [each.model_dump() for each in new.catalogues]:
        changes.append(Change("document", f"The catalogue of objectives changed{_remapped(old, new)}.", loosens=True))
    changes += reference_changes(reference_digests(old.measurements), reference_digests(new.measurements))
    changes += lookup_changes(lookup_hashes(old.measurements), lookup_hashes(new.measurements))
    failed = (check.dataset or "" for check in old.checks if check.kind == "integrity" and check.status != "met")
    refuting = {old.project.datasets[name].checksums for name in failed}
    changes += cited_changes(cited_hashes(old.measurements.cited), cited_hashes(new.measurements.cited), refuting)
    return list(dict.fromkeys(changes))


def key_changes(old: Project, new: Project, wanted: Callable[[Edit], bool] = lambda edit: True) -> Iterator[Change]:
    """The wanted edits in words, and every change to a parameter's or a data set's own criteria."""
    for edit in filter(wanted, edits(old, new)):
        if not (edit.path[0] in ("odd", "datasets") and edit.path[2:3] == ("criteria",)):
            yield describe(edit, old, new)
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


def reference_digests(measurements: Measurements) -> dict[str, str]:
    return {name: fingerprint(file_hashes(measured)) for name, measured in measurements.reference_tables.items()}


def lookup_hashes(measurements: Measurements) -> dict[str, str]:
    return {name: file.sha256 for name, file in measurements.lookups.items()}


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return [name for name in after if name in before and before[name] != after[name]]


def lookup_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Change]:
    for name in _changed(before, after):
        hashes = hash_change(before[name], after[name])
        yield Change("files", f"The lookup {name} has changed ({hashes}).", loosens=True)


def cited_hashes(cited: Mapping[str, CitedFile]) -> dict[str, str]:
    return {path: file.sha256 for path, file in cited.items()}


def cited_changes(
    before: Mapping[str, str], after: Mapping[str, str], refuting: Container[str | None] = ()
) -> Iterator[Change]:
    """A list of checksums grows with each delivery. Its change loosens only if it was `refuting` the files."""
    for path in _changed(before, after):
        hashes = hash_change(before[path], after[path])
        yield Change("files", f"The cited file {path} has changed ({hashes}).", loosens=path in refuting)


def reference_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Change]:
    for name in _changed(before, after):
        yield Change("odd", f"The target of {name} changed: its reference data is different.", loosens=True)


def _remapped(old: Results, new: Results) -> str:
    before, after = (
        {item: answer.model_dump() for catalogue in each.catalogues for item, answer in catalogue.mapping.items()}
        for each in (old, new)
    )
    items = [item for item in {**before, **after} if before.get(item) != after.get(item)]
    return f", in what answers {listing(items, 12)}" if items else " in its wording"


def describe(edit: Edit, old: Project, new: Project) -> Change:
    match edit.path:
        case ("document", "revisions", _) if edit.before is None:
            return Change("document", f"Issue {edit.after.issue} was added to the revision record.", edit.loosens)
        case ("document" | "catalogue" | "format" | "requirement_tables", *_):
            return Change("document", _moved(".".join(edit.path), edit), edit.loosens)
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
            return Change("criteria", _moved(".".join(edit.path), edit), edit.loosens)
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
    return _moved(".".join(edit.path).removeprefix("odd."), edit)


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
