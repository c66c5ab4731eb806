"""Characters that no font of this machine has."""

import unicodedata
from collections.abc import Collection, Iterator

from evidence_gen.common.serialising import plain
from evidence_gen.common.wording import listing
from evidence_gen.errors import OutputError, Problem
from evidence_gen.results.model import Results
from evidence_gen.review.records import REVIEW_FILE

_MOST_NAMED = 10


def spelled_out(page: str, missing: Collection[str], results: Results) -> str:
    """The page with its code in place of each such symbol in a review record, since those are other people's words.

    Raises `OutputError`, naming the text that holds it, for a letter and for a character from anywhere else.
    """
    own = dict(_texts(plain(results.project), ""))
    recorded = {
        f"the {record.title} by {record.by} on {record.subject} in {REVIEW_FILE}": f"{record.by} {record.text}"
        for record in results.review.records
        if any(character in f"{record.by} {record.text}" for character in missing)
    }
    by_place: dict[str, list[str]] = {}
    for character in missing:
        keys = [f"`{key}`" for key, text in own.items() if character in text]
        records = [name for name, text in recorded.items() if character in text]
        if keys or not records or unicodedata.category(character).startswith("L"):
            place = listing([*keys, *records][:3]) if keys or records else "a value or a name from the data"
            by_place.setdefault(place, []).append(character)
    if by_place:
        raise OutputError(*(_problem(place, characters) for place, characters in by_place.items()))
    return page.translate({ord(character): f"[{_code(character)}]" for character in missing})


def _texts(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Every text and name in the project, with the key that it stands under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        yield key or "the project file", " ".join(map(str, value))
        for name, each in value.items():
            yield from _texts(each, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list | tuple):
        for at, each in enumerate(value):
            yield from _texts(each, f"{key}[{at}]")


def _code(character: str) -> str:
    return f"U+{ord(character):04X}"


def _problem(place: str, characters: list[str]) -> Problem:
    shown = ", ".join(f"{character} ({_code(character)})" for character in characters[:_MOST_NAMED])
    return Problem(
        f"no installed font has these characters of {place}, so the PDF cannot show them: {shown}",
        "Install a font that has them, such as Noto, or change the text, or use `--format html`.",
    )
