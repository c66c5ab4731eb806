"""The whole project file, and its data sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PrivateAttr, field_validator
from pydantic.json_schema import SkipJsonSchema

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.effects import (
    CHECKS,
    REASON,
    WORDING,
    Effect,
    criterion,
    if_added,
    if_higher,
    if_lower,
    if_removed,
    never,
    unless_added,
)
from evidence_gen.project.fields import InvalidValue, Keyword, Listed, Location, Model, Name, Share, Text, shorthand
from evidence_gen.project.model.criteria import Criteria, DatasetOverrides, HighDimensional, Overrides
from evidence_gen.project.model.document import Document
from evidence_gen.project.model.parameters import Dependent, Exclusion, Parameter, Scenario, Target
from evidence_gen.project.model.requirements import DataRequirement, Performance, RequirementTable
from evidence_gen.project.model.tables import DataKind, Lookup, Table

Role = Literal["training", "validation", "test", "robustness"]
TableRead = tuple[str, int, tuple[str, ...]]  # its SHA-256, its size, and the columns and sheets that were not read
ROLES: tuple[Role, ...] = ("training", "validation", "test")
_ROLE_NAMES: dict[str, Role] = {role: role for role in ROLES} | {"train": "training", "val": "validation"}


def role_named(name: str) -> Role | None:
    return _ROLE_NAMES.get(name.lower())


class Label(Model):
    """The column of ground truth, and what is asked of it."""

    column: Annotated[Name, Effect("quality")]
    inputs: Annotated[Listed[str], Effect("quality")] = ()  # what a label follows from; by default the ODD's values
    min_class_share: Annotated[Share, Effect("quality", False, if_lower, is_share=True)] = 0.0
    max_conflicts: Annotated[Share, Effect("quality", False, if_higher, is_share=True)] = 0.0


class Split(Model):
    """How a source's groups are divided into data sets."""

    shares: Annotated[dict[Name, Annotated[Share, Field(gt=0)]], WORDING]  # to deal by. The file says who is where
    file: Annotated[Location, Effect("reading", loosens=never)] = "split.csv"
    source: Annotated[SkipJsonSchema[str], WORDING] = ""  # the source's name, in each of its sets. It is never typed

    @field_validator("shares")
    @classmethod
    def _one_for_each_role(cls, shares: dict[str, float]) -> dict[str, float]:
        example = "Write for instance `{training: 70%, validation: 15%, test: 15%}`."
        if len({role_named(name) for name in shares} - {None}) < max(len(shares), 2):
            raise InvalidValue("must name two or all of training, validation and test", example)
        if abs(sum(shares.values()) - 1) > 0.011:  # 33% three times will do
            raise InvalidValue(f"add up to {sum(shares.values()):.0%}, not 100%", example)
        return shares


_STATED_FACT = Effect("quality", moves_counts=False, loosens=unless_added)


class Dataset(Table):
    """Data to assess: files of rows, bin counts, or measures that somebody else reported."""

    role: Annotated[Keyword[Role] | None, Effect("identity", moves_counts=False)] = None
    origin: Annotated[Text, REASON] = ""
    disjoint: Annotated[Listed[str], Field(max_length=limits.DISJOINT), Effect("identity")] = ()
    kind: Annotated[Keyword[DataKind] | None, _STATED_FACT] = None
    time: Annotated[Text, Effect("quality", loosens=never)] = ""  # a column or an expression: when a row was recorded
    checksums: Annotated[Location | None, _STATED_FACT] = None
    label: Annotated[Label | None, shorthand("column"), Effect("quality", loosens=if_removed)] = None
    counts: Annotated[Location | None, Effect("reading", loosens=never)] = None
    reported: Annotated[Location | None, Effect("reading", loosens=never)] = None
    criteria: Annotated[DatasetOverrides | None, Effect("override")] = None
    split: Annotated[Split | None, Effect("identity")] = None


FEATURES = "high-dimensional data"  # the key of the discriminator's reference in `reference_tables`


def _with_split_sets(datasets: dict[str, Dataset]) -> dict[str, Dataset]:
    """A source that has `split` gives way to its sets, which are copies of it. `results.json` holds those."""
    found = {}
    for name, dataset in datasets.items():
        if dataset.split is None or dataset.split.source:
            found[name] = dataset
            continue
        if any(other.split or key in dataset.split.shares for key, other in datasets.items() if key != name):
            cause = f"has a second `split`, or a set that is also named under the `shares` of '{name}'"
            raise InvalidValue(cause, "List all files to split under one source, and give each set its own name.")
        own = dataset.model_copy(update={"split": dataset.split.model_copy(update={"source": name})})
        found |= dict.fromkeys(dataset.split.shares, own)
    return found


