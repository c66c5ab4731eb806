"""Folders of data files, and the columns that their names hold."""

import os
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote

from evidence_gen.errors import DataError, Problem

_NOT_DATA = (".crc", ".md", ".yaml", ".yml", "$folder$", "thumbs.db", "desktop.ini", "readme", "readme.txt")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def data_files(folder: Path) -> list[Path]:
    """The files under a folder, sorted. Only what is known not to be data is left out, so no part goes unread."""

    def refuse(error: OSError) -> NoReturn:
        place = os.path.relpath(error.filename, folder.parent)
        raise DataError(Problem(f"the folder cannot be read: {error.strerror}", "Check its permissions.", file=place))

    found = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if "_delta_log" in folders:
            cause = "this is a Delta table, whose folder also holds rows that were deleted or replaced"
            raise DataError(Problem(cause, "Export its current version as Parquet.", file=folder.name))
        folders[:] = [name for name in folders if not _hidden(name)]
        found += [Path(parent, name) for name in files if not _hidden(name) and not name.lower().endswith(_NOT_DATA)]
    return sorted(found, key=lambda path: path.parts)


def partition_keys(name: str) -> dict[str, str | None]:
    """The `key=value` folders in a file's name, as Hive, Spark and Arrow write them."""
    segments = (segment.partition("=") for segment in name.replace("\\", "/").split("/")[:-1])
    return {
        unquote(key): None if value == _HIVE_NULL else unquote(value) for key, sign, value in segments if key and sign
    }


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)
