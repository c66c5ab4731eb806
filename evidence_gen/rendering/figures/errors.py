"""The model's statistic along each parameter, above that parameter's histogram, and in the cells of the worst pairs."""

from itertools import pairwise

import numpy as np

from evidence_gen.checks.completeness import describe_box
from evidence_gen.checks.outcomes import PairMap
from evidence_gen.checks.shared.errors import FEWEST, ErrorTable, PerformanceResult
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count
from evidence_gen.odd.domain import Domain
from evidence_gen.rendering.figures import labels, maps
from evidence_gen.rendering.figures.canvas import Canvas, Drawing, Panel, nice_ticks
from evidence_gen.rendering.theme import GREY, INK, RED, RULE, WASH, tint

_MOST_PARAMETERS, _MOST_MAPS, _MOST_PLACES = 12, 4, 1000
_STATES = {"within": "Within the limit", "beyond": "Beyond the limit", "undecided": "Undecided"}


class ErrorFigures:
    """One entry in one set. `along` and `maps` hold the worst, by the names of their parameters."""

    def __init__(self, result: PerformanceResult, domain: Domain, accent: str) -> None:
        self._result, self._entry, self._domain, self._accent = result, result.entry, domain, accent
        bins = self._worst([table for key, table in result.bins.items() if key in domain.axes], _MOST_PARAMETERS)
        pairs = self._worst([table for table in result.cells if len(table.names) == 2], _MOST_MAPS)
        known = np.array([self._entry.limit, *(each for table in (*bins, *pairs) for each in self._known(table))])
        self.range = low, high = float(np.nanmin(known)), float(np.nanmax(known))
        # A bound may lie far off, and would then flatten the estimates.
        bounds = np.array([each for table in bins for each in (*table.low, *table.high)], float)
        shown = np.append(known, bounds.clip(2 * low - high, 2 * high - low))
        self._axis = float(np.nanmin(shown)), float(np.nanmax(shown))
        self.columns, self._width = (3, 164) if max(len(bins), len(pairs)) < 4 else (4, 123)
        self.along = {table.names: self._along(table) for table in bins}
        self.maps = {table.names: self._map(table) for table in pairs}

    def _known(self, table: ErrorTable) -> list[float]:
        """The estimates that rest on enough flights."""
        pairs = zip(table.estimates, table.flights, strict=True)
        return [np.nan if each is None or flights < FEWEST else each for each, flights in pairs]

    def _worst(self, tables: list[ErrorTable], most: int) -> list[ErrorTable]:
        def rank(table: ErrorTable) -> tuple[int, float]:
            worst = np.nanmax([-np.inf, *(self._entry.sign * each for each in self._known(table))])
            return -table.states.count("beyond"), -worst

        drawn = [table for table in tables if len(table.rows) <= _MOST_PLACES]
        shown = {table.names for table in sorted(drawn, key=rank)[:most]}
        return [table for table in drawn if table.names in shown]

    def _along(self, table: ErrorTable) -> Drawing:
        axis, canvas, known = self._domain.axes[table.names[0]], Canvas(self._width, 100), np.array(self._known(table))
        across, (low, high) = (0, len(known)), self._axis
        margin = (high - low or abs(high) or 1) * 0.05
        low, high = 0 if 0 <= low < high / 2 else low - margin, high + margin
        scale = 100 if self._result.is_share and not self._entry.unit else 1
        upper = Panel(canvas, 30, 43, self._width - 36, 53, across, (low, high))
        lower = Panel(canvas, 30, 22, upper.width, 17, across, (0, 1))
        ticks = nice_ticks(low * scale, (min(high, 1) if scale > 1 else high) * scale, 4)
        upper.label_up([(value / scale, label + "%" * (scale > 1)) for value, label in ticks])
        edges, has = upper.x(np.arange(len(known) + 1)), ~np.isnan(known)
        bounds = upper.y(np.array([table.low, table.high], float))
        band = np.column_stack([edges[:-1], bounds[0], edges[1:], bounds[1]])
        canvas.boxes(band[~np.isnan(band).any(axis=1)], tint(self._accent, 0.25))
        canvas.segments(np.column_stack([edges[:-1], upper.y(known), edges[1:], upper.y(known)])[has], INK, 1)
        canvas.line([upper.left, upper.right], upper.y([self._entry.limit] * 2), RED, 0.6, (2, 1.5))
        canvas.area(*lower.stairs(np.arange(len(known) + 1), np.array(table.rows) / max(*table.rows, 1)), RULE)
        canvas.text(lower.left - 4, lower.bottom + 4, "rows", "right")
        ticks = labels.cell_ticks(axis.parameter, axis.bins.edges.tolist(), lower.width)
        lower.label_across(ticks, labels.title(axis.name, axis.parameter))
        boxes = np.array([(left, lower.bottom, right, upper.top) for left, right in pairwise(edges)])
        return self._with_readouts(canvas, table, boxes, [axis.describe(axis.bins, [at]) for at in range(len(known))])

    def _map(self, table: ErrorTable) -> Drawing:
        """Only a cell that is within its limit, or that has none, gets a shade of the accent."""
        domain, entry, shape = self._domain, self._entry, self._domain.shape(table.names)
        known, states = np.reshape(self._known(table), shape), np.reshape(table.states, shape)
        required, (low, high) = domain.required(table.names), self.range
        pair = PairMap(table.names, [domain.axes[name].cells.edges.tolist() for name in table.names], [], [])
        odd = {name: each.parameter for name, each in domain.axes.items()}
        panel = maps.frame(self._width, 75, pair, odd, ~required)
        canvas, unknown = panel.canvas, required & ((states == "undecided") | np.isnan(known))
        badness = (known - low if entry.sign > 0 else high - known) / (high - low or 1)
        for shade in range(5):
            shaded = required & ~unknown & (np.rint(4 * badness) == shade)
            canvas.boxes(maps.corners(panel, shaded, 0.02), tint(self._accent, 0.2 + 0.2 * shade))
        canvas.boxes(maps.corners(panel, states == "beyond", 0.02), RED)
        canvas.segments(maps.corners(panel, states == "beyond", 0.2), "#ffffff", 0.7)
        canvas.boxes(maps.corners(panel, ~required, 0.02), WASH)
        canvas.segments(maps.corners(panel, ~required, 0), GREY, 0.3)
        seems_beyond = entry.sign * (known - (np.nan if entry.per_cell is None else entry.per_cell)) > 0
        for colour, flags in ((GREY, unknown & ~seems_beyond), (RED, unknown & seems_beyond)):
            for x, y, *_ in maps.corners(panel, flags, 0.5):
                canvas.text(x, y - 2.3, "?", "center", colour, bold=colour == RED)
        names = [describe_box(domain, table.names, cell, cell) for cell in np.ndindex(shape)]
        return self._with_readouts(canvas, table, maps.corners(panel, np.ones(shape, bool), 0), names)

    def _with_readouts(self, canvas: Canvas, table: ErrorTable, boxes: Floats, names: list[str]) -> Drawing:
        places = [[canvas.shares(left, top, right - left, top - bottom)] for left, bottom, right, top in boxes]
        texts, result = [], self._result
        for at, name in enumerate(names):
            values = (table.estimates[at], table.low[at], table.high[at])
            estimate, low, high = (each is not None and result.text(each) for each in values)
            lines = [name, f"{count(table.rows[at], 'row')} from {count(table.flights[at], result.noun)}"]
            lines.append(f"{estimate}, between {low} and {high}" if low and high else f"Too few {result.noun}s to know")
            texts.append([*lines, *filter(None, [_STATES.get(table.states[at])])])
        start = int(np.nan_to_num(self._entry.sign * np.array(self._known(table)), nan=-np.inf).argmax())
        failing = sum(state in ("beyond", "undecided") for state in table.states)
        return canvas.finish(places=places, texts=texts, start=start, failing=failing)
