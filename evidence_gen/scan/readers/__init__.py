"""Tables in any supported format, as blocks of the wanted columns."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evidence_gen.project.model import Csv
from evidence_gen.scan.readers.arrays import from_numpy, from_texts, text_bytes, to_numpy, valid, whole
from evidence_gen.scan.readers.base import Block, OrderedMap, Reader, Reading, Wanted


class _Plain:
    def __init__(self, stream, wanted):
        self.stream, self.wanted, self.units = stream, wanted, {}
        header = stream.readline()
        self.hash = hashlib.sha256(header)
        self.names = header.decode().strip().split(",")
        self.found = [name for name in dict.fromkeys(wanted.numbers + wanted.labels) if name in self.names]

    def _chunks(self, advance):
        while chunk := self.stream.read(2**21) + self.stream.readline():
            self.hash.update(chunk)
            advance(len(chunk))
            yield chunk

    def _parse(self, chunk):
        types = {name: pa.string() if name in self.wanted.labels else pa.float64() for name in self.found}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(chunk),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=self.names),
            convert_options=pyarrow.csv.ConvertOptions(column_types=types, include_columns=self.found),
        )
        numbers = {name: whole(table[name]) for name in self.wanted.numbers if name in self.found}
        numbers = {name: a.cast(pa.float64()) if name in self.wanted.labels else a for name, a in numbers.items()}
        return Block(
            len(table),
            {name: np.where(valid(a), to_numpy(a), np.nan) if a.null_count else to_numpy(a) for name, a in numbers.items()},
            {name: whole(table[name]) for name in self.wanted.labels if name in self.found},
        )

    def map(self, work, run, advance):
        return run(lambda chunk: work(self._parse(chunk)), self._chunks(advance))

    def reading(self):
        return Reading(self.hash.hexdigest(), self.stream.tell(), "CSV, commas")


@contextmanager
def open_table(source: Path | object, name: str, wanted: Wanted, csv: Csv) -> Iterator[Reader]:
    with source.open("rb") as stream:
        yield _Plain(stream, wanted)


def data_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.name[0] not in "._")
