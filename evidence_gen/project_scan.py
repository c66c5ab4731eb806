"""The scan of a whole project: every data set and reference, then the overlaps between them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from evidence_gen.common import Progress
from evidence_gen.common.wording import is_placeholder
from evidence_gen.copies.comparing.comparer import Comparer
from evidence_gen.copies.comparing.comparisons import (
    Comparison,
    TableKey,
    between_pair,
    between_sets,
    by_values,
    role_pairs,
    with_reference,
)
from evidence_gen.copies.comparing.consistency import refuse_mixed_units
from evidence_gen.copies.comparing.overlap import Scanned, count_conflicts, count_distinct, count_groups
from evidence_gen.copies.comparing.resemblance import find_resemblances
from evidence_gen.copies.identity import Identity
from evidence_gen.copies.row_sample import RowSample, Sampler
from evidence_gen.data.documents import ChecksumList, cited_files
from evidence_gen.data.imports import read_counts, read_reported
from evidence_gen.data.records import FileRecord
from evidence_gen.data.sources import Source, sources
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.tables import TableImages
from evidence_gen.images.thumbnails import Thumbnails
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Dataset, Project, Table
from evidence_gen.project.paths import portable
from evidence_gen.scan.engine import Engine, local_engine
from evidence_gen.scan.features.comparisons import FEATURE_REFERENCE, FeatureComparisons
from evidence_gen.scan.features.sample import FeatureRows, FeatureSampler
from evidence_gen.scan.file_scan import FileScan, Job
from evidence_gen.scan.headers import check_columns, held_parameters
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.scan.tally import Tally
from evidence_gen.values.lookups import LookupTable, read_lookups

# Among many files, a small one is scanned about as quickly as its entry is read.
_MANY_FILES = 200
_SMALL_FILE = 2**20
_MOST_BATCHES = 20  # files; more are taken for flights or runs, which must not resemble their neighbours either


@dataclass(frozen=True)
class _Table:
    table: Table
    sources: Sequence[Source]
    parameters: tuple[str, ...]
    providers: Mapping[str, LookupTable]
    rules: tuple[str, ...] = ()


def scan_project(project: Project, progress: Progress, cache: bool, scheduler: str | None = None) -> Measurements:
    """Raises `DataError` for a file that cannot be read as declared."""
    try:
        imported = {
            name: _imported(project, dataset)
            for name, dataset in project.datasets.items()
            if not dataset.files and name not in project.tables
        }
        lookups, cited = read_lookups(project), cited_files(project)
        tables = _tables(project, [name for name in project.datasets if name not in imported], lookups)
        advance = progress.stage("scan", sum(source.size for table in tables.values() for source in table.sources))
        with _engine(cache, scheduler, advance) as engine:
            measurements = _measure(project, tables, engine)
        datasets = {name: imported.get(name) or measurements.datasets[name] for name in project.datasets}
        records = {name: _record(each) for name, each in lookups.items()}
        return _with_checksums(project, replace(measurements, datasets=datasets, lookups=records, cited=cited))
    except OSError as error:
        remedy = "Check the file's permissions, and that the temporary folder (TMPDIR) has room."
        raise DataError(Problem(f"the scan failed: {error.strerror or error}", remedy, error.filename or "")) from None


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


def _record(lookup: LookupTable) -> FileRecord:
    read = lookup.reading
    return FileRecord(lookup.path, read.sha256, len(lookup.rows), read.size, read.description, read.blank_rows)


def _engine(cache: bool, scheduler: str | None, advance: Callable[[int], Any]) -> AbstractContextManager[Engine]:
    if scheduler is None:
        return local_engine(cache, advance)
    from evidence_gen.scan.cluster import cluster_engine

    return cluster_engine(scheduler, advance)


def _tables(project: Project, datasets: Sequence[str], lookups: Mapping[str, LookupTable]) -> dict[TableKey, _Table]:
    tables = {}
    for name in datasets:
        found = sources(project.datasets[name], project.folder, project.tables.get(name))
        tables["dataset", name] = _Table(
            project.datasets[name], found, tuple(project.odd), lookups, project.rules_of(name)
        )
    for name, target in project.references.items():
        found = sources(target, project.folder)
        tables["reference", name] = _Table(target, found, held_parameters(project, name, found, lookups), lookups)
    if reference := project.feature_reference:
        found = sources(reference, project.folder)
        tables[FEATURE_REFERENCE] = _Table(reference, found, held_parameters(project, None, found, lookups), lookups)
    for table in tables.values():
        check_columns(project, table.table, table.sources, table.parameters, table.providers, table.rules)
    return tables


def _measure(project: Project, tables: Mapping[TableKey, _Table], engine: Engine) -> Measurements:
    datasets = [name for kind, name in tables if kind == "dataset"]
    between = between_sets(project, datasets)
    against = {
        parameter: {name: with_reference(project, name, parameter, table.parameters) for name in datasets}
        for (kind, parameter), table in tables.items()
        if kind == "reference"
    }
    pairs = [between_pair(project, *pair) for pair in role_pairs(project, datasets)]
    comparisons = [*filter(None, [between]), *pairs, *(each for row in against.values() for each in row.values())]
    by_features = FeatureComparisons(project, datasets)
    jobs = {key: _jobs(project, key, table, comparisons, by_features) for key, table in tables.items()}
    scans = engine.scan([job for listed in jobs.values() for job in listed])
    files: dict[TableKey, list[Scanned]] = {}
    measured: dict[TableKey, Measured] = {}
    samples: dict[TableKey, dict[Identity, RowSample]] = {}
    features: dict[TableKey, FeatureRows] = {}
    for key, listed in jobs.items():
        measured[key], files[key], samples[key], features[key] = _gather(listed, islice(scans, len(listed)))
    refuse_mixed_units(file.facts for listed in files.values() for file in listed)
    thumbnails = Thumbnails()
    images = {
        key: TableImages([(file.job, file.images) for file in listed if file.images], thumbnails)
        for key, listed in files.items()
        if tables[key].table.images
    }
    comparer = Comparer(engine, project, files, samples, images, comparisons)
    for key, table in tables.items():
        measured[key] = replace(measured[key], image_repeats=comparer.image_repeats(key))
        if table.parameters:
            measured[key] = replace(measured[key], repeats=comparer.repeats(key, by_values(project, table.parameters)))
        if key in images and key[0] == "dataset":
            measured[key] = replace(measured[key], image_extremes=images[key].extremes())
        measured[key] = _with_identities(measured[key], key[1], table, files[key], engine)
    return Measurements(
        {name: measured["dataset", name] for name in datasets},
        comparer.overlap(between) if between else None,
        {name: measured["reference", name] for name in against},
        {name: {d: comparer.pair(each) for d, each in row.items()} for name, row in against.items()},
        pairs=tuple(map(comparer.pair, pairs)),
        feature_reference=measured.get(FEATURE_REFERENCE),
        discriminations=by_features.run(features, images, comparer),
        thumbnails=thumbnails.by_hash,
    )


def _with_identities(
    measured: Measured, name: str, table: _Table, files: Sequence[Scanned], engine: Engine
) -> Measured:
    """Adds what a table's own groups, ids and labelled inputs show."""
    if table.table.group:
        groups, squares = count_groups(engine, files, Identity("draws", table.table.group))
        measured = replace(measured, groups=groups, group_squares=squares)
    elif not is_placeholder(table.table.independent):
        largest = max(files, key=lambda file: file.facts.record.kept)
        measured = replace(measured, resemblances=engine.visit(find_resemblances, largest.job))
    if ids := next((each for each in files[0].job.identities if each.kind == "id"), None):
        measured = replace(measured, distinct_ids=count_distinct(engine, files, ids))
    if inputs := _label_inputs(table):
        measured = replace(measured, conflicts=count_conflicts(engine, name, files, inputs))
    return measured


