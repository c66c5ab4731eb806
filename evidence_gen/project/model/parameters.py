"""The ODD: its parameters with their targets, and what it says of their combinations."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, model_validator

from evidence_gen import limits
from evidence_gen.common.arrays import Floats
from evidence_gen.project import effects, families
from evidence_gen.project.fields import Keyword, Listed, Model, Number, Positive, Text, exact, must
from evidence_gen.project.model.criteria import Overrides, Parts, Tier
from evidence_gen.project.model.tables import Table

TargetSource = Literal["real-world", "simulation", "physical", "expert"]
Kind = Literal["continuous", "categorical", "constant"]


class Distribution(Model):
    """A family with its arguments."""

    distribution: Annotated[str, AfterValidator(lambda name: name.strip().lower()), effects.AFTER_COUNTING] = ""
    mean: Annotated[Number | None, effects.AFTER_COUNTING] = None
    std: Annotated[Positive | None, effects.AFTER_COUNTING] = None
    weights: Annotated[tuple[Positive, ...] | None, effects.AFTER_COUNTING] = None
    parameters: Annotated[dict[str, Number], effects.AFTER_COUNTING] = {}
    reshape: Annotated[bool, effects.AFTER_COUNTING] = False
    rounded: Annotated[bool, effects.AFTER_COUNTING] = (
        False  # it describes values in the range before they were rounded
    )

    @model_validator(mode="before")
    @classmethod
    def _gather_shapes(cls, raw: Any) -> Any:
        """A SciPy family's shapes, `loc` and `scale` may stand beside its name."""
        raw = {"distribution": raw} if isinstance(raw, str) else raw
        if not isinstance(raw, dict) or not isinstance(raw.get("parameters", {}), dict):
            return raw
        family = str(raw.get("distribution", "")).strip().lower()
        names = {key: name for key in raw if (name := families.argument_named(key, family))}
        inline = {name: raw[key] for key, name in names.items()}
        rest = {key: value for key, value in raw.items() if key not in names}
        return rest | {"parameters": raw.get("parameters", {}) | inline} if inline else raw


_PAIR = must(lambda ends: len(ends) == 2, "needs two numbers", "Write [lowest, highest], with no thousands separator.")
_RISING = must(
    lambda edges: len(edges) > 1 and all(low < high for low, high in pairwise(edges)),
    "must rise from the lowest value to the highest",
    "Put the smaller number first.",
)
Range = Annotated[tuple[Number, ...], _PAIR, _RISING]
Edges = Annotated[tuple[Number, ...], Field(max_length=limits.BINS + 1), _RISING]


class Case(Distribution):
    """What holds of a parameter in one category or interval of the parameter that its target is `given`."""

    range: Range | None = None
    bins: Annotated[Parts | None, effects.Effect(loosens=effects.if_lower)] = None
    edges: Edges | None = None
    categories: Annotated[Listed[Text], Field(min_length=1, max_length=limits.BINS)] | None = None
    rationale: Annotated[Text, effects.REASON] = ""


class Target(Distribution, Table):
    """A parameter's distribution within the ODD. An empirical target is a table of reference data."""

    separate: Annotated[bool, effects.AFTER_COUNTING] = (
        False  # the applicant states that the reference holds no assessed row
    )
    source: Annotated[Keyword[TargetSource] | None, effects.REASON] = None
    rationale: Annotated[Text, effects.REASON] = ""
    reference: Annotated[Text, effects.REASON] = ""
    given: Text = ""  # the parameter whose categories or intervals are the cases
    cases: dict[str, Case] = {}


