"""Each subject's target, from the project file or from reference data."""

from dataclasses import replace

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.checks.representativeness.peaks import peak_doubt, undeclared_peaks
from evidence_gen.checks.representativeness.references import reference_doubt
from evidence_gen.checks.shared.draws import Draws, find_draws
from evidence_gen.common.wording import count, percent
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.fields import exact
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.stats.bounds import Sample
from evidence_gen.stats.power import LEAST_DRAWS

_LARGER = "Use a larger reference, or wider bins."


def resolve_targets(domain: Domain, measurements: Measurements) -> dict[str, dict[str, ResolvedTarget]]:
    """By data set, then subject. They differ between sets only in whether a reference is apart from the set."""
    references = measurements.references
    common = {key: ResolvedTarget(domain.mass(key)) for key in domain.subjects}
    empirical = {name: [each for each in domain.judged(name) if _is_empirical(each)] for name in references}
    for name, subjects in empirical.items():
        own = domain.overridden(domain.axes[name].parameter.criteria)
        common |= {subject.key: empirical_target(own, subject, references[name]) for subject in subjects}
    resolved = {dataset: dict(common) for dataset in measurements.datasets}
    for dataset, targets in resolved.items():
        for name, subjects in empirical.items():
            doubt = reference_doubt(domain, measurements, dataset, name)
            targets |= {each.key: replace(common[each.key], doubt=common[each.key].doubt or doubt) for each in subjects}
    return resolved


def _is_empirical(subject: Subject) -> bool:
    return subject.parameter.target is not None and subject.parameter.target.distribution == "empirical"


def empirical_target(domain: Domain, subject: Subject, reference: Measured) -> ResolvedTarget:
    assert reference.tally and subject.parameter.target
    tally = reference.tally.parameters[subject.key]
    counts = subject.axis.bins.total(tally.atoms)
    if empty := int((counts == 0).sum()):
        finding = f"The reference data leaves {empty:,} of {len(counts):,} bins empty, so it sets no target there."
        return ResolvedTarget(None, doubt=inconclusive(finding, _LARGER))
    draws = find_draws(domain.within(reference.tally.parameters), subject.parameter.target, reference)
    sample = draws.sample(counts, tally)
    weakness = _weakness(domain, subject, reference, draws, sample)
    return ResolvedTarget(tally.atoms / tally.atoms.sum(), sample, weakness if draws.refuted else None, weakness)


def _weakness(domain: Domain, subject: Subject, reference: Measured, draws: Draws, sample: Sample) -> Verdict | None:
    """A reference is held to the same rules as a data set."""
    assert reference.tally
    criteria, tally = domain.criteria, reference.tally.parameters[subject.key]
    rows = tally.rows
    found = draws.doubt or peak_doubt(subject.axis, undeclared_peaks(subject.axis, tally, None))
    if found:
        return inconclusive(f"In the reference data: {found.finding}", f"On the target: {found.remedy}")
    if reference.planned_rows:
        return inconclusive("The reference data includes rows from a plan, which are no evidence.", "Remove them.")
    if tally.missing > exact(criteria.max_missing) * rows:
        share, limit = percent(tally.missing / rows, criteria.max_missing), percent(criteria.max_missing)
        finding = f"The value is missing in {share} of the reference data's rows, above the limit of {limit}."
        return inconclusive(finding, "Find out why values are missing, and fill them in.")
    if sample.draws < criteria.min_draws - 1e-9:
        finding = (
            f"The reference data weighs as {count(int(sample.draws), 'draw')}; the minimum is {criteria.min_draws:,}."
        )
        return inconclusive(finding, "Use a larger reference.")
    if thin := int((sample.draws_per_bin < LEAST_DRAWS).sum()):
        finding = f"The reference data has fewer than {LEAST_DRAWS} {draws.noun}s in {count(thin, 'bin')}."
        return inconclusive(finding, _LARGER)
    return None
