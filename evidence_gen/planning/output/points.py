"""From a design to its points, a block at a time and in random order."""

from collections.abc import Iterator, Mapping

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.allowed.candidates import Candidates
from evidence_gen.planning.allowed.nodes import MARGIN, TrialValues, rounded
from evidence_gen.planning.needs.demand import Demand
from evidence_gen.planning.sizing.balance import Placed
from evidence_gen.planning.sizing.design import Design
from evidence_gen.planning.sizing.stage import Stage
from evidence_gen.planning.sources import Points

_BLOCK_VALUES = 300_000
# How far from its candidate a point may lie, at each attempt to keep its marks. If all fail, it is the candidate.
_REACHES = (1.0,) * 12 + tuple(0.7**step for step in range(1, 41))


def points(design: Design, random: np.random.Generator) -> Iterator[Points]:
    """Blocks drawn without replacement, so that the whole is shuffled without ever being held."""
    samplers = [_PointSampler(among, design.demands, random) for among in design.linked_sets]
    remaining = [_RemainingRows(stage, random) for stage in design.stages]
    left = np.array([stage.rows for stage in design.stages], np.int64)
    width = sum(len(among.located.points) for among in design.linked_sets)
    while size := min(int(left.sum()), _BLOCK_VALUES // width):
        sizes, drawn = _take(left, size, random).tolist(), []
        for of_stage, rows in zip(remaining, sizes, strict=True):
            if rows:
                parts = (sampler.around(*chosen) for sampler, chosen in zip(samplers, of_stage.draw(rows), strict=True))
                drawn.append({variable: values for part in parts for variable, values in part.items()})
        order = random.permutation(size)
        yield {name: np.concatenate([part[name] for part in drawn])[order] + 0.0 for name in drawn[0]}  # no -0.0


def _take(remaining: Counts, size: int, random: np.random.Generator) -> Counts:
    """Draw without replacement, and subtract the draw from `remaining`. Returns how many of each were drawn."""
    taken = random.multivariate_hypergeometric(remaining, size)
    remaining -= taken
    return taken


def _shuffled(repeats: Counts, random: np.random.Generator) -> Counts:
    return random.permutation(np.repeat(np.arange(len(repeats)), repeats))


class _RemainingRows:
    """What is left of a stage's rows."""

    def __init__(self, stage: Stage, random: np.random.Generator) -> None:
        self.stage, self.random, self.repeats = stage, random, stage.repeats.copy()
        self.left = [placed.rows.copy() for placed in stage.placed]

    def draw(self, size: int) -> Iterator[tuple[Counts, dict[str, Counts]]]:
        """For each linked set, each row's candidate, and the rows that must stay in each scenario."""
        stage, kinds = self.stage, _shuffled(_take(self.repeats, size, self.random), self.random)
        for placed, left, lot_of_kind, named in zip(stage.placed, self.left, stage.lots, stage.scenarios, strict=True):
            lots = lot_of_kind[kinds]
            yield self._candidates(placed, left, lots), {name: np.flatnonzero(lots == at) for at, name in named.items()}

    def _candidates(self, placed: Placed, left: Counts, lots: Counts) -> Counts:
        starts = np.searchsorted(placed.lots, np.arange(placed.lots[-1] + 2))
        entries, order = starts[lots], np.argsort(lots, kind="stable")
        sizes = np.bincount(lots, minlength=len(starts) - 1)
        ends = np.cumsum(sizes)
        for lot in np.flatnonzero((sizes > 0) & (np.diff(starts) > 1)).tolist():
            taken = _take(left[starts[lot] : starts[lot + 1]], sizes[lot], self.random)
            entries[order[ends[lot] - sizes[lot] : ends[lot]]] += _shuffled(taken, self.random)
        return placed.candidates[entries]


class _PointSampler:
    """Random points that no check tells from their candidates. Within a piece they follow the target."""

    def __init__(self, among: Candidates, demands: Mapping[str, Demand], random: np.random.Generator) -> None:
        self.among, self.linked, self.random = among, among.linked, random
        self.demands = {key: demands[key] for key in among.pieces if demands[key].axis.ordered}
        self.running = {key: _running_total(demand) for key, demand in self.demands.items()}
        self.typical = {each: float(np.median(np.abs(values))) for each, values in among.located.points.items()}
        self.kept = len(among.pieces) + len(among.linked.names)  # the marks before those of the scenarios

    def around(self, candidates: Counts, scenarios: Mapping[str, Counts]) -> Points:
        own = self.among.located.take(candidates)
        values = {variable: numbers.copy() for variable, numbers in own.points.items()}
        must_hit = {name: np.bincount(rows, minlength=len(own)) for name, rows in scenarios.items()}
        rows = np.arange(len(own))
        for reach in _REACHES:
            tried = self.linked.locate(
                {each.variable: self._moved(each, candidates[rows], reach) for each in self.linked.trials}
            )
            fits = tried.inside & (tried.marks[: self.kept] == own.marks[: self.kept, rows]).all(axis=0)
            for name, flags in must_hit.items():
                fits &= self.linked.scenarios(tried)[name] >= flags[rows]
            for variable, numbers in tried.points.items():
                values[variable][rows[fits]] = numbers[fits]
            if not len(rows := rows[~fits]):
                break
        return values

    def _moved(self, trials: TrialValues, candidates: Counts, reach: float) -> Floats:
        own = self.among.located.points[trials.variable][candidates]
        if trials.axis is None:
            return trials.beside(own, reach, self.typical[trials.variable], self.random) if self.linked.names else own
        if not trials.axis.ordered:
            return own
        drawn = own.copy()
        for key, demand in self.demands.items():
            if demand.axis.name == trials.variable:
                pieces = self.among.pieces[key][candidates]
                drawn[pieces >= 0] = self._drawn(key, pieces[pieces >= 0])
        if reach == 1:
            return rounded(trials.axis, drawn)
        values = rounded(trials.axis, own + (drawn - own) * reach * self.random.choice([-1, 1], len(own)))
        # A scenario may hold one parameter to a single value, which leaves the others free.
        return np.where(np.isin(own, trials.named), own, values)

    def _drawn(self, key: str, pieces: Counts) -> Floats:
        axis = self.demands[key].axis
        ends = axis.extent[self.demands[key].pieces.starts]
        values = np.interp(pieces + self.random.random(len(pieces)), self.running[key], axis.extent)
        return values if axis.grid else values + MARGIN * (ends[pieces] + ends[pieces + 1] - 2 * values)


def _running_total(demand: Demand) -> Floats:
    """Over the atoms, rising by 1 in each piece."""
    weights = demand.planned_atoms + demand.mass * 1e-100 + 1e-250
    return np.append(0, np.cumsum(weights / demand.pieces.total(weights)[demand.pieces.of_atom]))
