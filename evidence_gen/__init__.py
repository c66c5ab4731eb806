"""From an Operational Design Domain and data to a compliance dossier. docs/api.md has the guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evidence_gen.api import assess, build, diff, init, load_project, load_results, plan, render, split, verify
from evidence_gen.common import VERSION as __version__
from evidence_gen.errors import EvidenceError

if TYPE_CHECKING:
    from evidence_gen import review
    from evidence_gen.project.model import Project
    from evidence_gen.results.model import Results

__all__ = [
    "EvidenceError",
    "Project",
    "Results",
    "__version__",
    "assess",
    "build",
    "diff",
    "init",
    "load_project",
    "load_results",
    "plan",
    "render",
    "review",
    "split",
    "verify",
]
_HOMES = {"Project": "project.model", "Results": "results.model"}


def __getattr__(name: str) -> Any:
    """The heavier names load on first use, which keeps `--help` quick."""
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name == "review":
        return import_module(f"{__name__}.review")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
