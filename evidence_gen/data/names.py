"""Finds the wanted columns among a table's names, and the units that those names state."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from evidence_gen import limits
from evidence_gen.data.base import Fault, Wanted, shown
from evidence_gen.errors import suggest
from evidence_gen.project.units import OTHER_ZONE, resembles_unit, same_unit

NO_UNIT = ("", "-", "–", "—")
BRACKETED = re.compile(r"\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)")
_WITH_UNIT = re.compile(rf"(.+?) ?(?:{BRACKETED.pattern})")
_ITEM = re.compile(r"(.+)\[(\d{1,9})\]")
_LONGEST_NAME = 300
_KEPT_NAMES = 1024  # every file of a set asks about the same ones


@dataclass(frozen=True)
class FoundColumns:
    """The wanted columns that a table holds."""

    places: Mapping[str, int]
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    units: Mapping[str, str]
    names: Sequence[str] = ()  # of all the table's columns, as written

    def with_units(self, units: Mapping[str, str], line: int | None = None) -> "FoundColumns":
        """With units that the table states elsewhere than in its names. The two must agree."""
        for name, unit in units.items():
            if not same_unit(self.units.get(name, unit), unit):
                cause = f"the column '{name}' is stated to be in both {shown(self.units[name])} and {shown(unit)}"
                raise Fault(cause, "State the unit in one place.", line)
        return replace(self, units={**self.units, **units})


@lru_cache(_KEPT_NAMES)
def tidy(name: str) -> str:
    """A name without the quotes, spaces and line breaks that do not distinguish it."""
    return unicodedata.normalize("NFC", " ".join(name.replace("\ufeff", "").split())).strip('"').strip()


def split_unit(cell: str) -> tuple[str, str]:
    """`alt [ft]` and `alt (ft)` as name and unit. The unit is empty if there is none."""
    name = tidy(cell)
    if not name.endswith(("]", ")")) or len(name) > _LONGEST_NAME or not (match := _WITH_UNIT.fullmatch(name)):
        return name, ""
    unit = (match[2] or match[3] or "").strip()
    return match[1], "" if unit in NO_UNIT else unit


def unbracketed(cell: str) -> str:
    match = BRACKETED.fullmatch(cell.strip())
    return (match[1] or match[2] or "").strip() if match else cell.strip()


def candidates(cells: Sequence[str], wanted: Wanted) -> dict[str, list[int]]:
    """The places that each wanted name could mean. Absent names are left out.

    The closest kind of match wins: the same spelling, then another case, then the same two without a unit.
    A column that spells one wanted name is never taken for another, so `t` and `T` stay apart.
    """
    if not cells:
        return {}
    spelled = {name: tidy(name) for name in wanted.names}
    spellings = set(spelled.values())
    index: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
    for place, cell in enumerate(cells):
        full, (bare, _) = tidy(cell), split_unit(cell)
        index[0, full].append(place)
        index[2, bare].append(place)
        if bare not in spellings and full not in spellings:
            index[1, full.casefold()].append(place)
            index[3, bare.casefold()].append(place)
    found = {}
    for name, spelling in spelled.items():
        keys = enumerate([spelling, spelling.casefold(), spelling, spelling.casefold()])
        if places := next((index[key] for key in keys if key in index), None):
            found[name] = places
    return found


def list_item(name: str) -> tuple[str, int] | None:
    """`bbox[2]` as the list's name and the item's place, counted from 0."""
    return (match[1], int(match[2])) if (match := _ITEM.fullmatch(name)) else None


def list_items(lists: Sequence[str], wanted: Wanted) -> list[tuple[int, int]]:
    """For each wanted name such as `bbox[2]`: its list's place among `lists`, and the item's place in that."""
    items = filter(None, map(list_item, wanted.names))
    found = ((candidates(lists, Wanted(labels=(name,))).get(name, ()), index) for name, index in items)
    return list(dict.fromkeys((place, index) for places, index in found for place in places))


def holds(cells: Sequence[str], wanted: Wanted) -> bool:
    """Whether these could be the names of the wanted table."""
    found = candidates(cells, wanted)
    return bool(found) and all(name in found for name in wanted.required)


def locate(cells: Sequence[str], wanted: Wanted, line: int | None = None) -> FoundColumns:
    """The wanted columns. Refuses a required one that is absent, and any that appears twice."""
    check_width(len(cells), line)
    found = candidates(cells, wanted)
    if any(name not in found for name in wanted.required):
        raise no_columns(cells, wanted, line)
    for name, places in found.items():
        if len(places) > 1:
            where = " and ".join(f"{shown(cells[place])} (column {place + 1})" for place in places[:2])
            remedy = "Rename one of them, or give the full name of the right one under `columns:`."
            raise Fault(f"the column '{name}' appears twice, as {where}", remedy, line)
    units = {name: _stated_unit(cells[place], name, wanted) for name, (place,) in found.items()}
    return FoundColumns(
        places={name: place for name, (place,) in found.items()},
        numbers=tuple(name for name in found if name in wanted.numbers),
        labels=tuple(name for name in found if name in wanted.labels),
        units={name: unit for name, unit in units.items() if unit},
        names=cells,
    )


def no_columns(cells: Sequence[str], wanted: Wanted, line: int | None) -> Fault:
    """Says which columns are not among these names, and suggests the nearest."""
    found = candidates(cells, wanted)
    absent = [name for name in wanted.required or wanted.names if name not in found] or [""]
    taken = {place for places in found.values() for place in places}
    others = [tidy(cell)[:60] for place, cell in enumerate(cells) if place not in taken]
    hint = suggest(absent[0], [name for name in others if name and name.isprintable()])
    cause = "there is no column " + " or ".join(f"'{name}'" for name in absent)
    return Fault(cause, f"{hint} If the data has another name for it, give that under `columns:`.", line)


def check_width(width: int, line: int | None) -> None:
    if width > limits.COLUMNS:
        cause = f"the table has {width:,} columns, and the limit is {limits.COLUMNS:,}"
        raise Fault(cause, "Export only the columns that are needed.", line)


def _stated_unit(cell: str, name: str, wanted: Wanted) -> str:
    """Brackets that the project spells out, or that follow a label, may hold a remark: `alt (baro)`. A zone is none."""
    _, unit = split_unit(cell)
    if not unit or (name in wanted.numbers and tidy(cell).casefold() != tidy(name).casefold()):
        return unit
    return unit if resembles_unit(unit) or (name not in wanted.numbers and OTHER_ZONE.fullmatch(unit)) else ""
