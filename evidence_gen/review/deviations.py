"""Whether the deviations in force on a check close it, and what those on named regions cover and leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.shared.parts import Parts, region_fault
from evidence_gen.project.descriptions import condition
from evidence_gen.project.model import Exclusion, Project
from evidence_gen.results.model import TracedRecord


@dataclass(frozen=True)
class Cover:
    records: Sequence[TracedRecord]  # each with what it covers
    closes: bool
    left: str = ""  # by deviations on named regions


def cover(assessment: Assessment, check: Check, records: Sequence[TracedRecord]) -> Cover:
    """`records` are all the deviations on the check, the stale ones too."""
    if all(traced.stale or not traced.record.only for traced in records):
        return Cover(records, closes=any(not traced.stale for traced in records))
    parts = KINDS[check.kind].parts(assessment, scope_of(check))
    records = [traced if traced.stale else _placed(traced, parts, assessment.project) for traced in records]
    regions = [region for traced in records if not traced.stale for region in traced.record.only]
    if parts is None or not regions:
        return Cover(records, closes=False)
    left = parts.left(regions)
    return Cover(records, not left, left)


def _placed(traced: TracedRecord, parts: Parts | None, project: Project) -> TracedRecord:
    regions = traced.record.only
    if parts is None:
        return replace(traced, stale="It names regions, and this check's gap does not lie in single bins or cells.")
    for fault in filter(None, (region_fault(region, project.odd) for region in regions)):
        return replace(traced, stale=f"Its regions do not fit the ODD: {fault}.")
    where = ", or where ".join(condition(Exclusion(where=region), project.odd) for region in regions)
    covered = parts.covered(regions)
    return replace(traced, covers=f"where {where}: {parts.share(covered)}", parts_covered=covered)
