"""How delimiters and quotes divide text into records and cells.

A quote opens a cell only as its first character; elsewhere, as in `5" pipe`, it is text. Arrow's parser and
Python's `csv` module follow the same rule.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from evidence_gen.data.base import Fault, shown
from evidence_gen.data.text import CR, LF, decode

SPACES = " "  # as a delimiter, any run of spaces and tabs
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas", SPACES: "spaces"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES, "whitespace": SPACES}
_QUOTED = r'"([^"]*(?:""[^"]*)*)"(?!")'
_QUOTE, _SPACE, _TAB = b'" \t'
_NEARBY = 4096


@dataclass(frozen=True)
class LineEnds:
    places: NDArray[np.intp]
    wrapped: NDArray[np.bool_]  # whether each lies within a quoted cell
    closing: NDArray[np.intp]  # where the runs of quotes start that close those cells

    @property
    def of_records(self) -> NDArray[np.intp]:
        return self.places[~self.wrapped]


class Dialect:
    """The syntax that goes with one delimiter."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self._separators = " \t" if delimiter == SPACES else delimiter
        marks = re.escape(self._separators)
        cell = rf'(?:{_QUOTED}|(?!"))([^{marks}\n]*)'
        self._record = re.compile(rf"{cell}(?:[{marks}]{cell})*\n".encode())
        self._cell = re.compile(rf"({cell})[{marks}]")
        self._loose_cell = re.compile(rf"({_QUOTED}|[^{marks}]*)[{marks}]")
        self._padding = f"{delimiter} \t\r".encode()
        self._before_cell = np.zeros(256, np.bool_)
        self._before_cell[[LF, *self._separators.encode()]] = True

    def describe(self) -> str:
        return DELIMITERS.get(self.delimiter) or f"separated by {shown(self.delimiter)}"

    def record_end(self, data: bytes, start: int, reach: int | None = None) -> int | None:
        """Where the record that starts here ends, or None if a quote is still open `reach` bytes past its line."""
        end = data.index(b"\n", start) + 1
        if data.find(b'"', start, end) < 0:
            return end
        match = self._record.match(data, start, len(data) if reach is None else end + reach)
        return match.end() if match else None

    def records(self, data: bytes, start: int = 0) -> Iterator[bytes]:
        """Each record, up to one whose quote is not closed."""
        while start < len(data) and (end := self.record_end(data, start)):
            yield data[start:end]
            start = end

    def cells(self, record: bytes) -> list[str]:
        """A record's cells, unquoted."""
        text = _content(record)
        if '"' not in text and self.delimiter != SPACES:
            return text.split(self.delimiter)
        found = self._cell.findall(text + self.delimiter)
        return [quoted.replace('""', '"') + rest for raw, quoted, rest in found if raw or self.delimiter != SPACES]

    def loose_cells(self, line: bytes) -> list[str]:
        """One line's cells, were its unpaired quotes mere text."""
        found = self._loose_cell.findall(_content(line) + self.delimiter)
        return [raw.strip('"') for raw, _ in found if raw or self.delimiter != SPACES]

    def closes_midway(self, record: bytes) -> bool:
        """Whether a cell of several lines has text after its closing quote, which no CSV writer produces."""
        found = self._cell.findall(_content(record) + self.delimiter)
        return any("\n" in quoted and rest.strip() for _, quoted, rest in found)

    def is_blank(self, record: bytes) -> bool:
        """Whether a record holds nothing but delimiters, spaces and empty quotes."""
        rest = record.translate(None, self._padding + b"\n")
        return not rest or (not rest.strip(b'"') and not "".join(self.cells(record)).strip(" \t\r\n"))

    def blank_lines(self, data: bytes) -> NDArray[np.bool_]:
        """`is_blank` for each line, where no record has several."""
        rest = np.frombuffer(data.translate(None, self._padding + b'"'), np.uint8)
        blank: NDArray[np.bool_] = np.diff(np.flatnonzero(rest == LF), prepend=-1) == 1
        if b'"' in data and blank.any():
            lines = data.split(b"\n")
            blank[blank] = [self.is_blank(lines[row]) for row in np.flatnonzero(blank)]
        return blank

    def boundary(self, lines: bytes) -> int:
        """Where the last whole record ends, in lines that begin with a record. Tries the last few quotes first."""
        if (last := lines.rfind(b'"')) < 0:
            return len(lines)
        codes = np.frombuffer(lines, np.uint8)
        _, inside, settled = self._quotes(codes[lines.rfind(b"\n", 0, max(last - _NEARBY, 0)) + 1 : last + 1])
        if settled and not inside[-1]:
            return len(lines)
        return int(self.line_ends(lines).of_records.max(initial=-1)) + 1

    def line_ends(self, data: bytes) -> LineEnds:
        codes = np.frombuffer(data, np.uint8)
        runs, inside, _ = self._quotes(codes)
        ends = np.flatnonzero(codes == LF)
        following = np.searchsorted(runs, ends)
        wrapped = np.append(False, inside).take(following)
        return LineEnds(ends, wrapped, runs[following[wrapped & (following < len(runs))]])

    def may_join_rows(self, data: bytes, ends: LineEnds, width: int) -> Iterator[bytes]:
        """The records that may close a quote midway, or that have the delimiters of a row on several lines."""
        codes, stops = np.frombuffer(data, np.uint8), ends.of_records + 1
        delimiters = np.flatnonzero(np.logical_or.reduce([codes == mark for mark in self._separators.encode()]))
        full = ends.places[np.diff(np.searchsorted(delimiters, ends.places), prepend=0) >= width - 1]
        doubtful = np.bincount(np.searchsorted(stops, full, "right"), minlength=len(stops)) > 1
        after = codes[ends.closing + 1]
        doubtful[np.searchsorted(stops, ends.closing[~self._before_cell[after] & (after != CR)], "right")] = True
        return (data[stops[at - 1] if at else 0 : stops[at]] for at in np.flatnonzero(doubtful))

    def squeezed(self, data: bytes) -> bytes:
        """Records with one delimiter between cells. Only runs of spaces need any change."""
        if self.delimiter != SPACES:
            return data
        codes = np.frombuffer(data, np.uint8)
        gap = (codes == _SPACE) | (codes == _TAB)
        if b'"' in data:
            runs, inside, _ = self._quotes(codes)
            gap &= ~np.repeat(np.append(False, inside), np.diff(runs, prepend=0, append=len(codes)))
        if b"\t" in data:
            codes = np.where(gap, np.uint8(_SPACE), codes)
        spare = gap.copy()
        spare[:-1] &= gap[1:] | (codes[1:] == LF) | (codes[1:] == CR)
        if spare.any():
            codes, gap = codes[~spare], gap[~spare]
        gap[1:] &= codes[:-1] == LF
        return (codes[~gap] if gap.any() else codes).tobytes()

    def _quotes(self, codes: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.bool_], bool]:
        """The runs of quotes that matter, whether a cell is open after each, and whether earlier text is irrelevant.

        An even run changes nothing. An odd one where a cell may start opens a cell or closes the open one.
        Any other odd one leaves no cell open, whatever came before.
        """
        quotes = np.flatnonzero(codes == _QUOTE)
        firsts = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
        runs = quotes[firsts[np.diff(firsts, append=len(quotes)) % 2 == 1]]
        toggles = self._before_cell[codes[runs - 1]] | (runs == 0)
        count = np.cumsum(toggles)
        inside = (count - np.maximum.accumulate(np.where(toggles, 0, count))) % 2 == 1
        return runs, inside, not toggles.all()


dialect = cache(Dialect)


def dialects(declared: str | None) -> list[Dialect]:
    """Those that a file may be in, the least ambiguous first."""
    if declared is None:
        return [dialect(delimiter) for delimiter in DELIMITERS]
    delimiter = _SPELLED.get(declared.lower(), declared)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        remedy = 'Set `delimiter:` to one ASCII character, such as ";", or to `tab` or `spaces`.'
        raise Fault(f"{shown(declared)} cannot be a delimiter", remedy)
    return [dialect(delimiter)]


def _content(record: bytes) -> str:
    return decode(record).removesuffix("\n").removesuffix("\r")
