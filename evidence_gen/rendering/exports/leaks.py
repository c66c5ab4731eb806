"""`leaks.csv`: every group, id and image that is shared, repeated or suspected of being a copy."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from evidence_gen.copies import CopiedFlight, Leak
from evidence_gen.copies.signs.values import find_copies
from evidence_gen.images import ImageCopies
from evidence_gen.rendering.escaping import csv_bytes
from evidence_gen.results.model import Results

_SIGNS = {"equal": "equal means and spreads", "part": "many equal rows", "near": "nearly equal values"}
_ELSEWHERE = {True: "; other columns agree", False: "; other columns differ", None: ""}


class LeakRow(NamedTuple):
    kind: str
    dataset: str
    name: str
    other_dataset: str
    other_name: str
    sign: str
    file: str = ""
    row: int | str = ""


def leaks(results: Results) -> bytes:
    return csv_bytes(LeakRow._fields, chain(_between_sets(results), _of_each_set(results)))


def _between_sets(results: Results) -> Iterator[LeakRow]:
    for pair in results.measurements.pairs:
        one, other = pair.checked[0], pair.others[0]
        if results.project.have_one_role(one, other):
            continue
        yield from _same("group", pair.groups.examples if pair.groups else (), other, "same group")
        yield from _flights(pair.flights.pairs if pair.flights else (), one, other)
        for key in pair.disjoint:
            yield from _same("key", key.examples, other, "same value of a disjoint key")
        for key in pair.recordings:
            yield from _same("key", key.examples, other, "same recording")
        if pair.identity == "id":
            yield from _same("id", pair.rows.examples, other, "same id")
        if pair.values and find_copies(pair.values):
            yield from _same("row", pair.equal_rows, other, "equal values")
        yield from _images(pair.images, one, other)


def _of_each_set(results: Results) -> Iterator[LeakRow]:
    """What it repeats, and what an earlier issue trained or validated on."""
    for name, measured in results.measurements.datasets.items():
        yield from _flights(measured.copied_flights, name, name)
        yield from _same("id", measured.repeated_ids, name, "same id")
        yield from _same("row", measured.repeated_rows, name, "equal values")
        yield from _images(measured.image_repeats, name, name)
        for issue, groups in (measured.seen_before or {}).items():
            yield from (LeakRow("group", name, each, issue, each, "trained or validated on") for each in groups)


def _same(kind: str, found: Iterable[Leak], other: str, sign: str) -> Iterator[LeakRow]:
    for each in found:
        match = "" if kind == "row" else each.identity
        yield LeakRow(kind, each.dataset, each.identity, other, match, sign, each.file, each.row)


def _flights(pairs: Iterable[CopiedFlight], one: str, other: str) -> Iterator[LeakRow]:
    for each in pairs:
        yield LeakRow("group", one, each.name, other, each.match, _SIGNS[each.sign] + _ELSEWHERE[each.same_elsewhere])


def _images(found: ImageCopies | None, one: str, other: str) -> Iterator[LeakRow]:
    for name, match, distance in found.named if found else ():
        yield LeakRow("image", one, name, other, match, f"images at a distance of {distance:g}")
