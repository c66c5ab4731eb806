"""Frozen dataclasses to and from strict JSON, for `results.json`, the cache and fingerprints."""

import base64
import dataclasses
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

T = TypeVar("T")

_SCALARS = frozenset((str, int, float))


def plain(value: Any) -> Any:
    """The value as dicts, lists and scalars. Bytes are in Base64, and a project model keeps only the typed keys."""
    if isinstance(value, str | int | float) or value is None:
        return value
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_unset=True)
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    items = list(value)
    return items if _SCALARS.issuperset(map(type, items)) else [plain(each) for each in items]


def compact(value: Any) -> bytes:
    return to_json(plain(value), inf_nan_mode="null")


def readable(value: Any) -> bytes:
    """JSON with one key on each line, and each list of scalars on one line."""
    return _indented(plain(value), b"\n") + b"\n"


def _indented(value: Any, margin: bytes) -> bytes:
    inner = margin + b" "
    if isinstance(value, dict) and value:
        lines = (inner + to_json(key) + b": " + _indented(each, inner) for key, each in value.items())
        return b"{" + b",".join(lines) + margin + b"}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return b"[" + b",".join(inner + _indented(each, inner) for each in value) + margin + b"]"
    return to_json(value, inf_nan_mode="null")


def fingerprint(*parts: Any) -> str:
    """A short digest of values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(plain(parts), sort_keys=True).encode()).hexdigest()[:16]


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def parse(kind: type[T], content: bytes) -> T:
    """Raises pydantic's `ValidationError`."""
    parsed: T = adapter(kind).validate_json(content)  # type: ignore[arg-type]
    return parsed


def first_error(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{first['msg']} at {'.'.join(map(str, first['loc']))}" if first["loc"] else first["msg"]
