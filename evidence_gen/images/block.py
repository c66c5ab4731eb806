"""The images of a block's rows, each read once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Floats
from evidence_gen.data.base import Fault, OrderedMap, shown
from evidence_gen.errors import DataError, Problem
from evidence_gen.expressions.evaluation import Texts
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.measures import RECORD, measure
from evidence_gen.project.model import IMAGE_MEASURES, Images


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
