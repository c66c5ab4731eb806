"""The bins or cells in which a check lacks data, and which of them a deviation on named regions covers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count, listing, measure
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Criteria, Parameter
from evidence_gen.stats import measures

Region = Mapping[str, Sequence[str]]
"""By parameter, its lowest and highest value or its categories, as typed."""

_EDGE_TOLERANCE = 1e-3  # of an interval's width, so that an edge can be typed as the dossier rounds it


def _bounds(typed: Sequence[str]) -> tuple[float, float] | None:
    try:
        low, high = (float(text.replace("−", "-")) for text in typed)
    except ValueError:
        return None
    return (low, high) if math.isfinite(low) and math.isfinite(high) and low < high else None


def region_fault(region: Region, odd: Mapping[str, Parameter]) -> str:
    """Why the region does not describe a part of this ODD. Empty if it does."""
    for name, typed in region.items():
        if name not in odd:
            return f"{name} is not a parameter of the ODD"
        categories = odd[name].categories
        if categories and (unknown := [each for each in typed if each not in categories]):
            return f"{name} has no category '{unknown[0]}'"
        if not categories and _bounds(typed) is None:
            return f"{name} needs its lowest and its highest value, in that order"
    return "" if region else "a region names no parameter"


@dataclass(frozen=True)
class PartTable:
    """The bins of one parameter, or the cells of one combination."""

    parameters: Mapping[str, Parameter]
    edges: Sequence[Floats]
    lacking: Flags

    def inside(self, regions: Iterable[Region]) -> Flags:
        """The parts that lie wholly in one of the regions. A region on other parameters holds none of them."""
        found = np.zeros(self.lacking.shape, bool)
        for region in regions:
            if region.keys() <= self.parameters.keys():
                along = map(_intervals_inside, self.parameters.values(), self.edges, map(region.get, self.parameters))
                found[np.ix_(*along)] = True
        return found

    def places(self, flags: Flags) -> Iterator[str]:
        """Each run of flagged bins, or the box around the flagged cells."""
        if flags.ndim > 1 and flags.any():
            where = np.nonzero(flags)
            box = self._box([int(each.min()) for each in where], [int(each.max()) for each in where])
            yield f"{len(where[0]):,} within {box}"
        elif flags.ndim == 1:
            for is_flagged, run in groupby(range(len(flags)), lambda at: bool(flags[at])):
                if is_flagged:
                    bins = list(run)
                    yield self._box(bins[:1], bins[-1:])

    def _box(self, first: Sequence[int], last: Sequence[int]) -> str:
        sides = zip(self.parameters.items(), self.edges, first, last, strict=True)
        return " with ".join(
            f"{name} {span(parameter, edges.tolist(), start, end)}" for (name, parameter), edges, start, end in sides
        )


def _intervals_inside(parameter: Parameter, edges: Floats, typed: Sequence[str] | None) -> Flags:
    lows, highs = edges[:-1], edges[1:]
    if typed is None:
        return np.ones(len(lows), bool)
    if parameter.categories:
        held = (parameter.categories[int(low) : int(high)] for low, high in zip(lows, highs, strict=True))
        return np.array([set(names) <= set(typed) for names in held], bool)
    low, high = _bounds(typed) or (math.inf, -math.inf)
    slack = (highs - lows) * _EDGE_TOLERANCE
    return (lows >= low - slack) & (highs <= high + slack)


@dataclass(frozen=True)
class Parts:
    noun: str
    tables: Sequence[PartTable]

    @property
    def total(self) -> int:
        return sum(int(table.lacking.sum()) for table in self.tables)

    def covered(self, regions: Sequence[Region]) -> int:
        return sum(int((table.lacking & table.inside(regions)).sum()) for table in self.tables)

    def share(self, amount: int) -> str:
        return f"{amount:,} of the {count(self.total, self.noun)} short of data"

    def left(self, regions: Sequence[Region]) -> str:
        """What the regions leave of the gap. Empty only if they cover all of it."""
        places = [place for table in self.tables for place in table.places(table.lacking & ~table.inside(regions))]
        return f"{self.share(self.total - self.covered(regions))}: {listing(places, 4)}" if places else ""


@dataclass(frozen=True)
class _BinParts(Parts):
    """A fit can also fail by an excess, which no gap names. So the bins outside the regions must fit by themselves."""

    counts: Floats
    target: Floats
    limits: tuple[float, float]  # of KL and V

    def left(self, regions: Sequence[Region]) -> str:
        if short := super().left(regions):
            return short
        rest = ~self.tables[0].inside(regions).ravel()
        counts, target = self.counts[rest], self.target[rest]
        if len(counts) < 2:
            return ""
        shares = target / target.sum()
        kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
        if kl < self.limits[0] and v < self.limits[1]:
            return ""
        found = f"KL = {measure(kl, measures.KL_LIMITS)} and V = {measure(v, measures.V_LIMITS)}"
        return f"the fit of the other {count(len(counts), 'bin')}, which is not within the limits by itself ({found})"


@dataclass(frozen=True)
class _CaseParts(Parts):
    """A region covers a case's bins only if it names no value of `given` or includes the case's."""

    cases: Sequence[tuple[str, Parts]]  # each with its condition in words

    def left(self, regions: Sequence[Region]) -> str:
        if short := super().left(regions):
            return short
        return "; ".join(f"where {words}, {rest}" for words, parts in self.cases if (rest := parts.left(regions)))


def bin_parts(domain: Domain, name: str, results: Mapping[str, ParameterResult], criteria: Criteria) -> Parts | None:
    """None unless each of the parameter's distributions is met, or fails and has located gaps."""
    unmet = [subject for subject in domain.judged(name) if results[subject.key].status != "met"]
    if not unmet or not all(results[each.key].status == "not-met" and results[each.key].gaps for each in unmet):
        return None
    found = [(str(each.condition), _subject_parts(domain, each, results[each.key], criteria)) for each in unmet]
    if name not in domain.cases:
        return found[0][1]
    return _CaseParts("bin", [table for _, parts in found for table in parts.tables], found)


def _subject_parts(domain: Domain, subject: Subject, result: ParameterResult, criteria: Criteria) -> Parts:
    lacking = np.zeros(len(subject.axis.bins), bool)
    for gap in result.gaps:
        lacking[gap.first : gap.last + 1] = True
    table = PartTable({subject.axis.name: subject.parameter}, [np.array(result.edges)], lacking)
    if condition := subject.condition:
        given = domain.axes[condition.given]
        edges = given.bins.edges[condition.index : condition.index + 2]
        table = PartTable({given.name: given.parameter, **table.parameters}, [edges, *table.edges], lacking[None])
    if result.target is None:
        return Parts("bin", [table])
    limits = measures.tier_limits(criteria, subject.parameter.tier)
    return _BinParts("bin", [table], np.array(result.counts, float), np.array(result.target), limits)


def cell_parts(domain: Domain, uncovered: Iterable[tuple[Sequence[str], Flags]]) -> Parts | None:
    """`uncovered` holds each combination's parameters and its cells that lack rows."""
    tables = []
    for names, flags in uncovered:
        if flags.any():
            axes = [domain.axes[name] for name in names]
            edges = [axis.cells.edges for axis in axes]
            tables.append(PartTable({axis.name: axis.parameter for axis in axes}, edges, flags))
    return Parts("cell", tables) if tables else None
