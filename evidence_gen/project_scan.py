"""The scan of a whole project: every data set and reference, then the overlaps between them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from evidence_gen.common import Progress
from evidence_gen.common.arrays import Integers
from evidence_gen.common.wording import is_placeholder
from evidence_gen.copies import CopiedFlight
from evidence_gen.copies.comparing.closeness import find_repeats
from evidence_gen.copies.comparing.comparisons import FEATURE_REFERENCE, Comparer, Comparisons, by_values
from evidence_gen.copies.comparing.flights import find_suspects, originals
from evidence_gen.copies.comparing.overlap import DigestCounter, Keyed, Question, Scanned, TableKey
from evidence_gen.copies.comparing.resemblance import find_resemblances, recording_columns
from evidence_gen.copies.identity import Identity
from evidence_gen.copies.row_sample import RowSample
from evidence_gen.data.documents import ChecksumList, cited_files
from evidence_gen.data.imports import read_counts, read_reported
from evidence_gen.data.records import FileRecord
from evidence_gen.data.sources import Source, sources
from evidence_gen.errors import DataError, EvidenceError, Problem
from evidence_gen.images.files import ImageFolder
from evidence_gen.images.tables import FileImages, TableImages
from evidence_gen.odd.domain import Domain
from evidence_gen.project.expressions import lookups_of
from evidence_gen.project.model import Dataset, Project, Table
from evidence_gen.project.paths import portable
from evidence_gen.project.units import same_unit
from evidence_gen.scan.cache import ProjectCache
from evidence_gen.scan.collectors.parameters import Campaigns
from evidence_gen.scan.engine import ScanEngine, local_engine
from evidence_gen.scan.features import Discrimination
from evidence_gen.scan.features.sample import FeatureSampler
from evidence_gen.scan.file_scan import CountMerger, FileFacts, FileScan
from evidence_gen.scan.flights import Flights
from evidence_gen.scan.job import ScanJob
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.scan.performance import summarise_errors
from evidence_gen.scan.preparing import check_columns, held_parameters, with_group_values
from evidence_gen.scan.rosters import LEARNT_FROM, Roster, packed_digests, seen_before
from evidence_gen.scan.scatter import design_effects
from evidence_gen.values.assignment import Assignment, read_assignment
from evidence_gen.values.lookups import LookupTable, read_lookups

# Among many files, a small one is scanned about as quickly as its entry is read.
_MANY_FILES = 200
_SMALL_FILE = 2**20


def scan_project(
    project: Project, progress: Progress, cache: bool, scheduler: str | None = None, rosters: tuple[Roster, ...] = ()
) -> Measurements:
    """Raises `DataError` for a file that cannot be read as declared."""
    try:
        imported = {
            name: _imported(project, dataset)
            for name, dataset in project.datasets.items()
            if not dataset.files and name not in project.tables
        }
        lookups, cited = read_lookups(project), cited_files(project)
        if assignment := read_assignment(project) if project.split_sets else None:
            cited[assignment.path] = assignment.file
        tables = _tables(project, [name for name in project.datasets if name not in imported], lookups, assignment)
        jobs, whole = _to_scan(tables), None
        if cache and scheduler is None and not any(job.source.in_memory or job.table.images for job in jobs):
            whole = ProjectCache(jobs, project, rosters, assignment and assignment.file)
        advance = progress.stage("scan", sum(job.source.size for job in jobs))
        with open_engine(cache, scheduler, advance) as engine:
            if not (measurements := whole.load(engine.visit) if whole else None):
                scanned, comparisons = _scan_for_comparisons(project, tables, engine)
                files = [file for table in scanned.values() for file in table.files]
                measurements = _measure(project, scanned, comparisons, engine, rosters)
                if whole:
                    whole.store([(file.job.source, file.facts.record.sha256) for file in files], measurements)
        datasets = {name: imported.get(name) or measurements.datasets[name] for name in project.datasets}
        records = {name: each.record for name, each in lookups.items()}
        return _with_checksums(project, replace(measurements, datasets=datasets, lookups=records, cited=cited))
    except OSError as error:
        remedy = "Check the file's permissions, and that the temporary folder (TMPDIR) has room."
        raise DataError(Problem(f"the scan failed: {error.strerror or error}", remedy, error.filename or "")) from None


def open_engine(
    cache: bool, scheduler: str | None, advance: Callable[[int], None]
) -> AbstractContextManager[ScanEngine]:
    if scheduler is None:
        return local_engine(cache, advance)
    try:
        from evidence_gen.scan.cluster.engine import cluster_engine
    except ImportError as error:
        remedy = "In evidence-gen's folder, run `pip install '.[distributed]'`, here and on the workers."
        raise EvidenceError(Problem(f"a scan on a cluster needs Dask ({error})", remedy)) from None
    return cluster_engine(scheduler, advance)


def _imported(project: Project, dataset: Dataset) -> Measured:
    axes = {key: replace(subject.axis, name=key) for key, subject in Domain.of(project).subjects.items()}
    if dataset.counts:
        file, counts = read_counts(dataset, project.folder, axes)
        return Measured((file,), counts=counts)
    file, reported = read_reported(dataset, project.folder, axes)
    return Measured((file,), reported=reported)


def _with_checksums(project: Project, measurements: Measurements) -> Measurements:
    """Holds each set's files against its supplier's checksums."""
    datasets, cited = dict(measurements.datasets), dict(measurements.cited)
    tables = (*datasets.values(), *measurements.references.values())
    read = [*(file for table in tables for file in table.files), *measurements.lookups.values()]
    lists = {name: dataset.checksums for name, dataset in project.datasets.items() if dataset.checksums}
    checked = {file.path for name in lists for file in datasets[name].files}
    unchecked = [file for file in read if file.path not in checked]
    for name, path in lists.items():
        listing = ChecksumList(path, project.folder)
        cited[portable(path, project.folder)] = listing.file
        checksums = listing.compare(project.datasets[name], datasets[name].files, read, unchecked)
        datasets[name] = replace(datasets[name], checksums=checksums)
    return replace(measurements, datasets=datasets, cited=cited)


def _tables(
    project: Project, datasets: Sequence[str], lookups: Mapping[str, LookupTable], assignment: Assignment | None
) -> dict[TableKey, list[ScanJob]]:
    """A job for each file of each table. `_planned` adds what the comparisons need."""
    predictions = lookups_of(project, *project.performance)
    of_data = {name: each for name, each in lookups.items() if name not in predictions}

    def jobs(table: Table, found: Sequence[Source], rules: tuple[str, ...] = ()) -> list[ScanJob]:
        return [ScanJob(each, project, table, tuple(project.odd), lookups=of_data, rules=rules) for each in found]

    def reference_jobs(table: Table, parameter: str | None) -> list[ScanJob]:
        listed = jobs(table, sources(table, project.folder))
        held = held_parameters(listed, parameter)
        return [replace(job, parameters=held) for job in listed]

    tables: dict[TableKey, list[ScanJob]] = {}
    for name in datasets:
        dataset, together = project.datasets[name], _scanned_with(project, name)
        if member := together.index(name):
            tables["dataset", name] = [replace(job, member=member) for job in tables["dataset", together[0]]]
            continue
        rules = tuple(dict.fromkeys(rule for each in together for rule in project.rules_of(each)))
        listed = jobs(dataset, sources(dataset, project.folder, project.tables.get(name)), rules)
        entries = {member: project.performance_in(each) for member, each in enumerate(together)}
        if any(entries.values()):
            listed = [replace(job, performance=entries, lookups=lookups) for job in listed]
        tables["dataset", name] = [replace(job, assignment=assignment) for job in listed] if dataset.split else listed
    for name, target in project.references.items():
        tables["reference", name] = reference_jobs(target, name)
    if project.feature_reference:
        tables[FEATURE_REFERENCE] = reference_jobs(project.feature_reference, None)
    return tables


def _scanned_with(project: Project, dataset: str) -> tuple[str, ...]:
    """The sets of a split source share their files, so each is scanned for all that any of them needs."""
    return project.split_sets if dataset in project.split_sets else (dataset,)


def _to_scan(tables: Mapping[TableKey, list[ScanJob]]) -> list[ScanJob]:
    return [job for jobs in tables.values() for job in jobs if not job.member]


def _planned(key: TableKey, jobs: Sequence[ScanJob], comparisons: Comparisons) -> list[ScanJob]:
    """One table's jobs, with all identities that they must digest."""
    first, table = jobs[0], jobs[0].table
    identities = [Identity("group", table.group)] if table.group else []
    keys = [(key[0], name) for name in _scanned_with(first.project, key[1])] if first.assignment else [key]
    identities += [identity for each in keys for identity in comparisons.identities(each)]
    if first.parameters:
        identities.append(by_values(first.project, first.parameters))
    if table.id and not any(identity.kind == "id" for identity in identities):
        identities.append(Identity("id", table.id))
    if inputs := _label_inputs(first):
        identities.append(inputs)
    features = any(map(comparisons.need_features, keys))
    first = replace(first, identities=tuple(dict.fromkeys(identities)), features=features)
    check_columns(first)
    many = len(jobs) > _MANY_FILES and not (table.images or first.features)
    return [replace(first, source=job.source, small=many and job.source.size < _SMALL_FILE) for job in jobs]


