"""Files that cannot be set side by side: a column in two units, or an id in two forms."""

from collections.abc import Iterable, Mapping, Sequence

from evidence_gen.copies.identity import FORMS, Form
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.units import same_unit
from evidence_gen.scan.file_scan import FileFacts

_PRESENT = 0.01  # of a file's rows, for a form to count as one that the file uses

KeyColumn = tuple[str, Sequence[FileFacts], str]
"""A table's name, its files, and the name of one id or group column."""


def refuse_mixed_units(scans: Iterable[FileFacts]) -> None:
    """Nothing converts a column that the ODD gives no unit, so the files that state one must agree."""
    first_with: dict[str, FileFacts] = {}
    for scan in scans:
        for name, unit in scan.units.items():
            first = first_with.setdefault(name, scan)
            if not same_unit(unit, first.units[name]):
                cause = f"'{name}' is in '{unit}' here, but in '{first.units[name]}' in {first.record.path}"
                remedy = "Use one unit in all files. A range is converted once its parameter has a `unit`."
                raise DataError(Problem(cause, remedy, scan.record.path))


def differing_forms(one: KeyColumn, other: KeyColumn) -> str:
    """How the two columns differ, if a file on either side is mostly in a form that the other side does not use.

    A file of text is no such sign by itself: rows that were added later often have names in place of numbers.
    """
    for (_, files, name), (table, others, counterpart) in ((one, other), (other, one)):
        used = [form for scan in others for form in _used(scan.forms[counterpart])]
        for scan in files if used else ():
            for form in _used(scan.forms[name])[:1]:
                if form not in used and form != FORMS[Form.TEXT]:
                    return f"{name} holds {form} in {scan.record.path}, but {used[0]} in {table}"
    return ""


def _used(rows: Mapping[str, int]) -> list[str]:
    """The forms that a file uses, the most frequent first."""
    least = _PRESENT * sum(rows.values())
    return sorted((form for form in rows if rows[form] >= least), key=lambda form: (-rows[form], form))
