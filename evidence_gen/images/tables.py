"""The images of a block, a file and a table. Each is read once, and thumbnails let a dossier be rendered without it."""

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
from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.data.base import Fault, OrderedMap, shown
from evidence_gen.errors import DataError, Problem
from evidence_gen.expressions.evaluation import Texts
from evidence_gen.images import Extremes, ShownImage
from evidence_gen.images.files import ImageFolder, decode
from evidence_gen.images.measures import RECORD, measure
from evidence_gen.project.model import IMAGE_MEASURES, Images

_BOX = (144, 108)
_QUALITY = 70
_KEPT = ["sha256", "measures", "signature"]
_IMAGE = np.dtype([(name, RECORD[name]) for name in _KEPT])
_USE = np.dtype([("image", "<i8"), ("row", "<i8"), ("group", "<u8")])


class ImageError(DataError):
    """A bad image, with its row in the block. `located` turns that into the row in the file."""

    row: int = 0

    @classmethod
    def at(cls, row: int, cause: str, remedy: str) -> "ImageError":
        error = cls(Problem(cause, remedy))
        error.row = row
        return error

    def located(self, file: str, rows_before: int) -> DataError:
        problem = self.problems[0]
        return DataError(Problem(f"row {rows_before + self.row + 1:,}: {problem.cause}", problem.remedy, file))


@dataclass(frozen=True)
class BlockImages:
    """Row i has the image `names[codes[i]]`. The names include those that only `where` had read."""

    names: Sequence[str]
    records: NDArray[np.void]  # a `RECORD` for each name
    codes: NDArray[np.intp]

    @property
    def descriptors(self) -> NDArray[np.float32]:
        """`DESCRIPTOR_SIZE` numbers for each row: four measures, then colours and edges on a grid of 4 × 4."""
        return np.asarray(self.records["descriptor"][self.codes], np.float32)

    def column(self, name: str) -> Floats:
        """One of `IMAGE_MEASURES`. It is missing for a row that names no image."""
        return np.append(self.records["measures"][:, IMAGE_MEASURES.index(name)], np.nan)[self.codes]


class ImageReader:
    """Reads the images of one block. An image that `where` needed is not read again for the rows that it keeps."""

    def __init__(self, folder: ImageFolder, run: OrderedMap) -> None:
        self._folder, self._run = folder, run
        self._places: dict[str, int] = {}
        self._records = np.zeros(0, RECORD)

    def read(self, images: Images, parts: Sequence[Texts]) -> BlockImages:
        """`parts` has the cells of `images.columns`. Raises `ImageError` for the first row whose image is bad."""
        rows = zip(*(np.array([*part.names, None], object)[part.codes] for part in parts), strict=True)
        names = ["" if None in cells else images.name_from(cells) for cells in rows]
        first_rows: dict[str, int] = {}
        for row, name in enumerate(names):
            if name and name not in self._places:
                first_rows.setdefault(name, row)
        if first_rows:
            measured = np.fromiter(self._run(self._measure, first_rows.items()), RECORD, len(first_rows))
            self._records = np.concatenate([self._records, measured]) if self._places else measured
            self._places |= {name: place for place, name in enumerate(first_rows, len(self._places))}
        places = np.array([self._places.get(name, -1) for name in names], np.intp)
        return BlockImages(list(self._places), self._records, places)

    def _measure(self, named: tuple[str, int]) -> NDArray[np.void]:
        name, row = named
        try:
            return measure(self._folder.read(name))
        except Fault as fault:
            shortened = name if len(name) <= 60 else "…" + name[-59:]
            raise ImageError.at(row, f"the image {shown(shortened)} {fault.cause}", fault.remedy) from None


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
