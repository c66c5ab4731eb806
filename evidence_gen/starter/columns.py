"""The top of the files: how to read them, and what each column seems to be by its name and first rows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import as_number, is_missing
from evidence_gen.common.wording import FLIGHT_WORDS, name_parts, name_subject
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Preview, Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.heading import PREVIEW_ROWS
from evidence_gen.data.names import split_unit, tidy
from evidence_gen.data.numbers import EITHER, BadCell, Notation, as_numbers, is_likely_marker
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import as_text, distinct_texts, is_numeric
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.project.units import is_unit

Use = Literal["parameter", "group", "id", "counter", "time", "split", "pixels"]

_OPTIONS = "With `init`, --columns chooses the columns, and the keys under `csv:` are options, such as --missing."
_ID = {"id", "uuid", "guid", "key", "index", "idx", "hash", "unnamed"}
_COUNTER = {"step", "frame", "cycle", "row", "sample", "seq", "tick", "timestep"}
_SPLIT = {"dataset", "split", "subset", "fold"}
_TIME = {"timestamp", "datetime", "date", "epoch", "utc"}
_IMAGE = {"image", "img", "picture", "photo", "filename", "bbox", "px", "pixel", "pixels"}
_CORNER = re.compile(r"(?:(?:corner|keypoint) )?[xy](?: ?(?:[a-h]|min|max|[tb][lr]|cent(?:er|re)))?(?: px)?|b?box .+")
_SIDES = {"width": "height", "height": "width"}
_MOMENT = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?:$|[ tT])|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d:\d\d")
_UNITS = {name: name for name in ("ft", "m", "km", "kt", "kts", "deg", "rad", "s", "ms", "kg", "fpm")} | {"mps": "m/s"}


@dataclass(frozen=True)
class Candidate:
    """A column that all files hold, under its name in the first."""

    name: str
    unnamed: bool
    first: bool
    stated_units: tuple[str, ...]
    cells: Sequence[pa.Array]  # each file's first rows
    numbers: Floats | None  # those that are present, if all files hold numbers here
    table: Sequence[str]  # the names of all columns

    @property
    def words(self) -> list[str]:
        return name_parts(self.name) or [""]

    @property
    def unit(self) -> str:
        """The unit that the first file states, or else the name's last part, as in `alt_ft`."""
        if self.stated_units:
            return self.stated_units[0]
        is_compound = "per" in self.words or (len(self.words) > 2 and self.words[-2] in _UNITS)
        return _UNITS.get(self.words[-1], "") if len(self.words) > 1 and not is_compound else ""

    @cached_property
    def texts(self) -> list[str]:
        """The cells that are not blank."""
        texts = [text for cells in self.cells for text in as_text(cells).to_pylist()] if self.readable else []
        return [text.strip() for text in texts if text and not is_missing(text)]

    @property
    def readable(self) -> bool:
        """False for bytes, such as an image."""
        return not any("binary" in str(cells.type) for cells in self.cells)

    @property
    def mixed(self) -> str | None:
        """A stray text among what are otherwise numbers."""
        strays = [text for text in self.texts if as_number(text) is None]
        return strays[0] if 0 < len(strays) < len(self.texts) / 2 else None

    @cached_property
    def use(self) -> Use:
        if self._is_time():
            return "time"
        if self.numbers is not None and self.unit in ("", "px") and self._is_in_pixels(self.numbers):
            return "pixels"
        if self.stated_units or (self.numbers is not None and (self.numbers != np.rint(self.numbers)).any()):
            return "parameter"
        return self._by_name() or self._by_cells() or "parameter"

    def _is_in_pixels(self, numbers: Floats) -> bool:
        """A bare `height` may be one above the ground, unless it is whole and has a `width` beside it."""
        is_size = self.words[-1] in _SIDES and set(self.words[:-1]) <= _IMAGE and (numbers == np.rint(numbers)).all()
        if is_size:
            is_size = [*self.words[:-1], _SIDES[self.words[-1]]] in map(name_parts, self.table)
        if not (is_size or self._is_corner()):
            return False
        return any(_IMAGE & set(name_parts(name)) or name_parts(name) == ["file", "name"] for name in self.table)

    def _is_corner(self) -> bool:
        """Such as `x_A`, `y2` or `xmin`, where a label marks an object. A bare `x` may be a position in the world."""
        return self.name.casefold() not in ("x", "y") and bool(_CORNER.fullmatch(" ".join(self.words)))

    def _is_time(self) -> bool:
        if any(pa.types.is_temporal(cells.type) and not pa.types.is_duration(cells.type) for cells in self.cells):
            return True
        bare = [word for word in self.words if word not in _UNITS]
        if _TIME & set(bare) or bare == ["time"] or (bare == ["t"] and self.unit in ("s", "sec", "ms")):
            return True
        return self.numbers is None and bool(self.texts) and all(map(_MOMENT.match, self.texts[:100]))

    def _by_name(self) -> Use | None:
        """A flight's number or an id is a group where its values repeat, and an id otherwise."""
        last = name_subject(self.name)
        if last in _SPLIT:
            return "split"
        if last not in FLIGHT_WORDS and last not in _COUNTER and self.words[-1] not in _ID:
            return None
        if last in _COUNTER:
            return "id" if self.words[-1] == "id" else "counter"
        return "group" if last and 0 < 2 * len(set(self.texts)) <= len(self.texts) else "id"

    def _by_cells(self) -> Use | None:
        """Unique words are ids. A first or unnamed column that counts up from 0 or 1 numbers rows or groups."""
        if len(self.texts if self.numbers is None else self.numbers) < 20:
            return None
        if self.numbers is None:
            unique = len(set(self.texts)) > 0.9 * len(self.texts) / len(self.cells) > 50
            return "id" if unique and not self.mixed and not any(" " in text for text in self.texts) else None
        if self.unit or not (self.unnamed or self.first) or self.numbers[0] not in (0, 1):
            return None
        steps = np.diff(self.numbers)
        if (steps == 1).mean() > 0.9:
            return "counter"
        rising = (steps == 1).sum() >= 10 and ((steps != 0) & (steps != 1)).sum() < len(self.cells)
        return "group" if self.unnamed and rising else None


