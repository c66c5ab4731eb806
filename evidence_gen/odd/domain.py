"""The whole ODD: axes, subjects, exclusions, target masses and the cells that completeness requires."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations, permutations

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.common.cells import Categories
from evidence_gen.expressions.tree import Node, names_in
from evidence_gen.odd.axis import Axis, Partition, make_axis
from evidence_gen.odd.mass import declared_mass, linked, reshaped_mass
from evidence_gen.odd.possible import Constraints, find_constraints
from evidence_gen.odd.regions import Region, make_region
from evidence_gen.project.cases import Condition, cases_of
from evidence_gen.project.expressions import derived_parameters, scope_of
from evidence_gen.project.model import Criteria, Overrides, Parameter, Project


@dataclass(frozen=True)
class Subject:
    """What one distribution is counted, judged and drawn for. Tallies, results and figures are keyed by `key`.

    A case has an axis of its own, under its parameter's name. The parameter as a whole then has counts but no target.
    """

    key: str
    axis: Axis
    condition: Condition | None = None

    @property
    def parameter(self) -> Parameter:
        """The range, bins, tier and target that hold here."""
        return self.axis.parameter

    @property
    def title(self) -> str:
        return f"{self.axis.name} where {self.condition}" if self.condition else self.key


def category_places(case: Subject, whole: Axis) -> Counts:
    """Where each of the case's categories stands among the parameter's."""
    known = Categories.of(whole.parameter.categories or ())
    return np.array([known.find(category) for category in case.parameter.categories or ()], np.int64)


def _in_range_of(case: Subject, whole: Axis, partition: Partition) -> Flags:
    """The intervals of the whole parameter that reach into the case's range. Touching its end does not count."""
    if whole.parameter.categories:
        allowed = np.bincount(category_places(case, whole), minlength=whole.size)
        return np.diff(np.cumsum(np.append(0, allowed))[partition.starts]) > 0
    lows, highs = whole.cuts[partition.starts[:-1]], whole.cuts[partition.starts[1:]]
    return np.asarray((lows < case.axis.cuts[-1]) & (highs > case.axis.cuts[0]))


def in_no_case(
    cases: Sequence[Sequence[Subject]], axes: Mapping[str, Axis], partitions: Mapping[str, Partition]
) -> Flags:
    """The cells that no case allows. `cases` holds those of each of some parameters with the same `given`."""
    allowed = np.zeros([len(partition) for partition in partitions.values()], bool)
    for together in zip(*cases, strict=True):
        condition = together[0].condition
        assert condition
        along = {name: np.ones(len(partition), bool) for name, partition in partitions.items()}
        for case in together:
            along[case.axis.name] = _in_range_of(case, axes[case.axis.name], partitions[case.axis.name])
        if condition.given in partitions:
            first, end = axes[condition.given].bins.starts[condition.index : condition.index + 2]
            starts = partitions[condition.given].starts
            along[condition.given] = (starts[:-1] < end) & (starts[1:] > first)
        allowed |= reduce(np.logical_and.outer, along.values())
    return ~allowed


@dataclass(frozen=True)
class BoundScenario:
    when: Node
    min_draws: int


