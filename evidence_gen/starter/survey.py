"""One pass over every row of every file, in bounded memory."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common import Progress
from evidence_gen.common.arrays import Floats
from evidence_gen.data.base import Wanted
from evidence_gen.data.numbers import EITHER, Notation, is_likely_marker
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import distinct_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.project.units import conversion, is_unit
from evidence_gen.scan.engine import local_engine
from evidence_gen.starter.columns import BINARY, Candidate
from evidence_gen.starter.files import Files

SCALE = 10**6  # a resolution has at most six decimals
FEW_NUMBERS, MOST_TEXTS = 10, 1_000  # past these, no more distinct values are collected


@dataclass
class ColumnSummary:
    """The cells of a column that are not missing."""

    count: int = 0
    low: float = math.inf
    high: float = -math.inf
    step: int | None = 0  # the numbers' greatest common divisor, times SCALE; None if there is none
    numbers: set[float] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    strays: set[str] = field(default_factory=set)  # the texts that are no numbers
    units: list[str] = field(default_factory=list)  # that the files state; the numbers are in the first

    @property
    def numeric(self) -> bool:
        """Whether it holds numbers, and beside them only the usual markers of a missing value, such as M."""
        return bool(self.numbers) and all(map(is_likely_marker, self.strays))

    def add_numbers(self, values: Floats) -> None:
        values = values[np.isfinite(values)]
        self.count += len(values)
        self.low, self.high = float(values.min(initial=self.low)), float(values.max(initial=self.high))
        if len(self.numbers) <= FEW_NUMBERS:
            self.numbers.update(np.unique(values)[: FEW_NUMBERS + 1].tolist())
        if self.step is not None:
            multiples = np.rint(values * SCALE)
            on_grid = np.allclose(values * SCALE, multiples, rtol=1e-12, atol=0) and (abs(multiples) < 2**62).all()
            self.step = math.gcd(self.step, np.gcd.reduce(multiples.astype(np.int64))) if on_grid else None

    def add_texts(self, cells: pa.Array, notation: Notation) -> Floats:
        """Returns each cell's number, or NaN."""
        if len(self.strays) > MOST_TEXTS:
            return np.empty(0)
        texts, indices = distinct_texts(cells)
        values = [notation.value(text) for text in texts]
        is_stray = np.array([value is None for value in values], bool)
        self.count += int(is_stray[indices].sum())
        self.strays.update(text.strip() for text in compress(texts, is_stray))
        if len(self.texts) <= MOST_TEXTS:
            self.texts.update(text.strip() for text in texts if not notation.is_missing(text))
        return np.array(values, float)[indices]

    def conversion_from(self, stated: str, name: str, source: Source) -> tuple[float, float]:
        """The scale and shift from this file's unit to the first that any file states."""
        if is_unit(stated) and stated not in self.units:
            self.units.append(stated)
        try:
            return conversion(stated, self.units[0]) if self.units else (1.0, 0.0)
        except ValueError as error:
            cause = f"column '{name}' is in '{stated}', but {error}"
            raise DataError(Problem(cause, "Correct the header.", source.name)) from None


@dataclass
class Survey:
    rows: dict[str, int]  # by data set
    columns: dict[str, ColumnSummary]
    markers: Sequence[str]  # of missing values, found among numbers


def survey_of(sets: Mapping[str, Files], columns: Sequence[Candidate], progress: Progress) -> Survey:
    """Where text turns up among numbers, the pass starts again, with every cell as text. Markers join the settings."""
    try:
        survey = _read(sets, columns, progress, all_as_text=False)
    except DataError:
        survey = _read(sets, columns, progress, all_as_text=True)
    for files in sets.values():
        marked = Csv(missing=(*(files.sources[0].csv.missing or ()), *survey.markers) or None)
        files.sources[:] = [replace(source, csv=marked.over(source.csv)) for source in files.sources]
    return survey


@np.errstate(all="ignore")
def _read(sets: Mapping[str, Files], columns: Sequence[Candidate], progress: Progress, all_as_text: bool) -> Survey:
    wanted = [column for column in columns if column.wanted and column.use != BINARY][: limits.PARAMETERS]
    numbers = tuple(column.name for column in wanted if column.numeric and not all_as_text)
    # Only a column that starts with numbers may have decimal commas: `1,2` in another is text.
    marks = {column.name: EITHER if column.numeric else "." for column in wanted if column.name not in numbers}
    summaries = {column.name: ColumnSummary() for column in wanted}
    rows = dict.fromkeys(sets, 0)
    sources = [(dataset, source) for dataset, files in sets.items() for source in files.sources if wanted]
    with local_engine(False, progress.stage("scan", sum(source.size for _, source in sources))) as engine:
        for dataset, source in sources:
            missing = source.csv.missing or ()
            with source.open_table(Wanted(numbers, tuple(marks))) as table:
                for block in table.map(lambda block: block, engine.context.run, engine.context.advance):
                    rows[dataset] += block.rows
                    values = dict(block.numbers)
                    for name, mark in marks.items():
                        values[name] = summaries[name].add_texts(block.labels[name], Notation(mark, missing))
                    for name, summary in summaries.items():
                        scale, shift = summary.conversion_from(table.units.get(name, ""), name, source)
                        summary.add_numbers(values[name] * scale + shift)
    markers = {text for summary in summaries.values() if summary.numeric for text in summary.strays}
    return Survey(rows, summaries, sorted(markers))
