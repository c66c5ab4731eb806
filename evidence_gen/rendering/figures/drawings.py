"""The figures of one dossier, each drawn once for both of its forms."""

from dataclasses import dataclass

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.rendering.figures import maps
from evidence_gen.rendering.figures.canvas import Drawing
from evidence_gen.rendering.figures.distribution import MOST_SETS, Histogram, sensitivity
from evidence_gen.rendering.figures.maps import projection
from evidence_gen.results.model import Earlier, Results
from evidence_gen.stats.measures import tier_limits

_MOST_COMPARISONS = 12


@dataclass(frozen=True)
class Figures:
    distributions: dict[str, dict[str, Drawing]]  # by parameter, then data set
    sweeps: dict[str, Drawing]  # by parameter
    heat_maps: dict[str, list[Drawing]]  # by data set, in the order of its maps
    heat_scales: dict[str, Drawing]
    densities: dict[str, Drawing]  # by data set
    density_scale: Drawing
    comparisons: dict[tuple[str, str], Drawing]  # by data set and parameter, the most changed
    pair_gaps: dict[tuple[str, str], list[tuple[tuple[str, ...], Drawing]]]  # by kind of check and data set
    projections: dict[str, Drawing]  # by data set


def draw_figures(results: Results, domain: Domain, accent: str) -> Figures:
    odd = results.project.odd
    least = {name: results.project.criteria_for(name).completeness.min_per_cell for name in results.datasets}
    mapped = {
        name: dataset.completeness.maps for name, dataset in results.datasets.items() if dataset.completeness.maps
    }
    fullest = {name: _fullest(pairs) for name, pairs in mapped.items()}
    inside = {name: each for name, each in results.datasets.items() if (each.rows or 0) > (each.outside or 0)}
    dense = {name: dataset.density for name, dataset in inside.items() if dataset.density}
    width, densest = {1: 330, 2: 244}.get(len(dense), 164), _fullest(list(dense.values()))
    return Figures(
        {
            name: _distributions(results, each, accent)
            for name, each in domain.subjects.items()
            if len(each.axis.bins) > 1
        },
        {name: drawing for name, each in domain.subjects.items() if (drawing := _sweep(results, each, accent))},
        {
            name: [
                maps.heat_map(pair, odd, 164 if len(pairs) < 7 else 123, least[name], fullest[name], accent)
                for pair in pairs
            ]
            for name, pairs in mapped.items()
        },
        {name: maps.scale(most, accent) for name, most in fullest.items()},
        {name: maps.density(pair, odd, width, densest, accent) for name, pair in dense.items()},
        maps.scale(densest, accent),
        _comparisons(results, domain, accent),
        _pair_gaps(results, accent),
        {
            name: projection(found.projection, name, results.project.feature_baseline or "reference", accent)
            for name, found in results.measurements.discriminations.items()
            if found.projection
        },
    )


def _pair_gaps(results: Results, accent: str) -> dict[tuple[str, str], list[tuple[tuple[str, ...], Drawing]]]:
    odd = results.project.odd
    drawings: dict[tuple[str, str], list[tuple[tuple[str, ...], Drawing]]] = {}
    for name, dataset in results.datasets.items():
        drawings["dependence", name] = starved = []
        drawings["similarity", name] = differing = []
        if dataset.dependence:
            for gap in dataset.dependence.gaps:
                starved += [(gap.parameters, maps.marked_map(pair, gap.marked, odd, 164, accent)) for pair in gap.maps]
        if dataset.similarity:
            for gap in dataset.similarity.gaps:
                if pairs := dict(zip((name, "Test data"), gap.maps, strict=False)):
                    differing += [(gap.parameters, each) for each in maps.compared_maps(pairs, odd, 123, accent)]
    return drawings


def _fullest(pairs: list[PairMap]) -> int:
    return max((max(column) for pair in pairs for column in pair.counts), default=1)


def _earlier(results: Results, dataset: str, name: str) -> Earlier | None:
    return results.changes.earlier.get(dataset, {}).get(name) if results.changes else None


def _distributions(results: Results, subject: Subject, accent: str) -> dict[str, Drawing]:
    name, parameter = subject.key, subject.parameter
    drawings = {}
    for key in results.project.within_odd:
        result, tally = results.datasets[key].parameters[name], results.measurements.datasets[key].tally
        if result.counts is not None:
            histogram = Histogram(name, parameter, result, _earlier(results, key, name), accent)
            drawings[key] = histogram.with_contributions(tally.parameters[name].rows if tally else None)
    return drawings


def _sweep(results: Results, subject: Subject, accent: str) -> Drawing | None:
    found = {key: dataset.parameters[subject.key] for key, dataset in results.datasets.items()}
    sweeps = {key: result.sweep for key, result in found.items() if result.sweep}
    if not sweeps:
        return None
    limit = tier_limits(results.project.criteria, subject.parameter.tier)[1]
    return sensitivity(dict(list(sweeps.items())[:MOST_SETS]), len(found[next(iter(sweeps))].edges) - 1, limit, accent)


def _comparisons(results: Results, domain: Domain, accent: str) -> dict[tuple[str, str], Drawing]:
    changed = [
        (key, name, result, earlier)
        for key in results.project.within_odd
        for name, result in results.datasets[key].parameters.items()
        if (earlier := _earlier(results, key, name)) and result.counts and earlier.counts and len(result.counts) > 1
        if (earlier.counts, earlier.status, earlier.cramers_v) != (result.counts, result.status, result.cramers_v)
    ]
    changed.sort(
        key=lambda each: (each[2].status == each[3].status, -abs((each[2].cramers_v or 0) - (each[3].cramers_v or 0)))
    )
    return {
        (key, name): Histogram(name, domain.subjects[name].parameter, result, earlier, accent).before_and_after()
        for key, name, result, earlier in changed[:_MOST_COMPARISONS]
    }
