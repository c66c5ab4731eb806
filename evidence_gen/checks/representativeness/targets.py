"""Each parameter's target, from the project file or from reference data."""

from evidence_gen.checks.base import (
    ResolvedTarget,
)
from evidence_gen.checks.outcomes import (
    inconclusive,
)
from evidence_gen.checks.references import reference_doubt
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import Measurements


def resolve_targets(domain: Domain, measurements: Measurements, dataset: str) -> dict[str, ResolvedTarget]:
    return {
        name: _empirical(domain, measurements, dataset, name)
        if name in measurements.references
        else ResolvedTarget(domain.mass(name))
        for name in domain.subjects
    }


def _empirical(domain: Domain, measurements: Measurements, dataset: str, name: str) -> ResolvedTarget:
    reference = measurements.references[name]
    assert reference.tally
    atoms = reference.tally.parameters[name].atoms
    counts = domain.subjects[name].axis.bins.total(atoms)
    if empty := int((counts == 0).sum()):
        finding = f"The reference data leaves {empty:,} of {len(counts):,} bins empty, so it sets no target there."
        return ResolvedTarget(None, None, inconclusive(finding, "Use a larger reference, or wider bins."))
    doubt = reference_doubt(domain, measurements, dataset, name)
    return ResolvedTarget(atoms / atoms.sum(), int(atoms.sum()), doubt)
