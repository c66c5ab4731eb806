"""Whether each pair of parameters is spread as the ODD claims (method, "Dependence")."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from statistics import NormalDist

import numpy as np

from evidence_gen.checks.base import Assessment, CheckScope, JointCheck
from evidence_gen.checks.outcomes import AssessedDataset, DependenceResult, PairGap
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.draws import find_draws
from evidence_gen.checks.shared.pair_tables import MOST_GAPS, PairTables, named
from evidence_gen.checks.verdicts import Verdict, compose, inconclusive, met, not_met, unsupplied
from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.common.wording import count, is_placeholder, percent
from evidence_gen.odd.joint import GRIDS, Grid, are_tied, fitted_to_margins, kept_share
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.stats.bounds import beyond_chance

Pair = tuple[str, str]
_LEAST_SHARE = 0.05  # `min_share: 0` would leave a check that cannot fail
_RARE_BLOCK = 0.25  # of the product of its margins; the ODD or the reference all but rules such a block out
_SELDOM = 4  # standard deviations
_DECLARE = (
    "If they rightly go together, list them under `dependent` with a rationale, give one a target for each case of "
    "the other with `given`, or exclude what cannot occur. Otherwise add data there."
)


class DependenceCheck(JointCheck):
    name, code = "dependence", "DEP"
    criteria = ("tiers", "confidence", "min_share", "completeness")
    shall = (
        "No region of two parameters shall be starved of data through a dependence between them "
        "that the ODD does not state."
    )

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return map(CheckScope, project.within_odd if len(project.varying) > 1 else ())

    def judge(self, assessment: Assessment, scope: CheckScope) -> DependenceResult:
        claims, name = assessment.once(Claims), scope.dataset
        counts = {"held": len(claims.tested), "tied": len(claims.tied), "declared": len(claims.declared)}
        if not claims.tested:
            return compose(DependenceResult, met("No pair is left to test.").adding(*claims.untested()), **counts)
        if (tables := assessment.pair_tables.get(name)) is None:
            return compose(DependenceResult, unsupplied("pairs of parameters"), **counts)
        planned = assessment.measurements.datasets[name].planned_rows
        if tables.draws.doubt:
            return compose(DependenceResult, tables.draws.doubt.unless_planned(planned), **counts)
        outcomes = [_test_pair(assessment, name, pair) for pair in claims.tested]
        holes = sorted((each for each in outcomes if each.gap), key=lambda each: (not each.is_refuted, -each.lacking))
        gaps = [each.gap for each in holes[:MOST_GAPS] if each.gap]
        grids = [each.shown_on for each in outcomes if each.shown_on]
        coarsest = min(grids, key=math.prod) if len(grids) == len(outcomes) else None
        verdict = _starved(holes, gaps[0], len(outcomes)) if holes else _unstarved(assessment, name, outcomes, coarsest)
        verdict = verdict.adding(*claims.untested()).unless_planned(planned)
        failing = [each.pair for each in holes]
        return compose(DependenceResult, verdict, **counts, coarsest=coarsest, failing=failing, gaps=gaps)

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, bindings = assessment.project, assessment.bindings
        measured = assessment.measurements.datasets[scope.dataset]
        parameters = {name: (stated_as(each, "criterion"), each.given) for name, each in project.odd.items()}
        references = {name: file_hashes(each) for name, each in assessment.measurements.references.items()}
        counts = bindings.cells(measured.tally) if measured.tally else file_hashes(measured)
        declared = stated_as(project.dependent, "definition", "reason")
        return bindings.odd, parameters, references, declared, counts, int(assessment.draws[scope.dataset].effective)

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return chain(*dataset.dependence.failing) if dataset and dataset.dependence else ()


class Claims:
    """What the ODD claims of each pair. It is the same for every data set."""

    def __init__(self, assessment: Assessment) -> None:
        self.project, domain = assessment.project, assessment.domain
        pairs = list(combinations(domain.varying, 2))
        lists = [set(each.between) for each in self.project.dependent if not is_placeholder(each.rationale)]
        self.tied = {pair for pair in pairs if are_tied(domain, *pair)}
        self.declared = {pair for pair in pairs if any(names.issuperset(pair) for names in lists)} - self.tied
        self.tested = [pair for pair in pairs if pair not in self.tied and pair not in self.declared]
        self._tied_to = {one: [two for two in domain.varying if are_tied(domain, one, two)] for one in domain.varying}
        self._references: dict[str, tuple[object, PairTables]] = {}  # by parameter, with the hashes of its files
        for name, measured in assessment.measurements.references.items():
            assert measured.tally
            own = domain.within(each for each in domain.axes if each in measured.tally.parameters)
            tables = PairTables(own, measured, find_draws(own, self.project.references[name], measured))
            self._references[name] = sorted((file.sha256, file.part) for file in measured.files), tables

    def untested(self) -> Iterator[str]:
        if self.tied:
            yield f"Tied by a target's cases or by an expression: {count(len(self.tied), 'pair')}."
        if self.declared:
            yield f"Declared dependent, with no joint target: {count(len(self.declared), 'pair')}."
        if any(is_placeholder(each.rationale) for each in self.project.dependent):
            yield "A declared dependence that states no rationale does not count."

    def reference(self, pair: Pair) -> PairTables | None:
        """The one reference that both targets come from, if there is one."""
        one, other = (self._references.get(name) for name in pair)
        return one[1] if one and other and one[0] == other[0] else None

    def pattern(self, pair: Pair, tables: PairTables) -> Floats:
        """The shape expected of the pair's table: even outside the exclusions, unless both are tied to a third."""
        pattern = kept_share(tables.domain, pair, tables.atoms)
        if link := next((name for name in self._tied_to[pair[0]] if name in self._tied_to[pair[1]]), None):
            first, second = (np.asarray(tables.table((each, link)), float) for each in pair)
            pattern *= np.einsum("ik,jk", first, second / np.maximum(second.sum(axis=0), 1))
        return pattern


