"""Whether a parameter is recorded as finely as its resolution and its accuracy require."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.verdicts import Verdict, inconclusive, met, not_met, unsupplied
from evidence_gen.common.wording import quantity
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured

_TOLERANCE = 0.01  # of a step, for values that were converted or stored with few digits
_LEAST_GAPS = 4


@dataclass(frozen=True)
class Step:
    """The spacing of the recorded values around the middle of the range."""

    size: float
    regular: bool  # the values recur on a grid of this size; otherwise it is only the least gap between two

    def within(self, required: float) -> bool:
        return self.size <= required * (1 + _TOLERANCE)

    def describe(self, unit: str) -> str:
        return quantity(self.size, unit, 3) if self.regular else f"{quantity(self.size, unit, 2)} or finer"


def step_found(measured: Measured, name: str) -> Step | None:
    """None where fewer than two values were seen."""
    central = measured.tally.central_values.get(name) if measured.tally else None
    if central is None or len(central.values) < 2:
        return None
    gaps = np.diff(central.values)
    usual = float(np.sort(gaps)[(len(gaps) - 1) // 2])
    alike = np.count_nonzero(np.abs(gaps - usual) <= _TOLERANCE * usual)
    if alike >= max(len(gaps) / 2, _LEAST_GAPS) and np.median(central.rows) >= 2:
        return Step(usual, regular=True)
    return Step(float(gaps.min()), regular=False)


class ResolutionCheck(CheckKind):
    """Only a parameter that states its `accuracy` has this check."""

    name, code, chapter = "resolution", "RES", "odd"
    tables = ("quality",)
    optional, follows = True, "missing"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        names = [name for name, each in project.odd.items() if each.accuracy and each.required_step]
        return [CheckScope(dataset, name) for dataset in project.datasets for name in names]

    def requirement(self, project: Project, name: str) -> str:
        if not name:
            return "Each parameter shall be recorded as finely as its resolution and its accuracy require."
        parameter = project.odd[name]
        return f"{name} shall be recorded in steps of at most {quantity(parameter.required_step or 0, parameter.unit)}."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        measured, parameter = assessment.measurements.datasets[scope.dataset], assessment.project.odd[scope.name]
        if measured.tally is None:
            return unsupplied("single values")
        if (step := step_found(measured, scope.name)) is None:
            return inconclusive("Fewer than two distinct values lie in the range.", "Supply more data.")
        assert parameter.required_step
        required = quantity(parameter.required_step, parameter.unit)
        finding = f"The values come in steps of {step.describe(parameter.unit)}; at most {required} is required."
        if step.within(parameter.required_step):
            return met(finding).unless_planned(measured.planned_rows)
        if step.regular:
            return not_met(finding, "Supply the values as they were recorded, or record a deviation.")
        return inconclusive(finding, "Supply more data, so that the step shows, or record a deviation.")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        parameter, measured = assessment.project.odd[scope.name], assessment.measurements.datasets[scope.dataset]
        return parameter.accuracy, parameter.resolution, parameter.unit, file_hashes(measured)
