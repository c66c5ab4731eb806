"""How one file's columns lead to a table's parameters, keys and conditions, and so which of them must be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property

from evidence_gen.common.cells import Categories
from evidence_gen.common.wording import fold
from evidence_gen.data.base import Wanted
from evidence_gen.data.blocks import Reader
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, Problem
from evidence_gen.expressions.tree import NAMES, OVER_GROUP, Kind, Node, names_in, walk
from evidence_gen.images.files import ImageFolder
from evidence_gen.odd.domain import Domain
from evidence_gen.project.expressions import column_kind, of_performance, scope_of
from evidence_gen.project.model import IMAGE_MEASURES, Column, Dataset, Project, Table
from evidence_gen.values.assignment import Assignment
from evidence_gen.values.lookups import LookupTable


class Recipe:
    """`keys` are the id and group columns, and `rules` the ids of the requirements to verify.

    The node of a parameter or a key is a file's "column", a "derived" or a "provided" one.
    """

    def __init__(
        self,
        project: Project,
        table: Table,
        source: Source,
        domain: Domain,
        keys: Sequence[str] = (),
        lookups: Mapping[str, LookupTable] | None = None,
        rules: Sequence[str] = (),
        *,
        features: bool = False,
        assignment: Assignment | None = None,
        member: int = 0,
        performance: Iterable[str] = (),
    ) -> None:
        self.source, self.domain, self.lookups = source, domain, lookups or {}
        self.project = project
        self.assignment, self.member = assignment, member
        self._scope = scope_of(project)
        self._is_reference = not isinstance(table, Dataset)
        self.parameters = {name: self._origin(name, column_kind(each)) for name, each in project.odd.items()}
        listed = {name: axis.parameter.categories for name, axis in domain.axes.items()}
        self.categories = {name: Categories.of(names) for name, names in listed.items() if names}
        self.keys = {name: self._origin(name, None) for name in keys}
        self.where = self._scope.bind(table.where, "truth") if table.where else None
        self.rules = {
            name: self._unrounded(self._scope.bind(project.requirement(name).rule, "truth")) for name in rules
        }
        dataset = table if isinstance(table, Dataset) else Dataset()
        self.is_robustness = dataset.role == "robustness"
        self.performance = {  # each entry's value, and then any `when`
            name: [each.bind(self._scope) for each in of_performance(project, name)] for name in performance
        }
        self._of_model = [tree for trees in self.performance.values() for tree in trees]
        # Reference data may lack the columns of the ODD's conditions, and a robustness set those of the model.
        self.optional = [*domain.conditions, *self._of_model]
        self.time = self._scope.bind(dataset.time, "time") if dataset.time else None
        self.label = self._origin(dataset.label.column, None) if dataset.label else None
        self.group = [self._origin(name, None) for name in table.group]
        vectors = project.high_dimensional.column if features and project.high_dimensional else None
        self.vector_column = source.column(vectors) if vectors else None
        self.images = table.images
        self.image_names = [self._origin(name, None) for name in table.images.columns] if table.images else []
        self.image_folder = ImageFolder.of(table.images, source, project.folder) if table.images else None
        if any(map(self.is_image_measure, walk(self.image_names))):
            raise DataError(Problem("`images` names a file by a measure of its image", "Name a column of file names."))

    def _unrounded(self, node: Node) -> Node:
        """Snapping or wrapping would mend the very values that a rule is there to find."""
        if node.op == "parameter" and not self.project.odd[node.value].categories:
            return replace(node, op="recorded", args=(node,))
        return node if node.op in NAMES else replace(node, args=tuple(map(self._unrounded, node.args)))

    def is_image_measure(self, node: Node) -> bool:
        """In a table without `images`, such a name is an ordinary column."""
        return self.images is not None and self.file_column(node) in IMAGE_MEASURES

    def open_table(self, wanted: Wanted, source: Source | None = None) -> AbstractContextManager[Reader]:
        """`hold` stops at the end of a group, so the reader is told which columns a derived group is computed from."""
        group = tuple(dict.fromkeys(node.value for node in self.columns_behind(self.group)))
        return replace(source or self.source, group=group).open_table(wanted)

    def _origin(self, name: str, kind: Kind | None) -> Node:
        """A parameter's, id's or group's column. `columns` may name a derived one."""
        return self._scope.column(name if name in self.project.derived else self.source.column(name), kind)

    def file_column(self, node: Node) -> str | None:
        """The file's column that holds the node's values, if they are not computed.

        Under `columns`, a derived parameter's entry names a column that holds it ready. If its expression uses the
        column of its own name, the entry names that column instead.
        """
        if node.op == "column":
            return self.source.column(node.value) if node.value in self.project.derived else str(node.value)
        mapped = self.source.columns.get(node.value) if node.op == "derived" else None
        return mapped.name if mapped and node.value not in names_in(node, "column") else None

    def columns_behind(self, roots: Iterable[Node]) -> list[Node]:
        """The file's columns that these trees are computed from, by the file's names."""
        columns = (node for node in self._columns(list(roots), (), set()) if not self.is_image_measure(node))
        return [replace(node, value=self.file_column(node)) for node in columns]

    def _columns(self, roots: list[Node], path: tuple[str, ...], seen: set[object]) -> Iterator[Node]:
        for node in walk(roots, stop_at=self.project.derived):
            if node.op == "column":
                yield node
            elif node.op in ("parameter", "derived"):
                step = f"{node.op} {node.value}"
                if step in path:
                    cause = f"the {step} is computed from itself by way of `columns`"
                    raise DataError(Problem(cause, "Name a column of the file there.", self.source.name))
                if (step, node.kind) not in seen:
                    yield from self._columns(self._behind(node), (*path, step), seen)
                    seen.add((step, node.kind))

    def _behind(self, node: Node) -> list[Node]:
        if node.op == "parameter":
            return [self.parameters[node.value]]
        return [replace(node, op="column", args=())] if self.file_column(node) else list(node.args)

    @cached_property
    def roots(self) -> list[Node]:
        """All that is computed for each row."""
        roots = [*(self.parameters[name] for name in self.domain.axes), *self.keys.values()]
        roots += [*filter(None, [self.where, *self.image_names, self.time, self.label]), *self.rules.values()]
        roots += [] if self.is_robustness else self._of_model
        return roots if self._is_reference else [*roots, *self.domain.conditions]

    @cached_property
    def needed(self) -> list[Node]:
        """The columns that the file must hold."""
        return self.columns_behind(self.roots)

    @cached_property
    def over_groups(self) -> dict[Node, int]:
        """Each call of a function over the group with its level of nesting, inner ones first. Raises `DataError`."""
        levels: dict[Node, int] = {}

        def level(node: Node) -> int:
            if node not in levels:
                behind = self._behind(node) if node.op in ("parameter", "derived") else node.args
                levels[node] = (node.op in OVER_GROUP) + max(map(level, behind), default=0)
            return levels[node]

        self.columns_behind(roots := [*self.roots, *(self.optional if self.group else ())])  # refuses circles
        for root in self.group or roots:
            if level(root):
                call = next(node for node in levels if node.op in OVER_GROUP)
                cause = "cannot define the `group` that it works on" if self.group else "needs a `group` for this file"
                remedy = f"{call.pointer()}\n  Name the column of the flight or run as `group`."
                raise DataError(Problem(f"{call.value} {cause}", remedy, self.source.name))
        for root in roots:
            level(root)
        return {node: depth for node, depth in levels.items() if node.op in OVER_GROUP}

    def declared(self, name: str) -> Column:
        """What `columns` states of a parameter's values."""
        return self.source.columns.get(name, Column())

    @cached_property
    def declared_units(self) -> dict[str, str]:
        """The units that `columns` states, by the file's column."""
        units = {name: column.unit for name, column in self.source.columns.items() if column.unit}
        columns = {name: self.file_column(self.parameters[name]) if name in self.parameters else name for name in units}
        return {column: units[name] for name, column in columns.items() if column}

    @cached_property
    def as_recorded(self) -> list[str]:
        """The columns that expressions use as they stand, with no conversion of their unit."""
        origins = [*(self.parameters[name] for name in self.domain.axes), *self.keys.values()]
        roots = [origin for origin in origins if not self.file_column(origin)]
        roots += [*self.optional, *filter(None, [self.where]), *self.rules.values()]
        return [str(self.file_column(node)) for node in walk(roots) if node.op == "column" and node.kind != "time"]

    @cached_property
    def wanted(self) -> Wanted:
        """The columns to read."""
        columns = [*self.needed, *self.columns_behind(self.optional)]
        numbers = dict.fromkeys(node.value for node in columns if node.kind == "number")
        labels = dict.fromkeys(node.value for node in columns if node.kind != "number")
        optional = frozenset((*numbers, *labels)) - {node.value for node in self.needed}
        vectors = dict.fromkeys(filter(None, [self.vector_column]))
        categories = frozenset(
            (column.value, fold(category))
            for name in self.categories.keys() & self.parameters.keys()
            for column in self.columns_behind([self.parameters[name]])
            for category in self.project.odd[name].categories or ()
        )
        return Wanted(tuple(numbers), tuple(labels | vectors), optional - set(vectors), frozenset(vectors), categories)
