"""What every assessment says of a set's gaps: the least rows to add, and about how many more flights to collect."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.completeness import describe_box
from evidence_gen.checks.outcomes import AssessedDataset, Uncovered
from evidence_gen.checks.representativeness.counted import as_recorded
from evidence_gen.checks.representativeness.gate import short_beyond_chance
from evidence_gen.checks.representativeness.views import View, has_default_bins
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Flags, Floats, consecutive_runs
from evidence_gen.common.wording import about, count, listing
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.candidates import find_candidates
from evidence_gen.planning.demand import BEYOND_REACH, Demand, best_counts, first_that
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, find_shortfall
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.stats.bounds import Sample
from evidence_gen.stats.power import PROBABLY

_MOST_REGIONS = 10
_MOST_PER_SUBJECT = 2
_MOST_CELLS = 2  # regions of uncovered cells
_SHORT = 0.8  # a bin is named as a region when it holds less than this part of its target share


@dataclass(frozen=True)
class RequestedRegion:
    where: str
    groups: int  # that must pass through it, at the least; one may pass through several regions
    rows: int  # that they should spend there


@dataclass(frozen=True)
class CollectionRequest:
    """An estimate, for groups that are as long and as varied as those at hand, but aimed at the regions."""

    groups: int
    noun: str  # such as "flight"
    rows_per_group: int
    regions: list[RequestedRegion]
    further_regions: int = 0  # that are not listed

    @property
    def rows(self) -> int:
        return about(self.groups * self.rows_per_group)

    def lines(self) -> list[str]:
        """A headline, then one line for each region."""
        aim = "aimed at these regions" if self.regions else "like those at hand"
        groups = count(self.groups, f"more {self.noun}")
        headline = f"Collect about {groups} of {count(self.rows_per_group, 'row')} each, {aim}."
        regions = [
            f"{each.where}: at least {count(each.groups, self.noun)}, {count(each.rows, 'row')}"
            for each in self.regions
        ]
        further = [f"and {count(self.further_regions, 'further region')}"] if self.further_regions else []
        return [headline, *regions, *further]


@dataclass(frozen=True)
class PlanSummary:
    """The least that must be added to close a set's gaps."""

    rows: int | None  # the size of the plan, which only builds before version 0.3 hold
    lower_bound: int | None
    deficits: dict[str, int]  # the least that each subject, combination or scenario needs alone, largest first
    obstacles: list[str]  # why no plan exists
    notes: list[str] = field(default_factory=list)
    collection: CollectionRequest | None = None  # where the rows come in groups


def summarise(assessment: Assessment, dataset: str) -> PlanSummary | None:
    """None where there is no gap to plan for."""
    result = assessment.datasets[dataset]
    if result.loop is None or (
        result.loop == "sufficient" and all(each.status == "met" for each in result.scenarios.values())
    ):
        return None
    if split := assessment.project.datasets[dataset].split:
        return PlanSummary(None, None, {}, [f"New data goes to its source: run `plan --dataset {split.source}`."])
    try:
        shortfall = find_shortfall(assessment, dataset)
        collection = collection_request(shortfall, result, assessment.draws[dataset])
        for sources in shortfall.sources.linked():
            if sources.filters and sources.parameters:  # it would mislead to ask for rows that `where` drops
                find_candidates(sources, shortfall)
    except NoPlanError as error:
        return PlanSummary(None, None, {}, [f"{problem.cause} {problem.remedy}" for problem in error.problems])
    return PlanSummary(None, shortfall.lower_bound, shortfall.deficits, [], list(caveats(result)), collection)


def caveats(result: AssessedDataset) -> Iterator[str]:
    """Where the counts that a plan starts from do not tell the whole story."""
    if result.planned_rows:
        yield (
            f"The set counts {count(result.planned_rows, 'row')} of an earlier plan, which are no evidence. "
            f"Replace them with the data collected at those points, without the column `{PLAN_LABEL}`."
        )
    if result.basis == "counts":
        yield "Imported counts say nothing of cells or missing values, so the plan is for representativeness only."
    if absent := [name for name, parameter in result.parameters.items() if parameter.counts is None]:
        yield f"There are no counts for {listing(absent)}. The points follow the ODD there, and may not close a gap."


