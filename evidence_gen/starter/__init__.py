"""`init`: from data files to a project file to start from.

`files` finds the sets, `columns` sorts their columns by the first rows, `survey` reads all rows, `proposals` chooses
parameters and keys, and `text` words them.
"""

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
from evidence_gen.starter.columns import Top, read_tops, shared_columns
from evidence_gen.starter.files import Files, absolute, find_sets
from evidence_gen.starter.proposals import Choice, Keys, possible_keys
from evidence_gen.starter.survey import NOTHING, Surveyor
from evidence_gen.starter.text import project_text

_TOPS = 12  # files of a set whose first rows are read; the others are taken to be laid out like its first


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
    except OSError as error:
        raise DataError(Problem(f"cannot be read: {error.strerror}", "Check the path.", error.filename or "")) from None
    _write(out, text)
    return draft


def _propose(
    data: Sequence[str], out: Path, choice: Choice, header: Sequence[str], csv: Csv, progress: Progress
) -> tuple[Draft, str]:
    sets, passed_over = find_sets(data, absolute(out).parent)
    first_files = [replace(source, csv=csv) for files in sets.values() for source in files.sources[:_TOPS]]
    tops = read_tops(first_files, header, choice.chosen)
    shared, partial = shared_columns(list(tops.values()))
    columns = choice.to_survey(shared, partial)
    groups, ids = possible_keys(shared)
    surveyor = Surveyor(columns, [*groups, *ids], csv.missing or ())
    sets = _with_settings(sets, tops, csv.missing)
    sources = [source for files in sets.values() for source in files.sources]
    markers: list[str] = []
    try:
        surveys = surveyor.survey(sets, progress.stage("scan", sum(source.size for source in sources)))
    except DataError:  # perhaps at a marker such as M among numbers, which then counts as missing
        markers = sorted(surveyor.find_markers(sources) - set(csv.missing or ()))
        if not markers:
            raise
        sets = _with_settings(sets, tops, (*(csv.missing or ()), *markers))
        surveys = surveyor.survey(sets, lambda _: None)
    total = sum(surveys.values(), NOTHING)
    parameters = choice.parameters(columns, total)
    keys = Keys.among(groups, ids, surveys)
    notes = []
    if passed_over:
        notes.append(f"Not taken for data: {listing(passed_over)}.")
    if not header and any(column.unnamed and column.name in parameters for column in columns):
        notes.append("The data has no header. To name its columns, delete the file and run again with --header a,b,c.")
    if "data" in sets:
        notes.append("The files of the set 'data' have no role in their names. State its `role`.")
    if leak := keys.shared("test"):
        notes.append(f"In the test set, {leak}. That is a leak, unless the numbering restarts: see `group` and `id`.")
    if markers:
        notes.append(f"Among numbers, {listing(map(repr, markers))} is taken for a missing value: see `missing`.")
    if sparse := [name for name in parameters if 2 * total.columns[name].count <= total.rows]:
        notes.append(
            f"Most rows have no {listing(sparse, joint='or')}. If that is recorded at a lower rate, "
            "set `hold` under `csv:` to the most rows between two samples."
        )
    left_out = (*(column.name for column in shared if column.name not in parameters), *partial)
    rows = {name: survey.rows for name, survey in surveys.items()}
    document_id = f"D-{fingerprint(str(absolute(out)), list(parameters), rows)}"
    text = project_text(parameters, choice.left_out, sets, keys, document_id)
    return Draft(out, tuple(parameters), left_out, rows, tuple(notes)), text


def _with_settings(
    sets: Mapping[str, Files], tops: Mapping[str, Top], missing: tuple[str, ...] | None
) -> dict[str, Files]:
    """Each file gets the settings that its first rows need, and these markers of a missing value."""
    settled = {}
    for name, files in sets.items():
        first, marked = tops[files.sources[0].name], Csv(missing=missing)
        sources = [replace(source, csv=marked.over(tops.get(source.name, first).csv)) for source in files.sources]
        settled[name] = replace(files, sources=sources)
    return settled


def _settings(csv: Mapping[str, object], header: Sequence[str]) -> Csv:
    if not all(header) or len({name.casefold() for name in header}) < len(header):
        raise ProjectError(Problem("--header has an empty or repeated name", "Give each column a name of its own."))
    try:
        return Csv.model_validate(dict(csv))
    except ValidationError as error:
        first = error.errors()[0]
        raise ProjectError(Problem(f"the setting '{first['loc'][0]}' is not usable", f"{first['msg']}.")) from None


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
