"""From `evidence.yaml` to a validated `Project`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError
from evidence_gen.project.model import Project
from evidence_gen.project.rules import mistakes
from evidence_gen.project.rules.odd import parameter_mistakes
from evidence_gen.project.yaml_file import Mistakes, YamlFile


def read_project(file: Path, tables: Mapping[str, object], infeasible: Callable[[Project], Mistakes]) -> Project:
    """Raises `ProjectError` with the mistakes in the file. The sets in `tables` need no `files`.

    `infeasible` finds the mistakes that show only once the ODD is cut into bins.
    """
    if not file.exists():
        remedy = "Give the project file's path, or write one with `evidence-gen init DATA`."
        raise ProjectError(Problem("does not exist", remedy, str(file)))
    document = YamlFile(file, str(file))
    if isinstance(odd_file := document.data.get("odd"), str):
        document.data["odd"] = _read_odd(document, file.parent / odd_file)
    if isinstance(document.data.get("requirements"), str) and "requirement_tables" not in document.data:
        document.data["requirement_tables"] = document.data.pop("requirements")
    try:
        project = document.validate(Project)
    except ProjectError:
        raise _with_each_parameter_checked(document, infeasible) from None
    project = project.with_tables(tables)
    document.report_all(_as_typed(project, document, mistakes(project)))
    if document.problems:
        raise _with_each_parameter_checked(document, infeasible)
    document.report_all(infeasible(project))
    if document.problems:
        raise document.error()
    project._path = file.absolute()
    return project


def _as_typed(project: Project, document: YamlFile, found: Mistakes) -> Mistakes:
    """A mistake in the sets of a split source is reported at that source."""
    for name in document.data.get("datasets") or ():
        if (at := ("datasets", name, "split", "source")) in document.places:
            yield at, "is not a known key here", "Choose from: shares, file."
    sources = {("datasets", name): ("datasets", project.source_of(name)) for name in project.split_sets}
    for key, cause, remedy in found:
        yield next(((*source, *key[2:]) for own, source in sources.items() if own == key[:2]), key), cause, remedy


def _read_odd(document: YamlFile, path: Path) -> object:
    """The file holds the mapping of parameters, bare or under `odd:`."""
    mapping = YamlFile(path, str(path)).data
    inner = mapping.get("odd")
    if list(mapping) == ["odd"] and isinstance(inner, dict) and all(isinstance(v, dict) for v in inner.values()):
        root = document.places[()]
        mapping = document.include(path, str(path), ())["odd"]
        document.places[()] = root
        return mapping
    return document.include(path, str(path), ("odd",))


def _with_each_parameter_checked(document: YamlFile, infeasible: Callable[[Project], Mistakes]) -> ProjectError:
    """A faulty project cannot be checked as a whole. Its parameters are checked one by one, to report more in a run."""
    odd = document.data.get("odd")
    entries = odd.items() if isinstance(odd, dict) else ()
    for name, entry in islice(entries, limits.PARAMETERS):
        with suppress(ValidationError):  # which is already reported
            alone = Project.model_validate({"odd": {name: entry}})
            if not alone.odd[name].given:
                document.report_all(list(parameter_mistakes(name, alone)) or infeasible(alone))
    return document.error()
