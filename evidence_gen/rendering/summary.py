"""The dossier's opening pages: the issue's identification, its revision record, and the one-page summary."""

from collections import Counter
from functools import cached_property

from evidence_gen.checks.rows import filtered_share
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.planning.summary import PlanSummary
from evidence_gen.project.changes import TOPICS
from evidence_gen.rendering.cross_references import ReferenceKey
from evidence_gen.rendering.outline import Outline
from evidence_gen.results.model import IssueRecord, Results
from evidence_gen.review.records import CLOSING
from evidence_gen.trace.matrix import WORST_FIRST, TracedCheck, worst
from evidence_gen.trace.wiring import MatrixStatus

_PLANNED_FOR = ("representativeness", "completeness", "scenario")
_OPTIONAL_ROWS = {
    "high-dimensional": "High-dimensional data",
    "scenario": "Scenarios",
    "requirement": "The applicant’s rules",
    "labels": "Labels",
    "integrity": "Checksums",
}
_OWN_ROWS = {"representativeness", "completeness", "sampling", "outside", "missing", *_OPTIONAL_ROWS}
# What differs in every issue, and which the cover and the chapter's first sentence already give.
_ON_THE_COVER = ("document.issue ", "document.date ", "document.supersedes ")


class Summary:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.results = outline, outline.results
        self.overall: MatrixStatus = worst(objective.status for objective in outline.objectives)
        self.imported = [name for name, dataset in self.results.datasets.items() if dataset.basis != "rows"]
        self.rows_read = sum(each.rows or 0 for each in self.results.datasets.values() if each.basis == "rows")
        self.filtered = {name: filtered_share(each) for name, each in self.results.datasets.items() if each.filtered}
        kinds = {check.kind for check in self.results.checks}
        self.optional_rows = {kind: title for kind, title in _OPTIONAL_ROWS.items() if kind in kinds}

    def worst_parameters(self, most: int) -> list[str]:
        """The `most` parameters with the worst statuses and fits, in the ODD's order."""

        def rank(name: str) -> tuple[list[int], float]:
            found = (self.outline.check("representativeness", dataset, name) for dataset in self.results.datasets)
            misfit = max(result.judged.cramers_v or 0 for result in self.outline.results_of(name).values())
            return sorted(WORST_FIRST.index(check.standing) for check in found if check), -misfit

        chosen = set(sorted(self.results.project.odd, key=rank)[:most])
        return [name for name in self.results.project.odd if name in chosen]

    def worst_datasets(self, most: int) -> list[str]:
        """The sets with the most checks not met, then inconclusive, then deviated from, in the project's order."""

        def rank(name: str) -> tuple[list[int], float]:
            dataset = self.results.datasets[name]
            standings = Counter(check.standing for check in self.results.checks if check.dataset == name)
            misfit = max((result.judged.cramers_v or 0 for result in dataset.parameters.values()), default=0)
            return [-standings[status] for status in ("not-met", "inconclusive", "deviation")], -misfit

        chosen = sorted(self.outline.covering, key=rank)[:most]
        return [name for name in self.results.datasets if name in chosen]

    def worst_check(self, kind: str, dataset: str) -> TracedCheck:
        checks = (check for check in self.results.checks if (check.kind, check.dataset) == (kind, dataset))
        return min(checks, key=lambda check: WORST_FIRST.index(check.standing))

    def other_checks(self, datasets: list[str]) -> dict[str, TracedCheck]:
        """Each set's worst check of the kinds that have no row, where any is not met. So a green table hides none."""
        others = [check for check in self.results.checks if check.dataset in datasets and check.kind not in _OWN_ROWS]
        if all(check.standing == "met" for check in others):
            return {}
        best_first = sorted(others, key=lambda check: -WORST_FIRST.index(check.standing))
        return {check.dataset or "": check for check in best_first}

    def headline(self, kind: str, name: str) -> str:
        """The one figure that stands beside a whole set's check."""
        dataset, criteria = self.results.datasets[name], self.results.project.criteria_for(name)
        if dataset.basis != "rows" or not dataset.rows:
            return ""
        cells, missing = dataset.completeness, max(each.missing or 0 for each in dataset.parameters.values())
        if kind == "missing" and dataset.incomplete and self.worst_check(kind, name).parameter is None:
            limit = criteria.incomplete_limit(self.results.project.parameter_criteria)
            return f"{percent(dataset.incomplete / dataset.rows, limit)} of rows"
        return {
            "completeness": f"{percent((cells.covered or 0) / cells.required)} of cells" if cells.required else "",
            "sampling": "" if dataset.sampling.draws is None else f"{int(dataset.sampling.draws):,}",
            "outside": percent((dataset.outside or 0) / dataset.rows, criteria.max_outside),
            "missing": f"up to {percent(missing / dataset.rows, criteria.max_missing)}" if missing else "none",
        }[kind]

    def main_gaps(self, most: int) -> list[TracedCheck]:
        """The worst, without repeating one problem for each data set or parameter."""
        firsts: dict[tuple[str, str | None], TracedCheck] = {}
        for gap in self.outline.gaps:
            firsts.setdefault((gap.kind, gap.parameter if gap.kind == "representativeness" else None), gap)
        return list(firsts.values())[:most]

    @cached_property
    def outstanding(self) -> list[tuple[str, ReferenceKey]]:
        """What an issued dossier states in place of `next_steps`."""
        return [(text, ("table", table)) for table, text in self.results.outstanding.items()]

    @cached_property
    def next_steps(self) -> list[tuple[str, ReferenceKey]]:
        """What to do, in the order that avoids doing anything twice, each with where to read more."""
        plans = {name: plan for name, plan in self.outline.plans.items() if not plan.obstacles and plan.lower_bound}
        gapped = {gap.dataset for gap in self.outline.gaps if gap.kind in _PLANNED_FOR}
        sizes = [f"{_size(plan)} to {name}" for name, plan in plans.items() if name in gapped]
        in_project = [gap for gap in self.outline.gaps if gap.kind in ("target", "exclusions", "origin")]
        planned = [gap for gap in self.outline.gaps if gap.kind in _PLANNED_FOR and gap.dataset in plans]
        others = len(self.outline.gaps) - len(in_project) - len(planned)
        stale, findings, items = self.results.stale_records, self.results.open_findings, self.outline.open_items
        steps = [
            (in_project, f"Complete the project file: {listing((gap.id for gap in in_project), 3)}", "gaps"),
            (sizes, f"Add {listing(sizes, 3)} as planned, or justify deviations", "plan"),
            (others, f"Settle {count(others, 'other gap' if sizes or in_project else 'gap')}", "gaps"),
            (stale, f"Renew or withdraw {count(len(stale), 'stale record')}", "stale"),
            (items, f"Declare evidence for {count(len(items), 'item')} that the tool cannot show", "open"),
            (findings, f"Answer and close {count(len(findings), 'finding')}", "findings"),
        ]
        return [(text, ("table", table)) for due, text, table in steps if due]


