"""Walks the lists of a JSON document of any size. Python's `json` checks one item at a time.

Streaming libraries such as ijson give no line numbers, and refuse the `NaN` that Python itself writes.
"""

import codecs
import json
import re
from collections import deque
from collections.abc import Iterator

from evidence_gen import limits
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.text import Text

_SPACE = re.compile(r"[ \t\r\n]*")
_SCANNER = json.JSONDecoder(parse_float=len)  # only checks an item and finds its end, so numbers need no value
_DEEPEST = 100  # objects around a list


class Lists:
    def __init__(self, text: Text) -> None:
        self._pieces = codecs.iterdecode(text.pieces(), "utf-8-sig", "surrogateescape")
        self._buffer, self._place, self._ended = "", 0, False
        self._line = 1  # on which the buffer starts

    def __iter__(self) -> Iterator[tuple[str, Iterator[str]]]:
        """The name and items of each list that lies in no other. Items that the caller leaves are still checked."""
        yield from self._within(())
        if self._peek():
            raise self._invalid("Extra data")

    def _within(self, path: tuple[str, ...]) -> Iterator[tuple[str, Iterator[str]]]:
        if self._peek() == "[":
            items = (self._item() for _ in self._members("]"))
            yield ".".join(path), items
            deque(items, maxlen=0)
        elif self._peek() == "{" and len(path) < _DEEPEST:
            for _ in self._members("}"):
                if self._peek() != '"':
                    raise self._invalid("Expecting a key in double quotes")
                key = json.loads(self._item())
                self._take(":")
                yield from self._within((*path, key))
        else:
            self._item()

    def _members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the list or object that opens here, for the caller to read it."""
        self._place += 1
        if self._peek() != closing:
            yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, allowed: str) -> str:
        if not (character := self._peek()) or character not in allowed:
            raise self._invalid(f"Expecting {' or '.join(map(shown, allowed))}")
        self._place += 1
        return character

    def _item(self) -> str:
        self._peek()
        start = self._place
        try:
            _, end = _SCANNER.raw_decode(self._buffer, start)
        except json.JSONDecodeError as error:
            end = len(self._buffer) if error.msg.startswith("Unterminated string") else error.pos
            if end - start < limits.LINE_BYTES:
                self._place = error.pos
                raise self._invalid(error.msg) from None
        except (ValueError, RecursionError):
            raise self._invalid("Too large or too deeply nested") from None
        if end - start >= limits.LINE_BYTES:
            cause = f"an item of the JSON document is larger than the limit of {limits.LINE_BYTES // 2**10:,} KiB"
            raise Fault(cause, "Write a list with one object for each row.", self._line_here())
        self._place = end
        return self._buffer[start:end]

    def _peek(self) -> str:
        """The next character that is no space. Fills the buffer, so that the largest item allowed fits after it."""
        while True:
            space = _SPACE.match(self._buffer, self._place)
            self._place = space.end() if space else self._place
            if self._ended or len(self._buffer) - self._place > limits.LINE_BYTES:
                return self._buffer[self._place : self._place + 1]
            self._line, piece = self._line_here(), next(self._pieces, "")
            self._buffer, self._place, self._ended = self._buffer[self._place :] + piece, 0, not piece

    def _line_here(self) -> int:
        return self._line + self._buffer.count("\n", 0, self._place)

    def _invalid(self, reason: str) -> Fault:
        if not self._peek():
            return Fault("the JSON document is empty or truncated", "Copy or export the file again.")
        remedy = "Correct it there. A file holds one document, with no comments and no comma after the last item."
        near = shown(self._buffer[self._place : self._place + 20])
        return Fault(f"the file is not valid JSON at {near} ({reason})", remedy, self._line_here())
