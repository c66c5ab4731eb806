"""Parameters that exclusions link, and the combinations of their nodes that remain allowed.

A *tuple* is one node for each parameter of a linked set. It stands for all combinations of nodes of the same kinds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd import reshape
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.regions import Region
from evidence_gen.planning.nodes import Nodes, distinct, make_nodes, row_groups
from evidence_gen.planning.shortfall import no_plan

_MOST_TUPLES = 40_000  # with more combinations than this, a sample stands for them
_SAMPLED_TUPLES = 12_000
_MOST_TRIED = 2_000_000  # in the search for one allowed tuple
_REDRAWS = 12
_MOST_DIMENSIONS = 32  # that NumPy broadcasts


@dataclass(frozen=True)
class LinkedSet:
    """A parameter that no exclusion names is a set of its own, with one tuple."""

    nodes: dict[str, Nodes]
    regions: Sequence[Region]

    @property
    def names(self) -> list[str]:
        return list(self.nodes)

    def excludes(self, values: Mapping[str, Floats]) -> Flags:
        """Which points lie in an exclusion. The arrays broadcast."""
        nowhere = np.zeros(np.broadcast_shapes(*{each.shape for each in values.values()}), bool)
        return reduce(np.logical_or, (region.holds(values) for region in self.regions), nowhere)

    def values(self, tuples: Counts) -> dict[str, Floats]:
        return {name: nodes.values[tuples[:, at]] for at, (name, nodes) in enumerate(self.nodes.items())}

    def options(self, tuples: Counts, name: str, choices: Counts) -> Flags:
        """For each tuple, which of these nodes `name` could move to while the others stay."""
        others = {other: values[:, None] for other, values in self.values(tuples).items()}
        moved = np.broadcast_to(self.nodes[name].values[choices], (len(tuples), len(choices)))
        return ~self.excludes(others | {name: moved})

    @cached_property
    def tuples(self) -> Counts:
        """The allowed tuples. A sample of them still holds each kind of node that some allowed point was found for."""
        kinds = [distinct(nodes.kinds) for nodes in self.nodes.values()]
        if _at_most(kinds, _MOST_TUPLES):
            return self._every_allowed(kinds)
        found = [self._some_allowed(kinds)]
        for at, own in enumerate(kinds):
            for kind in sorted(set(own.tolist()) - set(found[0][:, at].tolist())):
                found.append(self.allowed([*kinds[:at], np.array([kind]), *kinds[at + 1 :]])[:20])
        tuples = np.concatenate(found)
        if not len(tuples):
            return tuples
        firsts, _ = row_groups(tuples[:, ::-1])
        return tuples[firsts]

    def allowed(self, choices: Sequence[Counts]) -> Counts:
        """Allowed tuples made of these nodes: all of them, or some where there are too many to try."""
        return self._every_allowed(choices) if _at_most(choices, _MOST_TRIED) else self._some_allowed(choices)

    def draw(self, starts: Counts, stops: Counts, random: np.random.Generator, among: Sequence[Counts]) -> Counts:
        """For each row, random nodes `among[start:stop]`. Those that an exclusion holds are drawn again a few times."""
        places = random.integers(starts, stops)
        for _ in range(_REDRAWS):
            tuples = np.column_stack([own[column] for own, column in zip(among, places.T, strict=True)])
            values, again = self.values(tuples), np.zeros(tuples.shape, bool)
            for region in self.regions:
                again |= region.holds(values)[:, None] & np.array([name in region.names for name in self.nodes])
            if not again.any():
                break
            places[again] = random.integers(starts[again], stops[again])
        return tuples

    def _every_allowed(self, choices: Sequence[Counts]) -> Counts:
        values = (nodes.values[own] for nodes, own in zip(self.nodes.values(), choices, strict=True))
        places = np.nonzero(~self.excludes(dict(zip(self.nodes, np.ix_(*values), strict=True))))
        return np.column_stack([own[column] for own, column in zip(choices, places, strict=True)])

    def _some_allowed(self, choices: Sequence[Counts]) -> Counts:
        stops = np.tile([len(own) for own in choices], (_SAMPLED_TUPLES, 1))
        tuples = self.draw(np.zeros_like(stops), stops, np.random.default_rng(0), choices)
        return tuples[~self.excludes(self.values(tuples))]


def _at_most(choices: Sequence[Counts], combinations: int) -> bool:
    return math.prod(map(len, choices)) <= combinations and len(choices) <= _MOST_DIMENSIONS


def find_linked_sets(domain: Domain) -> list[LinkedSet]:
    """Divide the parameters into linked sets. Each is in exactly one."""
    for number, region in enumerate(domain.regions, 1):
        if region.further_columns:
            cause = f"Exclusion {number} rests on '{region.further_columns[0]}', which a planned point does not have."
            raise no_plan(cause, "Make it a parameter, or drop such rows with the set's `where`.")
    linked_sets: list[LinkedSet] = []
    seen: set[str] = set()
    for name in domain.axes:
        if name not in seen:
            names, regions = reshape.linked(name, domain.regions)
            linked_sets.append(LinkedSet({each: make_nodes(domain.axes[each], regions) for each in names}, regions))
            seen.update(names)
    return linked_sets
