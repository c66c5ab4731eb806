"""A look at the top of the files: how to read them, and the columns that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from evidence_gen.data import Preview
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv
from evidence_gen.starter.files import Files

_PREVIEWS = 12  # for each set; further files are taken to be laid out like its first


@dataclass(frozen=True)
class Layouts:
    previews: Mapping[str, Preview]  # by file
    settings: Mapping[str, Csv]  # for every file
    unnamed: frozenset[str]  # columns with made-up names


def find_layouts(sets: Mapping[str, Files], csv: Csv, header: Sequence[str]) -> Layouts:
    """`header` names the first columns of the files that have no header."""
    previews: dict[str, Preview] = {}
    settings: dict[str, Csv] = {}
    for files in sets.values():
        for name in islice(files.sources, _PREVIEWS):
            previews[name] = _preview(replace(files.sources[name], csv=csv), header)
        settings |= {name: (previews.get(name) or previews[next(iter(files.sources))]).csv for name in files.sources}
    made_up = [name for each in previews.values() if each.headerless for name in each.names]
    if header and not made_up:
        raise DataError(Problem("every file has a header of its own", "Leave out --header, and choose with --columns."))
    return Layouts(previews, settings, frozenset(made_up) - set(header))


def _preview(source: Source, header: Sequence[str]) -> Preview:
    found = source.preview()
    if not (header and found.headerless):
        return found
    if len(header) > len(found.names):
        cause = f"has {len(found.names)} columns, but --header names {len(header)}"
        raise DataError(Problem(cause, "Name them from the left, as far as they are needed.", source.name))
    return replace(source, csv=Csv(header=(*header, *found.names[len(header) :])).over(source.csv)).preview()