def _label_inputs(job: ScanJob) -> Identity | None:
    if not isinstance(job.table, Dataset) or (label := job.table.label) is None:
        return None
    if label.inputs:
        return Identity("input columns", label.inputs)
    others = tuple(name for name in job.parameters if name != label.column)
    return Identity("input values", others) if others else None


class _ScannedTable:
    """The scans of one table's files, merged in order."""

    def __init__(self, jobs: Sequence[ScanJob]) -> None:
        self.job = jobs[0]
        self.files: list[Scanned] = []
        self.images: list[tuple[str, ImageFolder, FileImages]] = []
        self._counts, self._features = CountMerger(self.job), FeatureSampler()
        self._records: list[FileRecord] = []
        self._first_with: dict[tuple[str, str], FileRecord] = {}
        self._campaigns = Campaigns()

    def add(self, job: ScanJob, scan: FileScan, handle: object) -> None:
        record = replace(scan.facts.record, kind=job.source.kind)
        told_by = record.path if job.table.equal_files else record.content
        first = self._first_with.setdefault((told_by, record.part), record)
        if first is not record and record.rows:
            cause = f"has the same content as {first.path}, so its rows would count twice"
            remedy = "List each file once, and remove copies. If they are rightly equal, set `equal_files: true`."
            raise DataError(Problem(cause, remedy, record.path))
        if scan.counted:
            self._counts.add(scan.counted)
            if not job.small:
                self._campaigns.add(scan.counted.tally.rows, scan.counted.tally.parameters)
        self._features.add_file(scan.features, len(self._records), record.path)
        self._records.append(record)
        if scan.images:
            self.images.append((job.source.name, job.image_folder, scan.images))
        self.files.append(Scanned(job, scan.facts, handle if scan.counted else None))

    def finish(self) -> None:
        counted, self.features = self._counts.merged(), self._features.sample()
        self.samples = dict(zip(self.job.by_values, counted.samples, strict=True))
        self.flights, self.errors, self.matched = counted.flights, counted.errors, counted.matched
        stated = [file.facts.unit_sources for file in self.files]
        sources = {name: sorted({each[name] for each in stated}) for name in stated[0]}
        tally = counted.tally.with_flights(self.flights)
        dealt = self.job.assignment.digest(self.job.member) if self.job.assignment else ""
        shares = self._campaigns.shares(tally.rows, tally.parameters)
        records = tuple(self._records)
        self.measured = Measured(records, tally, between_campaigns=shares, unit_sources=sources, dealt=dealt)


