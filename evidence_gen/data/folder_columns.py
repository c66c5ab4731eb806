"""Columns that the folders above a file give as `key=value`, as Hive, Spark and Arrow write them.

They serve every format. A column of the file's own goes first.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Block, Fault, Keys, Wanted
from evidence_gen.data.names import locate
from evidence_gen.data.numbers import Notation, read_columns
from evidence_gen.project.model import Csv

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def folder_keys(path: str) -> Keys:
    folders = (folder.partition("=") for folder in path.replace("\\", "/").split("/")[:-1])
    return {unquote(key): None if text == _HIVE_NULL else unquote(text) for key, sign, text in folders if key and sign}


@dataclass(frozen=True)
class FolderColumns:
    """By wanted name, the one value that all of a file's rows have."""

    numbers: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, pa.Scalar] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, keys: Keys, wanted: Wanted, own: Collection[str], csv: Csv) -> "FolderColumns":
        """The wanted columns that the keys give, and that are not among the file's `own`."""
        if not keys:
            return cls()
        found = locate(list(keys), replace(wanted, optional=frozenset(wanted.names)))
        values = list(keys.values())
        cells = {name: from_texts([values[place]]) for name, place in found.places.items() if name not in own}
        notation = Notation.of(csv)
        try:
            numbers = read_columns([name for name in found.numbers if name in cells], notation, cells, [1])
        except Fault as fault:
            raise Fault(f"{fault.cause}; a key=value folder gives it", fault.remedy) from None
        return cls(
            {name: float(column[0]) for name, column in numbers.items()},
            {name: cells[name][0] for name in found.labels if name in cells},
            {name: unit for name, unit in found.units.items() if name in cells},
        )

    def added_to(self, block: Block) -> Block:
        if not (self.numbers or self.labels):
            return block
        numbers = {name: np.full(block.rows, value) for name, value in self.numbers.items()}
        labels = {name: pa.repeat(value, block.rows) for name, value in self.labels.items()}
        return replace(block, numbers={**block.numbers, **numbers}, labels={**block.labels, **labels})