@dataclass(frozen=True)
class Top:
    """A file's first rows, as the scan reads them."""

    csv: Csv  # the settings that the file needs
    unnamed: Sequence[str]  # the columns whose names are made up
    cells: Mapping[str, pa.Array]
    numbers: Mapping[str, Floats]  # of the columns that hold nothing else
    units: Mapping[str, str]


@contextmanager
def hinting_at_options() -> Iterator[None]:
    """The readers' remedies speak of a project file, which does not exist yet."""
    try:
        yield
    except DataError as error:
        raise DataError(*(replace(each, remedy=f"{each.remedy} {_OPTIONS}") for each in error.problems)) from None


def read_tops(sources: Sequence[Source], header: Sequence[str], chosen: Sequence[str]) -> dict[str, Top]:
    """By file. `header` names the first columns of the files that have no header."""
    with hinting_at_options():
        previews = [source.preview() for source in sources]
    if header and not any(preview.headerless for preview in previews):
        raise DataError(Problem("every file has a header of its own", "Leave out --header, and choose with --columns."))
    return {source.name: _top(source, each, header, chosen) for source, each in zip(sources, previews, strict=True)}


def _top(source: Source, preview: Preview, header: Sequence[str], chosen: Sequence[str]) -> Top:
    written, csv = preview.names, preview.csv
    unnamed = written[len(header) :] if preview.headerless else ()
    if preview.headerless and header:
        if len(header) > len(written):
            cause = f"has {len(written)} columns, but --header names {len(header)}"
            raise DataError(Problem(cause, "Name them from the left, as far as they are needed.", source.name))
        written = (*header, *unnamed)
        csv = Csv(header=written).over(csv)
    source = replace(source, csv=csv)
    names = _usable_names(written)
    with hinting_at_options():
        cells = _first_cells(source, list(names), chosen)
        numbers = _numeric_columns(cells, csv)
        numbers |= {name: np.empty(0) for name in cells if name not in numbers and names[name] in preview.formatted}
        with source.open_table(Wanted(tuple(numbers), tuple(cells))) as table:  # some units apply only to numbers
            units = {name: unit for name, unit in table.units.items() if is_unit(unit)}
    return Top(csv, unnamed, cells, numbers, units)


