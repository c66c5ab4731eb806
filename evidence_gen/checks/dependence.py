"""Whether each pair of parameters is spread as the ODD claims (method, "Dependence")."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit, ResolvedTarget, unsupplied
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    DependenceResult,
    PairGap,
    Verdict,
    compose,
    inconclusive,
    met,
    not_met,
    unless_planned,
)
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.draws import find_draws
from evidence_gen.checks.shared.pair_tables import MOST_GAPS, PairTables
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, is_placeholder, listing, percent
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.joint import are_tied, kept_share
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.pairs import Hole, PairGate, fitted_to_margins

Pair = tuple[str, str]
_LEAST_SHARE = 0.05  # `min_share: 0` would leave a check that cannot fail
_DECLARE = (
    "If they rightly go together, list them under `dependent` with a rationale, give one a target for each case of "
    "the other with `given`, or exclude what cannot occur. Otherwise add data there."
)


class DependenceCheck(CheckKind):
    name, code, chapter = "dependence", "DEP", "representativeness"
    criteria = ("tiers", "confidence", "min_share", "completeness")
    optional, follows = True, "representativeness"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return map(CheckScope, project.within_odd if len(project.varying) > 1 else ())

    def requirement(self, project: Project, name: str) -> str:
        return (
            "No region of two parameters shall be starved of data through a dependence between them "
            "that the ODD does not state."
        )

    def judge(self, assessment: Assessment, scope: CheckScope) -> DependenceResult:
        claims, name = assessment.once(Claims.of), scope.dataset
        tables, targets = assessment.pair_tables.get(name), assessment.targets[name]
        counts = {"held": len(claims.tested), "tied": len(claims.tied), "declared": len(claims.declared)}
        if not claims.tested:
            return compose(DependenceResult, _with_untested(met("No pair is left to test."), claims), **counts)
        if tables is None:
            return compose(DependenceResult, unsupplied("pairs of parameters"), **counts)
        planned = claims.measurements.datasets[name].planned_rows
        if tables.draws.doubt:
            return compose(DependenceResult, unless_planned(tables.draws.doubt, planned), **counts)
        outcomes = [_test_pair(claims, name, pair, tables, targets) for pair in claims.tested]
        holes = [(each, each.hole) for each in outcomes if each.hole]
        holes.sort(key=lambda found: (not found[0].by_reference, found[1].found - found[1].expected))
        gaps = [_gap(tables, each, hole) for each, hole in holes[:MOST_GAPS]]
        grids = [each.shown_on for each in outcomes if each.shown_on]
        coarsest = min(grids, key=lambda shape: shape[0] * shape[1]) if len(grids) == len(outcomes) else None
        failing = [each for each, _ in holes]
        verdict = _failure(failing, gaps, len(outcomes)) if gaps else _without_holes(outcomes, coarsest, tables)
        return compose(
            DependenceResult,
            unless_planned(_with_untested(verdict, claims), planned),
            **counts,
            coarsest=coarsest,
            failing=[each.pair for each in failing],
            gaps=gaps,
        )

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        is_checked = CheckScope(dataset) in self.scopes(assessment.project)
        return {"dependence": assessment.result(self.name, CheckScope(dataset))} if is_checked else {}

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

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        drawn = dataset and dataset.dependence and any(gap.maps for gap in dataset.dependence.gaps)
        return [("figure", self.name, scope.dataset), ("table", "joint")] if drawn else [("table", "joint")]


@dataclass(frozen=True)
class Claims:
    """What the ODD claims of each pair. It is the same for every data set."""

    project: Project
    domain: Domain
    measurements: Measurements

    @classmethod
    def of(cls, assessment: Assessment) -> "Claims":
        return cls(assessment.project, assessment.domain, assessment.measurements)

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(combinations(self.domain.varying, 2))

    @cached_property
    def tied(self) -> set[Pair]:
        return {pair for pair in self.pairs if are_tied(self.domain, *pair)}

    @cached_property
    def declared(self) -> set[Pair]:
        """The pairs under `dependent`. A placeholder for a rationale declares nothing."""
        lists = [set(each.between) for each in self.project.dependent if not is_placeholder(each.rationale)]
        return {pair for pair in self.pairs if any(names.issuperset(pair) for names in lists)} - self.tied

    @cached_property
    def tested(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair not in self.tied and pair not in self.declared]

    @cached_property
    def _tied_to(self) -> dict[str, list[str]]:
        others: dict[str, list[str]] = {name: [] for name in self.domain.varying}
        for one, other in filter(self.tied.__contains__, self.pairs):
            others[one].append(other)
            others[other].append(one)
        return others

    def link(self, pair: Pair) -> str | None:
        """A third parameter that both are tied to."""
        return next((name for name in self._tied_to[pair[0]] if name in self._tied_to[pair[1]]), None)

    @cached_property
    def _references(self) -> dict[str, tuple[object, PairTables]]:
        """By parameter, the hashes that identify its reference data, and that data's pair tables."""
        found: dict[str, tuple[object, PairTables]] = {}
        for name, measured in self.measurements.references.items():
            assert measured.tally
            target = self.project.references[name]
            own = self.domain.within(each for each in self.domain.axes if each in measured.tally.parameters)
            tables = PairTables(own, measured.tally, find_draws(own, target, measured))
            found[name] = sorted((file.sha256, file.part) for file in measured.files), tables
        return found

    def reference(self, pair: Pair) -> PairTables | None:
        """The one reference that both targets come from, if there is one."""
        one, other = (self._references.get(name) for name in pair)
        return one[1] if one and other and one[0] == other[0] else None


@dataclass(frozen=True)
class _PairOutcome:
    """One pair of one data set against its claim."""

    pair: Pair
    by_reference: bool
    hole: Hole | None = None
    shown_on: tuple[int, int] | None = None
    least_share: float = 0.0
    doubt: Verdict | None = None


