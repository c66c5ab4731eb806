"""Results computed elsewhere: a table of counts per bin, or of reported measures."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Counts
from evidence_gen.common.cells import Categories, as_number, is_missing
from evidence_gen.common.wording import fold
from evidence_gen.data.base import Fault, Wanted
from evidence_gen.data.records import FileRecord, ReportedRow
from evidence_gen.data.sources import source_at
from evidence_gen.data.typed import text_rows
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.project.model import Dataset

if TYPE_CHECKING:
    from evidence_gen.odd.axis import Axis

_MEASURES = ("bin_coverage", "kl", "cramers_v")
_FORMS: dict[str, Literal["eq5", "per-dof"]] = {"eq5": "eq5", "per-dof": "per-dof"}
_PRINTED = re.compile(r"\+?[\d.]+(?:[eE][+-]?\d{1,3})?")


@dataclass(frozen=True)
class _Row:
    """One row as text, since the printed digits matter."""

    cells: Mapping[str, str]
    file: str
    number: int

    def error(self, cause: str, remedy: str) -> DataError:
        return DataError(Problem(f"row {self.number} of the table: {cause}", remedy, self.file))

    def given(self, column: str) -> bool:
        return not is_missing(self.cells.get(column, ""))

    def axis(self, axes: Mapping[str, Axis]) -> Axis:
        name = self.cells["parameter"]
        matches = [name] if name in axes else [known for known in axes if fold(known) == fold(name)]
        if len(matches) != 1:
            raise self.error(f"'{name}' is not a parameter of the ODD", suggest(name, axes))
        return axes[matches[0]]

    def whole(self, column: str) -> int:
        text = self.cells[column]
        grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text)
        value = as_number(text.replace(",", "") if grouped else text)
        if value is None or not 0 <= value < 2**46 or value % 1 or re.fullmatch(r"[1-9]\d{0,2}\.000", text):
            raise self.error(f"{column} '{text}' is not a whole number from 0 up", "Write digits only.")
        return int(value)

    def printed(self, column: str) -> tuple[float, float]:
        """A measure or a share, and half a unit of its last printed digit."""
        text = self.cells[column].replace(",", ".")
        digits = text.removesuffix("%").strip()
        if (value := as_number(digits)) is None or not 0 <= value < 1e100 or not _PRINTED.fullmatch(digits):
            raise self.error(f"{column} '{text}' is not a number from 0 up", "Give the value as it was reported.")
        typed = Decimal(digits).scaleb(-2 if text.endswith("%") else 0)
        return float(typed), float(Decimal(5).scaleb(min(int(typed.as_tuple().exponent), 0) - 1))


def _read(
    path: str, dataset: Dataset, folder: Path, required: tuple[str, ...], optional: tuple[str, ...]
) -> tuple[FileRecord, list[_Row]]:
    source = source_at(path, folder, dataset.csv)
    rows: list[_Row] = []
    with source.open_table(Wanted((), required + optional, frozenset(optional), refuses_totals=False)) as reader:
        percentages = [name for name, unit in reader.units.items() if unit == "%"]
        for _, cells in text_rows(reader):
            cells.update({name: f"{cells[name]}%" for name in percentages if as_number(cells[name])})
            rows.append(_Row(cells, source.name, len(rows) + 1))
            if len(rows) > limits.PARAMETERS * limits.BINS:
                raise Fault("has more rows than the ODD can have bins", "Rows go under `files`.")
        read = reader.reading()
    return FileRecord(source.name, read.sha256, len(rows), read.size, read.description, read.blank_rows), rows


def read_counts(dataset: Dataset, folder: Path, axes: Mapping[str, Axis]) -> tuple[FileRecord, dict[str, Counts]]:
    """The file, and each subject's counts per bin. `axes` are named by their subjects."""
    assert dataset.counts
    file, rows = _read(dataset.counts, dataset, folder, ("parameter", "count"), ("lower", "upper", "category"))
    given = {row.axis(axes).name for row in rows}
    counts = {name: np.full(len(axis.bins), -1) for name, axis in axes.items() if name in given}
    categories = {name: Categories.of(axis.parameter.categories or ()) for name, axis in axes.items()}
    for row in rows:
        axis = row.axis(axes)
        at = _bin(row, axis, categories[axis.name])
        if counts[axis.name][at] >= 0:
            raise row.error(f"this bin of '{axis.name}' is given twice", "Give each bin once.")
        counts[axis.name][at] = row.whole("count")
    for name, per_bin in counts.items():
        if absent := np.flatnonzero(per_bin < 0).tolist():
            first = axes[name].span(axes[name].bins, absent[0], absent[0])
            cause = f"lacks {len(absent):,} of the {len(per_bin):,} bins of '{name}', the first being {first}"
            raise DataError(Problem(cause, "List every bin of the ODD; an empty one has the count 0.", file.path))
    return file, counts


