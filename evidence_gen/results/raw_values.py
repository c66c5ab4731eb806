"""Users send `results.json` out, so it keeps no value of their data that no output or check needs."""

from dataclasses import replace
from itertools import accumulate, pairwise

from evidence_gen.copies import Overlap
from evidence_gen.copies.signs.values import find_copies
from evidence_gen.results.model import Results
from evidence_gen.scan.measurements import Measured, Measurements


def without_recorded_values(measurements: Measurements) -> Measurements:
    """Before the checks: that of the resolution needs only the gaps between values, and no reference's row is shown."""
    features = measurements.feature_reference
    return replace(
        measurements,
        datasets={name: _only_gaps(each) for name, each in measurements.datasets.items()},
        references={name: _only_gaps(each) for name, each in measurements.references.items()},
        feature_reference=features and _only_gaps(features),
        reference_overlaps={
            parameter: {name: _only_counts(each) for name, each in overlaps.items()}
            for parameter, overlaps in measurements.reference_overlaps.items()
        },
    )


def without_unshown_examples(results: Results) -> Results:
    """After the checks: the dossier shows shared rows only of the sets whose independence is a gap."""
    measurements, independence = results.measurements, results.independence
    judged = zip(measurements.pairs, independence.pairs, strict=True)
    pairs = tuple(
        _only_counts(pair) if result.status == "met" and not _is_allowed_leak(results, pair) else pair
        for pair, result in judged
    )
    datasets = {
        name: each if results.datasets[name].sampling.refuted else replace(each, repeated_rows=())
        for name, each in measurements.datasets.items()
    }
    overlap = measurements.overlap
    if overlap and independence.status == "met":
        overlap, independence = _only_counts(overlap), replace(independence, overlap=_only_counts(overlap))
    measurements = replace(measurements, datasets=datasets, pairs=pairs, overlap=overlap)
    return replace(results, independence=independence, measurements=measurements)


def _is_allowed_leak(results: Results, pair: Overlap) -> bool:
    """What `max_shared` allows is named too."""
    shared = (pair.identity == "id" and pair.rows.count) or (pair.groups and pair.groups.count)
    copied = pair.values and find_copies(pair.values)
    return bool(shared or copied) and not results.project.have_one_role(*pair.checked, *pair.others)


def _only_gaps(measured: Measured) -> Measured:
    """The central values are replaced by others that start at 0 and have the same gaps, the smallest first."""
    if measured.tally is None:
        return measured
    central = dict(measured.tally.central_values)
    for name, each in central.items():
        if each.values:
            gaps = sorted(high - low for low, high in pairwise(each.values))
            central[name] = replace(each, values=tuple(accumulate(gaps, initial=0.0)), rows=tuple(sorted(each.rows)))
    return replace(measured, tally=replace(measured.tally, central_values=central))


def _only_counts(overlap: Overlap) -> Overlap:
    groups = overlap.groups and replace(overlap.groups, examples=())
    return replace(overlap, rows=replace(overlap.rows, examples=()), groups=groups, equal_rows=())
