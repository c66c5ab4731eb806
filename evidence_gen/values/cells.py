"""A column of labels as text, categories, a condition, times in seconds since 1970, or a matrix of vectors."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import Categories, as_number, category_number, cell_key, first_names, is_missing
from evidence_gen.common.wording import fold
from evidence_gen.copies.identity import hash_of
from evidence_gen.data.arrays import from_numpy, from_texts, to_floats, to_seconds
from evidence_gen.data.base import Block, Fault, shown
from evidence_gen.data.numbers import Notation, as_numbers, number
from evidence_gen.data.typed import distinct_texts, is_list, is_numeric
from evidence_gen.expressions.evaluation import Texts, Value
from evidence_gen.expressions.functions import EARLIEST, LATEST, in_doubt, iso_seconds
from evidence_gen.expressions.tree import Kind
from evidence_gen.odd.axis import Values
from evidence_gen.project.times import DAY, FORMS, UNIX, Count, contradicts, time_form
from evidence_gen.project.units import OTHER_ZONE, same_unit

Vectors = NDArray[np.float32]
"""A row for each row of data, and NaN throughout where it has no vector."""

KEPT_LENGTH = 512
_REMEDY = "Give each row one flat list of numbers, as in [0.1, -2.5, 3], all of one length."
_TEXT_TIMES = (pa.timestamp("us", "UTC"), pa.timestamp("us"), pa.timestamp("ns", "UTC"), pa.timestamp("ns"))
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0) | dict.fromkeys(("false", "f", "no", "n", "0"), 0.0)


def read_vectors(name: str, cells: pa.Array) -> Vectors:
    """Raises `Fault`. The matrix has no columns if no row has a vector."""
    if cells.null_count == len(cells):
        return np.empty((len(cells), 0), np.float32)
    try:
        lists = _split(cells) if cells.type == pa.string() else cells
        if not is_list(lists.type):
            raise Fault(f"the column '{name}' holds single values, not vectors", _REMEDY)
        lengths = np.nan_to_num(to_floats(lists.value_lengths()))
        numbers = to_floats(lists.flatten().cast(pa.float32(), safe=False))
    except pa.ArrowException:
        raise Fault(f"the column '{name}' holds something other than lists of numbers", _REMEDY) from None
    length = int(lengths.max())
    if other := int(lengths[(lengths != length) & (lengths > 0)].max(initial=0)):
        raise unequal_lengths(other, length)
    if length == 1:
        raise Fault(f"the column '{name}' holds single values, not vectors", _REMEDY)
    if length > limits.VECTOR_LENGTH:
        cause = f"the column '{name}' holds vectors of {length:,} numbers, and the limit is {limits.VECTOR_LENGTH:,}"
        raise Fault(cause, "Pool or project them first.")
    if lengths.all():
        return numbers.reshape(len(cells), length)
    vectors = np.full((len(cells), length), np.nan, np.float32)
    vectors[lengths > 0] = numbers.reshape(np.count_nonzero(lengths), length)
    return vectors


def unequal_lengths(one: int, other: int) -> Fault:
    return Fault(f"some of the vectors have {one:,} numbers, and others {other:,}", _REMEDY)


def _split(cells: pa.Array) -> pa.Array:
    """Commas, semicolons or spaces separate the numbers. An empty cell has no vector."""
    import pyarrow.compute as compute

    bare = compute.utf8_trim(compute.replace_substring(cells, ";", ","), " \t\r\n[]()")
    if compute.any(compute.match_substring_regex(bare, r",\s*,")).as_py():
        raise pa.ArrowInvalid("an empty place")
    present = from_numpy(np.nan_to_num(to_floats(compute.binary_length(bare))) > 0)
    words = compute.ascii_split_whitespace(compute.replace_substring(bare, ",", " "))
    return compute.if_else(present, words, pa.nulls(len(words), words.type))


def folded(vectors: Vectors) -> Vectors:
    """A longer vector is cut into pieces, which are added with fixed random signs. That keeps distances on average."""
    length = vectors.shape[1]
    if length <= KEPT_LENGTH:
        return vectors
    signs = np.where(hash_of([np.arange(length, dtype=np.uint64)]) & np.uint64(1), 1, -1).astype(np.float32)
    sums = np.zeros((len(vectors), KEPT_LENGTH), np.float32)
    for start in range(0, length, KEPT_LENGTH):
        piece = vectors[:, start : start + KEPT_LENGTH] * signs[start : start + KEPT_LENGTH]
        sums[:, : piece.shape[1]] += piece
    return sums


def read_times(cells: pa.Array, column: str, markers: tuple[str, ...], unit: str) -> Floats:
    """`unit` is the column's, or empty. Typed dates and ISO 8601 are read whatever form it gives. Raises `Fault`."""
    if OTHER_ZONE.fullmatch(unit):
        remedy = f"State `{column}: {{unit: UTC}}` under `columns`, and take any offset off in seconds: `t - 7200`."
        raise Fault(f"the column '{column}' is in the zone {shown(unit)}, but times with no zone count as UTC", remedy)
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    try:
        seconds = _seconds(cells) if pa.types.is_timestamp(cells.type) else _untyped(cells, column, markers, unit)
        if ((seconds < EARLIEST) | (seconds > LATEST)).any():
            raise ValueError("some lie outside the years 1600 to 3000")
    except (ValueError, OverflowError) as error:
        cause = f"the column '{column}' cannot be read as times{f' in {shown(unit)}' if unit else ''}: {error}"
        remedy = f"State its form under `columns`, as in `{column}: {{unit: seconds since 1970}}`. Forms are {FORMS}."
        raise Fault(cause, remedy) from None
    return seconds