@dataclass(frozen=True)
class Domain:
    """What follows from a project's ODD and criteria alone, before any data is read."""

    axes: Mapping[str, Axis]
    regions: Sequence[Region]
    criteria: Criteria
    density: tuple[str, ...] = ()  # the pair that is counted for the density figure
    derived: Mapping[str, Node] = field(default_factory=dict)  # the parameters that follow from an expression
    scenarios: Mapping[str, BoundScenario] = field(default_factory=dict)
    cases: Mapping[str, Sequence[Subject]] = field(default_factory=dict)  # of parameters with `given`
    _impossible: dict[object, Flags] = field(default_factory=dict, compare=False)
    _masses: dict[str, Floats | None] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, project: Project) -> "Domain":
        cells = project.criteria.completeness.bins
        axes = {name: make_axis(name, parameter, cells) for name, parameter in project.odd.items()}
        scope = scope_of(project)
        regions = [make_region(exclusion, axes, scope) for exclusion in project.exclusions]
        pair = project.document.density or tuple(sorted(project.varying, key=lambda name: not axes[name].ordered)[:2])
        scenarios = {
            name: BoundScenario(scope.bind(each.when, "truth", parameters_first=True), each.min_draws)
            for name, each in project.scenarios.items()
        }
        cases: dict[str, list[Subject]] = {}
        for name in project.odd:
            for condition, parameter in cases_of(name, project.odd).items():
                case = Subject(condition.key(name), make_axis(name, parameter, cells), condition)
                cases.setdefault(name, []).append(case)
        density = pair if len(pair) == 2 else ()
        return cls(axes, regions, project.criteria, density, derived_parameters(project), scenarios, cases)

    def within(self, names: Iterable[str]) -> "Domain":
        """The same ODD as far as these parameters tell, for reference data that holds only some."""
        axes = {name: self.axes[name] for name in names if name in self.axes}  # `names` may also hold the keys of cases
        regions = [region for region in self.regions if set(region.names) <= set(axes)]
        cases = {name: each for name, each in self.cases.items() if name in axes and axes[name].parameter.given in axes}
        return Domain(axes, regions, self.criteria, cases=cases)

    def overridden(self, overrides: Overrides | None) -> "Domain":
        """The same geometry under a data set's criteria, and then under a parameter's."""
        return replace(self, criteria=self.criteria.overridden(overrides)) if overrides else self

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """Each parameter as a whole, under its name, followed by its cases."""
        listed = ((Subject(name, axis), *self.cases.get(name, ())) for name, axis in self.axes.items())
        return {subject.key: subject for subjects in listed for subject in subjects}

    def judged(self, name: str) -> Sequence[Subject]:
        """The subjects that hold a parameter's targets: its cases, or else itself."""
        return self.cases.get(name) or [self.subjects[name]]

    @cached_property
    def conditions(self) -> list[Node]:
        """The expressions that the scan evaluates on each block. The columns behind them are read."""
        exclusions = [region.when for region in self.regions if region.when]
        return [*exclusions, *(scenario.when for scenario in self.scenarios.values())]

    def depends_on(self, name: str) -> tuple[str, ...]:
        """The other parameters that a derived one is computed from, directly or through derived columns."""
        used = names_in(self.derived[name], "parameter", "derived") if name in self.derived else ()
        return tuple(other for other in used if other in self.axes and other != name)

    @cached_property
    def varying(self) -> list[str]:
        return [name for name, axis in self.axes.items() if axis.parameter.kind != "constant"]

    @property
    def strength(self) -> int:
        return min(self.criteria.completeness.strength, len(self.varying))

    @cached_property
    def combinations(self) -> list[tuple[str, ...]]:
        """The combinations that completeness requires. A parameter in no chosen combination is required alone."""
        if (chosen := self.criteria.completeness.combinations) is None:
            return self._at_strength
        listed = [tuple(name for name in self.varying if name in names) for names in chosen]
        alone = [(name,) for name in self.varying if not any(name in names for names in chosen)]
        return list(dict.fromkeys(filter(None, (*listed, *alone))))

    @cached_property
    def widest(self) -> int:
        """The most parameters in a required combination."""
        return max(map(len, self.combinations), default=0)

    @cached_property
    def _at_strength(self) -> list[tuple[str, ...]]:
        return list(combinations(self.varying, self.strength)) if self.varying else []

    @cached_property
    def further_combinations(self) -> list[tuple[str, ...]]:
        """The chosen combinations with more or fewer parameters than `strength`."""
        return [names for names in self.combinations if len(names) != self.strength]

    @cached_property
    def counted_combinations(self) -> list[tuple[str, ...]]:
        """Every combination at `strength` is counted, required or not, so that other checks can use its cells."""
        return [*self._at_strength, *self.further_combinations]

    def shape(self, combination: Iterable[str]) -> tuple[int, ...]:
        return tuple(len(self.axes[name].cells) for name in combination)

    def split(self, cells: Counts) -> Iterator[tuple[tuple[str, ...], Counts]]:
        """A tally's one array of cells as a table for each counted combination."""
        start = 0
        for combination in self.counted_combinations:
            shape = self.shape(combination)
            yield combination, cells[start : start + math.prod(shape)].reshape(shape)
            start += math.prod(shape)

    def pairs(self, cells: Counts) -> dict[tuple[str, ...], Counts]:
        """Each two parameters' table, in both orders, summed from a combination that holds both. None at strength 1."""
        tables: dict[tuple[str, ...], Counts] = {}
        for names, table in self.split(cells):
            for pair in permutations(names, 2):
                if pair not in tables:
                    tables[pair] = np.einsum(table, range(table.ndim), [names.index(name) for name in pair])
        return tables

    @cached_property
    def cell_count(self) -> int:
        return sum(math.prod(self.shape(names)) for names in self.counted_combinations)

    def mass(self, name: str) -> Floats | None:
        """A subject's target as probability per atom. None unless the project file states one distribution for it."""
        if name not in self._masses:
            axis = self.subjects[name].axis
            mass = declared_mass(axis)
            if mass is not None and axis.parameter.target and axis.parameter.target.reshape:
                declared = {other: declared_mass(self.axes[other]) for other in linked(name, self.regions)[0]}
                masses = {other: np.ones(1) if each is None else each for other, each in declared.items()}
                mass = reshaped_mass(name, self.axes, masses, self.regions)
            self._masses[name] = mass / mass.sum() if mass is not None and mass.sum() > 0 else mass
        return self._masses[name]

    def excluded(self, partitions: Mapping[str, Partition]) -> Flags:
        """Which cells of these partitions hold no point of the ODD, whatever the other parameters are.

        Such a cell is wholly excluded or in no case's range, or a derived parameter cannot take its values there.
        """
        flags = np.zeros([len(partition) for partition in partitions.values()], bool)
        by_given: dict[str, list[Sequence[Subject]]] = {}
        for name in partitions.keys() & self.cases.keys():
            by_given.setdefault(self.axes[name].parameter.given, []).append(self.cases[name])
        for cases in by_given.values():
            flags |= in_no_case(cases, self.axes, partitions)
        for constraints in self._constraints:
            own = {name: partition for name, partition in partitions.items() if name in constraints.parameters}
            key = constraints, *((name, partition.starts.tobytes()) for name, partition in own.items())
            if key not in self._impossible:
                self._impossible[key] = constraints.impossible(own)
            flags |= self._impossible[key].reshape([len(own[name]) if name in own else 1 for name in partitions])
        return flags

    @cached_property
    def _constraints(self) -> list[Constraints]:
        return find_constraints(self.axes, self.regions, self.derived)

    def required(self, combination: Sequence[str]) -> Flags:
        """The cells that hold a point of every grid and may hold a point of the ODD."""
        partitions = {name: self.axes[name].cells for name in combination}
        flags = ~self.excluded(partitions)
        for sizes in np.ix_(*(np.diff(partition.starts) for partition in partitions.values())):
            flags &= sizes > 0
        return flags
