"""The rows that break each of the applicant's rules, and the first few of them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.placement import PlacedBlock

EXAMPLES = 5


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


class Rules(Collector[RuleTally]):
    def collect(self, block: PlacedBlock) -> RuleTally:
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

    @staticmethod
    def merge(earlier: RuleTally, later: RuleTally) -> RuleTally:
        merged = {}
        for name, first in earlier.by_requirement.items():
            second = later.by_requirement[name]
            merged[name] = Violations(
                first.rows + second.rows,
                first.undecided + second.undecided,
                (first.examples + second.examples)[:EXAMPLES],
                first.exempt + second.exempt,
            )
        return RuleTally(merged)
