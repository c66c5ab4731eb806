"""A column as times, in seconds since 1970. A number is a time only where its form is stated, or beyond doubt."""

from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import cell_key, is_missing
from evidence_gen.data.arrays import from_texts, to_seconds
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.numbers import Notation, as_numbers, number
from evidence_gen.data.typed import distinct_texts, is_numeric
from evidence_gen.expressions.functions import EARLIEST, LATEST, in_doubt, iso_seconds
from evidence_gen.project.times import DAY, FORMS, UNIX, Count, time_form
from evidence_gen.project.units import OTHER_ZONE, same_unit

_TEXT_TIMES = (pa.timestamp("us", "UTC"), pa.timestamp("us"), pa.timestamp("ns", "UTC"), pa.timestamp("ns"))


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
