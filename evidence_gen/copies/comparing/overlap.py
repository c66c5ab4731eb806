"""Counting the identities that two sides share, part by part (method, "Independence")."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from typing import TypeVar

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Counts, Flags, sorted_distinct
from evidence_gen.copies import Conflicts, Leak, Shared
from evidence_gen.copies.comparing.ties import Ties, count_ties, rows_of
from evidence_gen.copies.identity import FORMS, Digests, Form, Identity, Words, conflicting, count_distinct, may_recur
from evidence_gen.copies.row_sample import distinct
from evidence_gen.copies.spill import PARTS
from evidence_gen.data.base import Block
from evidence_gen.scan.engine import ScanEngine, Stream, joined
from evidence_gen.scan.file_scan import FileFacts
from evidence_gen.scan.job import ScanContext, ScanJob, each_block, open_values

T = TypeVar("T")

EXAMPLES = 8
_PRESENT = 0.01  # of a file's rows, for a form of id to count as one that the file uses
_AT_ONCE = 500_000  # digests in the memory of one thread


@dataclass(frozen=True)
class Scanned:
    """A file, and a handle on its digests. A small file has none if they are among those of an earlier one."""

    job: ScanJob
    facts: FileFacts
    handle: object

    def stream(self, identity: Identity) -> Stream:
        return self.handle, self.job.member * len(self.job.identities) + self.job.identities.index(identity)


TableKey = tuple[str, str]
"""("dataset", its name), ("reference", its parameter), or `FEATURE_REFERENCE`."""

_Found = tuple[list[int], Words]
"""In one range of parts: the count for each other table and for all together, and the lowest shared digests."""


@dataclass(frozen=True)
class Keyed:
    """A table's rows, told apart by one identity."""

    table: TableKey
    identity: Identity


@dataclass(frozen=True)
class Question:
    """Which rows of the checked tables, or distinct groups of them, occur in any of the others?"""

    checked: tuple[Keyed, ...]
    others: tuple[Keyed, ...]

    @property
    def identity(self) -> Identity:
        return self.checked[0].identity


