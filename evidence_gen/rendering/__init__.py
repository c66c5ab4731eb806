"""From results to figures, HTML, PDF and exports. Decides nothing, and reads no data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from evidence_gen.errors import OutputError, Problem
from evidence_gen.rendering.typesetting import Typesetter, start_typesetter


@dataclass(frozen=True)
class Formats:
    """The forms of the dossier that a build was asked for."""

    html: bool
    pdf: Typesetter | None = None


@contextmanager
def open_formats(formats: Iterable[str]) -> Iterator[Formats]:
    """Comes first in a build, so that the typesetter loads its libraries while the build loads its own."""
    listed = formats.split(",") if isinstance(formats, str) else formats
    names = {name.strip().lower() for name in listed}
    for name in sorted((names or {""}) - {"pdf", "html"}):
        raise OutputError(Problem(f"'{name}' is not a format of the dossier", "Choose pdf, html or pdf,html."))
    with start_typesetter() if "pdf" in names else nullcontext() as typesetter:
        yield Formats("html" in names, typesetter)
