"""What every rule is given, and what it yields: the key at fault, the cause and a remedy."""

from collections.abc import Callable, Iterator

from evidence_gen.errors import suggest
from evidence_gen.project.model import Project
from evidence_gen.project.yaml_file import KeyPath

Mistakes = Iterator[tuple[KeyPath, str, str]]
Intact = Callable[..., bool]
"""Whether the key is free of mistakes that are already reported, so that none is reported twice over."""


def under(at: KeyPath, found: Mistakes) -> Mistakes:
    return (((*at, *key), cause, remedy) for key, cause, remedy in found)


def unknown_parameter(key: KeyPath, name: str, project: Project, intact: Intact) -> Mistakes:
    if name not in project.odd and intact("odd", name):
        yield key, "is not a parameter of the ODD", suggest(name, project.odd)
