"""Each subject's target, from the project file or from reference data, which must be apart from the data set."""

from dataclasses import replace

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness.causes import peak_doubt, undeclared_peaks
from evidence_gen.checks.representativeness.views import judged_starts
from evidence_gen.checks.shared.draws import Draws, find_draws
from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.wording import count, percent
from evidence_gen.copies.signs.between_tables import TablePair
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.fields import exact
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.stats.bounds import Sample
from evidence_gen.stats.power import LEAST_DRAWS

_LARGER = "Use a larger reference, or wider bins."
_STATE_IT = "If it holds none of this set's rows, state that with `separate: true` on the target."
_REMOVE = "Remove those rows from the reference"


def resolve_targets(domain: Domain, measurements: Measurements) -> dict[str, dict[str, ResolvedTarget]]:
    """By data set, then subject. They differ between sets only in whether a reference is apart from the set."""
    stated = {key: ResolvedTarget(domain.mass(key)) for key in domain.subjects}
    resolved = {dataset: dict(stated) for dataset in measurements.datasets}
    for name, reference in measurements.references.items():
        own = domain.overridden(domain.axes[name].parameter.criteria)
        doubts = {dataset: reference_doubt(domain, measurements, dataset, name) for dataset in resolved}
        for subject in domain.judged(name):
            if subject.parameter.target and subject.parameter.target.distribution == "empirical":
                target = empirical_target(own, subject, reference)
                for dataset, doubt in doubts.items():
                    resolved[dataset][subject.key] = replace(target, doubt=target.doubt or doubt)
    return resolved


def empirical_target(domain: Domain, subject: Subject, reference: Measured) -> ResolvedTarget:
    assert reference.tally and subject.parameter.target
    tally = reference.tally.parameters[subject.key]
    counts = subject.axis.bins.total(tally.atoms)
    bands = judged_starts(subject.axis, counts / max(counts.sum(), 1))
    if empty := int((np.add.reduceat(counts, bands) == 0).sum()):
        finding = f"The reference data leaves {empty:,} of {len(counts):,} bins empty, so it sets no target there."
        return ResolvedTarget(None, doubt=inconclusive(finding, _LARGER))
    draws = find_draws(domain.within(reference.tally.parameters), subject.parameter.target, reference)
    sample = draws.sample(counts, tally)
    judged = sample if len(bands) == len(counts) else sample.joined(bands)
    weakness = _weakness(domain, subject, reference, draws, judged)
    return ResolvedTarget(tally.atoms / tally.atoms.sum(), sample, weakness if draws.refuted else None, weakness)


def _weakness(domain: Domain, subject: Subject, reference: Measured, draws: Draws, sample: Sample) -> Verdict | None:
    """A reference is held to the same rules as a data set."""
    assert reference.tally
    criteria, tally = domain.criteria, reference.tally.parameters[subject.key]
    if found := draws.doubt or peak_doubt(subject.axis, undeclared_peaks(subject.axis, tally, None)):
        return inconclusive(f"In the reference data: {found.finding}", f"On the target: {found.remedy}")
    if reference.planned_rows:
        return inconclusive("The reference data includes rows from a plan, which are no evidence.", "Remove them.")
    if tally.missing > exact(criteria.max_missing) * tally.rows:
        share, limit = percent(tally.missing / tally.rows, criteria.max_missing), percent(criteria.max_missing)
        finding = f"The value is missing in {share} of the reference data's rows, above the limit of {limit}."
        return inconclusive(finding, "Find out why values are missing, and fill them in.")
    if sample.draws < criteria.min_draws - 1e-9:
        finding = f"The reference data weighs as {count(int(sample.draws), 'draw')}"
        return inconclusive(f"{finding}; the minimum is {criteria.min_draws:,}.", "Use a larger reference.")
    if thin := int((sample.draws_per_bin < LEAST_DRAWS).sum()):
        finding = f"The reference data has fewer than {LEAST_DRAWS} {draws.noun}s in {count(thin, 'bin')}."
        return inconclusive(finding, _LARGER)
    return None


def reference_doubt(domain: Domain, measurements: Measurements, dataset: str, name: str) -> Verdict | None:
    """Why the reference of the subject `name` may hold rows of this data set. None if nothing suggests that."""
    target, overlap = domain.subjects[name].axis.parameter.target, measurements.reference_overlaps[name].get(dataset)
    assert target
    tables = measurements.datasets[dataset], measurements.references[name]
    pair = TablePair(domain, overlap, *tables) if overlap else None
    doubt = _shown_overlap(pair) if pair else None
    if doubt is None and not target.separate and (reason := _possible_overlap(pair)):
        doubt = inconclusive(reason, _STATE_IT)
    return doubt and doubt.after("The reference data may not be independent of this set.")


def _shown_overlap(pair: TablePair) -> Verdict | None:
    """An overlap that the data shows, so that `separate: true` cannot waive it."""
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
    if pair.overlap.groups is None and (all(grouped) or (any(grouped) and pair.common_files())):
        return "Their groups were not compared: a group split between them leaks without sharing a row."
    return ""
