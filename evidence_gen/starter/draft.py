"""The steps in order, from data files to a written project file."""

from collections.abc import Mapping, Sequence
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
from evidence_gen.starter.choice import Choice, Keys, possible_keys
from evidence_gen.starter.columns import candidates, find_layouts
from evidence_gen.starter.files import absolute, find_sets
from evidence_gen.starter.survey import NOTHING, Surveyor, sparse_columns
from evidence_gen.starter.text import project_text

_OPTIONS = "For `init`, the keys under `csv:` are options, such as --missing, and --columns chooses the columns."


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
    columns: Sequence[str],
    header: Sequence[str],
    csv: Mapping[str, object],
    progress: Progress,
) -> Draft:
    if out.exists() or out.is_symlink():
        raise OutputError(Problem("already exists", "Choose another file with --out, or delete this one.", str(out)))
    try:
        draft, text = _propose(data, out, Choice(columns, bool(header)), header, _settings(csv, header), progress)
    except DataError as error:
        raise DataError(*map(_with_options, error.problems)) from None
    except OSError as error:
        raise DataError(Problem(f"cannot be read: {error.strerror}", "Check the path.", error.filename or "")) from None
    _write(out, text)
    return draft


def _propose(
    data: Sequence[str], out: Path, choice: Choice, header: Sequence[str], csv: Csv, progress: Progress
) -> tuple[Draft, str]:
    sets, passed_over = find_sets(data, absolute(out).parent)
    layouts = find_layouts(sets, csv, header)
    shared, partial = candidates(layouts)
    columns = choice.to_survey(shared, partial)
    groups, ids = possible_keys(shared)
    advance = progress.stage("scan", sum(source.size for files in sets.values() for source in files.sources.values()))
    surveyor = Surveyor(columns, [*groups, *ids], csv.missing or ())
    try:
        surveys = surveyor.survey(sets, layouts.settings, advance) if columns else dict.fromkeys(sets, NOTHING)
    except DataError:
        late = surveyor.late_markers(sets, layouts.settings) - {*layouts.markers, *(csv.missing or ())}
        if not late:
            raise
        layouts = find_layouts(sets, csv, header, late)
        surveys = surveyor.survey(sets, layouts.settings, lambda _: None)
    parameters = choice.parameters(columns, sum(surveys.values(), NOTHING))
    keys = Keys.among(groups, ids, surveys)
    notes = _notes(passed_over, bool(layouts.unnamed & set(parameters)) and not header, "data" in sets, keys)
    notes += _reading_notes(layouts.markers, sparse_columns(parameters, surveys))
    left_out = (*(column.name for column in shared if column.name not in parameters), *partial)
    draft = Draft(out, tuple(parameters), left_out, {name: survey.rows for name, survey in surveys.items()}, notes)
    document_id = f"D-{fingerprint(str(absolute(out)), list(parameters), draft.rows)}"
    return draft, project_text(parameters, choice.left_out, sets, layouts.settings, keys, document_id)


def _notes(passed_over: Sequence[str], unnamed: bool, without_role: bool, keys: Keys) -> tuple[str, ...]:
    shared = keys.shared("test")
    notes = (
        (passed_over, f"Not taken for data: {listing(passed_over)}."),
        (unnamed, "The data has no header. To name its columns, delete the file and run again with --header a,b,c."),
        (without_role, "The files of the set 'data' have no role in their names. State its `role`."),
        (shared, f"In the test set, {shared}. That is a leak, unless the numbering restarts: see `group` and `id`."),
    )
    return tuple(note for applies, note in notes if applies)


def _reading_notes(markers: Sequence[str], sparse: Sequence[str]) -> tuple[str, ...]:
    notes = []
    if markers:
        notes.append(f"Among numbers, {listing(map(repr, markers))} is taken for a missing value: see `missing`.")
    if sparse:
        notes.append(
            f"Most rows have no {listing(sparse, joint='or')}. If that is recorded at a lower rate, "
            "set `hold` under `csv:` to the most rows between two samples."
        )
    return tuple(notes)


def _settings(csv: Mapping[str, object], header: Sequence[str]) -> Csv:
    if not all(header) or len({name.casefold() for name in header}) < len(header):
        raise ProjectError(Problem("--header has an empty or repeated name", "Give each column a name of its own."))
    try:
        return Csv.model_validate(dict(csv))
    except ValidationError as error:
        first = error.errors()[0]
        raise ProjectError(Problem(f"the setting '{first['loc'][0]}' is not usable", f"{first['msg']}.")) from None


def _with_options(problem: Problem) -> Problem:
    """The readers' remedies speak of a project file, which does not exist yet."""
    return replace(problem, remedy=f"{problem.remedy} {_OPTIONS}") if ":`" in problem.remedy else problem


def _write(out: Path, text: str) -> None:
    """The file stays only if it loads as a project."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        file = out.open("x", encoding="utf-8", newline="\n")
        try:
            with file:
                file.write(text)
            read_project(out, {}, infeasible)
        except BaseException:
            out.unlink()
            raise
    except OSError as error:
        problem = Problem(f"cannot be written: {error.strerror}", "Choose another place with --out.", str(out))
        raise OutputError(problem) from None
    except ProjectError as error:
        cause = f"the project would not load: {error.problems[0].cause}"
        raise ProjectError(Problem(cause, "Choose fewer or other columns with --columns.")) from None
