"""An image's signature, and the search for each image's nearest one (docs/images.md, "Copies").

A signature is the lowest terms of the cosine transform, which stay as they are when an image is compressed, resized or
made grey. Cropping and burnt-out highlights do move them, so a signature holds those versions of the image too.
Turning or mirroring an image only swaps terms and changes their signs.
Products of signatures are whole numbers below 2²⁴, which float32 holds exactly, so every processor finds the same.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Positions

SIDE = 32  # of the small grey picture
_TERMS = 10  # along each side
_CROPS = (0.0, 0.025, 0.05)  # of each side
_BURNT_OUT = 65535 * 4 // 5  # what becomes white in an image that is a quarter brighter

_DOWN, _ACROSS = np.indices((_TERMS, _TERMS)).reshape(2, -1)
_ORDER = np.argsort((_DOWN + _ACROSS) % 2, kind="stable")[1:]  # without the mean
_WEIGHTS = np.sqrt(_DOWN**2 + _ACROSS**2)[_ORDER]  # the terms of a natural scene fall with their frequency
_MIRRORED = (1 - 2 * (_ACROSS % 2))[_ORDER].astype(np.float32)  # each term's sign in the mirrored image
_TRANSPOSED = np.argsort(_ORDER)[(_ACROSS * _TERMS + _DOWN)[_ORDER] - 1]  # its place once rows become columns
_EVEN = _TERMS**2 // 2 - 1  # so many terms come first, and a half turn changes the sign of the others

SIGNATURE_SHAPE = (len(_CROPS) + 2, len(_ORDER))
"""Versions by terms. The first version is the picture as it is."""


def _cosines(crop: float) -> NDArray[np.int64]:
    """Each cosine's integral over the part of each pixel that the crop leaves, as a whole number."""
    edges = np.clip((np.arange(SIDE + 1) / SIDE - crop) / (1 - 2 * crop), 0, 1)
    integrals = edges * np.sinc(np.outer(np.arange(_TERMS), edges))
    return np.asarray(np.rint(2**18 * np.diff(integrals)), np.int64)


_COSINES = np.stack([_cosines(crop) for crop in (*_CROPS, 0.0, 0.0)])


def signature(small: NDArray[np.int64], other: NDArray[np.int64] | None = None) -> NDArray[np.int8]:
    """Of a square grey picture with 65,535 for white. All zero for a blank one.

    `other` is a second way to see an image that has bars or transparency.
    """
    last = np.zeros_like(small) if other is None else other
    versions = np.stack([*(small for _ in _CROPS), np.minimum(small, _BURNT_OUT), last])
    versions -= versions.sum(axis=(1, 2), keepdims=True) // small.size
    terms = (_COSINES @ versions @ _COSINES.transpose(0, 2, 1)).reshape(len(versions), -1)[:, _ORDER] * _WEIGHTS
    largest = np.maximum(np.abs(terms).max(axis=1, keepdims=True), 1)
    return np.asarray(np.rint(terms * (127 / largest)), np.int8)


Signatures = NDArray[np.int8]
"""By image, version and term."""
Distances = NDArray[np.float32]

_ALL_PAIRS = 1280  # images; up to here, all pairs are compared
_BATCH = 160  # images that are compared with each other
_ROUNDS = 16
_SEED = 0


@dataclass(frozen=True)
class Nearest:
    image: Positions
    distance: Distances  # infinite where there is no other group


def distances(signatures: Signatures) -> Distances:
    """Between every two: 1 less the highest cosine of one with any version of the other, whichever way it lies."""
    versions = signatures.transpose(1, 0, 2).astype(np.float32, order="C")
    plain, lengths = versions[0], _lengths(versions)
    best = np.zeros((len(plain), len(plain)), np.float32)
    mirrored = plain * _MIRRORED
    ways = [way.T.copy() for way in (plain, mirrored, plain[:, _TRANSPOSED], mirrored[:, _TRANSPOSED])]
    for version, length in zip(versions, lengths, strict=True):
        rows = np.flatnonzero(version.any(axis=1))
        even, odd = version[rows, :_EVEN], version[rows, _EVEN:]
        highest = np.zeros((len(rows), len(plain)), np.float32)
        for way in ways:
            products = np.abs(odd @ way[_EVEN:])  # the better of this way and its half turn
            products += even @ way[:_EVEN]
            np.maximum(highest, products, out=highest)
        best[rows] = np.maximum(best[rows], highest / length[rows, np.newaxis])
    best /= lengths[0]
    return np.asarray(np.maximum(1 - np.maximum(best, best.T), 0), np.float32)


def _lengths(terms: NDArray[np.float32]) -> NDArray[np.float32]:
    """1 for a blank image, which is then far from every other."""
    return np.asarray(np.sqrt(np.maximum(np.einsum("...i,...i->...", terms, terms), 1)), np.float32)


def nearest_in_other_group(signatures: Signatures, groups: Positions) -> Nearest:
    nearest = Nearest(np.arange(len(groups)), np.full(len(groups), np.inf, np.float32))
    for batch in _batches(signatures):
        same_group = groups[batch, np.newaxis] == groups[batch]
        if not same_group.all():
            apart = np.where(same_group, np.inf, distances(signatures[batch]))
            closer = apart.min(axis=1) < nearest.distance[batch]
            nearest.image[batch[closer]] = batch[apart[closer].argmin(axis=1)]
            nearest.distance[batch[closer]] = apart[closer].min(axis=1)
    return nearest


def _batches(signatures: Signatures) -> Iterator[Positions]:
    """In each round, the images are halved along random directions until they are few. Close ones rarely part."""
    if len(signatures) <= _ALL_PAIRS:
        yield np.arange(len(signatures))
        return
    terms = signatures[:, 0].astype(np.float32)
    np.abs(terms, out=terms, where=(_DOWN % 2 + _ACROSS % 2)[_ORDER] > 0)
    one_of_each_pair = np.flatnonzero((_DOWN <= _ACROSS)[_ORDER])
    terms = terms[:, one_of_each_pair] + terms[:, _TRANSPOSED[one_of_each_pair]]  # equal whichever way an image lies
    lengths, random = _lengths(terms), np.random.default_rng(_SEED)
    pending = [np.arange(len(terms)) for _ in range(_ROUNDS)]
    while pending:
        images = pending.pop()
        if len(images) <= _BATCH:
            yield np.sort(images)
        else:
            direction = random.integers(-8, 9, terms.shape[1]).astype(np.float32)
            pending += np.array_split(images[np.argsort(terms[images] @ direction / lengths[images], kind="stable")], 2)
