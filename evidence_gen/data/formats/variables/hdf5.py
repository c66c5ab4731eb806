"""HDF5 files, which netCDF 4 and MATLAB 7.3 files are too. Nothing is read from outside the file's own bytes."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables import Variables, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.names import check_width
from evidence_gen.data.numbers import widen

try:
    import h5py
except ImportError:
    raise Fault(
        "reading HDF5 and MATLAB 7.3 files needs h5py", "In evidence-gen's folder, run `pip install '.[hdf5]'`."
    ) from None

_ELSEWHERE = "Name the file and the dataset that hold the values, so that they are hashed."
_DEEPEST = 32  # groups within groups


def walk(
    file: OpenFile, separator: str, is_entered: Callable[[str, Any], bool]
) -> Iterator[tuple[str, Any] | Unreadable]:
    """The name and object of each dataset, and of each group that is not entered. No link is followed."""
    root = file.keep_open(h5py.File(file.open_for_seeking(), "r"))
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
                if item.id not in above and len(above) < _DEEPEST:
                    groups.append((name + separator, item, (*above, item.id)))
            elif not isinstance(item, h5py.Datatype):
                yield name, item


def obstacle(name: str, dataset: Any) -> Unreadable | None:
    """Why a dataset's values cannot be taken from this file. HDF5 would give zeros for those never written."""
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
        written = dataset.id.get_num_chunks() >= needed
    else:
        written = dataset.id.get_storage_size() > 0 or not dataset.size
    if not written:
        return Unreadable(name, "has parts that were never written", "Save only the rows that were recorded.")
    return None


def text_attribute(item: Any, *names: str) -> str:
    """The first of these attributes, in any case."""
    for key in item.attrs:
        if key.lower() in names and np.size(value := item.attrs[key]) == 1:
            text = np.ravel(value)[0]
            return text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    return ""


def _variable(name: str, item: Any) -> Variable | Unreadable:
    if not isinstance(item, h5py.Dataset):
        return Unreadable(name, "is a table in pandas' own layout", "Save it with `to_parquet`.")
    if refused := obstacle(name, item):
        return refused
    types = [item.dtype[field] for field in item.dtype.names] if item.dtype.names else [item.dtype]
    if any(each.hasobject and not h5py.check_string_dtype(each) for each in types):
        return Unreadable(name, "holds lists or references, not one value for each row")
    unit = text_attribute(item, "units", "unit")
    return Variable(name, item, chunk=item.chunks or (1,), unit=unit, decode=_decoder(item))


def _decoder(dataset: Any) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Applies netCDF's attributes for missing values and for packing."""
    if dataset.dtype.kind not in "iuf":
        return np.asarray
    missing = [*_numbers(dataset, "_FillValue"), *_numbers(dataset, "missing_value")]
    packing = {key: value for key in ("scale_factor", "add_offset") for value in widen(_numbers(dataset, key)).tolist()}

    def unpack(values: NDArray[Any]) -> NDArray[Any]:
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        numbers = np.where(np.isin(values, missing), np.nan, widen(values))
        return np.asarray(numbers * packing.get("scale_factor", 1) + packing.get("add_offset", 0))

    return unpack if missing or packing else np.asarray


def _numbers(dataset: Any, attribute: str) -> Any:
    values = np.ravel(dataset.attrs.get(attribute, []))
    return values.astype(values.dtype.newbyteorder("=") if values.dtype.kind in "iuf" else np.float64)


def _contents(file: OpenFile) -> tuple[str, Variables]:
    found = walk(file, "/", lambda _, group: "pandas_type" not in group.attrs)
    return "HDF5", [each if isinstance(each, Unreadable) else _variable(*each) for each in found]


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
