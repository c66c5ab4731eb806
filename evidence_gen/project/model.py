"""The project file as frozen models. `effects.py` explains their marks, and `rules.py` has what spans several keys."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, PrivateAttr, model_validator

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project import families
from evidence_gen.project.effects import (
    AFTER_COUNTING,
    REASON,
    WORDING,
    Effect,
    criterion,
    either_way,
    if_added,
    if_higher,
    if_higher_or_removed,
    if_later_in,
    if_lower,
    if_removed,
    never,
    stated_as,
    unless_added,
)
from evidence_gen.project.fields import (
    DefaultInWords,
    Keyword,
    Listed,
    Location,
    Model,
    Name,
    Number,
    Positive,
    Share,
    Text,
    as_share,
    exact,
    pair,
    rising,
    shorthand,
)

Rating = Literal["excellent", "good", "moderate", "poor", "fail"]
Tier = Literal["high", "medium", "low"]
Role = Literal["training", "validation", "test", "robustness"]
TargetSource = Literal["real-world", "simulation", "physical", "expert"]
DataKind = Literal["real", "simulated", "augmented"]
RowScope = Literal["odd", "parameter"]
Kind = Literal["continuous", "categorical", "constant"]
Chapter = Literal[
    "summary", "scope", "odd", "data", "representativeness", "completeness", "independence", "review", "method"
]
Band = Annotated[Keyword[Literal["excellent", "good", "moderate", "poor"]], criterion(if_later_in(get_args(Rating)))]
Parts = Annotated[int, Field(ge=2, le=limits.BINS)]
Rows = Annotated[int, Field(ge=1, le=10**12)]
ROLES: tuple[Role, ...] = ("training", "validation", "test")
FILE_GROUP = "(file)"  # the column that `group: {per: file}` stands for; the reader supplies it
IMAGE_MEASURES = tuple(
    f"image.{name}" for name in ("brightness", "contrast", "sharpness", "saturation", "width", "height")
)  # the columns that `images` adds to a table
FEATURES = "high-dimensional data"  # names its reference, beside those of parameters
_ROLE_NAMES: dict[str, Role] = {role: role for role in ROLES} | {"train": "training", "val": "validation"}


class Csv(Model):
    """How to read a text file, where its header does not settle it."""

    header: tuple[str, ...] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: Listed[str] | None = None
    sheet: str | None = None
    hold: Annotated[int, Field(ge=0, le=10**9)] | None = None  # rows for which an empty cell keeps the last value
    padded: bool | None = None  # zeros at the end of a text file are a recorder's unused space

    def over(self, base: "Csv") -> "Csv":
        """These settings, and `base`'s where these are silent."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


class Column(Model):
    """Where a column differs from its parameter. The offset is added before the unit is converted."""

    name: str | None = None
    unit: Text | None = None
    offset: Number = 0.0


ColumnMap = dict[str, Annotated[Column, BeforeValidator(lambda value: shorthand("name", value))]]


class FileEntry(Model):
    """A path or pattern, with settings that override its data set's."""

    path: Location
    columns: ColumnMap = {}
    csv: Csv = Csv()
    kind: Annotated[Keyword[DataKind] | None, Effect("quality", loosens=unless_added)] = None

    @property
    def entry_key(self) -> str:
        return self.path


def _if_read_its_own_way(before: FileEntry | None, after: FileEntry | None) -> bool:
    """More or less data is no change of the rules, but a file that comes or goes with an offset of its own is."""
    return any(entry.columns or entry.csv != Csv() for entry in (before, after) if entry)


def _per_file(group: Any) -> Any:
    if not isinstance(group, dict):
        return group
    if {key: str(value).strip().lower() for key, value in group.items()} != {"per": "file"}:
        raise ValueError("is not a known kind of group|Name columns, or write `{per: file}` for one flight to a file.")
    return [FILE_GROUP]


class Images(Model):
    """Each row's picture."""

    column: Annotated[Text, Field(min_length=1), Effect("reading")]
    folder: Annotated[Location | None, Effect("reading")] = None  # by default, that of each data file


