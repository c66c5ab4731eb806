"""A column of labels as text, a parameter's categories or a condition."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import Categories, as_number, category_number, cell_key, first_names, is_missing
from evidence_gen.common.wording import fold
from evidence_gen.data.arrays import from_numpy, from_texts, to_floats
from evidence_gen.data.base import Block, Fault, shown
from evidence_gen.data.typed import distinct_texts
from evidence_gen.expressions.evaluation import Texts, Value, as_texts
from evidence_gen.expressions.tree import Kind
from evidence_gen.odd.axis import Values
from evidence_gen.project.times import contradicts
from evidence_gen.values.times import read_times

_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0) | dict.fromkeys(("false", "f", "no", "n", "0"), 0.0)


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


def as_labels(value: Value, kind: Kind | None) -> pa.Array:
    """A computed column as a file would hold it."""
    if not isinstance(value, Texts) and kind != "truth":
        return from_numpy(value + 0.0)
    texts = as_texts(value, is_truth=True)
    return from_texts([None, *texts.names]).take(from_numpy(texts.codes + 1))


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
