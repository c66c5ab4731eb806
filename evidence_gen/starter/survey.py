"""One pass over every row of every file, in bounded memory."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common import Progress
from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import as_number, is_missing
from evidence_gen.data.base import Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.numbers import EITHER, Notation, is_likely_marker
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import distinct_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.project.units import conversion, is_unit
from evidence_gen.scan.engine import local_engine
from evidence_gen.starter.columns import Candidate
from evidence_gen.starter.files import Files
from evidence_gen.starter.keys import Keys

SCALE = 10**6  # a resolution has at most six decimals
FEW_NUMBERS, MOST_TEXTS = 10, 1_000  # past these, no more distinct values are collected


@dataclass
class ColumnSummary:
    """The cells of a column that are not missing."""

    count: int = 0
    numeric: bool = True
    low: float = math.inf
    high: float = -math.inf
    step: int | None = 0  # the numbers' greatest common divisor, times SCALE; None if there is none
    numbers: set[float] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    units: list[str] = field(default_factory=list)  # that the files state; the numbers are in the first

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

    def add_texts(self, cells: pa.Array, markers: tuple[str, ...]) -> None:
        """A column that is blank in the first rows may yet hold only numbers."""
        if len(self.texts) > MOST_TEXTS and not self.numeric:
            return
        texts, indices = distinct_texts(cells)
        is_present = [not is_missing(text, markers) for text in texts]
        present = [text.strip() for text in compress(texts, is_present)]
        self.texts.update(present[: MOST_TEXTS + 1] if len(self.texts) <= MOST_TEXTS else ())
        self.numeric = self.numeric and None not in map(as_number, present)
        if self.numeric:
            self.add_numbers(
                np.array([as_number(text) for text in texts], float)[indices[np.take(is_present, indices)]]
            )
        else:
            self.count += int(np.take(is_present, indices).sum())

    def conversion_from(self, stated: str, name: str, source: Source) -> tuple[float, float]:
        """The scale and shift from this file's unit to the first that any file states."""
        if stated and is_unit(stated) and stated not in self.units:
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
    keys: Keys
    markers: Sequence[str]  # of missing values, found among numbers


def survey_of(sets: Mapping[str, Files], columns: Sequence[Candidate], progress: Progress) -> Survey:
    """Where text turns up among numbers, the pass starts again.

    A usual marker such as M joins the settings of `sets`. Any other text makes its column one of texts.
    """
    try:
        return _read(sets, columns, [], progress)
    except DataError:
        if not (numeric := {column.name: column for column in columns if column.wanted and column.numeric}):
            raise
    strays: dict[str, set[str]] = {name: set() for name in numeric}
    for source in chain.from_iterable(files.sources for files in sets.values()):
        notation = Notation(EITHER, source.csv.missing or ())
        with source.open_table(Wanted(labels=tuple(numeric))) as table:
            for name, cells in chain.from_iterable(block.labels.items() for block in blocks_of(table)):
                if numeric[name].numeric:
                    strays[name] |= {text.strip() for text in distinct_texts(cells)[0] if notation.value(text) is None}
                    numeric[name].numeric = all(map(is_likely_marker, strays[name]))
    markers = sorted({text for name in numeric if numeric[name].numeric for text in strays[name]})
    for files in sets.values():
        marked = Csv(missing=(*(files.sources[0].csv.missing or ()), *markers) or None)
        files.sources[:] = [replace(source, csv=marked.over(source.csv)) for source in files.sources]
    return _read(sets, columns, markers, progress)


@np.errstate(all="ignore")
def _read(sets: Mapping[str, Files], columns: Sequence[Candidate], markers: list[str], progress: Progress) -> Survey:
    wanted = [column for column in columns if column.wanted and column.use != "binary"][: limits.PARAMETERS]
    numbers = tuple(column.name for column in wanted if column.numeric)
    texts = [column.name for column in wanted if not column.numeric]
    summaries = {column.name: ColumnSummary() for column in wanted}
    rows, keys = dict.fromkeys(sets, 0), Keys(columns)
    sources = [(dataset, source) for dataset, files in sets.items() for source in files.sources if wanted]
    with local_engine(False, progress.stage("scan", sum(source.size for _, source in sources))) as engine:
        for dataset, source in sources:
            # An M that was found among numbers may be a category in another column.
            own_markers = tuple(each for each in source.csv.missing or () if each not in markers)
            with source.open_table(Wanted(numbers, tuple(dict.fromkeys(texts + keys.names)))) as table:
                scales = {
                    name: summaries[name].conversion_from(table.units.get(name, ""), name, source) for name in numbers
                }
                for block in table.map(lambda block: block, engine.context.run, engine.context.advance):
                    rows[dataset] += block.rows
                    keys.add(dataset, block)
                    for name, (scale, shift) in scales.items():
                        summaries[name].add_numbers(block.numbers[name] * scale + shift)
                    for name in texts:
                        summaries[name].add_texts(block.labels[name], own_markers)
    return Survey(rows, summaries, keys, markers)
