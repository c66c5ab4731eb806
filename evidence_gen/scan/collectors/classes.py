"""The rows that have each label, and those that have none."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.expressions.texts import text_key
from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.placement import PlacedBlock


@dataclass(frozen=True)
class LabelClass:
    name: str  # as it is written; of several spellings, the first in the alphabet
    rows: int


@dataclass(frozen=True)
class LabelTally:
    missing: int
    classes: tuple[LabelClass, ...] | None  # None if there are too many to be classes


class Classes(Collector[LabelTally | None]):
    def collect(self, block: PlacedBlock) -> LabelTally | None:
        if (labels := block.values.columns.label) is None:
            return None
        missing, *rows = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1).tolist()
        found = [LabelClass(name.strip(), each) for name, each in zip(labels.names, rows, strict=True) if each]
        return LabelTally(missing, _united(found))

    @staticmethod
    def merge(earlier: LabelTally | None, later: LabelTally | None) -> LabelTally | None:
        if earlier is None or later is None:
            return None
        if earlier.classes is None or later.classes is None:
            return LabelTally(earlier.missing + later.missing, None)
        return LabelTally(earlier.missing + later.missing, _united([*earlier.classes, *later.classes]))


def _united(classes: list[LabelClass]) -> tuple[LabelClass, ...] | None:
    names: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for each in classes:
        key = text_key(each.name)
        names[key] = min(names.get(key, each.name), each.name)
        rows[key] += each.rows
        if len(names) > limits.CLASSES:
            return None
    return tuple(LabelClass(names[key], rows[key]) for key in sorted(names))