def _scan(jobs: Mapping[TableKey, list[ScanJob]], engine: ScanEngine) -> dict[TableKey, _ScannedTable]:
    tables = {key: _ScannedTable(listed) for key, listed in jobs.items()}
    owners = [key for key, listed in jobs.items() for job in listed if not job.member]
    for key, job, (sets, handle) in zip(owners, scanned := _to_scan(jobs), engine.scan(scanned), strict=True):
        for own in sets:
            owner = (key[0], job.assignment.sets[own.member]) if job.assignment else key
            tables[owner].add(replace(job, member=own.member), own, handle)
    for (_, name), table in tables.items():
        if table.job.assignment and not table.files:
            cause = f"puts no group of the data into {name}"
            raise DataError(Problem(cause, "Assign some, or take that set out of `shares`.", table.job.assignment.path))
        table.finish()
    return tables


def _scan_for_comparisons(
    project: Project, tables: Mapping[TableKey, list[ScanJob]], engine: ScanEngine
) -> tuple[dict[TableKey, _ScannedTable], Comparisons]:
    held = {name: tables["reference", name][0].parameters for name in project.references}
    grouped = {name: jobs for (kind, name), jobs in tables.items() if kind == "dataset" and jobs[0].table.group}
    recordings = {name: recording_columns(jobs) for name, jobs in grouped.items() if len(grouped) > 1}
    comparisons = Comparisons(project, {key: jobs[0].table for key, jobs in tables.items()}, held, recordings)
    tables = {key: _planned(key, jobs, comparisons) for key, jobs in tables.items()}
    for key, jobs in tables.items():
        if not jobs[0].member:  # the further sets of a split source get their jobs from the first
            others = _to_scan({other: tables[other] for other in tables if other != key})
            tables[key] = with_group_values(jobs, engine, others)
    return _scan(tables, engine), comparisons