class Table(Model):
    """Files that are read as one table, and what identifies its rows."""

    files: Annotated[
        Listed[Annotated[FileEntry, BeforeValidator(lambda value: shorthand("path", value))]],
        Effect("reading", loosens=_if_read_its_own_way),
    ] = ()
    columns: Annotated[ColumnMap, Effect("reading")] = {}
    csv: Annotated[Csv, Effect("reading")] = Csv()
    images: Annotated[Images | None, BeforeValidator(lambda value: shorthand("column", value)), Effect("reading")] = (
        None
    )
    where: Text = ""  # the condition for a row to be part of the table
    id: Annotated[Listed[str], Effect("identity")] = ()
    group: Annotated[Listed[str], BeforeValidator(_per_file), Effect("identity")] = ()
    independent: Annotated[Text, Effect("assumption", moves_counts=False)] = ""  # why each row is a separate draw
    numbering: Annotated[Keyword[Literal["shared", "own"]], Effect("identity")] = "shared"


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

    holder: ClassVar[str] = "parameter"

    confidence: Annotated[Confidence | None, _SHARE_AT_LEAST] = None
    min_per_bin: Annotated[Rows | Power | None, criterion(if_lower, moves_counts=True)] = None
    min_share: Annotated[Share | None, _SHARE_AT_LEAST] = None
    min_draws: Annotated[Rows | None, criterion(if_lower)] = None
    max_missing: Annotated[Share | None, _SHARE_AT_MOST] = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_others(cls, raw: Any) -> Any:
        for key in raw if isinstance(raw, dict) else ():
            if key in Criteria.model_fields and key not in cls.model_fields:
                takes = ", ".join(cls.model_fields)
                raise ValueError(f"sets '{key}', which does not apply to one {cls.holder}|It may set {takes}.")
        return raw


class CellOverrides(Model):
    min_per_cell: Annotated[Rows | None, criterion(if_lower, moves_counts=True)] = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_others(cls, raw: Any) -> Any:
        for key in raw if isinstance(raw, dict) else ():
            if key in CompletenessCriteria.model_fields and key not in cls.model_fields:
                raise ValueError(f"sets '{key}', but all data sets share their cells|One set may set min_per_cell.")
        return raw


class DatasetOverrides(Overrides):
    """Criteria that hold for one data set in place of the project's."""

    holder: ClassVar[str] = "data set"

    tiers: dict[Keyword[Tier], Band] | None = None
    max_incomplete: Annotated[Share | None, _SHARE_AT_MOST] = None
    max_outside: Annotated[Share | None, _SHARE_AT_MOST] = None
    completeness: CellOverrides | None = None


class Label(Model):
    """The column of ground truth, and what is asked of it."""

    column: Annotated[Name, Effect("quality")]
    inputs: Annotated[Listed[str], Effect("quality")] = ()  # what a label follows from; by default the ODD's values
    min_class_share: Annotated[Share, Effect("quality", False, if_lower, is_share=True)] = 0.0
    max_conflicts: Annotated[Share, Effect("quality", False, if_higher, is_share=True)] = 0.0


_STATED_FACT = Effect("quality", moves_counts=False, loosens=unless_added)


class Dataset(Table):
    """Data to assess: files of rows, bin counts, or measures that somebody else reported."""

    role: Annotated[Keyword[Role] | None, Effect("identity", moves_counts=False)] = None
    origin: Annotated[Text, REASON] = ""
    disjoint: Annotated[Listed[str], Field(max_length=limits.DISJOINT), Effect("identity")] = ()
    kind: Annotated[Keyword[DataKind] | None, _STATED_FACT] = None
    time: Annotated[Text, Effect("quality", loosens=never)] = ""  # a column or an expression: when a row was recorded
    checksums: Annotated[Location | None, _STATED_FACT] = None
    label: Annotated[
        Label | None, BeforeValidator(lambda value: shorthand("column", value)), Effect("quality", loosens=if_removed)
    ] = None
    counts: Annotated[Location | None, Effect("reading", loosens=never)] = None
    reported: Annotated[Location | None, Effect("reading", loosens=never)] = None
    criteria: Annotated[DatasetOverrides | None, Effect("override")] = None


