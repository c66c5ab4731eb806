"""Axis titles and ticks for a parameter."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from evidence_gen.common.wording import number
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Parameter
from evidence_gen.rendering.figures.canvas import Ticks, fitted, nice_ticks, width_of

LINE = 7.5  # points from one label to the next, where they stand one above another
_WORD_START = re.compile(r"(?<=[_ .-])|(?<=[a-z])(?=[A-Z])")


def shortened(name: str, room: float, among: Iterable[str]) -> str:
    """Words are left out from the middle, but never the last one that tells the name from another."""
    if width_of(name) <= room:
        return name
    words = _WORD_START.split(name)
    others = [own for own in map(_word_set, among) if not _word_set(name) <= own]
    for at in sorted(range(len(words)), key=lambda at: abs(at - len(words) / 2))[:-1]:
        fewer = [*words[:at], "… ", *words[at + 1 :]]
        if not any(map(_word_set("".join(fewer)).issubset, others)):
            words, name = fewer, re.sub(r"[_ .-]?(… )+", "…", "".join(fewer))
        if width_of(name) <= room:
            break
    return fitted(name, room)


@lru_cache(2048)  # each name is compared with every other
def _word_set(name: str) -> set[str]:
    return {word.rstrip("_ .-…") for word in _WORD_START.split(name)} - {""}


def distinct(names: Sequence[str], room: float) -> list[str]:
    """Each name within the room. If any two would be cut alike, all are numbered."""
    cut = [shortened(name, room, names) for name in names]
    if len(set(cut)) == len(cut):
        return cut
    return [f"{at}: " + fitted(name, room - width_of(f"{at}: ")) for at, name in enumerate(names, 1)]


def fit_side_by_side(names: Sequence[str], room: float) -> bool:
    return len(names) * (max(map(width_of, names)) + 2) <= room


def category_ticks(names: Sequence[str], room: float, label_room: float, first: Sequence[int] = ()) -> Ticks:
    """Labels one above another. Where not all have a line, those of `first` get theirs before the others."""
    apart = math.ceil(len(names) * LINE / room - 1e-9)
    chosen: set[int] = set()
    for at in (*first, *range(len(names))):
        if chosen.isdisjoint(range(at - apart + 1, at + apart)):
            chosen.add(at)
    ordered = sorted(chosen)
    return list(zip([at + 0.5 for at in ordered], distinct([names[at] for at in ordered], label_room), strict=True))


def intervals(parameter: Parameter, edges: Sequence[float]) -> dict[str, object]:
    """An axis as the page's script takes it."""
    return {"edges": edges, "labels": [span(parameter, edges, at, at) for at in range(len(edges) - 1)]}


def title(name: str, parameter: Parameter) -> str:
    return f"{name} ({parameter.unit})" if parameter.unit else name


def ticks(parameter: Parameter, room: float, label_room: float | None = None) -> Ticks:
    """In the parameter's own units. `label_room` is given where the labels stand one above another."""
    low, high = parameter.bounds
    if names := parameter.categories:
        if label_room:
            return category_ticks(names, room, label_room)
        every = math.ceil(len(names) * min(max(map(width_of, names)) + 2, 34) / room)
        cut = distinct(names[::every], room * every / len(names) - 2)
        return [(at * every + 0.5, label) for at, label in enumerate(cut)]
    need = 16 if label_room else max(width_of(number(end, 6)) for end in (low, high)) + 14
    most = max(2, min(int(room / need), 9))
    if parameter.circular and high - low == 360:
        return [(value, number(value)) for value in np.linspace(low, high, 9 if most >= 8 else 5 if most >= 4 else 3)]
    return nice_ticks(low, high, most)


def cell_ticks(parameter: Parameter, edges: Sequence[float], room: float, label_room: float | None = None) -> Ticks:
    """The same for an axis on which every cell is one unit wide."""
    widths = np.diff(edges)
    if parameter.categories or np.allclose(widths, widths[0]) or len(widths) > 30:
        in_units = ticks(parameter, room, label_room)
        return [(float(np.interp(at, edges, range(len(edges)))), text) for at, text in in_units]
    labels = [number(edge, 5) for edge in edges]
    every = math.ceil(len(widths) * (9 if label_room else max(map(width_of, labels)) + 3) / room)
    return list(enumerate(labels))[::every]
