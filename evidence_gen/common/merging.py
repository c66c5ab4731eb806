"""Counts of consecutive rows, merged into exactly what those rows would give as one block."""

from dataclasses import is_dataclass
from typing import Any, TypeVar

T = TypeVar("T")


def merged(earlier: Any, later: Any) -> Any:
    """Numbers add up. A dict or a dataclass merges part by part, unless it has a method `merge`."""
    if earlier is None or later is None:
        return later if earlier is None else earlier
    if isinstance(earlier, dict):
        return {key: merged(part, later[key]) for key, part in earlier.items()}
    if hasattr(earlier, "merge"):
        return earlier.merge(later)
    return by_field(earlier, later) if is_dataclass(earlier) else earlier + later


def by_field(earlier: T, later: T, **settled: object) -> T:
    """Merges two dataclasses in all fields but the `settled` ones, whose values are given."""
    parts = {name: merged(part, getattr(later, name)) for name, part in vars(earlier).items() if name not in settled}
    return type(earlier)(**parts, **settled)
