"""What is kept of a file's images after its scan: about 500 bytes of each."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.copies.identity import Digests
from evidence_gen.data.base import Fault, OrderedMap
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.measures import RECORD
from evidence_gen.values.source import BlockValues

_PIECE = 4096  # records that are packed together, so that no whole array is copied
_KEPT = ["sha256", "measures", "signature"]
_IMAGE = np.dtype([(name, RECORD[name]) for name in _KEPT])
_USE = np.dtype([("image", "<i8"), ("row", "<i8"), ("group", "<u8")])


@dataclass(frozen=True)
class FileImages:
    """Arrays are text here, as the cache keeps them."""

    names: tuple[str, ...]  # of all that were read, sorted
    packed_images: tuple[str, ...]
    packed_uses: tuple[str, ...]

    def images(self) -> NDArray[np.void]:
        """For each name: `sha256`, `measures` and `signature`."""
        return _unpacked(self.packed_images, _IMAGE)

    def uses(self) -> NDArray[np.void]:
        """For each row that `where` kept: its `image` among the names, its `row` from 1, and its `group`, or 0."""
        return _unpacked(self.packed_uses, _USE)

    def sha256(self) -> str:
        """Of the list that `sha256sum` prints for the names."""
        listing = hashlib.sha256()
        for name, digest in zip(self.names, self.images()["sha256"], strict=True):
            listing.update(f"{digest.tobytes().hex()}  {name}\n".encode())
        return listing.hexdigest()

    def unchanged(self, folder: ImageFolder, run: OrderedMap) -> bool:
        """Hashes every image again."""
        now = run(lambda name: hashlib.sha256(folder.read(name)).digest(), self.names)
        try:
            return all(digest == then.tobytes() for digest, then in zip(now, self.images()["sha256"], strict=True))
        except Fault:
            return False


@dataclass(frozen=True)
class BlockUses:
    names: Iterable[str]
    images: NDArray[np.void]
    uses: NDArray[np.void]

    @classmethod
    def of(cls, values: BlockValues, groups: Digests | None) -> "BlockUses | None":
        if values.images is None:
            return None
        uses = np.zeros(values.rows, _USE)
        uses["image"] = values.images.codes
        uses["row"] = 1 + (np.arange(values.rows) if values.kept is None else values.kept)
        uses["group"] = 0 if groups is None else groups[0]
        return cls(values.images.names, repack_fields(values.images.records[_KEPT]), uses)


class ImageGatherer:
    """Joins a file's blocks. The result does not depend on how the rows were split."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._names: list[str] = []
        self._images, self._uses = [np.zeros(0, _IMAGE)], [np.zeros(0, _USE)]

    def add(self, block: BlockUses | None, rows_before: int) -> None:
        if block is None:
            return
        uses = block.uses.copy()
        uses["image"] += len(self._names)
        uses["row"] += rows_before
        self._names += block.names
        self._images.append(block.images)
        self._uses.append(uses)
        refuse_too_many(sum(map(len, self._uses)), self._file)

    def gathered(self) -> FileImages:
        """Called once, after the last block."""
        names, first, places = np.unique(np.array(self._names, object), return_index=True, return_inverse=True)
        uses = np.concatenate(self._uses)
        self._images = [np.concatenate(self._images)]
        uses["image"] = places[uses["image"]]
        return FileImages(tuple(names), _packed(self._images.pop(), first), _packed(uses, np.arange(len(uses))))


def refuse_too_many(rows: int, file: str) -> None:
    if rows > limits.IMAGE_ROWS:
        cause = f"a data set may have at most {limits.IMAGE_ROWS:,} rows with images"
        raise DataError(Problem(cause, "Keep every tenth frame, say, with `where`.", file))


def _packed(records: NDArray[np.void], order: NDArray[np.intp]) -> tuple[str, ...]:
    pieces = (records[order[start : start + _PIECE]] for start in range(0, len(order), _PIECE))
    return tuple(base64.b64encode(piece.tobytes()).decode() for piece in pieces)


def _unpacked(pieces: Iterable[str], kind: np.dtype[np.void]) -> NDArray[np.void]:
    content = bytearray()
    for piece in pieces:
        content += base64.b64decode(piece)
    return np.frombuffer(content, kind)
