"""A distribution over categories whose names do not fit under a histogram: one row for each, in up to three columns."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.arrays import Floats
from evidence_gen.rendering.figures import labels
from evidence_gen.rendering.figures.canvas import Canvas, Drawing, Panel, fitted, nice_ticks, width_of
from evidence_gen.rendering.theme import INK, RED, RULE, tint

_WIDTH = 493
_ROW = 8.5
_BOTTOM, _TOP = 22, 13
_SHORT_COLUMN, _LONGEST_COLUMN = 24, 66  # rows
_MOST_COLUMNS = 3
_LEAST_BARS = 85  # points of a column that its labels leave free
_WIDEST_LABEL = 200
_TERMS = 62  # the width of each panel of contributions
EARLIER = "#b35c00"


def category_rows(
    names: Sequence[str], result: ParameterResult, earlier: Floats | None, accent: str, title: str, worst: int
) -> Drawing:
    """Where not all fit, those that fail the bin gate come first, and then those furthest from their target."""
    counts = np.array(result.counts, float)
    expected = np.array(result.target or np.zeros(len(names))) * counts.sum()
    failing = {at for gap in result.gaps if gap.kind != "under-sampled" for at in range(gap.first, gap.last + 1)}
    label_room = min(max(map(width_of, names)), _WIDEST_LABEL)
    fitting = min(int(_WIDTH / (label_room + _LEAST_BARS)), _MOST_COLUMNS)
    columns = min(math.ceil(len(names) / _SHORT_COLUMN), fitting)
    ranked = sorted(range(len(names)), key=lambda at: (at not in failing, -abs(counts[at] - expected[at])))
    shown = sorted(ranked[: columns * _LONGEST_COLUMN])
    texts = labels.distinct([names[at] for at in shown], label_room)
    rows = math.ceil(len(shown) / columns)
    canvas = Canvas(_WIDTH, _BOTTOM + rows * _ROW + _TOP)
    terms = {"To KL (nats)": result.kl_terms, "To χ²": result.chi2_terms} if columns == 1 and result.kl_terms else {}
    width = _WIDTH / columns
    bars = width - label_room - 16 - len(terms) * (_TERMS + 10)
    highest = max(counts.max(), expected.max(), 0 if earlier is None else earlier.max(), 1) * 1.04
    places = []
    for column in range(columns):
        own = shown[column * rows : (column + 1) * rows]
        panel = Panel(canvas, column * width + label_room + 8, _BOTTOM, bars, rows * _ROW, (0, highest), (rows, 0))
        for row, at in enumerate(own):
            top, bottom = panel.y([row, row + 1]).tolist()
            if at in failing:
                canvas.boxes([(panel.left, bottom, panel.right, top)], tint(RED, 0.16))
                canvas.segments([(panel.right, bottom, panel.right, top)], RED, 1.6)
            colour = RED if at in failing else INK
            canvas.text(panel.left - 4, bottom + 2, texts[column * rows + row], "right", colour)
            places.append([canvas.shares(column * width, top, width, _ROW)])
        _bars(panel, counts[own], tint(accent, 0.62))
        if expected.any():
            _marks(panel, expected[own], INK)
        if earlier is not None:
            with canvas.optional():
                _marks(panel, earlier[own], EARLIER, (2, 1))
        panel.label_across(nice_ticks(0, highest, max(int(bars / 45), 2), whole=True))
        panel.heading("Rows per category")
    for at, (heading, values) in enumerate(terms.items()):
        left = _WIDTH - (len(terms) - at) * (_TERMS + 10) + 4
        _contributions(canvas, left, np.array(values)[shown], heading, accent)
    if len(shown) < len(names):
        title += f": the worst {len(shown):,} of {len(names):,} categories. gaps.csv lists every gap"
    canvas.text(_WIDTH / 2, 3, fitted(title, _WIDTH), "center", INK)
    return canvas.finish(shown=shown, places=places, start=shown.index(worst) if worst in shown else 0)


def _bars(panel: Panel, values: Floats, fill: str) -> None:
    rows = np.arange(len(values))
    corners = [panel.x(np.zeros(len(values))), panel.y(rows + 0.88), panel.x(values), panel.y(rows + 0.12)]
    panel.canvas.boxes(np.column_stack(corners), fill)
    panel.canvas.line(panel.x([0, 0]), [panel.bottom, panel.top], RULE, 0.4)


def _marks(panel: Panel, values: Floats, colour: str, dashes: Sequence[float] = ()) -> None:
    rows, across = np.arange(len(values)), panel.x(values)
    panel.canvas.segments(np.column_stack([across, panel.y(rows), across, panel.y(rows + 1)]), colour, 0.9, dashes)


def _contributions(canvas: Canvas, left: float, terms: Floats, heading: str, accent: str) -> None:
    low, high = min(terms.min(), 0), max(terms.max(), 1e-6) * 1.05
    panel = Panel(canvas, left, _BOTTOM, _TERMS, len(terms) * _ROW, (low, high), (len(terms), 0))
    _bars(panel, terms, tint(accent, 0.85))
    panel.label_across(nice_ticks(low, high, 2) if terms.any() else [(0, "0")])
    panel.heading(heading)