class Project(Model):
    """An ODD, the data to hold against it, and the criteria to judge by."""

    format: Annotated[int, Field(ge=1, le=1), WORDING] = 1
    document: Annotated[Document, Effect("wording")] = Document()
    derived: Annotated[dict[Name, Text], Field(max_length=limits.DERIVED)] = {}
    lookups: Annotated[dict[Name, Lookup], Field(max_length=limits.LOOKUPS)] = {}
    odd: Annotated[dict[Name, Parameter], Field(max_length=limits.PARAMETERS), Effect(loosens=if_removed)] = {}
    exclusions: Annotated[tuple[Exclusion, ...], Field(max_length=limits.EXCLUSIONS)] = ()
    dependent: Annotated[tuple[Dependent, ...], Field(max_length=limits.DEPENDENT), criterion(if_added)] = ()
    scenarios: Annotated[dict[Name, Scenario], Field(max_length=limits.SCENARIOS), CHECKS] = {}
    requirements: Annotated[tuple[DataRequirement, ...], Field(max_length=limits.REQUIREMENTS), CHECKS] = ()
    requirement_tables: Annotated[Listed[Annotated[RequirementTable, shorthand("file")]], WORDING] = ()
    high_dimensional: Annotated[HighDimensional | None, CHECKS] = None
    performance: Annotated[dict[Name, Performance], Field(max_length=limits.PERFORMANCE), CHECKS] = {}
    criteria: Criteria = Criteria()
    datasets: Annotated[
        dict[Name, Dataset],
        Field(max_length=limits.DATASETS),
        AfterValidator(_with_split_sets),
        Effect(loosens=if_removed),
    ] = {}
    catalogue: Annotated[Listed[Location], WORDING] = ()  # `diff` compares their contents instead

    _path: Path = PrivateAttr(default=Path("evidence.yaml"))
    _tables: Mapping[str, object] = PrivateAttr(default_factory=dict)
    _requirement_files: Mapping[str, TableRead] = PrivateAttr(default_factory=dict)

    def with_requirements(self, every: Sequence[DataRequirement], files: Mapping[str, TableRead]) -> "Project":
        """The same project once its `requirement_tables` are read."""
        project = self.model_copy(update={"requirements": tuple(every)})
        project._requirement_files = files
        return project

    @property
    def requirement_files(self) -> Mapping[str, TableRead]:
        """Each table that requirements were read from."""
        return self._requirement_files

    def requirement(self, name: str) -> DataRequirement:
        return next(each for each in self.requirements if each.id == name)

    def rules_of(self, dataset: str) -> tuple[str, ...]:
        """The ids of the requirements that are verified on a set's rows."""
        return tuple(each.id for each in self.requirements if each.rule and dataset in (each.datasets or (dataset,)))

    def judged_sets(self, entry: str) -> list[str]:
        """The sets in which the model must keep the limits of an entry of `performance`."""
        return list(self.performance[entry].datasets or self.test_sets)

    def performance_in(self, dataset: str) -> tuple[str, ...]:
        """The entries that are computed on a set's rows. A robustness set shows all, even where it is not judged."""
        is_shown = self.role(dataset) == "robustness"
        return tuple(name for name in self.performance if is_shown or dataset in self.judged_sets(name))

    def with_tables(self, tables: Mapping[str, object]) -> "Project":
        """The same project with pandas, Polars or Arrow tables in place of the named data sets' files."""
        known = dict.fromkeys(map(self.source_of, self.datasets))
        for name in tables:
            if name not in known:
                raise ProjectError(Problem(f"'{name}' is not a data set of the project", suggest(name, known)))
            if tables[name] is None:
                raise ProjectError(Problem(f"the table for '{name}' is None", "Pass a pandas, Polars or Arrow table."))
        project = self.model_copy()
        project._tables = {**self._tables, **tables}
        project._tables |= {name: tables[key] for name in self.split_sets if (key := self.source_of(name)) in tables}
        return project

    @property
    def split_sets(self) -> tuple[str, ...]:
        """The sets that are dealt from one source."""
        return tuple(name for name, dataset in self.datasets.items() if dataset.split)

    def source_of(self, dataset: str) -> str:
        """The name under which the project file states a set."""
        split = self.datasets[dataset].split
        return split.source if split else dataset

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
        return self.datasets[dataset].role or role_named(dataset)

    def have_one_role(self, one: str, other: str) -> bool:
        """Two sets whose roles are unknown may have different ones."""
        return self.role(one) is not None and self.role(one) == self.role(other)

    def criteria_for(self, dataset: str | None = None, parameter: str | None = None) -> Criteria:
        """The criteria that apply: the parameter's own, else the data set's, else the project's."""
        criteria = self.criteria.overridden(self.datasets[dataset].criteria if dataset else None)
        return criteria.overridden(self.odd[parameter].criteria if parameter else None)

    @property
    def parameter_criteria(self) -> list[Overrides | None]:
        return [parameter.criteria for parameter in self.odd.values()]

    @property
    def within_odd(self) -> list[str]:
        """The data sets that are to cover the ODD: all but the robustness sets."""
        return [name for name in self.datasets if self.role(name) != "robustness"]

    @property
    def test_sets(self) -> list[str]:
        return [name for name in self.datasets if self.role(name) == "test"]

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