def _measure(
    project: Project,
    tables: dict[TableKey, _ScannedTable],
    comparisons: Comparisons,
    engine: ScanEngine,
    rosters: tuple[Roster, ...],
) -> Measurements:
    _refuse_mixed_units(file.facts for table in tables.values() for file in table.files)
    thumbnails: dict[str, str] = {}
    pictures = thumbnails if project.document.pictures else None
    comparer = _comparer(project, tables, comparisons.questions(), engine, pictures)
    images, measured = comparer.images, {}
    for key, table in tables.items():  # `table` keeps each copy of a flight under its own name
        tables[key], measured[key] = _with_copies_joined(key, table, engine, comparer, pictures)
        if key in images and key[0] == "dataset":
            measured[key] = replace(measured[key], image_extremes=images[key].extremes())
        role = project.role(key[1]) if key[0] == "dataset" else None
        if role in LEARNT_FROM:
            measured[key] = replace(measured[key], group_digests=packed_digests(table.flights))
        elif role == "test" and rosters:
            seen = seen_before(table.job.table, table.flights, measured[key].files, rosters)
            measured[key] = replace(measured[key], seen_before=seen)
    against = comparisons.of_references
    return Measurements(
        {name: each for (kind, name), each in measured.items() if kind == "dataset"},
        comparer.overlap(comparisons.of_tests) if comparisons.of_tests else None,
        {parameter: measured["reference", parameter] for parameter in against},
        {parameter: {name: comparer.pair(each) for name, each in against[parameter].items()} for parameter in against},
        pairs=tuple(map(comparer.named_pair, comparisons.of_pairs)),
        feature_reference=measured.get(FEATURE_REFERENCE),
        discriminations={
            name: _discriminate(name, tables, images, comparisons, comparer) for name in comparisons.of_features
        },
        thumbnails=thumbnails,
        rosters=rosters,
        matched=_matched_rows([table.matched for table in tables.values() if table.matched]),
    )


def _matched_rows(tables: Sequence[Mapping[str, Integers]]) -> dict[str, int]:
    """By lookup, its rows that a row of any of these tables found."""
    found = {name: np.bitwise_or.reduce([each[name] for each in tables]) for name in (tables[0] if tables else ())}
    return {name: int(np.unpackbits(bits).sum()) for name, bits in found.items()}


def _comparer(
    project: Project,
    tables: Mapping[TableKey, _ScannedTable],
    questions: Sequence[Question],
    engine: ScanEngine,
    thumbnails: dict[str, str] | None,
) -> Comparer:
    images: dict[TableKey, TableImages] = {}
    samples: dict[Keyed, tuple[RowSample, Flights | None]] = {}
    for key, table in tables.items():
        samples |= {Keyed(key, identity): (sample, table.flights) for identity, sample in table.samples.items()}
        if table.images:
            images[key] = TableImages(table.images, bool(table.job.table.group), thumbnails)
    digests = DigestCounter(engine, {key: table.files for key, table in tables.items()})
    return Comparer(project, digests, questions, samples, images)


def _with_copies_joined(
    key: TableKey, table: _ScannedTable, engine: ScanEngine, comparer: Comparer, thumbnails: dict[str, str] | None
) -> tuple[_ScannedTable, Measured]:
    """Flights that copy each other are one draw. The table is scanned again as such, so that every count follows."""
    job, pairs, copied = table.job, list[tuple[int, int]](), list[CopiedFlight]()
    values = Keyed(key, by_values(job.project, job.parameters))
    while job.parameters and (suspects := find_suspects([comparer.sampled[values]])) and suspects.pairs:
        pairs += suspects.pairs
        copied += suspects.found.pairs
        table = _scanned_again(table, originals(pairs), engine)
        comparer = _comparer(job.project, {key: table}, (), engine, thumbnails)
    return table, replace(_within_table(key, table, engine, comparer), copied_flights=tuple(copied))


