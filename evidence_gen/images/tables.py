"""The images of all files of one table, by row."""

from collections.abc import Sequence

import numpy as np

from evidence_gen.images import Extremes, ShownImage
from evidence_gen.images.rows import FileImages, refuse_too_many
from evidence_gen.images.thumbnails import Thumbnails
from evidence_gen.project.model import IMAGE_MEASURES
from evidence_gen.scan.file_scan import Job


class TableImages:
    """An index counts the rows that `where` kept, from 0 and through all files."""

    def __init__(self, files: Sequence[tuple[Job, FileImages]], thumbnails: Thumbnails) -> None:
        self._jobs, self._names = [job for job, _ in files], [each.names for _, each in files]
        self._thumbnails = thumbnails
        uses = [each.uses() for _, each in files]
        self._ends, self._uses = np.cumsum(list(map(len, uses))), np.concatenate(uses)
        refuse_too_many(len(self._uses), self._jobs[-1].source.name)
        images = (each.images()[used["image"]] for (_, each), used in zip(files, uses, strict=True))
        self.images = np.concatenate(list(images))  # `sha256`, `measures` and `signature`
        self.grouped = bool(self._jobs[0].table.group)
        self.groups = np.unique(self._uses["group"], return_inverse=True)[1] if self.grouped else np.arange(len(self))

    def __len__(self) -> int:
        return len(self._uses)

    def show(self, index: int) -> ShownImage:
        """Names the row, and puts its thumbnail into the results."""
        file, use = int(np.searchsorted(self._ends, index, "right")), self._uses[index]
        name, sha256 = self._names[file][use["image"]], self.images["sha256"][index].tobytes().hex()
        return self._thumbnails.show(self._jobs[file], int(use["row"]), name, sha256)

    def show_row(self, file: int, row: int) -> ShownImage:
        """The same for a row, counted from 1, of one of the files."""
        start = int(self._ends[file - 1]) if file else 0
        return self.show(start + int(np.searchsorted(self._uses["row"][start : self._ends[file]], row)))

    def extremes(self) -> dict[str, Extremes]:
        """By measure. A measure that has one value throughout shows no image."""
        found = {}
        for name, values in zip(IMAGE_MEASURES, self.images["measures"].T, strict=True) if len(self) else ():
            low, high = int(values.argmin()), int(values.argmax())
            shown = (self.show(low), self.show(high)) if low != high else ()
            found[name] = Extremes(float(values[low]), float(values[high]), shown)
        return found
