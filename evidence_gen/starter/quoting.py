"""Values as YAML on one line, quoted only where they need it."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction

import yaml

_PLAIN = re.compile(r"(?:[^\W\d]|\.{1,2}/)[\w./*=-]*")
_RESERVED = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}  # to other YAML readers, too


def flow(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int() | float() | Fraction():
            return repr(float(value) + 0.0).removesuffix(".0")
        case str() if _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
            return value
        case Mapping():
            return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(flow, value))}]"
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
