"""The top of the files: how to read them, and what each column seems to be by its name and first rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import as_number, is_missing
from evidence_gen.common.wording import CLASS_WORDS, may_name_flights, name_parts, name_subject
from evidence_gen.data.base import IMAGE_SUFFIXES, Preview, Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.heading import PREVIEW_ROWS
from evidence_gen.data.names import candidates, split_unit, tidy
from evidence_gen.data.numbers import EITHER, BadCell, Notation, as_numbers, is_likely_marker
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import as_text, is_numeric
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.project.model import Csv
from evidence_gen.project.units import is_unit
from evidence_gen.starter.files import Files

BINARY, IDS, _TIMES = "binary content", "ids and counters", "timestamps"
_APART = "arrays outside this table (--sheet chooses a matrix)"
_PIXELS = "an image's size, or positions in it"
_FIRST_FILES = 12  # of a set, whose headers are read; the others are taken to be laid out like its first
_LINE_END = 2  # bytes, at most
_COUNTER = {"step", "frame", "cycle", "row", "sample", "seq", "tick", "timestep"}
_SPLIT = {"dataset", "split", "subset", "fold"}
_TIME = re.compile(r"\b(timestamp|datetime|date|epoch|utc|gmt)\b|^time( s| ms)?$|^t (s|sec|ms)$")
_IMAGE = re.compile(r"\b(image|img|picture|photo|file ?name|bbox|px|pixels?)\b")
_CORNER = re.compile(r"((corner|keypoint)_?)?[xy]_?(\d+|[a-h]|min|max|[tb][lr]|cent(er|re))(_px)?|b?box[_.].+")
_SIZE = re.compile(r"((image|img) )?(width|height)")
_MOMENT = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?($|[ tT])|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d:\d\d")


@dataclass
class Candidate:
    """A column of the data, under its name in the first file."""

    name: str
    use: str  # "parameter" or "group", or else the reason to leave it out
    numeric: bool = False
    names_images: bool = False
    wanted: bool = False  # as a parameter, if its values allow that


def find_columns(sets: Mapping[str, Files], header: Sequence[str], chosen: Sequence[str]) -> list[Candidate]:
    """All columns, with the `chosen` ones first. Also gives each file of `sets` the settings that it needs."""
    previews = _previews(sets, header)
    others = [name for _, preview in previews for name in preview.others]
    is_apart = bool(candidates(others, Wanted(labels=tuple(chosen))))  # the user has chosen another table of arrays
    known = [_short_names([*preview.names, *(preview.others if is_apart else ())]) for _, preview in previews]
    found = [candidates(names, Wanted(labels=tuple(known[0]))) for names in known]
    shared = [name for name in known[0] if all(len(each.get(name, ())) == 1 for each in found)]
    if not shared:
        raise DataError(Problem("the files have no column in common", "Name files of one table."))
    chosen = list(dict.fromkeys(_find(name, shared, others) for name in chosen))
    largest = max(previews, key=lambda pair: pair[0].size)
    try:
        columns = _from_first_rows(*largest, shared)
    except DataError:  # a column that cannot be read must not stand in the way of the chosen ones
        columns = _from_first_rows(*largest, chosen or shared)
    for name, column in columns.items():
        if header and column.use == "parameter" and name.startswith("column_"):
            column.use = "not named by --header"
        column.wanted = name in chosen if chosen else column.use == "parameter"
    folded = {name.casefold() for name in shared}
    absent = [name for names in known for name in names if name.casefold() not in folded]
    columns |= {name: Candidate(name, _APART) for name in others if name not in columns}
    return [
        columns.get(name) or Candidate(name, "not once in every file")
        for name in dict.fromkeys([*chosen, *columns, *absent])
    ]


def _previews(sets: Mapping[str, Files], header: Sequence[str]) -> list[tuple[Source, Preview]]:
    """The first files of each set. `header` names the first columns of those that have no header.

    An empty file shows no columns. YOLO has one for each image without objects.
    """
    previews = []
    for files in sets.values():
        files.sources.sort(key=lambda source: source.size <= _LINE_END)
        for place, source in enumerate(files.sources):
            if place >= _FIRST_FILES or (place and source.size <= _LINE_END):
                files.sources[place] = replace(source, csv=files.sources[0].csv)
                continue
            preview = source.preview()
            if header and preview.headerless:
                if len(header) > len(preview.names):
                    cause = f"has {len(preview.names)} columns, but --header names {len(header)}"
                    raise DataError(Problem(cause, "Name them from the left, as far as they are needed.", source.name))
                names = (*header, *preview.names[len(header) :])
                preview = replace(preview, names=names, csv=Csv(header=names).over(preview.csv))
            files.sources[place] = replace(source, csv=preview.csv)
            previews.append((files.sources[place], preview))
    if header and not any(preview.headerless for _, preview in previews):
        raise DataError(Problem("every file has a header of its own", "Leave out --header."))
    return previews


def _short_names(written: Sequence[str]) -> list[str]:
    """`alt` for `alt [ft]`, unless another column is called so too."""
    parts = {tidy(name): split_unit(name) for name in written if tidy(name)}
    sharing = Counter(bare.casefold() for bare, _ in parts.values())
    short = {name: bare for name, (bare, unit) in parts.items() if is_unit(unit) and sharing[bare.casefold()] == 1}
    return [short.get(name, name) for name in map(tidy, written) if name and name.isprintable()]


def _find(name: str, shared: Sequence[str], others: Sequence[str]) -> str:
    for spelling in (name, split_unit(name)[0]):
        if places := candidates(shared, Wanted(labels=(spelling,))).get(spelling):
            return shared[places[0]]
    raise DataError(Problem(f"there is no column '{name}' that every file has once", suggest(name, [*shared, *others])))


def _from_first_rows(source: Source, preview: Preview, names: Sequence[str]) -> dict[str, Candidate]:
    """What the columns seem to be in this file's first rows."""
    with source.open_table(Wanted(labels=tuple(names))) as table:
        if not (block := next(blocks_of(table), None)):
            raise DataError(Problem("there are no rows", "Name files that hold data.", source.name))
    cells = {name: block.labels[name][:PREVIEW_ROWS] for name in names}
    for marks in (".", EITHER):  # where one column has decimal points, `1,2` in another is text
        numbers = {name: _numbers(cells[name], Notation(marks, source.csv.missing or ())) for name in names}
        if any((values % 1).any() for values in numbers.values()):
            break
    formatted = candidates(list(preview.formatted), Wanted(labels=tuple(names)))
    pixels, columns = _in_pixels(names), {}
    for name in names:
        use = _PIXELS if name in pixels else _use(name, table.units.get(name, ""), cells[name], numbers[name])
        texts = cells[name].drop_null().to_pylist() if cells[name].type == pa.string() else []
        endings = [text.strip().lower().endswith(IMAGE_SUFFIXES) for text in texts if text.strip()]
        numeric, names_images = name in formatted or numbers[name].size > 0, bool(endings) and all(endings)
        columns[name] = Candidate(name, use, numeric, names_images)
    return columns


