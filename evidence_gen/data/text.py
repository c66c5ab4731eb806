"""A text file as UTF-8 in chunks of whole records, whatever its compression, encoding and line ends."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common.wording import count
from evidence_gen.data import blocks
from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile

LF, CR = ord("\n"), ord("\r")
ENCODING_REMEDY = "Name the file's encoding under `csv:`, such as `encoding: cp1252` or `encoding: utf-16`."
_COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
}
_UNDECODABLE = re.compile("[\ud800-\udfff]")

# Bytes that do not decode stay invalid in UTF-8, so that they matter only in a column that is needed.
codecs.register_error("evidence_gen.keep_invalid", lambda error: ("\udcff", getattr(error, "end", 0)))


@dataclass(frozen=True)
class Chunk:
    """Whole records. Every line ends with LF or CRLF."""

    data: bytes
    line: int  # the number of its first line
    lines: int  # how many lines it has


class Text:
    """An open text file. `opening` holds its first `limits.HEADER_BYTES`, in which the header is sought."""

    def __init__(self, file: OpenFile, encoding: str | None, padded: bool = False) -> None:
        magic = file.peek(0, 10)
        self.file = file
        self.compression = next((name for name, start in _COMPRESSIONS.items() if start.match(magic)), "")
        self.encoding = _codec(encoding)
        self.ends_open = False  # `chunks` gave a last line that holds something and has no line end
        self._cut_line = 0  # the number of the last line, if `chunks` left it out as cut off
        self._padding = 0  # the number of NUL bytes at the end, known once the last piece is taken
        pieces = self._unpacked() if self.encoding == "utf-8" else _as_utf8(self._unpacked(), self.encoding)
        self._pieces = _with_line_feeds(self._unpadded(pieces) if padded else pieces)
        self._ahead = b""  # taken from the pieces, and not yet read
        while len(self._ahead) < limits.HEADER_BYTES and (piece := next(self._pieces, b"")):
            self._ahead += piece
        self.opening = self._ahead[: limits.HEADER_BYTES]
        if 0 < len(self.opening) < limits.HEADER_BYTES:  # it is the whole file, whose last line may lack its end
            self.opening = self.opening.removesuffix(b"\n") + b"\n"
        self.start = len(codecs.BOM_UTF8) if self.opening.startswith(codecs.BOM_UTF8) else 0

    @cached_property
    def head(self) -> bytes:
        """The whole lines of the opening."""
        self._refuse_nul(self.opening, 1)
        if self.opening and b"\n" not in self.opening:
            cause = f"the first line is longer than the limit of {limits.HEADER_BYTES // 2**10:,} KiB"
            raise Fault(cause, "Check that this is a table, with one row on each line.", 1)
        return self.opening[: self.opening.rfind(b"\n") + 1]

    def pieces(self) -> Iterator[bytes]:
        """All of the text, cut anywhere."""
        return iter(lambda: self._read(blocks.BLOCK_BYTES), b"")

    def describe(self, kind: str, *details: str) -> str:
        """How the file was read, once all of it is."""
        parts = [kind, *(part for part in (self.compression, self.encoding) if part not in ("", "utf-8")), *details]
        if self._cut_line:
            parts.append(f"1 line cut off and left out (line {self._cut_line})")
        if self._padding:
            parts.append(f"{count(self._padding, 'NUL byte')} at the end left out")
        return ", ".join(parts)

    def line_at(self, offset: int) -> int:
        """The number of the line that holds this byte of the head."""
        return self.head.count(b"\n", 0, offset) + 1

    def chunks(
        self, start: int, is_cut: Callable[[bytes], bool], boundary: Callable[[bytes], int] = len
    ) -> Iterator[Chunk]:
        """The text from the offset `start` on, which lies in the head.

        `boundary` is given whole lines, and returns where their last whole record ends. `is_cut` is given a last line
        that has no line end, and says whether to leave it out. A last line that runs into padding is always left out.
        """
        line, carry = self.line_at(start), b""
        while start and (skipped := self._read(start)):
            start -= len(skipped)
        while piece := self._read(limits.LINE_BYTES - len(carry)):
            self._refuse_nul(piece, line + carry.count(b"\n"))
            end = piece.rfind(b"\n") + 1
            lines = b"".join((carry, memoryview(piece)[:end]))
            stop = boundary(lines) if end else 0
            carry = lines[stop:] + piece[end:]
            if stop:
                chunk = Chunk(lines[:stop], line, int(np.count_nonzero(np.frombuffer(lines, np.uint8, stop) == LF)))
                line += chunk.lines
                yield chunk
        if 0 < len(carry) < limits.LINE_BYTES:  # the last line has no line end, or a quote is open
            carry += b"\n"
            if carry.count(b"\n") == 1 and (self._padding or is_cut(carry)):
                self._cut_line, self.file.cut_lines = line, 1
                return
            if boundary(carry) == len(carry):
                self.ends_open = bool(carry.strip())
                yield Chunk(carry, line, carry.count(b"\n"))
                return
        if b"\n" in carry:
            remedy = 'Close the quote or remove it. Within a quoted cell, write a quote twice: "".'
            raise Fault("a quote opens a cell in this row and is not closed", remedy, line)
        if carry:
            cause = f"the line is longer than the limit of {limits.LINE_BYTES // 2**10:,} KiB"
            raise Fault(cause, "Export only the columns that are needed.", line)

    def _unpadded(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """The pieces without the zeros at their very end. If text follows zeros, one zero stays to be refused."""
        zeros = 0
        for piece in pieces:
            if text := piece.rstrip(b"\0"):
                yield b"\0" + text if zeros else text
                zeros = 0
            zeros += len(piece) - len(text)
        self._padding = zeros

    def _refuse_nul(self, data: bytes, line: int) -> None:
        """A crash or a bad copy leaves zeros in place of rows, which could pass for one long cell."""
        if (place := data.find(b"\0")) >= 0:
            cause = f"the line holds a NUL byte: the file is damaged, binary data, or not {self.encoding.upper()} text"
            remedy = f"Copy or export the file again, unless it is in another encoding. {ENCODING_REMEDY}"
            if not data[place:].strip(b"\0\n"):
                remedy = "If a recorder left zeros at the end, set `padded: true` under `csv:`. Else copy it again."
            raise Fault(cause, remedy, line + data.count(b"\n", 0, place))

    def _read(self, most: int) -> bytes:
        piece = self._ahead or next(self._pieces, b"")
        self._ahead = piece[most:]
        return piece[:most]

    def _unpacked(self) -> Iterator[bytes]:
        source = self.file
        try:
            if self.compression:
                source = pa.CompressedInputStream(pa.PythonFile(self.file, "r"), self.compression)
            while piece := source.read(blocks.BLOCK_BYTES):
                yield piece
        except (OSError, pa.ArrowException):
            cause = f"the {self.compression} data is truncated or damaged"
            raise Fault(cause, "Copy or compress the file again.") from None


def decode(data: bytes) -> str:
    """Text in which bytes that are not UTF-8 stay recognisable to `undecodable`."""
    return data.decode(errors="surrogateescape")


def undecodable(text: str) -> bool:
    return not text.isascii() and bool(_UNDECODABLE.search(text))


def misencoded(column: str, encoding: str, line: int) -> Fault:
    return Fault(f"in the column '{column}', the cell is not {encoding.upper()} text", ENCODING_REMEDY, line)


def _codec(encoding: str | None) -> str:
    try:
        "".encode(encoding or "utf-8")  # also refuses codecs that are not for text, such as zip
        return codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise Fault(f"'{encoding}' is not a known encoding", ENCODING_REMEDY) from None


def _as_utf8(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(pieces, encoding, "evidence_gen.keep_invalid"):
            yield text.encode(errors="surrogatepass")
    except UnicodeError as error:
        raise Fault(f"the file is not {encoding.upper()} text: {error}", ENCODING_REMEDY) from None


def _with_line_feeds(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Pieces, none empty, in which every line end is LF or CRLF: a lone CR becomes LF."""
    held = b""  # a CR at the end of a piece waits for the next byte
    for piece in pieces:
        joined = held + piece
        held = b"\r" if joined.endswith(b"\r") else b""
        if settled := joined.removesuffix(held):
            yield _without_lone_returns(settled)
    if held:
        yield b"\n"


def _without_lone_returns(piece: bytes) -> bytes:
    if b"\r" not in piece:
        return piece
    codes = np.frombuffer(piece, np.uint8)
    lone = codes == CR
    lone[:-1] &= codes[1:] != LF
    return np.where(lone, np.uint8(LF), codes).tobytes() if lone.any() else piece
