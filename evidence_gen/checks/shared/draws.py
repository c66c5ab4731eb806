"""What a data set or reference says its independent draws are, held against its rows (method, "Draws")."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import RECORDING_WORDS, count, is_placeholder, listing, measure, name_subject
from evidence_gen.copies.signs.repeats import repeat_doubt
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Table
from evidence_gen.scan.collectors.parameters import Neighbours, ParameterTally
from evidence_gen.scan.group_ends import Joins, Signs
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.tally import Tally
from evidence_gen.stats.bounds import Sample

_HARMLESS = 0.1  # a smaller correlation, or a smaller share of joined groups, hardly changes the number of draws
_DEVIATIONS = 4
_SURPRISE = 7  # −ln of a bound on p, which is itself about a tenth of that bound
_ORDINARY = 0.5  # standard deviations; the ground lies further from a flight's mean
_REPEATED_IDS = 0.01  # if more of the rows than this repeat an id, the rows are not separate draws
_UNSTATED = inconclusive(
    "Nothing says which rows belong to one flight or run, and such rows are not independent.",
    "The flight or run of each row would settle this. Add `group: COLUMN` with the column that names it. "
    "If each row stands alone, add `independent: REASON` instead.",
)
_UNSTATED_IMPORT = inconclusive(
    "Nothing says that the rows behind the imported results are independent of each other.",
    "If they are, add `independent: REASON` to the data set. Otherwise supply the rows, with their `group`.",
)


def order_doubt(domain: Domain, table: Table, measured: Measured) -> Verdict | None:
    """Why the stated draws are only parts of larger ones. None if nothing shows that."""
    if measured.joins and (joined := _joined_groups(measured.joins)):
        return inconclusive(
            "The groups are pieces of longer recordings, so they are not independent: "
            f"{joined.joined:,} of {count(joined.tested, 'group')} end where another one starts.",
            "Name a wider `group`: the whole flight or run that the pieces were cut from.",
        )
    if table.group and not measured.single_rows:
        return None
    start = f"The {'groups are single rows, and' if table.group else 'rows are'} not independent:"
    instead = ", in place of `independent`" if table.independent else ""
    if alike := [each for each in measured.resemblances if _is_telling(each.correlation, each.pairs, each.farthest)]:
        column = max(alike, key=lambda each: each.correlation).column
        found = {each.parameter: each.correlation for each in alike if each.column == column}
        finding = f"{start} those of one {column} resemble each other in {_named(found)}."
        return inconclusive(finding, f"{'Write' if table.group else 'Add'} `group: {column}`{instead}.")
    assert measured.tally
    remedy = f"Name the whole flight or run that such rows share as the `group`{instead}."
    if found := _unexplained(domain, measured.tally, _in_files(domain, measured.tally), measured.between_campaigns):
        remedy += " If the rows only come from a few campaigns, give each a file of its own."
        return inconclusive(f"{start} neighbours resemble each other in {_named(found)}.", remedy)
    for key, neighbours in measured.reordered.items():
        if found := _unexplained(domain, measured.tally, neighbours, {}):
            finding = f"{start} in the order of {key}, neighbours resemble each other in {_named(found)}."
            return inconclusive(finding, remedy)
    return None


def alike_neighbours(domain: Domain, measured: Measured) -> str:
    """The parameters in which whole flights resemble the next one, as in any sorted export. Empty if there are none."""
    if not (measured.tally and measured.groups) or measured.single_rows:
        return ""
    return _named(dict(_correlated(domain, measured.tally, _in_files(domain, measured.tally), measured.groups)))


def _in_files(domain: Domain, tally: Tally) -> dict[str, Neighbours]:
    return {name: sums for name in domain.varying if (sums := tally.parameters[name].neighbours)}


def _named(correlations: Mapping[str, float]) -> str:
    return f"{listing(correlations, 4)} (r up to {measure(max(correlations.values()), [1], 3)})" if correlations else ""


def _joined_groups(joins: Joins) -> Signs | None:
    """What shows that the groups are pieces: in the order of the files, or else in any order."""
    if _are_joined(joins.in_order):
        return joins.in_order
    return joins.at_ends if _are_joined(joins.at_ends) and _are_joined(joins.at_starts) else None


def _are_joined(signs: Signs) -> bool:
    """The sign test. One aircraft's whole flights join too, but on the ground; a cut falls on an ordinary row."""
    least = max(_DEVIATIONS * math.sqrt(signs.joined + signs.against), _HARMLESS * signs.tested)
    return signs.joined - signs.against > least and signs.offset < _ORDINARY


def _correlation(sums: Neighbours) -> float | None:
    """Pearson's r between neighbours' bins, in whole numbers until the last step. None where they do not vary."""
    spread = (sums.pairs * sums.earlier_squares - sums.earlier**2) * (sums.pairs * sums.later_squares - sums.later**2)
    return (sums.pairs * sums.products - sums.earlier * sums.later) / math.sqrt(spread) if spread > 0 else None


def _is_telling(r: float, pairs: float, farthest: float) -> bool:
    """Whether a correlation matters, and is beyond chance. `farthest` is any value from the mean, in deviations.

    One pair that shares a rare value by chance can make r large. Bennett's bound allows for that.
    """
    if r <= max(_HARMLESS, _DEVIATIONS / math.sqrt(pairs)):
        return False
    reach = r * farthest**2
    return pairs / farthest**4 * ((1 + reach) * math.log1p(reach) - reach) > _SURPRISE


