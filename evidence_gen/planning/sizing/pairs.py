"""Whether a plan would open a gap in dependence.

Filling two parameters' upper halves with the same rows starves the cells where one is high and the other low.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.planning.allowed.candidates import Candidates
from evidence_gen.planning.allowed.reach import reached_cells
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.shortfall import Shortfall
from evidence_gen.planning.sizing.stage import Stage
from evidence_gen.stats.pairs import PairGate

_LARGEST_TABLE = 10_000  # cells; a finer one is left to the rehearsal
_RISK = 0.1  # the blocks that chance may be expected to fail
_CHANCE = 3  # standard deviations
_MOST_SHARE = 0.7


def starved_share(
    shortfall: Shortfall, linked_sets: Sequence[Candidates], stages: Sequence[Stage], effort: Effort
) -> float:
    """The largest share of its expected rows that a block would lack with these rows added; 0 if none would."""
    claimed, tables, worst = shortfall.pairs, shortfall.pairs.tables, 0.0
    planned = sum(stage.rows for stage in stages)
    if tables is None or not planned:
        return worst
    for pair in claimed.pairs:
        now = tables.table(pair)
        if now is None or now.size > _LARGEST_TABLE:
            continue
        effort.spend(100_000)
        table = np.asarray(now + sum(_table(shortfall, pair, linked_sets, stage) for stage in stages), np.float64)
        rows, least = float(now.sum()), claimed.least_share(pair)
        draws = (rows + planned) ** 2 / (rows**2 / max(tables.size(pair, rows), 1) + planned)
        expected = claimed.expected(pair, table) * reached_cells(shortfall.domain, pair, linked_sets)
        if not expected.any():
            continue
        starved = table < least * expected - 1 - np.sqrt(expected)
        worst = max(worst, float((least - table[starved] / expected[starved]).max(initial=0)))
        first, second = (shortfall.domain.axes[name].ordered for name in pair)
        confidence = shortfall.domain.criteria.confidence
        gate = PairGate(table / table.sum(), expected / expected.sum(), (first, second), draws, least, confidence)
        worst = max(worst, _short_of_shown(gate))
    return worst


def _short_of_shown(gate: PairGate) -> float:
    """The share that a block lacks for the gate to pass it however the planned rows happen to pair up."""
    if not gate.grids:
        return 0
    grid, matters, margins = gate.margins()
    if sum(map(NormalDist().cdf, -margins)) < _RISK:
        return 0
    found, due = (gate.size * grid.total(each)[matters] for each in (gate.found, gate.expected))
    needed = (np.sqrt(found) + (_CHANCE - margins) / 2) ** 2
    return float(((np.minimum(needed, _MOST_SHARE * due) - found) / due).max(initial=0))


def _table(shortfall: Shortfall, pair: Sequence[str], linked_sets: Sequence[Candidates], stage: Stage) -> Floats:
    """The rows that a stage is expected to put in each cell."""
    shape = shortfall.domain.shape(pair)
    sets = [next(at for at, among in enumerate(linked_sets) if name in among.linked.names) for name in pair]
    cells = [
        linked_sets[at].cells[linked_sets[at].linked.names.index(name)][stage.placed[at].candidates]
        for name, at in zip(pair, sets, strict=True)
    ]
    if sets[0] == sets[1]:
        flat = np.bincount(cells[0] * shape[1] + cells[1], stage.placed[sets[0]].rows, math.prod(shape))
        return flat.reshape(shape).astype(np.float64)
    shares = []
    for at, own, length in zip(sets, cells, shape, strict=True):
        placed = stage.placed[at]
        per_lot = np.zeros((placed.lots[-1] + 1, length))
        np.add.at(per_lot, (placed.lots, own), placed.rows)
        shares.append((per_lot / per_lot.sum(axis=1, keepdims=True))[stage.lots[at]])
    return np.asarray(np.einsum("k,ki,kj", stage.repeats, *shares))
