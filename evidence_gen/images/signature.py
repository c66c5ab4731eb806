"""An image's layout of light and dark, by which copies are found (docs/images.md, "Copies").

It is the lowest terms of the cosine transform, which stay as they are when an image is compressed, resized or made
grey. Cropping and burnt-out highlights do move them, so a signature holds those versions of the image too.
"""

import numpy as np
from numpy.typing import NDArray

SIDE = 32  # of the small grey picture
_TERMS = 10  # along each side
_CROPS = (0.0, 0.025, 0.05)  # of each side
_BURNT_OUT = 65535 * 4 // 5  # what becomes white in an image that is a quarter brighter

_DOWN, _ACROSS = np.indices((_TERMS, _TERMS)).reshape(2, -1)
_ORDER = np.argsort(_ACROSS % 2, kind="stable")[1:]  # without the mean
_WEIGHTS = np.sqrt(_DOWN**2 + _ACROSS**2)[_ORDER]  # the terms of a natural scene fall with their frequency

SIGNATURE_SHAPE = (len(_CROPS) + 1, len(_ORDER))
"""Versions by terms. The first version is the image as it is."""
SYMMETRIC = _TERMS**2 // 2 - 1
"""So many terms come first, and are those of the mirrored image too. Mirroring changes the sign of the others."""


def _cosines(crop: float) -> NDArray[np.int64]:
    """Each cosine's integral over the part of each pixel that the crop leaves, as a whole number."""
    edges = np.clip((np.arange(SIDE + 1) / SIDE - crop) / (1 - 2 * crop), 0, 1)
    integrals = edges * np.sinc(np.outer(np.arange(_TERMS), edges))
    return np.asarray(np.rint(2**18 * np.diff(integrals)), np.int64)


_COSINES = np.stack([_cosines(crop) for crop in (*_CROPS, 0.0)])


def signature(small: NDArray[np.int64]) -> NDArray[np.int8]:
    """Of a square grey picture with 65,535 for white. All zero for a blank one."""
    versions = np.stack([*(small for _ in _CROPS), np.minimum(small, _BURNT_OUT)])
    versions -= versions.sum(axis=(1, 2), keepdims=True) // small.size
    terms = (_COSINES @ versions @ _COSINES.transpose(0, 2, 1)).reshape(len(versions), -1)[:, _ORDER] * _WEIGHTS
    largest = np.maximum(np.abs(terms).max(axis=1, keepdims=True), 1)
    return np.asarray(np.rint(terms * (127 / largest)), np.int8)
