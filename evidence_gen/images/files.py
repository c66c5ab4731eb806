"""Image files: where a row's cell points, and strict decoding."""

from __future__ import annotations

import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np

from evidence_gen import limits
from evidence_gen.data.base import Fault
from evidence_gen.data.places import file_in
from evidence_gen.data.sources import Source
from evidence_gen.project.model import Images
from evidence_gen.project.paths import scheme_of

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("JPEG", "PNG", "TIFF")
_LOCK = threading.Lock()
_SETTINGS_BEFORE: list[bool] = []
# libjpeg's warnings of lost data. Many cameras leave a few bytes between the parts of a sound file.
_DAMAGE = re.compile(r"Corrupt JPEG data: (?!\d\d? extraneous bytes)")
_BITS_PER_SAMPLE, _PHOTOMETRIC, _WHITE_IS_ZERO = 258, 262, 0  # TIFF 6.0
_RESTORE = "Restore the file, or leave the row out with `where`."


@dataclass(frozen=True)
class ImageFolder:
    """Where the images of one data file are."""

    location: str  # a path from `base`, or an address
    base: Path

    @classmethod
    def of(cls, images: Images, source: Source, project_folder: Path) -> ImageFolder:
        if images.folder is not None or source.in_memory:
            return cls(images.folder or ".", project_folder)
        if source.path:
            return cls(".", source.path.parent)
        return cls(source.name.rpartition("/")[0], project_folder)

    def read(self, name: str) -> bytes:
        """Raises `Fault`. A name outside the folder is refused, since the dossier could then show any local picture."""
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or PureWindowsPath(name).drive or scheme_of(name):
            raise Fault("lies outside the images' folder", "Name it from `images.folder` on, with no `..`.")
        try:
            file = file_in(self.location, path, self.base)
            if file.size_when_found() > limits.IMAGE_BYTES:
                raise Fault(f"is larger than {limits.IMAGE_BYTES // 2**20} MiB", "Store it compressed, or reduce it.")
            with file.open() as stream:
                return stream.read()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            remedy = "Check `images.folder`, which is relative to the project file, or leave the row out with `where`."
            raise Fault("does not exist", remedy) from None
        except OSError as error:
            remedy = "Check its permissions, and that `images` names files."
            raise Fault(f"cannot be read: {error.strerror}", remedy) from None


def decode(content: bytes, enough: tuple[int, int] | None = None) -> tuple[Image, Image]:
    """The first frame as stored, and as it shows with its transparency. Raises `Fault`.

    Both are in mode L, RGB or, for 16-bit grey, I. A JPEG file that was already checked is decoded at a reduced size,
    if that is still `enough`.
    """
    from PIL import Image, UnidentifiedImageError

    too_large = Fault(f"has more than {limits.IMAGE_PIXELS:,} pixels", "Reduce it, or cut it into tiles.")
    try:
        with _strictly():
            image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise too_large
            if image.format in ("JPEG", "MPO") and not enough:
                image = _checked_jpeg(content, image)
            image.draft(None, enough)
            image.load()
            shown = _on_backdrop(image)
            stored = _in_plain_mode(image)
            return stored, shown or stored
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except UnidentifiedImageError:
        raise Fault("is not a JPEG, PNG or TIFF image that can be read", _RESTORE) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, OverflowError):
        raise Fault("is cut short or damaged", _RESTORE) from None


def _checked_jpeg(content: bytes, opened: Image) -> Image:
    """Pillow hides libjpeg's warnings, and fills in what is lost with grey. It reads only what simplejpeg cannot."""
    import simplejpeg
    from PIL import Image

    try:
        pixels = simplejpeg.decode_jpeg(content, "GRAY" if opened.mode == "L" else opened.mode, strict=True)
    except ValueError as error:
        if _DAMAGE.search(str(error)):
            raise
        return opened
    if opened.mode == "CMYK":  # Pillow knows how Adobe stores its inks
        return opened
    return Image.fromarray(pixels[:, :, 0] if opened.mode == "L" else pixels)


def _on_backdrop(image: Image) -> Image | None:
    """A transparent image on white, or on black if white shows nothing. None for an opaque one."""
    from PIL import Image

    if not image.has_transparency_data or image.mode.startswith("I"):
        return None
    layer = image.convert("RGBA")
    if layer.getchannel("A").getextrema() == (255, 255):
        return None
    for colour in ("white", "black"):
        shown = Image.new("RGB", image.size, colour)
        shown.paste(layer, mask=layer)
        if not shown.getcolors(maxcolors=1):
            return shown
    return None


def _in_plain_mode(image: Image) -> Image:
    if image.mode in ("I", "F"):
        raise Fault("has signed or 32-bit pixels, so its white is not known", "Store it with 8 or 16 unsigned bits.")
    if image.mode.startswith("I;16"):
        return _at_full_scale(image)
    image.info.pop("transparency", None)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _at_full_scale(image: Image) -> Image:
    """With 65,535 for white. Above 8 bits, Pillow leaves a TIFF file's numbers as they are stored."""
    from PIL import Image

    tags = getattr(image, "tag_v2", {})
    highest = 2 ** tags.get(_BITS_PER_SAMPLE, (16,))[0] - 1
    pixels = np.asarray(image).astype(np.int32)
    if highest < 65535:
        pixels = (pixels * 65535 + highest // 2) // highest
    return Image.fromarray(65535 - pixels if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else pixels)


@contextmanager
def _strictly() -> Iterator[None]:
    """WeasyPrint tells Pillow, for the whole process, to pad a cut image. This undoes that while any thread decodes."""
    from PIL import ImageFile

    with _LOCK:
        _SETTINGS_BEFORE.append(ImageFile.LOAD_TRUNCATED_IMAGES)
        ImageFile.LOAD_TRUNCATED_IMAGES = False
    try:
        yield
    finally:
        with _LOCK:
            ImageFile.LOAD_TRUNCATED_IMAGES = _SETTINGS_BEFORE.pop()  # the last thread to finish restores the first