def refuse_uncertain(numbers: Floats, name: str) -> None:
    """For a parameter or a computed number that is used as a time, and so can state no form. Raises `Fault`."""
    if _doubtful(numbers, name).any():
        remedy = "Use a column whose form is stated under `columns`, or add the seconds to their start, as in"
        raise Fault(f"the numbers of '{name}' are no certain times", f"{remedy} `time('1970-01-01') + t / 1000`.")


def _doubtful(numbers: Floats, name: str) -> Flags:
    """GPS counts its seconds from 1980, so only a name can tell them from seconds since 1970."""
    return ~np.isnan(numbers) if "gps" in name.casefold() else in_doubt(numbers)


def _seconds(timestamps: pa.Array) -> Floats:
    return to_seconds(timestamps.view(pa.duration(timestamps.type.unit)))


def _untyped(cells: pa.Array, column: str, markers: tuple[str, ...], unit: str) -> Floats:
    form = time_form(unit)
    if not isinstance(form, str):
        cells = _in_one_spelling(cells, markers) if cells.type == pa.string() else cells
        if pa.types.is_timestamp(cells.type):
            return _seconds(cells)
        if is_numeric(cells.type):
            return _of_numbers(as_numbers(cells, Notation(".", markers)), column, unit)
    names, codes = distinct_texts(cells)
    seconds, numbers = np.full((2, len(names)), np.nan)
    for at, name in enumerate(names):
        if is_missing(name, markers):
            continue
        if not isinstance(form, str) and (value := number(name)) is not None:
            numbers[at] = value
        else:
            seconds[at] = _of_text(name, form if isinstance(form, str) else "")
    return np.where(np.isnan(numbers), seconds, _of_numbers(numbers, column, unit))[codes]


def _in_one_spelling(cells: pa.Array, markers: tuple[str, ...]) -> pa.Array:
    """Arrow reads a block that is all in one spelling. Any other stays text, to be read cell by cell."""
    import pyarrow.compute as compute

    missing = compute.is_in(cells, from_texts(Notation(".", markers).spellings))
    if missing.true_count:
        cells = compute.if_else(missing, pa.nulls(len(cells), pa.string()), cells)
    first = cells.drop_null()[:1]
    for kind in (*_TEXT_TIMES, pa.float64()):
        with suppress(pa.ArrowInvalid):
            first.cast(kind)  # failing on a whole block is slow
            return cells.cast(kind)
    return cells


