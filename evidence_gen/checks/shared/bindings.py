"""The parts of a project and its data that review records are bound to. The marks on the model's fields choose them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from evidence_gen.common.serialising import fingerprint
from evidence_gen.copies import Overlap
from evidence_gen.expressions.tree import names_in
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.mass import linked
from evidence_gen.project.effects import stated_as
from evidence_gen.project.expressions import lookups_of, scope_of
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.scan.tally import Tally


def file_hashes(measured: Measured) -> list[str]:
    return sorted(file.content for file in measured.files) + ([measured.dealt] if measured.dealt else [])


def shared_counts(overlap: Overlap | None) -> object:
    kinds = (overlap.rows, overlap.groups, *overlap.disjoint) if overlap else ()
    return [shared and (shared.columns, shared.count, shared.by_dataset, shared.unidentified) for shared in kinds]


@dataclass(frozen=True)
class Bindings:
    project: Project
    domain: Domain
    measurements: Measurements

    def shape(self, name: str) -> object:
        """A parameter's range or categories, and those of the cases that narrow them."""
        whole = self.project.odd[name]
        narrowed = {
            case.key: case.parameter.categories or case.parameter.bounds
            for case in self.domain.cases.get(name, ())
            if (case.parameter.categories, case.parameter.bounds) != (whole.categories, whole.bounds)
        }
        return stated_as(whole, "definition") | narrowed

    def overrides(self, keys: Iterable[str], dataset: str | None, parameter: str | None) -> list[object]:
        """The criteria among `keys` that this data set or parameter sets differently from the project."""
        project = self.project
        own = project.criteria_for(dataset, parameter if parameter in project.odd else None)
        changed = {key: getattr(own, key) for key in keys if getattr(own, key) != getattr(project.criteria, key)}
        return [stated_as(changed, "criterion", "definition")] if changed else []

    @property
    def all_overrides(self) -> list[object]:
        """Empty where no parameter and no data set has criteria of its own."""
        holders = self.project.odd, self.project.datasets
        own = [
            {name: stated_as(each.criteria, "criterion", "definition") for name, each in some.items() if each.criteria}
            for some in holders
        ]
        return [own] if any(own) else []

    @cached_property
    def exclusions(self) -> list[str]:
        return sorted(fingerprint(stated_as(each, "definition")) for each in self.project.exclusions)

    @cached_property
    def odd(self) -> str:
        """The parameters, the exclusions, and whatever else the project's top level defines."""
        further = stated_as(self.project, "definition", without=("odd", "exclusions", "criteria", "datasets"))
        return fingerprint({name: self.shape(name) for name in self.project.odd}, self.exclusions, *further.items())

    def target(self, name: str) -> object:
        target, reference = self.project.odd[name].target, self.measurements.references.get(name)
        reshaped = target is not None and target.reshape
        names = linked(name, self.domain.regions)[0] if reshaped else [name]
        declared = {other: stated_as(self.project.odd[other].target, "definition") for other in names}
        counts = reference.tally.parameters[name].atoms if reference and reference.tally else None
        if name in self.domain.cases:  # the cases are cut by the given parameter's bins
            tallies = reference.tally.parameters if reference and reference.tally else {}
            declared |= {case.key: case.key in tallies and tallies[case.key].atoms for case in self.domain.cases[name]}
        return declared, counts, self.exclusions if reshaped else None

    @cached_property
    def predictions(self) -> list[str]:
        """The lookups that only `performance` reads. No record on the data is bound to them."""
        return lookups_of(self.project, *self.project.performance)

    @property
    def model(self) -> object:
        """The hashes of the model's file and of its predictions."""
        files = [each.sha256 for each in self.measurements.cited.values() if each.use == "model"]
        return files, self._lookups(self.predictions)

    def _lookups(self, names: Iterable[str]) -> dict[str, object]:
        return {name: (self.project.lookups[name].key, self.measurements.lookups[name].sha256) for name in names}

    def expressions(self, dataset: str | None = None) -> list[object]:
        """The derived columns, lookups, filters and conditions that one set's values rest on, or those of all sets."""
        project = self.project
        filters = {
            name: each.where for name, each in project.datasets.items() if each.where and dataset in (None, name)
        }
        lookups = self._lookups(name for name in self.measurements.lookups if name not in self.predictions)
        conditions = sorted(each.when for each in project.exclusions if each.when)
        parts = project.derived, lookups, filters, conditions
        return [parts] if any(parts) else []

    def derivation(self, parameter: str | None) -> list[object]:
        """The derived columns behind a parameter and its reference's filter, or else behind the exclusions."""
        project, scope = self.project, scope_of(self.project)
        exclusions = [region.when for region in self.domain.regions if region.when]
        trees = exclusions if parameter is None else [scope.column(parameter, None)]
        if parameter and parameter in project.references and project.references[parameter].where:
            trees.append(scope.bind(project.references[parameter].where, "truth"))
        used = {name: project.derived[name] for tree in trees for name in names_in(tree, "derived")}
        return [used] if used else []

    def behind(self, about: str, dataset: str | None, parameter: str | None) -> list[object]:
        """The expressions that a check rests on."""
        return self.derivation(parameter) if about == "odd" else self.expressions(dataset)

    def reasons(self, name: str) -> object:
        target = self.project.odd[name].target
        of_cases = {key: case.rationale for key, case in target.cases.items() if case.rationale} if target else {}
        return (stated_as(target, "reason"), of_cases) if of_cases else stated_as(target, "reason")

    def counted(self, measured: Measured, subject: str) -> object:
        if measured.tally is None:
            return (measured.reported or {}).get(subject)
        tally = measured.tally.parameters[subject]
        return tally.atoms, tally.below, tally.above, tally.missing, tally.excluded, tally.minimum, tally.maximum

    def cells(self, tally: Tally) -> object:
        """Each combination's counts with its parameters in alphabetical order, so that reordering them is no change."""
        return {
            repr(sorted(names)): counts.transpose([names.index(name) for name in sorted(names)])
            for names, counts in self.domain.split(tally.cells)
        }
