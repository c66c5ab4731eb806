"""The rows per cell of each pair of parameters, and the draws that they rest on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.tally import Tally
from evidence_gen.stats.bounds import Sample

MOST_GAPS = 3  # that one check keeps, with their maps
_LARGEST_MAP = 900  # cells


@dataclass(frozen=True)
class PairTables:
    """One data set's or reference's tables. They are sums of the cells of completeness, and cost the scan nothing."""

    domain: Domain
    tally: Tally
    draws: Draws

    @cached_property
    def _holders(self) -> dict[frozenset[str], tuple[tuple[str, ...], Counts]]:
        holders: dict[frozenset[str], tuple[tuple[str, ...], Counts]] = {}
        for names, cells in self.domain.split(self.tally.cells):
            for pair in combinations(names, 2):
                holders.setdefault(frozenset(pair), (names, cells))
        return holders

    def table(self, pair: Sequence[str]) -> Counts | None:
        """None where no combination holds both."""
        if frozenset(pair) not in self._holders:
            return None
        names, cells = self._holders[frozenset(pair)]
        return np.asarray(np.einsum(cells, range(cells.ndim), [names.index(name) for name in pair]))

    @cached_property
    def atoms(self) -> dict[str, Floats]:
        return {name: self.tally.parameters[name].atoms.astype(float) for name in self.domain.axes}

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """Each parameter's rows per bin."""
        tallies = {name: self.tally.parameters[name] for name in self.domain.varying}
        return {
            name: self.draws.sample(self.domain.axes[name].bins.total(each.atoms), each)
            for name, each in tallies.items()
        }

    def size(self, pair: Sequence[str], rows: float) -> float:
        """The draws behind this many of a pair's rows. A cell's share scatters no more than that of so many rows."""
        samples = [self.samples[name] for name in pair]
        return min(each.draws * rows / max(float(each.counts.sum()), 1.0) for each in samples)

    def map(self, pair: Sequence[str]) -> PairMap | None:
        """None where it is too fine for a small figure."""
        table = self.table(pair)
        if table is None or table.size > _LARGEST_MAP:
            return None
        edges = [self.domain.axes[name].cells.edges.tolist() for name in pair]
        return PairMap(tuple(pair), edges, table.tolist(), self.domain.required(pair).tolist())
