"""What a data set or reference says its independent draws are, held against its rows (method, "Draws")."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import RECORDING_WORDS, count, is_placeholder, listing, measure, name_subject
from evidence_gen.copies.signs.repeats import repeat_doubt
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Table
from evidence_gen.scan.collectors.parameters import Neighbours, ParameterTally
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.tally import Tally
from evidence_gen.stats.bounds import Sample, kish

_REPEATED_IDS = 0.01  # if more of the rows than this repeat an id, the rows are not separate draws
_UNSTATED = inconclusive(
    "Nothing says what the independent draws are, and the rows of one flight or run are not independent.",
    "Add `group: COLUMN` with the column that names the flight or run. "
    "If each row is a separate draw, add `independent: REASON` instead.",
)
_UNSTATED_IMPORT = inconclusive(
    "Nothing says that the rows behind the imported results are independent draws.",
    "If they are, add `independent: REASON` to the data set. Otherwise supply the rows, with their `group`.",
)
_HARMLESS = 0.1  # a correlation below this hardly changes the number of draws
_DEVIATIONS = 4
_SURPRISE = 7  # −ln of a bound on p, which is itself about a tenth of that bound
_TELLING_PAIRS = 50  # in a file, for it to be judged by itself
_WEIGHTY_FILE = 0.1  # of the set's rows


@dataclass(frozen=True)
class Draws:
    effective: float  # Kish's number where they are groups
    rows: int = 0  # inside the ODD
    groups: int | None = None  # None where each row is one
    noun: str = "row"
    correlation: float | None = None  # between neighbours of different draws, the highest of any parameter
    doubt: Verdict | None = None  # why no check that rests on these draws can be met
    refuted: bool = False  # the doubt is so grave that a failure may be chance too

    def sample(self, counts: Floats, tally: ParameterTally | None = None) -> Sample:
        """One subject's rows per bin, with the way that they scatter."""
        rows = max(float(counts.sum()), 1.0)
        if self.groups is None or tally is None or self.groups >= self.rows or not counts.any():
            return Sample(counts, rows)
        if scatter := tally.scatter:
            table, draws, per_bin = scatter.table, scatter.draws, scatter.draws_per_bin.astype(float)
        elif tally.buckets.any():
            table, draws, per_bin = tally.buckets.reshape(-1, len(counts)).astype(float), None, None
        else:  # a constant; for anything else, each group is taken to stay in one bin
            return Sample(counts, rows if len(counts) == 1 else max(min(self.effective, rows), 1.0))
        sizes = table.sum(axis=1)
        if draws is None and rows < 0.9 * self.rows:  # so it may lie in fewer groups than the set has
            draws = _hashed_groups(sizes)
        return Sample(counts, max(min(self.effective, draws or rows), 1.0), table[sizes > 0], per_bin)


def _hashed_groups(rows_per_pool: Floats) -> float:
    """Kish's number of the groups, estimated from the pools that they are hashed into."""
    pools = len(rows_per_pool)
    return (pools - 1) / max(pools / float(kish(rows_per_pool)) - 1, 1e-300)


def find_draws(domain: Domain, table: Table, measured: Measured) -> Draws:
    stated = bool(table.group) or not is_placeholder(table.independent)
    tally = measured.tally
    if tally is None:
        sizes = [int(each.sum()) for each in (measured.counts or {}).values()]
        sizes += [each.rows or 0 for each in (measured.reported or {}).values()]
        return Draws(max(sizes, default=0), doubt=None if stated else _UNSTATED_IMPORT)
    inside = tally.rows - tally.outside
    # A row with no value at all is no draw.
    effective = float(min(inside, max((int(each.atoms.sum()) for each in tally.parameters.values()), default=inside)))
    if measured.groups:
        effective = min(effective, inside**2 / measured.group_squares if measured.group_squares else measured.groups)
    found = [r for name in domain.varying if (r := correlation(tally.parameters[name].neighbours)) is not None]
    draws = Draws(
        min(effective, measured.distinct_ids or effective),
        inside,
        measured.groups,
        _noun(table),
        max(found, default=None),
    )
    if refutation := _refutation(domain, table, measured):
        return replace(draws, doubt=refutation, refuted=True)
    return draws if stated else replace(draws, doubt=_UNSTATED)


def _noun(table: Table) -> str:
    if not table.group:
        return "row"
    subject = name_subject(table.group[0]) if len(table.group) == 1 else ""
    return subject if subject in (*RECORDING_WORDS, "run", "file") else "group"


def _refutation(domain: Domain, table: Table, measured: Measured) -> Verdict | None:
    assert measured.tally
    if alike := [each for each in measured.resemblances if is_telling(each.correlation, each.pairs, each.farthest)]:
        most = max(alike, key=lambda each: each.correlation)
        names = listing((each.parameter for each in alike if each.column == most.column), 4)
        finding = (
            f"The rows are not independent draws: those of one {most.column} resemble each other in {names} "
            f"(r up to {measure(most.correlation, [1], 3)})."
        )
        return inconclusive(finding, f"Add `group: {most.column}`, in place of `independent`.")
    if correlations := unexplained_correlations(domain, measured):
        highest = measure(max(correlations.values()), [1], 3)
        where = f"{listing(correlations, 4)} (r up to {highest}), and no sorting or regular sweep explains it"
        if table.group:
            finding = f"Neighbouring rows of different groups resemble each other in {where}."
            remedy = (
                "Name a wider `group`: the whole flight, run or day that such rows share. If whole flights only "
                "stand in a few batches, such as arrivals and then departures, give each batch a file of its own."
            )
            return inconclusive(finding, remedy)
        remedy = (
            "Add `group: COLUMN` with the column that names the flight or run"
            f"{', in place of `independent`' if table.independent else ''}. "
            "If the rows only stand in a few batches, give each batch a file of its own."
        )
        return inconclusive(f"The rows are not independent draws: neighbours resemble each other in {where}.", remedy)
    rows = measured.tally.rows
    repeated = rows - (measured.distinct_ids or rows)
    if not table.group and repeated > _REPEATED_IDS * rows:
        finding = f"The rows are not separate draws: the id repeats in {count(repeated, 'row')} of {rows:,}."
        return inconclusive(finding, "Remove the copies, or name an `id` that tells the data points apart.")
    return repeat_doubt(domain, measured)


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