@dataclass(frozen=True)
class _Outcome:
    """One pair of one data set against its claim. With nothing but the pair, the draws are too few to tell."""

    pair: Pair
    shown_on: tuple[int, int] | None = None  # the grid on which every block holds its least share
    doubt: Verdict | None = None
    gap: PairGap | None = None  # its starved block
    lacking: float = 0.0  # there, as a share of all rows
    is_refuted: bool = False  # that block is shown to be starved against reference data


def _test_pair(assessment: Assessment, name: str, pair: Pair) -> _Outcome:
    claims, tables, targets = assessment.once(Claims), assessment.pair_tables[name], assessment.targets[name]
    if (table := tables.table(pair)) is None:
        remedy = "Set `strength: 2` under `criteria.completeness`, or list the pairs under `dependent`."
        return _Outcome(pair, doubt=inconclusive("The criteria count each parameter alone, and no pairs.", remedy))
    rows = table.astype(float)
    if reference := claims.reference(pair):
        if doubt := next(filter(None, (targets[each].doubt or targets[each].weakness for each in pair)), None):
            return _Outcome(pair, doubt=doubt)
        claimed = np.asarray(reference.table(pair), float)
    else:
        pattern = claims.pattern(pair, tables)
        rows = np.where(pattern > 0, rows, 0)
        claimed = fitted_to_margins(pattern, rows)
    if not (rows.any() and claimed.any()):
        return _Outcome(pair)
    least = _least_share(claims.project, name, pair)
    confidence = max(claims.project.criteria_for(name, each).confidence for each in pair)
    level = (1 - confidence) / (len(claims.tested) * sum(bands**2 for bands in GRIDS))  # Bonferroni's
    quantile, is_short = NormalDist().inv_cdf(confidence), False
    for bands in GRIDS:
        grid, size = Grid.of(tables.domain, pair, claimed, bands), tables.size(pair, rows.sum(), bands)
        if reference:
            size = 1 / (1 / size + 1 / reference.size(pair, claimed.sum(), bands))
        found, expected = (grid.total(each) / each.sum() for each in (rows, claimed))
        held, due = size * found, size * expected  # in independent rows
        starved = (held < least * due) & beyond_chance(held, due, level)
        if starved.any():
            worst = int(np.where(starved, due - held, 0).argmax())
            basis = "the reference data has" if reference else "unrelated parameters would give"
            shares = f"{percent(found[worst])} of the rows, where {basis} {percent(expected[worst])}"
            is_refuted = bool(reference and beyond_chance(held[starved], least * due[starved], 1 - confidence).any())
            gap = _gap(tables, pair, np.flatnonzero(grid.blocks == worst), shares)
            return _Outcome(pair, gap=gap, lacking=expected[worst] - found[worst], is_refuted=is_refuted)
        square = expected.reshape(grid.shape)
        matters = expected > _RARE_BLOCK * np.outer(square.sum(axis=1), square.sum(axis=0)).ravel()
        margin = 2 * (np.sqrt(held) - np.sqrt(least * due))[matters].min()  # in a Poisson count's standard deviations
        is_short = is_short or margin < 0  # a coarser grid may still prove the shortfall, but must not hide it
        if min(grid.shape) > 1 and margin >= quantile and not is_short:
            return _Outcome(pair, shown_on=grid.shape)
        if (1 - least) * math.sqrt(due[matters].min()) >= _SELDOM + quantile * math.sqrt(least):
            break  # chance seldom fails blocks that expect so much, so a coarser grid would only hide a fault
    return _Outcome(pair)