def _test_pair(
    claims: Claims, name: str, pair: Pair, tables: PairTables, targets: Mapping[str, ResolvedTarget]
) -> _PairOutcome:
    table, reference = tables.table(pair), claims.reference(pair)
    if table is None:
        remedy = "Set `strength: 2` under `criteria.completeness`, or list the pairs under `dependent`."
        return _PairOutcome(pair, False, doubt=inconclusive("Pairs are not counted at strength 1.", remedy))
    rows = table.astype(float)
    if reference:
        if doubt := next(filter(None, (targets[each].doubt or targets[each].weakness for each in pair)), None):
            return _PairOutcome(pair, True, doubt=doubt)
        expected = np.asarray(reference.table(pair), float)
    else:
        pattern = _pattern(claims, pair, tables)
        rows = np.where(pattern > 0, rows, 0)
        expected = fitted_to_margins(pattern, rows)
    if not (rows.any() and expected.any()):
        return _PairOutcome(pair, bool(reference))
    size = tables.size(pair, rows.sum())
    if reference:
        size = 1 / (1 / size + 1 / reference.size(pair, expected.sum()))
    criteria = [claims.project.criteria_for(name, each) for each in pair]
    axes = [claims.domain.axes[each] for each in pair]
    least_share, confidence = least_share_of(claims, name, pair), max(each.confidence for each in criteria)
    ordered = axes[0].ordered, axes[1].ordered
    gate = PairGate(rows / rows.sum(), expected / expected.sum(), ordered, size, least_share, confidence)
    hole = gate.hole(len(claims.tested))
    return _PairOutcome(pair, bool(reference), hole, None if hole else gate.shown_on(), least_share)


def least_share_of(claims: Claims, name: str, pair: Pair) -> float:
    project = claims.project
    return max(_LEAST_SHARE, *(project.criteria_for(name, each).least_share(project.odd[each].tier) for each in pair))


def _pattern(claims: Claims, pair: Pair, tables: PairTables) -> Floats:
    """The shape expected of the pair's table, before it is scaled to the set's margins.

    It is even outside the exclusions, unless both parameters are tied to a third, which then links them.
    """
    pattern = kept_share(claims.domain, pair, tables.atoms)
    if link := claims.link(pair):
        first, second = (np.asarray(tables.table((each, link)), float) for each in pair)
        pattern *= np.einsum("ik,jk", first, second / np.maximum(second.sum(axis=0), 1))
    return pattern


def _gap(tables: PairTables, outcome: _PairOutcome, hole: Hole) -> PairGap:
    axes = (tables.domain.axes[name] for name in outcome.pair)
    region = " with ".join(
        axis.describe(axis.cells, np.flatnonzero(flags).tolist())
        for axis, flags in zip(axes, (hole.across, hole.up), strict=True)
    )
    basis = "the reference data has" if outcome.by_reference else "the two margins lead one to expect"
    finding = f"{region} holds {percent(hole.found)} of the rows, where {basis} {percent(hole.expected)}."
    marked = np.flatnonzero(np.outer(hole.across, hole.up)).tolist()
    drawn = tables.map(outcome.pair)
    return PairGap(outcome.pair, finding, [drawn] if drawn else [], marked if drawn else [])


def _named(outcomes: Sequence[_PairOutcome]) -> str:
    return listing((" × ".join(each.pair) for each in outcomes), 4)


def _failure(failing: Sequence[_PairOutcome], gaps: Sequence[PairGap], pairs: int) -> Verdict:
    """Only a departure from reference data is `not-met`. Otherwise the ODD may just have left a dependence out."""
    where = f"of {count(pairs, 'pair')} tested"
    if against := [each for each in failing if each.by_reference]:
        finding = f"The set departs from the reference data in {len(against):,} {where}: {_named(against)}."
        return not_met(f"{finding} The region {gaps[0].finding}", "Add data there, or record a deviation.")
    finding = (
        f"The data shows a dependence that the ODD does not state, in {len(failing):,} {where}: {_named(failing)}."
    )
    return inconclusive(f"{finding} The region {gaps[0].finding}", _DECLARE)


def _without_holes(outcomes: Sequence[_PairOutcome], coarsest: tuple[int, int] | None, tables: PairTables) -> Verdict:
    if doubt := next((each.doubt for each in outcomes if each.doubt), None):
        return doubt
    if coarsest is None:
        unsettled = [each for each in outcomes if not each.shown_on]
        finding = (
            f"The draws can neither show nor rule out a starved region in {len(unsettled):,} "
            f"of {count(len(outcomes), 'pair')} tested: {_named(unsettled)}."
        )
        remedy = f"Add more {tables.draws.noun}s, or list under `dependent` those that rightly go together."
        return inconclusive(finding, remedy)
    share = min(each.least_share for each in outcomes)
    return met(
        f"In {count(len(outcomes), 'pair')} tested, every block holds at least {percent(share, share)} of its expected "
        f"rows, on grids of {coarsest[0]} × {coarsest[1]} blocks or more. No starved region is found on finer ones, "
        "where the draws cannot rule one out."
    )


def _with_untested(verdict: Verdict, claims: Claims) -> Verdict:
    if claims.tied:
        verdict = verdict.adding(f"Tied by `given` or an expression: {count(len(claims.tied), 'pair')}.")
    if claims.declared:
        verdict = verdict.adding(f"Declared dependent, with no joint target: {count(len(claims.declared), 'pair')}.")
    if any(is_placeholder(each.rationale) for each in claims.project.dependent):
        verdict = verdict.adding("An entry under `dependent` that states no rationale does not count.")
    return verdict