def _scanned_again(table: _ScannedTable, joined: Mapping[int, int], engine: ScanEngine) -> _ScannedTable:
    jobs = [replace(file.job, originals=joined) for file in table.files]
    again = _ScannedTable(jobs)
    for job, (sets, handle) in zip(jobs, engine.scan([replace(job, member=0) for job in jobs]), strict=True):
        again.add(job, next(own for own in sets if own.member == job.member), handle)
    again.finish()
    return again


def _within_table(key: TableKey, table: _ScannedTable, engine: ScanEngine, comparer: Comparer) -> Measured:
    """Adds what a table's own values, images, groups, ids and labelled inputs show."""
    digests = comparer.digests
    job, measured = table.job, replace(table.measured, image_repeats=comparer.image_repeats(key))
    if job.parameters:
        values = Keyed(key, by_values(job.project, job.parameters))
        measured = replace(measured, repeats=(repeats := find_repeats(comparer.sampled[values])))
        if repeats and key[0] == "dataset" and not job.table.group and repeats.surplus > 2 * repeats.expected:
            measured = replace(measured, repeated_rows=digests.repeated(values))
    if flights := table.flights:
        groups, squares = digests.groups(Keyed(key, Identity("group", job.table.group)))
        measured = replace(measured, groups=groups, group_squares=squares, single_rows=flights.are_single_rows(groups))
        domain = job.domain()
        measured = replace(measured, design_effects=design_effects(domain, flights), joins=flights.joins(domain))
    if measured.single_rows or not (job.table.group or is_placeholder(job.table.independent)):
        largest = max(table.files, key=lambda file: file.facts.record.kept)
        resemblances, reordered = next(engine.visit(find_resemblances, [largest.job]))
        measured = replace(measured, resemblances=resemblances, reordered=reordered)
    if ids := next((each for each in job.identities if each.kind == "id"), None):
        measured = replace(measured, distinct_ids=digests.distinct(Keyed(key, ids)))
        rows = sum(file.kept for file in measured.files)
        if key[0] == "dataset" and not job.table.group and measured.distinct_ids != rows:
            measured = replace(measured, repeated_ids=digests.repeated(Keyed(key, ids)))
    if found := table.errors:
        entries, domain, grouped = job.performance[job.member], job.domain(), bool(job.table.group)
        errors = {name: summarise_errors(domain, found, name, grouped) for name in entries}
        measured = replace(measured, errors=errors)
    if inputs := _label_inputs(job):
        measured = replace(measured, conflicts=digests.conflicts(Keyed(key, inputs)))
    return measured


def _discriminate(
    name: str,
    tables: Mapping[TableKey, _ScannedTable],
    images: Mapping[TableKey, TableImages],
    comparisons: Comparisons,
    comparer: Comparer,
) -> Discrimination:
    """One data set's features against the baseline's, with the ids, groups and images that the two share."""
    from evidence_gen.scan.features.discrimination import discriminate

    key, baseline = ("dataset", name), comparisons.baseline
    own, other, settings = tables[key].features, tables[baseline].features, tables[key].job.project.high_dimensional
    assert settings
    if own.length and other.length and own.length != other.length:
        whose = "the reference" if baseline == FEATURE_REFERENCE else baseline[1]
        cause = f"the vectors of {name} have {own.length:,} numbers, and those of {whose} {other.length:,}"
        raise DataError(Problem(cause, "Compute the features of both with the same model."))
    ids, groups = (comparer.shared[each].count if each else 0 for each in comparisons.of_features[name])
    found = replace(discriminate(own, other, settings.max_accuracy), shared_ids=ids, shared_groups=groups)
    if pictures := images.get(baseline):
        shown = tuple(pictures.show_row(each.file, each.row) for each in found.least_covered)
        found = replace(found, least_covered_images=shown, image_copies=comparer.image_copies(key, baseline))
    return found


def _refuse_mixed_units(scans: Iterable[FileFacts]) -> None:
    """Nothing converts a column that the ODD gives no unit, so the files that state one must agree."""
    first_with: dict[str, FileFacts] = {}
    for scan in scans:
        for name, unit in scan.units.items():
            first = first_with.setdefault(name, scan)
            if not same_unit(unit, first.units[name]):
                cause = f"'{name}' is in '{unit}' here, but in '{first.units[name]}' in {first.record.path}"
                remedy = "Use one unit in all files. A range is converted once its parameter has a `unit`."
                raise DataError(Problem(cause, remedy, scan.record.path))
