"""Axis titles and ticks for a parameter."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.wording import number
from evidence_gen.project.model import Parameter
from evidence_gen.rendering.figures.canvas import Ticks, fitted, nice_ticks, width_of


def title(name: str, parameter: Parameter) -> str:
    return f"{name} ({parameter.unit})" if parameter.unit else name


def ticks(parameter: Parameter, room: float, label_room: float | None = None) -> Ticks:
    """In the parameter's own units. `label_room` is given where the labels stand one above another."""
    low, high = parameter.bounds
    if parameter.categories:
        widest = max(map(width_of, parameter.categories))
        need = 8 if label_room else min(widest + 4, 34)
        every = math.ceil(len(parameter.categories) * need / room)
        space = label_room or room * every / len(parameter.categories) - 2
        return [(at + 0.5, fitted(name, space)) for at, name in enumerate(parameter.categories) if at % every == 0]
    need = 16 if label_room else max(width_of(number(end, 6)) for end in (low, high)) + 14
    most = max(2, min(int(room / need), 9))
    if parameter.circular and high - low == 360:
        return [(value, number(value)) for value in np.linspace(low, high, 9 if most >= 8 else 5 if most >= 4 else 3)]
    return nice_ticks(low, high, most)


def cell_ticks(parameter: Parameter, edges: Sequence[float], room: float, label_room: float | None = None) -> Ticks:
    """The same for an axis on which every cell is one unit wide."""
    widths = np.diff(edges)
    if parameter.categories or np.allclose(widths, widths[0]) or len(widths) > 30:
        return [
            (float(np.interp(at, edges, range(len(edges)))), text) for at, text in ticks(parameter, room, label_room)
        ]
    labels = [number(edge, 5) for edge in edges]
    every = math.ceil(len(widths) * (9 if label_room else max(map(width_of, labels)) + 3) / room)
    return list(enumerate(labels))[::every]
