"""Whether neighbouring rows of different draws resemble each other, which independent draws do not."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors.parameters import Neighbours
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.tally import Tally

_HARMLESS = 0.1  # a correlation below this hardly changes the number of draws
_DEVIATIONS = 4
_SURPRISE = 7  # −ln of a bound on p, which is itself about a tenth of that bound
_TELLING_PAIRS = 50  # in a file, for it to be judged by itself
_WEIGHTY_FILE = 0.1  # of the set's rows


def correlation(sums: Neighbours | None) -> float | None:
    """Pearson's r between neighbours' bins, in whole numbers until the last step. None where they do not vary."""
    if sums is None:
        return None
    spread = (sums.pairs * sums.earlier_squares - sums.earlier**2) * (sums.pairs * sums.later_squares - sums.later**2)
    return (sums.pairs * sums.products - sums.earlier * sums.later) / math.sqrt(spread) if spread > 0 else None


def is_telling(r: float, pairs: float, farthest: float) -> bool:
    """Whether a correlation matters, and is beyond chance. `farthest` is any value from the mean, in deviations.

    One pair that shares a rare value by chance can make r large. Bennett's bound allows for that.
    """
    if r <= max(_HARMLESS, _DEVIATIONS / math.sqrt(pairs)):
        return False
    reach = r * farthest**2
    return pairs / farthest**4 * ((1 + reach) * math.log1p(reach) - reach) > _SURPRISE


def unexplained_correlations(domain: Domain, measured: Measured) -> dict[str, float]:
    """By parameter, the correlations that neither chance, sorting nor a regular sweep explains.

    A few files may differ from each other, as when a campaign fills the gaps of the one before. Many small groups in
    one file must not drown what the few large groups of another show.
    """
    tally = measured.tally
    assert tally
    whole = {name: sums for name in domain.varying if (sums := tally.parameters[name].neighbours)}
    found = dict(_unexplained(domain, tally, whole, measured.groups))
    if not (found or measured.groups):
        return {}
    pairs = max((sums.pairs for sums in whole.values()), default=0)
    in_files = [dict(_unexplained(domain, tally, each, measured.groups)) for each in measured.file_neighbours]
    if in_files and pairs >= _TELLING_PAIRS * len(in_files):
        found = {name: r for name, r in found.items() if any(name in each for each in in_files)}
    for file, own in zip(measured.files, in_files, strict=False):
        if measured.groups and file.kept >= _WEIGHTY_FILE * tally.rows:
            found = own | found
    return found


def _unexplained(
    domain: Domain, tally: Tally, neighbours: Mapping[str, Neighbours], groups: int | None
) -> Iterator[tuple[str, float]]:
    correlated, arranged = {}, []
    for name, sums in neighbours.items():
        if name not in domain.axes or not (r := correlation(sums)):
            continue
        atoms = tally.parameters[name].atoms
        per_bin = domain.axes[name].bins.total(atoms)
        farthest = float(np.abs(np.flatnonzero(per_bin) - sums.earlier / sums.pairs).max()) / _deviation(sums)
        # Interleaved groups meet again and again, so their pairs are no more telling than the groups are many.
        if is_telling(r, min(sums.pairs, groups or sums.pairs), farthest):
            correlated[name] = r
            if _is_arranged(atoms, per_bin, sums):
                arranged.append(name)
    for name, r in correlated.items():
        if name not in arranged and not any(_follows(domain, tally, name, r, key) for key in arranged):
            yield name, r


def _deviation(sums: Neighbours) -> float:
    return math.sqrt(sums.pairs * sums.earlier_squares - sums.earlier**2) / sums.pairs


def _is_arranged(atoms: Counts, per_bin: Floats, sums: Neighbours) -> bool:
    """Sorted, or swept through its values again and again."""
    filled = np.flatnonzero(per_bin)
    fallen = sums.risen - (sums.later - sums.earlier)
    (returns, returned), (advances, _) = sorted([(sums.rises, sums.risen), (sums.falls, fallen)])
    if returns == 0 or returns + advances < len(filled):
        return not _are_pieces(per_bin, sums)
    starts_over = advances >= 2 * returns and returned / returns >= 2 * _deviation(sums)
    # A sweep of two values, or one that turns at each end, moves a value at a time and takes each equally often.
    counts, spacing = atoms[atoms > 0], (filled[-1] - filled[0]) / (len(filled) - 1)
    stepwise = (sums.risen + fallen) / (returns + advances) <= 1.1 * spacing
    return bool(starts_over or (stepwise and counts.min() == counts.max() > 1))


def _are_pieces(per_bin: Floats, sums: Neighbours) -> bool:
    """Whether the groups hardly differ where they meet because each goes on where the one before it ended.

    Sorted draws move from bin to bin between draws. Pieces of a flight do so within themselves. Whole flights may
    too, but they all start and end alike, such as on the ground.
    """
    if sums.first_group is None:
        return False
    steps, needed = sums.rises + sums.falls, np.count_nonzero(per_bin) - 1
    in_blocks = steps >= needed and sums.later - sums.earlier == sums.last - sums.first
    one_way = not (sums.rises and sums.falls) and 2 * steps >= needed
    overall = math.sqrt(np.cov(np.arange(len(per_bin)), aweights=per_bin, ddof=0))
    return not (in_blocks or one_way) and _deviation(sums) > overall / 2


def _follows(domain: Domain, tally: Tally, name: str, r: float, key: str) -> bool:
    """Whether the parameter goes with an arranged one closely enough to owe its correlation to that."""
    table = domain.pair(tally.cells, (key, name))
    if table is None or not table.any():
        return False
    places = np.arange(table.shape[1]) - np.average(np.arange(table.shape[1]), weights=table.sum(axis=0))
    between = ((table * places).sum(axis=1) ** 2 / np.maximum(table.sum(axis=1), 1)).sum()
    ratio = float(between / max((table * places**2).sum(), 1e-300))  # the correlation ratio η²
    # Cells are coarse, so η² falls a little short. A trajectory is far smoother than any scatter about it.
    return r <= ratio + 0.15 and 1 - r >= 0.1 * (1 - ratio)
