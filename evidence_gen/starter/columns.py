"""The top of the files: how to read them, and what each column seems to be by its name and first rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import as_number
from evidence_gen.common.wording import fold
from evidence_gen.data.base import Preview
from evidence_gen.data.numbers import is_likely_marker, number
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import BLANK, as_text, distinct_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.starter.files import Files, words

Use = Literal["parameter", "group", "id", "counter", "time", "split", "pixels"]

_PREVIEWS = 12  # for each set; further files are taken to be laid out like its first
_ID = {"id", "uuid", "guid", "key", "index", "idx", "hash", "unnamed"}
_COUNTER = {"step", "frame", "cycle", "row", "sample", "seq", "tick", "timestep"}
_GROUP = {"encounter", "scenario", "run", "flight", "episode", "trajectory", "sortie", "unit", "engine", "session"}
_GROUP |= {"sequence", "trial", "group", "video", "clip", "scene", "mission", "recording", "subject", "serial"}
_GROUP |= {"callsign"}
_NUMBERING = {"id", "no", "nr", "num", "number", "name", "index", "idx"}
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
        return words(self.name) or [""]

    @property
    def unit(self) -> str:
        """As the header states it, or as in `alt_ft`."""
        suffix = _UNITS.get(self.words[-1], "") if len(self.words) > 1 and "per" not in self.words else ""
        compound = len(self.words) > 2 and self.words[-2] in _UNITS
        if self.stated_units:
            return self.stated_units[0]
        return "" if compound else suffix

    @cached_property
    def texts(self) -> list[str]:
        """The cells that are not blank."""
        texts = [text for cells in self.cells for text in as_text(cells).to_pylist()] if self.readable else []
        return [text.strip() for text in texts if text and fold(text) not in BLANK]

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
            is_size = [*self.words[:-1], _SIDES[self.words[-1]]] in map(words, self.table)
        if not (is_size or self._is_corner()):
            return False
        return any(_IMAGE & set(words(name)) or words(name) == ["file", "name"] for name in self.table)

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
        last = next((word for word in reversed(self.words) if word not in _NUMBERING), "")
        if last in _SPLIT:
            return "split"
        if last not in _GROUP and last not in _COUNTER and self.words[-1] not in _ID:
            return None
        if last in _COUNTER:
            return "id" if self.words[-1] == "id" else "counter"
        return "group" if last and 0 < 2 * len(set(self.texts)) <= len(self.texts) else "id"

    def _by_cells(self) -> Use | None:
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
class Layouts:
    previews: Mapping[str, Preview]  # by file
    settings: Mapping[str, Csv]  # for every file
    unnamed: frozenset[str]  # columns with made-up names
    markers: tuple[str, ...] = ()  # of missing values, found among numbers; they are in the settings


def find_layouts(sets: Mapping[str, Files], csv: Csv, header: Sequence[str], late: Iterable[str] = ()) -> Layouts:
    """`header` names the first columns of the files that have no header. `late` are markers from further down."""
    layouts = _layouts(sets, csv, header)
    found = {marker for preview in layouts.previews.values() for marker in _markers(preview)}
    if not (markers := tuple(sorted(found.union(late) - set(csv.missing or ())))):
        return layouts
    marked = Csv(missing=(*(csv.missing or ()), *markers)).over(csv)
    return replace(_layouts(sets, marked, header), markers=markers)


def _markers(preview: Preview) -> Iterator[str]:
    """The texts of the columns that hold numbers, and otherwise only usual markers of a missing value."""
    for name, cells in preview.sample.labels.items():
        if name not in preview.sample.numbers and cells.type == pa.string():
            texts = {text.strip() for text in distinct_texts(cells)[0] if fold(text) not in BLANK}
            strays = {text for text in texts if number(text) is None}
            if strays != texts and all(map(is_likely_marker, strays - set(preview.csv.missing or ()))):
                yield from strays


def _layouts(sets: Mapping[str, Files], csv: Csv, header: Sequence[str]) -> Layouts:
    previews: dict[str, Preview] = {}
    settings: dict[str, Csv] = {}
    for files in sets.values():
        for name in islice(files.sources, _PREVIEWS):
            previews[name] = _preview(replace(files.sources[name], csv=csv), header)
        settings |= {name: (previews.get(name) or previews[next(iter(files.sources))]).csv for name in files.sources}
    made_up = [name for each in previews.values() if each.headerless for name in each.names]
    if header and not made_up:
        raise DataError(Problem("every file has a header of its own", "Leave out --header, and choose with --columns."))
    return Layouts(previews, settings, frozenset(made_up) - set(header))


def _preview(source: Source, header: Sequence[str]) -> Preview:
    found = source.preview()
    if not (header and found.headerless):
        return found
    if len(header) > len(found.names):
        cause = f"has {len(found.names)} columns, but --header names {len(header)}"
        raise DataError(Problem(cause, "Name them from the left, as far as they are needed.", source.name))
    return replace(source, csv=Csv(header=(*header, *found.names[len(header) :])).over(source.csv)).preview()


def candidates(layouts: Layouts) -> tuple[list[Candidate], list[str]]:
    """The columns that all files hold, and the names of the others."""
    previews = list(layouts.previews.values())
    spellings = [{name.casefold(): name for name in each.names} | {n: n for n in each.names} for each in previews]
    shared, taken = [], set()
    for place, name in enumerate(previews[0].names):
        own = [known.get(name) or known.get(name.casefold(), "") for known in spellings]
        if all(own):
            shared.append(_candidate(list(zip(previews, own, strict=True)), name in layouts.unnamed, place == 0))
            taken |= set(own)
    return shared, list(dict.fromkeys(name for each in previews for name in each.names if name not in taken))


def _candidate(places: Sequence[tuple[Preview, str]], unnamed: bool, first: bool) -> Candidate:
    units = tuple(dict.fromkeys(each.units[name] for each, name in places if name in each.units))
    cells = [each.sample.labels[name] for each, name in places]
    numbers = None
    if all(name in each.sample.numbers for each, name in places):
        values = np.concatenate([each.sample.numbers[name] for each, name in places])
        numbers = values[~np.isnan(values)] if not np.isnan(values).all() else None
    return Candidate(places[0][1], unnamed, first, units, cells, numbers, places[0][0].names)
