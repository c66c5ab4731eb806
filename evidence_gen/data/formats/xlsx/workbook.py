"""Opens an xlsx workbook within the limits, and gives the rows of its sheets."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import cast
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from evidence_gen import limits
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.xlsx.markup import Markup, Package, column_index
from evidence_gen.errors import suggest

Rows = list[list[object]]

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_BAD_MARKUP = (ExpatError, SyntaxError, LookupError)
_ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
_COLUMN = re.compile(rb"""r=["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""r=["'][A-Za-z]*([0-9]+)["']""")
_EMPTY = re.compile(rb"<(?:\w+:)?(?:c|row)\s[^<>]*(?:/>|></(?:\w+:)?(?:c|row)>)")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows  # from A1; an empty cell is an empty string
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]]  # the row and column of two corners, from 0
    package: Package

    @cached_property
    def markup(self) -> Markup:
        with _intact():
            return self.package.markup(self.name)


def is_blank(row: Sequence[object]) -> bool:
    return all(isinstance(value, str) and not value.strip() for value in row)


class Workbook:
    def __init__(self, file: OpenFile) -> None:
        _check_size(file.size)
        packed = b"".join(iter(lambda: file.read(file.size), b""))
        with _intact():
            repacked = _repacked(packed)
            self._book = CalamineWorkbook.from_filelike(repacked)
            self._package = Package(zipfile.ZipFile(repacked))
            self.names = [sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def sheets(self, chosen: str | None) -> Iterator[Sheet]:
        """The chosen sheet, or else each."""
        names = [name for name in self.names if chosen is None or name.strip().casefold() == chosen.strip().casefold()]
        if not names:
            raise Fault(f"there is no sheet {shown(chosen or '')}", suggest(chosen or "", self.names))
        for name in names:
            with _intact():
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
                rows = cast(Rows, sheet.to_python(skip_empty_area=False))
            yield Sheet(name, rows, sheet.merged_cell_ranges, self._package)


def _repacked(packed: bytes) -> BytesIO:
    """The workbook's XML, measured before calamine lays it out in memory.

    Error cells such as #DIV/0! become text, because calamine would give them as empty.
    """
    repacked = BytesIO()
    with zipfile.ZipFile(BytesIO(packed)) as source, zipfile.ZipFile(repacked, "w") as target:
        if not any(name.lower().endswith("workbook.xml") for name in source.namelist()):
            raise Fault("this is a zip archive, not an xlsx workbook", "Unpack it, or save the table as xlsx or CSV.")
        parts = {part.filename: part for part in source.infolist() if part.filename.lower().endswith((".xml", ".rels"))}
        _check_size(sum(part.file_size for part in parts.values()))
        for name, part in parts.items():
            with source.open(part) as stream:
                xml = stream.read(part.file_size + 1)
            if b"sheetData" in xml:
                _check_extent(xml)
                xml = _ERROR_CELL.sub(rb'\1"str"', xml) if b't="e"' in xml or b"t='e'" in xml else xml
            target.writestr(name, xml)
    repacked.seek(0)
    return repacked


def _check_size(size: int) -> None:
    if size > limits.WORKBOOK_BYTES:
        cause = f"unpacked, the workbook is larger than the limit of {limits.WORKBOOK_BYTES // 2**20} MiB"
        raise Fault(cause, "Export the sheet as CSV or Parquet, which have no such limit.")


def _check_extent(xml: bytes) -> None:
    """One value in a far corner makes calamine fill the whole rectangle. Cells with only a format do not."""
    if _extent(xml) > limits.SHEET_CELLS and (cells := _extent(_EMPTY.sub(b"", xml))) > limits.SHEET_CELLS:
        cause = f"a sheet spans {cells:,} cells, and the limit is {limits.SHEET_CELLS:,}"
        raise Fault(cause, "Clear any stray cells far from the table, or export the sheet as CSV or Parquet.")


def _extent(xml: bytes) -> int:
    rows = max((int(match[1]) for match in _ROW.finditer(xml)), default=0)
    return rows * (1 + max((column_index(each[:9].decode()) for each in set(_COLUMN.findall(xml))), default=0))


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Rust's, which cannot be imported
        if not (is_panic or isinstance(error, _DAMAGE + _BAD_MARKUP)):
            raise
        raise Fault("the workbook is truncated or damaged", "Copy it again, or save it again as xlsx.") from None
