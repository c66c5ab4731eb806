"""What is counted of whole rows: their period, and their labels."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen import limits
from evidence_gen.common.cells import as_number, cell_key
from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.placement import PlacedBlock


@dataclass(frozen=True)
class Period:
    ends: tuple[float, ...] = ()  # in seconds since 1970; empty if no row has a time
    undated: int = 0


class PeriodCovered(Collector[Period | None]):
    def collect(self, block: PlacedBlock) -> Period | None:
        columns = block.values.columns
        if columns.recipe.time is None:
            return None
        seconds = columns.numbers(columns.recipe.time)
        known = seconds[np.isfinite(seconds)]
        return Period((float(known.min()), float(known.max())) if len(known) else (), len(seconds) - len(known))

    @staticmethod
    def merge(earlier: Period | None, later: Period | None) -> Period | None:
        if earlier is None or later is None:
            return None
        ends = (*earlier.ends, *later.ends)
        return Period((min(ends), max(ends)) if ends else (), earlier.undated + later.undated)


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


class Classes(Collector[LabelTally | None]):
    def collect(self, block: PlacedBlock) -> LabelTally | None:
        if (labels := block.values.columns.label) is None:
            return None
        missing, *rows = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1).tolist()
        found = [LabelClass(name.strip(), each) for name, each in zip(labels.names, rows, strict=True) if each]
        return LabelTally(missing, _united(found), LabelNumbers.of(found))

    @staticmethod
    def merge(earlier: LabelTally | None, later: LabelTally | None) -> LabelTally | None:
        if earlier is None or later is None:
            return None
        missing, one, other = earlier.missing + later.missing, earlier.numbers, later.numbers
        if () in (earlier.classes, later.classes):  # a block with no label
            return replace(later if earlier.classes == () else earlier, missing=missing)
        numbers = None
        if one and other:
            numbers = LabelNumbers(
                min(one.lowest, other.lowest), max(one.highest, other.highest), one.total + other.total
            )
        classes = earlier.classes and later.classes and _united([*earlier.classes, *later.classes])
        return LabelTally(missing, classes, numbers)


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
