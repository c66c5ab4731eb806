"""Opens an xlsx workbook within the limits, and gives its sheets.

calamine reads the values. It tells nothing of formats, formulas, errors and tables, so those come from the XML.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, fromstring, iterparse

from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_cell_to_rowcol

from evidence_gen import limits
from evidence_gen.data.base import Fault, intact, shown
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import check_unpacked
from evidence_gen.errors import suggest
from evidence_gen.project.units import is_unit

_BUILT_IN = {"9": "0%", "10": "0.00%", "67": "0%", "68": "0.00%"}
_NOT_CODE = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]')  # text, padding, colours and conditions
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_DIGIT = re.compile(r"[0#?]|general", re.IGNORECASE)
_SUMS_UP = "sums up the cells above it", "Remove its row, or make that the totals row of an Excel table."
_UNCALCULATED = "holds a formula that has not been calculated", "Recalculate the workbook in full, and save it."
_TRUE, _FALSE = ("1", "true"), ("0", "false")
_ADDRESS = re.compile(r"\$?[A-Z]{1,3}\$?\d+")
_SUMMARY = re.compile(r"\b(?:SUM|SUBTOTAL|AGGREGATE|AVERAGE|MEDIAN|MIN|MAX|COUNT|STDEV|VAR)[\w.]*\(", re.IGNORECASE)
_RANGE_IN_ONE_COLUMN = re.compile(r"(?<![!\w$])\$?([A-Z]{1,3})\$?\d+:(\$?\1\$?\d+)")


@dataclass(frozen=True)
class NumberFormat:
    unit: str = ""  # that is printed after the number
    hundredfold: bool = False
    rescales: bool = False  # in another way, such as to thousands


def style_formats(root: Element) -> dict[str, NumberFormat]:
    """The formats that do more than round, by the index of a cell's style."""
    codes = _BUILT_IN | {each.get("numFmtId"): each.get("formatCode") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    styled = [codes.get(style.get("numFmtId", "")) or "" for style in root.iterfind("{*}cellXfs/{*}xf")]
    formats = {code: _format(code) for code in set(styled)}
    return {str(index): formats[code] for index, code in enumerate(styled) if formats[code] != NumberFormat()}


def _format(code: str) -> NumberFormat:
    """A code has a section each for positive numbers, negative ones and zero."""
    found = [_section(each) for each in _SECTION.findall(code)[:2] if _DIGIT.search(_NOT_CODE.sub("", each))]
    if len(set(found)) > 1:
        return NumberFormat(rescales=True)
    return found[0] if found else NumberFormat()


def _section(section: str) -> NumberFormat:
    code = _NOT_CODE.sub("", section)
    if code.count("%") > 1 or re.search(r"[0#?],+(?![0#?,])", code):
        return NumberFormat(rescales=True)
    if "%" in code:
        return NumberFormat("%", hundredfold=True)
    text = "".join(quoted or escaped for quoted, escaped in _NOT_CODE.findall(section)).strip(" ()+-")
    return NumberFormat(text if text and is_unit(text) else "")


@dataclass
class Sheet:
    """Rows and columns are counted from 0."""

    name: str
    rows: list[list[Any]] = field(default_factory=list)  # from A1; an empty cell is an empty string
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()  # the row and column of two corners
    totals: list[tuple[int, range]] = field(default_factory=list)  # the row and the columns of each table's totals
    # By column, and then by row:
    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=lambda: defaultdict(dict))
    bad_formulas: dict[int, dict[int, tuple[str, str]]] = field(default_factory=lambda: defaultdict(dict))


def is_blank(row: Sequence[object]) -> bool:
    return all(isinstance(value, str) and not value.strip() for value in row)


