"""One parameter against its target: its histogram, the bins' contributions, the sweep (the paper's Figures 4 to 6)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import number, percent
from evidence_gen.project.model import Parameter
from evidence_gen.rendering.figures import labels
from evidence_gen.rendering.figures.canvas import Canvas, Drawing, Panel, fitted, nice_ticks, width_of
from evidence_gen.rendering.theme import GREY, INK, RED, RULE, WASH, tint
from evidence_gen.results.model import Earlier
from evidence_gen.stats.measures import SIGNIFICANCE, Sweep

_WIDTH = 493
_ROW = 8.5
_BOTTOM, _TOP = 22, 13
_SHORT_COLUMN, _LONGEST_COLUMN = 24, 66  # rows
_MOST_COLUMNS = 3
_LEAST_BARS = 85  # points of a column that its labels leave free
_WIDEST_LABEL = 200
_TERMS = 62  # the width of each panel of contributions
EARLIER = "#b35c00"
_MARGIN = 0.085  # of the range, either side, for the shares beyond it
_NARROWEST = 0.1  # of an even share of the range; a narrower bin could not be seen to scale
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DASHES = ((), (4, 1.5), (1, 1.3), (5, 1.5, 1, 1.5), (2.5, 2.5))
MOST_SETS = len(_DASHES)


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


class Histogram:
    """Bins are drawn to scale, unless some are so narrow that all are given the same width."""

    def __init__(
        self, name: str, parameter: Parameter, result: ParameterResult, earlier: Earlier | None, accent: str
    ) -> None:
        self.name, self.parameter, self.result, self.earlier, self.accent = name, parameter, result, earlier, accent
        widths = np.diff(result.edges)
        self.to_scale = bool(widths.min() >= _NARROWEST * widths.mean())
        self.edges = np.array(result.edges) if self.to_scale else np.arange(len(result.edges), dtype=float)
        self.bounded, self.before = not (parameter.categories or parameter.circular), self._before()

    def with_contributions(self, rows: int | None) -> Drawing:
        canvas, result = Canvas(_WIDTH, 108), self.result
        width, names = 288 if result.kl_terms else 450, self.parameter.categories
        if names and not labels.fit_side_by_side(names, width):
            earlier = self.before[1] if self.before else None
            drawing = category_rows(names, result, earlier, self.accent, self.name, self._worst_bin())
            return replace(drawing, plot_data=self._values() | drawing.plot_data)
        panels = [self._counts(canvas, width, 75)]
        if self.before:
            with canvas.optional():
                self._earlier_outline(panels[0])
        if result.below is not None and rows and self.bounded:
            self._beyond(panels[0], result.below / rows, (result.above or 0) / rows)
        if result.kl_terms and result.chi2_terms:
            panels.append(self._terms(canvas, 67, result.kl_terms, "Contribution to KL (nats)"))
            panels.append(self._terms(canvas, 22, result.chi2_terms, "Contribution to χ²"))
            if not names or labels.fit_side_by_side(names, panels[-1].width):
                self._label(panels[-1])
            else:
                panels[-1].label_across([], f"{self.name}, in the same order")
        boxes = [panel.shares(*panel.x(self.edges[[0, -1]])) for panel in panels]
        return canvas.finish(**self._values(), toScale=self.to_scale, panels=boxes, start=self._worst_bin())

    def _values(self) -> dict[str, Any]:
        result = self.result
        return {
            "bins": self.name,
            "observed": result.counts,
            "expected": result.target and [round(share * (result.counted or 0), 2) for share in result.target],
            "kl": result.kl_terms and [float(f"{term:.3g}") for term in result.kl_terms],
            "chi2": result.chi2_terms and [round(term, 2) for term in result.chi2_terms],
            "earlier": self.earlier.counts if self.earlier and self.earlier.edges == result.edges else None,
        }

    def _worst_bin(self) -> int:
        """The one that lacks most rows within the gravest gap. With no gap, the one that adds most to χ²."""
        result, counts = self.result, np.array(self.result.counts)
        short = np.array(result.target or 0) * counts.sum() - counts
        if result.gaps:
            gap = result.gaps[0]
            return gap.first + int(short[gap.first : gap.last + 1].round(6).argmax())
        return int(np.argmax(result.chi2_terms or short))

    def thumbnail(self, width: float) -> Drawing:
        """The shape alone. The bars' heights are not labelled."""
        canvas = Canvas(width, 50)
        self._counts(canvas, width - 13, 35, labelled=False)
        return canvas.finish()

    def before_and_after(self) -> Drawing:
        canvas = Canvas(_WIDTH / 2 - 4, 100)
        self._earlier_outline(self._counts(canvas, 202, 67))
        return canvas.finish()

    def _before(self) -> tuple[Floats, Floats] | None:
        """The previous issue's edges, and its rows per bin of today's width, so that the two outlines compare."""
        earlier, new = self.earlier, np.array(self.result.edges)
        if earlier is None or earlier.counts is None or (self.parameter.categories and earlier.edges != new.tolist()):
            return None
        old = np.array(earlier.edges)
        todays = np.diff(new)[np.clip(np.searchsorted(new, (old[:-1] + old[1:]) / 2) - 1, 0, len(new) - 2)]
        return np.interp(old, new, self.edges), np.array(earlier.counts) * todays / np.maximum(np.diff(old), 1e-300)

    def _earlier_outline(self, panel: Panel) -> None:
        if self.before:
            panel.canvas.line(*panel.stairs(*self.before), EARLIER, 1.0, (2, 1))

    def _counts(self, canvas: Canvas, width: float, height: float, labelled: bool = True) -> Panel:
        edges, counts, before = self.edges, np.array(self.result.counts, float), self.before
        expected = np.array(self.result.target or [0]) * counts.sum()
        margin = _MARGIN * (edges[-1] - edges[0]) if self.bounded and labelled else 0
        highest = max(counts.max(), expected.max(), before[1].max() if before else 0, 1) * 1.06
        left, bottom = (36, 22) if labelled else (0, 11)
        panel = Panel(canvas, left, bottom, width, height, (edges[0] - margin, edges[-1] + margin), (0, highest))
        self._backdrop(panel)
        if labelled:
            scale = "" if self.to_scale else " (bins not to scale)"
            panel.heading("Rows per category" if self.parameter.categories else f"Rows per bin{scale}")
            panel.label_up(nice_ticks(0, highest, 4, whole=True))
        canvas.area(*panel.stairs(edges, counts), tint(self.accent, 0.62))
        if len(counts) <= 40:
            joints = zip(panel.x(edges[1:-1]), panel.y(np.minimum(counts[1:], counts[:-1])), strict=True)
            canvas.segments([(x, panel.bottom, x, y) for x, y in joints], "#ffffff", 0.6)
        if expected.any():
            canvas.line(*panel.stairs(edges, expected), INK, 0.9)
        self._label(panel, labelled)
        return panel

    def _backdrop(self, panel: Panel) -> None:
        """The ODD's bounds with the margins beyond them, the judged bands, and the bins that fail the gate."""
        canvas, bottom, top = panel.canvas, panel.bottom, panel.top
        if panel.across[0] < self.edges[0]:
            low, high = panel.x(self.edges[[0, -1]])
            canvas.boxes([(panel.left, bottom, low, top), (high, bottom, panel.right, top)], WASH)
            canvas.segments([(low, bottom, low, top), (high, bottom, high, top)], GREY, 0.5, (2, 1.5))
        if self.result.bands:
            canvas.segments([(x, top - 4, x, top) for x in panel.x(np.array(self.result.bands.edges))], INK, 0.5)
        failing = (gap for gap in self.result.gaps if gap.kind != "under-sampled")
        gated = [panel.x(self.edges[[gap.first, gap.last + 1]]) for gap in failing]
        canvas.boxes([(left, bottom, right, top) for left, right in gated], tint(RED, 0.16))
        canvas.segments([(left, top, right, top) for left, right in gated], RED, 1.6)

    def _label(self, panel: Panel, titled: bool = True) -> None:
        parameter, room = self.parameter, float(np.ptp(panel.x(self.edges)))
        ticks = (
            labels.ticks(parameter, room) if self.to_scale else labels.cell_ticks(parameter, self.result.edges, room)
        )
        panel.label_across(ticks, labels.title(self.name, parameter) if titled else "")

    def _beyond(self, panel: Panel, below: float, above: float) -> None:
        low, high = panel.x(self.edges[[0, -1]])
        for x, side, share in (((panel.left + low) / 2, "below", below), ((high + panel.right) / 2, "above", above)):
            text = "< 0.01%" if 0 < share < 1e-4 else percent(share, decimals=2 if 0 < share < 0.01 else 1)
            panel.canvas.text(x + 2.3, panel.bottom + panel.height / 2, f"{text} {side}", "center", INK, angle=90)

    def _terms(self, canvas: Canvas, bottom: float, terms: Sequence[float], heading: str) -> Panel:
        low, high = min(*terms, 0), max(*terms, 1e-6) * 1.05
        panel = Panel(canvas, 366, bottom, 124, 30, (self.edges[0], self.edges[-1]), (low, high))
        far = nice_ticks(0, high, 2)[-1] if high > -low else nice_ticks(low, 0, 2)[0]
        panel.label_up([(0, "0"), far] if np.ptp(panel.y([0, far[0]])) > 6 else [(0, "0")])
        canvas.area(*panel.stairs(self.edges, terms), tint(self.accent, 0.85))
        canvas.segments([(panel.left, panel.bottom, panel.left, panel.top)], RULE)
        panel.heading(heading)
        return panel


