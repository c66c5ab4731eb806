"""The figures of one dossier, each drawn once for both of its forms."""

from collections.abc import Iterable

from evidence_gen.checks.outcomes import PairMap
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.rendering.figures import maps
from evidence_gen.rendering.figures.canvas import Drawing
from evidence_gen.rendering.figures.distribution import MOST_SETS, Histogram, sensitivity
from evidence_gen.rendering.figures.errors import ErrorFigures
from evidence_gen.results.model import DatasetResult, Results
from evidence_gen.stats.measures import tier_limits
from evidence_gen.trace.matrix import WORST_FIRST

_MOST_COMPARISONS = 12


class Figures:
    def __init__(self, results: Results, domain: Domain, accent: str) -> None:
        self._results, self._odd, self._accent = results, results.project.odd, accent
        subjects = domain.subjects.items()
        # By parameter. Each distribution is then by data set.
        self.distributions = {key: self._distributions(each) for key, each in subjects if len(each.axis.bins) > 1}
        self.sweeps = {key: drawing for key, each in subjects if (drawing := self._sweep(each))}
        self.overview_columns = 4 if len(self.distributions) <= 12 else 6
        self.overview = self._overview(domain)
        # By data set.
        self.heat_maps: dict[str, list[Drawing]] = {}
        self.heat_scales: dict[str, Drawing] = {}
        self.pair_gaps: dict[tuple[str, str], list[tuple[tuple[str, ...], Drawing]]] = {}  # by kind of check, too
        for name, dataset in results.datasets.items():
            self._draw_maps(name, dataset)
        inside = {name: each for name, each in results.datasets.items() if (each.rows or 0) > (each.outside or 0)}
        dense = {name: dataset.density for name, dataset in inside.items() if dataset.density}
        width, densest = {1: 330, 2: 244}.get(len(dense), 164), _fullest(dense.values())
        self.densities = {name: maps.density(pair, self._odd, width, densest, accent) for name, pair in dense.items()}
        self.density_scale = maps.scale(densest, accent)
        self.projections = {
            name: maps.projection(found.projection, name, results.project.feature_baseline or "reference", accent)
            for name, found in results.measurements.discriminations.items()
            if found.projection
        }
        self.comparisons = self._comparisons(domain)
        self.errors = {  # by data set and entry of `performance`
            (name, key): ErrorFigures(result, domain.overridden(results.project.datasets[name].criteria), accent)
            for name in results.project.within_odd
            for key, result in results.datasets[name].performance.items()
        }

    def _draw_maps(self, name: str, dataset: DatasetResult) -> None:
        odd, accent = self._odd, self._accent
        if pairs := dataset.completeness.maps:
            least, most = self._results.project.criteria_for(name).completeness.min_per_cell, _fullest(pairs)
            width = 164 if len(pairs) < 7 else 123
            self.heat_maps[name] = [maps.heat_map(pair, odd, width, least, most, accent) for pair in pairs]
            self.heat_scales[name] = maps.scale(most, accent)
        if dataset.dependence:
            self.pair_gaps["dependence", name] = [
                (gap.parameters, maps.marked_map(pair, gap.marked, odd, 164, accent))
                for gap in dataset.dependence.gaps
                for pair in gap.maps
            ]
        if dataset.similarity:
            self.pair_gaps["similarity", name] = [
                (gap.parameters, drawing)
                for gap in dataset.similarity.gaps
                if (by_set := dict(zip((name, "Test data"), gap.maps, strict=False)))
                for drawing in maps.compared_maps(by_set, odd, 123, accent)
            ]

    def _histogram(self, dataset: str, subject: Subject) -> Histogram:
        result, changes = self._results.datasets[dataset].parameters[subject.key], self._results.changes
        earlier = changes.earlier.get(dataset, {}).get(subject.key) if changes else None
        return Histogram(subject.key, subject.parameter, result, earlier, self._accent)

    def thumbnail(self, dataset: str, subject: Subject, columns: int = 4) -> Drawing:
        return self._histogram(dataset, subject).thumbnail(490 / columns)

    def _overview(self, domain: Domain) -> dict[tuple[str, str], Drawing]:
        """By data set and subject, the worst first. Each subject is drawn for the set in which it fares worst."""

        def rank(key: tuple[str, str]) -> tuple[int, float]:
            result = self._results.datasets[key[0]].parameters[key[1]]
            return WORST_FIRST.index(result.status), -(result.judged.cramers_v or 0)

        judged = {key: sets for key, sets in self.distributions.items() if sets and key not in domain.cases}
        worst = sorted((min(((name, key) for name in sets), key=rank) for key, sets in judged.items()), key=rank)
        return {(name, key): self.thumbnail(name, domain.subjects[key], self.overview_columns) for name, key in worst}

    def _distributions(self, subject: Subject) -> dict[str, Drawing]:
        drawings = {}
        for name in self._results.project.within_odd:
            if self._results.datasets[name].parameters[subject.key].counts is not None:
                tally = self._results.measurements.datasets[name].tally
                rows = tally.parameters[subject.key].rows if tally else None
                drawings[name] = self._histogram(name, subject).with_contributions(rows)
        return drawings

    def _sweep(self, subject: Subject) -> Drawing | None:
        found = {name: dataset.parameters[subject.key] for name, dataset in self._results.datasets.items()}
        sweeps = [(name, result.sweep) for name, result in found.items() if result.sweep][:MOST_SETS]
        if not sweeps:
            return None
        limit = tier_limits(self._results.project.criteria, subject.parameter.tier)[1]
        return sensitivity(dict(sweeps), len(found[sweeps[0][0]].edges) - 1, limit, self._accent)

    def _comparisons(self, domain: Domain) -> dict[tuple[str, str], Drawing]:
        """By data set and parameter. A changed status comes first, and then the largest change in V."""
        ranks, results = {}, self._results
        for name in results.project.within_odd:
            earlier = results.changes.earlier.get(name, {}) if results.changes else {}
            for key, new in results.datasets[name].parameters.items():
                if not ((old := earlier.get(key)) and old.counts and len(new.counts or ()) > 1):
                    continue
                v = new.judged.cramers_v
                if (old.counts, old.status, old.cramers_v) != (new.counts, new.status, v):
                    ranks[name, key] = old.status == new.status, -abs((v or 0) - (old.cramers_v or 0))
        shown = sorted(ranks, key=ranks.__getitem__)[:_MOST_COMPARISONS]
        return {(name, key): self._histogram(name, domain.subjects[key]).before_and_after() for name, key in shown}


def _fullest(pairs: Iterable[PairMap]) -> int:
    return max((max(column) for pair in pairs for column in pair.counts), default=1)
