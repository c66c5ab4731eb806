"""Finds the picture within a letterboxed image, since the bars would hide a copy and make different pictures alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SAMPLED = 64  # pixels along each line
_FLAT = 2 / 255  # how far a bar's pixels lie from its colour on average, as a share of white
_STEP = 5 / 255  # the least step from a bar to the picture
_RINGING = 8  # lines of a bar that JPEG's blocks can disturb


def within_bars(pixels: NDArray[Any], white: int) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the picture."""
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
