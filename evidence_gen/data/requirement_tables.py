"""Requirements from a table, as DOORS, Polarion, Jama and the like export them."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, islice

from pydantic import ValidationError

from evidence_gen import limits
from evidence_gen.common.wording import fold
from evidence_gen.data.base import Reading, Wanted, shown
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import recognise, xlsx
from evidence_gen.data.formats.xlsx.workbook import Workbook
from evidence_gen.data.names import candidates, split_unit, tidy
from evidence_gen.data.sources import Source, naming, sources_at
from evidence_gen.data.typed import text_rows
from evidence_gen.errors import DataError, Problem, ProjectError
from evidence_gen.expressions.syntax import parse
from evidence_gen.expressions.tree import ExpressionError, walk
from evidence_gen.project.expressions import expression_mistakes
from evidence_gen.project.model import Csv, DataRequirement, Project
from evidence_gen.project.model.requirements import RequirementTable
from evidence_gen.project.rules import requirement_mistakes
from evidence_gen.project.yaml_file import MOST_PROBLEMS

# For each key, the headings that stand for it, the likeliest first.
_HEADINGS = {
    "id": ("id", "object identifier", "identifier", "requirement id", "req id", "reqif.foreignid", "uid", "key"),
    "text": ("text", "object text", "description", "requirement text", "requirement", "reqif.text", "statement"),
    "item": ("item", "easa item", "objective"),
    "rule": ("rule", "rules", "verification rule"),
    "max_violations": ("max_violations", "max violations"),
    "evidence": ("evidence",),
    "datasets": ("datasets", "data sets"),
}
_TELLING = {"max_violations": r"violation", "rule": r"(\b|_)rules?(\b|_)(?!.*violation)"}  # in any other heading
_Row = tuple[int | None, dict[str, object]]  # a requirement's line and keys


def with_requirement_tables(project: Project) -> Project:
    """The project with its tables' rows among its requirements. Raises `ProjectError` or `DataError`."""
    requirements = list(project.requirements)
    places: dict[int, tuple[str, int | None]] = {}  # by a requirement's index
    problems: list[Problem] = []
    readings: dict[str, Reading] = {}
    unread: dict[str, dict[str, list[str]]] = {}  # by file and sheet, in words
    for table in project.requirement_tables:
        for source in sources_at(table.file, project.folder, table.csv):
            every, chosen = _sheets(source, table)
            left = unread.setdefault(source.name, {name: [f"the sheet {name!r}"] for name in every})
            for sheet in chosen:
                part = replace(source, csv=Csv(sheet=sheet or None).over(source.csv))
                rows, readings[source.name], columns = _read(part, table)
                within = f" in the sheet {sheet!r}" if len(every) > 1 else ""
                left[sheet] = [f"the column {name!r}{within}" for name in columns]
                for line, keys in rows:
                    try:
                        requirements.append(DataRequirement.model_validate({"item": table.item} | keys))
                        places[len(requirements) - 1] = source.name + within.replace(" in the", ","), line
                    except ValidationError as error:
                        for key in dict.fromkeys(each["loc"][0] for each in error.errors()):
                            cause = f"the requirement{within} has no usable {key}"
                            problems.append(Problem(cause, "Fill in or correct that cell.", source.name, line))
    files = {name: (each.sha256, each.size, tuple(chain(*unread[name].values()))) for name, each in readings.items()}
    if len(requirements) > limits.REQUIREMENTS:
        cause = f"there are more than {limits.REQUIREMENTS:,} requirements"
        raise ProjectError(Problem(cause, "Export only those on the data.", project.path.name))
    whole = project.with_requirements(requirements, files)
    for (_, index, key), cause, remedy in (*requirement_mistakes(whole), *expression_mistakes(whole)):
        problems.append(Problem(f"{key} {cause}", remedy, *places[int(index)]))
    if problems:
        raise ProjectError(*problems[:MOST_PROBLEMS])
    return whole


def _sheets(source: Source, table: RequirementTable) -> tuple[list[str], list[str]]:
    """All of a workbook's sheets, and those to read. Any other file is read as one sheet with no name."""
    with naming(source.name), ExitStack() as stack:
        module, file = recognise(OpenFile(source.file, source.name, stack), source.csv)
        if not (module is xlsx and isinstance(file, OpenFile)):
            return [], [""]
        book = Workbook(file)
        cells = {sheet.name: set(chain(*map(xlsx.texts, sheet.rows))) for sheet in book.sheets(source.csv.sheet)}
    choices = _choices(table)
    # A sheet with rules is chosen even if it lacks a heading, so that it is refused and not dropped.
    chosen = [
        name
        for name, texts in cells.items()
        if (_has(texts, choices["id"]) and _has(texts, choices["text"])) or any(map(_is_condition, texts))
    ]
    return list(book.sheet_parts), chosen or list(cells)[:1] or [""]


