"""The rows per cell of each pair of parameters, and the draws that they rest on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import listing
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.joint import GRIDS
from evidence_gen.scan.flights import pair_key
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.tally import Tally
from evidence_gen.stats.bounds import Sample

MOST_GAPS = 3  # that one check keeps, with their maps
_LARGEST_MAP = 900  # cells


def named(combinations: Iterable[Sequence[str]]) -> str:
    return listing(dict.fromkeys(" × ".join(names) for names in combinations), 4)


@dataclass(frozen=True)
class PairTables:
    """One data set's or reference's tables. They are sums of the cells of completeness."""

    domain: Domain
    measured: Measured
    draws: Draws

    @property
    def tally(self) -> Tally:
        assert self.measured.tally
        return self.measured.tally

    @cached_property
    def _tables(self) -> dict[tuple[str, ...], Counts]:
        return self.domain.pairs(self.tally.cells)

    def table(self, pair: Sequence[str]) -> Counts | None:
        """None where no combination holds both."""
        return self._tables.get(tuple(pair))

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

    def size(self, pair: Sequence[str], rows: float, bands: int) -> float:
        """The independent rows that this many of a pair's rows are worth on a grid, and never fewer than the draws."""
        samples, effects = [self.samples[name] for name in pair], self.measured.design_effects.get(pair_key(pair))
        draws = min(each.draws * rows / max(float(each.counts.sum()), 1.0) for each in samples)
        return max(draws, rows / effects[GRIDS.index(bands)]) if effects else draws

    def maps(self, pair: Sequence[str]) -> list[PairMap]:
        """The pair's map, unless it is too fine for a small figure."""
        table = self.table(pair)
        return [] if table is None or table.size > _LARGEST_MAP else [pair_map(self.domain, pair, table)]


def pair_map(domain: Domain, pair: Sequence[str], table: Counts) -> PairMap:
    edges = [domain.axes[name].cells.edges.tolist() for name in pair]
    return PairMap(tuple(pair), edges, table.tolist(), domain.required(pair).tolist())
