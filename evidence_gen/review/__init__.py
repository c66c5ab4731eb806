"""What people add to the evidence: records, their validity, findings and freezes. docs/api.md has the functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evidence_gen.review.commands import (
        answer,
        close,
        declare,
        deviate,
        freeze,
        import_notes,
        not_applicable,
        renew,
        reopen,
        withdraw,
    )

__all__ = [
    "answer",
    "close",
    "declare",
    "deviate",
    "freeze",
    "import_notes",
    "not_applicable",
    "renew",
    "reopen",
    "withdraw",
]


def __getattr__(name: str) -> Any:
    """The functions run whole assessments, which read this package's records. So they load on first use."""
    if name in __all__:
        return getattr(import_module("evidence_gen.review.commands"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
