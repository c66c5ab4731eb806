"""What is kept of a file's and a table's images, with the thumbnails that let a dossier be rendered without them."""

import base64
import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.common.arrays import Positions
from evidence_gen.data.base import Fault, OrderedMap
from evidence_gen.errors import DataError, Problem
from evidence_gen.images import Extremes, ShownImage
from evidence_gen.images.block import BlockImages
from evidence_gen.images.files import ImageFolder, decode
from evidence_gen.images.measures import RECORD
from evidence_gen.project.model import IMAGE_MEASURES

_BOX = (144, 108)
_QUALITY = 70
_KEPT = ["sha256", "measures", "signature"]
_IMAGE = np.dtype([(name, RECORD[name]) for name in _KEPT])
_USE = np.dtype([("image", "<i8"), ("row", "<i8"), ("group", "<u8")])


@dataclass(frozen=True)
class FileImages:
    """The images of a file's rows, or of one block of them. Each takes about 600 bytes."""

    names: tuple[str, ...]  # of all that were read; those of a whole file are sorted
    images: NDArray[np.void]  # for each name: `sha256`, `measures` and `signature`
    uses: NDArray[np.void]  # for each row that `where` kept: its `image` among the names, `row` from 1, and `group`

    @classmethod
    def of_block(cls, block: BlockImages, kept: Positions | None, groups: NDArray[np.uint64] | None) -> "FileImages":
        """`kept` is each row's place in the block, and `groups` the digests of the rows' groups."""
        uses = np.zeros(len(block.codes), _USE)
        uses["image"] = block.codes
        uses["row"] = 1 + (np.arange(len(uses)) if kept is None else kept)
        uses["group"] = 0 if groups is None else groups[0]
        return cls(tuple(block.names), repack_fields(block.records[_KEPT]), uses)

    @classmethod
    def joined(cls, blocks: list[tuple[int, "FileImages"]]) -> "FileImages":
        """A file's blocks, each with the number of rows before it. The list is emptied, to free their memory."""
        names: list[str] = []
        for rows_before, block in blocks:
            block.uses["image"] += len(names)
            block.uses["row"] += rows_before
            names += block.names
        uses = np.concatenate([np.zeros(0, _USE), *(block.uses for _, block in blocks)])
        images = np.concatenate([np.zeros(0, _IMAGE), *(block.images for _, block in blocks)])
        blocks.clear()
        distinct, first, places = np.unique(np.array(names, object), return_index=True, return_inverse=True)
        uses["image"] = places[uses["image"]]
        return cls(tuple(distinct), images[first], uses)

    def sha256(self) -> str:
        """Of the list that `sha256sum` prints for the names."""
        listing = hashlib.sha256()
        for name, digest in zip(self.names, self.images["sha256"], strict=True):
            listing.update(f"{digest.tobytes().hex()}  {name}\n".encode())
        return listing.hexdigest()

    def unchanged(self, folder: ImageFolder, run: OrderedMap) -> bool:
        """Hashes every image again."""
        now = run(lambda name: hashlib.sha256(folder.read(name)).digest(), self.names)
        try:
            return all(digest == then.tobytes() for digest, then in zip(now, self.images["sha256"], strict=True))
        except Fault:
            return False


def refuse_too_many(rows: int, file: str) -> None:
    if rows > limits.IMAGE_ROWS:
        cause = f"a data set may have at most {limits.IMAGE_ROWS:,} rows with images"
        raise DataError(Problem(cause, "Keep every tenth frame, say, with `where`.", file))


class TableImages:
    """The images of a table's files. An index counts the rows that `where` kept, from 0 and through all files."""

    def __init__(
        self, files: Sequence[tuple[str, ImageFolder, FileImages]], grouped: bool, thumbnails: dict[str, str] | None
    ) -> None:
        """`thumbnails` gains a picture of each image that is shown. It is None if `document.pictures` is off."""
        self._files, self._thumbnails = files, thumbnails
        uses = [each.uses for _, _, each in files]
        self._ends, self._uses = np.cumsum(list(map(len, uses))), np.concatenate(uses)
        refuse_too_many(len(self._uses), files[-1][0])
        self.images = np.concatenate([each.images[each.uses["image"]] for _, _, each in files])
        self.groups = np.unique(self._uses["group"], return_inverse=True)[1] if grouped else np.arange(len(self))

    def __len__(self) -> int:
        return len(self._uses)

    def name(self, index: int) -> str:
        images = self._files[int(np.searchsorted(self._ends, index, "right"))][2]
        return str(images.names[self._uses[index]["image"]])

    def show(self, index: int) -> ShownImage:
        """Names the row, and puts its thumbnail into the results."""
        file, folder, images = self._files[int(np.searchsorted(self._ends, index, "right"))]
        use, sha256 = self._uses[index], self.images["sha256"][index].tobytes().hex()
        image = ShownImage(file, int(use["row"]), images.names[use["image"]], sha256)
        if self._thumbnails is not None and sha256 not in self._thumbnails:
            self._thumbnails[sha256] = base64.b64encode(_thumbnail(_read_again(folder, image))).decode()
        return image

    def show_row(self, file: int, row: int) -> ShownImage:
        """The same for a row, counted from 1, of one of the files."""
        start = int(self._ends[file - 1]) if file else 0
        return self.show(start + int(np.searchsorted(self._uses["row"][start : self._ends[file]], row)))

    def extremes(self) -> dict[str, Extremes]:
        """By measure. A measure that has one value throughout shows no image."""
        if not len(self):
            return {}
        found = {}
        for name, values in zip(IMAGE_MEASURES, self.images["measures"].T, strict=True):
            low, high = int(values.argmin()), int(values.argmax())
            shown = (self.show(low), self.show(high)) if low != high else ()
            found[name] = Extremes(float(values[low]), float(values[high]), shown)
        return found


def _read_again(folder: ImageFolder, image: ShownImage) -> bytes:
    with suppress(Fault):
        content = folder.read(image.name)
        if hashlib.sha256(content).hexdigest() == image.sha256:
            return content
    cause = f"the image {image.name!r} changed during the scan, or a worker sees other content"
    raise DataError(Problem(cause, "Run again once nothing is writing to it.", image.file))


def _thumbnail(content: bytes) -> bytes:
    """A JPEG file of one size, with white margins and none of the image's metadata."""
    from PIL import Image

    _, image = decode(content, _BOX)
    image.thumbnail(_BOX, Image.Resampling.BOX if image.mode == "I" else Image.Resampling.BICUBIC)
    if image.mode == "I":
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    canvas, stream = Image.new("RGB", _BOX, "white"), io.BytesIO()
    canvas.paste(image, ((_BOX[0] - image.width) // 2, (_BOX[1] - image.height) // 2))
    canvas.save(stream, "JPEG", quality=_QUALITY, optimize=True)
    return stream.getvalue()
