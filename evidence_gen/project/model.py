"""The project file as frozen models. Rules that span several keys are in `rules.py`."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.fields import (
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
Role = Literal["training", "validation", "test"]
Source = Literal["real-world", "simulation", "physical", "expert"]
Kind = Literal["continuous", "categorical", "constant"]
Chapter = Literal[
    "summary", "scope", "odd", "data", "representativeness", "completeness", "independence", "review", "method"
]
Band = Keyword[Literal["excellent", "good", "moderate", "poor"]]
ROLES: tuple[Role, ...] = ("training", "validation", "test")
_ROLE_NAMES: dict[str, Role] = {role: role for role in ROLES} | {"train": "training", "val": "validation"}


class Csv(Model):
    """How to read a text file, where its header does not settle it."""

    header: tuple[str, ...] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: Listed[str] | None = None
    sheet: str | None = None

    def over(self, base: "Csv") -> "Csv":
        """These settings, and `base`'s where these are silent."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


class Column(Model):
    """Where a column differs from its parameter. The offset is added before the unit is converted."""

    name: str | None = None
    unit: Text | None = None
    offset: Number = 0.0


Columns = dict[str, Annotated[Column, BeforeValidator(lambda value: shorthand("name", value))]]


class FileEntry(Model):
    """A path or pattern, with settings that override its data set's."""

    path: Location
    columns: Columns = {}
    csv: Csv = Csv()


class Table(Model):
    """Files that are read as one table, and what identifies its rows."""

    files: Listed[Annotated[FileEntry, BeforeValidator(lambda value: shorthand("path", value))]] = ()
    columns: Columns = {}
    csv: Csv = Csv()
    id: Listed[str] = ()
    group: Listed[str] = ()
    numbering: Keyword[Literal["shared", "own"]] = "shared"


class Dataset(Table):
    """Data to assess: files of rows, bin counts, or measures that somebody else reported."""

    role: Keyword[Role] | None = None
    origin: Text = ""
    counts: Location | None = None
    reported: Location | None = None


class Target(Table):
    """A parameter's distribution within the ODD. An empirical target is a table of reference data."""

    distribution: Annotated[str, AfterValidator(lambda name: name.strip().lower())]
    mean: Number | None = None
    std: Positive | None = None
    weights: tuple[Positive, ...] | None = None
    parameters: dict[str, Number] = {}
    reshape: bool = False
    separate: bool = False  # the applicant states that the reference data holds no assessed row
    source: Keyword[Source] | None = None
    rationale: Text = ""
    reference: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _gather_shapes(cls, raw: Any) -> Any:
        """A SciPy family's shapes, `loc` and `scale` may stand beside its name."""
        from evidence_gen.project.families import arguments

        raw = shorthand("distribution", raw)
        if not isinstance(raw, dict) or not isinstance(raw.get("parameters", {}), dict):
            return raw
        names = {name.lower(): name for name in arguments(str(raw.get("distribution", "")).strip().lower())}
        if not (inline := {names[key.lower()]: value for key, value in raw.items() if key.lower() in names}):
            return raw
        rest = {key: value for key, value in raw.items() if key.lower() not in names}
        return rest | {"parameters": raw.get("parameters", {}) | inline}


class Parameter(Model):
    """One dimension of the ODD: a range, a list of categories, or a constant value."""

    description: Text = ""
    unit: Text = ""
    range: Annotated[tuple[Number, ...], AfterValidator(pair), AfterValidator(rising)] | None = None
    bins: Annotated[int, Field(ge=2, le=limits.BINS)] | None = None
    edges: Annotated[tuple[Number, ...], Field(max_length=limits.BINS + 1), AfterValidator(rising)] | None = None
    resolution: Positive | None = None
    circular: bool = False
    categories: Annotated[tuple[Text, ...], Field(max_length=limits.BINS)] | None = None
    value: Number | None = None
    tolerance: Annotated[Number, Field(ge=0)] = 0.0
    cells: Annotated[int, Field(ge=2, le=limits.BINS)] | None = None
    tier: Keyword[Tier] = "medium"
    confirmed: bool = True
    target: Target | None = None

    @property
    def kind(self) -> Kind:
        if self.categories is not None:
            return "categorical"
        return "constant" if self.value is not None else "continuous"

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of a range, or of a constant's tolerance."""
        if self.value is not None:
            return float(exact(self.value) - exact(self.tolerance)), float(exact(self.value) + exact(self.tolerance))
        ends = self.range or self.edges or (0.0, float(len(self.categories or ())))
        return ends[0], ends[-1]


