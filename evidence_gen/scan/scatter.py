"""What `results.json` keeps of the table of flights for the bounds: how rows scatter between flights."""

import base64
import zlib
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from evidence_gen.common.arrays import Counts, Floats, Integers, starts_of_runs
from evidence_gen.copies.identity import hash_of
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.joint import GRIDS, Grid
from evidence_gen.scan.flights import Flights, pair_key
from evidence_gen.stats.bounds import Sample, bin_draws, kish

_MOST_COUNTS = 1024 * 100  # lines × bins
_LINES = 64, 1024  # the least and the most that flights are pooled into


def _pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def _unpack(packed: str) -> bytes:
    try:
        return zlib.decompressobj().decompress(base64.b64decode(packed), 2**23)  # more than 64 lines of the most bins
    except zlib.error as error:
        raise ValueError(error) from None


@dataclass(frozen=True)
class Scatter:
    """Each flight's rows per bin. The lines have no ids, and their order follows from their counts alone.

    Where the flights are many, a line pools several: the method of random groups. The draws are those before that.
    """

    # Line × bin, little-endian, in zlib and Base64. It is packed again when read, since builds of zlib differ.
    packed: Annotated[str, AfterValidator(lambda packed: _pack(_unpack(packed)))]
    width: int  # of a count, in bytes
    draws_per_bin: Counts
    draws: float | None  # Kish's number of the flights; None if the scan had to pool them

    @classmethod
    def of(cls, flights: Integers, bins: Integers, rows: Counts, size: int, pooled: bool) -> "Scatter":
        """From the entries of a table of flight × bin, flight by flight, with `size` bins."""
        starts = starts_of_runs(flights)
        sizes = np.add.reduceat(rows, starts).astype(float)
        contents = np.add.reduceat(hash_of([bins.astype(np.uint64), rows.astype(np.uint64)]), starts)
        shuffled = np.argsort(hash_of([np.arange(len(sizes), dtype=np.uint64)]))  # or equal flights would spread evenly
        lines = min(len(sizes), int(np.clip(_MOST_COUNTS // size, *_LINES)))
        line = np.empty(len(sizes), np.intp)
        line[np.argsort(contents)] = shuffled % max(lines, 1)
        table = np.bincount(np.repeat(line, np.diff(starts, append=len(bins))) * size + bins, rows, lines * size)
        width = np.min_scalar_type(int(table.max(initial=0))).itemsize
        per_bin = bin_draws(*(np.bincount(bins, rows.astype(float) ** power, size) for power in range(3)))
        draws = None if pooled else float(kish(np.sort(sizes)))
        return cls(_pack(table.astype(f"<u{width}").tobytes()), width, per_bin.astype(np.int64), draws)

    @property
    def table(self) -> Floats:
        return np.frombuffer(_unpack(self.packed), f"<u{self.width}").reshape(-1, len(self.draws_per_bin)).astype(float)


def design_effects(domain: Domain, table: Flights) -> dict[str, list[float]]:
    """For each pair that was counted, the largest design effect among the blocks of each of the `GRIDS`."""
    effects: dict[str, list[float]] = {}
    for pair in combinations(domain.varying, 2):
        if (sums := table.sums.get(pair_key(pair))) and len(sums.codes):
            flights, cells, rows = sums.entries()
            totals = np.bincount(cells, rows, sums.places).astype(float).reshape(domain.shape(pair))
            for bands in GRIDS:
                grid = Grid.of(domain, pair, totals, bands)
                size = grid.blocks.max() + 1
                counts = np.bincount(flights * size + grid.blocks[cells], rows, len(table.marks) * size)
                groups = counts.astype(float).reshape(-1, size)
                effect = rows.sum() / Sample(grid.total(totals), 1, groups[groups.any(axis=1)]).cautious_rows
                # Rounded, since its last digits follow the order of the flights.
                effects.setdefault(pair_key(pair), []).append(round(float(effect), 3))
    return effects
