"""The lines that are no rows, in tables that people lay out: titles, units, types, further names and totals.

They are told from rows by all of the table's columns, so the result does not depend on which columns are needed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from evidence_gen.common.wording import count, fold
from evidence_gen.data.base import EXPORT_WITH_HEADER, Fault, Preview, Wanted, made_up_names, shown
from evidence_gen.data.names import BRACKETED, NO_UNIT, FoundColumns, split_unit, unbracketed
from evidence_gen.data.numbers import Notation, is_like_a_value, is_likely_marker, number
from evidence_gen.project.model import Csv
from evidence_gen.project.units import is_unit, resembles_unit, without_zero

Line = tuple[int, Sequence[str]]
"""A line's number and cells."""
Kind = Literal["units", "types", "further names"]

PREVIEW_ROWS = 5_000
GUESS_LINES = 200
_MOST_LINES = 6  # of units, types and further names, under the names
_SAMPLE_ROWS = 100
_LONGEST_REMARK = 2_000
_THEN_UNIT = r"(?:\s*[:=(\[]|\s+in\s)([^,;()\[\]]+)"
_TYPE = re.compile(
    r"number|numeric|real|double|single|(?:float|u?int)\d*|integer|long|bool(?:ean)?|enum|discrete|text|str(?:ing)?"
    r"|%N\(.*\)",  # the named states of a flight recorder's discrete
    re.IGNORECASE,
)
_COMMENT_START = re.compile(r"\s*#+\s*(?:units?\s*[:=]\s*)?", re.IGNORECASE)
TOTAL_ROWS = 20  # the rows at either end of a table that are searched for totals
_TOTAL, _EXTREME = r"(?:grand |sub-?)?totals?", r"(?:min|max)(?:imum)?"
_SUM = rf"{_TOTAL}|sum|average"
TOTAL_LABELS = rf"{_SUM}|{_EXTREME}|avg|mean|median|count|std(?:ev)?"


class Top(NamedTuple):
    """What the lines around a table's names settle."""

    columns: FoundColumns  # with the units that the lines state
    below: int  # how many of the lines under the names are no rows
    words: list[str]  # for the dossier


def read_top(
    above: Sequence[Line], below: Iterable[Line], columns: FoundColumns, notation: Notation, skip: int | None, word: str
) -> Top:
    """`above` and `below` are the lines on either side of the names, in order. `below` has no blank ones.

    `word` is what the format calls a line.
    """
    rest = iter(below)
    following = list(islice(rest, 1))
    titles = [(line, cells) for line, cells in above if extent(cells)]
    if titles or (following and _may_be_header(following[0][1])):
        following += islice(rest, _SAMPLE_ROWS)
    table = _TableTop([cells for _, cells in following], columns, notation)
    words, taken = [], 0
    for line, cells in titles:
        if line > (skip or 0):
            _check_title(cells, columns, notation, line)
        if stated := table.units_above(cells, line) or table.units_by_name(cells):
            columns = columns.with_units(stated, line)
            words.append(f"units on {word} {line}")
    for line, cells in following[:_MOST_LINES]:
        if not (kind := table.kind_below(taken)):
            break
        columns, taken = columns.with_units(table.units(table.texts(cells), kind), line), taken + 1
        words.append(f"{kind} on {word} {line}")
    if skip:
        words.append(f"{count(skip, word)} at the top left out")
    return Top(columns, taken, words)


def _may_be_header(cells: Sequence[str]) -> bool:
    return not any(map(is_like_a_value, cells))