class Distribution(Model):
    """A family with its arguments."""

    distribution: Annotated[str, AfterValidator(lambda name: name.strip().lower()), AFTER_COUNTING] = ""
    mean: Annotated[Number | None, AFTER_COUNTING] = None
    std: Annotated[Positive | None, AFTER_COUNTING] = None
    weights: Annotated[tuple[Positive, ...] | None, AFTER_COUNTING] = None
    parameters: Annotated[dict[str, Number], AFTER_COUNTING] = {}
    reshape: Annotated[bool, AFTER_COUNTING] = False
    rounded: Annotated[bool, AFTER_COUNTING] = False  # it describes values in the range before they were rounded

    @model_validator(mode="before")
    @classmethod
    def _gather_shapes(cls, raw: Any) -> Any:
        """A SciPy family's shapes, `loc` and `scale` may stand beside its name."""
        raw = shorthand("distribution", raw)
        if not isinstance(raw, dict) or not isinstance(raw.get("parameters", {}), dict):
            return raw
        family = str(raw.get("distribution", "")).strip().lower()
        names = {key: name for key in raw if (name := families.argument_named(key, family))}
        if not (inline := {name: raw[key] for key, name in names.items()}):
            return raw
        rest = {key: value for key, value in raw.items() if key not in names}
        return rest | {"parameters": raw.get("parameters", {}) | inline}


Range = Annotated[tuple[Number, ...], AfterValidator(pair), AfterValidator(rising)]
Edges = Annotated[tuple[Number, ...], Field(max_length=limits.BINS + 1), AfterValidator(rising)]


class Case(Distribution):
    """What holds of a parameter in one category or interval of the parameter that its target is `given`."""

    range: Range | None = None
    bins: Annotated[Parts | None, Effect(loosens=if_lower)] = None
    edges: Edges | None = None
    categories: Annotated[Listed[Text], Field(min_length=1, max_length=limits.BINS)] | None = None
    rationale: Annotated[Text, REASON] = ""


class Target(Distribution, Table):
    """A parameter's distribution within the ODD. An empirical target is a table of reference data."""

    separate: Annotated[bool, AFTER_COUNTING] = False  # the applicant states that the reference holds no assessed row
    source: Annotated[Keyword[TargetSource] | None, REASON] = None
    rationale: Annotated[Text, REASON] = ""
    reference: Annotated[Text, REASON] = ""
    given: Text = ""  # the parameter whose categories or intervals are the cases
    cases: dict[str, Case] = {}


