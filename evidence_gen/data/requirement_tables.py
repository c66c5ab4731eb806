"""Requirements from a table, as DOORS, Polarion, Jama and the like export them."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from pydantic import ValidationError

from evidence_gen import limits
from evidence_gen.data.base import Wanted
from evidence_gen.data.sources import Source, sources_at
from evidence_gen.data.typed import text_rows
from evidence_gen.errors import DataError, Problem, ProjectError
from evidence_gen.project.expressions import expression_mistakes
from evidence_gen.project.model import DataRequirement, Project, RequirementTable
from evidence_gen.project.rules import requirement_mistakes
from evidence_gen.project.yaml_file import MOST_PROBLEMS

# For each key, the headings that stand for it, the likeliest first.
_HEADINGS = {
    "id": ("id", "object identifier", "identifier", "requirement id", "req id", "reqif.foreignid", "uid", "key"),
    "text": ("text", "object text", "description", "requirement text", "requirement", "reqif.text", "statement"),
    "item": ("item", "easa item", "objective"),
    "rule": ("rule", "rules"),
    "max_violations": ("max_violations", "max violations"),
    "evidence": ("evidence",),
    "datasets": ("datasets", "data sets"),
}


def with_requirement_tables(project: Project) -> Project:
    """The project with its tables' rows among its requirements. Raises `ProjectError` or `DataError`."""
    requirements, files = list(project.requirements), {}
    places: dict[int, tuple[str, int | None]] = {}  # by a requirement's index
    problems: list[Problem] = []
    for table in project.requirement_tables:
        for source in sources_at(table.file, project.folder, table.csv):
            rows, files[source.name] = _read(source, table)
            for line, keys in rows:
                try:
                    requirements.append(DataRequirement.model_validate({"item": table.item} | keys))
                    places[len(requirements) - 1] = source.name, line
                except ValidationError as error:
                    for key in dict.fromkeys(each["loc"][0] for each in error.errors()):
                        cause = f"the requirement has no usable {key}"
                        problems.append(Problem(cause, "Fill in or correct that cell.", source.name, line))
    if len(requirements) > limits.REQUIREMENTS:
        cause = f"there are more than {limits.REQUIREMENTS:,} requirements"
        raise ProjectError(Problem(cause, "Export only those on the data.", project.path.name))
    whole = project.with_requirements(requirements, files)
    for (_, index, key), cause, remedy in (*requirement_mistakes(whole), *expression_mistakes(whole)):
        problems.append(Problem(f"{key} {cause}", remedy, *places[int(index)]))
    if problems:
        raise ProjectError(*problems[:MOST_PROBLEMS])
    return whole


def _read(
    source: Source, table: RequirementTable
) -> tuple[list[tuple[int | None, dict[str, object]]], tuple[str, int]]:
    """Each requirement's line and keys, and the file's hash and size. A row with no more than an id is a heading."""
    columns = _columns(source, table)
    with source.open_table(Wanted(labels=tuple(dict.fromkeys(columns.values())))) as reader:
        rows = ((line, keys) for line, cells in text_rows(reader) if set(keys := _keys(cells, columns)) - {"id"})
        found = list(islice(rows, limits.REQUIREMENTS + 1))
        if not 0 < len(found) <= limits.REQUIREMENTS:
            cause = f"must hold from 1 to {limits.REQUIREMENTS:,} requirements"
            raise ProjectError(Problem(cause, "Export those on the data, one to a row.", source.name))
        return found, (reader.reading().sha256, reader.reading().size)


def _keys(cells: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, object]:
    keys: dict[str, object] = {key: cells[column] for key, column in columns.items() if cells[column]}
    if "datasets" in keys:
        keys["datasets"] = re.split(r"\s*[,;\n]\s*", str(keys["datasets"]))
    return keys


def _columns(source: Source, table: RequirementTable) -> dict[str, str]:
    """The table's column for each key that it holds."""
    named = {str(key): column for key, column in table.columns.items()}
    choices = {key: (named[key],) if key in named else headings for key, headings in _HEADINGS.items()}
    found = _found(source, choices)
    columns = {}
    for key, headings in choices.items():
        if column := next((each for each in headings if each in found), None):
            columns[key] = column
        elif key in named or key == "text" or (key == "item" and not table.item):
            raise ProjectError(_no_column(source, key))
    return columns


def _found(source: Source, choices: Mapping[str, Sequence[str]]) -> Sequence[str]:
    """The known headings in the table's header, which is found by its id column, since a title may stand above it."""
    every = tuple(dict.fromkeys(heading for headings in choices.values() for heading in headings))
    errors = []
    for heading in choices["id"]:
        try:
            with source.open_table(Wanted(labels=every, optional=frozenset(every) - {heading})) as reader:
                return reader.found
        except DataError as error:
            errors.append(error)
    raise ProjectError(_no_column(source, "id"), *errors[0].problems)


def _no_column(source: Source, key: str) -> Problem:
    remedy = f"Name it under `requirement_tables`, as in `{{file: {source.name}, columns: {{{key}: HEADING}}}}`."
    return Problem(f"has no column for the requirements' {key}", remedy, source.name)
