"""Reading, measuring and comparing images. This module holds the results, which `results.json` keeps."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AliasChoices, Field

RECOMPRESSED = 0.0005  # how far an image usually moves when it is compressed again, resized, mirrored or made grey
DISGUISED = 0.01  # and when it is brightened or slightly cropped


@dataclass(frozen=True)
class ShownImage:
    """A row's image that the dossier names. Its picture is in `Measurements.thumbnails`, unless those are left out."""

    file: str  # of data
    row: int  # 1 is the first row of data
    name: str
    sha256: str


@dataclass(frozen=True)
class Extremes:
    """The lowest and the highest value of one measure, such as brightness, among a table's images."""

    lowest: float
    highest: float
    images: tuple[ShownImage, ...] = ()  # the first with each value, unless those are equal


@dataclass(frozen=True)
class ImagePair:
    image: ShownImage
    match: ShownImage
    distance: float


@dataclass(frozen=True)
class ImageCopies:
    """The rows of a table whose image matches one of another table, or one in another of its own groups."""

    images: int  # rows that were compared
    count: int
    identical: int  # of those, byte for byte
    limit: float  # the greatest distance at which two images count as matching
    examples: tuple[ImagePair, ...]
    undecided: int = 0  # between tables: beyond the limit, yet as close as a copy that was compressed again
    # Between tables: rows that are closer than chance brings any pair. Builds up to 0.2.0 hold only the verdict
    # `certain`, which is read as one such row.
    beyond_chance: Annotated[int, Field(validation_alias=AliasChoices("beyond_chance", "certain"))] = 0
    near_repeats: int = 0  # between tables: images that nearly repeat another group's within their own table
    named: tuple[tuple[str, str, float], ...] = ()  # each image that matches or is undecided, its match, their distance
