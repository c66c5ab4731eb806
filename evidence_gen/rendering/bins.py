"""A subject's bins, and how much of its range the data uses, as the dossier states them."""

from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.wording import number
from evidence_gen.odd.domain import Subject
from evidence_gen.project.descriptions import span


@dataclass(frozen=True)
class RangeUsed:
    inside: float | None  # the share of the range that the values within it span; None where that is not known
    beyond: bool  # values also lie beyond the range, and count in the range utilisation


def listed_bins(subject: Subject, most: int) -> list[str]:
    """The first bins with their weights, where the project file types edges or weights. Else empty."""
    parameter, edges = subject.parameter, subject.axis.bins.edges.tolist()
    weights = parameter.target.weights if parameter.target and not parameter.given else None
    if not (weights or parameter.edges):
        return []
    spans = [span(parameter, edges, at, at) for at in range(min(len(edges) - 1, most))]
    if not weights:
        return spans
    return [f"{text} ({number(weight)})" for text, weight in zip(spans, weights, strict=False)]


def range_used(result: ParameterResult) -> RangeUsed:
    """Values beyond the range stretch the paper's range utilisation, though they cover nothing."""
    utilisation = result.range_utilisation
    if utilisation is None:
        return RangeUsed(None, False)
    if result.minimum is None or result.maximum is None:  # as somebody else reported it
        return RangeUsed(None, True) if utilisation > 1 else RangeUsed(utilisation, False)
    low, high = result.edges[0], result.edges[-1]
    if low <= result.minimum and result.maximum <= high:
        return RangeUsed(utilisation, False)
    filled = np.flatnonzero(result.counts or [])
    if not len(filled):
        return RangeUsed(0.0, True)
    first, last = max(result.minimum, result.edges[filled[0]]), min(result.maximum, result.edges[filled[-1] + 1])
    return RangeUsed((last - first) / (high - low), True)