class Workbook:
    def __init__(self, file: OpenFile) -> None:
        with intact("xlsx"):
            self._archive = zipfile.ZipFile(file.open_for_seeking())
            self._parts = {part.filename.lower().replace("\\", "/"): part for part in self._archive.infolist()}
            main = next((name for name in self._parts if name.endswith("workbook.xml")), None)
            if main is None:
                remedy = "Unpack it, or save the table as xlsx or CSV."
                raise Fault("this is a zip archive, not an xlsx workbook", remedy)
            size = sum(part.file_size for name, part in self._parts.items() if name.endswith((".xml", ".rels")))
            check_unpacked(max(size, file.size), limits.WORKBOOK_BYTES, "Export the sheet as CSV or Parquet.")
            book, worksheets = self._tree(main), self._related(main, "worksheet")
            self.sheet_parts = {
                sheet.attrib["name"]: worksheets[value]
                for sheet in book.iterfind("{*}sheets/{*}sheet")
                for key, value in sheet.items()
                if key.endswith("}id") and value in worksheets
            }
            self._formats = style_formats(self._tree(posixpath.join(posixpath.dirname(main), "styles.xml")))
            self._values = CalamineWorkbook.from_filelike(file.open_for_seeking())
        self._calculation = {key: value for each in book.iterfind("{*}calcPr") for key, value in each.items()}

    def sheets(self, chosen: str | None) -> Iterator[Sheet]:
        """The chosen sheet, or else each."""
        known = list(self.sheet_parts)
        names = [name for name in known if chosen is None or name.strip().casefold() == chosen.strip().casefold()]
        if not names:
            raise Fault(f"there is no sheet {shown(chosen or '')}", suggest(chosen or "", known))
        for name in names:
            with intact("xlsx"):
                sheet = self._sheet(name)
            yield sheet

    def _sheet(self, name: str) -> Sheet:
        sheet, part = Sheet(name), self.sheet_parts[name]
        errors: dict[tuple[int, int], str] = {}  # such as #DIV/0!, which calamine gives as empty
        shared_summaries: set[str] = set()
        height = width = 0
        for row, column, cell in _cells(self._read(part)):
            height, width = max(height, row + 1), max(width, column + 1)
            if form := self._formats.get(cell.get("s", "0")):
                sheet.formats[column][row] = form
            if cell.get("t") == "e" and (error := cell.findtext("{*}v")):
                errors[row, column] = error
            if cell[0].tag.rpartition("}")[2] == "f":
                if _is_summary(cell[0], row, column, shared_summaries):
                    sheet.bad_formulas[column][row] = _SUMS_UP
                elif self._is_uncalculated(cell):
                    sheet.bad_formulas[column][row] = _UNCALCULATED
        if height * width > limits.SHEET_CELLS:  # calamine fills the whole rectangle from A1
            cause = f"a sheet spans {height * width:,} cells, and the limit is {limits.SHEET_CELLS:,}"
            raise Fault(cause, "Clear any stray cells far from the table, or export the sheet as CSV or Parquet.")
        values = self._values.get_sheet_by_name(name, load_merged_cells=True)
        sheet.rows, sheet.merged = values.to_python(skip_empty_area=False), values.merged_cell_ranges
        for (row, column), error in errors.items():
            sheet.rows[row][column] = error
        for table in map(self._tree, self._related(part, "table").values()):
            if table.get("totalsRowCount", "0") != "0":
                (_, left), (last, right) = map(xl_cell_to_rowcol, _ADDRESS.findall(table.get("ref", "").upper()))
                sheet.totals.append((last, range(left, right + 1)))
        return sheet

    def _is_uncalculated(self, cell: Element) -> bool:
        """Whether a formula's result is absent, out of date, or only a stand-in."""
        result, settings = cell.findtext("{*}v"), self._calculation
        absent = result is None or (not result and cell.get("t") != "str")
        unsaved = settings.get("calcMode") == "manual" and settings.get("calcOnSave") in _FALSE
        # Libraries that cannot calculate store 0 for a formula, and ask for a calculation on opening.
        stand_in = settings.get("fullCalcOnLoad") in _TRUE and result in ("0", "")
        return absent or unsaved or stand_in or settings.get("calcCompleted") in _FALSE

    def _read(self, part: str) -> bytes:
        return self._archive.read(self._parts[part.lower()])

    def _tree(self, part: str) -> Element:
        """A part that the workbook lacks is taken as empty."""
        return fromstring(self._read(part)) if part.lower() in self._parts else Element("absent")

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The names of the parts of one kind that this part refers to, by their ids."""
        folder, name = posixpath.split(part)
        return {
            each.attrib["Id"]: posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/")
            for each in self._tree(posixpath.join(folder, "_rels", f"{name}.rels"))
            if each.get("Type", "").endswith(f"/{kind}")
        }


def _cells(xml: bytes) -> Iterator[tuple[int, int, Element]]:
    """The row and column of each cell that holds anything. A row or cell with no address follows the one before."""
    row = -1
    for _, element in iterparse(BytesIO(xml)):
        if element.tag.rpartition("}")[2] == "row":  # in any namespace, since "Strict Open XML" has its own
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column += 1
                if address := _ADDRESS.fullmatch(cell.get("r", "").upper()):
                    row, column = xl_cell_to_rowcol(address[0])
                if len(cell):
                    yield row, column, cell
            element.clear()


def _is_summary(formula: Element, row: int, column: int, shared: set[str]) -> bool:
    """Whether a formula sums up cells above it. One that cells share is written only in the first, so it is noted."""
    if not formula.text:
        return formula.get("si") in shared
    ranges = _RANGE_IN_ONE_COLUMN.findall(formula.text.upper()) if _SUMMARY.search(formula.text) else []
    ends = (xl_cell_to_rowcol(end) for _, end in ranges)
    found = any(place == column and last < row for last, place in ends)
    if found and "si" in formula.attrib:
        shared.add(formula.attrib["si"])
    return found