def _bin(row: _Row, axis: Axis, categories: Categories) -> int:
    if axis.parameter.categories:
        category = row.cells.get("category", "")
        if (position := categories.find(category)) is None:
            remedy = suggest(category, axis.parameter.categories)
            raise row.error(f"'{category}' is not a category of '{axis.name}'", remedy)
        return position
    lower, upper = (as_number(row.cells.get(end, "").replace(",", ".")) for end in ("lower", "upper"))
    if lower is None or upper is None:
        raise row.error(f"'{axis.name}' needs the numbers `lower` and `upper`", "Give them in the ODD's unit.")
    edges = axis.bins.edges
    if axis.parameter.kind == "constant" and edges[0] <= lower <= upper <= edges[1]:
        return 0
    at = int(np.abs(edges[:-1] - lower).argmin())
    if max(abs(edges[at] - lower), abs(edges[at + 1] - upper)) > (edges[at + 1] - edges[at]) / 1000:
        cause = f"{lower:g} to {upper:g} is not a bin of '{axis.name}'"
        raise row.error(cause, f"The ODD's nearest bin is {axis.span(axis.bins, at, at)}.")
    return at


def read_reported(
    dataset: Dataset, folder: Path, axes: Mapping[str, Axis]
) -> tuple[FileRecord, dict[str, ReportedRow]]:
    """The file, and each subject's reported measures."""
    assert dataset.reported
    required, optional = ("parameter", "bins", *_MEASURES), ("rows", "range_utilisation", "v_form")
    file, rows = _read(dataset.reported, dataset, folder, required, optional)
    reported: dict[str, ReportedRow] = {}
    for row in rows:
        name = row.axis(axes).name
        if name in reported:
            raise row.error(f"'{name}' is given twice", "Give each parameter once.")
        reported[name] = _reported_row(row)
    return file, {name: reported[name] for name in axes if name in reported}


def _reported_row(row: _Row) -> ReportedRow:
    (coverage, coverage_rounding), (kl, kl_rounding), (v, v_rounding) = map(row.printed, _MEASURES)
    used, used_rounding = row.printed("range_utilisation") if row.given("range_utilisation") else (None, 0.0)
    bins, rows = row.whole("bins"), row.whole("rows") if row.given("rows") else None
    if coverage > 1:
        raise row.error("bin_coverage is above 1", "Write a fraction, or a percentage with its % sign.")
    if not bins:
        raise row.error("bins is 0", "Give the number of bins that the measures were computed on.")
    form = _FORMS.get(fold(row.cells.get("v_form", "")))
    if row.given("v_form") and not form:
        raise row.error(f"v_form '{row.cells['v_form']}' is not known", "Write eq5 or per-dof, or leave it empty.")
    return ReportedRow(
        bins, rows, used, coverage, kl, v, form, coverage_rounding, kl_rounding, v_rounding, used_rounding
    )