class Exclusion(Model):
    """A region inside the ranges that is not part of the ODD: all of its conditions hold there, bounds included."""

    where: dict[str, Listed[str]] = {}
    linear: dict[str, Number] = {}
    at_least: Number | None = None
    at_most: Number | None = None
    rationale: Text = ""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.where | self.linear)


class Tiers(Model):
    """The worst rating that each safety tier accepts."""

    high: Band = "excellent"
    medium: Band = "good"
    low: Band = "moderate"


class Power(Model):
    """A bin gate that detects, with this power, a bin that holds only this fraction of its share."""

    power: Annotated[float, Field(ge=0.5, le=0.9999), BeforeValidator(as_share)] = 0.8
    fraction: Annotated[float, Field(gt=0, le=0.99), BeforeValidator(as_share)] = 0.5


class CompletenessCriteria(Model):
    strength: Annotated[int, Field(ge=1)] = 2
    bins: Annotated[int, Field(ge=2, le=limits.BINS)] = 10
    min_per_cell: Annotated[int, Field(ge=1, le=10**12)] = 1


class Criteria(Model):
    """The acceptance criteria. The defaults are the paper's or this tool's, never EASA's."""

    tiers: Tiers = Tiers()
    min_per_bin: Annotated[int, Field(ge=1, le=10**12)] | Power = 1
    min_share: Share = 0.25
    min_draws: Annotated[int, Field(ge=1)] = 100
    max_missing: Share = 0.01
    max_outside: Share = 0.01
    scope: Keyword[Literal["odd", "parameter"]] = "odd"
    completeness: CompletenessCriteria = CompletenessCriteria()

    def band(self, tier: Tier) -> Rating:
        rating: Rating = getattr(self.tiers, tier)
        return rating


def _iso_date(value: Any) -> Any:
    """Only the unambiguous spelling: pydantic alone would read a bare number as seconds since 1970."""
    try:
        return datetime.date.fromisoformat(value.replace("/", "-")) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("is not a date|Write it as year-month-day, such as 2027-01-02.") from None


Date = Annotated[datetime.date, Field(ge=datetime.date(1980, 1, 1)), BeforeValidator(_iso_date)]


class Revision(Model):
    issue: Text
    date: Date | None = None
    description: Text = ""


class Document(Model):
    """Document control, the applicant's own text, and the dossier's look."""

    title: Text = "Data representativeness and completeness"
    reference: Text = ""
    issue: Text = ""
    date: Date | None = None
    applicant: Text = ""
    constituent: Text = ""
    assurance_level: Text = ""
    statement: Text = ""
    revisions: tuple[Revision, ...] = ()
    signatories: Listed[Text] = ("Author", "Compliance verification engineer", "Authorised signatory")
    supersedes: Location | None = None
    text: dict[Chapter, Text] = {}
    logo: Location | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#17497a"
    paper: Keyword[Literal["a4", "letter", "legal", "a3"]] = "a4"
    templates: Location | None = None
    density: Annotated[tuple[str, ...], Field(min_length=2, max_length=2)] | None = None

    @property
    def draft(self) -> bool:
        return not (self.reference and self.issue and self.date)


class Project(Model):
    """An ODD, the data to hold against it, and the criteria to judge by."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    document: Document = Document()
    odd: Annotated[dict[Name, Parameter], Field(max_length=limits.PARAMETERS)] = {}
    exclusions: Annotated[tuple[Exclusion, ...], Field(max_length=limits.EXCLUSIONS)] = ()
    criteria: Criteria = Criteria()
    datasets: Annotated[dict[Name, Dataset], Field(max_length=limits.DATASETS)] = {}
    catalogue: Listed[Location] = ()

    _path: Path = PrivateAttr(default=Path("evidence.yaml"))
    _tables: Mapping[str, object] = PrivateAttr(default_factory=dict)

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

    @property
    def varying(self) -> Mapping[str, Parameter]:
        """The parameters that are no constants."""
        return {name: parameter for name, parameter in self.odd.items() if parameter.kind != "constant"}

    @property
    def references(self) -> Mapping[str, Target]:
        """The empirical targets, by parameter."""
        return {name: p.target for name, p in self.odd.items() if p.target and p.target.distribution == "empirical"}
