"""Figures in two dimensions: rows per cell of two parameters, and a set's features beside its reference's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count, number
from evidence_gen.project.model import Parameter
from evidence_gen.rendering.figures import labels
from evidence_gen.rendering.figures.canvas import Canvas, Drawing, Panel, Ticks, fitted, width_of
from evidence_gen.rendering.theme import GREY, INK, RED, RULE, tint
from evidence_gen.scan.features import Projection

_SHADES = 8
_WAIVED = "#dcdfe3"
_MOST_VECTOR_CELLS = 900
_FULL_WIDTH, _TALLEST, _WIDEST_LABEL = 493, 450, 130  # points
_MARGIN = 8  # steps around the points
_READOUT_GRID = 9, 6  # cells across and up, for the readout
_REFERENCE = "#8f98a3"


def heat_map(pair: PairMap, odd: Mapping[str, Parameter], width: float, least: int, most: int, accent: str) -> Drawing:
    """`most` is the count that gets the darkest shade, so that the maps of one figure compare."""
    counts, required = np.array(pair.counts), np.array(pair.required)
    uncovered = required & (counts < least)
    panel = frame(width, width / 2 + 19, pair, odd, uncovered)
    _paint(panel, pair, most, accent, uncovered)
    if counts.size <= _MOST_VECTOR_CELLS:
        middles = corners(panel, uncovered, 0.5)
        arm = min(panel.width / len(counts), panel.height / len(counts[0]), 12) / 4
        crossed = middles + arm * np.array([-1, -1, 1, 1])
        panel.canvas.segments([crossed, crossed[:, [0, 3, 2, 1]]], RED, 0.7)
        panel.canvas.segments(corners(panel, ~required, 0), GREY, 0.3)
    waived, emptiest = np.flatnonzero(~required).tolist(), int(np.where(required, counts, counts.max() + 1).argmin())
    return _with_counts(panel, pair, waived=waived, least=least, failing=int(uncovered.sum()), start=emptiest)


def marked_map(
    pair: PairMap, marked: Sequence[int], odd: Mapping[str, Parameter], width: float, accent: str
) -> Drawing:
    """With an outline round the cells at these flat places."""
    flags = np.zeros_like(pair.required)
    flags.flat[list(marked)] = True
    panel = frame(width, width / 2 + 19, pair, odd, flags)
    _paint(panel, pair, int(np.max(pair.counts)), accent)
    for axis, (wide, high) in enumerate(((0, 1), (1, 0))):
        across, up = np.nonzero(np.diff(flags, axis=axis, prepend=False, append=False))
        ends = np.column_stack([panel.x(across), panel.y(up), panel.x(across + wide), panel.y(up + high)])
        panel.canvas.segments(ends, RED, 1.1)
    axes = [labels.intervals(odd[name], edges) for name, edges in zip(pair.parameters, pair.edges, strict=True)]
    emptiest = min(marked, key=np.ravel(pair.counts).item, default=0)
    return _with_counts(panel, pair, axes=axes, marked=list(marked), start=emptiest)


def _with_counts(panel: Panel, pair: PairMap, **plot_data: Any) -> Drawing:
    box = panel.shares(panel.left, panel.right)
    return panel.canvas.finish(cells=pair.parameters, panels=[box], counts=pair.counts, **plot_data)


def compared_maps(
    pairs: Mapping[str, PairMap], odd: Mapping[str, Parameter], width: float, accent: str
) -> list[Drawing]:
    """One pair in several data sets, by name. Each map reads out all, from the cell whose shares differ most."""
    shares = [np.array(pair.counts) / max(np.sum(pair.counts), 1) for pair in pairs.values()]
    counts = [[name, pair.counts] for name, pair in pairs.items()]
    compared = {"compared": counts, "start": int(np.ptp(shares, axis=0).argmax())}
    drawings = [marked_map(pair, (), odd, width, accent) for pair in pairs.values()]
    return [replace(drawing, plot_data=drawing.plot_data | compared) for drawing in drawings]


def density(pair: PairMap, odd: Mapping[str, Parameter], width: float, most: int, accent: str) -> Drawing:
    panel = frame(width, 124, pair, odd, np.zeros_like(pair.required))
    _paint(panel, pair, most, accent)
    return panel.canvas.finish()


def scale(most: int, accent: str) -> Drawing:
    """The key to the shades."""
    canvas = Canvas(493, 18)
    canvas.text(141, 10.3, "Rows per cell", "right", INK)
    for shade in range(_SHADES):
        canvas.boxes([(150 + 28 * shade, 10, 178 + 28 * shade, 16)], _shade(shade, accent))
    bounds = {round(max(most, 2) ** (shade / _SHADES)): shade for shade in (4, 2, 6, 0, 8)}
    for bound, shade in bounds.items():
        canvas.text(150 + 28 * shade, 2, number(bound), "center")
    return canvas.finish()


def _shade(shade: int, accent: str) -> str:
    return tint(accent, 0.14 + 0.86 * shade / (_SHADES - 1))


def frame(width: float, height: float, pair: PairMap, odd: Mapping[str, Parameter], failing: Flags) -> Panel:
    """A panel of this height on a canvas of this width, and a larger one where categories need the room."""
    (first, second), (across, up) = pair.parameters, pair.edges
    columns, rows = odd[first].categories or (), odd[second].categories or ()
    left = 13 + max(_label_room(rows), 24)
    least = len(columns) * labels.LINE
    wide = width - left - 6 < max(least, width / 2)
    inner = min(_FULL_WIDTH - left - 6, max(least, 240)) if wide else width - left - 6
    upright = bool(columns) and not labels.fit_side_by_side(columns, inner)
    bottom = 16 + _label_room(columns) if upright else 22
    height = max(height, min(len(rows) * labels.LINE, _TALLEST))
    canvas = Canvas(_FULL_WIDTH if wide else width, bottom + height + 3, wide)
    panel = Panel(canvas, left, bottom, inner, height, (0, len(across) - 1), (0, len(up) - 1))
    if upright:
        ticks = labels.category_ticks(columns, inner, _WIDEST_LABEL, _worst_first(failing))
        panel.label_across_upright(ticks, _title(first, odd, inner, ticks))
    else:
        panel.label_across(labels.cell_ticks(odd[first], across, inner), _title(first, odd, inner + 24))
    if rows:
        ticks = labels.category_ticks(rows, height, _WIDEST_LABEL, _worst_first(failing.T))
    else:
        ticks = labels.cell_ticks(odd[second], up, height, left - 13)
    panel.label_up(ticks, rules=False)
    beside = max(panel.left - 6 - max((width_of(label) for _, label in ticks), default=0), 6.5)
    title = _title(second, odd, panel.height + 22, ticks)
    middle = min(panel.bottom + panel.height / 2, canvas.height - width_of(title) / 2)
    canvas.text(beside, middle, title, "center", INK, angle=90)
    return panel


def _worst_first(failing: Flags) -> list[int]:
    """The places along the first axis, by how many of their cells fail."""
    return list(np.argsort(-failing.sum(axis=1), kind="stable").tolist())


def _label_room(names: Sequence[str]) -> float:
    return min(max(map(width_of, names), default=0), _WIDEST_LABEL)


def _title(name: str, odd: Mapping[str, Parameter], room: float, ticks: Ticks = ()) -> str:
    total = len(odd[name].categories or ())
    suffix = f" ({len(ticks)} of {total:,} named)" if 0 < len(ticks) < total else labels.title("", odd[name])
    return fitted(labels.shortened(name, max(room - width_of(suffix), room / 2), odd) + suffix, room)


def corners(panel: Panel, flags: Flags, inset: float) -> Floats:
    across, up = np.nonzero(flags)
    near, far = inset, 1 - inset
    return np.column_stack([panel.x(across + near), panel.y(up + near), panel.x(across + far), panel.y(up + far)])


def _paint(panel: Panel, pair: PairMap, most: int, accent: str, uncovered: Flags | bool = False) -> None:
    counts = np.array(pair.counts)
    fine = counts.size > _MOST_VECTOR_CELLS
    colours = [*(_shade(shade, accent) for shade in range(_SHADES)), "#ffffff", _WAIVED, RED if fine else "#ffffff"]
    shades = np.minimum(np.log(np.maximum(counts, 1)) / np.log(max(most, 2)) * _SHADES, _SHADES - 1).astype(int)
    kinds = np.select([uncovered, ~np.array(pair.required), counts == 0], [_SHADES + 2, _SHADES + 1, _SHADES], shades)
    if fine:
        pixels = (to_rgba_array(colours) * 255).round().astype(np.uint8)[kinds.T]
        panel.canvas.image(pixels, panel.left, panel.bottom, panel.width, panel.height)
    else:
        for kind, colour in enumerate(colours):
            panel.canvas.boxes(corners(panel, (kinds == kind) & (colour != "#ffffff"), 0.02), colour)
    left, right, bottom, top = panel.left, panel.right, panel.bottom, panel.top
    panel.canvas.line([left, left, right, right], [bottom, top, top, bottom], GREY, 0.4)


def projection(points: Projection, name: str, other: str, accent: str) -> Drawing:
    canvas, reach = Canvas(244, 172), (-_MARGIN, Projection.STEPS + _MARGIN)
    panel = Panel(canvas, 14, 13, 222, 144, reach, reach)
    across, up = [panel.left, panel.right, panel.right, panel.left], [panel.bottom, panel.bottom, panel.top, panel.top]
    canvas.line([*across, panel.left], [*up, panel.bottom], RULE, 0.5)
    canvas.text(panel.left + panel.width / 2, 3, f"First component, {points.percents[0]}% of the variance", "center")
    canvas.text(9, panel.bottom + panel.height / 2, f"Second component, {points.percents[1]}%", "center", angle=90)
    left = panel.left
    for flat, colour, label in (
        (points.dataset, accent, fitted(name, 60)),
        (points.covered, _REFERENCE, fitted(other, 60)),
        (points.uncovered, RED, "no near neighbour"),
    ):
        x, y = np.append(panel.x(flat[0::2]), left + 2), np.append(panel.y(flat[1::2]), panel.top + 7)
        if colour == accent:
            canvas.boxes(np.column_stack([x - 0.8, y - 0.8, x + 0.8, y + 0.8]), colour)
        else:
            slant = 1.2 if colour == RED else 0
            strokes = [x - 1.2, y - slant, x + 1.2, y + slant, x - slant, y + 1.2, x + slant, y - 1.2]
            canvas.segments(np.column_stack(strokes), colour, 0.5)
        canvas.text(left + 6, panel.top + 4.7, label, colour=INK if colour == accent else GREY, bold=colour == accent)
        left += width_of(label) + 16
    return _with_readouts(points, panel, name, other)


def _with_readouts(points: Projection, panel: Panel, name: str, other: str) -> Drawing:
    """The points in each cell of a grid that holds any. The keyboard starts where most lack a neighbour."""
    edges = [np.linspace(*panel.across, cells + 1) for cells in _READOUT_GRID]
    own, covered, uncovered = (
        np.histogram2d(flat[0::2], flat[1::2], edges)[0].astype(int)
        for flat in (points.dataset, points.covered, points.uncovered)
    )
    held = np.nonzero(own + covered + uncovered)
    lefts, tops = panel.x(edges[0]), panel.y(edges[1])[1:]
    size = panel.width / _READOUT_GRID[0], panel.height / _READOUT_GRID[1]
    places, texts = [], []
    for cell in zip(*held, strict=True):
        places.append([panel.canvas.shares(lefts[cell[0]], tops[cell[1]], *size)])
        draws = (name, own[cell]), (other, covered[cell] + uncovered[cell]), ("No near neighbour", uncovered[cell])
        texts.append([f"{label}: {count(int(amount), 'draw')}" for label, amount in draws])
    return panel.canvas.finish(places=places, texts=texts, start=int(uncovered[held].argmax()))
