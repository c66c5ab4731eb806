"""Resolves an expression's names, and settles the kind of each part. A column's kind follows from how it is used."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from evidence_gen import limits
from evidence_gen.errors import nearest
from evidence_gen.expressions.functions import CALENDAR, find_zone, in_doubt, iso_seconds, zone_names
from evidence_gen.expressions.syntax import parse, too_deep
from evidence_gen.expressions.tree import OVER_GROUP, ExpressionError, Kind, Node

_IN_WORDS = {"number": "a number", "truth": "a condition", "time": "a time", "text": "text"}
_REMEDIES = {
    "number": "Text can only be compared, with ==, != or `in`. Write a moment as time('2026-01-01').",
    "truth": "Compare it with something, as in `x > 0`.",
    "time": "Write a moment as time('2026-01-01').",
    "text": "Put text in quotes.",
}
_CONDITIONS = ("compare", "in", "and", "or", "not", "missing")
_KEEP_TIME = ("+", "-", "min", "max", "group_max", "group_min", "group_mean")


class Scope:
    """The names of one project. Every method raises `ExpressionError`. Threads must not share one.

    A parameter's kind is None if it can be both a number and text. `lookups` holds the names that make up each
    lookup's key. `dotted_columns` are columns despite their dot.
    """

    def __init__(
        self,
        derived: Mapping[str, str],
        parameters: Mapping[str, Kind | None],
        lookups: Mapping[str, Sequence[str]],
        dotted_columns: Sequence[str] = (),
    ) -> None:
        self._dotted_columns = dotted_columns
        self._derived, self._parameters, self._lookups = derived, parameters, lookups
        self._entered: list[str] = []  # the derived columns that are being resolved, outermost first
        self._kinds: dict[str, Kind | None] = {}
        self._trees: dict[tuple[str, Kind], Node] = {}
        self._heights: dict[Node, int] = {}
        self._parameters_first = False

    def bind(self, text: str, kind: Kind | None, *, parameters_first: bool = False) -> Node:
        """The expression as a tree that gives `kind`. If that is None, the expression decides, and in doubt is text.

        `parameters_first` takes a name that is both derived and a parameter as the ODD sees it: snapped and wrapped.
        """
        return self._tree(parse(text), kind, parameters_first)

    def column(self, name: str, kind: Kind | None) -> Node:
        """The derived, provided or recorded column that a parameter, an id or a group is read from."""
        node = Node("name", value=name, text=name, end=len(name))
        if name in self._derived:
            return self._tree(node, kind)
        if name.partition(".")[0] in self._lookups and "." in name:
            return replace(node, op="provided", args=tuple(map(self._tree, self._keys(node))), kind=kind or "text")
        return replace(node, op="column", kind=kind or "text")

    def _tree(self, node: Node, kind: Kind | None = None, parameters_first: bool = False) -> Node:
        self._parameters_first = parameters_first
        try:
            return self._bind(node, kind)
        except RecursionError:  # in a long chain of derived columns, or a lookup whose key is its own column
            raise too_deep(node) from None

    def _sort(self, node: Node) -> str:
        name, inside = node.value, self._entered[-1] if self._entered else None
        if name == inside:
            return "column"
        if name in self._parameters and (name not in self._derived or (self._parameters_first and not inside)):
            return "parameter"
        if name in self._derived:
            return "derived"
        prefix, dot, rest = name.partition(".")
        if dot and prefix in self._lookups:
            return "provided"
        if node.op == "dotted" and name not in self._dotted_columns:
            meant = nearest(name, [*self._dotted_columns, *(f"{lookup}.{rest}" for lookup in self._lookups)])
            remedy = f"Did you mean '{meant}'?" if meant else f"For a file's column, write column('{name}')."
            raise ExpressionError(node, f"there is no '{name}', and '{prefix}' is not a lookup", remedy)
        return "column"

    @contextmanager
    def _inside(self, node: Node) -> Iterator[Node]:
        if node.value in self._entered:
            circle = " → ".join([*self._entered[self._entered.index(node.value) :], node.value])
            raise ExpressionError(node, f"derived columns go round in a circle, {circle}", "Break the circle.")
        self._entered.append(node.value)
        try:
            yield parse(self._derived[node.value])
        finally:
            self._entered.pop()

    def _kind(self, node: Node) -> Kind | None:
        """What the node gives by itself. None where only its use can tell."""
        if node.op in ("name", "dotted"):
            return self._kind_of_name(node)
        if node.op in ("constant", "time"):
            return node.kind or "time"
        if node.op == "where":
            return self._common(node.args[1:])
        if node.op == "previous":
            return self._kind(node.args[0])
        if node.op in _KEEP_TIME:
            times = [self._kind(each) == "time" for each in node.args]
            return "time" if any(times) and not (node.op == "-" and times[1]) else "number"
        return "truth" if node.op in _CONDITIONS else "number"

    def _kind_of_name(self, node: Node) -> Kind | None:
        sort = self._sort(node)
        if sort != "derived":
            return self._parameters[node.value] if sort == "parameter" else None
        if node.value not in self._kinds:
            with self._inside(node) as tree:
                self._kinds[node.value] = self._kind(tree)
        return self._kinds[node.value]

    def _common(self, nodes: Sequence[Node]) -> Kind | None:
        kinds = [kind for kind in map(self._kind, nodes) if kind]
        if "time" in kinds:
            return "time"
        if kinds[:1] == ["truth"] and "number" in kinds:
            return "number"
        return kinds[0] if kinds else None

    def _bind(self, node: Node, kind: Kind | None = None) -> Node:
        own = self._kind(node) or kind or "text"
        if kind and own != kind and (kind in ("truth", "text") or own == "text"):
            cause = f"this is {_IN_WORDS[own]}, where {_IN_WORDS[kind]} is needed"
            raise ExpressionError(node, cause, _REMEDIES[kind])
        passes_on = node.op in (*_KEEP_TIME, "where", "previous", "name", "dotted")  # its columns are read as times
        bound = self._resolved(node, "time" if kind == "time" and passes_on else own)
        if kind == "time" and bound.kind == "number" and bound.op != "constant":
            bound = replace(bound, op="positive", args=(bound,), value=None, kind="time", is_computed_time=True)
        self._heights[bound] = 1 + max((self._heights.get(each, 0) for each in bound.args), default=0)
        if self._heights[bound] > limits.EXPRESSION_DEPTH:
            raise too_deep(node)
        return bound

    def _resolved(self, node: Node, kind: Kind) -> Node:
        if node.op in ("name", "dotted"):
            return self._name(node, kind)
        if node.op == "time":
            return self._time(node)
        if node.op in CALENDAR:
            return replace(node, args=(self._bind(node.args[0], "time"),), value=_zone(node), kind=kind)
        kinds = self._argument_kinds(node, kind)
        value = node.text[node.start : node.end] if node.op in OVER_GROUP else node.value
        return replace(node, args=tuple(map(self._bind, node.args, kinds)), value=value, kind=kind)

    def _argument_kinds(self, node: Node, kind: Kind) -> list[Kind]:
        if node.op == "where":
            return ["truth", kind, kind]
        if node.op == "previous":
            return [kind]
        if node.op in ("+", "-"):  # what is added to a time is a number of seconds
            kinds: list[Kind] = ["time" if self._kind(each) == "time" else "number" for each in node.args]
            if node.op == "-" and kinds[1] == "time":
                return ["time", "time"]
            return ["time", "number"] if kind == "time" and "time" not in kinds else kinds
        shared: Kind = "number"
        if node.op in ("and", "or", "not"):
            shared = "truth"
        elif node.op in ("in", "missing") or (node.op == "compare" and set(node.value) <= {"==", "!="}):
            shared = self._common(node.args) or "text"
        elif node.op in (*_KEEP_TIME, "compare") and "time" in (kind, self._common(node.args)):
            shared = "time"
        if shared == "time":
            _refuse_numbers_as_times(node.args)
        return [shared for _ in node.args]

    def _name(self, node: Node, kind: Kind) -> Node:
        sort = self._sort(node)
        if sort == "provided":
            return replace(node, op=sort, args=tuple(map(self._bind, self._keys(node))), kind=kind)
        if sort != "derived":
            return replace(node, op=sort, kind=kind)
        if (node.value, kind) not in self._trees:
            with self._inside(node) as tree:
                self._trees[node.value, kind] = self._bind(tree, kind)
        return replace(node, op="derived", args=(self._trees[node.value, kind],), kind=kind)

    def _keys(self, provided: Node) -> list[Node]:
        """The names that make up the key of a column's lookup."""
        return [replace(provided, op="name", value=key) for key in self._lookups[provided.value.partition(".")[0]]]

    def _time(self, node: Node) -> Node:
        moment = node.args[0]
        if moment.kind != "text":
            if len(node.args) > 1:
                raise ExpressionError(node.args[1], "only a moment in quotes takes a zone", "Remove the zone.")
            return replace(node, op="positive", args=(self._bind(moment, "time"),), kind="time")
        seconds = iso_seconds(moment.value, find_zone(_zone(node) or "UTC"))
        if seconds is None:
            raise ExpressionError(moment, "this is not a date", "Write '2026-01-31' or '2026-01-31 14:30'.")
        return replace(node, op="constant", args=(), value=seconds, kind="time")


def _refuse_numbers_as_times(nodes: Sequence[Node]) -> None:
    """`time(t) < 20260601` would be a moment in 1970. Zero is let through, since it means just that."""
    for node in nodes:
        if node.op == "constant" and node.kind == "number" and node.value and in_doubt(node.value):
            raise ExpressionError(node, "this number is no certain time", _REMEDIES["time"])


def _zone(call: Node) -> str | None:
    if len(call.args) < 2:
        return None
    named = call.args[1]
    if named.kind != "text" or named.value not in zone_names():
        meant = nearest(str(named.value), zone_names()) or "Europe/Paris"
        raise ExpressionError(named, "this is not a time zone", f"Name it in quotes, such as '{meant}'.")
    return str(named.value)
