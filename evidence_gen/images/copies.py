"""Copies among images, by a limit that each table's own different groups set (docs/images.md, "Copies")."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.common.arrays import Flags, Positions
from evidence_gen.images import DISGUISED, RECOMPRESSED, ImageCopies, ImagePair
from evidence_gen.images.search import Nearest, Signatures, distances, nearest_in_other_group
from evidence_gen.images.tables import TableImages

_WIDEST = 0.1  # beyond this, unrelated photographs begin to meet
_NARROWEST = 1e-6  # equal signatures are this far apart after rounding
_CHANCE = 0.01  # pairs within the limit, among all that are compared
_SAMPLE = 768  # images
_RANK = 8  # of the neighbour that shows how alike the images are; nearer ones may be copies
_CAUTION = 0.75  # lowers the exponent and so the limit, since close images differ in fewer ways than distant ones
_MARGIN = 10  # a copy lies this many times closer than a table's own groups do, or two tables usually do
_EXAMPLES = 9


@dataclass(frozen=True)
class _Likeness:
    """A share `share` of a table's pairs lies within `distance`, and closer pairs thin out by a power law."""

    distance: float
    share: float
    exponent: float

    @classmethod
    def of(cls, signatures: Signatures, groups: Positions) -> "_Likeness | None":
        """None for too few images. Where groups are few, single images stand in for them."""
        by_group = np.argsort(groups, kind="stable")
        by_group = by_group[signatures[by_group, 0].any(axis=1)]
        if len(by_group) <= 2 * _RANK:
            return None
        size = min(_SAMPLE, len(by_group))
        sample = by_group[np.arange(size) * len(by_group) // size]
        _, starts = np.unique(groups[sample], return_index=True)
        apart = distances(signatures[sample])
        if len(starts) > 2 * _RANK:
            apart = np.minimum.reduceat(apart, starts, axis=1)
        near, far = np.maximum(np.sort(apart, axis=1)[:, [_RANK, 2 * _RANK]], _NARROWEST).T  # rank 0 is its own
        growth = max(float(np.median(far / near)), 1.01)
        caution = _CAUTION * math.sqrt(1 - 2 * _RANK / apart.shape[1])  # among few, the distances soon stop growing
        return cls(float(np.sort(near)[size // 20]), _RANK / size, caution / math.log2(growth))

    def limit(self, pairs: float) -> float:
        """The distance within which chance brings only `_CHANCE` of a pair, if so many pairs are compared."""
        factor = math.pow(_CHANCE / (self.share * max(pairs, 1)), 1 / self.exponent)
        return min(max(self.distance * factor, _NARROWEST), _WIDEST)


class ImageComparer:
    """One table's images, to compare with each other and with another table's."""

    def __init__(self, table: TableImages) -> None:
        self._table = table
        self._signatures, self._hashes = table.images["signature"], table.images["sha256"]

    @cached_property
    def _likeness(self) -> _Likeness | None:
        _, distinct = np.unique(_hash_words(self._hashes), return_index=True)
        distinct.sort()
        return _Likeness.of(self._signatures[distinct], self._table.groups[distinct])

    @cached_property
    def _own(self) -> tuple[Nearest, Flags]:
        return _matches(self._signatures, self._hashes, self._table.groups)

    @cached_property
    def _own_limit(self) -> float:
        limit = self._likeness.limit(len(self._table) ** 2 / 2) if self._likeness else RECOMPRESSED
        few_groups = self._table.groups.max(initial=0) < 2 * _RANK  # the limit then comes from neighbouring frames
        return _rounded(max(limit, RECOMPRESSED) if few_groups else limit)

    @cached_property
    def _closest_approach(self) -> float:
        """The least distance between two of the table's groups, leaving out repeats. Infinite for a single group."""
        apart = self._own[0].distance
        return float(apart[apart > self._own_limit].min(initial=np.inf))

    def repeats(self) -> ImageCopies:
        """Each image is paired with its nearest, and a pair counts once. So three copies are two repeats."""
        nearest, identical = self._own
        index = np.arange(len(self._table))
        counted_already = (nearest.image[nearest.image] == index) & (index < nearest.image)
        found = np.flatnonzero((nearest.distance <= self._own_limit) & ~counted_already)
        examples = self._examples(found, nearest, self)
        named = self._named(found, nearest, self)
        return ImageCopies(len(index), len(found), int(identical[found].sum()), self._own_limit, examples, named=named)

    def copies_in(self, other: "ImageComparer") -> ImageCopies:
        """This table's images that have a copy in the other."""
        size, both = len(self._table), (self, other)
        signatures = np.concatenate([each._signatures for each in both])
        hashes = np.concatenate([each._hashes for each in both])
        nearest, identical = _matches(signatures, hashes, (np.arange(len(hashes)) >= size).astype(np.intp))
        limits = [each._likeness.limit(size * len(other._table)) for each in both if each._likeness]
        closest_approach = min(each._closest_approach for each in both)
        beyond_chance = min(limits, default=0)
        limit = _rounded(max(beyond_chance, min(closest_approach / _MARGIN, DISGUISED)))
        apart = nearest.distance[:size]
        found = np.flatnonzero(apart <= limit)
        unusual = np.clip(np.median(nearest.distance) / _MARGIN, RECOMPRESSED, DISGUISED)
        undecided = np.flatnonzero((apart > limit) & (apart <= unusual))
        in_other = Nearest(nearest.image - size, apart)
        examples = self._examples(found if len(found) else undecided, in_other, other)
        named = self._named(np.append(found, undecided), in_other, other)
        too_close, near_repeats = int((apart < beyond_chance).sum()), self._near_repeats() + other._near_repeats()
        equal = int(identical[:size].sum())
        return ImageCopies(size, len(found), equal, limit, examples, len(undecided), too_close, near_repeats, named)

    def _named(self, found: Positions, nearest: Nearest, other: "ImageComparer") -> tuple[tuple[str, str, float], ...]:
        return tuple(
            (self._table.name(at), other._table.name(nearest.image[at]), round(float(nearest.distance[at]), 6))
            for at in found[: limits.LEAKS]
        )

    def _near_repeats(self) -> int:
        nearest, identical = self._own
        return int(((nearest.distance <= self._own_limit) & ~identical).sum())

    def _examples(self, found: Positions, nearest: Nearest, other: "ImageComparer") -> tuple[ImagePair, ...]:
        """From the closest pair to the farthest, so that a reader sees the doubtful ones too."""
        ordered = found[np.argsort(nearest.distance[found], kind="stable")]
        spread = [ordered[round(at)] for at in np.linspace(0, len(found) - 1, min(len(found), _EXAMPLES))]
        return tuple(
            ImagePair(self._table.show(at), other._table.show(nearest.image[at]), round(float(nearest.distance[at]), 6))
            for at in spread
        )


def _hash_words(hashes: NDArray[np.uint8]) -> NDArray[np.void]:
    return np.ascontiguousarray(hashes).view("V32").ravel()


def _matches(signatures: Signatures, hashes: NDArray[np.uint8], groups: Positions) -> tuple[Nearest, Flags]:
    """Each image's nearest in another group, and whether that has the same bytes. No such pair is ever missed."""
    nearest = nearest_in_other_group(signatures, groups)
    _, first, content = np.unique(_hash_words(hashes), return_index=True, return_inverse=True)
    elsewhere = np.flatnonzero(groups != groups[first[content]])
    partner = np.full(len(first), -1)
    shared, at = np.unique(content[elsewhere], return_index=True)
    partner[shared] = elsewhere[at]
    twins = partner[content]
    twins[elsewhere] = first[content[elsewhere]]
    identical = twins >= 0
    nearest.image[identical], nearest.distance[identical] = twins[identical], 0
    return nearest, identical


def _rounded(limit: float) -> float:
    """Two digits, so that the limit which the dossier prints is the one that was applied."""
    return float(f"{limit:.2g}")
