"""What each check and each supporting topic rests on, as a digest. A review record holds while its digest does.

Digests cover counts and declared values, never computed floats, prose or file names, so that only a change to the
evidence itself makes a record stale.
"""

from functools import cached_property
from typing import Any, get_args

from evidence_gen.checks.outcomes import Assessment, Check
from evidence_gen.common.serialising import fingerprint
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.reshape import linked
from evidence_gen.project.model import Parameter, Project
from evidence_gen.scan.measurements import Measured, Measurements, Overlap
from evidence_gen.scan.tally import Tally
from evidence_gen.trace.catalogue import Topic

_SHAPE = {"unit", "range", "edges", "resolution", "circular", "categories", "value", "tolerance", "confirmed"}
_DISTRIBUTION = {"distribution", "mean", "std", "weights", "parameters", "reshape", "separate"}


def _set(model: Any, **selection: Any) -> Any:
    """A model's values without those at their default, so that a key added in a later version changes no digest."""
    return model and model.model_dump(mode="json", exclude_defaults=True, **selection)


def _shape(parameter: Parameter) -> Any:
    return _set(parameter, include=_SHAPE)


def _hashes(measured: Measured) -> list[str]:
    return sorted(file.sha256 for file in measured.files)


def _shared(overlap: Overlap | None) -> Any:
    kinds = (overlap.rows, overlap.groups) if overlap else ()
    return [shared and (shared.columns, shared.count, shared.by_dataset, shared.unidentified) for shared in kinds]


class Fingerprints:
    def __init__(self, project: Project, domain: Domain, measurements: Measurements, assessment: Assessment) -> None:
        self._project, self._domain, self._measurements, self._assessment = project, domain, measurements, assessment
        self.checks = {
            check.id: fingerprint(check.id, check.status, self._judged(check)) for check in assessment.checks
        }
        self.topics = {topic: fingerprint(topic, self._supporting(topic)) for topic in get_args(Topic)}

    @cached_property
    def _exclusions(self) -> list[str]:
        return sorted(fingerprint(_set(each, exclude={"rationale"})) for each in self._project.exclusions)

    @cached_property
    def _odd(self) -> str:
        return fingerprint({name: _shape(parameter) for name, parameter in self._project.odd.items()}, self._exclusions)

    def _target(self, name: str) -> Any:
        target, reference = self._project.odd[name].target, self._measurements.references.get(name)
        tied = linked(name, self._domain.regions)[0] if target and target.reshape else [name]
        declared = {other: _set(self._project.odd[other].target, include=_DISTRIBUTION) for other in tied}
        counts = reference.tally.parameters[name].atoms if reference and reference.tally else None
        return declared, counts, self._exclusions if target and target.reshape else None

    @cached_property
    def criteria(self) -> str:
        """All that should be fixed before the results are known."""
        axes = self._domain.axes
        partitions = {
            name: (len(a.bins), len(a.cells), a.parameter.tier, self._target(name)) for name, a in axes.items()
        }
        return fingerprint(self._project.criteria.model_dump(mode="json"), self._odd, partitions)

    def _judged(self, check: Check) -> Any:
        project, criteria, name = self._project, self._project.criteria, check.parameter or ""
        if check.kind == "target":
            return _shape(project.odd[name]), self._target(name), self._reasons(name)
        if check.kind == "exclusions":
            return [_set(exclusion) for exclusion in project.exclusions]
        if check.dataset is None:
            sets = {n: (project.role(n), _hashes(each)) for n, each in self._measurements.datasets.items()}
            return sets, _shared(self._measurements.overlap)
        measured, result = self._measurements.datasets[check.dataset], self._assessment.datasets[check.dataset]
        if check.kind == "representativeness":
            parameter = project.odd[name]
            rules = criteria.band(parameter.tier), self._assessment.min_per_bin, criteria.min_share, criteria.scope
            overlap = self._measurements.reference_overlaps.get(name, {}).get(check.dataset)
            data = self._counted(measured, name), result.parameters[name].counts, _shared(overlap)
            return _shape(parameter), self._target(name), rules, data
        if check.kind == "origin" or measured.tally is None:
            return project.datasets[check.dataset].origin, _hashes(measured)
        tally = measured.tally
        if check.kind == "missing":
            return tally.rows, tally.parameters[name].missing, criteria.max_missing
        if check.kind == "outside":
            beyond = {
                n: (t.below, t.above, t.unknown) for n, t in tally.parameters.items() if t.below or t.above or t.unknown
            }
            return tally.rows, tally.outside, beyond, self._odd, criteria.max_outside
        if check.kind == "sampling":
            group = project.datasets[check.dataset].group
            return tally.rows, group, int(result.sampling.draws or 0), criteria.min_draws
        return self._odd, criteria.completeness.model_dump(), self._cells(tally)

    def _reasons(self, name: str) -> Any:
        return _set(self._project.odd[name].target, include={"source", "rationale", "reference"})

    def _counted(self, measured: Measured, name: str) -> Any:
        if measured.tally:
            tally = measured.tally.parameters[name]
            return tally.atoms, tally.below, tally.above, tally.missing, tally.excluded, tally.minimum, tally.maximum
        return (measured.reported or {}).get(name)

    def _cells(self, tally: Tally) -> Any:
        """Each combination's counts with its parameters in alphabetical order, so that reordering them is no change."""
        return {
            repr(sorted(names)): counts.transpose([names.index(name) for name in sorted(names)])
            for names, counts in self._domain.split(tally.cells)
        }

    def _supporting(self, topic: Topic) -> Any:
        project, measurements = self._project, self._measurements
        if topic in ("odd", "criteria"):
            return self._odd if topic == "odd" else self.criteria
        if topic == "targets":
            return {name: (self._target(name), self._reasons(name)) for name in project.odd}
        if topic == "identity":
            keys = {"id", "group", "numbering"}
            return {name: (project.role(name), _set(each, include=keys)) for name, each in project.datasets.items()}
        if topic == "files":
            sets = {
                name: (project.datasets[name].origin, _hashes(each)) for name, each in measurements.datasets.items()
            }
            return sets, {name: _hashes(each) for name, each in measurements.references.items()}
        kinds = {"rows": ("outside", "missing"), "fit": ("representativeness",), "cells": ("completeness",)}[topic]
        return sorted(self.checks[check.id] for check in self._assessment.checks if check.kind in kinds)
