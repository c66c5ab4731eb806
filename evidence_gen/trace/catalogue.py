"""Objective catalogues and their mapping onto checks, from `traceability/` or from the user's YAML."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import KINDS
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.fields import InvalidValue, Keyword, Listed, Model, Name, Text
from evidence_gen.project.model import Project, Role
from evidence_gen.project.yaml_file import Mistakes, YamlFile

DEFAULT = "easa-issue-02"
_OF_THE_MODEL = {"LM-09", "LM-13"}  # the default catalogue traces them only in a project with `performance`
Topic = Literal[
    "odd", "targets", "criteria", "files", "rows", "fit", "cells", "identity", "quality", "provenance", "model"
]
"""A part of the dossier that supports an item without deciding it."""
Statement = Literal["accuracy", "traces-to", "real-test-data"]
"""What the project file may state of every parameter, or of every test file."""


def _known_kind(name: str) -> str:
    if name not in KINDS:
        raise InvalidValue("is not a known kind of check", suggest(name, KINDS))
    return name


KindName = Annotated[str, AfterValidator(_known_kind), Field(json_schema_extra={"enum": list(KINDS)})]


class Objective(Model):
    title: Text
    section: Text = ""
    note: Text = ""
    partial: bool = False  # traced only as far as the evidence reaches
    items: Annotated[dict[Name, Text], Field(min_length=1)]


class Answer(Model):
    """How one item is answered."""

    checks: Listed[Keyword[KindName]] = ()
    only: Keyword[Role] | None = None  # link the checks of sets with this role alone
    needs: Listed[Keyword[Role]] = ()  # a role with no set adds an open link
    applicant: Text = ""  # a requirement that only the applicant can answer
    captures: bool = False  # it asks that requirements be stated, so one of the applicant's own answers `applicant`
    or_stated: Keyword[Statement] | None = None  # this in the project file answers `applicant` too
    verifies: Listed[str] = ()  # the items whose requirements the data must meet here
    rationale: bool = False  # a linked fit that passes with a rating below excellent needs one
    support: Listed[Keyword[Topic]] = ()
    rests_on: Listed[Keyword[Topic]] | None = None  # the topics that a declaration is bound to, if not `support`

    @property
    def bound_to(self) -> tuple[Topic, ...]:
        """A declaration goes stale when one of these changes."""
        return self.support if self.rests_on is None else self.rests_on


class Wording(Model):
    item: Text
    applicant: Text = ""


class Catalogue(Model):
    title: Text
    issue: Text = ""
    note: Text = ""
    objectives: Annotated[dict[Name, Objective], Field(min_length=1)]
    mapping: dict[str, Answer] = {}
    first_wording: dict[str, Wording] = {}  # by item. Records are bound to this, so rewording makes none stale


def item_id(objective: str, letter: str) -> str:
    return f"{objective}({letter})"


def linked_kinds(answer: Answer, catalogues: Sequence[Catalogue]) -> list[str]:
    """The kinds that it names, and those that follow one of them and that no catalogue names.

    So a catalogue that was written before a kind existed leaves none of its checks unlinked.
    """
    named = {name for catalogue in catalogues for each in catalogue.mapping.values() for name in each.checks}
    linked = list(answer.checks)
    for name in linked:  # grows, so that a kind may follow one that follows another
        linked += [kind.name for kind in KINDS.values() if kind.follows == name and kind.name not in named]
    return linked


def load_catalogues(project: Project) -> tuple[Catalogue, ...]:
    """Raises `ProjectError` for a broken or a missing link."""
    loaded = [(name, _load(name, project.folder)) for name in project.catalogue or (DEFAULT,)]
    own = {objective for name, each in loaded if name != DEFAULT for objective in each.objectives}
    own |= set() if project.performance else _OF_THE_MODEL
    catalogues = tuple(_leaving_to_others(each, own) if name == DEFAULT else each for name, each in loaded)
    found = (*_between(catalogues, project), *_own_requirements(catalogues, project))
    if problems := [Problem(cause, remedy, project.path.name) for cause, remedy in found]:
        raise ProjectError(*problems)
    return catalogues


def _leaving_to_others(catalogue: Catalogue, others: set[str]) -> Catalogue:
    """Drops each partly traced objective that one of the user's catalogues defines too, so that theirs is used."""
    kept = {name: each for name, each in catalogue.objectives.items() if not (each.partial and name in others)}
    items = {item_id(name, letter) for name, each in kept.items() for letter in each.items}
    mapping = {item: answer for item, answer in catalogue.mapping.items() if item in items}
    return catalogue.model_copy(update={"objectives": kept, "mapping": mapping})


