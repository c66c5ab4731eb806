"""Which candidates get rows: first for the scenarios and cells that lack them, then to bring the bins to target."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.candidates import Candidates
from evidence_gen.planning.demand import Demand, best_counts
from evidence_gen.planning.shortfall import Shortfall

_TINY = 1e-9  # rows; keeps every weight above zero, so that it can grow again
_FIRST_SWEEPS, _LATER_SWEEPS = 300, 3  # of the fitting; later ones start from the weights before
_SETTLED = 1e-3  # the fitting stops once a sweep moves less than this share of the rows
_CONCESSION = 0.15  # of its allowed V, given up by a subject for each factor of e by which a bin is harder to reach
_WITHIN_BINS = 0.15  # the same, between the pieces of a bin
_CHANCE = 4.4  # V² must stay about this many times V / √rows below its limit to pass
_HELD_BACK, _MOST_HELD_BACK = 10, 3000  # rows for each bin and in all, that make up for the rounding of the others
_POOL = 50_000  # candidates, drawn by weight, that those rows are chosen among
_OPTIONS = 40  # the candidates that are compared for each row of the cover
_BATCHES = 8  # a batch takes one in this many of the rows that a combination lacks; its rows do not see each other
_LARGEST_BATCH = 10_000
_GOLDEN = (5**0.5 - 1) / 2


class Balance:
    """Shares rows among a linked set's candidates by iterative proportional fitting to all its subjects' needs.

    Plain fitting never settles where the ODD rules out meeting them all. Here each subject asks for less in the bins
    that the others make hard to reach, in proportion to the V that it is allowed.
    """

    def __init__(self, among: Candidates, demands: Mapping[str, Demand]) -> None:
        self.among, self.demands = among, {key: demands[key] for key in among.demands}
        self.is_alone = len(among.demands) == len(among.samplers) == 1 and not among.sources.trees
        self._weights, self._sweeps = among.weights.copy(), _FIRST_SWEEPS
        self._log_factors = {key: np.zeros(len(each.pieces)) for key, each in self.demands.items()}

    def add(self, rows: Counts) -> None:
        """Count these rows per candidate as planned."""
        self.demands = {key: demand.plus(self._per_piece(key, rows)) for key, demand in self.demands.items()}

    def _per_piece(self, key: str, weights: Counts | Floats) -> Floats:
        return np.bincount(self.among.pieces[key] + 1, weights, len(self.demands[key].pieces) + 1)[1:].astype(float)

    def ideal(self, rows: int) -> Floats:
        """Each candidate's part of this many further rows."""
        self._weights *= rows / self._weights.sum()
        shares = {key: demand.within_bins(rows) for key, demand in self.demands.items()}
        for _ in range(self._sweeps):
            moved = [self._scale(key, shares[key]) for key in self.demands]
            self._weights = np.maximum(self._weights, 1e-200)
            if max(moved, default=0) < _SETTLED * rows:
                break
        self._sweeps = _LATER_SWEEPS
        return np.asarray(self._weights * (rows / self._weights.sum()))

    def _scale(self, key: str, shares: Floats) -> float:
        """Scale the weights to what one subject asks for, and return the rows that moved. A case keeps its total."""
        demand, had = self.demands[key], self._per_piece(key, self._weights)
        pieces, rows = np.flatnonzero(had), float(had.sum())
        if not len(pieces):
            return 0
        bins, starts, bin_of = np.unique(demand.bin_of_piece[pieces], return_index=True, return_inverse=True)
        log_ease = np.log(had[pieces]) - self._log_factors[key][pieces]  # the weight that the other subjects offer
        ease = np.exp(np.maximum(log_ease - log_ease.max(), -200))
        total, limit = demand.counted + rows, demand.v_limit
        allowed = limit**2 + (len(demand.bands) - 1) / total - _CHANCE * limit / np.sqrt(total)  # roughly, for V²
        concession = _CONCESSION * np.sqrt(np.clip(allowed, (limit / 30) ** 2, limit**2)) if demand.has_target else 1
        target = demand.target[bins] * np.maximum.reduceat(ease, starts) ** concession
        per_bin = np.maximum(
            _allocate_fractions(demand.counts[bins], demand.floors(round(rows))[bins], target, rows), 0
        )
        shares = shares[pieces] * ease**_WITHIN_BINS
        asked = shares * ((per_bin + _TINY) / np.add.reduceat(shares, starts))[bin_of]
        factors = np.ones(len(had) + 1)  # the last is for the candidates of other cases
        factors[pieces] = asked / had[pieces]
        self._log_factors[key] += np.log(factors[:-1])
        self._weights *= factors[self.among.pieces[key]]
        return float(np.abs(asked - had[pieces]).sum())

    def fill(self, rows: int) -> Counts:
        """Plan this many whole rows, and return those at each candidate."""
        if not (rows and self.demands):
            return np.bincount([self.among.weights.argmax()], minlength=len(self.among)) * rows
        placed = self._fill_alone(rows) if self.is_alone else self._rounded(self.ideal(rows), rows)
        self.add(placed)
        return placed

    def _rounded(self, ideal: Floats, rows: int) -> Counts:
        """Most rows by a systematic sample. Each of the others goes where the bins are furthest below the ideal."""
        random = np.random.default_rng(0)
        last = min(_HELD_BACK * max(len(each.target) for each in self.demands.values()), _MOST_HELD_BACK, rows)
        placed, subjects = _whole_rows(ideal * (1 - last / rows)), []
        for key, demand in self.demands.items():
            bins = np.append(demand.bin_of_piece + 1, 0)[self.among.pieces[key]]  # 0 is for those of other cases
            subjects.append((bins, np.bincount(bins, (ideal - placed) * (bins > 0))))
        pool = random.choice(len(ideal), _POOL, p=ideal / ideal.sum())
        for left in range(last, 0, -1):
            options = pool[random.integers(_POOL, size=max(_POOL // left, 200))]  # the last rows must fit best
            best = options[np.argmax(sum(short[bins[options]] for bins, short in subjects))]
            placed[best] += 1
            for bins, short in subjects:
                short[bins[best]] -= bins[best] > 0
        return placed

    def _fill_alone(self, rows: int) -> Counts:
        """A parameter that is tied to no other has one candidate in each piece, and gets exactly the best counts."""
        ((key, demand),) = self.demands.items()
        bins, bin_of = np.unique(demand.bin_of_piece[self.among.pieces[key]], return_inverse=True)
        counts, floors, target = demand.counts[bins], demand.floors(rows)[bins], demand.target[bins]
        added = np.floor(_allocate_fractions(counts, floors, target, rows))
        by_need = np.lexsort([(2 * (counts + added) + 1) / target, counts + added >= floors])
        added[by_need[: rows - int(added.sum())]] += 1  # rows left from rounding down go where they add least to χ²
        shares = demand.within_bins(rows)[self.among.pieces[key]]
        return _whole_rows(shares * (added / np.bincount(bin_of, shares))[bin_of])


def cover(shortfall: Shortfall, balances: Sequence[Balance]) -> Counts:
    """Rows for what the scenarios and cells lack, as linked set × row: a greedy covering array of candidates.

    Each batch of rows starts from a scenario, or from the combination that lacks most. For each row and linked set, a
    few candidates are drawn where the bins need rows, and the one that hits most open cells is taken.
    """
    lacking = {names: rows.copy() for names, rows in shortfall.cells.items() if rows.any()}
    scenarios, random = dict(shortfall.scenarios), np.random.default_rng(0)
    batches, planned = [np.zeros((len(balances), 0), np.int32)], 0
    while scenarios or lacking:
        cells: dict[str, Counts] = {}  # each row's cell, for the parameters that are settled
        scenario = next(iter(scenarios), None)
        if scenario:
            size = min(scenarios[scenario], _LARGEST_BATCH)
        else:
            names, table = max(lacking.items(), key=lambda item: item[1].sum())
            size = min(max(int(table.sum()) // (_BATCHES if len(lacking) > 1 else 1), 1), _LARGEST_BATCH)
            places = np.searchsorted(np.cumsum(table), random.choice(table.sum(), size, replace=False), "right")
            cells = dict(zip(names, np.unravel_index(places, table.shape), strict=True))
        to_come = max(shortfall.lower_bound - planned, size, *(int(rows.sum()) for rows in lacking.values()))
        batch = np.zeros((len(balances), size), np.int32)
        for at, balance in enumerate(balances):
            among = balance.among
            options = _options(among, balance.ideal(to_come), cells, scenario, size, random)
            tried = {name: own[:, None] for name, own in cells.items()}
            tried |= {name: own[options] for name, own in among.cells.items()}
            gains = np.zeros(options.shape)
            for names, table in lacking.items():
                if tried.keys() >= set(names) and among.cells.keys() & names:
                    gains += table[tuple(tried[name] for name in names)] > 0
            batch[at] = options[np.arange(size), gains.argmax(axis=1)]
            cells |= {name: own[batch[at]] for name, own in among.cells.items()}
            balance.add(np.bincount(batch[at], minlength=len(among)))
            for name in among.scenarios.keys() & scenarios.keys():
                scenarios[name] -= int(among.scenarios[name][batch[at]].sum())
        for names, table in lacking.items():
            np.subtract.at(table, tuple(cells[name] for name in names), 1)
        lacking = {names: np.maximum(table, 0) for names, table in lacking.items() if table.max() > 0}
        scenarios = {name: rows for name, rows in scenarios.items() if rows > 0}
        batches.append(batch)
        planned += size
    return np.hstack(batches)


def _options(
    among: Candidates, weights: Floats, cells: Mapping[str, Counts], scenario: str | None, size: int, random: Generator
) -> Counts:
    """For each row, candidates drawn by weight from those in the row's cells or in the scenario."""
    keys, wanted = np.zeros(len(among), np.int64), np.zeros(size, np.int64)
    if scenario in among.scenarios:
        keys, wanted = among.scenarios[scenario], wanted + 1
    elif names := [name for name in cells if name in among.cells]:
        keys = among.cell_of(names)
        wanted = np.asarray(np.ravel_multi_index([cells[name] for name in names], among.sources.domain.shape(names)))
    known, group = np.unique(keys, return_inverse=True)
    order = np.argsort(group, kind="stable")
    running = np.cumsum((weights / np.bincount(group, weights)[group])[order])  # rises by 1 over each key's candidates
    # Steps of the golden ratio spread the rows of one key more evenly over its candidates than chance would.
    ranks = np.argsort(np.lexsort([random.random(size), wanted]))
    steps = (ranks[:, None] * _GOLDEN + random.random(_OPTIONS)) % 1
    places = np.searchsorted(known, wanted)[:, None] + np.clip(steps, 1e-6, 1 - 1e-6)
    return np.asarray(order[np.searchsorted(running, places)])


def _allocate_fractions(counts: Floats, floors: Floats, target: Floats, rows: float) -> Floats:
    """Each bin's part of `rows`. Bins below their floor come first, then those farthest below the target."""
    short = np.maximum(floors - counts, 0)
    if short.sum() > rows:
        return short * (rows / float(short.sum()))
    return best_counts(counts + short, target, counts.sum() + rows) - counts


def _whole_rows(fractions: Floats) -> Counts:
    """Whole numbers whose running total follows that of the fractions."""
    return np.asarray(np.diff(np.rint(np.cumsum(fractions)), prepend=0), np.int64)