def collection_request(shortfall: Shortfall, result: AssessedDataset, draws: Draws) -> CollectionRequest | None:
    """None where each row is a draw of its own, or where no practical number would do."""
    if not draws.groups or draws.rows < 2 * draws.groups:
        return None
    demands = [each for each in shortfall.demands.values() if each.measured]
    for at, each in enumerate(demands):  # further groups are recorded in the same steps, which a plan's points are not
        if each.present and has_default_bins(each.axis.parameter):
            demands[at] = replace(each, resolved=as_recorded(each.axis, each.present, each.resolved)[0])
    for_subjects = max((_groups_for(each, draws, draws.groups) for each in demands), default=0)
    least = shortfall.domain.criteria.completeness.min_per_cell
    named = [RequestedRegion(f"the scenario {name}", short, short) for name, short in shortfall.scenarios.items()]
    cells = [_of_cells(shortfall.domain, each, least) for each in result.completeness.regions]
    groups = max([for_subjects, *(each.groups for each in (*named, *cells))])
    if not 0 < groups < BEYOND_REACH:
        return None
    length = draws.rows / draws.groups
    by_subject = [
        sorted(_regions(each, groups / draws.groups, length), key=lambda region: -region.rows) for each in demands
    ]
    ranked = [(rank, region) for own in by_subject for rank, region in enumerate(own[:_MOST_PER_SUBJECT])]
    bins = {region.where: region for _, region in sorted(ranked, key=lambda pair: (pair[0], -pair[1].rows))}
    unnamed = list({each.where: each for each in cells if each.where not in bins}.values())
    last = [*named, *unnamed[:_MOST_CELLS]][: _MOST_REGIONS // 2]
    listed = [*list(bins.values())[: _MOST_REGIONS - len(last)], *last]
    every = len(named) + len(unnamed) + result.completeness.region_count - len(cells) + sum(map(len, by_subject))
    groups = about(max([groups, *(each.groups for each in listed)]))
    return CollectionRequest(groups, draws.noun, round(length), listed, every - len(listed))


def _of_cells(domain: Domain, box: Uncovered, least: int) -> RequestedRegion:
    """A region of uncovered cells, named by only those parameters that it restricts."""
    sides = zip(box.parameters, box.first, box.last, strict=True)
    narrow = [(name, first, last) for name, first, last in sides if last - first + 1 < len(domain.axes[name].cells)]
    where = describe_box(domain, *zip(*narrow, strict=True)) if narrow else box.where
    return RequestedRegion(where, least, least * box.cells)


def _at_best(demand: Demand, growth: float) -> Floats:
    """The rows per bin, with this share more rows that all go where they are needed."""
    return best_counts(demand.counts, demand.target, max(demand.counted, 1) * (1 + growth))


def _groups_for(demand: Demand, draws: Draws, groups: int) -> int:
    """The further groups at which the subject would probably pass."""
    assert demand.present
    old, criteria, limit = demand.present.sample, demand.criteria, demand.v_limit**2
    if demand.is_met:
        return 0
    size = old.draws if demand.counted else draws.effective / 2
    least = math.ceil(max(groups * (criteria.min_draws / size - 1), demand.draws_short.max()))
    if not (demand.has_target and demand.counted):
        return least
    if not old.freedom:  # too few groups to tell how they scatter, so each is taken to stay in one bin
        return max(least, math.ceil(4 * math.sqrt(len(demand.bands)) / limit))

    def passes(further: int) -> bool:
        counts = _at_best(demand, further / groups)
        sample = _with_groups(old, counts, further, groups)
        fit = View.of_bins(demand.axis, sample, demand.resolved).joined(demand.bands).comparison.v_squared
        spare = counts - demand.floors(int(counts.sum()) - demand.counted)
        if fit is None or (np.add.reduceat(spare, demand.bands) < 0).any():
            return False
        unlucky = replace(fit, observed=fit.observed + fit.noise.trace + PROBABLY * fit.spread)
        return unlucky.observed < limit and unlucky.is_below(limit, criteria.confidence)

    return first_that(passes, max(least, 1), groups, tolerance=0.02)


def _with_groups(old: Sample, counts: Floats, further: int, groups: int) -> Sample:
    """The sample once it has grown to `counts`. The added groups scatter about their aim as the old ones scatter."""
    draws = old.draws * (1 + further / groups)
    if old.groups is None:
        return Sample(counts, draws)
    sizes, added = old.groups.sum(axis=1), counts - old.counts
    scatter = (old.groups - np.outer(sizes, old.shares)) * math.sqrt(1 + further / groups)
    # Old and added groups also differ from each other, which adds the variance of a mixture of two kinds.
    apart = (added - added.sum() * old.shares) * math.sqrt(groups / (groups + further) / further / len(sizes))
    sides = np.resize([1, -1], len(sizes))
    return Sample(counts, draws, np.outer(sizes / sizes.sum(), counts) + scatter + np.outer(sides, apart))


def _short_of_share(demand: Demand) -> Flags:
    """The bins whose band lacks much of its share, and those within a band that do so beyond chance."""
    assert demand.present
    bins = View.of_bins(demand.axis, demand.present.sample, demand.resolved)
    bands = bins.joined(demand.bands)
    surely = short_beyond_chance(bins, bins.counts < _SHORT * bins.expected, bands.size, 0, demand.criteria.confidence)
    return surely | np.repeat(bands.counts < _SHORT * bands.expected, demand.band_sizes)


def _regions(demand: Demand, growth: float, length: float) -> Iterator[RequestedRegion]:
    """Runs of neighbouring bins that lack draws, or much of their share."""
    axis, is_short = demand.axis, demand.draws_short > 0
    added = demand.draws_short / np.repeat(demand.band_sizes, demand.band_sizes)
    if demand.has_target and not demand.is_met:
        is_short |= _short_of_share(demand)
        added = np.maximum(_at_best(demand, growth) - demand.counts, added)
    bins = np.flatnonzero(is_short)
    if not len(bins):
        return
    runs = consecutive_runs(bins) if axis.ordered else [bins]
    for run in runs:
        where = axis.describe(axis.bins, run.tolist())
        condition = f" where {demand.subject.condition}" if demand.subject.condition else ""
        rows = float(added[run].sum())
        groups = math.ceil(max(demand.draws_short[run].max(), rows / length, 1))
        yield RequestedRegion(where + condition, about(groups), about(max(rows, 1)))
