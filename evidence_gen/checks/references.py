"""Whether reference data is apart from the set that is held against it (method, "Between sets")."""

import math
from dataclasses import replace

from evidence_gen.checks.independence import CORRELATED, judge_overlap, same_file
from evidence_gen.checks.order import unexplained_correlations
from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.common.wording import count
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import Measured, Measurements, Overlap

_TELLING = 0.2  # the largest chance of a match at which equal values can still show a copy
_UNSEEN = 4  # recurring rows that a small reference may lack by luck; granted to one that is stated to be separate
_STATE_IT = "If it holds none of this set's rows, state that with `separate: true` on the target."


def reference_doubt(domain: Domain, measurements: Measurements, dataset: str, name: str) -> Verdict | None:
    """Why the reference of the subject `name` may hold rows of this data set. None if it is shown not to."""
    reference, target = measurements.references[name], domain.subjects[name].axis.parameter.target
    assert target
    measured, overlap = measurements.datasets[dataset], measurements.reference_overlaps[name].get(dataset)
    doubt = _shown_overlap(measured, reference, overlap, target.separate)
    if doubt is None and not target.separate:
        doubt = _possible_overlap(domain, dataset, measured, reference, overlap)
    return doubt and replace(doubt, finding=f"The reference data may not be independent of this set. {doubt.finding}")


def _shown_overlap(measured: Measured, reference: Measured, overlap: Overlap | None, stated: bool) -> Verdict | None:
    """What no statement by the applicant outweighs."""
    if overlap is None or measured.tally is None or reference.tally is None:
        return None
    if (overlap.identity == "id" and overlap.rows.count) or (overlap.groups and overlap.groups.count):
        remedy = (
            "Remove those rows from the reference, or set `numbering: own` on the target if its numbers are its own."
        )
        return inconclusive(judge_overlap(overlap, "the reference", {}).finding, remedy)
    recurring = overlap.rows.recurring + (_UNSEEN if stated else 0)
    if overlap.rows.count > _by_chance(recurring, measured.tally.rows, reference.tally.rows):
        finding = (
            f"The values of {count(overlap.rows.count, 'row')} also occur in it, which is more than chance explains."
        )
        return inconclusive(finding, "Remove those rows from the reference.")
    return same_file(measured.files, reference.files)


def _by_chance(recurring: int, rows: int, reference_rows: int) -> float:
    """The most matches by value that chance explains: four standard deviations above their expected number.

    A new row is about as likely to match the reference as a row of the reference is to recur in it (Good and Turing).
    """
    ratio = rows / reference_rows
    return ratio * recurring + 4 * math.sqrt(ratio * recurring * (1 + 2 * ratio))


def _possible_overlap(
    domain: Domain, dataset: str, measured: Measured, reference: Measured, overlap: Overlap | None
) -> Verdict | None:
    """Why finding no overlap shows nothing here."""
    if overlap is None or measured.tally is None or reference.tally is None:
        return inconclusive("Imported results hold no rows to compare.", _STATE_IT)
    if overlap.rows.count and overlap.rows.recurring > _TELLING * reference.tally.rows:
        return inconclusive(
            "Its values recur so often that a copy of this set could not be told from chance.", _STATE_IT
        )
    correlations = {
        dataset: max(unexplained_correlations(domain, measured).values(), default=None),
        "the reference": max(
            unexplained_correlations(domain.within(reference.tally.parameters), reference).values(), default=None
        ),
    }
    # A time series that serves as a reference is correlated by nature; a row-wise split shows on both sides.
    both = all((correlation or 0) > CORRELATED for correlation in correlations.values())
    unmatched = replace(overlap, rows=replace(overlap.rows, count=0))  # what matches is within chance
    apart = judge_overlap(unmatched, "the reference", correlations if both else {})
    return None if apart.status == "met" else inconclusive(apart.finding, _STATE_IT)
