"""From `evidence.yaml` to a validated `Project`."""

from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

from evidence_gen.errors import Problem, ProjectError
from evidence_gen.project.model import Project
from evidence_gen.project.rules import mistakes
from evidence_gen.project.yaml_file import MOST_PROBLEMS, KeyPath, Mistakes, YamlFile


def read_project(file: Path, tables: Mapping[str, object], infeasible: Callable[[Project], Mistakes]) -> Project:
    """Raises `ProjectError` with every mistake in the file. The sets in `tables` need no `files`.

    `infeasible` finds the mistakes that show only once the ODD is cut into bins.
    """
    if not file.exists():
        remedy = "Give the project file's path, or write one with `evidence-gen init DATA`."
        raise ProjectError(Problem("does not exist", remedy, str(file)))
    document = YamlFile.read(file, str(file))
    if isinstance(odd_file := document.data.get("odd"), str):
        document.data["odd"] = _read_odd(document, file.parent / odd_file)
    if isinstance(document.data.get("requirements"), str) and "requirement_tables" not in document.data:
        document.data["requirement_tables"] = document.data.pop("requirements")
    project = document.validate(Project)
    project = project.with_tables(tables) if document.intact("datasets") else project
    found = list(islice(mistakes(project, document.intact), MOST_PROBLEMS))
    sound = _sound_part(project, [*document.dropped, *(key for key, _, _ in found)])
    if len(found) < MOST_PROBLEMS:
        found += infeasible(sound)
    for key, cause, remedy in found:
        document.report(key, cause, remedy)
    if document.problems:
        raise document.error()
    project._path = file.absolute()
    return project


def _read_odd(document: YamlFile, path: Path) -> object:
    """The file holds the mapping of parameters, bare or under `odd:`."""
    mapping = YamlFile.read(path, str(path)).data
    inner = mapping.get("odd")
    if list(mapping) == ["odd"] and isinstance(inner, dict) and all(isinstance(v, dict) for v in inner.values()):
        root = document.places[()]
        mapping = document.include(path, str(path), ())["odd"]
        document.places[()] = root
        return mapping
    return document.include(path, str(path), ("odd",))


def _sound_part(project: Project, faulty: list[KeyPath]) -> Project:
    """The project without the entries that have mistakes, so that the rest can still be cut into bins."""
    entries = {key[:2] for key in faulty}
    odd = {
        name: parameter
        for name, parameter in project.odd.items()
        if ("odd", name) not in entries and (parameter.range or parameter.edges or parameter.kind != "continuous")
    }
    odd |= {
        name: parameter.model_copy(update={"target": None})
        for name, parameter in odd.items()
        if parameter.given and parameter.given not in odd
    }
    exclusions = tuple(
        exclusion
        for index, exclusion in enumerate(project.exclusions)
        if ("exclusions", index) not in entries and set(exclusion.names) <= set(odd)
    )
    sound = project.model_copy(update={"odd": odd, "exclusions": exclusions})
    if not faulty:
        return sound
    # An expression may rest on any faulty entry.
    plain = tuple(each for each in exclusions if not each.when)
    return sound.model_copy(update={"derived": {}, "scenarios": {}, "exclusions": plain})
