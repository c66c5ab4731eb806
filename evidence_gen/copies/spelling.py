"""One pair of words for all spellings of an id, so that a leak cannot hide behind a format.

Equal here are 17, "17.0" and " 017"; 1.5 and "1,5"; "AB" and "ab"; either slash in a path; a UUID with and without
hyphens; and a moment in any ISO spelling and time zone. Each cell also has a *form*. Cells of different forms never
match, so where two files differ in form, finding no match shows nothing.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.copies.identity import Form, Words
from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes, to_numpy, valid
from evidence_gen.data.typed import BLANK

_PADDED = r"^(?:\+|(-))?0*(\d+)(?:[.,]0*)?$"
_WHOLE = r"^-?\d{1,18}$"
_FRACTION = r"^[+-]?((\d+[.,]\d*|\.\d+)(e[+-]?\d{1,3})?|\d{1,18}(e[+-]\d{1,3})?)$"  # 4000e2 is a hex address
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)?[t ]?(?:(\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(z|utc|[+-]\d\d(?::?\d\d)?)?)?")
_IN_UTC = r"^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d:\d\d)(?:\.(\d*[1-9])?0*)?z?$"  # the usual moment, which needs no Python
_UUID = r"^\{?([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})\}?$"
_FOREIGN = ~np.isin(np.arange(256), list(b"0123456789+-.,: {}abcdeftuz"))


def text_words(texts: pa.Array) -> tuple[Words, NDArray[np.intp]]:
    """Two rows of words, and each cell's `Form`."""
    texts = _folded(texts)
    worded = _worded(texts)
    blank = ~valid(texts) | to_numpy(pc.is_in(texts, from_texts(map(str, BLANK))))
    words, forms = np.zeros((2, len(texts)), np.uint64), np.where(blank, Form.BLANK, Form.TEXT)
    words[1, blank] = 1  # no number has unequal words like these

    if (~worded & ~blank).any():  # each pattern is compiled anew, which costs more than a small file's rows
        _read_values(texts, worded, words, forms)
    found = forms == Form.TEXT
    words[:, found] = _hashed(texts.filter(from_numpy(found)))
    return words, forms


def _read_values(texts: pa.Array, worded: Flags, words: Words, forms: NDArray[np.intp]) -> None:
    """Sets the words and the form of each cell that is a number or a moment."""

    def take(pattern: str) -> tuple[Flags, pa.Array]:
        found = ~worded & (forms == Form.TEXT)
        found[found] = to_numpy(pc.match_substring_regex(texts.filter(from_numpy(found)), pattern))
        return found, texts.filter(from_numpy(found))

    found, cells = take(_WHOLE)
    words[:, found], forms[found] = to_numpy(cells.cast(pa.int64())).view(np.uint64), Form.WHOLE
    found, cells = take(_FRACTION)
    words[:, found], forms[found] = _number_words(to_numpy(pc.replace_substring(cells, ",", ".").cast(pa.float64())))
    found, cells = take(_IN_UTC)
    words[:, found], forms[found] = _hashed(pc.replace_substring_regex(cells, _IN_UTC, r"\1 \2.\3")), Form.MOMENT
    found, cells = take(f"^{_MOMENT.pattern}$")
    words[:, found], forms[found] = _hashed(from_texts(map(_in_utc, cells.to_pylist()))), Form.MOMENT


def _folded(texts: pa.Array) -> pa.Array:
    if text_bytes(texts)[1].max(initial=0) > 127:
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFD"), "−", "-")
    texts = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), "\\", "/")
    if _worded(texts).all():
        return texts
    return pc.replace_substring_regex(pc.replace_substring_regex(texts, _UUID, r"\1\2\3\4\5"), _PADDED, r"\1\2")


def _worded(texts: pa.Array) -> Flags:
    """The cells with a character that none of the patterns allows, which spares matching them."""
    starts, content = text_bytes(texts)
    foreign = np.append(_FOREIGN.take(content), False)
    return np.logical_or.reduceat(foreign, starts[:-1]) & (np.diff(starts) > 0) if len(texts) else foreign[:0]


def _hashed(texts: pa.Array) -> Words:
    cells = texts.cast(pa.binary()).to_pylist()
    return np.frombuffer(b"".join(map(xxh3_128_digest, cells)), "<u8").reshape(-1, 2).T


def _in_utc(moment: str) -> str:
    """A date, a time of day or both. A time with no zone is taken as UTC, and a date as its midnight."""
    day, time, fraction, zone = (part or "" for part in _MOMENT.findall(moment)[0])
    time = f"{time or '00:00'}:00"[:8]
    if day and zone.strip("zutc+-:0"):
        with suppress(ValueError, OverflowError):
            day, time = datetime.fromisoformat(f"{day} {time}{zone}").astimezone(UTC).isoformat()[:19].split("T")
    return f"{day} {time}.{fraction.rstrip('0')}"


@np.errstate(all="ignore")
def _number_words(numbers: Floats) -> tuple[Words, NDArray[np.intp]]:
    """A whole number is its own word. Any other keeps 15 digits, as a spreadsheet does, and is marked as a fraction."""
    numbers = np.where(numbers == np.rint(numbers), numbers, _significant(numbers, 15))
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 1e18)
    words = np.where(whole, np.where(whole, numbers, 0).astype(np.int64), numbers.view(np.int64)).view(np.uint64)
    forms = np.select([whole, _significant(numbers, 9) == numbers], [Form.WHOLE, Form.SHORT], Form.LONG)
    return np.stack([words, np.where(whole, words, ~words)]), forms


def _significant(numbers: Floats, digits: int) -> Floats:
    scale = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.abs(numbers))), 0, 300)
    return np.asarray(np.rint(numbers * scale) / scale)
