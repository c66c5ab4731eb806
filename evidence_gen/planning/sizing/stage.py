"""Planned rows as counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.planning.sizing.balance import Placed


@dataclass(frozen=True)
class Stage:
    """Kinds of rows that repeat. In each linked set a kind belongs to one lot, whose rows may be drawn in any order."""

    repeats: Counts
    lots: Sequence[Counts]  # by linked set, then kind
    placed: Sequence[Placed]  # by linked set
    scenarios: Sequence[Mapping[int, str]]  # by linked set, the lots that must stay in a scenario

    @classmethod
    def unpinned(cls, rows: int, placed: Sequence[Placed]) -> "Stage":
        return cls(np.array([rows]), [np.zeros(1, np.int64) for _ in placed], placed, [{} for _ in placed])

    @property
    def rows(self) -> int:
        return int(self.repeats.sum())
