"""What a change to each key of the project file does. The cache key, the fingerprints and `diff` follow from this.

A field says so with an `Effect` in its annotation. One that says nothing moves the counts, is part of what records are
bound to, and loosens whichever way it changes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evidence_gen.project.fields import Model

Aspect = Literal[
    "definition", "criterion", "override", "reason", "assumption", "identity", "reading", "target", "quality", "wording"
]
"""What a key states. A review record is bound to the aspects that its evidence rests on, and never to `wording`.

No record is bound to `reading` either. A file that is read differently gives other counts, and those are bound.
"""

Direction = Callable[[Any, Any], bool]
"""Whether the change from one value to another can make a pass easier. None stands for an absent key or entry."""


def either_way(before: Any, after: Any) -> bool:
    return True


def never(before: Any, after: Any) -> bool:
    return False


def if_added(before: Any, after: Any) -> bool:
    return before is None


def if_removed(before: Any, after: Any) -> bool:
    return after is None


def unless_added(before: Any, after: Any) -> bool:
    """For a key that adds a check or a fact: setting it cannot make a pass easier, but changing it can."""
    return bool(before)


def if_higher(before: Any, after: Any) -> bool:
    """Values that cannot be compared count as higher, such as a number and a default that depends on other keys."""
    comparable = isinstance(before, int | float) and isinstance(after, int | float)
    return not comparable or bool(after > before)


def if_higher_or_removed(before: Any, after: Any) -> bool:
    return before is not None and if_higher(before, after)


def if_lower(before: Any, after: Any) -> bool:
    return if_higher(after, before)


def if_later_in(choices: Sequence[str]) -> Direction:
    return lambda before, after: before is None or after is None or choices.index(after) > choices.index(before)


@dataclass(frozen=True)
class Effect:
    """On a field that holds models, such as `datasets`, `loosens` is about adding or removing a whole entry."""

    aspect: Aspect = "definition"
    moves_counts: bool = True
    loosens: Direction = either_way
    is_share: bool = False  # it is printed as a percentage


def criterion(loosens: Direction, *, moves_counts: bool = False, is_share: bool = False) -> Effect:
    return Effect("criterion", moves_counts, loosens, is_share)


WORDING = Effect("wording", moves_counts=False, loosens=never)
REASON = Effect("reason", moves_counts=False, loosens=never)
AFTER_COUNTING = Effect(moves_counts=False)
CRITERION = criterion(either_way)
COUNTED = criterion(either_way, moves_counts=True)  # a criterion that the scan counts by
AT_LEAST, AT_MOST = criterion(if_lower), criterion(if_higher)
MINIMUM = criterion(if_lower, moves_counts=True)  # the fewest bins, cells or draws
CHECKS = criterion(if_removed, moves_counts=True)  # entries that each add a check


def effect_of(field: FieldInfo) -> Effect:
    return next((mark for mark in field.metadata if isinstance(mark, Effect)), Effect())


def stated(value: Any, wanted: Callable[[Effect], bool], without: Sequence[str] = ()) -> Any:
    """The wanted keys of a model, at any depth, as plain values.

    Keys at their default are left out, so that a key that a later version adds changes no digest. A model that
    stands in place of None or a number, as `min_per_bin: {power: 80%}` does, is kept even if all its keys are left out.
    """
    if isinstance(value, Mapping):
        return {key: stated(each, wanted, without) for key, each in value.items()}
    if isinstance(value, tuple):
        return [stated(each, wanted, without) for each in value]
    if not isinstance(value, BaseModel):
        return value
    keys = {}
    for name, field in type(value).model_fields.items():
        if name not in without and wanted(effect_of(field)) and getattr(value, name) != field.default:
            keys[name] = stated(getattr(value, name), wanted, without)
            only_holds_keys = isinstance(field.default, BaseModel) or effect_of(field).aspect in ("target", "override")
            if keys[name] == {} and only_holds_keys:
                del keys[name]
    return keys


def stated_as(model: Any, *aspects: Aspect, without: Sequence[str] = ()) -> Any:
    return stated(model, lambda effect: effect.aspect in aspects, without)


@dataclass(frozen=True)
class Edit:
    """One key or entry that differs between two projects, or between any two trees of values."""

    path: tuple[str, ...]
    before: Any
    after: Any
    effect: Effect

    @property
    def key(self) -> str:
        """Such as "criteria.tiers.high" or "checks[independence].status"."""
        return ".".join(self.path).replace(".[", "[")

    @property
    def loosens(self) -> bool:
        return self.effect.loosens(self.before, self.after)


def edits(before: Any, after: Any, path: tuple[str, ...] = (), effect: Effect | None = None) -> Iterator[Edit]:
    """Each place at which two trees differ. They may hold models, mappings, and the lists of parsed JSON."""
    if isinstance(before, BaseModel) and type(before) is type(after):
        for name, field in type(before).model_fields.items():
            yield from edits(getattr(before, name), getattr(after, name), (*path, name), effect_of(field))
        return
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after) and before != after:
        for at, (first, second) in enumerate(zip(before, after, strict=True)):
            label = first.get("id", at) if isinstance(first, dict) else at
            yield from edits(first, second, (*path, f"[{label}]"), effect)
        return
    old, new = _entries(before), _entries(after)
    if old is not None and new is not None:
        for key in old | new:
            yield from edits(old.get(key), new.get(key), (*path, key), effect)
    elif before != after:
        yield Edit(path, before, after, effect or Effect())


def _entries(value: Any) -> dict[str, Any] | None:
    """A mapping, or a list of models by what tells them apart. None for a single value or a list of values."""
    if isinstance(value, dict):
        return value
    if not isinstance(value, tuple) or not all(isinstance(each, Model) for each in value):
        return None
    entries: dict[str, Any] = {}
    for place, entry in enumerate(value, 1):
        key = entry.entry_key or str(place)
        entries[f"{key} ({place})" if key in entries else key] = entry
    return entries
