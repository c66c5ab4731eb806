"""What is counted of whole rows: their period, their labels, and the applicant's rules that they break."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen import limits
from evidence_gen.common.cells import as_number, cell_key
from evidence_gen.common.merging import by_field
from evidence_gen.scan.placement import PlacedBlock

EXAMPLES = 5  # of the rows that break a rule


@dataclass(frozen=True)
class Period:
    ends: tuple[float, ...] = ()  # in seconds since 1970; empty if no row has a time
    undated: int = 0

    def merge(self, later: "Period") -> "Period":
        ends = (*self.ends, *later.ends)
        return by_field(self, later, ends=(min(ends), max(ends)) if ends else ())


def period(block: PlacedBlock) -> Period | None:
    columns = block.values.columns
    if columns.recipe.time is None:
        return None
    seconds = columns.numbers(columns.recipe.time)
    known = seconds[np.isfinite(seconds)]
    return Period((float(known.min()), float(known.max())) if len(known) else (), len(seconds) - len(known))


@dataclass(frozen=True)
class LabelClass:
    name: str  # as it is written; of several spellings, the first in the alphabet
    rows: int


@dataclass(frozen=True)
class LabelNumbers:
    lowest: float
    highest: float
    total: int  # in steps of 2⁻⁶⁴, which sum exactly

    @classmethod
    def of(cls, classes: list[LabelClass]) -> "LabelNumbers | None":
        """None unless all are numbers."""
        numbers = [number for each in classes if (number := as_number(each.name)) is not None and abs(number) < 1e100]
        if not numbers or len(numbers) < len(classes):
            return None
        total = sum(int(number * 2**64) * each.rows for number, each in zip(numbers, classes, strict=True))
        return cls(min(numbers), max(numbers), total)


@dataclass(frozen=True)
class LabelTally:
    missing: int
    classes: tuple[LabelClass, ...] | None  # None if there are too many to be classes
    numbers: LabelNumbers | None = None

    def merge(self, later: "LabelTally") -> "LabelTally":
        missing, one, other = self.missing + later.missing, self.numbers, later.numbers
        if () in (self.classes, later.classes):  # a block with no label
            return replace(later if self.classes == () else self, missing=missing)
        numbers = None
        if one and other:
            numbers = by_field(
                one, other, lowest=min(one.lowest, other.lowest), highest=max(one.highest, other.highest)
            )
        return LabelTally(missing, self.classes and later.classes and _united([*self.classes, *later.classes]), numbers)


def label_tally(block: PlacedBlock) -> LabelTally | None:
    if (labels := block.values.columns.label) is None:
        return None
    missing, *rows = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1).tolist()
    found = [LabelClass(name.strip(), each) for name, each in zip(labels.names, rows, strict=True) if each]
    return LabelTally(missing, _united(found), LabelNumbers.of(found))


def _united(classes: list[LabelClass]) -> tuple[LabelClass, ...] | None:
    names: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for each in classes:
        key = cell_key(each.name)
        names[key] = min(names.get(key, each.name), each.name)
        rows[key] += each.rows
        if len(names) > limits.CLASSES:
            return None
    return tuple(LabelClass(names[key], rows[key]) for key in sorted(names))


@dataclass(frozen=True)
class Violation:
    file: str
    row: int  # 1 is the file's first row of data
    line: int | None  # of a text file or a sheet
    inputs: str  # such as "x = −3, width = 640"

    @property
    def place(self) -> str:
        return f"{self.file}, {f'line {self.line}' if self.line else f'row {self.row}'}"


@dataclass(frozen=True)
class Violations:
    rows: int = 0
    undecided: int = 0  # of those, the rows in which an input is missing
    examples: tuple[Violation, ...] = ()
    exempt: int = 0  # for a rule "A or B", the rows in which A holds, so that B was not put to the test

    def merge(self, later: "Violations") -> "Violations":
        return by_field(self, later, examples=(self.examples + later.examples)[:EXAMPLES])


@dataclass(frozen=True)
class RuleTally:
    by_requirement: dict[str, Violations] = field(default_factory=dict)
    file: str = ""  # only in builds of format 2, as is the next
    rows_read: int = 0

    def located(self, place: Callable[[int], tuple[str, int]]) -> "RuleTally":
        """A block's tally. `place` gives the file and the row for a place in that block."""
        found = {}
        for name, broken in self.by_requirement.items():
            examples = (Violation(*place(each.row), each.line, each.inputs) for each in broken.examples)
            found[name] = replace(broken, examples=tuple(examples))
        return RuleTally(found)


def rule_tally(block: PlacedBlock) -> RuleTally:
    values, columns, found = block.values, block.values.columns, {}
    for name, rule in columns.recipe.rules.items():
        holds = columns.numbers(rule)
        broken = np.flatnonzero(holds != 1)
        examples = tuple(
            Violation("", values.place_in_block(row), columns.line(row), columns.describe_inputs(rule, row))
            for row in broken[:EXAMPLES].tolist()
        )
        exempt = np.count_nonzero(columns.numbers(rule.args[0]) == 1) if rule.op == "or" else 0
        found[name] = Violations(len(broken), int(np.count_nonzero(np.isnan(holds))), examples, int(exempt))
    return RuleTally(found)
