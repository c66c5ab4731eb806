"""This issue among the others: its identification, the revision record and the changes."""

from evidence_gen.results.model import TOPICS, IssueRecord, Results
from evidence_gen.review.records import CLOSING

# What differs in every issue, and which the cover and the chapter's first sentence already give.
_ON_THE_COVER = ("document.issue ", "document.date ", "document.supersedes ")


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

    @property
    def identification(self) -> str:
        """What every page carries."""
        document = self.document
        parts = (
            "DRAFT" if document.draft else "",
            document.reference,
            document.issue and f"Issue {document.issue}",
            document.date,
        )
        return " · ".join(str(part) for part in parts if part)

    @property
    def revisions(self) -> list[tuple[str, str, str]]:
        """Issue, date and description: as the applicant lists them, and any known issue that they leave out."""
        typed = {each.issue: (each.issue, str(each.date or ""), each.description) for each in self.document.revisions}
        known = {
            each.issue: (each.issue, each.date, "No description is given.") for each in self.history[:-1] if each.issue
        }
        own = self.history[-1]
        this = (own.issue, own.date, "Draft." if self.document.draft else "No description is given.")
        earlier = {issue: row for issue, row in known.items() if issue not in typed and issue != own.issue}
        rows = [*earlier.values(), *typed.values()]
        if own.issue not in typed:
            rows.append(this)
        order = [each.issue for each in self.history]
        return sorted(rows, key=lambda row: order.index(row[0]) if row[0] in order else -1)
