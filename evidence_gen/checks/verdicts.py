"""A status with its reasons, the ways to combine verdicts, and those that several kinds of check share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any, Literal, Self, TypeVar

from evidence_gen.common.wording import count
from evidence_gen.scan.measurements import PLAN_LABEL

Status = Literal["met", "not-met", "inconclusive"]
T = TypeVar("T")
RESPLIT = "Add flights and run `split`. Or, if no model has seen the sets, delete the assignment and split again."
ADD_DATA = "Add data where it is short (`evidence-gen plan` lists the points), or record a deviation."
SUPPLY_ROWS = "The rows themselves would settle this. Or record a deviation that cites the provider's evidence."


def compose(kind: type[T], /, *parts: Any, **more: Any) -> T:
    """Join a verdict, measures and the like into the flat record that `results.json` keeps. Later parts prevail."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for part in parts for name, value in vars(part).items() if name in known} | more)


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=("not-met", "inconclusive", "met").index)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    status: Status
    finding: str
    remedy: str = ""  # what would settle or close it
    waits_for: tuple[str, ...] = ()  # the checks whose gaps are all that keeps this one inconclusive

    def because(self, *checks: str) -> Self:
        """Name each check by its id, or by its kind alone for those on the same data set and parameter."""
        return replace(self, waits_for=checks)

    def adding(self, *sentences: str) -> Self:
        """Empty sentences are left out."""
        return replace(self, finding=" ".join(filter(None, (self.finding, *sentences))))

    def after(self, lead: str) -> Self:
        return replace(self, finding=f"{lead} {self.finding}")

    def with_verdict(self, other: "Verdict") -> Self:
        """A subclass keeps its figures."""
        return compose(type(self), self, compose(Verdict, other))

    def unless_planned(self, planned_rows: int) -> Self:
        """A plan's points are requests, so whatever they would achieve, they are no evidence."""
        if not planned_rows:
            return self
        finding = (
            f"The set includes {count(planned_rows, 'row')} from a plan, which are no evidence. "
            f"With data at those points it would be {self.status.replace('-', ' ')}: {self.finding}"
        )
        remedy = f"Put the data collected at those points in their place, without `{PLAN_LABEL}`."
        planned = inconclusive(finding, remedy).because("sampling")
        return self.with_verdict(planned.because(*awaited([planned, self])))


def met(finding: str) -> Verdict:
    return Verdict(status="met", finding=finding)


def not_met(finding: str, remedy: str) -> Verdict:
    return Verdict(status="not-met", finding=finding, remedy=remedy)


def inconclusive(finding: str, remedy: str) -> Verdict:
    return Verdict(status="inconclusive", finding=finding, remedy=remedy)


def joined(verdicts: Sequence[Verdict]) -> Verdict:
    """The worst status, with each finding and each remedy once."""
    return Verdict(
        status=worst(each.status for each in verdicts),
        finding=" ".join(dict.fromkeys(each.finding for each in verdicts)),
        remedy=" ".join(dict.fromkeys(each.remedy for each in verdicts if each.remedy)),
        waits_for=awaited(verdicts),
    )


def awaited(verdicts: Iterable[Verdict]) -> tuple[str, ...]:
    """The checks that these verdicts wait for together. None, if any falls short for a reason of its own."""
    waits = [each.waits_for for each in verdicts if each.status != "met"]
    return tuple(dict.fromkeys(chain(*waits))) if all(waits) else ()


def first_doubt(doubts: Iterable[Verdict | None]) -> Verdict | None:
    """The first of the reasons against a pass. It waits for other checks only if all the reasons do."""
    found = list(filter(None, doubts))
    return found[0].because(*awaited(found)) if found else None


def unsupplied(what: str, remedy: str = SUPPLY_ROWS) -> Verdict:
    return inconclusive(f"The imported results say nothing of {what}.", remedy)


def no_rows(filtered: int) -> Verdict:
    if filtered:
        return inconclusive(f"The set has no rows, since its filter drops all {filtered:,}.", "Check its `where`.")
    return inconclusive("The set has no rows.", "Supply the data.")


UNCONFIRMED = inconclusive(
    "The range or categories were taken from the data and are not confirmed.",
    "Set them from the operational requirements, then remove `confirmed: false`.",
).because("target")
NO_TARGET = inconclusive(
    "The target distribution is undefined.",
    "Define it from real-world data, simulation, a physical assumption or expert knowledge.",
).because("target")
