"""The pairs of parameters that the dependence check tests in a set, and what it expects of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.dependence import Claims, Pair, least_share_of
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.common.arrays import Floats
from evidence_gen.odd.joint import kept_share
from evidence_gen.planning.needs.within_bins import smooth_mass
from evidence_gen.stats.pairs import fitted_to_margins


@dataclass(frozen=True)
class ClaimedPairs:
    assessment: Assessment
    dataset: str

    @cached_property
    def _claims(self) -> Claims:
        return Claims(self.assessment.project, self.assessment.domain, self.assessment.measurements)

    @cached_property
    def tables(self) -> PairTables | None:
        tally = self.assessment.measurements.datasets[self.dataset].tally
        return PairTables(self.assessment.domain, tally, self.assessment.draws[self.dataset]) if tally else None

    @cached_property
    def pairs(self) -> list[Pair]:
        """Without those that fail already, which may rightly go together, and those that a third parameter links."""
        result = self.assessment.datasets[self.dataset].dependence
        failing = set(result.failing) if result else set()
        return [pair for pair in self._claims.tested if pair not in failing and not self._claims.link(pair)]

    def least_share(self, pair: Pair) -> float:
        return least_share_of(self._claims, self.dataset, pair)

    @cached_property
    def _masses(self) -> dict[str, Floats]:
        targets = self.assessment.targets[self.dataset]
        return {name: smooth_mass(axis, targets[name]) * 1e6 for name, axis in self.assessment.domain.axes.items()}

    def expected(self, pair: Pair, table: Floats) -> Floats:
        """The rows that the ODD claims of each cell, were this the set's table."""
        reference = self._claims.reference(pair)
        if reference and (claimed := reference.table(pair)) is not None:
            return np.asarray(claimed * (table.sum() / max(claimed.sum(), 1)))
        pattern = kept_share(self.assessment.domain, pair, self._masses)
        return fitted_to_margins(pattern, np.where(pattern > 0, table, 0))
