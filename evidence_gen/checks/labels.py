"""Whether a set's rows have labels, in every class, and whether equal inputs have equal labels."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.verdicts import Verdict, inconclusive, joined, met, no_rows, not_met
from evidence_gen.common.cells import as_number, cell_key
from evidence_gen.common.wording import count, from_to, listing, number, percent
from evidence_gen.copies import Conflicts
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Label, Project
from evidence_gen.scan.collectors.rows import LabelClass
from evidence_gen.scan.measurements import Measurements

_NUMBERED_CLASSES = 20


class LabelsCheck(CheckKind):
    name, code, chapter = "labels", "LAB", "data"
    examples = ("conflicts",)
    criteria = ("max_missing",)
    optional, follows = True, "missing"
    shall = (
        "Within each set's limits, every row shall have a label, each class shall have its share, "
        "and equal inputs shall have equal labels."
    )

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(name) for name, dataset in project.datasets.items() if dataset.label]

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        project, measured = assessment.project, assessment.measurements.datasets[scope.dataset]
        label, tally = project.datasets[scope.dataset].label, measured.tally
        assert label and tally and tally.labels
        if not tally.rows:
            return no_rows(tally.filtered)
        verdicts = [_missing(tally.labels.missing, tally.rows, project.criteria_for(scope.dataset).max_missing)]
        if labelled := tally.rows - tally.labels.missing:
            classes = all_classes(project, assessment.measurements, scope.dataset)
            numbers = as_numbers(project, assessment.measurements, scope.dataset)
            verdicts.append(met(f"The labels are {numbers}.") if numbers else _balance(classes, labelled, label))
            verdicts += [_conflicts(measured.conflicts, labelled, label)] if measured.conflicts else []
        else:
            verdicts.append(inconclusive("No row has a label.", "Supply the labels."))
        verdicts.sort(key=lambda each: each.status == "met")
        return joined(verdicts).unless_planned(measured.planned_rows)

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, measurements = assessment.project, assessment.measurements
        measured, classes = measurements.datasets[scope.dataset], all_classes(project, measurements, scope.dataset)
        conflicts = measured.conflicts and (measured.conflicts.inputs, measured.conflicts.rows)
        return project.datasets[scope.dataset].label, classes, conflicts, file_hashes(measured)


def all_classes(project: Project, measurements: Measurements, dataset: str) -> list[LabelClass] | None:
    """A set's classes, and with no rows those that only other sets have. None where the labels are no classes."""
    label = project.datasets[dataset].label
    tallies = {
        name: measured.tally.labels.classes
        for name, measured in measurements.datasets.items()
        if label and (other := project.datasets[name].label) and other.column == label.column
        if measured.tally and measured.tally.labels
    }
    if dataset not in tallies or None in tallies.values():
        return None
    known = {cell_key(each.name): LabelClass(each.name, 0) for classes in tallies.values() for each in classes or ()}
    known |= {cell_key(each.name): each for each in tallies[dataset] or ()}
    return [known[key] for key in sorted(known)]


def as_numbers(project: Project, measurements: Measurements, dataset: str) -> str:
    """Labels that measure something, in words. A few whole numbers are classes, as are any with `min_class_share`."""
    label, tally = project.datasets[dataset].label, measurements.datasets[dataset].tally
    found = tally.labels.numbers if tally and tally.labels else None
    if not (label and tally and tally.labels and found) or label.min_class_share or found.lowest == found.highest:
        return ""
    classes = tally.labels.classes
    if classes and len(classes) <= _NUMBERED_CLASSES and not any((as_number(each.name) or 0) % 1 for each in classes):
        return ""
    mean = number(found.total / 2**64 / (tally.rows - tally.labels.missing), 4)
    return f"numbers from {from_to(found.lowest, found.highest, '', 4)}, with a mean of {mean}"


def _missing(missing: int, rows: int, limit: float) -> Verdict:
    if not missing:
        return met(f"All of {count(rows, 'row')} have a label.")
    finding = f"The label is missing in {missing:,} of {count(rows, 'row')}; the limit is {percent(limit, limit)}."
    return met(finding) if missing <= exact(limit) * rows else not_met(finding, "Supply the missing labels.")


def _balance(classes: list[LabelClass] | None, labelled: int, label: Label) -> Verdict:
    least = label.min_class_share
    if classes is None:
        finding = "The labels have too many values to be classes, so their balance is not shown."
        return inconclusive(finding, "Remove `min_class_share`.") if least else met(finding)
    if len(classes) == 1:
        return inconclusive(f"Every label is '{classes[0].name}'.", "Check that `label` names the right column.")
    rarest = min(classes, key=lambda each: each.rows)
    share = percent(rarest.rows / labelled, least)
    finding = f"The rarest of {len(classes):,} classes, '{rarest.name}', has {share} of the labels"
    if not least:
        return met(f"{finding}; no minimum is set.")
    finding += f"; the minimum is {percent(least, least)}."
    return met(finding) if rarest.rows >= exact(least) * labelled else not_met(finding, "Add rows of the rare classes.")


def _conflicts(found: Conflicts, labelled: int, label: Label) -> Verdict:
    """The ODD's values may leave out what a label depends on, so only named inputs can refute the labels."""
    inputs = listing(found.columns)
    if not found.inputs:
        return met(f"No two rows with equal {inputs} differ in their label.")
    limit = label.max_conflicts
    finding = (
        f"Rows with equal {inputs} differ in their label: {count(found.inputs, 'input')} in "
        f"{count(found.rows, 'row')}; the limit is {percent(limit, limit)}."
    )
    if found.rows <= exact(limit) * labelled:
        return met(finding)
    if label.inputs:
        return not_met(finding, "Correct the labels that disagree.")
    return inconclusive(finding, "Correct them, or name all that a label follows from as the label's `inputs`.")
