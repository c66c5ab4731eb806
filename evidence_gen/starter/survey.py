"""One streaming pass over every row of every file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import fold
from evidence_gen.copies.identity import combine
from evidence_gen.copies.keys import label_words
from evidence_gen.data.base import Block, Wanted
from evidence_gen.data.numbers import is_likely_marker
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import distinct_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.project.units import conversion
from evidence_gen.scan.engine import local_engine
from evidence_gen.scan.file_scan import ScanContext
from evidence_gen.starter.columns import Candidate
from evidence_gen.starter.files import Files
from evidence_gen.starter.summaries import NumberSummary, Sketch, TextSummary

KeyColumns = tuple[str, ...]
"""Columns that may identify a row or a group."""


@dataclass(frozen=True)
class Survey:
    rows: int
    numbers: Mapping[str, NumberSummary]
    texts: Mapping[str, TextSummary]
    keys: Mapping[KeyColumns, Sketch]

    def __add__(self, other: "Survey") -> "Survey":
        if not (self.rows and other.rows):
            return self if self.rows else other
        return Survey(
            self.rows + other.rows,
            {name: each + other.numbers[name] for name, each in self.numbers.items()},
            {name: each + other.texts[name] for name, each in self.texts.items()},
            {key: each + other.keys[key] for key, each in self.keys.items()},
        )

    def then_file(self, file: "Survey") -> "Survey":
        both = self + file
        recurring = [key for key, each in self.keys.items() if file.rows and each.meets(file.keys[key])]
        return replace(both, keys={**both.keys, **{key: replace(both.keys[key], recurs=True) for key in recurring}})


NOTHING = Survey(0, {}, {}, {})


def sparse_columns(names: Iterable[str], surveys: Mapping[str, Survey]) -> list[str]:
    """Those that have a value in at most half of all rows."""
    total = sum(surveys.values(), NOTHING)
    summaries: dict[str, NumberSummary | TextSummary] = {**total.numbers, **total.texts}
    return [name for name in names if 2 * summaries[name].count <= total.rows]


@dataclass(frozen=True)
class Surveyor:
    columns: Sequence[Candidate]
    keys: Sequence[KeyColumns]
    markers: Sequence[str]  # the user's own: an M that was found among numbers may be a category elsewhere

    @property
    def _numbers(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.numbers is not None)

    @property
    def _texts(self) -> list[str]:
        return [column.name for column in self.columns if column.numbers is None]

    def survey(
        self, sets: Mapping[str, Files], settings: Mapping[str, Csv], advance: Callable[[int], Any]
    ) -> dict[str, Survey]:
        surveys = dict.fromkeys(sets, NOTHING)
        with local_engine(False, advance) as engine:
            for dataset, files in sets.items():
                for name, source in files.sources.items():
                    survey = self._file(replace(source, csv=settings[name]), engine.context)
                    surveys[dataset] = surveys[dataset].then_file(survey)
        return surveys

    def late_markers(self, sets: Mapping[str, Files], settings: Mapping[str, Csv]) -> set[str]:
        """The usual markers of a missing value that stand anywhere in the columns of numbers."""
        wanted = Wanted(labels=self._numbers)
        sources = [replace(each, csv=settings[name]) for files in sets.values() for name, each in files.sources.items()]
        found: set[str] = set()
        for source in sources if wanted.labels else ():
            with suppress(DataError), source.open_table(wanted) as table:  # the survey reports it
                found.update(*table.map(_likely_markers, map, lambda _: None))
        return found

    def _file(self, source: Source, context: ScanContext) -> Survey:
        wanted = Wanted(self._numbers, tuple(dict.fromkeys(self._texts + [each for key in self.keys for each in key])))
        with source.open_table(wanted) as table:
            conversions = {each.name: _conversion(each, table.units, source.name) for each in self.columns}
            work = partial(self._block, conversions, frozenset(map(fold, self.markers)))
            return sum(table.map(work, context.run, context.advance), NOTHING)

    @np.errstate(all="ignore")
    def _block(self, conversions: Mapping[str, tuple[float, float]], markers: frozenset[str], block: Block) -> Survey:
        return Survey(
            block.rows,
            {name: NumberSummary.of(_converted(values, *conversions[name])) for name, values in block.numbers.items()},
            {name: TextSummary.of(block.labels[name], markers) for name in self._texts},
            {key: _sketch(block, key) for key in self.keys},
        )


def _likely_markers(block: Block) -> set[str]:
    texts = (text for cells in block.labels.values() if cells.type == pa.string() for text in distinct_texts(cells)[0])
    return {text.strip() for text in texts if is_likely_marker(text)}


def _conversion(column: Candidate, units: Mapping[str, str], file: str) -> tuple[float, float]:
    stated = units.get(column.name, "")
    try:
        return conversion(stated, column.unit) if column.unit else (1.0, 0.0)
    except ValueError as error:
        cause = f"column '{column.name}' is in '{stated}', but {error}"
        raise DataError(Problem(cause, "Correct the header, or choose other columns with --columns.", file)) from None


def _converted(values: Floats, scale: float, shift: float) -> Floats:
    return values if (scale, shift) == (1, 0) else values * scale + shift


def _sketch(block: Block, key: KeyColumns) -> Sketch:
    columns = [label_words(block.labels[name]) for name in key]
    blank = any(column.blank is not None and column.blank.any() for column in columns)
    return Sketch.of(combine(column.words for column in columns)[0], blank)
