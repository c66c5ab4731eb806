"""Whether reference data is apart from the set that is held against it (method, "Between sets")."""

from dataclasses import replace

from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.copies.signs.between_tables import TablePair
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import Measurements

_STATE_IT = "If it holds none of this set's rows, state that with `separate: true` on the target."
_REMOVE = "Remove those rows from the reference"


def reference_doubt(domain: Domain, measurements: Measurements, dataset: str, name: str) -> Verdict | None:
    """Why the reference of the subject `name` may hold rows of this data set. None if nothing suggests that."""
    target, overlap = domain.subjects[name].axis.parameter.target, measurements.reference_overlaps[name].get(dataset)
    assert target
    pair = (
        TablePair(domain, overlap, measurements.datasets[dataset], measurements.references[name]) if overlap else None
    )
    doubt = _shown_overlap(pair) if pair else None
    if doubt is None and not target.separate and (reason := _possible_overlap(pair)):
        doubt = inconclusive(reason, _STATE_IT)
    return doubt and replace(doubt, finding=f"The reference data may not be independent of this set. {doubt.finding}")


def _shown_overlap(pair: TablePair) -> Verdict | None:
    """What no statement by the applicant outweighs."""
    if shared := pair.shared_identities():
        finding = f"Shared between {pair.overlap.checked[0]} and the reference: {shared}. {pair.identity_used}"
        return inconclusive(finding, f"{_REMOVE}, or set `numbering: own` on the target if its numbers are its own.")
    if pair.visible is None and (same := pair.same_file()):
        return same
    if copies := pair.copies():
        return inconclusive(f"The two have {copies[0].description}.", f"{_REMOVE}.")
    return None


def _possible_overlap(pair: TablePair | None) -> str:
    """Why finding no overlap shows nothing here."""
    if pair is None:
        return "Imported results hold no rows to compare."
    if hidden := pair.hidden_match():
        return hidden.finding
    grouped = [each.groups is not None for each in (pair.one, pair.other)]
    if pair.overlap.groups is None and (all(grouped) or (any(grouped) and pair.common_file)):
        both = "come in groups, which" if all(grouped) else f"are taken from {pair.common_file}, whose groups"
        return f"Both {both} were not compared: a group split between them leaks without sharing a row."
    return ""
