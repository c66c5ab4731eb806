"""CSV and its relatives."""

from collections.abc import Iterator

import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.data.arrays import to_floats
from evidence_gen.data.base import Block, Fault, Wanted
from evidence_gen.data.blocks import BlockReader, Notes
from evidence_gen.data.csv_cells import Cells, divide, is_header
from evidence_gen.data.csv_layout import find_layout
from evidence_gen.data.heading import repeated_header
from evidence_gen.data.marks import Evidence, Sighting, sightings, with_points
from evidence_gen.data.numbers import EITHER, read_columns
from evidence_gen.data.text import Chunk, Text
from evidence_gen.project.model import Csv


class CsvReader(BlockReader[Chunk]):
    def __init__(self, text: Text, name: str, wanted: Wanted, csv: Csv) -> None:
        self._text = text
        self._layout = find_layout(text, wanted, csv)
        self._evidence = Evidence()
        super().__init__(name, self._layout.columns, text.stored)

    def pieces(self) -> Iterator[Chunk]:
        return self._text.chunks(self._layout.start, self._layout.dialect.boundary)

    def parse(self, piece: Chunk) -> tuple[Block, Notes]:
        cells = divide(piece, self._layout)
        try:
            numbers = read_columns(self.columns.numbers, self._numbers, cells.arrays, cells.lines)
        except Fault as fault:
            raise self._explained(fault, piece) from None
        if cells.fault:
            raise cells.fault
        labels = {name: cells.arrays[name] for name in self.columns.labels}
        if self._layout.comma_labels:
            labels = {name: with_points(array) for name, array in labels.items()}
        return Block(len(cells.lines), numbers, labels), Notes(cells.blanks, tuple(self._sightings(cells)))

    def note(self, notes: Notes) -> None:
        super().note(notes)
        self._evidence.add(notes.marks)

    def describe(self) -> str:
        layout = self._layout
        mark = self._evidence.mark() if layout.notation.marks == EITHER else layout.notation.marks
        parts = ["CSV", *self._text.describe(), "one column" if layout.single else layout.dialect.describe()]
        if mark == ",":
            parts.append("decimal comma")
        if layout.header_line != 1:
            parts.append(f"header on line {layout.header_line}" if layout.header_line else "no header")
        if layout.units_line:
            parts.append(f"units on line {layout.units_line}")
        return ", ".join(parts)

    def _numbers(self, array: pa.Array) -> Floats:
        notation = self._layout.notation
        return notation.masked(to_floats(array)) if array.type == pa.float64() else notation.read(array)

    def _sightings(self, cells: Cells) -> Iterator[Sighting]:
        layout = self._layout
        for name in self.columns.numbers if layout.notation.marks == EITHER else ():
            if cells.arrays[name].type == pa.string():
                yield from sightings(cells.arrays[name], cells.lines, layout.notation, layout.dialect.delimiter)

    def _explained(self, fault: Fault, chunk: Chunk) -> Fault:
        """A cell that is not a number may belong to a repeated header."""
        line = fault.line or chunk.line
        return repeated_header(line) if is_header(chunk.data.split(b"\n")[line - chunk.line], self._layout) else fault
