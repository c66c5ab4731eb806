"""What people add to the evidence: records, their validity, reviewers' notes and freezes.

The public functions that add records (docs/api.md) run whole assessments, so they lie in `recording/`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evidence_gen.recording import *  # noqa: F403


def __getattr__(name: str) -> object:
    functions = import_module("evidence_gen.recording")
    if name == "__all__" or name in functions.__all__:
        return getattr(functions, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