def _correlated(
    domain: Domain, tally: Tally, neighbours: Mapping[str, Neighbours], groups: int | None = None
) -> Iterator[tuple[str, float]]:
    for name, sums in neighbours.items():
        if name in domain.axes and (r := _correlation(sums)):
            filled = np.flatnonzero(domain.axes[name].bins.total(tally.parameters[name].atoms))
            farthest = float(np.abs(filled - sums.earlier / sums.pairs).max(initial=0)) / _deviation(sums)
            # Interleaved groups meet again and again, so their pairs are no more telling than the groups are many.
            if farthest and _is_telling(r, min(sums.pairs, groups or sums.pairs), farthest):
                yield name, r


def _unexplained(
    domain: Domain, tally: Tally, neighbours: Mapping[str, Neighbours], between_campaigns: Mapping[str, float]
) -> dict[str, float]:
    """The correlations that neither chance, sorting, a regular sweep nor the campaigns' means explain."""
    correlated, found = dict(_correlated(domain, tally, neighbours)), {}
    arranged = [name for name in correlated if _is_arranged(domain.axes[name], tally, neighbours[name])]
    pairs = domain.pairs(tally.cells) if arranged else {}
    for name, r in correlated.items():
        share, least = between_campaigns.get(name, 0), max(_HARMLESS, _DEVIATIONS / math.sqrt(neighbours[name].pairs))
        is_ordered = name in arranged or any(_follows(pairs.get((key, name)), r) for key in arranged)
        if r - share > least * (1 - share) and not is_ordered:
            found[name] = r
    return found


def _deviation(sums: Neighbours) -> float:
    return math.sqrt(sums.pairs * sums.earlier_squares - sums.earlier**2) / sums.pairs


def _is_arranged(axis: Axis, tally: Tally, sums: Neighbours) -> bool:
    """Sorted, or swept through its values again and again."""
    atoms = tally.parameters[axis.name].atoms
    filled = np.flatnonzero(axis.bins.total(atoms))
    fallen = sums.risen - (sums.later - sums.earlier)
    (returns, returned), (advances, _) = sorted([(sums.rises, sums.risen), (sums.falls, fallen)])
    if returns == 0 or returns + advances < len(filled):
        return True
    starts_over = advances >= 2 * returns and returned / returns >= 2 * _deviation(sums)
    # A sweep of two values, or one that turns at each end, moves a value at a time and takes each equally often.
    counts, spacing = atoms[atoms > 0], (filled[-1] - filled[0]) / (len(filled) - 1)
    stepwise = (sums.risen + fallen) / (returns + advances) <= 1.1 * spacing
    return bool(starts_over or (stepwise and counts.min() == counts.max() > 1))


def _follows(table: Counts | None, r: float) -> bool:
    """Whether a parameter (the columns) goes with an arranged one closely enough to owe its correlation to that."""
    if table is None or not table.any():
        return False
    places = np.arange(table.shape[1]) - np.average(np.arange(table.shape[1]), weights=table.sum(axis=0))
    between = ((table * places).sum(axis=1) ** 2 / np.maximum(table.sum(axis=1), 1)).sum()
    ratio = float(between / max((table * places**2).sum(), 1e-300))  # the correlation ratio η²
    # Cells are coarse, so η² falls a little short. A trajectory is far smoother than any scatter about it.
    return r <= ratio + 0.15 and 1 - r >= 0.1 * (1 - ratio)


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
        if (scatter := tally.scatter) is None:  # a constant; in an earlier format, each group is taken to fill one bin
            return Sample(counts, rows if len(counts) == 1 else max(min(self.effective, rows), 1.0))
        table = scatter.table[scatter.table.any(axis=1)]
        draws = max(min(self.effective, scatter.draws or rows), 1.0)
        return Sample(counts, draws, table, scatter.draws_per_bin.astype(float))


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
    effective = min(effective, measured.distinct_ids or effective)
    highest = max((r for r in map(_correlation, _in_files(domain, tally).values()) if r is not None), default=None)
    refutation = order_doubt(domain, table, measured) or _id_doubt(table, measured) or repeat_doubt(domain, measured)
    doubt = refutation or (None if stated else _UNSTATED)
    return Draws(effective, inside, measured.groups, draw_noun(table), highest, doubt, refuted=bool(refutation))


def draw_noun(table: Table) -> str:
    if not table.group:
        return "row"
    subject = name_subject(table.group[0]) if len(table.group) == 1 else ""
    return subject if subject in (*RECORDING_WORDS, "run", "file") else "group"


def repeated_ids(measured: Measured) -> int:
    return measured.tally.rows - measured.distinct_ids if measured.tally and measured.distinct_ids else 0


def _id_doubt(table: Table, measured: Measured) -> Verdict | None:
    assert measured.tally
    rows, repeated = measured.tally.rows, repeated_ids(measured)
    if table.group or repeated <= _REPEATED_IDS * rows:
        return None
    finding = f"The rows are not independent: the id repeats in {count(repeated, 'row')} of {rows:,}."
    return inconclusive(finding, "Remove the copies, or name an `id` that tells the data points apart.")
