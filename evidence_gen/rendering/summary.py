"""The dossier's opening pages: the issue's identification, its revision record, and the summary."""

from functools import cached_property

from evidence_gen.checks.rows import filtered_share
from evidence_gen.checks.shared.draws import draw_noun
from evidence_gen.common.wording import count, listing
from evidence_gen.planning.summary import PlanSummary
from evidence_gen.project.changes import TOPICS
from evidence_gen.rendering.causes import FORMALITIES
from evidence_gen.rendering.cross_references import ReferenceKey
from evidence_gen.rendering.outline import Outline
from evidence_gen.results.model import IssueRecord, Results
from evidence_gen.results.record_changes import RETIRED
from evidence_gen.review.records import CLOSING
from evidence_gen.trace.matrix import worst
from evidence_gen.trace.wiring import MatrixStatus

_PLANNED_FOR = ("representativeness", "completeness", "scenario")
# What differs in every issue, and which the cover and the chapter's first sentence already give.
_ON_THE_COVER = ("document.issue ", "document.date ", "document.supersedes ")


class Summary:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.results = outline, outline.results
        self.overall: MatrixStatus = worst(objective.status for objective in outline.objectives)
        self.imported = [name for name, dataset in self.results.datasets.items() if dataset.basis != "rows"]
        self.rows_read = sum(each.rows or 0 for each in self.results.datasets.values() if each.basis == "rows")
        self.filtered = {name: filtered_share(each) for name, each in self.results.datasets.items() if each.filtered}
        unmet = {check.kind for check in self.results.checks if check.status != "met"}
        self.kinds_met = list(dict.fromkeys(check.kind for check in self.results.checks if check.kind not in unmet))
        self.origins: dict[str, list[str]] = {}  # the data sets, by the origin that they state
        for name, dataset in self.results.project.datasets.items():
            self.origins.setdefault(dataset.origin or "", []).append(name)

    def size(self, name: str) -> str:
        dataset, table = self.results.datasets[name], self.results.project.datasets[name]
        rows = "an unstated number of rows" if dataset.rows is None else count(dataset.rows, "row")
        groups = f" from {count(dataset.sampling.groups, draw_noun(table))}" if dataset.sampling.groups else ""
        kinds = self.outline.quality.kinds(name)
        return rows + groups + ("" if kinds == "not stated" else f" ({kinds.removeprefix('100% ')})")

    @cached_property
    def next_steps(self) -> list[tuple[str, ReferenceKey]]:
        """What to do, in an order that avoids doing anything twice. An issued dossier only counts what is left."""
        if not self.results.project.document.draft:
            return [(text, ("table", table)) for table, text in self.results.outstanding.items()]
        plans = {name: plan for name, plan in self.outline.plans.items() if not plan.obstacles and plan.lower_bound}
        gapped = {gap.dataset for gap in self.outline.gaps if gap.kind in _PLANNED_FOR}
        sizes = [f"{_size(plan)} to {name}" for name, plan in plans.items() if name in gapped]
        in_project = [gap for gap in self.outline.gaps if gap.kind in FORMALITIES]
        planned = [gap for gap in self.outline.gaps if gap.kind in _PLANNED_FOR and gap.dataset in plans]
        others = len(self.outline.gaps) - len(in_project) - len(planned)
        stale, findings, items = self.results.stale_records, self.results.open_findings, self.results.open_items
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
        self.retired = [change for change in changes if change.topic == "records" and RETIRED in change.text]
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