def _least_share(project: Project, name: str, pair: Pair) -> float:
    return max(_LEAST_SHARE, *(project.criteria_for(name, each).least_share(project.odd[each].tier) for each in pair))


def _gap(tables: PairTables, pair: Pair, cells: Positions, shares: str) -> PairGap:
    axes, maps = [tables.domain.axes[name] for name in pair], tables.maps(pair)
    sides = zip(axes, np.unravel_index(cells, tables.domain.shape(pair)), strict=True)
    region = " with ".join(axis.describe(axis.cells, np.unique(own).tolist()) for axis, own in sides)
    return PairGap(pair, f"Data is short at {region}: {shares}.", maps, cells.tolist() if maps else [])


def _starved(holes: Sequence[_Outcome], worst: PairGap, pairs: int) -> Verdict:
    """Only a departure from reference data is `not-met`. Otherwise the ODD may just have left a dependence out."""
    tested = f"of {count(pairs, 'pair')} tested"
    if refuted := [each.pair for each in holes if each.is_refuted]:
        finding = f"{worst.finding} The set departs from the reference in {len(refuted):,} {tested}: {named(refuted)}."
        return not_met(finding, "Add data there, or record a deviation.")
    which = f"{len(holes):,} {tested}: {named(each.pair for each in holes)}"
    return inconclusive(f"{worst.finding} The ODD does not state this dependence, which shows in {which}.", _DECLARE)


def _unstarved(assessment: Assessment, name: str, outcomes: Sequence[_Outcome], grid: Sequence[int] | None) -> Verdict:
    if doubt := next((each.doubt for each in outcomes if each.doubt), None):
        return doubt
    noun, tested = assessment.draws[name].noun, f"{count(len(outcomes), 'pair')} tested"
    if grid is None:
        unsettled = [each.pair for each in outcomes if not each.shown_on]
        finding = (
            f"The {noun}s neither show nor rule out a region with too little data, "
            f"in {len(unsettled):,} of {tested}: {named(unsettled)}."
        )
        remedy = f"More {noun}s would settle this. Or list under `dependent` the parameters that rightly go together."
        return inconclusive(finding, remedy).because("sampling")
    least = min(_least_share(assessment.project, name, each.pair) for each in outcomes)
    return met(
        f"No region is found with too little data, in {tested}. On grids of {grid[0]} × {grid[1]} blocks or more, "
        f"every block holds at least {percent(least, least)} of its expected rows. A finer hole may go unseen."
    )