class Parameter(Model):
    """One dimension of the ODD: a range, a list of categories, or a constant value."""

    description: Annotated[Text, effects.WORDING] = ""
    unit: Text = ""
    range: Range | None = None
    bins: Annotated[Parts | None, effects.MINIMUM] = None
    edges: Edges | None = None
    resolution: Positive | None = None
    accuracy: Annotated[Positive | None, effects.Effect("quality", loosens=effects.if_higher_or_removed)] = None
    traces_to: Annotated[Text, effects.Effect("quality", moves_counts=False, loosens=effects.never)] = ""
    circular: bool = False
    categories: Annotated[tuple[Text, ...], Field(max_length=limits.BINS)] | None = None
    value: Number | None = None
    tolerance: Annotated[Number, Field(ge=0)] = 0.0
    cells: Annotated[Parts | None, effects.MINIMUM] = None
    peaks: Annotated[Listed[Number], Field(max_length=limits.BINS), effects.CRITERION] = ()  # values that rightly recur
    tier: Annotated[Keyword[Tier], effects.criterion(effects.if_later_in(get_args(Tier)))] = "medium"
    confirmed: Annotated[bool, effects.Effect(moves_counts=False, loosens=effects.if_higher)] = True
    target: Annotated[Target | None, effects.Effect("target")] = None
    criteria: Annotated[Overrides | None, effects.Effect("override")] = None

    @property
    def given(self) -> str:
        """The parameter that the target has a case for each bin of. Empty for a single target."""
        return self.target.given if self.target else ""

    @property
    def is_coverage_only(self) -> bool:
        """Whether every bin must hold data, with no share claimed."""
        return self.target is not None and self.target.distribution == "none" and not self.target.given

    @property
    def kind(self) -> Kind:
        if self.categories is not None:
            return "categorical"
        return "constant" if self.value is not None else "continuous"

    @property
    def required_step(self) -> float | None:
        """The coarsest spacing of recorded values that its resolution and its accuracy allow."""
        steps = [self.resolution, self.accuracy and 2 * self.accuracy] if self.kind == "continuous" else []
        return min(filter(None, steps), default=None)

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of a range, or of a constant's tolerance."""
        if self.value is not None:
            return float(exact(self.value) - exact(self.tolerance)), float(exact(self.value) + exact(self.tolerance))
        ends = self.range or self.edges or (0.0, float(len(self.categories or ())))
        return ends[0], ends[-1]


class Exclusion(Model):
    """A region inside the ranges that is not part of the ODD: all of its conditions hold there, bounds included."""

    when: Text = ""
    where: dict[str, Listed[str]] = {}
    linear: dict[str, Number] = {}
    at_least: Number | None = None
    at_most: Number | None = None
    rationale: Annotated[Text, effects.REASON] = ""

    @property
    def entry_key(self) -> str:
        return repr(effects.stated_as(self, "definition"))

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters under `where` and `linear`."""
        return tuple(self.where | self.linear)


class Dependent(Model):
    """Parameters that rightly go together. Every two of them have no joint target."""

    between: Annotated[tuple[str, ...], Field(min_length=2, max_length=limits.PARAMETERS), effects.AFTER_COUNTING]
    rationale: Annotated[Text, effects.REASON] = ""

    @property
    def entry_key(self) -> str:
        return ", ".join(sorted(self.between))


class Scenario(Model):
    """A singular point, an edge case or a corner case that the data must hold."""

    when: Annotated[Text, Field(min_length=1)]
    min_draws: Annotated[int, Field(ge=1, le=limits.SCENARIO_DRAWS), effects.MINIMUM] = 1
    rationale: Annotated[Text, effects.REASON] = ""


@dataclass(frozen=True)
class Grid:
    """The multiples of a resolution that lie in a range: `first` × `step` to `last` × `step`."""

    step: Fraction
    first: int
    last: int

    @classmethod
    def of(cls, parameter: Parameter) -> "Grid | None":
        if parameter.resolution is None:
            return None
        step = exact(parameter.resolution)
        low, high = (exact(end) / step for end in parameter.bounds)
        return cls(step, math.ceil(low), math.ceil(high) - 1 if parameter.circular else math.floor(high))

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    def values(self, multiples: Floats) -> Floats:
        """Each multiple of the step, rounded once."""
        return multiples * float(self.step.numerator) / float(self.step.denominator)
