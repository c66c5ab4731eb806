"""Settles whether a text file's decimal mark is the point or the comma. `1,299` alone does not show it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evidence_gen.data.arrays import text_bytes
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.numbers import EITHER, Lines, Notation, number

_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_COMMA = r"^(\s*[-+−]?\d*),(\d+(?:[eE][-+]?\d+)?\s*)$"
_WORDS = {".": "point", ",": "comma"}


@dataclass(frozen=True, order=True)
class MarkedNumber:
    """A number that holds a point or a comma."""

    line: int
    text: str
    mark: str
    certain: bool  # the mark cannot be a thousands separator


def marked_number(text: str, line: int, notation: Notation, delimiter: str) -> MarkedNumber | None:
    """A cell that is a number with a mark. A point may separate thousands only in a file with semicolons."""
    mark = "," if "," in text else "."
    if mark not in text or number(text) is None or notation.is_missing(text):
        return None
    doubtful = (mark == "," or delimiter == ";") and _MAYBE_THOUSANDS.fullmatch(text.strip())
    return MarkedNumber(line, text.strip(), mark, not doubtful)


def marked_numbers(cells: pa.Array, lines: Lines, notation: Notation, delimiter: str) -> list[MarkedNumber]:
    """For each mark, the column's first number with that mark, and the first in which it must be a decimal mark."""
    if cells.type != pa.string():
        return []
    starts, data = text_bytes(cells)
    firsts: dict[tuple[str, bool], MarkedNumber] = {}
    for mark in EITHER:
        for row in np.searchsorted(starts, np.flatnonzero(data == ord(mark)), side="right") - 1:
            if seen := marked_number(cells[row].as_py(), int(lines[row]), notation, delimiter):
                firsts.setdefault((mark, seen.certain), seen)
                if seen.certain:
                    break
    return list(firsts.values())


def settled_mark(seen: Sequence[MarkedNumber]) -> str:
    """A file's decimal mark. Refuses a file that uses both, or in which it could separate thousands throughout."""
    if not seen:
        return "."
    first = min(seen)
    mark, word, text = first.mark, _WORDS[first.mark], shown(first.text)
    if other := min((each for each in seen if each.mark != mark), default=None):
        cause = f"{shown(other.text)} has a {_WORDS[other.mark]}, but {text} on line {first.line} has a {word}"
        raise Fault(cause, "Write all numbers with the same decimal mark, and with no thousands separator.", other.line)
    if not any(each.certain for each in seen):
        cause = f"no value shows whether the {word} in {text} is a decimal mark or separates thousands"
        remedy = f'If it is a decimal mark, set `decimal: "{mark}"` under `csv:`. If not, export numbers without it.'
        raise Fault(cause, remedy, first.line)
    return mark


def with_points(labels: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """Labels of a decimal-comma file, with `0,5` as `0.5`."""
    pointed = dict(labels)
    for name, cells in labels.items():
        if cells.type == pa.string() and (text_bytes(cells)[1] == ord(",")).any():
            import pyarrow.compute as compute

            pointed[name] = compute.replace_substring_regex(cells, _WITH_COMMA, r"\1.\2")
    return pointed
