"""p and V against the number of bins (the paper's Figure 4)."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np

from evidence_gen.common.wording import number
from evidence_gen.rendering.figures.canvas import GREY, INK, RED, Canvas, Drawing, Panel, fitted, nice_ticks, width_of
from evidence_gen.stats.measures import SIGNIFICANCE
from evidence_gen.stats.sweep import Sweep

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DASHES = ((), (4, 1.5), (1, 1.3), (5, 1.5, 1, 1.5), (2.5, 2.5))
MOST_SETS = len(_DASHES)


def sensitivity(sweeps: Mapping[str, Sweep], bins: int, v_limit: float, accent: str) -> Drawing:
    canvas = Canvas(493, 88)
    most = max(max(sweep.bins[-1] for sweep in sweeps.values()), bins, 5)
    across = (math.log(2), math.log(most))
    least_p = min(min(min(sweep.log10_p) for sweep in sweeps.values()), -2) * 1.05
    most_v = max(max(max(sweep.cramers_v) for sweep in sweeps.values()), v_limit) * 1.1
    left, right = (
        Panel(canvas, 36, 22, 168, 55, across, (least_p, -least_p / 12)),
        Panel(canvas, 240, 22, 168, 55, across, (0, most_v)),
    )
    left.label_up([(power, _power_of_ten(power)) for power, _ in nice_ticks(least_p, 0, 3, whole=True)])
    right.label_up(nice_ticks(0, most_v, 4))
    marks = [(math.log(count), number(count)) for count in (2, 5, 10, 20, 50, 100, 200, 1000) if count <= most]
    limits = (
        (left, "p of the χ² test", math.log10(SIGNIFICANCE), "0.05"),
        (right, "Cramér's V", v_limit, f"limit {v_limit}"),
    )
    for panel, heading, limit, label in limits:
        panel.label_across(marks, "Number of bins")
        panel.heading(heading)
        canvas.line([panel.left, panel.right], panel.y([limit] * 2), RED, 0.6)
        canvas.line(panel.x([math.log(bins)] * 2), [panel.bottom, panel.top], GREY, 0.5, (2, 1.5))
        canvas.text(panel.right, panel.top + 4, f"red line: {label}", "right", RED)
    for at, ((name, sweep), dashes, colour) in enumerate(zip(sweeps.items(), _DASHES, cycle((accent, INK, GREY)))):
        for panel, values in ((left, sweep.log10_p), (right, sweep.cramers_v)):
            canvas.line(panel.x(np.log(sweep.bins)), panel.y(values), colour, 1.0, dashes)
        canvas.segments([(418, 72 - 10 * at, 434, 72 - 10 * at)], colour, 1.0, dashes)
        canvas.text(437, 69.7 - 10 * at, fitted(name, 55), colour=INK)
    return Drawing(canvas.finish())


def _power_of_ten(power: float) -> str:
    raised = f"10{str(int(power)).translate(_RAISED)}"
    return "1" if power == 0 else raised if width_of(raised) < 40 else "≈ 0"
