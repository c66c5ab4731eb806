"""What a planned point is free to choose, what follows from that, and which of these hang together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import Categories
from evidence_gen.expressions.evaluation import Evaluator, Texts, Value, as_texts
from evidence_gen.expressions.tree import OVER_GROUP, Node, names_in, walk
from evidence_gen.odd.axis import Conversion, number_values
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.regions import Region, on_points
from evidence_gen.project.expressions import column_kind, scope_of
from evidence_gen.project.model import Project, Table
from evidence_gen.project.units import conversion

_ANY_OTHER_TEXT = "other"
_NOT_OF_A_POINT = ("provided", *OVER_GROUP)


@dataclass(frozen=True)
class SourceColumn:
    """A column of the set's files that an expression uses, and that is no parameter."""

    name: str
    kind: str
    texts: tuple[str, ...] = ()  # the ones worth trying, if it holds text
    recorded: tuple[str, float, float] | None = None  # a parameter that is read from it, with the scale and shift


Variable = str | SourceColumn
Points = dict[Variable, Floats]
"""Parameters by name, in ODD units. A category or a text is its position in the list."""


@dataclass(frozen=True)
class HeldRange:
    """The numbers that the data holds in a column."""

    low: float
    high: float
    whole: bool

    def excess(self, values: Floats) -> Floats:
        return np.abs(values - np.clip(values, self.low, self.high))


@dataclass(frozen=True)
class Sources:
    """The variables of a whole data set, or of one *linked set*: those that exclusions, cases or expressions tie."""

    domain: Domain
    parameters: Sequence[str]
    columns: Sequence[SourceColumn]
    computed: Mapping[str, Node]  # the parameters that follow from the other variables
    regions: Sequence[Region]
    filters: Sequence[Node]  # the parts of the set's `where`
    scenarios: Mapping[str, Node]
    held: Mapping[Variable, HeldRange] = field(default_factory=dict)

    @cached_property
    def free(self) -> list[Variable]:
        parameters = [name for name in self.parameters if name not in self.computed]
        return [*parameters, *(column for column in self.columns if not column.recorded)]

    @cached_property
    def trees(self) -> list[Node]:
        whens = [region.when for region in self.regions if region.when]
        return [*self.computed.values(), *whens, *self.filters, *self.scenarios.values()]

    def complete(self, free: Points) -> tuple[Points, Flags, dict[str, Flags]]:
        """The points with their computed values, which of them are allowed, and which lie in each scenario."""
        points, size = dict(free), len(next(iter(free.values())))
        for column in self.columns:
            if column.recorded:
                name, scale, shift = column.recorded
                points[column] = (points[name] - shift) / scale
        evaluator = self._evaluator(points)
        for name, tree in self.computed.items():
            points[name] = np.broadcast_to(self._as_parameter(name, tree, evaluator.value(tree)), size)
        parameters, allowed = {name: points[name] for name in self.parameters}, np.ones(size, bool)
        for region in self.regions:
            allowed &= ~region.holds(parameters, evaluator.numbers)
        for tree in self.filters:
            passes = evaluator.numbers(tree)
            allowed &= passes != 0 if names_in(tree, *_NOT_OF_A_POINT) else passes == 1
        hits = {name: np.broadcast_to(evaluator.numbers(tree) == 1, size) for name, tree in self.scenarios.items()}
        return points, allowed, hits

    def _evaluator(self, points: Points) -> Evaluator:
        columns = {column.name: column for column in self.columns}

        def inputs(node: Node) -> Value | None:
            if node.op == "column" and node.value in columns:
                return _as_column(node, columns[node.value], points[columns[node.value]])
            is_stated = node.op == "parameter" or (node.op == "derived" and node.value not in self.computed)
            if not is_stated or node.value not in points:
                return None
            as_parameter = replace(node, op="parameter", args=())
            return on_points(self.domain.axes, {node.value: points[node.value]}).value(as_parameter)

        return Evaluator(inputs)

    def _as_parameter(self, name: str, tree: Node, value: Value) -> Floats:
        axis = self.domain.axes[name]
        if not axis.parameter.categories:
            assert not isinstance(value, Texts)
            return number_values(np.atleast_1d(value), axis, Conversion()).numbers
        texts = as_texts(value, tree.kind == "truth")
        places = map(Categories.of(axis.parameter.categories).find, texts.names)
        return texts.per_row([np.nan if place is None else place for place in places])

    def linked(self) -> list["Sources"]:
        """The variables in sets that nothing ties to each other."""
        variables: list[Variable] = [*self.parameters, *self.columns]
        set_of = {each: {each} for each in variables}
        for tie in self._ties():
            joined = set[Variable]().union(*(set_of[each] for each in tie))
            set_of |= dict.fromkeys(joined, joined)
        return [self._only(members) for members in {id(each): each for each in set_of.values()}.values()]

    def _ties(self) -> Iterator[Iterable[Variable]]:
        yield from ((name, self.domain.axes[name].parameter.given) for name in self.domain.cases)
        yield from ((name, *self.behind(tree)) for name, tree in self.computed.items())
        yield from ((column, column.recorded[0]) for column in self.columns if column.recorded)
        yield from map(self._of_region, self.regions)
        yield from map(self.behind, (*self.filters, *self.scenarios.values()))

    def behind(self, tree: Node) -> list[Variable]:
        """The variables that a tree rests on."""
        nodes = list(walk([tree], stop_at=set(self.parameters) - set(self.computed)))
        parameters = {node.value for node in nodes if node.op in ("parameter", "derived")}
        columns = {node.value for node in nodes if node.op == "column"}
        return [
            *(name for name in self.parameters if name in parameters),
            *(column for column in self.columns if column.name in columns),
        ]

    def _of_region(self, region: Region) -> list[Variable]:
        return [*region.names, *(self.behind(region.when) if region.when else ())]

    def _only(self, members: set[Variable]) -> "Sources":
        return Sources(
            self.domain,
            [name for name in self.parameters if name in members],
            [column for column in self.columns if column in members],
            {name: tree for name, tree in self.computed.items() if name in members},
            [region for region in self.regions if members.intersection(self._of_region(region))],
            [tree for tree in self.filters if members.intersection(self.behind(tree))],
            {name: tree for name, tree in self.scenarios.items() if members.intersection(self.behind(tree))},
            self.held,
        )


