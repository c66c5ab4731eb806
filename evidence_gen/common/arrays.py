"""Names for the kinds of array that pass between the steps."""

from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]
Integers = NDArray[np.integer[Any]]
Counts = Annotated[
    NDArray[np.int64],
    GetPydanticSchema(
        lambda _type, _handler: core_schema.no_info_wrap_validator_function(
            # The cache gives arrays, and `results.json` lists.
            lambda values, check: values if isinstance(values, np.ndarray) else np.array(check(values), np.int64),
            core_schema.list_schema(core_schema.int_schema(ge=0, lt=2**53)),
        )
    ),
]

_Integer = TypeVar("_Integer", bound=np.integer)


def sorted_distinct(integers: NDArray[_Integer]) -> NDArray[_Integer]:
    """The same as `np.unique`, which takes several times as long because it hashes integers before it sorts them."""
    ordered = np.sort(integers)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def starts_of_runs(*columns: Integers | Flags) -> Positions:
    """Where each run of equal rows starts."""
    changes = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.append(len(columns[0]) > 0, changes))


def consecutive_runs(rising: Positions) -> list[Positions]:
    """Rising integers, split wherever one is skipped: [1, 2, 5] gives [1, 2] and [5]."""
    return np.split(rising, np.flatnonzero(np.diff(rising) > 1) + 1)
