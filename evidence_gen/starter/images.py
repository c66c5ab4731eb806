"""The column that names each row's image, and the folder in which those files lie."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evidence_gen.data.base import Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.heading import PREVIEW_ROWS
from evidence_gen.data.typed import as_text
from evidence_gen.starter.files import Files, absolute, relative, role_words


def propose_images(files: Files, column: str, project_folder: Path) -> dict[str, str]:
    """The set's `images`. It has a `folder` only if just one folder nearby holds the images of the first rows."""
    source = files.sources[0]
    with source.open_table(Wanted(labels=(column,))) as table:
        block = next(blocks_of(table), None)
    if not (block and source.path):
        return {"column": column}
    names = [
        (name or "").strip().replace("\\", "/") for name in as_text(block.labels[column][:PREVIEW_ROWS]).to_pylist()
    ]
    beside = absolute(source.path).parent
    found = {*_holding(names, beside), *_holding(names, project_folder)}
    if len(found) > 1:  # each set may number its images from 0
        found &= {beside} if beside in found else {each for each in found if files.role in role_words(each.name)}
    return {"column": column} | ({"folder": relative(found.pop(), project_folder)} if len(found) == 1 else {})


def _holding(names: list[str], top: Path) -> Iterator[Path]:
    """The folders, down to two levels below `top`, that hold all these files."""
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in names):
        return
    for folder in (top, *top.glob("*/"), *top.glob("*/*/")):
        with suppress(OSError):
            if all((folder / name).is_file() for name in names):
                yield folder