class Parameter(Model):
    """One dimension of the ODD: a range, a list of categories, or a constant value."""

    description: Annotated[Text, WORDING] = ""
    unit: Text = ""
    range: Range | None = None
    bins: Annotated[Parts | None, criterion(if_lower, moves_counts=True)] = None
    edges: Edges | None = None
    resolution: Positive | None = None
    accuracy: Annotated[Positive | None, Effect("quality", loosens=if_higher_or_removed)] = None
    traces_to: Annotated[Text, Effect("quality", moves_counts=False, loosens=never)] = ""
    circular: bool = False
    categories: Annotated[tuple[Text, ...], Field(max_length=limits.BINS)] | None = None
    value: Number | None = None
    tolerance: Annotated[Number, Field(ge=0)] = 0.0
    cells: Annotated[Parts | None, criterion(if_lower, moves_counts=True)] = None
    peaks: Annotated[
        Listed[Number], Field(max_length=limits.BINS), criterion(either_way)
    ] = ()  # values that rightly recur
    tier: Annotated[Keyword[Tier], criterion(if_later_in(get_args(Tier)))] = "medium"
    confirmed: Annotated[bool, Effect(moves_counts=False, loosens=if_higher)] = True
    target: Annotated[Target | None, Effect("target")] = None
    criteria: Annotated[Overrides | None, Effect("override")] = None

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
    rationale: Annotated[Text, REASON] = ""

    @model_validator(mode="before")
    @classmethod
    def _refuse_condition_under_where(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and isinstance(raw.get("where"), str) and raw["where"]:
            raise ValueError("has a condition under `where`, which takes ranges by parameter|Write it under `when`.")
        return raw

    @property
    def entry_key(self) -> str:
        return repr(stated_as(self, "definition"))

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters under `where` and `linear`."""
        return tuple(self.where | self.linear)


class Dependent(Model):
    """Parameters that rightly go together. Every two of them have no joint target."""

    between: Annotated[tuple[str, ...], Field(min_length=2, max_length=limits.PARAMETERS), AFTER_COUNTING]
    rationale: Annotated[Text, REASON] = ""

    @property
    def entry_key(self) -> str:
        return ", ".join(sorted(self.between))


class Scenario(Model):
    """A singular point, an edge case or a corner case that the data must hold."""

    when: Annotated[Text, Field(min_length=1)]
    min_draws: Annotated[int, Field(ge=1, le=limits.SCENARIO_DRAWS), criterion(if_lower, moves_counts=True)] = 1
    rationale: Annotated[Text, REASON] = ""


class Lookup(Model):
    """A small table that is joined to each row by its key."""

    file: Annotated[Location, Effect("reading")]
    key: Annotated[Listed[str], Field(min_length=1)]
    csv: Annotated[Csv, Effect("reading")] = Csv()


def _rows_or_share(value: Any) -> Any:
    """From 1 on a number counts rows, so a share must stay below that."""
    share = as_share(value)
    if share != value and share >= 1:
        raise ValueError("would let every row break the rule|Give a number of rows, or a share below 100%.")
    return share


def _whole_from_one(value: float) -> float:
    if value > 1 and value % 1:
        raise ValueError("is neither a number of rows nor a share|Write a whole number, or a share such as 2.5%.")
    return value


def _if_more_violations(before: float, after: float) -> bool:
    rows_and_share = (before >= 1) != (after >= 1)
    return after > before or (rows_and_share and after > 0)


class DataRequirement(Model):
    """One of the applicant's own data quality requirements."""

    id: Annotated[Name, criterion(either_way, moves_counts=True)]
    item: Annotated[Text, criterion(either_way)]
    text: Annotated[Text, criterion(either_way)]
    rule: Annotated[Text, criterion(unless_added, moves_counts=True)] = ""
    max_violations: Annotated[
        float,
        Field(ge=0, le=1e12),
        BeforeValidator(_rows_or_share),
        AfterValidator(_whole_from_one),
        criterion(_if_more_violations),
    ] = 0.0  # rows, or below 1 a share of them
    datasets: Annotated[Listed[str], criterion(either_way, moves_counts=True)] = ()  # that the rule holds for; else all
    evidence: Annotated[Location | None, REASON] = None

    @property
    def entry_key(self) -> str:
        return self.id


class RequirementTable(Model):
    """A table with a requirement in each row. What it holds is compared, rather than how it is read."""

    file: Annotated[Location, WORDING]
    columns: Annotated[
        dict[Literal["id", "item", "text", "rule", "max_violations", "datasets", "evidence"], str], WORDING
    ] = {}
    item: Annotated[Text, WORDING] = ""  # of the rows that name none
    csv: Annotated[Csv, WORDING] = Csv()

    @property
    def entry_key(self) -> str:
        return self.file


class CompletenessCriteria(Model):
    strength: Annotated[int, Field(ge=1), criterion(if_lower, moves_counts=True)] = 2
    bins: Annotated[Parts, criterion(if_lower, moves_counts=True)] = 10
    min_per_cell: Annotated[Rows, criterion(if_lower, moves_counts=True)] = 1
    combinations: Annotated[
        Annotated[tuple[Listed[str], ...], Field(min_length=1, max_length=limits.COMBINATIONS)] | None,
        criterion(either_way, moves_counts=True),
    ] = None  # those that are required, in place of all at this strength


class Criteria(Model):
    """The acceptance criteria. The defaults are the paper's or this tool's, never EASA's."""

    # The dossier's table prints each field's docstring. A field whose default is None needs a `DefaultInWords`.
    model_config = ConfigDict(use_attribute_docstrings=True)

    tiers: Tiers = Tiers()
    """The worst rating of KL and V that each tier accepts."""
    confidence: Annotated[Confidence, _SHARE_AT_LEAST] = 0.95
    """With which V must lie below its limit for a pass, or above it for a failure."""
    min_per_bin: Annotated[Rows | Power, criterion(if_lower, moves_counts=True)] = 1
    """The fewest draws in every bin. A pass needs 5 in any case."""
    min_share: Annotated[Share | None, _SHARE_AT_LEAST, DefaultInWords("50% at the high tier, else 25%")] = None
    """The least that a bin must hold of its expected rows, where it expects 20 or more."""
    min_draws: Annotated[int, Field(ge=1), criterion(if_lower)] = 100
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

    def incomplete_limit(self, parameters: Iterable[Parameter]) -> float:
        """By default it grows by what these parameters' own limits allow beyond `max_missing`."""
        if self.max_incomplete is not None:
            return self.max_incomplete
        usual = exact(self.max_missing)
        limits = [exact(self.overridden(each.criteria).max_missing) for each in parameters]
        beyond = sum(limit - usual for limit in limits if limit > usual)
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
        """Of its expected rows, that a bin must hold."""
        if self.min_share is not None:
            return self.min_share
        return 0.5 if tier == "high" else 0.25


class HighDimensional(Model):
    """The features that the discriminator sees, what it compares the data sets with, and its limits."""

    features: Annotated[Text, Field(min_length=1), criterion(either_way, moves_counts=True)]
    reference: Annotated[
        Table | None,
        BeforeValidator(lambda value: {"files": value} if isinstance(value, str | list) else value),
        criterion(either_way, moves_counts=True),
    ] = None
    max_accuracy: Annotated[
        float, Field(gt=0.5, le=0.8), BeforeValidator(as_share), criterion(if_higher, moves_counts=True, is_share=True)
    ] = 0.6
    """The accuracy with which no classifier of the discriminator may tell a set from the reference."""
    max_uncovered: Annotated[float, Field(gt=0, le=0.5), BeforeValidator(as_share), _SHARE_AT_MOST] = 0.05
    """The share of the reference with no near neighbour in a set, from which the set fails."""

    @property
    def column(self) -> str | None:
        """That holds the vectors. None for the built-in descriptor of images."""
        return None if self.features == "image" else self.features


def _iso_date(value: Any) -> Any:
    """Only the unambiguous spelling: pydantic alone would read a bare number as seconds since 1970."""
    try:
        return datetime.date.fromisoformat(value.replace("/", "-")) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("is not a date|Write it as year-month-day, such as 2027-01-02.") from None


Date = Annotated[datetime.date, Field(ge=datetime.date(1980, 1, 1)), BeforeValidator(_iso_date)]


NamePair = Annotated[tuple[str, ...], Field(min_length=2, max_length=2)]


class Revision(Model):
    issue: Annotated[Text, WORDING]
    date: Annotated[Date | None, WORDING] = None
    description: Annotated[Text, WORDING] = ""


class Document(Model):
    """Document control, the applicant's own text, and the dossier's look."""

    title: Annotated[Text, WORDING] = "Data representativeness and completeness"
    id: Annotated[Text, WORDING] = ""
    reference: Annotated[Text, WORDING] = ""
    issue: Annotated[Text, WORDING] = ""
    date: Annotated[Date | None, WORDING] = None
    applicant: Annotated[Text, WORDING] = ""
    constituent: Annotated[Text, WORDING] = ""
    assurance_level: Annotated[Text, WORDING] = ""
    statement: Annotated[Text, WORDING] = ""
    revisions: Annotated[tuple[Revision, ...], WORDING] = ()
    signatories: Annotated[Listed[Text], WORDING] = (
        "Author",
        "Compliance verification engineer",
        "Authorised signatory",
    )
    supersedes: Annotated[Location | None, WORDING] = None
    text: Annotated[dict[Chapter, Text], WORDING] = {}
    logo: Annotated[Location | None, WORDING] = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$"), WORDING] = "#17497a"
    paper: Annotated[Keyword[Literal["a4", "letter", "legal", "a3"]], WORDING] = "a4"
    templates: Annotated[Location | None, WORDING] = None
    pictures: Annotated[bool, Effect("wording", loosens=never)] = True  # false keeps all images out of every output
    density: Annotated[NamePair | None, Effect("wording", loosens=never)] = None

    @property
    def draft(self) -> bool:
        return not (self.reference and self.issue and self.date)


class Project(Model):
    """An ODD, the data to hold against it, and the criteria to judge by."""

    format: Annotated[int, Field(ge=1, le=1), WORDING] = 1
    document: Annotated[Document, Effect("wording")] = Document()
    derived: Annotated[dict[Name, Text], Field(max_length=limits.DERIVED)] = {}
    lookups: Annotated[dict[Name, Lookup], Field(max_length=limits.LOOKUPS)] = {}
    odd: Annotated[dict[Name, Parameter], Field(max_length=limits.PARAMETERS), Effect(loosens=if_removed)] = {}
    exclusions: Annotated[tuple[Exclusion, ...], Field(max_length=limits.EXCLUSIONS)] = ()
    dependent: Annotated[tuple[Dependent, ...], Field(max_length=limits.DEPENDENT), criterion(if_added)] = ()
    scenarios: Annotated[
        dict[Name, Scenario], Field(max_length=limits.SCENARIOS), criterion(if_removed, moves_counts=True)
    ] = {}
    requirements: Annotated[
        tuple[DataRequirement, ...], Field(max_length=limits.REQUIREMENTS), criterion(if_removed, moves_counts=True)
    ] = ()
    requirement_tables: Annotated[
        Listed[Annotated[RequirementTable, BeforeValidator(lambda value: shorthand("file", value))]], WORDING
    ] = ()
    high_dimensional: Annotated[HighDimensional | None, criterion(if_removed, moves_counts=True)] = None
    criteria: Criteria = Criteria()
    datasets: Annotated[dict[Name, Dataset], Field(max_length=limits.DATASETS), Effect(loosens=if_removed)] = {}
    catalogue: Annotated[Listed[Location], WORDING] = ()  # the catalogues themselves are compared

    _path: Path = PrivateAttr(default=Path("evidence.yaml"))
    _tables: Mapping[str, object] = PrivateAttr(default_factory=dict)
    _requirement_files: Mapping[str, tuple[str, int]] = PrivateAttr(default_factory=dict)

    def with_requirements(self, every: Sequence[DataRequirement], files: Mapping[str, tuple[str, int]]) -> "Project":
        """The same project once its `requirement_tables` are read."""
        project = self.model_copy(update={"requirements": tuple(every)})
        project._requirement_files = files
        return project

    @property
    def requirement_files(self) -> Mapping[str, tuple[str, int]]:
        """The SHA-256 and the size of each table that requirements were read from."""
        return self._requirement_files

    def requirement(self, name: str) -> DataRequirement:
        return next(each for each in self.requirements if each.id == name)

    def rules_of(self, dataset: str) -> tuple[str, ...]:
        """The ids of the requirements that are verified on a set's rows."""
        return tuple(each.id for each in self.requirements if each.rule and dataset in (each.datasets or (dataset,)))

    def with_tables(self, tables: Mapping[str, object]) -> "Project":
        """The same project with pandas, Polars or Arrow tables in place of the named data sets' files."""
        for name in tables:
            if name not in self.datasets:
                raise ProjectError(Problem(f"'{name}' is not a data set of the project", suggest(name, self.datasets)))
            if tables[name] is None:
                raise ProjectError(Problem(f"the table for '{name}' is None", "Pass a pandas, Polars or Arrow table."))
        project = self.model_copy()
        project._tables = {**self._tables, **tables}
        return project

    @property
    def tables(self) -> Mapping[str, object]:
        return self._tables

    @property
    def path(self) -> Path:
        """The project file."""
        return self._path

    @property
    def folder(self) -> Path:
        """What the project's paths are relative to."""
        return self._path.parent

    def role(self, dataset: str) -> Role | None:
        """A set's declared role, or the role that it is named after."""
        return self.datasets[dataset].role or _ROLE_NAMES.get(dataset.lower())

    def criteria_for(self, dataset: str | None = None, parameter: str | None = None) -> Criteria:
        """The criteria that apply: the parameter's own, else the data set's, else the project's."""
        criteria = self.criteria.overridden(self.datasets[dataset].criteria if dataset else None)
        return criteria.overridden(self.odd[parameter].criteria if parameter else None)

    @property
    def within_odd(self) -> list[str]:
        """The data sets that are to cover the ODD: all but the robustness sets."""
        return [name for name in self.datasets if self.role(name) != "robustness"]

    def disjoint(self, *datasets: str) -> tuple[str, ...]:
        """The columns whose values any of these sets may share with no set of another role."""
        return tuple(dict.fromkeys(column for name in datasets for column in self.datasets[name].disjoint))

    @property
    def varying(self) -> Mapping[str, Parameter]:
        """The parameters that are no constants."""
        return {name: parameter for name, parameter in self.odd.items() if parameter.kind != "constant"}

    @property
    def references(self) -> Mapping[str, Target]:
        """The empirical targets, by parameter."""
        return {name: p.target for name, p in self.odd.items() if p.target and p.target.distribution == "empirical"}

    @property
    def feature_reference(self) -> Table | None:
        return self.high_dimensional.reference if self.high_dimensional else None

    @property
    def reference_tables(self) -> Mapping[str, Table]:
        """The empirical targets by parameter, and the discriminator's reference."""
        return {**self.references, **({FEATURES: self.feature_reference} if self.feature_reference else {})}

    @property
    def feature_baseline(self) -> str | None:
        """The set that the discriminator compares the others with, for want of a reference."""
        if self.high_dimensional is None or self.feature_reference:
            return None
        ranked = sorted(self.within_odd, key=lambda name: self.role(name) != "training")
        return next((name for name in ranked if self.datasets[name].files or name in self.tables), None)

    @property
    def discriminated(self) -> list[str]:
        """The sets that the discriminator judges."""
        return [name for name in self.within_odd if self.high_dimensional and name != self.feature_baseline]
