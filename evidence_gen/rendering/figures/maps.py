"""Rows per cell of two parameters: completeness heat maps, and the density (the paper's Figure 3)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import to_rgba_array

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import number
from evidence_gen.project.model import Parameter
from evidence_gen.rendering.figures import labels
from evidence_gen.rendering.figures.canvas import GREY, INK, RED, Canvas, Drawing, Panel, fitted, tint, width_of

_SHADES = 8
_WAIVED = "#dcdfe3"
_MOST_VECTOR_CELLS = 900


def heat_map(pair: PairMap, odd: Mapping[str, Parameter], width: float, least: int, most: int, accent: str) -> Drawing:
    """`most` is the count that gets the darkest shade, so that the maps of one figure compare."""
    panel = _frame(Canvas(width, width / 2 + 44), (37, 22, width - 43, width / 2 + 19), pair, odd)
    counts, required = np.array(pair.counts), np.array(pair.required)
    uncovered = required & (counts < least)
    _paint(panel, pair, most, accent, uncovered)
    if counts.size <= _MOST_VECTOR_CELLS:
        middles = _corners(panel, uncovered, 0.5)
        crossed = middles + min(panel.width / len(counts), panel.height / len(counts[0]), 12) / 4 * np.array(
            [-1, -1, 1, 1]
        )
        panel.canvas.segments([crossed, crossed[:, [0, 3, 2, 1]]], RED, 0.7)
        panel.canvas.segments(_corners(panel, ~required, 0), GREY, 0.3)
    plot_data = {
        "cells": pair.parameters,
        "panels": [panel.shares(panel.left, panel.right)],
        "counts": pair.counts,
        "waived": np.flatnonzero(~required).tolist(),
        "least": least,
        "start": int(np.where(required, counts, counts.max() + 1).argmin()),
    }
    return Drawing(panel.canvas.finish(), plot_data)


def marked_map(
    pair: PairMap, marked: Sequence[int], odd: Mapping[str, Parameter], width: float, accent: str
) -> Drawing:
    """With an outline round the cells at these flat places."""
    panel = _frame(Canvas(width, width / 2 + 44), (37, 22, width - 43, width / 2 + 19), pair, odd)
    flags = np.zeros_like(pair.required)
    _paint(panel, pair, int(np.max(pair.counts)), accent, flags)
    flags.flat[list(marked)] = True
    for axis, (wide, high) in enumerate(((0, 1), (1, 0))):
        across, up = np.nonzero(np.diff(flags, axis=axis, prepend=False, append=False))
        ends = np.column_stack([panel.x(across), panel.y(up), panel.x(across + wide), panel.y(up + high)])
        panel.canvas.segments(ends, RED, 1.1)
    return Drawing(panel.canvas.finish())


def density(pair: PairMap, odd: Mapping[str, Parameter], width: float, most: int, accent: str) -> Drawing:
    panel = _frame(Canvas(width, 150), (38, 22, width - 46, 124), pair, odd)
    _paint(panel, pair, most, accent, np.zeros_like(pair.required))
    return Drawing(panel.canvas.finish())


def scale(most: int, accent: str) -> Drawing:
    """The key to the shades."""
    canvas = Canvas(493, 18)
    canvas.text(141, 10.3, "Rows per cell", "right", INK)
    for shade in range(_SHADES):
        canvas.boxes([(150 + 28 * shade, 10, 178 + 28 * shade, 16)], _shade(shade, accent))
    bounds = {round(max(most, 2) ** (shade / _SHADES)): shade for shade in (4, 2, 6, 0, 8)}
    for bound, shade in bounds.items():
        canvas.text(150 + 28 * shade, 2, number(bound), "center")
    return Drawing(canvas.finish())


def _shade(shade: int, accent: str) -> str:
    return tint(accent, 0.14 + 0.86 * shade / (_SHADES - 1))


def _frame(
    canvas: Canvas, place: tuple[float, float, float, float], pair: PairMap, odd: Mapping[str, Parameter]
) -> Panel:
    (first, second), (across, up) = pair.parameters, pair.edges
    panel = Panel(canvas, *place, (0, len(across) - 1), (0, len(up) - 1))
    panel.label_across(labels.cell_ticks(odd[first], across, panel.width), labels.title(first, odd[first]))
    ticks = labels.cell_ticks(odd[second], up, panel.height, panel.left - 13)
    panel.label_up(ticks, rules=False)
    beside = max(panel.left - 6 - max((width_of(label) for _, label in ticks), default=0), 6.5)
    title = fitted(labels.title(second, odd[second]), panel.height + 22)
    canvas.text(
        beside,
        min(panel.bottom + panel.height / 2, canvas.height - width_of(title) / 2),
        title,
        "center",
        INK,
        angle=90,
    )
    return panel


def _corners(panel: Panel, flags: Flags, inset: float) -> Floats:
    across, up = np.nonzero(flags)
    return np.column_stack(
        [panel.x(across + inset), panel.y(up + inset), panel.x(across + 1 - inset), panel.y(up + 1 - inset)]
    )


def _paint(panel: Panel, pair: PairMap, most: int, accent: str, uncovered: Flags) -> None:
    counts = np.array(pair.counts)
    fine = counts.size > _MOST_VECTOR_CELLS
    colours = [*(_shade(shade, accent) for shade in range(_SHADES)), "#ffffff", _WAIVED, RED if fine else "#ffffff"]
    shades = np.minimum(np.log(np.maximum(counts, 1)) / np.log(max(most, 2)) * _SHADES, _SHADES - 1).astype(int)
    kinds = np.select([uncovered, ~np.array(pair.required), counts == 0], [_SHADES + 2, _SHADES + 1, _SHADES], shades)
    if fine:
        pixels = (to_rgba_array(colours) * 255).round().astype(np.uint8)[kinds.T]
        panel.canvas.image(pixels, panel.left, panel.bottom, panel.width, panel.height)
    for kind, colour in enumerate([] if fine else colours):
        panel.canvas.boxes(_corners(panel, (kinds == kind) & (colour != "#ffffff"), 0.02), colour)
    left, right, bottom, top = panel.left, panel.right, panel.bottom, panel.top
    panel.canvas.line([left, left, right, right], [bottom, top, top, bottom], GREY, 0.4)
