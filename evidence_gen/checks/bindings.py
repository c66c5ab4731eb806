"""The parts of a project and its data that review records are bound to. The marks on the model's fields choose them."""

from dataclasses import dataclass
from functools import cached_property

from evidence_gen.common.serialising import fingerprint
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.reshape import linked
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured, Measurements, Overlap
from evidence_gen.scan.tally import Tally


def file_hashes(measured: Measured) -> list[str]:
    return sorted(file.sha256 for file in measured.files)


def shared_counts(overlap: Overlap | None) -> object:
    kinds = (overlap.rows, overlap.groups) if overlap else ()
    return [shared and (shared.columns, shared.count, shared.by_dataset, shared.unidentified) for shared in kinds]


@dataclass(frozen=True)
class Bindings:
    project: Project
    domain: Domain
    measurements: Measurements

    def shape(self, name: str) -> object:
        """A parameter's range or categories."""
        return stated_as(self.project.odd[name], "definition")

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
        return declared, counts, self.exclusions if reshaped else None

    def reasons(self, name: str) -> object:
        return stated_as(self.project.odd[name].target, "reason")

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
