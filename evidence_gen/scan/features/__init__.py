"""Samples of feature vectors, and the discriminator. This module holds its counts, which `results.json` keeps."""

from dataclasses import dataclass
from typing import ClassVar

from evidence_gen.common.arrays import Counts
from evidence_gen.images import ImageCopies, ShownImage
from evidence_gen.stats.accuracy import Coverage, Pairs, Trial


@dataclass(frozen=True)
class FeatureSide:
    """The feature vectors of one table's rows inside the ODD."""

    rows: int
    missing: int
    length: int
    sampled: int
    draws: int  # among the sampled rows
    draw_squares: int  # the sum of their squared sizes
    beside_nearest: int = 0  # draws whose nearest draw stands next to them in the files

    @property
    def effective_draws(self) -> float:
        return self.sampled**2 / max(self.draw_squares, 1)


@dataclass(frozen=True)
class Projection:
    """Some draws on the first two principal components: across, up, across, up and so on, from 0 to `STEPS`."""

    STEPS: ClassVar[int] = 400
    percents: tuple[int, int]  # of the variance
    dataset: Counts
    covered: Counts  # of the reference
    uncovered: Counts


@dataclass(frozen=True)
class RowPlace:
    file: int  # among its table's files, from 0
    row: int  # 1 is the first row of data


@dataclass(frozen=True)
class Discrimination:
    """What the discriminator counted for one data set. With too few draws, nothing is tried."""

    dataset: FeatureSide
    reference: FeatureSide
    trials: tuple[Trial, ...] = ()
    coverage: Coverage | None = None
    pairs: tuple[Pairs, ...] = ()
    projection: Projection | None = None
    least_covered: tuple[RowPlace, ...] = ()  # of the reference
    least_covered_images: tuple[ShownImage, ...] = ()
    shared_ids: int = 0
    shared_groups: int = 0
    image_copies: ImageCopies | None = None
