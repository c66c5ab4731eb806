"""What changed between two project files, and whether it makes a pass easier."""

from collections.abc import Iterator, Mapping
from typing import Any

from evidence_gen.common.wording import listing, number, percent
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.categories import fold
from evidence_gen.project.descriptions import condition, distribution, extent
from evidence_gen.project.model import Parameter, Project
from evidence_gen.stats.measures import RATINGS
from evidence_gen.trace.results import Change, Results

_TIERS = ("high", "medium", "low")
_LOOSER_IF_HIGHER = ("max_missing", "max_outside")


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value)
    if isinstance(value, list | tuple):
        return listing(map(shown, value)) or "none"
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} {shown(each)}" for key, each in value.items() if each) + ")"
    return f"'{value if len(value) < 120 else value[:119] + '…'}'" if value else "none"


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """The dotted keys whose values differ."""
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from ((f"{key}.{inner}", was, now) for inner, was, now in differences(before, after))
        elif before != after:
            yield key, before, after


def _moved(what: str, before: Any, after: Any) -> str:
    return f"{what} changed from {shown(before)} to {shown(after)}."


def project_changes(old: Results, new: Results) -> Iterator[Change]:
    for key, before, after in differences(*(each.project.document.model_dump(mode="json") for each in (old, new))):
        yield Change("document", _moved(f"document.{key}", before, after))
    if [each.model_dump() for each in old.catalogues] != [each.model_dump() for each in new.catalogues]:
        yield Change("document", f"The catalogue of objectives changed{_remapped(old, new)}.", loosens=True)
    yield from _odd(old, new)
    yield from _exclusions(old.project, new.project)
    yield from _criteria(old, new)
    yield from _datasets(old.project, new.project)


def _remapped(old: Results, new: Results) -> str:
    before, after = (
        {item: answer.model_dump() for catalogue in each.catalogues for item, answer in catalogue.mapping.items()}
        for each in (old, new)
    )
    items = [item for item in {**before, **after} if before.get(item) != after.get(item)]
    return f", in what answers {listing(items, 12)}" if items else " in its wording"


def _odd(old: Results, new: Results) -> Iterator[Change]:
    before, after = Domain.of(old.project).axes, Domain.of(new.project).axes
    for name, axis in {**before, **after}.items():
        if name not in after:
            yield Change("odd", f"{name} was removed from the ODD.", loosens=True)
        elif name not in before:
            yield Change("odd", f"{name} was added to the ODD: {extent(axis.parameter)}.")
        else:
            yield from _extent(name, before[name].parameter, axis.parameter)
            yield from _partitions(before[name], axis)
            yield from _attributes(name, before[name].parameter, axis.parameter)
            yield from _target(name, old, new)


def _extent(name: str, old: Parameter, new: Parameter) -> Iterator[Change]:
    if (old.kind, old.bounds, old.categories) == (new.kind, new.bounds, new.categories):
        return
    if old.categories and new.categories:
        narrowed = bool(set(map(fold, old.categories)) - set(map(fold, new.categories)))
    else:
        narrowed = old.kind != new.kind or new.bounds[0] > old.bounds[0] or new.bounds[1] < old.bounds[1]
    verb = "narrowed" if narrowed else "changed" if old.categories else "widened"
    # Widening counts too: it takes in rows that were outside, and moves the bins.
    yield Change("odd", f"The ODD of {name} was {verb}: it was {extent(old)}, and is {extent(new)}.", loosens=True)


def _partitions(old: Axis, new: Axis) -> Iterator[Change]:
    if not (old.ordered and new.ordered):
        return
    for what, before, after in (("bins", old.bins, new.bins), ("completeness cells", old.cells, new.cells)):
        coarser = len(after) < len(before)
        if len(before) != len(after):
            verb = "became coarser" if coarser else "became finer"
            widest = [float((p.edges[1:] - p.edges[:-1]).max()) for p in (before, after)]
            loosens = coarser or widest[1] > widest[0] * (1 + 1e-9)
            yield Change("odd", f"The {what} of {new.name} {verb}: from {len(before):,} to {len(after):,}.", loosens)
        elif old.parameter.bounds == new.parameter.bounds and (before.edges != after.edges).any():
            yield Change("odd", f"The edges of the {what} of {new.name} moved.", loosens=True)


