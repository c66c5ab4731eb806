"""The evidence that a record rests on, in a few lines, so that the dossier and `review renew` can say what changed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evidence_gen.checks.kinds import KINDS
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import count, listing
from evidence_gen.project.cases import cases_of
from evidence_gen.project.changes import shown
from evidence_gen.project.descriptions import condition, distribution, extent
from evidence_gen.project.effects import Aspect, stated_as
from evidence_gen.project.model import DataRequirement
from evidence_gen.results.changes import dataset_figures, parameter_figures
from evidence_gen.results.model import Results
from evidence_gen.review.earlier import MOST_GAPS_LISTED
from evidence_gen.review.records import Record, TracedRecord
from evidence_gen.review.validity import CHANGED
from evidence_gen.trace.catalogue import Topic
from evidence_gen.trace.evidence import CHECKS_BEHIND, EDITION, files_digest
from evidence_gen.trace.matrix import TracedCheck, tally

# The lines that hold what was put in, such as "criterion min_share" or "target of h". All others follow from those.
_INPUT = re.compile(r"(ODD|exclusion|criterion|requirement|derived column|lookup)( .+)?|[\w ]+ of .+")


def with_changes_named(results: Results) -> Results:
    """A fingerprint shows only that something changed under a record. The lines that the record holds show what."""
    return replace(results, records=tuple(_named(results, traced) for traced in results.records))


def _named(results: Results, traced: TracedRecord) -> TracedRecord:
    then = traced.record.evidence
    if not (then and traced.stale.startswith(CHANGED)):
        return traced
    now = evidence_of(results, traced.record.subject)
    keys = [key for key in now | then if _INPUT.fullmatch(key) and _put_in(then, key) != _put_in(now, key)]
    if not traced.record.fingerprint.startswith(EDITION):  # which held fewer lines, and worded requirements otherwise
        keys = [key for key in keys if key != "requirement" and (key in then or key.startswith("criterion"))]
    keys = [key for key in keys if key != "requirement"] or keys  # its text repeats most of the others
    names = [f"the {re.sub('^data of', 'data files of', key)}" for key in keys]
    return replace(traced, stale=f"{CHANGED} {listing(names, 5)}.") if names else traced


def _put_in(lines: Mapping[str, str], key: str) -> str:
    """Leaves the rows out of "900 rows in 2 files", since a filter moves them while the files stay the same."""
    return re.sub(r"^[\d,]+ rows? in ", "", lines.get(key, "").strip())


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
            items = (subject, *answer.verifies)
            lines |= _own(results, (each for each in results.project.requirements if each.item in items))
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
    odd, targets = _of_topic(results, "odd"), _of_topic(results, "targets")
    if parameter:
        lines |= {key: each for key, each in (odd | targets).items() if key.endswith(f" of {parameter}")}
    else:
        lines["ODD"] = f"digest {fingerprint(odd)[:8]}"
    lines |= _own(results, (each for each in results.project.requirements if each.id == check.requirement))
    criteria = stated_as(results.project.criteria_for(check.dataset, parameter), "definition", "criterion")
    return lines | {f"criterion {key}": shown([criteria[key]]) for key in kind.criteria if key in criteria}


def _own(results: Results, requirements: Iterable[DataRequirement]) -> dict[str, str]:
    lines: dict[str, str] = {}
    for each in requirements:
        document = each.evidence and results.measurements.cited[each.evidence].sha256
        digest = fingerprint(stated_as(each, "criterion", without=("rule",)), document)[:8]
        lines |= {f"requirement {each.id}": f"{each.text} (digest {digest})", f"rule of {each.id}": each.rule or "none"}
    return lines


def _files(results: Results, names: list[str]) -> dict[str, str]:
    lines = {}
    for name in names:
        measured, rows = results.measurements.datasets[name], results.datasets[name].rows
        files = f"{count(len(measured.files), 'file')} (digest {files_digest(measured)[:8]})"
        lines[f"data of {name}"] = f"{count(rows, 'row')} in {files}" if rows is not None else files
        if where := results.project.datasets[name].where:
            lines[f"filter of {name}"] = where
    lines |= {f"derived column {name}": each for name, each in results.project.derived.items()}
    return lines | {
        f"lookup {name}": f"digest {file.sha256[:8]}" for name, file in results.measurements.lookups.items()
    }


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
        case "model":
            files = (each.sha256[:8] for each in results.measurements.cited.values() if each.use == "model")
            judged = [name for name, each in results.measurements.datasets.items() if each.errors]
            model = {"file of the model": f"digest {next(files, 'none')}"}
            return model | _keys("limits", project.performance, "criterion") | _files(results, judged)
        case "identity":
            return {f"keys of {name}": shown(stated_as(each, "identity")) for name, each in project.datasets.items()}
    checks = [check for check in results.checks if check.kind in CHECKS_BEHIND.get(topic, ())]
    statuses = tally(check.status for check in checks)
    lines = {f"checks on the {topic}": ", ".join(f"{amount} {status}" for status, amount in statuses.items()) or "none"}
    gaps = [check for check in checks if check.status != "met"][:MOST_GAPS_LISTED]
    chosen = stated_as(project.criteria, "definition", "criterion")
    applied = (key for check in checks for key in KINDS[check.kind].criteria if key in chosen)
    lines |= {f"setting of {key}": shown([chosen[key]]) for key in applied}
    return lines | _files(results, list(results.datasets)) | {check.id: check.finding for check in gaps}