def _load(name: str, folder: Path) -> Catalogue:
    path = Path(str(files("evidence_gen.traceability") / f"{name}.yaml")) if name == DEFAULT else folder / name
    document = YamlFile(path, name)
    if isinstance(mapping := document.data.get("mapping"), str):
        document.data["mapping"] = document.include(path.parent / mapping, mapping, ("mapping",))
    catalogue = document.validate(Catalogue)
    document.report_all(_links(catalogue))
    if document.problems:
        raise document.error()
    return catalogue


def _links(catalogue: Catalogue) -> Mistakes:
    items = {
        item_id(name, letter): (name, letter) for name, each in catalogue.objectives.items() for letter in each.items
    }
    for item, (name, letter) in items.items():
        if item not in catalogue.mapping:
            remedy = f"Add `{item}:` under `mapping`."
            yield ("objectives", name, "items", letter), "has no entry in the mapping", remedy
    for item, answer in catalogue.mapping.items():
        if item not in items:
            yield ("mapping", item), "is not an item of the catalogue", suggest(item, items)
        elif not (answer.checks or answer.applicant):
            yield ("mapping", item), "links to nothing", "Give it `checks`, or an `applicant` requirement."
        elif answer.or_stated and not answer.applicant:
            yield ("mapping", item), "lacks 'applicant'", "State what is asked while the project does not answer it."
        for other in answer.verifies:
            if other not in items or other == item:
                yield ("mapping", item), f"verifies '{other}', which is no other item here", suggest(other, items)


def _own_requirements(catalogues: Sequence[Catalogue], project: Project) -> Iterator[tuple[str, str]]:
    """Each is tied to an item, and has an id that the dossier does not give to one of its own."""
    items = [item for catalogue in catalogues for item in catalogue.mapping]
    kinds = [kind for name, kind in KINDS.items() if name != "requirement"]
    taken = {kind.requirement_id(scope.name) for kind in kinds for scope in (CheckScope(), *kind.scopes(project))}
    objectives = (name for catalogue in catalogues for name in catalogue.objectives)
    prefixes = ("DQR-SET-", *(f"DQR-{name}-" for name in objectives))
    for own in project.requirements:
        if own.item not in items:
            yield f"requirement {own.id} is tied to '{own.item}', which is no item", suggest(own.item, items)
        if own.id in taken or own.id.startswith(prefixes):
            yield f"requirement {own.id} has an id of the kind that this tool gives its own", "Give it another."


def _between(catalogues: Sequence[Catalogue], project: Project) -> Iterator[tuple[str, str]]:
    """No objective is named twice, and no check that the project will produce is left unlinked."""
    names = [name for catalogue in catalogues for name in catalogue.objectives]
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        yield f"objective '{name}' is in two catalogues", "Give one of them a prefix."
    answers = [answer for catalogue in catalogues for answer in catalogue.mapping.values()]
    links = [(answer.only, linked_kinds(answer, catalogues)) for answer in answers]
    for name, kind in KINDS.items():
        if kind.lacking_role:  # linked through `needs` and `only`
            continue
        roles = {role for role, linked in links if name in linked}
        sets = [scope.dataset for scope in kind.scopes(project)]
        if any(not roles or (each and roles.isdisjoint((None, project.role(each)))) for each in sets):
            yield f"the catalogue links no item to some '{name}' checks", f"Map them, or add {DEFAULT} to `catalogue`."
