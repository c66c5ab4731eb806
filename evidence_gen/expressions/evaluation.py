"""A bound tree's value on arrays, which broadcast. Each part is one NumPy operation on all rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.common.cells import cell_key
from evidence_gen.expressions.functions import CALENDAR, COMPARISONS, NUMERIC, calendar_part, in_doubt
from evidence_gen.expressions.tree import NAMES, OVER_GROUP, Node


@dataclass(frozen=True)
class Texts:
    """Row i holds `names[codes[i]]`. The code −1 is a missing value."""

    codes: Positions
    names: Sequence[str]

    def per_row(self, per_name: Sequence[float]) -> Floats:
        """A number for each name, spread over the rows. NaN where the text is missing."""
        return np.asarray(np.array([*per_name, np.nan], np.float64)[self.codes])


Value = Floats | Texts
"""A condition is 1 or 0, and a time is seconds since 1970. NaN is missing."""


def as_texts(value: Value, is_truth: bool = False) -> Texts:
    if isinstance(value, Texts):
        return value
    if is_truth:
        return Texts(np.where(np.isnan(value), -1, value).astype(np.intp), ("false", "true"))
    numbers, codes = np.unique(value + 0.0, return_inverse=True)
    names = [np.format_float_positional(number, trim="-") for number in numbers]
    return Texts(np.where(np.isnan(value), -1, codes), names)


Inputs = Callable[[Node], Value | None]
"""A name's values, in the node's kind. With None, a derived column is computed, and any other name is missing."""


class Evaluator:
    """Reads or computes each name once, and keeps it in `named`."""

    def __init__(self, inputs: Inputs, named: dict[object, Value] | None = None) -> None:
        self._inputs, self._named = inputs, {} if named is None else named

    def numbers(self, node: Node) -> Floats:
        """For any kind but text. A condition gives 1, 0, or NaN where a missing input leaves it undecided."""
        return cast(Floats, self.value(node))

    def value(self, node: Node) -> Value:
        if node.op in OVER_GROUP:
            return _missing(node) if (given := self._inputs(node)) is None else given
        if node.op not in NAMES:
            with np.errstate(all="ignore"):
                return self._computed(node)
        # The arguments count too, since a lookup's key can be a parameter in one place and a file's column in another.
        key = (node.op, node.value, node.kind, *(each.op for each in node.args))
        if key not in self._named:
            given = self._inputs(node)
            if given is None:
                given = self.value(node.args[0]) if node.op == "derived" else _missing(node)
            self._named[key] = given
        return self._named[key]

    def _computed(self, node: Node) -> Value:
        match node.op:
            case "constant":
                return Texts(np.zeros((), np.intp), [node.value]) if node.kind == "text" else np.array(node.value)
            case "compare":
                pairs = pairwise(map(self.value, node.args))
                return _joined((_compared(test, *pair) for test, pair in zip(node.value, pairs, strict=True)), 0)
            case "and" | "or":
                return _joined(map(self.numbers, node.args), 1 if node.op == "or" else 0)
            case "not":
                return 1 - self.numbers(node.args[0])
            case "in":
                return _among(self.value(node.args[0]), node.args[1:])
            case "missing":
                value = self.value(node.args[0])
                return np.asarray(value.codes < 0 if isinstance(value, Texts) else np.isnan(value), np.float64)
            case "where":
                return _chosen(self.numbers(node.args[0]), self.value(node.args[1]), self.value(node.args[2]))
        if node.is_computed_time:  # the scan refuses these numbers, so a plan must not ask for them
            seconds = self.numbers(node.args[0])
            return np.where(in_doubt(seconds), np.nan, seconds)
        if node.op in CALENDAR:
            return calendar_part(node.op, np.asarray(self.numbers(node.args[0])), node.value)
        return NUMERIC[node.op](*map(self.numbers, node.args))


def _missing(node: Node) -> Value:
    return Texts(np.array(-1), ()) if node.kind == "text" else np.array(np.nan)


def _truth(holds: Flags, undecided: Flags) -> Floats:
    return np.where(undecided, np.nan, holds) if undecided.any() else np.asarray(holds, np.float64)


def _compared(test: str, left: Value, right: Value) -> Floats:
    if isinstance(left, Texts) or isinstance(right, Texts):
        left, right = _numbered([cast(Texts, left), cast(Texts, right)])
    return _truth(COMPARISONS[test](left, right), np.isnan(left) | np.isnan(right))


def _numbered(columns: Iterable[Texts]) -> Iterator[Floats]:
    """The columns as numbers, in which equal texts get equal numbers."""
    numbers: dict[str, int] = {}
    for column in columns:
        yield column.per_row([numbers.setdefault(cell_key(name), len(numbers)) for name in column.names])


def _joined(conditions: Iterable[Floats], decisive: int) -> Floats:
    """`or` is decided by any 1, and `and` by any 0, whatever else is missing."""
    first, *rest = conditions
    if not rest:
        return first
    decided, undecided = first == decisive, np.isnan(first)
    for condition in rest:
        decided, undecided = decided | (condition == decisive), undecided | np.isnan(condition)
    return _truth(decided if decisive else ~decided, undecided & ~decided)


def _among(value: Value, listed: Iterable[Node]) -> Floats:
    if isinstance(value, Texts):
        keys = {cell_key(entry.value) for entry in listed}
        return value.per_row([cell_key(name) in keys for name in value.names])
    return _truth(np.isin(value, [entry.value for entry in listed]), np.isnan(value))


def _chosen(condition: Floats, first: Value, second: Value) -> Value:
    undecided = np.isnan(condition)
    if isinstance(first, Texts) and isinstance(second, Texts):
        places = {name: at for at, name in enumerate(dict.fromkeys([*first.names, *second.names]))}
        one, other = (np.array([*(places[name] for name in each.names), -1])[each.codes] for each in (first, second))
        codes = np.where(condition == 1, one, other)
        return Texts(np.where(undecided, -1, codes) if undecided.any() else codes, list(places))
    chosen = np.where(condition == 1, cast(Floats, first), cast(Floats, second))
    return np.where(undecided, np.nan, chosen) if undecided.any() else chosen
