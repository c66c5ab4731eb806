"""`init`: from data files to a project file to start from.

`files` finds the sets, `columns` sorts their columns by the first rows, `survey` reads all rows, `proposals` chooses
the parameters, and `text` words the file.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from evidence_gen.common import Progress
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import listing
from evidence_gen.errors import DataError, OutputError, Problem, ProjectError
from evidence_gen.odd.feasibility import infeasible
from evidence_gen.project.load import read_project
from evidence_gen.project.model import Csv
from evidence_gen.starter.columns import find_columns
from evidence_gen.starter.files import Files, absolute, find_sets
from evidence_gen.starter.proposals import propose
from evidence_gen.starter.survey import Survey, survey_of
from evidence_gen.starter.text import project_text

_OPTIONS = "With `init`, --columns chooses the columns, and the keys under `csv:` are options, such as --missing."


@dataclass(frozen=True)
class Draft:
    """What `init` wrote."""

    path: Path
    parameters: tuple[str, ...]
    left_out: tuple[str, ...]
    rows: Mapping[str, int]  # by data set
    notes: tuple[str, ...]  # what the user should look at


def write_draft(
    data: Sequence[str],
    out: Path,
    chosen: Sequence[str],
    header: Sequence[str],
    csv: Mapping[str, object],
    progress: Progress,
) -> Draft:
    if out.exists() or out.is_symlink():
        raise OutputError(Problem("already exists", "Choose another file with --out, or delete this one.", str(out)))
    sets, passed_over = find_sets(data, absolute(out).parent, _settings(csv, header))
    try:
        columns = find_columns(sets, header, chosen)
        survey = survey_of(sets, columns, progress)
    except DataError as error:  # the readers' remedies speak of a project file, which does not exist yet
        raise DataError(*(replace(each, remedy=f"{each.remedy} {_OPTIONS}") for each in error.problems)) from None
    parameters, reasons = propose(columns, survey, bool(chosen))
    document_id = f"D-{fingerprint(str(absolute(out)), list(parameters), survey.rows)}"
    _write(out, project_text(parameters, reasons, sets, columns, document_id))
    notes = tuple(_notes(sets, passed_over, list(parameters), survey))
    left_out = tuple(column.name for column in columns if column.name not in parameters)
    return Draft(out, tuple(parameters), left_out, survey.rows, notes)


def _settings(csv: Mapping[str, object], header: Sequence[str]) -> Csv:
    if not all(header) or len({name.casefold() for name in header}) < len(header):
        raise ProjectError(Problem("--header has an empty or repeated name", "Give each column a name of its own."))
    try:
        return Csv.model_validate(dict(csv))
    except ValidationError as error:
        first = error.errors()[0]
        raise ProjectError(Problem(f"the setting '{first['loc'][0]}' is not usable", f"{first['msg']}.")) from None


def _notes(sets: Mapping[str, Files], passed_over: list[str], parameters: list[str], survey: Survey) -> Iterator[str]:
    if passed_over:
        yield f"Not taken for data: {listing(passed_over)}."
    if any(name.startswith("column_") for name in parameters):
        yield "The data has no header. To name its columns, delete the file and run again with --header a,b,c."
    if "data" in sets:
        divide = ", or uncomment `split` to divide it into training, validation and test" if len(sets) == 1 else ""
        yield f"The files of the set 'data' have no role in their names. State its `role`{divide}."
    if survey.markers:
        yield f"Among numbers, {listing(map(repr, survey.markers))} is taken for a missing value: see `missing`."


def _write(out: Path, text: str) -> None:
    """The file stays only if it loads as a project."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
        read_project(out, {}, infeasible)
    except OSError as error:
        if not isinstance(error, FileExistsError):
            with suppress(OSError):
                out.unlink()
        problem = Problem(f"cannot be written: {error.strerror}", "Choose another place with --out.", str(out))
        raise OutputError(problem) from None
    except ProjectError as error:
        out.unlink()
        cause = f"the project would not load: {error.problems[0].cause}"
        raise ProjectError(Problem(cause, "Choose fewer or other columns with --columns.")) from None
