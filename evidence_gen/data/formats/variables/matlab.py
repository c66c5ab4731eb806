"""MATLAB files of either kind, and what is common to both. A struct's field is `a.b`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.table import Contents, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable

HEADER_BYTES = 128
OBJECT = "is a MATLAB object, such as a table, a string or a sparse matrix"
OBJECT_REMEDY = "Save plain arrays, as `table2struct(t, 'ToScalar', true)`, `cellstr` and `full` give them."
MIXED_CELLS = "holds cells that are not each one number or one text"


def with_units(variables: Iterable[Variable | Unreadable], texts: Mapping[str, str]) -> Sequence[Variable | Unreadable]:
    """In a struct of `data` and `Units`, as flight recordings have for each parameter, the one is in the other."""
    units = {name.lower(): text for name, text in texts.items()}
    found = []
    for each in variables:
        struct, _, field = each.name.lower().rpartition(".")
        unit = units.get(f"{struct}.units") or units.get(f"{struct}.unit")
        is_signal = unit and field in ("data", "value", "values")
        found.append(replace(each, unit=unit or "") if is_signal and isinstance(each, Variable) else each)
    return found


def _contents(file: OpenFile) -> Contents:
    version = file.peek(HEADER_BYTES - 4, 4)
    if version in (b"\x00\x02IM", b"\x02\x00MI"):
        from evidence_gen.data.formats.variables import matlab_7

        return matlab_7.contents(file)
    if version in (b"\x00\x01IM", b"\x01\x00MI"):
        from evidence_gen.data.formats.variables import matlab_5

        return matlab_5.contents(file, "little" if version.endswith(b"IM") else "big")
    raise Fault("the file is truncated or damaged, or older than MATLAB 5", "Save it again with `-v7` or `-v7.3`.")


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
