"""What calamine does not tell of a sheet: its cells' formats, its formulas, and its tables' totals rows."""

import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from evidence_gen.data.formats.xlsx.number_formats import NumberFormat, telling_formats

_TRUE, _FALSE = ("1", "true"), ("0", "false")
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_SUMMARY = re.compile(r"\b(?:SUM|SUBTOTAL|AGGREGATE|AVERAGE|MEDIAN|MIN|MAX|COUNT|STDEV|VAR)[\w.]*\(", re.IGNORECASE)
_OWN_RANGE = re.compile(r"(?<![!\w$])\$?([A-Za-z]{1,3})\$?(\d+):\$?\1\$?(\d+)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")


@dataclass
class ColumnMarkup:
    """Rows are counted from 0."""

    formats: dict[int, NumberFormat] = field(default_factory=dict)
    uncalculated: list[int] = field(default_factory=list)
    summaries: list[int] = field(default_factory=list)  # formulas over the cells above them


@dataclass(frozen=True)
class Markup:
    columns: defaultdict[int, ColumnMarkup]
    totals: list[tuple[int, range]]  # the row and the columns of each table's totals


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


class Package:
    """The XML parts of a workbook."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._names = archive, {name.lower(): name for name in archive.namelist()}
        main = next(name for name in self._names if name.endswith("workbook.xml"))
        book, related = ElementTree.fromstring(self._read(main)), self._related(main)
        self._sheets = {
            sheet.get("name"): related[value][1]
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in related
        }
        styles = self._read(posixpath.join(posixpath.dirname(main), "styles.xml"))
        self._formats = telling_formats(styles) if styles else {}
        calculation = {key: value for each in book.iterfind("{*}calcPr") for key, value in each.items()}
        # Libraries that cannot calculate store 0 for a formula, and ask for a calculation on opening.
        self._zeros_are_stand_ins = calculation.get("fullCalcOnLoad") in _TRUE
        unsaved = calculation.get("calcMode") == "manual" and calculation.get("calcOnSave") in _FALSE
        self._stale = unsaved or calculation.get("calcCompleted") in _FALSE

    def markup(self, sheet: str) -> Markup:
        """Only a sheet with formulas or telling formats is parsed a second time."""
        xml = self._read(self._sheets[sheet])
        cells = _Cells(self._formats, self._zeros_are_stand_ins, self._stale)
        styled = rb"""\ss=["'](?:%s)["']""" % "|".join(self._formats).encode()
        if "0" in self._formats or (self._formats and re.search(styled, xml)) or _FORMULA.search(xml):
            cells.parse(xml)
        totals = []
        for kind, part in self._related(self._sheets[sheet]).values():
            table = ElementTree.fromstring(self._read(part)).attrib if kind == "table" else {}
            if table.get("totalsRowCount", "0") != "0":
                (left, _), (right, last) = _REFERENCE.findall(table.get("ref", ""))
                totals.append((int(last) - 1, range(column_index(left), column_index(right) + 1)))
        return Markup(cells.columns, totals)

    def _read(self, part: str) -> bytes:
        return self._archive.read(self._names[part.lower()]) if part.lower() in self._names else b""

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        xml = self._read(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            each.get("Id", ""): (
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/"),
            )
            for each in (ElementTree.fromstring(xml) if xml else ())
        }


class _Cells:
    """Follows a sheet's XML. A row or cell with no address comes after the one before."""

    def __init__(self, formats: dict[str, NumberFormat], zeros_are_stand_ins: bool, stale: bool) -> None:
        self.columns: defaultdict[int, ColumnMarkup] = defaultdict(ColumnMarkup)
        self._formats, self._zeros_are_stand_ins, self._stale = formats, zeros_are_stand_ins, stale
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._texts: dict[str, str] = {}  # of the cell's formula `f` and value `v`
        self._open = ""
        self._shared: str | None = None  # a formula that is written out only in its first cell
        self._shared_summaries: set[str] = set()

    def parse(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open = tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell, self._texts, self._column = attributes, {}, self._column + 1
            if address := _REFERENCE.fullmatch(attributes.get("r", "")):
                self._row, self._column = int(address[2]) - 1, column_index(address[1])
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag in ("f", "v"):
            self._texts[tag] = ""
            self._shared = attributes.get("si") if tag == "f" else self._shared

    def _text(self, text: str) -> None:
        if self._open in self._texts:
            self._texts[self._open] += text

    def _end(self, tag: str) -> None:
        self._open = ""
        if tag.rpartition(":")[2] != "c":
            return
        if "v" in self._texts and (found := self._formats.get(self._cell.get("s", "0"))):
            self.columns[self._column].formats[self._row] = found
        if "f" in self._texts:
            if self._is_summary():
                self.columns[self._column].summaries.append(self._row)
            elif self._is_uncalculated():
                self.columns[self._column].uncalculated.append(self._row)

    def _is_uncalculated(self) -> bool:
        value = self._texts.get("v")
        absent = value is None or (not value and self._cell.get("t") != "str")
        return absent or self._stale or (self._zeros_are_stand_ins and value in ("0", ""))

    def _is_summary(self) -> bool:
        formula = self._texts["f"]
        if not formula:
            return self._shared in self._shared_summaries
        ranges = _OWN_RANGE.findall(formula) if _SUMMARY.search(formula) else []
        found = any(column_index(letters) == self._column and int(last) <= self._row for letters, _, last in ranges)
        if found and self._shared:
            self._shared_summaries.add(self._shared)
        return found