def _label_inputs(table: _Table) -> Identity | None:
    if not isinstance(table.table, Dataset) or (label := table.table.label) is None:
        return None
    if label.inputs:
        return Identity("input columns", label.inputs)
    others = tuple(name for name in table.parameters if name != label.column)
    return Identity("input values", others) if others else None


def _jobs(
    project: Project, key: TableKey, table: _Table, comparisons: Sequence[Comparison], by_features: FeatureComparisons
) -> list[Job]:
    identities = [Identity("draws", table.table.group)] if table.table.group else []
    identities += [kind[key] for each in comparisons for kind in (each.rows, each.groups) if key in kind]
    identities += [each.values for each in comparisons if key in each.rows]
    identities += [identity for each in comparisons if key in each.rows for identity in each.disjoint]
    identities += by_features.identities(key)
    if table.parameters:
        identities.append(by_values(project, table.parameters))
    if table.table.id and not any(identity.kind == "id" for identity in identities):
        identities.append(Identity("id", table.table.id))
    identities += filter(None, [_label_inputs(table)])
    few = len(table.sources) <= _MANY_FILES
    return [
        Job(
            source,
            project,
            table.table,
            table.parameters,
            tuple(dict.fromkeys(identities)),
            few or source.size >= _SMALL_FILE or bool(table.table.images),
            providers=table.providers,
            rules=table.rules,
            features=by_features.involves(key),
        )
        for source in table.sources
    ]


def _gather(
    jobs: Sequence[Job], scans: Iterator[tuple[FileScan, object]]
) -> tuple[Measured, list[Scanned], dict[Identity, RowSample], FeatureRows]:
    """Merge one table's files in order."""
    tally: Tally | None = None
    records: list[FileRecord] = []
    files, neighbours = [], []
    samplers = {identity: Sampler() for identity in jobs[0].by_values}
    features = FeatureSampler()
    first_with: dict[tuple[str, str], FileRecord] = {}
    for job, (scan, handle) in zip(jobs, scans, strict=True):
        record = replace(scan.facts.record, kind=job.source.kind)
        first = first_with.setdefault((record.content, record.part), record)
        if first is not record and record.rows:
            cause = f"has the same content as {first.path}, so its rows would count twice"
            raise DataError(Problem(cause, "List each file once, and remove copies.", record.path))
        tally = tally.merge(scan.tally) if tally else scan.tally
        for sampler, sample in zip(samplers.values(), scan.samples, strict=True):
            sampler.add(sample.unpacked())
        features.add_file(scan.features, len(records), record.path)
        records.append(record)
        if 1 < len(jobs) <= _MOST_BATCHES:
            neighbours.append({key: each.neighbours for key, each in scan.tally.parameters.items() if each.neighbours})
        files.append(Scanned(job, scan.facts, handle, scan.images))
    samples = {identity: sampler.merged() for identity, sampler in samplers.items()}
    return Measured(tuple(records), tally, file_neighbours=neighbours), files, samples, features.sample()