def _of_text(text: str, pattern: str) -> float:
    is_number = number(text) is not None
    if pattern:
        # A number has lost its leading zero, as 1062026 has in ddmmyyyy, and may have gained a point.
        spelled = cell_key(text).zfill(len(pattern) + 2 * ("%Y" in pattern) + ("%j" in pattern)) if is_number else text
        with suppress(ValueError):
            return datetime.strptime(spelled.strip(), pattern).replace(tzinfo=UTC).timestamp()
    if is_number or (seconds := iso_seconds(text)) is None:
        raise ValueError(f"{shown(text)} is not a time in {'that form' if pattern else 'ISO 8601'}")
    return seconds


def _of_numbers(numbers: Floats, column: str, unit: str) -> Floats:
    if isinstance(form := time_form(unit), Count):
        seconds = numbers * form.step + form.start
        if form.step > 1:  # as a fraction of a day, 07:00 is 06:59:59.999997
            seconds = seconds.round(3)
        return _in_real_days(seconds, form.calendar) if form.calendar else seconds
    doubtful = _doubtful(numbers, column) if same_unit(unit, "s") else ~np.isnan(numbers)
    if doubtful.any():
        raise ValueError(f"the number {numbers[doubtful][0]:.15g} is no certain time")
    return numbers


def _in_real_days(seconds: Floats, calendar: str) -> Floats:
    """Each time on the real day of the same date. Raises ValueError for a date such as 30 February."""
    import cftime

    known = np.isfinite(seconds)
    days, places = np.unique(seconds[known] // DAY * DAY, return_inverse=True)
    real = [datetime(day.year, day.month, day.day, tzinfo=UTC) for day in cftime.num2date(days, UNIX, calendar)]
    seconds[known] += (np.array([day.timestamp() for day in real]) - days)[places]
    return seconds


def column_units(stated: Mapping[str, str], declared: Mapping[str, str]) -> dict[str, str]:
    """Each column's unit as the project declares it, or else as the file states it. Raises `Fault` if they differ."""
    for column, unit in declared.items():
        if column in stated and contradicts(stated[column], unit):
            cause = f"column '{column}' is in '{stated[column]}', but the project file says '{unit}'"
            raise Fault(cause, "Correct the unit under `columns`.")
    return {**stated, **declared}


def read_column(block: Block, name: str, kind: Kind | None, markers: tuple[str, ...], unit: str = "") -> Value | None:
    """None for an optional column that is absent. Raises `Fault` for a cell that is not of this kind.

    With no kind, the cells may be numbers or conditions.
    """
    if kind == "number":
        return block.numbers.get(name)
    if (cells := block.labels.get(name)) is None:
        return None
    if kind == "time":
        return read_times(cells, name, markers, unit)
    if kind is None and not markers:
        with suppress(pa.ArrowException):
            return to_floats(cells.cast(pa.float64()))
    return read_texts(cells, markers) if kind == "text" else _truths(cells, name, markers, or_numbers=kind is None)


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


def _truths(cells: pa.Array, column: str, markers: tuple[str, ...], or_numbers: bool) -> Floats:
    if pa.types.is_boolean(cells.type):
        return to_floats(cells).astype(np.float64)
    texts = read_texts(cells, markers)
    keys = map(cell_key, texts.names)
    truths = texts.per_row([_TRUTH.get(key, category_number(key) if or_numbers else np.nan) for key in keys])
    if len(unread := np.flatnonzero(np.isnan(truths) & (texts.codes >= 0))):
        cause = f"in the column '{column}', {shown(texts.names[texts.codes[unread[0]]])} is not true or false"
        remedy = f"A condition takes true or false, yes or no, 1 or 0. Otherwise compare it, as in `{column} == 'on'`."
        raise Fault(cause, remedy)
    return truths
