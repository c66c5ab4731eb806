"""From measurements to results: the pure middle of the pipeline, which `verify` can therefore repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.checks.aims import aims
from evidence_gen.checks.checks import assess_measurements
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.summary import summarise
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.trace.catalogue import Catalogue
from evidence_gen.trace.fingerprints import Fingerprints
from evidence_gen.trace.matrix import trace_matrix
from evidence_gen.trace.records import Review
from evidence_gen.trace.results import Results


def conclude(
    project: Project,
    measurements: Measurements,
    catalogues: Sequence[Catalogue],
    review: Review,
    declared_files: Mapping[str, str | None],
    versions: Mapping[str, str],
) -> Results:
    domain = Domain.of(project)
    assessment = assess_measurements(project, domain, measurements)
    datasets = {
        name: replace(
            result, plan=summarise(domain, measurements.datasets[name], aims(domain, measurements, name), result)
        )
        for name, result in assessment.datasets.items()
    }
    prints = Fingerprints(project, domain, measurements, assessment)
    matrix = trace_matrix(project, assessment, prints, catalogues, review, declared_files)
    return Results(
        format=1,
        build=matrix.fingerprint,
        versions=dict(versions),
        project=project,
        criteria_fingerprint=prints.criteria,
        min_per_bin=assessment.min_per_bin,
        datasets=datasets,
        independence=assessment.independence,
        checks=matrix.checks,
        requirements=matrix.requirements,
        matrix=matrix.objectives,
        records=matrix.records,
        catalogues=tuple(catalogues),
        review=review,
        declared_files=dict(declared_files),
        measurements=measurements,
    )
