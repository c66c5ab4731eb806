"""A robustness set lies outside the ODD on purpose. Its counts are reported, and no coverage is judged."""

from dataclasses import replace

from evidence_gen.checks.outcomes import (
    AssessedDataset,
    CompletenessResult,
    Measures,
    ParameterResult,
    SamplingResult,
    compose,
    inconclusive,
)

_NOT_JUDGED = inconclusive("This is not judged for a robustness set.", "")


def without_verdicts(dataset: AssessedDataset) -> AssessedDataset:
    """No check reads these statuses. They are inconclusive so that no script takes one for a pass."""
    return replace(
        dataset,
        parameters={
            key: compose(ParameterResult, _NOT_JUDGED, compose(Measures, result))
            for key, result in dataset.parameters.items()
        },
        representativeness=_NOT_JUDGED.status,
        sampling=compose(SamplingResult, _NOT_JUDGED, groups=dataset.sampling.groups),
        completeness=compose(CompletenessResult, _NOT_JUDGED, strength=dataset.completeness.strength),
        loop=None,
        scenarios={},
        extremes=[],
    )
