"""Whether a deviation has expired. The document's issue and date decide, never the clock."""

import re

from evidence_gen.project.model import Document
from evidence_gen.review.records import Record


def expiry(record: Record, document: Document) -> str:
    """Why the record does not count in this issue, or nothing. One whose expiry cannot be judged does not count."""
    if issue := record.expires_issue:
        if not document.issue:
            return f"It expires at issue {issue}, and this draft has no issue number."
        is_before = _is_before(document.issue, issue)
        if is_before is None:
            return f"It expires at issue {issue}, which cannot be put in order with issue {document.issue}."
        if not is_before:
            return f"It expired at issue {issue}."
    if date := record.expires_date:
        if not document.date:
            return f"It expires on {date}, and this draft has no date."
        if document.date >= date:
            return f"It expired on {date}."
    return ""


def _is_before(issue: str, other: str) -> bool | None:
    """Numbers and single letters are in order, as in 2 < 2.1 < 10 or Rev A < Rev B. None for anything else."""
    own, others = _steps(issue), _steps(other)
    for first, second in zip(own, others, strict=False):
        if first == second:
            continue
        if first.isdecimal() and second.isdecimal():
            return (len(first), first) < (len(second), second)
        if len(first) == len(second) == 1 and first.isalpha() and second.isalpha():
            return first < second
        return None
    return len(own) < len(others) if own and others else None


def _steps(issue: str) -> list[str]:
    steps = [step.lstrip("0") or "0" for step in re.findall(r"[0-9]+|[^\W\d_]+", issue.casefold())]
    while len(steps) > 1 and steps[-1] == "0":
        steps.pop()
    return steps
