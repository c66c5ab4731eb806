"""Counting the identities that two sides share, part by part (method, "Independence")."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product

import numpy as np

from evidence_gen.common.arrays import Flags, sorted_distinct
from evidence_gen.copies import Conflicts, Leak, Shared
from evidence_gen.copies.comparing.comparisons import Comparison, TableKey
from evidence_gen.copies.comparing.consistency import KeyColumn, differing_forms
from evidence_gen.copies.comparing.ties import Ties, count_ties, rows_of, without_lone
from evidence_gen.copies.identity import Digests, Identity, Words, conflicting, group_sizes, may_recur, occurrences
from evidence_gen.copies.row_sample import distinct
from evidence_gen.copies.spill import PARTS
from evidence_gen.data.base import Block
from evidence_gen.images.rows import FileImages
from evidence_gen.scan.engine import Engine, Stream, joined
from evidence_gen.scan.file_scan import FileFacts, Job, ScanContext, open_values
from evidence_gen.values.source import ValueSource

EXAMPLES = 8
_AT_ONCE = 500_000  # digests in the memory of one thread


@dataclass(frozen=True)
class Scanned:
    """A file whose digests are at hand."""

    job: Job
    facts: FileFacts
    handle: object
    images: FileImages | None = None


Side = Mapping[str, tuple[Sequence[Scanned], Identity]]
"""By data set: its files, and the identity to compare."""

_Found = tuple[list[int], list[int]]
"""The count for each other side, for all together and of recurring values, and the lowest shared digests."""


@dataclass(frozen=True)
class Question:
    """Which rows of the checked tables, or distinct groups of them, occur in any of the others?"""

    checked: tuple[tuple[TableKey, Identity], ...]
    others: tuple[tuple[TableKey, Identity], ...]

    @classmethod
    def of(cls, comparison: Comparison, identities: Mapping[TableKey, Identity]) -> "Question":
        sides = (comparison.checked, comparison.others)
        return cls(*(tuple((key, identities[key]) for key in side) for side in sides))

    @property
    def kind(self) -> str:
        return self.checked[0][1].kind


def _streams(files: Sequence[Scanned], identity: Identity) -> list[Stream]:
    return [(file.handle, file.job.identities.index(identity)) for file in files]


def _parts(files: Sequence[Scanned]) -> list[range]:
    step = min(max(1, PARTS * _AT_ONCE // (sum(file.facts.record.rows for file in files) or 1)), PARTS)
    return [range(start, min(start + step, PARTS)) for start in range(0, PARTS, step)]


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


def _shared(digests: Digests, others: Digests) -> Flags:
    flags = _among(digests[0], others[0])
    flags[flags] = _among(digests[1, flags], others[1]) if flags.any() else False
    return flags


def _recurring(sides: list[Digests]) -> list[Digests]:
    """These digests, less nearly all that occur only once."""
    recurring = may_recur([digests[0] for digests in sides])
    return [digests.compress(flags, axis=1) for digests, flags in zip(sides, recurring, strict=True)]


def _count_distinct(sides: list[Digests]) -> int:
    times = occurrences(_recurring(sides)[0])[1]
    return len(sides[0][0]) - int((times - 1).sum())


def count_distinct(engine: Engine, files: Sequence[Scanned], identity: Identity) -> int:
    return sum(engine.partwise(_count_distinct, [_streams(files, identity)], _parts(files)))


def _count_groups(sides: list[Digests]) -> tuple[int, int]:
    sizes, groups = np.unique(group_sizes(sides[0]), return_counts=True)
    squares = sum(size * size * times for size, times in zip(sizes.tolist(), groups.tolist(), strict=True))
    return int(groups.sum()), squares


def count_groups(engine: Engine, files: Sequence[Scanned], identity: Identity) -> tuple[int, int]:
    """The groups inside the ODD, and the sum of their squared sizes."""
    parts = list(engine.partwise(_count_groups, [_streams(files, identity)], _parts(files)))
    return sum(groups for groups, _ in parts), sum(squares for _, squares in parts)


def _count_conflicts(sides: list[Digests]) -> tuple[int, int, list[int]]:
    inputs, rows = conflicting(sides[0])
    return inputs.shape[1], rows, inputs[0, :EXAMPLES].tolist()


def count_conflicts(engine: Engine, dataset: str, files: Sequence[Scanned], identity: Identity) -> Conflicts:
    inputs, rows, words = zip(
        *engine.partwise(_count_conflicts, [_streams(files, identity)], _parts(files)), strict=True
    )
    lowest = [word for part in words for word in part][:EXAMPLES]
    examples = _examples(engine, {dataset: (files, identity)}, set(lowest))
    return Conflicts(identity.names, sum(inputs), sum(rows), examples)


def _compare_all(tables: list[Digests], kind: str, places: list[list[list[int]]]) -> list[_Found]:
    """`places` says for each question which tables are checked, and which are the others."""
    kept = without_lone(tables) if kind == "values" else _recurring(tables)
    return [_compare(joined([kept[at] for at in own]), [kept[at] for at in others], kind) for own, others in places]


def _compare(checked: Digests, others: list[Digests], kind: str) -> _Found:
    if kind == "values":
        return _compare_values(checked, others)
    flags = [_shared(checked, other) for other in others]
    shared = [occurrences(checked[:, each]) for each in (*flags, np.logical_or.reduce(flags))]
    counts = [len(times) if kind == "group" else int(times.sum()) for _, times in shared]
    return [*counts, 0], shared[-1][0][0, :EXAMPLES].tolist()


def _compare_values(checked: Digests, others: list[Digests]) -> _Found:
    flags = [_among(checked[0], other[0]) for other in others]
    flags.append(np.logical_or.reduce(flags))
    counts = [int(rows_of(checked[:, each]).sum()) for each in flags]
    times = np.concatenate([distinct(other[0], rows_of(other))[1] for other in others])
    return [*counts, int(times[times > 1].sum())], sorted_distinct(checked[0, flags[-1]])[:EXAMPLES].tolist()


def ties_among(engine: Engine, tables: Sequence[Sequence[Scanned]], identity: Identity) -> Ties:
    """Equal values within each of these tables, and between every two."""
    function = partial(count_ties, grouped=[bool(files[0].job.table.group) for files in tables])
    parts = _parts([file for files in tables for file in files])
    return reduce(Ties.merge, engine.partwise(function, [_streams(files, identity) for files in tables], parts))


def compare(
    engine: Engine, files: Mapping[TableKey, Sequence[Scanned]], questions: Sequence[Question]
) -> dict[Question, Shared]:
    """Questions on one kind of identity are answered together, so that each digest is read and sorted once."""
    answers = {}
    for kind in dict.fromkeys(question.kind for question in questions):
        alike = list(dict.fromkeys(question for question in questions if question.kind == kind))
        tables = list(dict.fromkeys(table for each in alike for table in (*each.checked, *each.others)))
        places = [[[tables.index(table) for table in side] for side in (each.checked, each.others)] for each in alike]
        streams = [_streams(files[key], identity) for key, identity in tables]
        parts = _parts([file for key, _ in tables for file in files[key]])
        by_part = engine.partwise(partial(_compare_all, kind=kind, places=places), streams, parts)
        for question, found in zip(alike, zip(*by_part, strict=True), strict=True):
            sides = (question.checked, question.others)
            checked, others = ({key[1]: (files[key], identity) for key, identity in side} for side in sides)
            answers[question] = _answer(engine, checked, others, found)
    return answers


def _answer(engine: Engine, checked: Side, others: Side, found: Sequence[_Found]) -> Shared:
    identity = next(iter(checked.values()))[1]
    everything = [(file, key) for files, key in (*checked.values(), *others.values()) for file in files]
    *by_dataset, total, recurring = np.sum([counts for counts, _ in found], axis=0).tolist()
    lowest = [word for _, words in found for word in words][:EXAMPLES]
    return Shared(
        identity.names,
        total,
        dict(zip(others, by_dataset, strict=True)),
        _examples(engine, checked, set(lowest)),
        sum(file.facts.blanks[file.job.identities.index(key)] for file, key in everything),
        "" if identity.kind == "values" else _spelling_difference(checked, others),
        recurring,
    )


def _spelling_difference(checked: Side, others: Side) -> str:
    def columns(side: Side) -> list[list[KeyColumn]]:
        return [[(table, [f.facts for f in files], name) for name in key.names] for table, (files, key) in side.items()]

    pairs = (pair for tables in product(columns(checked), columns(others)) for pair in zip(*tables, strict=True))
    return next(filter(None, (differing_forms(*pair) for pair in pairs)), "")


def _examples(engine: Engine, checked: Side, sought: set[int]) -> tuple[Leak, ...]:
    """Read the checked files again, as far as needed, for the first row with each digest."""
    leaks: list[Leak] = []
    for dataset, (files, identity) in checked.items():
        for file in files:
            found = engine.visit(partial(_find, identity, frozenset(sought)), file.job) if sought else {}
            leaks += [Leak(text, dataset, file.job.source.name, row) for row, text in sorted(found.values())]
            sought -= set(found)
    return tuple(leaks)


def _find(identity: Identity, sought: frozenset[int], job: Job, context: ScanContext) -> dict[int, tuple[int, str]]:
    """The first row and the text of each digest that the file holds."""
    found: dict[int, tuple[int, str]] = {}
    with open_values(job, context) as (table, source):
        before = 0
        for rows, hits in table.map(partial(_search, source, identity, sought), context.run, context.advance):
            found = {word: (before + row + 1, text) for word, (row, text) in hits.items()} | found
            before += rows
            if len(found) == len(sought):
                break
    return found


@np.errstate(all="ignore")
def _search(
    source: ValueSource, identity: Identity, sought: frozenset[int], block: Block
) -> tuple[int, dict[int, tuple[int, str]]]:
    values = source.read(block, only=identity)
    words = source.digests(values, identity)[0]
    rows = {word: int(flags.argmax()) for word in sought if (flags := words == np.uint64(word)).any()}
    hits = {
        word: (values.place_in_block(row), source.identity_text(values, identity, row)[:300])
        for word, row in rows.items()
    }
    return block.rows, hits
