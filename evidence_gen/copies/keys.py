"""The cells of an id or group column as words to digest. Equal cells get equal words, so no spelling hides a leak.

`common/cells.py` says which cells are equal or missing. An id differs in every row, so Arrow applies its patterns to
whole columns here. Each cell also has a `Form`. Cells of different forms never match, so where two files differ in
form, finding no match shows nothing.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from evidence_gen.common import cells as rules
from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.copies.identity import Form, Words
from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes, to_numpy, valid
from evidence_gen.data.typed import distinct

Forms = NDArray[np.intp]

_WHOLE = r"^-?\d{1,18}$"
_IN_UTC = r"^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d:\d\d)(?:\.(\d*[1-9])?0*)?z?$"  # the usual moment, which needs no Python
_ONLY_IN_TEXT = ~np.isin(np.arange(256), list(rules.VALUE_CHARACTERS.encode()))  # by byte


@dataclass(frozen=True)
class Labels:
    """One block of an id or group column."""

    words: Words  # one or two rows
    blank: Flags | None  # the missing cells; None if there can be none
    forms: Forms | None  # None if all cells are whole numbers

    def count_forms(self, rows: range) -> Counts:
        if self.forms is None:
            return np.where(np.arange(len(Form)) == Form.WHOLE, len(rows), 0)
        return np.bincount(self.forms[rows.start : rows.stop], minlength=len(Form))


def label_words(cells: pa.Array, markers: tuple[str, ...] = ()) -> Labels:
    marked = sorted(rules.marker_keys(markers))
    whole = None if cells.null_count else _whole_numbers(cells)
    if whole is not None and not any((whole == rules.category_number(marker)).any() for marker in marked):
        return Labels(whole.view(np.uint64), None, None)
    texts, indices = distinct(cells)
    words, forms = _text_words(texts)
    if marked:
        for marker in _text_words(from_texts(marked))[0].T:
            forms[(words[0] == marker[0]) & (words[1] == marker[1])] = Form.BLANK
    words[:, forms == Form.BLANK] = [[0], [1]]  # no number has unequal words like these
    forms = forms.take(indices)
    return Labels(words.take(indices, axis=1), forms == Form.BLANK, forms)


def _whole_numbers(cells: pa.Array) -> NDArray[np.int64] | None:
    """The quick way for the usual id: a column that holds nothing but up to 18 digits."""
    if pa.types.is_integer(cells.type):
        numbers = to_numpy(cells)
        fits = numbers.min(initial=0) > -(10**18) and numbers.max(initial=0) < 10**18
        return numbers.astype(np.int64, copy=False) if fits else None
    if cells.type == pa.string() and len(cells):
        offsets, content = text_bytes(cells)
        lengths = np.diff(offsets)
        if lengths.min() > 0 and lengths.max() <= 18 and content.min() >= ord("0") and content.max() <= ord("9"):
            return to_numpy(cells.cast(pa.int64()))
    return None


def _text_words(texts: pa.Array) -> tuple[Words, Forms]:
    """Two rows of words, and each cell's `Form`."""
    import pyarrow.compute as pc

    content = text_bytes(texts)[1]
    if content.max(initial=0) > 127 or (content == ord(",")).any():  # Arrow takes only ASCII and decimal points
        texts = from_texts(rules.cell_key(text or "") for text in texts.to_pylist())
    texts = pc.replace_substring(pc.ascii_lower(pc.utf8_trim_whitespace(texts)), "\\", "/")
    may_be_value = ~_is_plain_text(texts)
    if may_be_value.any():
        texts = pc.replace_substring_regex(texts, rules.UUID.pattern, r"\1\2\3\4\5")
        texts = pc.replace_substring_regex(texts, rules.PADDED.pattern, r"\1\2")
    blank = ~valid(texts) | to_numpy(pc.is_in(texts, from_texts(map(str.lower, rules.MISSING))))
    words, forms = np.zeros((2, len(texts)), np.uint64), np.where(blank, Form.BLANK, Form.TEXT)

    def take(pattern: str, among: Flags) -> tuple[Flags, pa.Array]:
        """The cells that match, of those that count as text so far."""
        found = among & (forms == Form.TEXT)
        if found.any():  # each pattern is compiled anew, which costs more than a small file's rows
            found[found] = to_numpy(pc.match_substring_regex(texts.filter(from_numpy(found)), pattern))
        return found, texts.filter(from_numpy(found))

    found, _ = take(rules.NAN.pattern, to_numpy(pc.match_substring(texts, "nan")))
    forms[found] = Form.BLANK
    if may_be_value.any():
        found, cells = take(_WHOLE, may_be_value)
        words[:, found], forms[found] = to_numpy(cells.cast(pa.int64())).view(np.uint64), Form.WHOLE
        found, cells = take(rules.FRACTION.pattern, may_be_value)
        words[:, found], forms[found] = _number_words(to_numpy(cells.cast(pa.float64())))
        found, cells = take(_IN_UTC, may_be_value)
        words[:, found], forms[found] = _hashed(pc.replace_substring_regex(cells, _IN_UTC, r"\1 \2.\3")), Form.MOMENT
        found, cells = take(f"{rules.DATE.pattern}|{rules.TIME_OF_DAY.pattern}", may_be_value)
        words[:, found], forms[found] = _hashed(from_texts(map(rules.moment_key, cells.to_pylist()))), Form.MOMENT
    found = forms == Form.TEXT
    words[:, found] = _hashed(texts.filter(from_numpy(found)))
    return words, forms


def _is_plain_text(texts: pa.Array) -> Flags:
    """The cells with a character that none of the patterns allows, which spares matching them."""
    starts, content = text_bytes(texts)
    found = np.append(_ONLY_IN_TEXT.take(content), False)
    return np.logical_or.reduceat(found, starts[:-1]) & (np.diff(starts) > 0) if len(texts) else np.zeros(0, bool)


def _hashed(texts: pa.Array) -> Words:
    cells = texts.cast(pa.binary()).to_pylist()
    return np.frombuffer(b"".join(map(xxh3_128_digest, cells)), "<u8").reshape(-1, 2).T


@np.errstate(all="ignore")
def _number_words(numbers: Floats) -> tuple[Words, Forms]:
    """A whole number is its own word. Any other is rounded, and its second word marks it as a fraction."""
    numbers = np.where(numbers == np.rint(numbers), numbers, rules.significant(numbers, rules.DIGITS))
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 1e18)
    words = np.where(whole, np.where(whole, numbers, 0).astype(np.int64), numbers.view(np.int64)).view(np.uint64)
    forms = np.select([whole, rules.significant(numbers, 9) == numbers], [Form.WHOLE, Form.SHORT], Form.LONG)
    return np.stack([words, np.where(whole, words, ~words)]), forms
