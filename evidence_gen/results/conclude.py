"""From measurements to results: the pure middle of the pipeline, which `verify` can therefore repeat."""

from collections.abc import Mapping, Sequence

from evidence_gen.checks.kinds import assess_measurements
from evidence_gen.checks.outcomes import compose
from evidence_gen.common.serialising import fingerprint
from evidence_gen.planning.summary import summarise
from evidence_gen.project.model import Project
from evidence_gen.results.model import FORMAT, DatasetResult, Results
from evidence_gen.review.fingerprints import criteria_fingerprint
from evidence_gen.review.freezes import freezes
from evidence_gen.review.records import Review
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.power import min_per_bin
from evidence_gen.trace.catalogue import Catalogue
from evidence_gen.trace.matrix import trace_matrix


def conclude(
    project: Project,
    measurements: Measurements,
    catalogues: Sequence[Catalogue],
    review: Review,
    declared_files: Mapping[str, str | None],
    versions: Mapping[str, str],
) -> Results:
    assessment = assess_measurements(project, measurements)
    matrix = trace_matrix(assessment, catalogues, review, declared_files)
    frozen = freezes(review, project, measurements)
    return Results(
        format=FORMAT,
        build=fingerprint(matrix.fingerprint, frozen) if frozen else matrix.fingerprint,
        versions=dict(versions),
        project=project,
        criteria_fingerprint=criteria_fingerprint(assessment.bindings),
        min_per_bin=min_per_bin(project.criteria),
        datasets={
            name: compose(DatasetResult, assessed, plan=summarise(assessment, name))
            for name, assessed in assessment.datasets.items()
        },
        independence=assessment.independence,
        checks=matrix.checks,
        requirements=matrix.requirements,
        matrix=matrix.objectives,
        records=matrix.records,
        freezes=frozen,
        catalogues=tuple(catalogues),
        review=review,
        declared_files=dict(declared_files),
        measurements=measurements,
    )
