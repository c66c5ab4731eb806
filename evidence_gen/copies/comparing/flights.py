"""Flights that copy each other, and what the columns outside the ODD say of them (method, "Copies of flights")."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.common.cells import as_number
from evidence_gen.copies import FEWEST_ROWS, FEWEST_SIGNATURES, CopiedFlight, FlightCopies, FlightSign, ValueMatches
from evidence_gen.copies.comparing.closeness import recorded_steps
from evidence_gen.copies.comparing.pool import Pool, PooledCells, SampledTable
from evidence_gen.copies.identity import GROUP_WORD, Identity
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.names import split_unit
from evidence_gen.data.typed import distinct_texts
from evidence_gen.errors import DataError
from evidence_gen.scan.flights import STEPS, Flights
from evidence_gen.scan.job import ScanContext, ScanJob, open_values
from evidence_gen.stats.coverage import nearest

_CHANCE = 0.002  # that any pair of honest flights is flagged
_MOST_COPIES = 4  # altered ones of one flight, which still stand out together
_FARTHER = 6  # neighbours, that show the dimension around one signature
_FOR_DIMENSION = 256  # signatures of the larger side
_MOST_ROWS, _MOST_COLUMNS = 4096, 32  # of a suspect, that are read again
_CROWDED = 10  # times the pairs of rows that coarser cells predict; honest flights run side by side in those too

Recording = dict[str, Floats]
"""One flight's rows by unused column. Under "" stands a hash of each row's values in the ODD."""


@dataclass(frozen=True)
class Signatures:
    """Each parameter's mean and standard deviation, for the flights that have enough rows and that move."""

    marks: Positions  # as in the table of flights
    values: Floats  # flight × (means, then deviations); infinite where a flight lacks the parameter
    scatter: Floats  # flight × parameter: how far chance moves the sum of its values, in ranges

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, flights: Flights, parameters: Sequence[str]) -> "Signatures":
        rows, sums, squares = np.stack([flights.dense(f"moments {name}").T for name in parameters], axis=2)
        means = sums / rows
        deviations = np.sqrt(np.maximum(squares / rows - means**2, 0))
        kept = ((rows >= FEWEST_ROWS) & (deviations > 1)).any(axis=1) & (not flights.pooled)
        values = np.nan_to_num(np.hstack([means, deviations]), nan=np.inf)
        return cls(flights.marks[kept], values[kept], np.nan_to_num(deviations * np.sqrt(rows) / STEPS)[kept])


class SignatureSearch:
    """Among the flights of one table, or between those of two. A pair is given by its marks."""

    def __init__(self, sides: Sequence[Signatures]) -> None:
        self._sides, self._marks = sides, np.concatenate([each.marks for each in sides])
        # Sorting by content also makes the result independent of the flights' numbers.
        self._distinct, places = np.unique(np.vstack([each.values for each in sides]), axis=0, return_inverse=True)
        self._places = np.split(places.ravel(), [len(sides[0].marks)])[: len(sides)]
        self._holders = np.full((len(sides), len(self._distinct)), -1)  # a flight of each side with each signature
        for holders, own, side in zip(self._holders, self._places, sides, strict=True):
            holders[own] = side.marks
        self.has_equal = len(self._distinct) < len(self._marks)
        self.finds_near = len(self._distinct) >= FEWEST_SIGNATURES and all(len(each.marks) for each in sides)

    def equal(self, steps: Floats) -> Iterator[tuple[int, int]]:
        """`steps` are those in which the parameters are recorded. Few levels give equal signatures by chance."""
        own, originals = self._sides[0], self._holders[-1, self._places[0]]
        # The sum of a flight's values could have had about scatter/step other results, and so could that of squares.
        surprise = 2 * np.log1p(own.scatter / np.maximum(steps, 1 / STEPS)).sum(axis=1)
        found = (originals >= 0) & (surprise > math.log(max(len(self._marks), 1) ** 2 / _CHANCE))
        return zip(own.marks[found].tolist(), originals[found].tolist(), strict=True)

    def near(self) -> Iterator[tuple[int, int]]:
        if self.finds_near:
            known = np.ma.masked_invalid(self._distinct)
            scales = np.hypot(*known.std(axis=0).filled(0).reshape(2, -1))  # one for a mean and its deviation
            points = ((known - known.mean(axis=0)) / np.tile(np.maximum(scales, 1), 2)).filled(0)
            held = self._holders >= 0
            for pair in _near_pairs(points, held[held.sum(axis=1).argmin()]):
                for one, other in (pair, pair[::-1])[: len(held)]:
                    if held[0, one] and held[-1, other]:
                        yield int(self._holders[0, one]), int(self._holders[-1, other])


