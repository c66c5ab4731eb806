"""A set and its reference on their first two principal components."""

from typing import Any

import numpy as np

from evidence_gen.common.wording import count
from evidence_gen.rendering.figures.canvas import GREY, INK, RED, RULE, Canvas, Drawing, Panel, fitted, width_of
from evidence_gen.scan.features import Projection

_MARGIN = 8  # steps around the points
_GRID = 9, 6  # cells across and up, for the readout
_REFERENCE = "#8f98a3"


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
    return Drawing(canvas.finish(), _readouts(points, panel, name, other))


def _readouts(points: Projection, panel: Panel, name: str, other: str) -> dict[str, Any]:
    """The points in each cell of a grid that holds any. The keyboard starts where most lack a neighbour."""
    edges = [np.linspace(*panel.across, cells + 1) for cells in _GRID]
    own, covered, uncovered = (
        np.histogram2d(flat[0::2], flat[1::2], edges)[0].astype(int)
        for flat in (points.dataset, points.covered, points.uncovered)
    )
    held = np.nonzero(own + covered + uncovered)
    lefts, tops, size = panel.x(edges[0]), panel.y(edges[1])[1:], (panel.width / _GRID[0], panel.height / _GRID[1])
    places, texts = [], []
    for cell in zip(*held, strict=True):
        places.append([panel.canvas.shares(lefts[cell[0]], tops[cell[1]], *size)])
        draws = (name, own[cell]), (other, covered[cell] + uncovered[cell]), ("No near neighbour", uncovered[cell])
        texts.append([f"{label}: {count(int(amount), 'draw')}" for label, amount in draws])
    return {"places": places, "texts": texts, "start": int(uncovered[held].argmax())}
