"""What has changed in the ODD and the criteria since they were frozen."""

from collections.abc import Iterator

from evidence_gen.project.effects import Edit
from evidence_gen.project.model import Project
from evidence_gen.results.model import Change, Freeze
from evidence_gen.results.project_changes import (
    cited_changes,
    cited_hashes,
    key_changes,
    lookup_changes,
    lookup_hashes,
    reference_changes,
    reference_digests,
)
from evidence_gen.review.records import Frozen, Review
from evidence_gen.scan.measurements import Measurements


def freezes(review: Review, project: Project, measurements: Measurements) -> tuple[Freeze, ...]:
    """Each with the changes up to the next one, or up to now. So freezing again hides no change."""
    made = [(record, record.frozen) for record in review.records if record.frozen]
    references, lookups = reference_digests(measurements), lookup_hashes(measurements)
    now = Frozen(project=project, references=references, lookups=lookups, cited=cited_hashes(measurements.cited))
    following = [*(frozen for _, frozen in made), now][1:]
    return tuple(
        Freeze(str(record.date or ""), record.by, record.text, tuple(dict.fromkeys(_changes(frozen, after))))
        for (record, frozen), after in zip(made, following, strict=True)
    )


def _changes(old: Frozen, new: Frozen) -> Iterator[Change]:
    yield from key_changes(old.project, new.project, _is_frozen)
    yield from reference_changes(old.references, new.references)
    yield from lookup_changes(old.lookups, new.lookups)
    yield from cited_changes(old.cited, new.cited)


def _is_frozen(edit: Edit) -> bool:
    """Data may arrive after the freeze. Of a data set, only what can make a pass easier is held to it."""
    if edit.path[0] == "document" or edit.effect.aspect == "wording":
        return False
    if edit.path[0] == "datasets" and edit.effect.aspect != "criterion":
        return edit.loosens
    return True