def _near_pairs(points: Floats, asked: Flags) -> list[tuple[int, ...]]:
    """The ratio test: by chance, a neighbour is under x times as far as the next with a probability of at most x^d.

    The dimension d follows from how the distances grow: from the second to the third neighbour over all points (Facco
    et al., 2017), or over a point's own farther neighbours where that gives less.
    """
    rows = np.flatnonzero(asked | (np.arange(len(points)) % (len(points) // _FOR_DIMENSION + 1) == 0))
    closest, squares = nearest(points[rows], points, _MOST_COPIES + _FARTHER + 1, rows)
    apart = np.maximum(np.sqrt(squares), 1e-12)
    growth = np.log(apart[:, 1:] / apart[:, :-1])
    spacings = np.maximum(growth * np.arange(1, growth.shape[1] + 1), 1e-9)  # each is exponential, with the mean 1/d
    overall = min(math.log(2) / float(np.median(spacings[:, 1])), points.shape[1])
    pairs = set()
    for k in range(_MOST_COPIES):
        dimension = np.minimum(overall, 1 / spacings[:, k + 1 : k + 1 + _FARTHER].mean(axis=1))
        found = asked[rows] & (dimension * growth[:, k] > math.log(asked.sum() / _CHANCE))
        # Two unusual flights may lie far from all others, yet no closer together than flights usually do.
        found &= apart[:, k] < np.median(apart[:, 1]) / 2
        pairs |= {tuple(sorted((rows[at], other))) for at in np.flatnonzero(found) for other in closest[at, : k + 1]}
    return sorted(pairs)


@dataclass(frozen=True)
class Suspects:
    pairs: list[tuple[int, int]]  # by their groups' words, in the order of `found.pairs`
    found: FlightCopies


def find_suspects(
    tables: Sequence[SampledTable], matches: ValueMatches | None = None, shared: bool = False
) -> Suspects | None:
    """Within one table, or between two. None unless all have groups, and the ODD has a range.

    `matches` are those between two tables. `shared` says that one id means one flight, which is no copy of itself.
    """
    flights = [table.flights for table in tables if table.flights]
    if len(flights) < len(tables) or not any(tables[0].ordered.values()):
        return None
    sides = [Signatures.of(each, [*tables[0].ordered]) for each in flights]
    search = SignatureSearch(sides)
    signs: dict[FlightSign, list[tuple[int, int]]] = {"equal": [], "part": [], "near": list(search.near())}
    ties = matches.shared if matches else tables[0].ties.recurring
    crowded = [each.cells for each in matches.near if each.pairs > _CROWDED * each.expected] if matches else []
    if (ties or crowded or search.has_equal) and len((pool := Pool(tables)).keys):
        steps, (rounding, levels) = np.ones(len(pool.ordered)), recorded_steps(pool)
        steps[pool.ordered] = np.maximum(rounding, levels)
        signs["equal"] = list(search.equal(steps))
        # A flight and its many equal copies need no pair for every two of them.
        equal = {one & GROUP_WORD for one, other in signs["equal"] if len(tables) > 1 or one != other}
        twins = PooledCells(pool, None).twins(rounding, between=len(tables) > 1)
        signs["part"] = [(one, other) for one, other in twins if one not in equal]
        for cells in crowded:
            signs["near"] += PooledCells(pool, cells.bit_length() - 1).twins(np.maximum(rounding, 1 / cells), True)
    names = [dict(zip((each.marks & GROUP_WORD).tolist(), each.names, strict=False)) for each in flights]
    found: dict[object, tuple[int, CopiedFlight, int, int]] = {}
    for rank, (sign, pairs) in enumerate(signs.items()):
        for one, other in ((a & GROUP_WORD, b & GROUP_WORD) for a, b in pairs):
            if one != other or (len(tables) > 1 and not shared):
                copy = CopiedFlight(names[0].get(one, "unnamed"), names[-1].get(other, "unnamed"), sign)
                key = (one, other) if len(tables) > 1 else frozenset((one, other))
                found.setdefault(key, (rank, copy, one, other))
    listed = sorted(found.values())
    sought = len(sides[0].marks) if search.finds_near else 0
    return Suspects([each[2:] for each in listed], FlightCopies(tuple(each[1] for each in listed), sought))


def originals(pairs: Sequence[tuple[int, int]]) -> dict[int, int]:
    """For each flight in these pairs, the one that stands for all that are linked to it."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    words, ends = np.unique(np.ravel(pairs), return_inverse=True)
    family = connected_components(coo_array((np.ones(len(pairs)), (ends[::2], ends[1::2])), (len(words),) * 2))[1]
    return dict(zip(words.tolist(), words[np.unique(family, return_index=True)[1]][family].tolist(), strict=True))


@np.errstate(all="ignore")
def read_unused(identity: Identity, sought: frozenset[int], job: ScanJob, context: ScanContext) -> dict[int, Recording]:
    """The first rows of these flights in one file, in the columns that the project does not use."""
    job = replace(job, rules=(), features=False)
    group, found = Identity("group", job.table.group), dict[int, Recording]()
    with suppress(DataError):  # a column that the project does not ask for must not stop it
        used = {split_unit(name)[0].casefold() for name in job.recipe(context.counter(job).domain).wanted.names}
        unused = [name for name in job.source.column_names() if split_unit(name)[0].casefold() not in used]
        with open_values(job, context, unused[:_MOST_COLUMNS]) as (table, source):
            for block in blocks_of(table):
                values = source.read(block, only=identity)
                words = source.digests(values, group)[1] & np.uint64(GROUP_WORD)
                if not (present := sought.intersection(np.unique(words).tolist())):
                    continue
                columns = {"": (source.digests(values, identity)[0] >> np.uint64(12)).astype(float)}
                for name in set(unused) & set(block.labels):
                    texts, places = distinct_texts(block.labels[name])
                    numbers = np.array([as_number(text.replace(",", ".")) for text in texts], np.float32)
                    columns[name] = numbers[places if values.kept is None else places[values.kept]].astype(float)
                for word in present:
                    rows, own = np.flatnonzero(words == word), found.setdefault(word, {})
                    for name, column in columns.items():
                        own[name] = np.append(own.get(name, []), column[rows])[:_MOST_ROWS]
    return found


def agree_elsewhere(copy: CopiedFlight, one: Mapping[str, Floats], other: Mapping[str, Floats]) -> bool | None:
    """Whether two suspects agree in half or more of their unused measurements. None if those do not tell."""
    agreeing: list[bool | np.bool_] = []
    for name in set(one) & set(other) - {""}:
        if not (_is_measurement(one[name]) and _is_measurement(other[name])):
            continue
        if copy.sign == "near":
            agreeing.append(np.array_equal(np.sort(one[name]), np.sort(other[name]), equal_nan=True))
        elif (rows := np.isin(one[""], other[""]) & np.isfinite(one[name])).any():
            held = set(zip(other[""], other[name], strict=True))
            agreeing.append(np.mean([row in held for row in zip(one[""][rows], one[name][rows], strict=True)]) > 0.9)
    if agreeing and 2 * sum(agreeing) >= len(agreeing):
        return True
    return False if agreeing and copy.sign != "near" else None  # what altered a copy may have altered these too


def _is_measurement(values: Floats) -> bool:
    """It rises and falls, and is no flag. Clocks and counters are left out, since a copy may get new ones."""
    known = values[np.isfinite(values)]
    return bool(len(np.unique(known)) > 2 and np.diff(known).min() < 0 < np.diff(known).max())
