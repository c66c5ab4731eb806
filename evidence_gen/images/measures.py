"""One image to its hash, its measures, its descriptor and its signature (docs/images.md).

Sums are of whole numbers, so that every processor gives the same values.
"""

from __future__ import annotations

import hashlib
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evidence_gen.images.files import decode
from evidence_gen.images.search import SIDE, SIGNATURE_SHAPE, signature
from evidence_gen.project.model import IMAGE_MEASURES

if TYPE_CHECKING:
    from PIL.Image import Image

_SAMPLED = 64  # pixels along each side, for colour and bars
_CELLS = 4  # along each side, in the descriptor
_THIN_BORDER = 0.08  # of the pixels
_FLAT = 2 / 255  # how far a bar's pixels lie from its colour on average, as a share of white
_STEP = 5 / 255  # the least step from a bar to the picture
_RINGING = 8  # lines of a bar that JPEG's blocks can disturb
_STRIP_PIXELS = 2**16  # so few that a strip's sums of squares are exact as floats

DESCRIPTOR_SIZE = 4 + 4 * _CELLS**2
RECORD = np.dtype(
    [
        ("sha256", "u1", (32,)),
        ("measures", "<f8", (len(IMAGE_MEASURES),)),
        ("signature", "i1", SIGNATURE_SHAPE),
        ("descriptor", "<f4", (DESCRIPTOR_SIZE,)),
    ]
)


def measure(content: bytes) -> NDArray[np.void]:
    """One `RECORD`. Raises `Fault`."""
    image, shown = decode(content)
    grey = image.convert("L") if image.mode == "RGB" else image
    white = 65535 if image.mode == "I" else 255
    colours, small = _sampled_colours(image), _small(grey, white)
    pixels = np.asarray(grey)
    tones = (*_tones(pixels, white), _saturation(colours))
    cells = _cell_means(colours).ravel() / white
    descriptor = np.concatenate([tones, cells, _edges(small)])
    if shown is image:
        terms = _signature(grey, pixels, small, white)
    else:
        seen = shown.convert("L")
        picture = _small(seen.crop(_within_bars(np.asarray(seen), white)), white)
        # In one flat colour, the alpha channel alone draws the picture, and either of its ends may stand for light.
        terms = signature(picture, small if np.ptp(small) else 65535 - picture)
    digest = np.frombuffer(hashlib.sha256(content).digest(), np.uint8)
    return np.array((digest, (*tones, *image.size), terms, descriptor), RECORD)


def _signature(grey: Image, pixels: NDArray[Any], whole: NDArray[np.int64], white: int) -> NDArray[np.int8]:
    """Thin borders come and go when an image is compressed or cropped, so the whole image then counts first."""
    box = _within_bars(pixels, white)
    if box == (0, 0, *grey.size):
        return signature(whole)
    picture = grey.crop(box)
    inner, is_thin = _small(picture, white), picture.width * picture.height > (1 - _THIN_BORDER) * pixels.size
    return signature(whole, inner) if is_thin else signature(inner, whole)


def _tones(pixels: NDArray[Any], white: int) -> tuple[float, float, float]:
    """Brightness, contrast and sharpness. Strips keep a large image's arrays small."""
    height, width = pixels.shape
    total = squares = curvature = 0
    step = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, step):
        strip: NDArray[Any] = pixels[top : top + step + 2].astype(np.int16 if white == 255 else np.int32)
        laplacian = strip[:-2, 1:-1] + strip[2:, 1:-1] + strip[1:-1, :-2] + strip[1:-1, 2:] - 4 * strip[1:-1, 1:-1]
        own, curved = strip[:step].astype(np.float64), laplacian.astype(np.float64)
        total += int(own.sum())
        squares += int(np.vecdot(own, own).sum())
        curvature += int(np.vecdot(curved, curved).sum())
    count, inner = pixels.size, max(width - 2, 1) * max(height - 2, 1)
    contrast = math.sqrt(count * squares - total * total) / count
    return total / count / white, contrast / white, math.sqrt(curvature / inner) / white


def _sampled_colours(image: Image) -> NDArray[np.int64]:
    """By channel, row and column."""
    from PIL.Image import Resampling

    pixels = np.asarray(image.resize((_SAMPLED, _SAMPLED), Resampling.NEAREST))
    channels = pixels.transpose(2, 0, 1) if image.mode == "RGB" else np.broadcast_to(pixels, (3, *pixels.shape))
    return channels.astype(np.int64, order="C")


def _saturation(colours: NDArray[np.int64]) -> float:
    highest = colours.max(axis=0)
    shares = ((highest - colours.min(axis=0)) << 24) // np.maximum(highest, 1)
    return float(shares.sum() / shares.size / 2**24)


def _small(grey: Image, white: int) -> NDArray[np.int64]:
    """The grey picture as a square of 32 pixels, with 65,535 for white."""
    from PIL.Image import Resampling

    factors = max(grey.width // (2 * SIDE), 1), max(grey.height // (2 * SIDE), 1)
    whole = (0, 0, grey.width / factors[0], grey.height / factors[1])
    small = grey.reduce(factors).convert("F").resize((SIDE, SIDE), Resampling.BILINEAR, whole)
    return np.asarray(np.rint(np.asarray(small) * (65535 // white)), np.int64)


def _cell_means(planes: NDArray[np.int64]) -> NDArray[np.float64]:
    side = planes.shape[-1] // _CELLS
    return np.asarray(planes.reshape(-1, _CELLS, side, _CELLS, side).sum(axis=(2, 4)) / side**2)


def _edges(small: NDArray[np.int64]) -> NDArray[np.float64]:
    """The mean step between neighbouring pixels, in each cell."""
    steps = np.zeros_like(small)
    steps[1:] += np.abs(small[1:] - small[:-1])
    steps[:, 1:] += np.abs(small[:, 1:] - small[:, :-1])
    return _cell_means(steps).ravel() / 65535


def _within_bars(pixels: NDArray[Any], white: int) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of a letterboxed picture. Bars would hide a copy, and make others alike."""
    top, bottom = _between_bars(pixels, white)
    left, right = _between_bars(pixels[top:bottom].T, white)
    return left, top, right, bottom


def _between_bars(lines: NDArray[Any], white: int) -> tuple[int, int]:
    """Padding goes to both ends or only to the last, so a clear sky above the horizon is no bar."""
    lines = lines[:, :: max(lines.shape[1] // _SAMPLED, 1)]
    colour = float(lines[-1].mean())
    if np.abs(lines[-1] - colour).mean() > _FLAT * white:
        return 0, len(lines)
    apart = np.abs(lines - colour) / white
    (first, first_is_sharp), (last, last_is_sharp) = _flat_band(apart), _flat_band(apart[::-1])
    # A black bar merges with a night sky. It is then as wide as the bar opposite.
    matching = min(first, last) if first_is_sharp or last_is_sharp else 0
    start, stop = first if first_is_sharp else matching, len(lines) - (last if last_is_sharp else matching)
    return (start, stop) if stop - start > _RINGING else (0, len(lines))


def _flat_band(apart: NDArray[np.float64]) -> tuple[int, bool]:
    """How many of the first lines have the bar's colour, and whether they end in a straight edge."""
    flat = int((apart.mean(axis=1) > _FLAT).argmax())
    if not flat:
        return 0, False
    steps = np.diff(np.median(apart[flat - 1 : flat + _RINGING + 1], axis=1))
    return (flat + int(steps.argmax()), True) if steps.max() > _STEP else (flat, False)
