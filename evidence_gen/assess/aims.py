"""Each parameter's target, from the project file or from reference data."""

from evidence_gen.assess.independence import CORRELATED, judge_overlap
from evidence_gen.assess.outcomes import Verdict
from evidence_gen.assess.representativeness import Aim
from evidence_gen.assess.sampling import neighbour_correlation
from evidence_gen.project.domain import Domain
from evidence_gen.scan.measurements import Measurements


def aims(domain: Domain, measurements: Measurements, dataset: str) -> dict[str, Aim]:
    return {
        name: _empirical(domain, measurements, dataset, name)
        if name in measurements.references
        else Aim(domain.mass(name))
        for name in domain.axes
    }


def _empirical(domain: Domain, measurements: Measurements, dataset: str, name: str) -> Aim:
    reference = measurements.references[name].tally
    assert reference is not None
    atoms = reference.parameters[name].atoms
    counts = domain.axes[name].bins.total(atoms)
    if empty := int((counts == 0).sum()):
        finding = f"The reference data leaves {empty:,} of {len(counts):,} bins empty, so it sets no target there."
        return Aim(
            None, None, Verdict(status="inconclusive", finding=finding, remedy="Use a larger reference, or wider bins.")
        )
    overlap = measurements.reference_overlaps[name].get(dataset)
    tally = measurements.datasets[dataset].tally
    if overlap is None or tally is None:
        apart = Verdict(
            status="inconclusive", finding="Imported results hold no rows to compare.", remedy="Supply the rows."
        )
    else:
        correlations = {
            dataset: neighbour_correlation(domain, tally),
            "the reference": neighbour_correlation(domain.within(reference.parameters), reference),
        }
        # A time series that serves as a reference is correlated by nature; a row-wise split shows on both sides.
        both = all((correlation or 0) > CORRELATED for correlation in correlations.values())
        apart = judge_overlap(overlap, "the reference", correlations if both else {})
    finding = f"The reference data may not be independent of this set. {apart.finding}"
    doubt = Verdict(status="inconclusive", finding=finding, remedy=apart.remedy) if apart.status != "met" else None
    return Aim(atoms / atoms.sum(), int(atoms.sum()), doubt)