def _size(plan: PlanSummary) -> str:
    if plan.collection:
        return f"about {count(plan.collection.groups, plan.collection.noun)}"
    return f"at least {count(plan.lower_bound or 0, 'row')}"


class Issue:
    def __init__(self, results: Results) -> None:
        self.document = document = results.project.document
        found = results.changes.changes if results.changes else ()
        changes = [each for each in found if each.loosens or not each.text.startswith(_ON_THE_COVER)]
        own = IssueRecord(document.issue, str(document.date or ""), results.criteria_fingerprint)
        self.history = [*(results.changes.history if results.changes else ()), own]
        self.loosened = [change for change in changes if change.loosens]
        others = {topic: [each for each in changes if each.topic == topic and not each.loosens] for topic in TOPICS}
        self.other_changes = {topic: own for topic, own in others.items() if own}
        dated = (traced.record.date for traced in results.records if traced.record.kind in CLOSING and not traced.stale)
        self.later_records = sum(date > document.date for date in dated if date and document.date)
        parts = document.draft and "DRAFT", document.reference, document.issue and f"Issue {document.issue}", own.date
        self.identification = " · ".join(part for part in parts if part)  # what every page carries

    @property
    def revisions(self) -> list[tuple[str, str, str]]:
        """Issue, date and description: as the applicant lists them, and any known issue that they leave out."""
        typed = {each.issue: (each.issue, str(each.date or ""), each.description) for each in self.document.revisions}
        own, undescribed = self.history[-1], "No description is given."
        earlier = {each.issue: each for each in self.history if each.issue and each.issue not in (*typed, own.issue)}
        rows = [*((each.issue, each.date, undescribed) for each in earlier.values()), *typed.values()]
        if own.issue not in typed:
            rows.append((own.issue, own.date, "Draft." if self.document.draft else undescribed))
        order = [each.issue for each in self.history]
        return sorted(rows, key=lambda row: order.index(row[0]) if row[0] in order else -1)