def sensitivity(sweeps: Mapping[str, Sweep], bins: int, v_limit: float, accent: str) -> Drawing:
    canvas = Canvas(244, 70)
    most = max(max(sweep.bins[-1] for sweep in sweeps.values()), bins, 5)
    across = (math.log(2), math.log(most))
    least_p = min(min(min(sweep.log10_p) for sweep in sweeps.values()), -2) * 1.05
    most_v = max(max(max(sweep.cramers_v) for sweep in sweeps.values()), v_limit) * 1.1
    left = Panel(canvas, 30, 20, 92, 39, across, (least_p, -least_p / 12))
    right = Panel(canvas, 146, 20, 90, 39, across, (0, most_v))
    left.label_up([(power, _power_of_ten(power)) for power, _ in nice_ticks(least_p, 0, 3, whole=True)])
    right.label_up(nice_ticks(0, most_v, 3))
    marks = [(math.log(count), number(count)) for count in (2, 10, 100, 1000) if count <= most]
    limits = (
        (left, "p of the χ² test", math.log10(SIGNIFICANCE), "0.05"),
        (right, "Cramér's V", v_limit, number(v_limit)),
    )
    for panel, heading, limit, label in limits:
        panel.label_across(marks)
        panel.heading(heading)
        canvas.line([panel.left, panel.right], panel.y([limit] * 2), RED, 0.6)
        canvas.line(panel.x([math.log(bins)] * 2), [panel.bottom, panel.top], GREY, 0.5, (2, 1.5))
        canvas.text(panel.right, panel.top + 4, f"limit {label}", "right", RED)
    room = 210 / len(sweeps)  # for each entry of the key
    for at, ((name, sweep), dashes, colour) in enumerate(zip(sweeps.items(), _DASHES, cycle((accent, INK, GREY)))):
        for panel, values in ((left, sweep.log10_p), (right, sweep.cramers_v)):
            canvas.line(panel.x(np.log(sweep.bins)), panel.y(values), colour, 1.0, dashes)
        start = 30 + room * at
        canvas.segments([(start, 4, start + 14, 4)], colour, 1.0, dashes)
        canvas.text(start + 16, 1.7, fitted(name, room - 18), colour=INK)
    return canvas.finish()


def _power_of_ten(power: float) -> str:
    raised = f"10{str(int(power)).translate(_RAISED)}"
    return "1" if power == 0 else raised if width_of(raised) < 40 else "≈ 0"