def _has(cells: Collection[str], headings: Sequence[str]) -> bool:
    return bool(candidates(list(cells), Wanted(labels=tuple(headings))))


def _is_condition(cell: str) -> bool:
    try:
        return any(node.op in ("compare", "in", "missing") for node in walk([parse(cell)]))
    except ExpressionError:
        return False


def _read(source: Source, table: RequirementTable) -> tuple[list[_Row], Reading, list[str]]:
    """The requirements, how they were read, and the columns that were not. A row with only an id is a heading."""
    columns = _columns(source, table)
    with source.open_table(Wanted(labels=tuple(dict.fromkeys(columns.values())))) as reader:
        names, places = reader.columns.names, reader.columns.places
        allowance = names[places[columns["max_violations"]]] if "max_violations" in columns else ""
        sign = _percent_sign(allowance, source)
        rows = ((line, keys) for line, cells in text_rows(reader) if set(keys := _keys(cells, columns, sign)) - {"id"})
        found = list(islice(rows, limits.REQUIREMENTS + 1))
        if not 0 < len(found) <= limits.REQUIREMENTS:
            cause = f"must hold from 1 to {limits.REQUIREMENTS:,} requirements"
            raise ProjectError(Problem(cause, "Export those on the data, one to a row.", source.name))
    if reader.reading().cut_lines:
        raise ProjectError(Problem("its last line lacks cells", "Complete it, or export the table again.", source.name))
    unread = [tidy(name) for place, name in enumerate(names) if place not in places.values() and tidy(name)]
    _refuse_dropped(source, table, columns["id"], unread)
    return found, reader.reading(), unread


def _percent_sign(heading: str, source: Source) -> str:
    """The sign that the heading of `max_violations` puts after its numbers. Any other scale there is refused."""
    if re.search(r"[%％]|per ?cent|pct", heading, re.IGNORECASE):
        return "%"
    if fold(split_unit(heading)[1]) not in ("", "rows", "count", "share", "fraction"):
        remedy = "Give numbers of rows, or head the column `Max violations (%)`."
        raise ProjectError(Problem(f"the heading {shown(heading)} has an unknown unit", remedy, source.name))
    return ""


def _refuse_dropped(source: Source, table: RequirementTable, id_column: str, unread: Sequence[str]) -> None:
    """Refuses a column that is not read, if its heading or a cell shows that it bears on a verdict."""
    doubts = [(name, key) for name in unread for key, word in _TELLING.items() if re.search(word, fold(name))]
    # These columns need not be readable, so a fault in one stops nothing.
    with suppress(DataError), source.open_table(Wanted(labels=(id_column, *set(unread)))) as reader:
        for _, cells in text_rows(reader):
            doubts += [(name, "rule") for name in unread if _is_condition(cells[name])]
    for name, key in doubts:
        if key not in table.columns:
            cause = f"the column {shown(name)} seems to hold `{key}`, but would not be read"
            remedy = f"Say which column does under `requirement_tables`, as in {_example(source, key)}, or '' for none."
            raise ProjectError(Problem(cause, remedy, source.name))


def _keys(cells: Mapping[str, str], columns: Mapping[str, str], sign: str) -> dict[str, object]:
    keys: dict[str, object] = {key: cells[column] for key, column in columns.items() if cells[column]}
    if "datasets" in keys:
        keys["datasets"] = re.split(r"\s*[,;\n]\s*", str(keys["datasets"]))
    if (allowed := str(keys.get("max_violations", ""))) and (sign or allowed.endswith("%")):
        keys["max_violations"] = allowed.removesuffix("%").strip().replace(",", ".") + "%"
    return keys


def _choices(table: RequirementTable) -> dict[str, Sequence[str]]:
    """The headings that may stand for each key. An empty one under `columns` says that the table has none."""
    named = {str(key): (column,) if column else () for key, column in table.columns.items()}
    return {key: named.get(key, headings) for key, headings in _HEADINGS.items()}


def _columns(source: Source, table: RequirementTable) -> dict[str, str]:
    """The table's column for each key that it holds."""
    choices = _choices(table)
    found = _found(source, choices)
    needed = {"text", *(key for key, column in table.columns.items() if column), *([] if table.item else ["item"])}
    columns = {}
    for key, headings in choices.items():
        if column := next((each for each in headings if each in found), None):
            columns[key] = column
        elif key in needed:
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
    raise ProjectError(_no_column(source, "id"), *(errors[0].problems if errors else ()))


def _example(source: Source, key: str) -> str:
    return f"`{{file: {source.name}, columns: {{{key}: HEADING}}}}`"


def _no_column(source: Source, key: str) -> Problem:
    remedy = f"Name it under `requirement_tables`, as in {_example(source, key)}."
    if sheet := source.csv.sheet:
        remedy += " To read only another sheet, name that under `csv:`, as `sheet:`."
    cause = f"has no column for the requirements' {key}"
    return Problem(f"the sheet {shown(sheet)} {cause}" if sheet else cause, remedy, source.name)