def _as_column(node: Node, column: SourceColumn, values: Floats) -> Value:
    if column.kind != "text":
        return as_texts(values, column.kind == "truth") if node.kind == "text" else values
    return Texts(values.astype(np.intp), column.texts)


def find_sources(project: Project, domain: Domain, table: Table, scenarios: Iterable[str]) -> Sources:
    """A derived parameter is computed, unless the set reads it ready or it needs a lookup, an image or its group."""
    scope = scope_of(project)
    derived = {name: scope.column(name, column_kind(project.odd[name])) for name in domain.axes}
    computed = {}
    for name, tree in derived.items():
        is_read_ready = name in table.columns and table.columns[name].name and name not in names_in(tree, "column")
        if name in project.derived and not (is_read_ready or names_in(tree, *_NOT_OF_A_POINT)):
            computed[name] = tree
    filters = _parts(scope.bind(table.where, "truth")) if table.where else []
    wanted = {name: domain.scenarios[name].when for name in scenarios}
    sources = Sources(domain, list(domain.axes), [], computed, domain.regions, filters, wanted)
    trees = [*computed.values(), *filters, *domain.conditions]
    nodes = list(walk(trees, stop_at=set(domain.axes) - set(computed)))
    kinds: dict[str, str] = {}
    for node in nodes:
        if node.op == "column" and kinds.get(node.value, "text") == "text":
            kinds[node.value] = node.kind or "text"
    texts = dict.fromkeys(node.value for node in nodes if node.op == "constant" and node.kind == "text")
    recorded = dict(_recorded(project, table))
    columns = []
    for name, kind in kinds.items():
        categories = (
            project.odd[each].categories or () for each in computed if name in names_in(computed[each], "column")
        )
        tried = (*texts, *chain(*categories), _ANY_OTHER_TEXT) if kind == "text" else ()
        parameter = recorded.get(name) if kind == "number" else None
        columns.append(SourceColumn(name, kind, tuple(dict.fromkeys(tried)), parameter))
    return replace(sources, columns=columns)


def _recorded(project: Project, table: Table) -> Iterator[tuple[str, tuple[str, float, float]]]:
    """The columns that parameters are read from under another name."""
    for name, column in table.columns.items():
        if column.name and name in project.odd and name not in project.derived and not project.odd[name].categories:
            scale, shift = conversion(column.unit or "", project.odd[name].unit)
            yield column.name, (name, scale, shift + column.offset * scale)


def _parts(condition: Node) -> list[Node]:
    return [part for each in condition.args for part in _parts(each)] if condition.op == "and" else [condition]
