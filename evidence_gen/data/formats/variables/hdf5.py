"""HDF5 files, which netCDF 4 and MATLAB 7.3 files are too. Nothing is read from outside the file's own bytes."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from evidence_gen import limits
from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.variable import UNIT_KEYS, Unreadable, Variable, described, text_under, unit_at
from evidence_gen.data.names import check_width

_ELSEWHERE = "Name the file and the dataset that hold the values, so that they are hashed."
_DEEPEST = 32  # groups within groups


def walk(
    file: OpenFile, separator: str, is_entered: Callable[[str, Any], bool]
) -> Iterator[tuple[str, Any] | Unreadable]:
    """The name and object of each dataset, and of each group that is not entered. No link is followed."""
    root = file.stack.enter_context(h5py.File(file.open_for_seeking(), "r"))
    groups: list[tuple[str, Any, tuple[Any, ...]]] = [("", root, (root.id,))]
    count = 0
    while groups:
        prefix, group, above = groups.pop(0)
        check_width(count := count + len(group), None)
        for key in group:
            name = prefix + (key if isinstance(key, str) else key.decode(errors="replace"))
            link = group.get(key, getlink=True)
            if not isinstance(link, h5py.HardLink):
                yield Unreadable(name, "is a link to another file or dataset", _ELSEWHERE)
            elif isinstance(item := group[key], h5py.Group) and is_entered(name, item):
                if item.id in above or len(above) >= _DEEPEST:
                    yield Unreadable(name, "is a group within itself, or within too many others", _ELSEWHERE)
                else:
                    groups.append((name + separator, item, (*above, item.id)))
            elif not isinstance(item, h5py.Datatype):
                yield name, item


def obstacle(name: str, dataset: Any) -> Unreadable | None:
    """Why a dataset's values cannot be taken from this file. Without a fill value, those never written would be 0."""
    if dataset.is_virtual or dataset.external:
        return Unreadable(name, "keeps its values in other files or datasets", _ELSEWHERE)
    if dataset.shape is None:
        return Unreadable(name, "is empty")
    settings = dataset.id.get_create_plist()
    for code, *_ in map(settings.get_filter, range(settings.get_nfilters())):
        if not h5py.h5z.filter_avail(code):
            return Unreadable(name, f"is compressed with HDF5 filter {code}", "Save it with gzip, or use h5repack.")
    if dataset.chunks:
        needed = math.prod(-(-length // chunk) for length, chunk in zip(dataset.shape, dataset.chunks, strict=True))
        unwritten = (needed - dataset.id.get_num_chunks()) * math.prod(dataset.chunks)
    else:
        unwritten = 0 if dataset.id.get_storage_size() else dataset.size
    is_filled = unwritten > 0 and settings.get_fill_time() != h5py.h5d.FILL_TIME_NEVER and _is_filled(dataset)
    if unwritten > (limits.UNWRITTEN_VALUES if is_filled else 0):
        return Unreadable(name, "has parts that were never written", "Save only the rows that were recorded.")
    return None


def _is_filled(dataset: Any) -> Any:
    """Whether an unwritten value will be read as missing."""
    if dataset.dtype.kind not in "iuf":
        return False
    return _is_marker(dataset.fillvalue, dataset.dtype) or np.all(dataset.attrs.get("_FillValue") == dataset.fillvalue)


def _is_marker(fill: Any, dtype: np.dtype[Any]) -> bool:
    """A fill value of 0 marks nothing, since it is HDF5's default. Nor does one that an enumeration names."""
    return dtype.kind in "iuf" and fill != 0 and fill not in (h5py.check_enum_dtype(dtype) or {}).values()


def _variable(name: str, item: Any) -> Variable | Unreadable:
    if not isinstance(item, h5py.Dataset):
        return Unreadable(name, "is a table in pandas' own layout", "Save it with `to_parquet`.")
    if refused := obstacle(name, item):
        return refused
    fields = item.dtype.names or ()
    types = [item.dtype[field] for field in fields] or [item.dtype]
    if any(each.hasobject and not h5py.check_string_dtype(each) for each in types):
        return Unreadable(name, "holds lists or references, not one value for each row")
    variable = Variable(name, item, chunk=item.chunks or (1,))
    if not fields:
        return _described(variable, item.attrs, item.fillvalue if item.dtype.kind in "iuf" else 0)
    parts = {}
    for place, field in enumerate(fields):
        part = Variable(name, np.empty(0, item.dtype[field]))
        fill = 0 if item.dtype.hasobject else item.fillvalue[field]
        if isinstance(found := _described(part, {"units": _field_unit(item, place)}, fill), Variable):
            parts[field] = found
    return replace(variable, fields=parts)


def _described(variable: Variable, attributes: Any, fill: Any) -> Variable | Unreadable:
    names = {code: text for text, code in (h5py.check_enum_dtype(variable.stored.dtype) or {}).items()}
    is_marker = _is_marker(fill, variable.stored.dtype)
    return described(replace(variable, names=names), attributes, fill if is_marker else None)


def _field_unit(dataset: Any, place: int) -> str:
    """From an attribute such as `alt_units` or `FIELD_0_UNITS`, or else from a list or a record of units."""
    fields, field = dataset.dtype.names, dataset.dtype.names[place]
    own = [f"{start}{key}" for start in (f"{field}_", f"field_{place}_") for key in UNIT_KEYS]
    own += [f"{key}_{field}" for key in UNIT_KEYS]
    if unit := text_under(dataset.attrs, *own):
        return unit
    for units in (np.ravel(dataset.attrs[key]) for key in dataset.attrs if key.lower() in UNIT_KEYS):
        if units.dtype.names:
            return text_under({each: units[each] for each in units.dtype.names}, field)
    return unit_at(text_under(dataset.attrs, *UNIT_KEYS, "field_units"), place, len(fields))


def contents(file: OpenFile) -> list[Variable | Unreadable]:
    """netCDF4 reads the arrays of a netCDF file that have passed the checks here, unless it could meet a link."""
    found = list(walk(file, "/", lambda _, group: "pandas_type" not in group.attrs))
    variables = [each if isinstance(each, Unreadable) else _variable(*each) for each in found]
    datasets = [each[1] for each in found if isinstance(each, tuple) and isinstance(each[1], h5py.Dataset)]
    is_whole = len(datasets) == len(found) and not any(each.is_virtual or each.external for each in datasets)
    if is_whole and any("_Netcdf4Dimid" in each.attrs for each in datasets):
        from evidence_gen.data.formats.variables import netcdf

        # h5py also reads what is too large to fetch whole, or is not quite netCDF.
        with suppress(Fault, OSError, AttributeError, LookupError, RuntimeError, ValueError):
            by_name = {each.name: each for each in netcdf.contents(file)}
            variables = [by_name.get(each.name, each) if isinstance(each, Variable) else each for each in variables]
    return variables
