"""Walks the lists of a JSON document of any size. Python's `json` checks one item at a time.

Streaming libraries such as ijson give no line numbers, and refuse the `NaN` that Python itself writes.
"""

import codecs
import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from evidence_gen import limits
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.formats.json.records import DECODER, KeyPath
from evidence_gen.data.text import Text

_SPACE = re.compile(r"[ \t\r\n]*")
_SCANNER = json.JSONDecoder(parse_float=len)  # only checks an item and finds its end, so numbers need no value
_DEEPEST = 100  # objects around a list


class ListItem(NamedTuple):
    text: str  # valid JSON
    line: int

    def value(self) -> Any:
        try:
            return DECODER.decode(self.text)
        except RecursionError:
            raise Fault("the JSON item is too deeply nested", "Export it again with fewer levels.") from None


class Lists:
    def __init__(self, text: Text) -> None:
        self._pieces = codecs.iterdecode(text.pieces(), "utf-8-sig", "surrogateescape")
        self._buffer, self._place, self._ended = "", 0, False
        self._line, self._counted = 1, 0  # the line at a place in the buffer

    def __iter__(self) -> Iterator[tuple[KeyPath, Iterator[ListItem]]]:
        """Each list that lies in no other, with its items. Those that the caller leaves are checked and dropped."""
        yield from self._within(())
        if self._peek():
            remedy = "Keep one document in a file, or write one whole object on each line."
            raise Fault("more text follows the end of the JSON document", remedy, self._line_here())

    def _within(self, path: KeyPath) -> Iterator[tuple[KeyPath, Iterator[ListItem]]]:
        if self._peek() == "[":
            items = (self._item() for _ in self._members("]"))
            yield path, items
            deque(items, maxlen=0)
        elif self._peek() == "{" and len(path) < _DEEPEST:
            for _ in self._members("}"):
                if self._peek() != '"':
                    raise self._invalid("Expecting a key in double quotes")
                key = self._item().value()
                self._take(":")
                yield from self._within((*path, key))
        else:
            self._item()

    def _members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the list or object that opens here, for the caller to read it."""
        self._place += 1
        if self._peek() == closing:
            self._place += 1
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, allowed: str) -> str:
        character = self._peek()
        if not character or character not in allowed:
            raise self._invalid(f"Expecting {' or '.join(map(shown, allowed))}")
        self._place += 1
        return character

    def _item(self) -> ListItem:
        self._peek()
        start, line = self._place, self._line_here()
        try:
            _, self._place = _SCANNER.raw_decode(self._buffer, start)
        except json.JSONDecodeError as error:
            cut_off = error.pos - start >= limits.LINE_BYTES or error.msg.startswith("Unterminated string")
            if cut_off and not self._ended:
                raise _too_large(line) from None
            self._place = error.pos
            raise self._invalid(error.msg) from None
        except (ValueError, RecursionError):
            raise self._invalid("Too large or too deeply nested") from None
        if self._place - start >= limits.LINE_BYTES:
            raise _too_large(line)
        return ListItem(self._buffer[start : self._place], line)

    def _peek(self) -> str:
        """The next character that is no space. Fills the buffer, so that the largest item allowed fits after it."""
        while True:
            space = _SPACE.match(self._buffer, self._place)
            self._place = space.end() if space else self._place
            if self._ended or len(self._buffer) - self._place > limits.LINE_BYTES:
                return self._buffer[self._place : self._place + 1]
            self._line_here()
            piece = next(self._pieces, "")
            self._buffer, self._ended = self._buffer[self._place :] + piece, not piece
            self._place = self._counted = 0

    def _line_here(self) -> int:
        self._line += self._buffer.count("\n", self._counted, self._place)
        self._counted = self._place
        return self._line

    def _invalid(self, reason: str) -> Fault:
        line = self._line_here()
        if not self._peek():
            return Fault("the JSON document is empty or truncated", "Copy or export the file again.")
        remedy = "Correct it there. JSON has no comments, and no comma after the last item."
        near = shown(self._buffer[self._place : self._place + 20])
        return Fault(f"the file is not valid JSON at {near} ({reason})", remedy, line)


def _too_large(line: int) -> Fault:
    cause = f"an item of the JSON document is larger than the limit of {limits.LINE_BYTES // 2**10:,} KiB"
    return Fault(cause, "Write a list with one object for each row.", line)
