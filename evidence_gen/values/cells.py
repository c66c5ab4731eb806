"""A column of labels as text, a parameter's categories, a condition or a time."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import Categories, as_number, cell_key, first_names, is_missing
from evidence_gen.common.wording import fold
from evidence_gen.data.arrays import from_numpy, from_texts, to_floats, to_seconds
from evidence_gen.data.base import Block, Fault, shown
from evidence_gen.data.numbers import Notation, as_numbers, number
from evidence_gen.data.typed import distinct_texts, is_numeric
from evidence_gen.expressions.evaluation import Texts, Value, as_texts
from evidence_gen.expressions.functions import EARLIEST, LATEST, iso_seconds
from evidence_gen.expressions.tree import Kind
from evidence_gen.odd.axis import Values

_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0) | dict.fromkeys(("false", "f", "no", "n", "0"), 0.0)
_TEXT_TIMES = (pa.timestamp("us", "UTC"), pa.timestamp("us"), pa.timestamp("ns", "UTC"), pa.timestamp("ns"))


def read_column(block: Block, name: str, kind: Kind | None, markers: tuple[str, ...]) -> Value | None:
    """None for an optional column that is absent. Raises `Fault` for a cell that is not of this kind."""
    if kind == "number":
        return block.numbers.get(name)
    if (cells := block.labels.get(name)) is None:
        return None
    if kind == "time":
        return _times(cells, name, markers)
    return _truths(cells, name, markers) if kind == "truth" else read_texts(cells, markers)


def read_texts(cells: pa.Array, markers: tuple[str, ...], categories: Categories | None = None) -> Texts:
    """A declared category wins over a missing marker, so `NA` can be one."""
    names, codes = distinct_texts(cells)
    missing = np.array([is_missing(name, markers) for name in names], bool)
    for at in np.flatnonzero(missing).tolist():
        missing[at] = categories is None or categories.find(names[at]) is None
    return Texts(np.where(missing[codes], -1, codes) if missing.any() else codes, names)


def category_values(texts: Texts, categories: Categories) -> Values:
    """Each row's position among the categories, and the rows of each text that is none of them."""
    positions = [categories.find(name) for name in texts.names]
    rows = np.bincount(texts.codes + 1, minlength=len(texts.names) + 1)[1:].tolist()
    unknown: Counter[str] = Counter()
    for name, position, count in zip(texts.names, positions, rows, strict=True):
        if position is None and count:
            value = as_number(name) if categories.numeric else None
            unknown[fold(name)[:80] if value is None else f"{value:.15g}"] += count
    return Values(texts.per_row([np.inf if at is None else at for at in positions]), unknown=first_names(unknown))


def as_labels(value: Value, kind: Kind | None) -> pa.Array:
    """A computed column as a file would hold it."""
    if not isinstance(value, Texts) and kind != "truth":
        return from_numpy(value + 0.0)
    texts = as_texts(value, is_truth=True)
    return from_texts([None, *texts.names]).take(from_numpy(texts.codes + 1))


def _each(texts: Texts, values: Sequence[float | None], column: str, expected: str, remedy: str) -> Floats:
    numbers = texts.per_row([np.nan if value is None else value for value in values])
    if len(unread := np.flatnonzero(np.isnan(numbers) & (texts.codes >= 0))):
        raise Fault(f"in the column '{column}', {shown(texts.names[texts.codes[unread[0]]])} is not {expected}", remedy)
    return numbers


def _truths(cells: pa.Array, column: str, markers: tuple[str, ...]) -> Floats:
    if pa.types.is_boolean(cells.type):
        return to_floats(cells).astype(np.float64)
    texts = read_texts(cells, markers)
    remedy = f"A condition takes true or false, yes or no, 1 or 0. Otherwise compare it, as in `{column} == 'on'`."
    return _each(texts, [_TRUTH.get(cell_key(name)) for name in texts.names], column, "true or false", remedy)


def _times(cells: pa.Array, column: str, markers: tuple[str, ...]) -> Floats:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(cells.type):
        seconds = _seconds(cells)
    elif is_numeric(cells.type):
        seconds = as_numbers(cells, Notation(".", markers))
    else:
        seconds = _written_times(cells, column, markers)
    if len(beyond := np.flatnonzero((seconds < EARLIEST) | (seconds > LATEST))):
        cause = f"in the column '{column}', {seconds[beyond[0]]:.15g} seconds since 1970 is no time from 1600 to 3000"
        raise Fault(cause, f"If the column counts milliseconds, write `{column} / 1000`.")
    return seconds


def _seconds(timestamps: pa.Array) -> Floats:
    return to_seconds(timestamps.view(pa.duration(timestamps.type.unit)))


def _written_times(cells: pa.Array, column: str, markers: tuple[str, ...]) -> Floats:
    """Arrow reads a block that is all in one spelling. Any other is read cell by cell."""
    if cells.type == pa.string():
        import pyarrow.compute as compute

        missing = compute.is_in(cells, from_texts(Notation(".", markers).spellings))
        if missing.true_count:
            cells = compute.if_else(missing, pa.nulls(len(cells), pa.string()), cells)
        first = cells.drop_null()[:1]
        for kind in (*_TEXT_TIMES, pa.float64()):
            with suppress(pa.ArrowInvalid):
                first.cast(kind)  # failing on a whole block is slow
                read = cells.cast(kind)
                return as_numbers(read, Notation(".", markers)) if kind == pa.float64() else _seconds(read)
    texts = read_texts(cells, markers)
    values = [iso_seconds(name) if number(name) is None else number(name) for name in texts.names]
    remedy = "Write times as ISO 8601, such as 2026-01-31T14:30:00Z, or as seconds since 1970."
    return _each(texts, values, column, "a time", remedy)