def _attributes(name: str, old: Parameter, new: Parameter) -> Iterator[Change]:
    keys = {"description", "unit", "resolution", "circular", "tier", "confirmed"}
    for key, before, after in differences(old.model_dump(include=keys), new.model_dump(include=keys)):
        if key == "tier":
            lowered = _TIERS.index(after) > _TIERS.index(before)
            yield Change(
                "odd", f"The tier of {name} was {'lowered' if lowered else 'raised'} from {before} to {after}.", lowered
            )
        else:
            loosens = key in ("unit", "circular") or (key == "resolution" and (after or 0) > (before or 0))
            yield Change("odd", _moved(f"{name}: {key}", before, after), loosens)


def _target(name: str, old: Results, new: Results) -> Iterator[Change]:
    before, after = (each.project.odd[name] for each in (old, new))
    reasons = {"source", "rationale", "reference"}
    shapes = [each.target and each.target.model_dump(exclude=reasons) for each in (before, after)]
    if shapes[0] != shapes[1]:
        was, now = (distribution(each.target, each.unit) for each in (before, after))
        detail = f"from {was} to {now}" if was != now else f"in its details; it is {now}"
        yield Change("odd", f"The target of {name} changed {detail}.", loosens=True)
    references = [each.measurements.references.get(name) for each in (old, new)]
    if len({tuple(file.sha256 for file in each.files) for each in references if each}) > 1:
        yield Change("odd", f"The target of {name} changed: its reference data is different.", loosens=True)
    if before.target and after.target:
        for key, *values in differences(
            before.target.model_dump(include=reasons), after.target.model_dump(include=reasons)
        ):
            yield Change("odd", _moved(f"The {key} of the target of {name}", *values))


def _exclusions(old: Project, new: Project) -> Iterator[Change]:
    before, after = ({condition(each, p.odd): each.rationale for each in p.exclusions} for p in (old, new))
    for where in {**before, **after}:
        if where not in before:
            yield Change("odd", f"A new exclusion takes out the region where {where}.", loosens=True)
        elif where not in after:
            yield Change("odd", f"The exclusion where {where} was removed.")
        elif before[where] != after[where]:
            yield Change("odd", _moved(f"The rationale of the exclusion where {where}", before[where], after[where]))


def _criteria(old: Results, new: Results) -> Iterator[Change]:
    applied = [each.project.criteria.model_dump() | {"min_per_bin": each.min_per_bin} for each in (old, new)]
    for key, before, after in differences(*applied):
        if key.startswith("tiers"):
            loosens = RATINGS.index(after) > RATINGS.index(before)
        elif key == "scope":
            loosens = after == "parameter"
        else:
            loosens = (after > before) == (key in _LOOSER_IF_HIGHER)
        verb = "loosened" if loosens else "tightened"
        was, now = map(percent if key in (*_LOOSER_IF_HIGHER, "min_share") else shown, (before, after))
        yield Change("criteria", f"The criterion {key} was {verb} from {was} to {now}.", loosens)


def _datasets(old: Project, new: Project) -> Iterator[Change]:
    for name in {**old.datasets, **new.datasets}:
        if name not in new.datasets:
            yield Change("files", f"The data set {name} was removed.", loosens=True)
        elif name not in old.datasets:
            yield Change("files", f"The data set {name} was added.")
        else:
            sides = [p.datasets[name].model_dump(mode="json") | {"role": p.role(name)} for p in (old, new)]
            for key, before, after in differences(*sides):
                loosens = key.split(".")[0] in ("role", "id", "group", "numbering", "columns") or key == "csv.missing"
                yield Change("files", _moved(f"Data set {name}: {key}", before, after), loosens)