class _TableTop:
    """A table's names and the first lines under them."""

    def __init__(self, rows: Sequence[Sequence[str]], columns: FoundColumns, notation: Notation) -> None:
        self._names, self._rows, self._columns, self._notation = columns.names, rows, columns, notation
        self._numeric = {columns.places[name] for name in columns.numbers}
        for cells in rows:
            unknown = set(range(len(cells))) - self._numeric
            self._numeric |= {place for place in unknown if number(cells[place]) is not None}

    def texts(self, cells: Sequence[str]) -> dict[int, str]:
        """By place, the cells that hold something. Empty if the line does not have the table's columns."""
        if is_comment(cells[0]):
            first = _COMMENT_START.sub("", cells[0], count=1)
            cells = [first, *cells[1:]] if first or len(cells) <= len(self._names) else cells[1:]
        if len(cells) < extent(self._names) or extent(cells) > len(self._names):
            return {}
        return {place: cell.strip() for place, cell in enumerate(cells) if cell.strip() not in NO_UNIT}

    def kind_below(self, index: int) -> Kind | None:
        """The kind of a line under the names. None for a row, which holds a value or text that recurs below it."""
        cells = self._rows[index]
        texts = self.texts(cells)
        if not texts or not _may_be_header(cells) or any("\n" in text for text in texts.values()):
            return None
        if self._repeats_names(texts):
            return None  # a repeated header, which the reader refuses when it meets it among the rows
        over_numbers = self._over_numbers(texts)
        # If the number columns hold plain units or types here, the other columns are ignored: a remark in one of
        # them may have been filled down the whole table.
        is_plain = over_numbers and all(self._are_known_units(texts))
        if self._recurs(over_numbers if is_plain else texts, index):
            return None
        typed = over_numbers if self._numeric else texts
        if typed and all(map(_TYPE.fullmatch, typed.values())) and (self._numeric or len(typed) > 1):
            return "types"
        if self._are_units(texts) and not self._may_be_labelled_row(texts):
            return "units"
        return "further names" if self._are_names(over_numbers) else None

    def units_above(self, cells: Sequence[str], line: int) -> dict[str, str]:
        """The units that a line above the names states: as a comment, or in names such as `Pressure altitude (ft)`."""
        texts = {place: text for place, text in self.texts(cells).items() if text != "1"}  # 1 is for no unit
        if texts and self._repeats_names(texts):
            return {}
        is_sentence = cells[0].strip() == "#" and not _lists_units(cells) and len(texts) > 1
        if is_comment(cells[0]) and texts and not is_sentence:
            needed = (unbracketed(texts.get(self._columns.places[name], "")) for name in self._columns.numbers)
            if self._are_units(texts) or any(len(text) > 1 and _shows_unit(text, self._notation) for text in needed):
                return self.units(texts, "units")
        if is_comment(cells[0]) and _lists_units(cells):  # the units cannot be matched to the columns
            return dict.fromkeys(self._columns.numbers, f"one of the units on line {line}")
        spans = len(self._names) > 1 and 2 * len(texts) > len(self._names)
        return self._units_after_names(texts) if spans else {}

    def units_by_name(self, cells: Sequence[str]) -> dict[str, str]:
        """The units of a line that names columns, as in `# alt: ft`, `units: alt=ft, ias=kt` or `alt in feet`."""
        line, stated = ",".join(cells)[:_LONGEST_REMARK], {}
        for name in self._columns.numbers:
            spelled = re.escape(split_unit(self._names[self._columns.places[name]])[0])
            match = re.search(rf"(?:^|[#%/,;:])\s*{spelled}{_THEN_UNIT}", line, re.IGNORECASE)
            if match and is_unit(unit := match[1].strip()):
                stated[name] = unit
        return stated

    def units(self, texts: Mapping[int, str], kind: Kind) -> dict[str, str]:
        """A line's units by wanted name. An unknown unit is kept too, so that it is refused rather than ignored."""
        stated = self._units_after_names(texts) if kind == "further names" else {}
        for name, place in self._columns.places.items():
            text = unbracketed(texts.get(place, ""))
            if text in NO_UNIT or _TYPE.fullmatch(text) or self._notation.is_missing(text):
                continue
            is_number = name in self._columns.numbers
            is_plain_unit = is_number and is_unit(text) and not _abbreviates(text, self._names[place])
            if is_plain_unit or (kind == "units" and (is_number or is_unit(without_zero(text)))):
                stated[name] = text
        return stated

    def _recurs(self, texts: Mapping[int, str], index: int) -> bool:
        """Whether a later row holds one of the texts in the same column."""
        rows = filter(count_numbers, self._rows[index + 1 :])
        return any(place < len(row) and row[place].strip() == text for row in rows for place, text in texts.items())

    def _repeats_names(self, texts: Mapping[int, str]) -> bool:
        return all(text == self._names[place].strip() for place, text in texts.items())

    def _units_after_names(self, texts: Mapping[int, str]) -> dict[str, str]:
        units = {name: _unit_after(texts.get(place, "")) for name, place in self._columns.places.items()}
        return {name: unit for name, unit in units.items() if unit}

    def _over_numbers(self, texts: Mapping[int, str]) -> dict[int, str]:
        present = {place: text for place, text in texts.items() if not self._notation.is_missing(text)}
        return {place: text for place, text in present.items() if place in self._numeric}

    def _are_units(self, texts: Mapping[int, str]) -> bool:
        if all(map(BRACKETED.fullmatch, texts.values())) and (len(texts) > 1 or self._over_numbers(texts)):
            return True
        if all(_abbreviates(text, self._names[place]) for place, text in texts.items()) and len(texts) > 2:
            return False
        known = self._are_known_units(texts)
        return any(known) and 2 * sum(known) >= len(known)

    def _are_known_units(self, texts: Mapping[int, str]) -> list[bool]:
        """For each text over a number column, other than a type, whether it is a known unit."""
        stated = (text for text in self._over_numbers(texts).values() if not _TYPE.fullmatch(text))
        return [_shows_unit(unbracketed(text), self._notation) for text in stated]

    def _may_be_labelled_row(self, texts: Mapping[int, str]) -> bool:
        """Whether a line with only one unit could be a row, since it also has a missing value or a needed label."""
        if sum(is_unit(unbracketed(text)) for text in texts.values()) > 1:
            return False
        places = (self._columns.places[name] for name in (*self._columns.numbers, *self._columns.labels))
        needed = {place: texts[place] for place in places if place in texts}
        labels = [text for place, text in needed.items() if place not in self._numeric]
        plain = [text for text in labels if not (BRACKETED.fullmatch(text) or _TYPE.fullmatch(text))]
        return bool(plain) or any(map(self._notation.is_missing, needed.values()))

    def _are_names(self, over_numbers: Mapping[int, str]) -> bool:
        """Whether texts are further names. Names differ from each other, while markers such as `ERR` repeat."""
        texts = list(over_numbers.values())
        if 2 * len(texts) <= len(self._numeric) or all(map(is_likely_marker, texts)):
            return False
        if all(_abbreviates(text, self._names[place]) for place, text in over_numbers.items()):
            return True
        wordy = not any(re.match(r"[-+−.,]?\d+ ?\D{0,4}$", text) for text in texts)
        return wordy and len(set(texts)) > max(2, 0.8 * len(texts))


