"""The acceptance criteria, and their overrides."""

from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, ConfigDict, Field

from evidence_gen import limits
from evidence_gen.project.effects import AT_LEAST, COUNTED, MINIMUM, criterion, if_higher, if_later_in, if_lower
from evidence_gen.project.fields import DefaultInWords, Keyword, Listed, Model, Share, Text, as_share, exact, shorthand
from evidence_gen.project.model.tables import Table

Rating = Literal["excellent", "good", "moderate", "poor", "fail"]
Tier = Literal["high", "medium", "low"]
RowScope = Literal["odd", "parameter"]
Band = Annotated[Keyword[Literal["excellent", "good", "moderate", "poor"]], criterion(if_later_in(get_args(Rating)))]
Parts = Annotated[int, Field(ge=2, le=limits.BINS)]
Rows = Annotated[int, Field(ge=1, le=10**12)]
Combinations = Annotated[tuple[Listed[str], ...], Field(min_length=1, max_length=limits.COMBINATIONS)]


class Tiers(Model):
    """The worst rating that each safety tier accepts."""

    high: Band = "excellent"
    medium: Band = "good"
    low: Band = "moderate"


_INCOMPLETE_FACTOR = 5
_SHARE_AT_LEAST = criterion(if_lower, is_share=True)
_SHARE_COUNTED = criterion(if_lower, moves_counts=True, is_share=True)
_SHARE_AT_MOST = criterion(if_higher, is_share=True)


class Power(Model):
    """A bin gate that detects, with this power, a bin that holds only this fraction of its share."""

    power: Annotated[float, Field(ge=0.5, le=0.9999), BeforeValidator(as_share), _SHARE_COUNTED] = 0.8
    fraction: Annotated[float, Field(gt=0, le=0.99), BeforeValidator(as_share), _SHARE_COUNTED] = 0.5


Confidence = Annotated[float, Field(ge=0.8, le=0.9999), BeforeValidator(as_share)]


class Overrides(Model):
    """Criteria that hold for one parameter in place of its data set's and the project's. None leaves one as it is."""

    confidence: Annotated[Confidence | None, _SHARE_AT_LEAST] = None
    min_per_bin: Annotated[Rows | Power | None, MINIMUM] = None
    min_share: Annotated[Share | None, _SHARE_AT_LEAST] = None
    min_draws: Annotated[Rows | None, AT_LEAST] = None
    max_missing: Annotated[Share | None, _SHARE_AT_MOST] = None


class CellOverrides(Model):
    min_per_cell: Annotated[Rows | None, MINIMUM] = None


class DatasetOverrides(Overrides):
    """Criteria that hold for one data set in place of the project's."""

    tiers: dict[Keyword[Tier], Band] | None = None
    max_incomplete: Annotated[Share | None, _SHARE_AT_MOST] = None
    max_outside: Annotated[Share | None, _SHARE_AT_MOST] = None
    completeness: CellOverrides | None = None


class CompletenessCriteria(Model):
    strength: Annotated[int, Field(ge=1), MINIMUM] = 2
    bins: Annotated[Parts, MINIMUM] = 10
    min_per_cell: Annotated[Rows, MINIMUM] = 1
    combinations: Annotated[Combinations | None, COUNTED] = None  # required in place of all at this strength


class Criteria(Model):
    """The acceptance criteria. The defaults are the paper's or this tool's, never EASA's."""

    # The dossier's table prints each field's docstring. A field whose default is None needs a `DefaultInWords`.
    model_config = ConfigDict(use_attribute_docstrings=True)

    tiers: Tiers = Tiers()
    """The worst rating of KL and V that each tier accepts."""
    confidence: Annotated[Confidence, _SHARE_AT_LEAST] = 0.95
    """With which V must lie below its limit for a pass, or above it for a failure."""
    min_per_bin: Annotated[Rows | Power, MINIMUM] = 1
    """The fewest draws in every bin. A pass needs 5 in any case."""
    min_share: Annotated[Share | None, _SHARE_AT_LEAST, DefaultInWords("50% at the high tier, else 25%")] = None
    """The least that a bin must hold of its expected rows, where it expects 20 or more."""
    min_draws: Annotated[int, Field(ge=1), AT_LEAST] = 100
    """The fewest independent draws in a data set."""
    max_missing: Annotated[Share, _SHARE_AT_MOST] = 0.01
    """The largest share of missing values for a parameter."""
    max_incomplete: Annotated[Share | None, _SHARE_AT_MOST, DefaultInWords(f"{_INCOMPLETE_FACTOR} × max_missing")] = (
        None
    )
    """The largest share of rows that lack any parameter. A parameter's own, higher limit adds to the default."""
    max_outside: Annotated[Share, _SHARE_AT_MOST] = 0.01
    """The largest share of rows outside the ODD."""
    max_shared: Annotated[Share, _SHARE_AT_MOST] = 0.0
    """The largest share of the smaller set that training and validation data may have in common."""
    scope: Annotated[Keyword[RowScope], criterion(if_later_in(get_args(RowScope)), moves_counts=True)] = "odd"
    """odd: a row outside the ODD counts for no parameter; parameter: each is tested on its own range only."""
    completeness: CompletenessCriteria = CompletenessCriteria()
    """How many parameters are combined, the cells along each, and the fewest draws in every cell."""

    def incomplete_limit(self, of_parameters: Iterable[Overrides | None]) -> float:
        """The share of rows that may lack any parameter. A parameter's own, higher `max_missing` raises the default."""
        if self.max_incomplete is not None:
            return self.max_incomplete
        usual = exact(self.max_missing)
        allowed = [exact(self.overridden(own).max_missing) for own in of_parameters]
        beyond = sum(limit - usual for limit in allowed if limit > usual)
        return min(float(_INCOMPLETE_FACTOR * usual + beyond), 1.0)

    def overridden(self, overrides: Overrides | None) -> "Criteria":
        if overrides is None:
            return self
        own = {key: value for key, value in overrides if value is not None}
        for key in own.keys() & {"tiers", "completeness"}:
            parts = {name: value for name, value in dict(own[key]).items() if value is not None}
            own[key] = getattr(self, key).model_copy(update=parts)
        return self.model_copy(update=own)

    def band(self, tier: Tier) -> Rating:
        rating: Rating = getattr(self.tiers, tier)
        return rating

    def least_share(self, tier: Tier) -> float:
        """The share of its expected rows that a bin must hold."""
        if self.min_share is not None:
            return self.min_share
        return 0.5 if tier == "high" else 0.25


class HighDimensional(Model):
    """The features that the discriminator sees, what it compares the data sets with, and its limits."""

    features: Annotated[Text, Field(min_length=1), COUNTED]
    reference: Annotated[Table | None, shorthand("files"), COUNTED] = None
    max_accuracy: Annotated[
        float, Field(gt=0.5, le=0.8), BeforeValidator(as_share), criterion(if_higher, moves_counts=True, is_share=True)
    ] = 0.6
    """The accuracy with which no classifier of the discriminator may tell a set from the reference."""
    max_uncovered: Annotated[float, Field(gt=0, le=0.5), BeforeValidator(as_share), _SHARE_AT_MOST] = 0.05
    """The share of the reference with no near neighbour in a set, from which the set fails."""

    @property
    def column(self) -> str | None:
        """The column that holds the vectors. None for the built-in descriptor of images."""
        return None if self.features == "image" else self.features
