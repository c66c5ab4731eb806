"""The rows that break each of the applicant's rules, and the first few of them."""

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
    # The last file so far, and the rows read of it, from which a later block's rows are numbered.
    file: str = ""
    rows_read: int = 0


class Rules(Collector[RuleTally]):
    def collect(self, block: PlacedBlock) -> RuleTally:
        values = block.values
        recipe = values.columns.recipe
        if not recipe.rules:
            return RuleTally()
        found = {}
        for name, rule in recipe.rules.items():
            holds = values.columns.numbers(rule)
            broken = np.flatnonzero(holds != 1)
            examples = tuple(
                Violation(
                    recipe.source.name,
                    values.place_in_block(row) + 1,
                    values.columns.line(row),
                    values.columns.describe_inputs(rule, row),
                )
                for row in broken[:EXAMPLES].tolist()
            )
            exempt = np.count_nonzero(values.columns.numbers(rule.args[0]) == 1) if rule.op == "or" else 0
            found[name] = Violations(len(broken), int(np.count_nonzero(np.isnan(holds))), examples, int(exempt))
        return RuleTally(found, recipe.source.name, values.rows + values.filtered + values.elsewhere)

    @staticmethod
    def merge(earlier: RuleTally, later: RuleTally) -> RuleTally:
        before = earlier.rows_read if earlier.file == later.file else 0
        merged = {}
        for name, first in earlier.by_requirement.items():
            second = later.by_requirement[name]
            examples = (*first.examples, *(replace(each, row=each.row + before) for each in second.examples))
            merged[name] = Violations(
                first.rows + second.rows,
                first.undecided + second.undecided,
                examples[:EXAMPLES],
                first.exempt + second.exempt,
            )
        return RuleTally(merged, later.file, before + later.rows_read)
