"""Reads whole tables into plain lists, for the readers' tests."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import pytest

from evidence_gen.data import blocks
from evidence_gen.data.base import Reading, Wanted
from evidence_gen.data.files import DiskFile
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError
from evidence_gen.project.model import Csv


@dataclass
class Result:
    rows: int
    numbers: dict  # None where missing
    labels: dict
    units: dict
    reading: Reading


def source_of(content, name=None, **csv):
    if isinstance(content, Path):
        return Source(DiskFile(content), name or content.name, 0, {}, Csv(**csv))
    return Source(content, "(table in memory)", 0, {}, Csv(**csv))


def read(source, numbers=("alt", "speed"), labels=(), optional=(), block=None, name=None, run=map, group=(), **csv):
    wanted = Wanted(tuple(numbers), tuple(labels), frozenset(optional))
    sizes = {"BLOCK_BYTES": block or blocks.BLOCK_BYTES, "BLOCK_ROWS": block or blocks.BLOCK_ROWS}
    table = replace(source_of(source, name, **csv), group=group)
    with patch.multiple(blocks, **sizes), table.open_table(wanted) as reader:
        parts = list(reader.map(lambda part: part, run, lambda size: None))
        values = {
            key: [x for part in parts for x in part.numbers[key].tolist()] for key in numbers if key in reader.found
        }
        texts = {
            key: [x for part in parts for x in part.labels[key].to_pylist()] for key in labels if key in reader.found
        }
        rows = sum(part.rows for part in parts)
        assert all(len(column) == rows for column in [*values.values(), *texts.values()])
        values = {key: [None if math.isnan(x) else x for x in column] for key, column in values.items()}
        return Result(rows, values, texts, dict(reader.units), reader.reading())


def refusal(source, *args, **options):
    """The one problem that reading reports. It always names the file and has a remedy."""
    with pytest.raises(DataError) as caught:
        read(source, *args, **options)
    (problem,) = caught.value.problems
    assert problem.file == source_of(source).name
    assert problem.remedy
    return problem


def write(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