def _unit_after(name: str) -> str:
    """The unit at the end of a name, as in `Pressure altitude (ft)` or `Pressure altitude in feet`."""
    bracketed, (before, _, after) = split_unit(name)[1], name.rpartition(" in ")
    if bracketed and resembles_unit(bracketed):
        return bracketed
    return after if before and is_unit(after) else ""


def _abbreviates(short: str, name: str) -> bool:
    """Whether `short` starts like the name, and its letters stand in the name in their order, as `spd` in `Speed`."""
    short, name = short.casefold(), split_unit(name)[0].casefold()
    letters = iter(name)
    return len(short) > 1 and short[0] == name[:1] and all(letter in letters for letter in short if letter.isalnum())


def _lists_units(cells: Sequence[str]) -> bool:
    """Whether most words of a comment are units. In a sentence, `in` is not one."""
    words = re.findall(r"[^\s,;|]+", _COMMENT_START.sub("", " ".join(cells), count=1))
    known = sum(word != "in" and is_unit(unbracketed(word)) for word in words[:_SAMPLE_ROWS])
    return known > 1 and 2 * known > min(len(words), _SAMPLE_ROWS)


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((place + 1 for place in reversed(range(len(cells))) if cells[place].strip()), 0)


def reads_as_row(cells: Sequence[str], columns: FoundColumns, notation: Notation) -> bool:
    """Whether every number column has a cell here that is a number or missing."""
    places = [columns.places[name] for name in columns.numbers]
    return all(place < len(cells) and notation.value(cells[place]) is not None for place in places)


def _check_title(cells: Sequence[str], columns: FoundColumns, notation: Notation, line: int) -> None:
    """Refuses a row of data or of units above the header, which would be lost if it passed for a title."""
    width = extent(columns.names)
    if len(cells) < width or extent(cells) > width or 2 * extent(cells) <= width or is_comment(cells[0]):
        return
    needed = [cells[columns.places[name]] for name in columns.numbers]
    has_unit = any(_shows_unit(unbracketed(cell), notation) for cell in needed)
    is_units = has_unit and extent(cells) > 1 and not count_numbers(cells)
    if is_units or (count_numbers(needed) and reads_as_row(cells, columns, notation)):
        cause = f"this looks like a row of {'units' if is_units else 'data'}, but it stands above the header"
        raise Fault(cause, "Move it under the header. If it is a remark, start it with #.", line)


def _shows_unit(text: str, notation: Notation) -> bool:
    """Whether a cell is a unit, and could not as well stand for a missing value."""
    return is_unit(text) and not notation.is_missing(text) and not is_likely_marker(text)


def is_comment(text: str) -> bool:
    return text.lstrip().startswith("#") and not text.lstrip().upper().startswith("#N/A")


def repeated_header(line: int) -> Fault:
    remedy = "If files were joined, remove the later headers, or list the files one by one under `files:`."
    return Fault("the header appears again among the rows", remedy, line)


def count_numbers(row: Sequence[str]) -> int:
    return sum(number(cell) is not None for cell in row)


