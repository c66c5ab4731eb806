"""Opens an xlsx workbook within the limits, and gives the rows of its sheets."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import cast

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from evidence_gen import limits
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.open_file import OpenFile
from evidence_gen.errors import suggest

Rows = list[list[object]]

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
_COLUMN = re.compile(rb"""r=["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""r=["'][A-Za-z]*([0-9]+)["']""")
_EMPTY = re.compile(rb"<(?:\w+:)?(?:c|row)\s[^<>]*(?:/>|></(?:\w+:)?(?:c|row)>)")


class Workbook:
    def __init__(self, file: OpenFile) -> None:
        _check_size(file.size)
        packed = b"".join(iter(lambda: file.read(file.size), b""))
        with _intact():
            self._book = CalamineWorkbook.from_filelike(_repacked(packed))
            self._names = [sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def sheets(self, chosen: str | None) -> Iterator[tuple[str, Rows]]:
        """The name and rows, from A1, of the chosen sheet or else of each. An empty cell is an empty string."""
        names = [name for name in self._names if chosen is None or name.strip().casefold() == chosen.strip().casefold()]
        if not names:
            raise Fault(f"there is no sheet {shown(chosen or '')}", suggest(chosen or "", self._names))
        for name in names:
            with _intact():
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
                rows = cast(Rows, sheet.to_python(skip_empty_area=False))
            yield name, rows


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
    return rows * max(map(_column_number, set(_COLUMN.findall(xml))), default=1)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()[:9])))


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":  # Rust's, not importable
            raise
        raise Fault("the workbook is truncated or damaged", "Copy it again, or save it again as xlsx.") from None
