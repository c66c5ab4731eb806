"""The one exception family. The command line prints these as sentences and exits with 2."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    """What is wrong, where, and what to do about it."""

    cause: str
    remedy: str = ""
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, f"line {self.line}" if self.line else "") if part)
        head = f"{place}: {self.cause}" if place else self.cause
        return f"{head}\n  {self.remedy}" if self.remedy else head


class EvidenceError(Exception):
    """The job could not be done. Earlier outputs are as they were."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ProjectError(EvidenceError):
    """A project, review or catalogue file has mistakes."""


class DataError(EvidenceError):
    """A data or results file cannot be read as declared."""


class OutputError(EvidenceError):
    """An output cannot be made or written."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), folded, n=1)
    return folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for an unknown word: the nearest choice, or the first few."""
    known = list(choices)
    if match := nearest(word, known):
        return f"Did you mean '{match}'?"
    if not known:
        return "There is none to choose from."
    return f"Choose from: {', '.join(known[:20])}{', …' if len(known) > 20 else ''}."