def refuse_totals(top: Iterable[Line], last: Sequence[Line], columns: FoundColumns, wanted: Wanted) -> None:
    """Refuses one of a table's `last` rows if a word in it shows that it sums up the others.

    A declared category is no such word, nor is one that recurs in its column: `top` gives the rows from the first on.
    `MIN` and `MAX` may be categories even under numbers, so they do not count in a column that is read as labels.
    """
    declared = {(columns.places.get(name), category) for name, category in wanted.categories}
    words = [
        (line, cells, place, word)
        for line, cells in last
        for place, cell in enumerate(cells)
        if re.fullmatch(TOTAL_LABELS, word := fold(cell).removesuffix(":")) and (place, word) not in declared
    ]
    if not (words and wanted.refuses_totals):
        return
    rows = list(top)
    final = max((line for line, cells in last if count_numbers(cells)), default=last[-1][0])  # notes may follow it
    for line, cells, place, word in words:
        near = [fold(row[place]) for other, row in (*rows[:TOTAL_ROWS], *last) if other != line]
        is_label = any(columns.places[name] == place for name in columns.labels)
        if not near or fold(cells[place]) in near or (is_label and re.fullmatch(_EXTREME, word)):
            continue
        leads = not extent(cells[:place]) and (re.fullmatch(_TOTAL, word) or is_like_a_value(near[0]))
        ends = line >= final and re.fullmatch(_SUM, word)
        if leads or (ends and all(fold(row[place]) != word for other, row in rows if other != line)):
            remedy = "Remove the row. If it is data, declare the word as a category, or move the row to the top."
            raise Fault(f"the row says {shown(cells[place].strip())}, so it seems to sum up the others", remedy, line)


def refuse_preamble(top: Iterable[Line], columns: FoundColumns, wanted: Wanted, notation: Notation) -> None:
    """With no header to mark where the rows start, text at the top of a column of numbers shows a preamble.

    A needed column of numbers refuses its text anyway, and one with declared categories may mix the two.
    """
    rows = list(islice(top, _SAMPLE_ROWS))
    upper, lower = rows[: len(rows) // 2], [cells for _, cells in rows[len(rows) // 2 :]]
    passed = {columns.places.get(name) for name in (*columns.numbers, *dict(wanted.categories))}

    def is_text(cell: str) -> bool:
        return not (is_like_a_value(cell) or notation.is_missing(cell) or is_likely_marker(cell))

    @cache
    def holds_numbers(place: int) -> bool:
        column = [cell for cells in lower for cell in cells[place : place + 1]]
        return count_numbers(column) > 1 and not any(map(is_text, column))

    for line, cells in reversed(upper):
        for place, cell in enumerate(cells):
            if place not in passed and is_text(cell) and holds_numbers(place):
                cause = f"{shown(cell.strip())} stands above a column of numbers, so the line may be part of a preamble"
                remedy = f"Under `csv:`, say how many lines stand above the rows, such as `skip: {line}`, or `skip: 0`."
                raise Fault(cause, remedy, line)


def preview_rows(rows: Sequence[Sequence[str]], index: int, named: bool, csv: Csv) -> Preview:
    """The names of a table that people lay out. `index` and `named` are what `guess_header` found."""
    if not any(map(extent, rows)):
        raise Fault("the file is empty", EXPORT_WITH_HEADER)
    if not named and csv.header is None:
        csv = Csv(header=made_up_names(max(map(extent, rows[index:])))).over(csv)
    return Preview(csv.header or rows[index], csv, headerless=csv.header is not None)


def guess_header(rows: Sequence[Sequence[str]]) -> tuple[int, bool]:
    """The index of the first row that spans the table, and whether it holds names, not data."""
    table = [(index, row) for index, row in enumerate(rows[:GUESS_LINES]) if extent(row) and not is_comment(row[0])]
    if not table:
        return 0, True
    width = Counter(extent(row) for _, row in reversed(table)).most_common(1)[0][0]
    length = Counter(len(row) for _, row in reversed(table)).most_common(1)[0][0]
    reach = max(extent(row) for _, row in table if len(row) == length)  # rows may be mostly empty
    spanning = [(index, row) for index, row in table if extent(row) >= width and reach <= len(row) <= length + 1]
    spanning = spanning or table
    index, first = spanning[0]
    below = count_numbers(spanning[1][1]) if len(spanning) > 1 else 0
    if not count_numbers(first) or (below > 2 and 2 * count_numbers(first) <= below):
        return index, True
    above = next((place for place in reversed(range(index)) if extent(rows[place])), None)
    if above is not None and _is_loose_header(rows[above], width):
        return above, True
    start = next(place for place, row in table if place == index or (len(row) == length and count_numbers(row)))
    return start, False


def _is_loose_header(row: Sequence[str], width: int) -> bool:
    """A comment with a name for each column, or a line of names that fits no row."""
    if count_numbers(row):
        return False
    if is_comment(row[0]):
        return extent(row[1:] if row[0] == "#" else row) == width
    return extent(row) > max(1, width / 2)
