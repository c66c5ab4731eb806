"""The results, sorted and grouped as the chapters show them, so that the templates need not compute."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TypeVar

from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import Gap, ParameterResult
from evidence_gen.data.records import FileRecord
from evidence_gen.rendering.causes import find_causes
from evidence_gen.rendering.cross_references import CrossReferences, ReferenceKey, check_evidence, topic_evidence
from evidence_gen.rendering.data_tables import ExtremesTable, Quality
from evidence_gen.results.model import Results
from evidence_gen.review.records import CLOSING, TracedRecord
from evidence_gen.trace.matrix import WORST_FIRST, Item, ObjectiveRow, TracedCheck, worst
from evidence_gen.trace.wiring import Link, MatrixStatus, Requirement

T = TypeVar("T")
K = TypeVar("K")

MOST_FILES = 30  # of one table, in the dossier; files.csv has all
_FIGURES_PER_PART, _MOST_PARTS = 48, 3
_MOST_STEPS = 8  # for the gaps, in the walkthrough
_SHOWN_IN: dict[str, ReferenceKey] = {
    "requirement": ("table", "requirement"),
    "document": ("table", "cited"),
    "items": ("table", "matrix"),
}


@dataclass(frozen=True)
class Row:
    """One requirement of an item, with its checks."""

    requirement: Requirement
    checks: list[TracedCheck]
    status: MatrixStatus
    evidence: list[ReferenceKey]
    only_stated: bool = False  # the status is about capturing the requirement, not about complying with it


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def file_tables(results: Results) -> list[tuple[str, str, Sequence[FileRecord]]]:
    """The kind, name and files of every data set, reference and lookup."""
    return [
        *(("dataset", name, dataset.files) for name, dataset in results.datasets.items()),
        *(("reference", name, measured.files) for name, measured in results.measurements.reference_tables.items()),
        *(("lookup", name, (file,)) for name, file in results.measurements.lookups.items()),
    ]


class Outline:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.requirement = {requirement.id: requirement for requirement in results.requirements}
        self.objectives: Sequence[ObjectiveRow] = [row for row in results.matrix if not row.partial] or results.matrix
        self.also_traced = [row for row in results.matrix if row not in self.objectives]
        self.checks_of = _grouped(results.checks, lambda check: check.requirement)
        self.causes = find_causes(results)
        self.unmet = [check for cause in self.causes for check in cause.checks]  # the worst first
        self.gaps = [check for check in self.unmet if check.is_gap]
        self.consequences = results.consequences
        self.own_gaps = [gap for gap in self.gaps if gap.id in self.consequences]
        self.gaps_by_remedy = list(_grouped(self.own_gaps, lambda gap: (gap.status, gap.dataset, gap.remedy)).values())
        self.records_on = _grouped(self.records(*CLOSING), lambda traced: traced.record.subject)
        self.findings_on = _grouped(self.records("finding"), lambda traced: traced.record.subject)
        self.covering = {name: results.datasets[name] for name in results.project.within_odd}  # no robustness sets
        self.plans = {name: dataset.plan for name, dataset in results.datasets.items() if dataset.plan}
        self.collections = {name: plan.collection for name, plan in self.plans.items() if plan.collection}
        self.tables, self.extremes, self.quality = file_tables(results), ExtremesTable(results), Quality(results)
        self.items_of: dict[str, list[str]] = {}  # by the requirement that answers them
        for item in results.item.values():
            for requirement in dict.fromkeys(link.requirement for link in item.links):
                self.items_of.setdefault(requirement, []).append(item.id)

    def check(self, kind: str, dataset: str = "", name: str = "") -> TracedCheck | None:
        return self.results.check.get(KINDS[kind].check_id(CheckScope(dataset, name)))

    def link_evidence(self, item: Item, link: Link) -> list[ReferenceKey]:
        if link.check:
            return check_evidence(self.results, self.results.check[link.check])
        if link.basis in _SHOWN_IN:
            supporting = map(topic_evidence, item.support if link.basis == "requirement" else ())
            return [_SHOWN_IN[link.basis], *dict.fromkeys(supporting)]
        declared = [("table", "declarations")] if link.takes_record and link.status != "open" else []
        if self.results.freezes and {"criteria", "targets"} <= set(item.support):
            declared.append(("table", "freezes"))
        return [*declared, *dict.fromkeys(map(topic_evidence, item.support))]

    def rows(self, item: Item) -> list[Row]:
        """An item's requirements. One with both a rule and a document has a row for each."""
        links = _grouped(item.links, lambda link: (link.requirement, link.check is None))
        return [
            Row(
                self.requirement[requirement],
                [self.results.check[link.check] for link in own if link.check],
                worst(link.status for link in own),
                self._main_evidence(item, own),
                own[0].basis == "requirement",
            )
            for (requirement, _), own in links.items()
        ]

    def requirement_codes(self, item: Item) -> list[str]:
        """What the item's checks test: each kind by its code, and the applicant's own rules by their ids."""
        checks = (self.results.check[link.check] for link in item.links if link.check)
        codes = (each.requirement if each.kind == "requirement" else KINDS[each.kind].code for each in checks)
        return list(dict.fromkeys(codes))

    @property
    def requirement_rows(self) -> list[tuple[Requirement, list[Requirement]]]:
        """Those that have checks. Each stands for the others that read the same but for their parameter."""

        def wording(requirement: Requirement) -> str:
            name = self.checks_of[requirement.id][0].parameter
            return re.sub(rf"\b{re.escape(name)}\b", "", requirement.text) if name else requirement.text

        checked = (each for each in self.results.requirements if each.id in self.checks_of)
        return [(first, alike) for first, *alike in _grouped(checked, wording).values()]

    def worst_gaps(self, parameter: str, most: int) -> tuple[list[tuple[str, Gap]], int]:
        """A parameter's worst gaps in each data set, and how many it has in all."""
        found = {name: dataset.parameters[parameter].gaps for name, dataset in self.results.datasets.items()}
        each = max(most // (sum(map(bool, found.values())) or 1), 1)
        return [(name, gap) for name, gaps in found.items() for gap in gaps[:each]], sum(map(len, found.values()))

    def plain_rows(self, dataset: str) -> list[str]:
        """The parameters, if there are several, that are counted in every row of the set that lies inside the ODD."""
        found, names = self.results.datasets[dataset], []
        for name in self.results.project.odd:
            result, check = found.parameters[name], self.check("missing", dataset, name)
            if check and check.status == "met" and (result.missing, result.excluded) == (0, found.outside):
                names.append(name)
        return names if len(names) > 1 else []

    def compliance(self, requirement: str) -> MatrixStatus:
        """The status of one of the applicant's requirements that only records can answer."""
        links = (link for item in self.results.item.values() for link in item.links if link.takes_record)
        return worst([link.status for link in links if link.requirement == requirement] or ["open"])

    def records(self, *kinds: str, stale: bool | None = None) -> list[TracedRecord]:
        chosen = (traced for traced in self.results.records if traced.record.kind in kinds)
        return [traced for traced in chosen if stale is None or bool(traced.stale) == stale]

    @cached_property
    def deviations(self) -> list[list[TracedRecord]]:
        """The deviations in force. The records of one deviation on several checks stand together."""

        def content(traced: TracedRecord) -> object:
            record = traced.record
            return record.id or record.subject, record.text, record.terms, record.sha256

        return list(_grouped(self.records("deviation", stale=False), content).values())

    def deviations_on(self, checks: Iterable[TracedCheck]) -> list[TracedRecord]:
        """Each deviation once, however many of the checks it names. Those in force come first."""
        records = (traced for check in checks for traced in self.records_on.get(check.id, ()))
        found = {(bool(traced.stale), traced.record.id or traced.record.text): traced for traced in records}
        return sorted(found.values(), key=lambda traced: bool(traced.stale))

    def open_requirements(self, item: Item) -> list[Requirement]:
        return [self.requirement[link.requirement] for link in item.links if link.status == "open"]

    def item_evidence(self, item: Item) -> list[ReferenceKey]:
        """The tables and figures that support an item, those of its worst links first."""
        return self._main_evidence(item, sorted(item.links, key=lambda link: WORST_FIRST.index(link.status)))

    def _main_evidence(self, item: Item, links: Iterable[Link]) -> list[ReferenceKey]:
        keys = (key for link in links for key in self.link_evidence(item, link)[: 1 if link.check else 3])
        return list(dict.fromkeys(keys))

    def exhibits(self, check: TracedCheck, references: CrossReferences) -> list[ReferenceKey]:
        """The check's most telling figure or table, and any examples of the rows at fault."""
        examples = [("table", name) for name in KINDS[check.kind].examples if references.is_numbered("table", name)]
        return [*check_evidence(self.results, check)[:1], *examples]

    def unmet_under(self, objectives: Iterable[ObjectiveRow]) -> list[TracedCheck]:
        items = {item.id for objective in objectives for item in objective.items}
        return [check for check in self.unmet if items & set(check.items)]

    @cached_property
    def gap_steps(self) -> list[list[TracedCheck]]:
        """In the walkthrough, the worst causes have a step each, and the others share one."""
        steps = [cause.checks for cause in self.causes[:_MOST_STEPS]]
        others = self.unmet[sum(map(len, steps)) :]
        return [*steps, others] if others else steps

    def supported_by(self, topic: str) -> list[str]:
        return [item.id for item in self.results.item.values() if topic in item.support]

    def results_of(self, parameter: str) -> dict[str, ParameterResult]:
        return {name: dataset.parameters[parameter] for name, dataset in self.covering.items()}

    @cached_property
    def measured(self) -> dict[str, dict[str, ParameterResult]]:
        """By data set and parameter, the results that were computed here from counts."""
        found = {
            key: {name: result for name, result in dataset.parameters.items() if result.chi2 is not None}
            for key, dataset in self.results.datasets.items()
        }
        return {key: results for key, results in found.items() if results}

    def sourced_from(self, source: str | None) -> list[str]:
        """A coverage-only parameter needs no source."""
        claiming = ((name, each) for name, each in self.results.project.varying.items() if not each.is_coverage_only)
        return [name for name, each in claiming if (each.target and each.target.source) == source]

    def rows_excluded(self, exclusion: int) -> int | None:
        counts = [each.in_exclusion[exclusion] for each in self.results.datasets.values() if each.in_exclusion]
        return sum(counts) if counts else None

    @property
    def parameters_per_part(self) -> int:
        """The PDF is set in parts, each by its own process. A part needs enough figures to be worth that."""
        return max(_FIGURES_PER_PART // max(len(self.covering), 1), len(self.results.project.odd) // _MOST_PARTS + 1)

    @property
    def pair_count(self) -> int:
        project = self.results.project
        if chosen := project.criteria.completeness.combinations:
            return len({frozenset(pair) for names in chosen for pair in combinations(names, 2)})
        return math.comb(len(project.varying), 2)
