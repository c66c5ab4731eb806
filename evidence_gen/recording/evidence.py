"""The evidence that a record rests on, in a few lines, so that `review renew` can show it as it was."""

from collections.abc import Mapping, Sequence

from evidence_gen.checks.kinds import KINDS
from evidence_gen.common.wording import count
from evidence_gen.project.cases import cases_of
from evidence_gen.project.changes import shown
from evidence_gen.project.descriptions import condition, distribution, extent
from evidence_gen.project.effects import Aspect, stated_as
from evidence_gen.results.changes import dataset_figures, parameter_figures
from evidence_gen.results.model import Results
from evidence_gen.review.earlier import MOST_GAPS_LISTED
from evidence_gen.review.records import Record
from evidence_gen.trace.catalogue import Topic
from evidence_gen.trace.evidence import CHECKS_BEHIND, files_digest
from evidence_gen.trace.matrix import TracedCheck, tally


def evidence_of(results: Results, subject: str) -> dict[str, str]:
    """Empty for a subject that the results do not have."""
    if subject in results.check:
        return _of_check(results, results.check[subject])
    lines: dict[str, str] = {}
    for catalogue in results.catalogues:
        if answer := catalogue.mapping.get(subject):
            unanswered = {link.requirement for link in results.item[subject].links if link.takes_record}
            lines["asked"] = " ".join(each.text for each in results.requirements if each.id in unanswered) or "nothing"
            for topic in answer.bound_to:
                lines |= _of_topic(results, topic)
    return lines


def before_and_after(results: Results, record: Record) -> list[tuple[str, str | None, str | None]]:
    """Each line of the evidence as it was and as it is. A record of format 1 kept none, so it has only the latter."""
    then, now = dict(record.evidence), evidence_of(results, record.subject)
    if record.file:
        then[f"SHA-256 of {record.file}"] = record.sha256 or "none"
        now[f"SHA-256 of {record.file}"] = results.declared_files[record.file] or "it cannot be read"
    return [(key, then.get(key), now.get(key)) for key in now | then]


def _of_check(results: Results, check: TracedCheck) -> dict[str, str]:
    kind = KINDS[check.kind]
    required = next(each.text for each in results.requirements if each.id == check.requirement)
    lines = {"status": check.status, "finding": check.finding, "requirement": required}
    if kind.about != "odd":
        lines |= _files(results, [check.dataset] if check.dataset else list(results.datasets))
    if dataset := results.datasets.get(check.dataset or ""):
        result = dataset.parameters.get(check.parameter or "")
        lines |= parameter_figures(result) if result else dataset_figures(dataset)
    parameter = check.parameter if check.parameter in results.project.odd else None
    criteria = stated_as(results.project.criteria_for(check.dataset, parameter), "definition", "criterion")
    return lines | {f"criterion {key}": shown([criteria[key]]) for key in kind.criteria if key in criteria}


def _files(results: Results, names: list[str]) -> dict[str, str]:
    lines = {}
    for name in names:
        measured, rows = results.measurements.datasets[name], results.datasets[name].rows
        files = f"{count(len(measured.files), 'file')} (digest {files_digest(measured)[:8]})"
        lines[f"data of {name}"] = f"{count(rows, 'row')} in {files}" if rows is not None else files
    return lines


def _keys(what: str, models: Mapping[str, object], aspect: Aspect, without: Sequence[str] = ()) -> dict[str, str]:
    return {
        f"{what} of {name}": shown(keys) for name, keys in stated_as(models, aspect, without=without).items() if keys
    }


def _of_topic(results: Results, topic: Topic) -> dict[str, str]:
    project = results.project
    subjects = dict(project.odd)
    for name in project.odd:
        subjects |= {case.key(name): each for case, each in cases_of(name, project.odd).items()}
    match topic:
        case "odd":
            excluded = {
                f"exclusion {at}": condition(each, project.odd) for at, each in enumerate(project.exclusions, 1)
            }
            return {f"ODD of {name}": extent(each) for name, each in subjects.items()} | excluded
        case "targets":
            return {f"target of {name}": distribution(each.target, each.unit) for name, each in subjects.items()}
        case "criteria":
            lines = _keys("criteria", project.odd, "criterion")
            for holders in (project.odd, project.datasets):
                overriding = {name: each.criteria for name, each in holders.items() if each.criteria}
                lines |= {f"own criteria of {name}": shown(each) for name, each in overriding.items()}
            chosen = stated_as(project.criteria, "definition", "criterion")
            return _of_topic(results, "odd") | lines | {f"criterion {key}": shown(each) for key, each in chosen.items()}
        case "files":
            origins = {f"origin of {name}": shown(each.origin) for name, each in project.datasets.items()}
            return _files(results, list(results.datasets)) | origins
        case "quality":
            return _keys("accuracy and trace", project.odd, "quality")
        case "provenance":
            return _keys("provenance", project.datasets, "quality", without=("label",))
        case "identity":
            return {f"keys of {name}": shown(stated_as(each, "identity")) for name, each in project.datasets.items()}
    checks = [check for check in results.checks if check.kind in CHECKS_BEHIND.get(topic, ())]
    statuses = tally(check.status for check in checks)
    lines = {f"checks on the {topic}": ", ".join(f"{amount} {status}" for status, amount in statuses.items()) or "none"}
    gaps = [check for check in checks if check.status != "met"][:MOST_GAPS_LISTED]
    return lines | _files(results, list(results.datasets)) | {check.id: check.finding for check in gaps}
