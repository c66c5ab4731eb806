"""What has changed in the ODD and the criteria since they were frozen."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from evidence_gen.common.wording import hash_change
from evidence_gen.project.changes import Change, key_changes
from evidence_gen.project.effects import Edit, edits
from evidence_gen.project.expressions import lookups_of
from evidence_gen.project.model import Project
from evidence_gen.review.records import Frozen, Review
from evidence_gen.scan.measurements import Measurements
from evidence_gen.trace.evidence import files_digest


@dataclass(frozen=True)
class Freeze:
    """The applicant's record of the ODD and the criteria, and what changed up to the next such record or up to now."""

    date: str
    by: str
    text: str
    changes: tuple[Change, ...]


def snapshot(project: Project, measurements: Measurements) -> Frozen:
    """The project, with the hashes of the files that define it. Predictions are results, and define nothing."""
    predictions = lookups_of(project, *project.performance)
    return Frozen(
        project=project,
        references={name: files_digest(table) for name, table in measurements.reference_tables.items()},
        lookups={name: file.sha256 for name, file in measurements.lookups.items() if name not in predictions},
        cited={path: file.sha256 for path, file in measurements.cited.items()},
    )


def freezes(review: Review, now: Frozen) -> tuple[Freeze, ...]:
    """Each with the changes up to the next one, or up to now. So freezing again hides no change."""
    found = []
    later = now
    for record in reversed(review.records):
        if frozen := record.frozen:
            changes = [*key_changes(frozen.project, later.project, _is_frozen), *file_changes(frozen, later)]
            found.append(Freeze(str(record.date or ""), record.by, record.text, tuple(dict.fromkeys(changes))))
            later = frozen
    return tuple(reversed(found))


def file_changes(old: Frozen, new: Frozen, refuting: Container[str | None] = ()) -> Iterator[Change]:
    """A list of checksums grows with each delivery. Its change loosens only if it was `refuting` the files."""
    for edit in edits(old.model_dump(exclude={"project"}), new.model_dump(exclude={"project"})):
        if edit.before is None or edit.after is None:  # the key that names the file reports this
            continue
        hashes = hash_change(edit.before, edit.after)
        match edit.path:
            case ("references", name):
                yield Change("odd", f"The target of {name} changed: its reference data is different.", loosens=True)
            case ("lookups", name):
                file = new.project.lookups[name].file
                yield Change("files", f"The lookup {name} has changed ({file}, {hashes}).", loosens=True)
            case ("cited", path) if path == new.project.document.model.file:
                yield Change("files", f"The model's file has changed ({path}, {hashes}).")
            case ("cited", path):
                yield Change("files", f"The cited file {path} has changed ({hashes}).", loosens=path in refuting)


def _is_frozen(edit: Edit) -> bool:
    """Data may arrive after the freeze. Of a data set, only what can make a pass easier is held to it."""
    if edit.path[0] == "document" or edit.effect.aspect == "wording":
        return False
    if edit.path[0] == "datasets" and edit.effect.aspect != "criterion":
        return edit.loosens
    return True