def _numbers(cells: pa.Array, notation: Notation) -> Floats:
    """The finite values, or none if the column holds text other than the usual markers of a missing value."""
    texts = cells.unique().drop_null().to_pylist() if cells.type == pa.string() else []
    with suppress(BadCell):
        if texts or is_numeric(cells.type):
            values = as_numbers(cells, replace(notation, markers=(*notation.markers, *filter(is_likely_marker, texts))))
            return values[np.isfinite(values)]
    return np.empty(0)


def _in_pixels(names: Sequence[str]) -> list[str]:
    """Corners and sizes, in a table about images. A `height` with no `width` may be one above the ground."""
    words = {name: " ".join(name_parts(name)) for name in names}
    if not any(map(_IMAGE.search, words.values())):
        return []
    sizes = [name for name in names if _SIZE.fullmatch(words[name])]
    return [name for name in names if _CORNER.fullmatch(name.casefold()) or (name in sizes and len(sizes) > 1)]


def _use(name: str, unit: str, cells: pa.Array, numbers: Floats) -> str:
    words, subject = name_parts(name), name_subject(name)
    if "binary" in str(cells.type):
        return BINARY
    if _TIME.search(" ".join(words)) or _TIME.search(" ".join([*words, unit])) or re.search(r" since \d", unit):
        return _TIMES
    if is_unit(unit) or (numbers % 1).any() or subject in CLASS_WORDS:
        return "parameter"
    if subject in _SPLIT:
        return "set names"
    if subject in _COUNTER:
        return IDS
    if may_name_flights(name):
        return "group" if subject and 2 * len(cells.unique()) <= len(cells) else IDS
    if numbers.size:
        return "parameter"
    texts = [text for text in as_text(cells).to_pylist() if text and not is_missing(text)]
    if texts and all(map(_MOMENT.match, texts)):
        return _TIMES
    is_unique = len(set(texts)) > 0.9 * len(texts) > 50
    return IDS if is_unique and not any(" " in text or as_number(text) for text in texts) else "parameter"