class DigestCounter:
    """Counts on the digests that the scan left with the engine, a range of parts at a time."""

    def __init__(self, engine: ScanEngine, files: Mapping[TableKey, Sequence[Scanned]]) -> None:
        self._engine, self._files = engine, files

    def _by_part(self, function: Callable[[list[Digests]], T], sides: Sequence[Keyed]) -> Iterator[T]:
        streams = [[file.stream(side.identity) for file in self._files[side.table] if file.handle] for side in sides]
        rows = sum(file.facts.record.rows for side in sides for file in self._files[side.table])
        step = min(max(1, PARTS * _AT_ONCE // (rows or 1)), PARTS)
        parts = [range(start, min(start + step, PARTS)) for start in range(0, PARTS, step)]
        return self._engine.partwise(function, streams, parts)

    def distinct(self, ids: Keyed) -> int:
        return sum(self._by_part(_count_distinct, [ids]))

    def groups(self, groups: Keyed) -> tuple[int, int]:
        """The groups inside the ODD, and the sum of their squared sizes."""
        found, squares = zip(*self._by_part(_count_groups, [groups]), strict=True)
        return sum(found), sum(squares)

    def conflicts(self, labelled: Keyed) -> Conflicts:
        inputs, rows, words = zip(*self._by_part(_count_conflicts, [labelled]), strict=True)
        return Conflicts(labelled.identity.names, sum(inputs), sum(rows), self._examples([labelled], words))

    def repeated(self, rows: Keyed) -> tuple[Leak, ...]:
        """The first row with each identity that recurs in a table without groups."""
        words = self._by_part(partial(_repeated, kind=rows.identity.kind), [rows])
        return self._examples([rows], list(words), limits.LEAKS)

    def visit(self, function: Callable[[ScanJob, ScanContext], T], table: TableKey) -> Iterator[T]:
        """Reads each of the table's files again."""
        return self._engine.visit(function, [file.job for file in self._files[table]])

    def ties(self, sides: Sequence[Keyed]) -> Ties:
        """Equal values within each of these tables, and between every two."""
        grouped = [bool(self._files[side.table][0].job.table.group) for side in sides]
        return reduce(Ties.merge, self._by_part(partial(count_ties, grouped=grouped), sides))

    def shared(self, questions: Sequence[Question], most: int = EXAMPLES) -> dict[Question, Shared]:
        """Questions on one kind of identity are answered together, so that each digest is read and sorted once."""
        answers = {}
        for kind in dict.fromkeys(each.identity.kind for each in questions):
            alike = list(dict.fromkeys(each for each in questions if each.identity.kind == kind))
            sides = list(dict.fromkeys(side for each in alike for side in (*each.checked, *each.others)))
            places = [[list(map(sides.index, each.checked)), list(map(sides.index, each.others))] for each in alike]
            by_part = self._by_part(partial(_compare_all, kind=kind, places=places, most=most), sides)
            for question, found in zip(alike, zip(*by_part, strict=True), strict=True):
                answers[question] = self._answer(question, found, most)
        return answers

    def _answer(self, question: Question, found: Sequence[_Found], most: int) -> Shared:
        counts, words = zip(*found, strict=True)
        *by_dataset, total = np.sum(counts, axis=0).tolist()
        sides = (*question.checked, *question.others)
        files = [(file, side.identity) for side in sides for file in self._files[side.table]]
        return Shared(
            question.identity.names,
            total,
            dict(zip((side.table[1] for side in question.others), by_dataset, strict=True)),
            self._examples(question.checked, words, most),
            sum(file.facts.blanks[file.job.identities.index(identity)] for file, identity in files),
            next(self._differing_forms(question), "") if question.identity.of_columns else "",
        )

    def _differing_forms(self, question: Question) -> Iterator[str]:
        for one, other in product(question.checked, question.others):
            for name, counterpart in zip(one.identity.names, other.identity.names, strict=True):
                yield from self._foreign_forms(one.table, name, other.table, counterpart)
                yield from self._foreign_forms(other.table, counterpart, one.table, name)

    def _foreign_forms(self, table: TableKey, name: str, other: TableKey, counterpart: str) -> Iterator[str]:
        """A sentence for each file whose column is mostly in a form, such as dates, that the other table lacks.

        Text is no such form: rows that were added later often have names in place of numbers.
        """
        used = [form for file in self._files[other] for form in _used(file.facts.forms[counterpart])]
        for file in self._files[table]:
            own = _used(file.facts.forms[name])
            if used and own and own[0] not in used and own[0] != FORMS[Form.TEXT]:
                yield f"{name} holds {own[0]} in {file.facts.record.path}, but {used[0]} in {other[1]}"

    def _examples(
        self, sides: Sequence[Keyed], words_by_part: Sequence[Words], most: int = EXAMPLES
    ) -> tuple[Leak, ...]:
        """Reads these tables again, as far as needed, for the first row with each of the first few digests."""
        sought = frozenset(np.concatenate(words_by_part)[:most].tolist())
        leaks: list[Leak] = []
        for side in sides:
            for file in self._files[side.table]:
                found = next(self._engine.visit(partial(_find, side.identity, sought), [file.job])) if sought else {}
                leaks += [Leak(text, side.table[1], file.job.source.name, row) for row, text in sorted(found.values())]
                sought = sought.difference(found)
        return tuple(leaks)


def _used(rows: Mapping[str, int]) -> list[str]:
    """The forms that a file uses, the most frequent first."""
    least = _PRESENT * sum(rows.values())
    return sorted((form for form in rows if rows[form] >= least), key=lambda form: (-rows[form], form))


def _among(words: Words, others: Words) -> Flags:
    """Like `np.isin`, and quick where little or nothing matches."""
    if not (len(words) and len(others)):
        return np.zeros(len(words), bool)
    others, ordered = np.sort(others), np.sort(words)
    found = others.take(np.searchsorted(others, ordered), mode="clip") == ordered
    flags = np.zeros(len(words), bool)
    if found.any():
        flags[np.argsort(words)[found]] = True
    return flags


def _recurring(sides: list[Digests]) -> list[Digests]:
    """Drops nearly all digests that occur only once, so that the exact comparison has less to sort."""
    recurring = may_recur([digests[0] for digests in sides])
    return [digests.compress(flags, axis=1) for digests, flags in zip(sides, recurring, strict=True)]


def _count_distinct(sides: list[Digests]) -> int:
    (recurring,) = _recurring(sides)
    return len(sides[0][0]) - len(recurring[0]) + count_distinct(recurring)


def _count_groups(sides: list[Digests]) -> tuple[int, int]:
    words, inside = sides[0].compress(sides[0][1] > 0, axis=1)  # for each stretch of one group's rows
    sizes, groups = np.unique(distinct(words, inside.astype(np.int64))[1], return_counts=True)
    return int(groups.sum()), sum(size**2 * times for size, times in zip(sizes.tolist(), groups.tolist(), strict=True))


def _count_conflicts(sides: list[Digests]) -> tuple[int, int, Words]:
    inputs, rows = conflicting(sides[0])
    return inputs.shape[1], rows, inputs[0, :EXAMPLES].copy()


def _rows(digests: Digests, kind: str) -> Counts:
    return rows_of(digests) if kind == "values" else np.ones(digests.shape[1], np.int64)


def _repeated(sides: list[Digests], kind: str) -> Words:
    rows, times = distinct(sides[0][0], _rows(sides[0], kind))
    return np.sort(sides[0][0, rows[times > 1]])[: limits.LEAKS].copy()


def _compare_all(tables: list[Digests], kind: str, places: list[list[list[int]]], most: int) -> list[_Found]:
    """`places` says for each question which tables are checked, and which are the others."""
    kept = _recurring(tables)
    return [
        _compare(joined([kept[at] for at in own]), [kept[at] for at in others], kind, most) for own, others in places
    ]


def _compare(checked: Digests, others: list[Digests], kind: str, most: int) -> _Found:
    flags = [_among(checked[0], other[0]) for other in others]
    if kind == "id":  # the second word of the others holds a count
        for each, other in zip(flags, others, strict=True):
            each[each] = _among(checked[1, each], other[1])
    shared = [checked[:, each] for each in (*flags, np.logical_or.reduce(flags))]
    counts = [len(sorted_distinct(each[0])) if kind == "group" else int(_rows(each, kind).sum()) for each in shared]
    return counts, sorted_distinct(shared[-1][0])[:most].copy()


def _find(identity: Identity, sought: frozenset[int], job: ScanJob, context: ScanContext) -> dict[int, tuple[int, str]]:
    """The first row and the text of each digest that the file holds."""
    ids = [each for each in job.identities if each.kind == "id" and identity.kind == "values"]
    shown = ids[0] if ids else identity

    def search(block: Block) -> dict[int, tuple[int, str]]:
        values, hits = source.read(block, only=identity), {}
        words = source.digests(values, identity)[0]
        rows = np.flatnonzero(_among(words, np.fromiter(sought, np.uint64)))
        for row in rows[np.unique(words[rows], return_index=True)[1]].tolist():
            hits[int(words[row])] = values.place_in_block(row), source.identity_text(values, shown, row)[:300]
        return hits

    found: dict[int, tuple[int, str]] = {}
    with open_values(job, context) as (table, source):
        for before, hits in each_block(job, context, table, search):
            found = {word: (before + row + 1, text) for word, (row, text) in hits.items()} | found
            if len(found) == len(sought):
                break
    return found