def _usable_names(written: Sequence[str]) -> dict[str, str]:
    """The names as written, by the shortest name that finds that column and no other: `alt` for `alt [ft]`."""
    parts = [split_unit(name) for name in written]
    sharing = Counter(bare.casefold() for bare, _ in parts)
    names = [
        bare if unit and is_unit(unit) and sharing[bare.casefold()] == 1 else tidy(name)
        for name, (bare, unit) in zip(written, parts, strict=True)
    ]
    counts = Counter(names)
    pairs = zip(names, written, strict=True)
    return {name: whole for name, whole in pairs if name and counts[name] == 1 and name.isprintable()}


def _first_cells(source: Source, names: Sequence[str], chosen: Sequence[str]) -> dict[str, pa.Array]:
    """A column that cannot be read does not stand in the way of those that the user has `chosen`."""
    try:
        with source.open_table(Wanted(labels=tuple(names))) as table:
            block = next(blocks_of(table), None)
    except DataError:
        bare = {split_unit(name)[0].casefold() for name in chosen}
        fewer = [name for name in names if split_unit(name)[0].casefold() in bare]
        if not fewer:
            raise
        return _first_cells(source, fewer, ())
    return {name: block.labels[name][:PREVIEW_ROWS] if block else from_texts([]) for name in names}


def _numeric_columns(columns: Mapping[str, pa.Array], csv: Csv) -> dict[str, Floats]:
    """Where one column has decimal points, `1,2` in another is text."""
    found: dict[str, Floats] = {}
    for marks in (".", EITHER):
        notation = Notation(marks, csv.missing or ())
        found = {name: values for name, cells in columns.items() if (values := _numbers(cells, notation)) is not None}
        if any((values[np.isfinite(values)] % 1).any() for values in found.values()):
            break
    return found


def _numbers(cells: pa.Array, notation: Notation) -> Floats | None:
    """None unless every cell is a number, missing, or a usual marker of a missing value."""
    if is_numeric(cells.type) or cells.type == pa.string():
        with suppress(BadCell):
            return as_numbers(cells, notation)
        with suppress(BadCell):
            return as_numbers(cells, replace(notation, markers=(*notation.markers, *likely_markers(cells))))
    return None


def likely_markers(cells: pa.Array) -> set[str]:
    """Such as `M` or `*`, which recorders write in place of a number."""
    texts = distinct_texts(cells)[0] if cells.type == pa.string() else []
    return {text.strip() for text in texts if is_likely_marker(text)}


def shared_columns(tops: Sequence[Top]) -> tuple[list[Candidate], list[str]]:
    """The columns that all files hold, and the names of the others."""
    spellings = [{name.casefold(): name for name in top.cells} | {name: name for name in top.cells} for top in tops]
    shared, taken = [], set()
    for place, name in enumerate(tops[0].cells):
        own = [known.get(name) or known.get(name.casefold(), "") for known in spellings]
        if all(own):
            shared.append(_candidate(list(zip(tops, own, strict=True)), place == 0))
            taken |= set(own)
    return shared, list(dict.fromkeys(name for top in tops for name in top.cells if name not in taken))


def _candidate(places: Sequence[tuple[Top, str]], first: bool) -> Candidate:
    units = tuple(dict.fromkeys(top.units[name] for top, name in places if name in top.units))
    cells = [top.cells[name] for top, name in places]
    numbers = None
    if all(name in top.numbers for top, name in places):
        values = np.concatenate([top.numbers[name] for top, name in places])
        if not len(values) or not np.isnan(values).all():
            numbers = values[~np.isnan(values)]
    unnamed = any(name in top.unnamed for top, name in places)
    return Candidate(places[0][1], unnamed, first, units, cells, numbers, list(places[0][0].cells))
