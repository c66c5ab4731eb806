"""The units that a file's columns carry through expressions. Nothing is converted there, so they must agree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

from evidence_gen.data.records import UNIT_SOURCES, UnitSource
from evidence_gen.errors import DataError, Problem
from evidence_gen.expressions.functions import FUNCTIONS, Units
from evidence_gen.expressions.tree import NAMES, Node
from evidence_gen.project.units import conversion, units_in, without_zero
from evidence_gen.values.recipe import Recipe

_PLAIN_FACTORS = (-1, 0.25, 0.5, 1, 2, 3, 4)
_STATE_IT = "If a column is in another unit than it seems, state that under `columns`, as in `alt: {unit: ft}`."


@dataclass(frozen=True)
class Carried:
    """What is known of a value's unit."""

    spellings: tuple[str, ...] = ()  # none if it is unknown; a hint can be read in several ways
    source: UnitSource = "assumed"
    has_zero: bool = True  # false after a sum: `oat + 273.15` is in steps of degC, but no longer counts from 0 degC
    is_hint: bool = False  # it counts only against another unit of the same quantity


class CarriedUnits:
    """`columns` are the units of the file's columns. Every method raises `DataError` where two units disagree."""

    def __init__(self, recipe: Recipe, columns: Mapping[str, str]) -> None:
        self._recipe, self._columns, self._odd = recipe, columns, recipe.project.odd
        self._found: dict[Node, Carried] = {}

    def source_of(self, parameter: str) -> UnitSource:
        """Who states the unit of a parameter's values. One that is computed must come out in its own unit."""
        origin, declared = self._recipe.parameters[parameter], self._recipe.declared(parameter).unit
        carried, own = self.of(origin), declared or self._odd[parameter].unit
        if own and not self._recipe.file_column(origin):
            tree = origin.args[0] if origin.op == "derived" else origin
            self._agree(tree, f"the parameter '{parameter}' needs", carried, Carried((own,)), datums=True)
        return "project" if declared else carried.source

    def of(self, node: Node) -> Carried:
        if node not in self._found:
            self._found[node] = self._carried(node)
        return self._found[node]

    def _carried(self, node: Node) -> Carried:
        args = [(each, self.of(each)) for each in node.args if not self._recipe.file_column(node)]
        if node.op in FUNCTIONS and node.op not in NAMES:
            operands = [(each, unit) for each, unit in args if each.kind in ("number", "time") and unit is not _NUMBER]
            return self._computed(node, FUNCTIONS[node.op].units, operands)
        if node.kind == "time":
            return Carried(("s",), "file")
        if node.kind != "number" or node.op == "constant":
            return _NUMBER
        if node.op == "parameter":
            origin = self._recipe.parameters[node.value]
            unit = self._odd[node.value].unit
            return Carried((unit,), self.source_of(node.value)) if unit else self.of(origin)
        if node.op == "provided":
            prefix, _, name = node.value.partition(".")
            lookup = self._recipe.lookups.get(prefix)
            declared = name in self._recipe.project.lookups[prefix].columns
            return _of_column(name, lookup.units.get(name, "") if lookup else "", declared)
        if column := self._recipe.file_column(node):
            return _of_column(column, self._columns.get(column, ""), column in self._recipe.declared_units)
        carried = args[0][1]  # of a derived column's expression, or of the parameter behind a recorded value
        if not carried.spellings and node.value in self._odd:
            unit = self._recipe.declared(node.value).unit or self._odd[node.value].unit
            return Carried((unit,)) if unit else carried
        return carried

    def _computed(self, node: Node, rule: Units, operands: list[tuple[Node, Carried]]) -> Carried:
        if not operands:
            return _NUMBER
        source = max((unit.source for _, unit in operands), key=UNIT_SOURCES.index)
        if rule.agree:
            for (first, one), (second, other) in combinations(operands, 2):
                other = replace(other, has_zero=other.has_zero and node.op != "+")  # as in `oat + deviation`
                self._agree(second, f"'{first.text[first.start : first.end]}' is in", other, one)
        # A stated unit comes before a hint.
        known = min((unit for _, unit in operands), key=lambda unit: (not unit.spellings, unit.is_hint))
        if rule.takes:
            taken = Carried((rule.takes,), has_zero=False, is_hint=True)  # `degrees` also serves for rad/s
            self._agree(operands[0][0], f"{node.op} takes", known, taken)
            if not any(_between(each, rule.takes) for each in known.spellings):
                return Carried()
        if rule.gives:
            return Carried((rule.gives,), source)
        if _is_multiple(node):
            return replace(known, source="assumed", has_zero=False, is_hint=True)
        if not rule.keeps:
            return Carried()
        has_zero = rule.keeps == "unit" and all(unit.has_zero for _, unit in operands)
        return replace(known, source=source, has_zero=has_zero)

    def _agree(self, node: Node, needs: str, found: Carried, wanted: Carried, datums: bool = False) -> None:
        """Heights above two datums may be compared, so those count only against a parameter's."""
        has_zero = found.has_zero and wanted.has_zero
        for unit, other in product(found.spellings, wanted.spellings):
            step = _between(without_zero(unit, keep_start=has_zero), without_zero(other, keep_start=has_zero))
            if step is None and (found.is_hint or wanted.is_hint):
                continue
            if datums and has_zero:
                step = _between(unit, other)
            if step and step[0] == 1 and not (has_zero and step[1]):
                return
            remedy = "The two cannot be converted."
            if step:
                add = " and add" if has_zero else " and, unless it is a difference, add"
                shift = f"{add} {step[1]:.10g}" if step[1] else ""
                remedy = f"Convert it in the expression: multiply it by {step[0]:.10g}{shift}."
            is_in = "seems to be in" if found.is_hint else "is in"
            cause = f"'{node.text[node.start : node.end]}' {is_in} '{unit}', but {needs} '{other}'"
            raise DataError(Problem(cause, f"{node.pointer()}\n  {remedy} {_STATE_IT}", self._recipe.source.name))


_NUMBER = Carried()  # a constant or a condition, which takes the unit of what it meets


def _is_multiple(node: Node) -> bool:
    """Whether a value is multiplied or divided by a number that converts no unit, as in the mean `(a + b) / 2`."""
    factors = {"*": node.args, "/": node.args[1:]}.get(node.op, ())
    return any(each.op == "constant" and each.value in _PLAIN_FACTORS for each in factors)


def _of_column(name: str, unit: str, declared: bool) -> Carried:
    return Carried((unit,), "project" if declared else "file") if unit else Carried(units_in(name), is_hint=True)


def _between(unit: str, other: str) -> tuple[float, float] | None:
    try:
        return conversion(unit, other)
    except ValueError:
        return None
