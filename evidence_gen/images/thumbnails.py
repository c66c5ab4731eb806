"""The small pictures that `results.json` keeps, so that the dossier can be rendered without the data."""

import base64
import hashlib
import io

import numpy as np

from evidence_gen.data.base import Fault
from evidence_gen.errors import DataError, Problem
from evidence_gen.images import ShownImage
from evidence_gen.images.files import decode
from evidence_gen.scan.file_scan import Job

_BOX = (144, 108)
_QUALITY = 70


class Thumbnails:
    """Every picture in an output comes from here, so `document.pictures` is obeyed in this one place."""

    def __init__(self) -> None:
        self.by_hash: dict[str, str] = {}

    def show(self, job: Job, row: int, name: str, sha256: str) -> ShownImage:
        """Reads the image of one row of the job's file again."""
        if job.project.document.pictures and sha256 not in self.by_hash:
            self.by_hash[sha256] = base64.b64encode(_thumbnail(_read_again(job, name, sha256))).decode()
        return ShownImage(job.source.name, row, name, sha256)


def _read_again(job: Job, name: str, sha256: str) -> bytes:
    try:
        content = job.image_folder.read(name)
    except Fault:
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        cause = f"the image {name!r} changed during the scan, or a worker sees other content"
        raise DataError(Problem(cause, "Run again once nothing is writing to it.", job.source.name))
    return content


def _thumbnail(content: bytes) -> bytes:
    """A JPEG file of one size, with white margins and none of the image's metadata."""
    from PIL import Image

    image = decode(content, _BOX)
    image.thumbnail(_BOX, Image.Resampling.BOX if image.mode == "I" else Image.Resampling.BICUBIC)
    if image.mode == "I":
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    canvas, stream = Image.new("RGB", _BOX, "white"), io.BytesIO()
    canvas.paste(image, ((_BOX[0] - image.width) // 2, (_BOX[1] - image.height) // 2))
    canvas.save(stream, "JPEG", quality=_QUALITY, optimize=True)
    return stream.getvalue()
