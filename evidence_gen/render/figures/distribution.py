"""One parameter in one data set: observed against target, and each bin's contributions (the paper's Figures 5, 6)."""

from collections.abc import Sequence

import numpy as np

from evidence_gen.assess.outcomes import ParameterResult
from evidence_gen.project.axis import Floats
from evidence_gen.project.model import Parameter
from evidence_gen.render.figures import labels
from evidence_gen.render.figures.canvas import GREY, INK, RED, RULE, WASH, Canvas, Drawing, Panel, nice_ticks, tint
from evidence_gen.trace.results import Earlier
from evidence_gen.wording import percent

WIDTH, HEIGHT = 493, 108
_MARGIN = 0.085  # of the range, either side, for the shares beyond it
EARLIER = "#b35c00"


def distribution(
    name: str, parameter: Parameter, result: ParameterResult, rows: int | None, earlier: Earlier | None, accent: str
) -> Drawing:
    canvas = Canvas(WIDTH, HEIGHT)
    edges = np.array(result.edges)
    before = _rescaled(earlier, result, parameter)
    main = _histogram(canvas, (36, 22, 288 if result.kl_terms else 450, 75), name, parameter, result, before, accent)
    if before:
        with canvas.optional():
            canvas.line(*main.stairs(*before), EARLIER, 1.0, (2, 1))
    if result.below is not None and rows and not parameter.categories and not parameter.circular:
        _beyond(main, edges, result.below / rows, (result.above or 0) / rows)
    panels = [main]
    if result.kl_terms and result.chi2_terms:
        panels.append(_terms(canvas, 67, edges, result.kl_terms, "Contribution to KL (nats)", accent))
        panels.append(_terms(canvas, 22, edges, result.chi2_terms, "Contribution to χ²", accent))
        panels[-1].label_across(labels.ticks(parameter, panels[-1].width), labels.title(name, parameter))
    same_bins = earlier is not None and earlier.edges == result.edges
    probe = {
        "bins": name,
        "panels": [panel.shares(*panel.x(edges[[0, -1]])) for panel in panels],
        "observed": result.counts,
        "expected": result.target and _short([share * (result.counted or 0) for share in result.target], 7),
        "kl": result.kl_terms and _short(result.kl_terms, 3),
        "chi2": result.chi2_terms and _short(result.chi2_terms, 4),
        "earlier": earlier.counts if earlier and same_bins else None,
        "start": result.gaps[0].first if result.gaps else 0,
    }
    return Drawing(canvas.finish(), probe)


def before_and_after(
    name: str, parameter: Parameter, result: ParameterResult, earlier: Earlier, accent: str
) -> Drawing:
    canvas = Canvas(WIDTH / 2 - 4, 100)
    before = _rescaled(earlier, result, parameter)
    panel = _histogram(canvas, (36, 22, 202, 67), name, parameter, result, before, accent)
    if before:
        canvas.line(*panel.stairs(*before), EARLIER, 1.0, (2, 1))
    return Drawing(canvas.finish())


def _short(values: Sequence[float], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]


def _rescaled(earlier: Earlier | None, result: ParameterResult, parameter: Parameter) -> tuple[Floats, Floats] | None:
    """The previous issue's rows per bin of today's width, so that the two outlines compare."""
    if earlier is None or earlier.counts is None or (parameter.categories and earlier.edges != result.edges):
        return None
    old, new = np.array(earlier.edges), np.array(result.edges)
    todays = np.diff(new)[np.clip(np.searchsorted(new, (old[:-1] + old[1:]) / 2) - 1, 0, len(new) - 2)]
    return np.clip(old, new[0], new[-1]), np.array(earlier.counts) * todays / np.maximum(np.diff(old), 1e-300)


def _histogram(
    canvas: Canvas,
    place: tuple[float, float, float, float],
    name: str,
    parameter: Parameter,
    result: ParameterResult,
    before: tuple[Floats, Floats] | None,
    accent: str,
) -> Panel:
    edges, counts = np.array(result.edges), np.array(result.counts, float)
    expected = np.array(result.target or [0]) * counts.sum()
    margin = 0 if parameter.categories or parameter.circular else _MARGIN * (edges[-1] - edges[0])
    highest = max(counts.max(), expected.max(), before[1].max() if before else 0, 1) * 1.06
    panel = Panel(canvas, *place, (edges[0] - margin, edges[-1] + margin), (0, highest))
    ends = panel.x(edges[[0, -1]])
    canvas.boxes(
        [(panel.left, panel.bottom, ends[0], panel.top), (ends[1], panel.bottom, panel.right, panel.top)], WASH
    )
    gated = [panel.x(edges[[gap.first, gap.last + 1]]) for gap in result.gaps if gap.kind != "under-sampled"]
    canvas.boxes([(left, panel.bottom, right, panel.top) for left, right in gated], tint(RED, 0.16))
    panel.label_up(nice_ticks(0, highest, 4, whole=True))
    canvas.area(*panel.stairs(edges, counts), tint(accent, 0.62))
    if len(counts) <= 40:
        canvas.segments(
            [
                (x, panel.bottom, x, y)
                for x, y in zip(panel.x(edges[1:-1]), panel.y(np.minimum(counts[1:], counts[:-1])), strict=True)
            ],
            "#ffffff",
            0.6,
        )
    if result.target and counts.any():
        canvas.line(*panel.stairs(edges, expected), INK, 0.9)
    canvas.segments([(x, panel.bottom, x, panel.top) for x in ends] if margin else [], GREY, 0.5, (2, 1.5))
    canvas.segments([(left, panel.top, right, panel.top) for left, right in gated], RED, 1.6)
    panel.label_across(labels.ticks(parameter, ends[1] - ends[0]), labels.title(name, parameter))
    panel.heading("Rows per category" if parameter.categories else "Rows per bin")
    return panel


def _beyond(panel: Panel, edges: Floats, below: float, above: float) -> None:
    low, high = panel.x(edges[[0, -1]])
    for middle, side, share in (((panel.left + low) / 2, "below", below), ((high + panel.right) / 2, "above", above)):
        text = "< 0.01%" if 0 < share < 1e-4 else percent(share, decimals=2 if 0 < share < 0.01 else 1)
        panel.canvas.text(middle + 2.3, panel.bottom + panel.height / 2, f"{text} {side}", "center", INK, angle=90)


def _terms(canvas: Canvas, bottom: float, edges: Floats, terms: Sequence[float], heading: str, accent: str) -> Panel:
    low, high = min(*terms, 0), max(*terms, 1e-6)
    panel = Panel(canvas, 366, bottom, 124, 30, (edges[0], edges[-1]), (low, high * 1.05))
    marks = nice_ticks(0, high * 1.05, 2)
    panel.label_up([marks[0], marks[-1]] if np.ptp(panel.y([marks[0][0], marks[-1][0]])) > 7 else marks[:1])
    canvas.area(*panel.stairs(edges, terms), tint(accent, 0.85))
    canvas.segments([(panel.left, panel.bottom, panel.left, panel.top)], RULE)
    panel.heading(heading)
    return panel
