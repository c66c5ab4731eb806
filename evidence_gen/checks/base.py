"""What a kind of check must say about itself, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from evidence_gen.checks.outcomes import AssessedDataset, IndependenceResult, PairGap
from evidence_gen.checks.shared.bindings import Bindings
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.checks.shared.parts import Parts
from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.arrays import Floats
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Chapter, Project, Role
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.bounds import Sample, joint_draws

T = TypeVar("T")

Exhibit = tuple[str, ...]
"""A table or figure of the dossier, such as ("figure", "distribution", "h")."""


@dataclass(frozen=True)
class ResolvedTarget:
    """A subject's target as probability per atom, and any reason why a comparison with it settles nothing."""

    mass: Floats | None  # None where no measure can be computed
    reference: Sample | None = None
    doubt: Verdict | None = None  # replaces any verdict, as when the reference shares rows with the set
    weakness: Verdict | None = None  # replaces a pass, as when the reference has too few draws

    @property
    def reference_rows(self) -> int | None:
        return int(self.reference.counts.sum()) if self.reference else None


@dataclass(frozen=True)
class CheckScope:
    """What one check is about. Either name may be empty."""

    dataset: str = ""
    name: str = ""  # of a parameter, or of whatever else the kind has one check for


@dataclass(frozen=True)
class Assessment:
    """What every check is given. Each result is computed when it is first asked for, and then kept."""

    kinds: Mapping[str, "CheckKind"]
    project: Project
    domain: Domain
    measurements: Measurements
    bindings: Bindings
    draws: Mapping[str, Draws]  # by data set
    targets: Mapping[str, Mapping[str, ResolvedTarget]]  # by data set, then subject
    _computed: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """The value of `compute(self, *arguments)`, for work that several checks share."""
        key = compute, arguments
        if key not in self._computed:
            self._computed[key] = compute(self, *arguments)
        return cast(T, self._computed[key])

    def result(self, kind: str, scope: CheckScope) -> Verdict:
        """One check's result. A check that rests on another asks for it here, so the order of the kinds is free."""
        return self.once(self.kinds[kind].judge, scope)

    @cached_property
    def domains(self) -> dict[str, Domain]:
        """By data set, the ODD with that set's own criteria."""
        return {name: self.domain.overridden(each.criteria) for name, each in self.project.datasets.items()}

    @cached_property
    def source_draws(self) -> Draws:
        """Those of all sets of the split source. A doubt about one set is a doubt about them all."""
        parts = sorted((self.draws[name] for name in self.project.split_sets), key=lambda each: not each.doubt)
        effective, rows = joint_draws([(each.rows, each.effective) for each in parts]), sum(each.rows for each in parts)
        return replace(parts[0], effective=effective, rows=rows, groups=sum(each.groups or 0 for each in parts))

    @cached_property
    def pair_tables(self) -> dict[str, PairTables]:
        """By data set. Imported results have none."""
        measured = self.measurements.datasets.items()
        return {name: PairTables(self.domain, each, self.draws[name]) for name, each in measured if each.tally}

    @cached_property
    def datasets(self) -> dict[str, AssessedDataset]:
        """As `results.json` keeps them. They hold what the kinds store, so a kind that stores cannot read them."""
        return {name: self._assessed(name) for name in self.measurements.datasets}

    @property
    def independence(self) -> IndependenceResult:
        """`results.json` keeps this result even where there are no sets to compare, and so no check."""
        return cast(IndependenceResult, self.result("independence", CheckScope()))

    def doubt_about(self, name: str) -> Verdict | None:
        """Why a comparison of this set with another can show nothing: its rows are planned, or its draws in doubt."""
        doubt = self.draws[name].doubt
        if self.measurements.datasets[name].planned_rows:
            doubt = inconclusive("Rows from a plan are no evidence.", "Put the data collected there in their place.")
        return doubt and doubt.after(f"In {name}:").because(f"sampling/{name}")

    def _assessed(self, name: str) -> AssessedDataset:
        measured = self.measurements.datasets[name]
        stored = {key: value for kind in self.kinds.values() for key, value in kind.stored(self, name).items()}
        tally, imported_rows = measured.tally, [each.counted for each in stored["parameters"].values() if each.counted]
        assessed = AssessedDataset(
            role=self.project.role(name),
            basis="rows" if tally else "reported" if measured.counts is None else "counts",
            rows=tally.rows if tally else max(imported_rows, default=None),
            outside=tally.outside if tally else None,
            incomplete=tally.incomplete if tally else None,
            in_exclusion=tally.in_exclusion.tolist() if tally else None,
            filtered=tally.filtered if tally else 0,
            filtered_missing=tally.filtered_missing if tally else 0,
            files=measured.files,
            **stored,
        )
        return assessed.without_verdicts() if assessed.role == "robustness" else assessed


class CheckKind(ABC):
    """`templates/checks/NAME.html`, if there is one, is the kind's section in its chapter of the dossier."""

    name: str
    code: str  # in the ids of its requirements
    chapter: Chapter
    shall: str  # its requirement, where that is the same in every project
    about: Literal["odd", "dataset", "all datasets"] = "dataset"
    criteria: tuple[str, ...] = ()  # the keys of `criteria` that it judges by
    tables: tuple[str, ...] = ()  # the dossier's tables that show its evidence. By default, the one of its name
    examples: tuple[str, ...] = ()  # tables of offending rows, which the dossier has only where there are some
    optional = False  # if a project has no check of this kind, the matrix shows no gap for that
    follows = ""  # an older kind. Catalogues that do not name this kind link it wherever they link that one
    listed_when_met = False  # in the terminal's table
    lacking_role: Role | None = None  # the check exists only while no set has this role, as the gap that this leaves

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        """The project's checks of this kind. By default, one for each set that is to cover the ODD."""
        return map(CheckScope, project.within_odd)

    def requirement(self, project: Project, name: str) -> str:
        """The "shall" sentence. With no name, that of the kind as a whole."""
        return self.shall

    @abstractmethod
    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        """Compute one check's result. It may be a subclass of `Verdict` that also holds the figures behind it."""

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        """What `results.json` keeps of this kind under the data set, by field of `AssessedDataset`."""
        return {}

    @abstractmethod
    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        """A deviation goes stale when this changes: counts and declared values, never computed floats or prose.

        The status, the kind's `criteria` and the data set's definition are added to it.
        """

    def parts(self, assessment: Assessment, scope: CheckScope) -> Parts | None:
        """The bins or cells that its gap lies in. With None, only a deviation on the whole check closes it."""
        return None

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        """Where the dossier shows the check's evidence, the most telling first."""
        return [("table", name) for name in self.tables or (self.name,)]

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        """The parameters that the check is on, or that its gap lies in. The matrix can be filtered by them."""
        return [scope.name] if scope.name else []

    def image_exhibits(self, measurements: Measurements, scope: CheckScope) -> list[Exhibit]:
        """The figures that show images or their features. They come before the other exhibits."""
        return []

    def requirement_id(self, name: str) -> str:
        return "-".join(filter(None, ("DQR", self.code, name)))

    def check_id(self, scope: CheckScope) -> str:
        """KIND/DATASET[/NAME]. The checks on the ODD itself have `odd` in place of a data set."""
        return "/".join(filter(None, (self.name, "odd" if self.about == "odd" else scope.dataset, scope.name)))


class JointCheck(CheckKind):
    """A check on the parameters together, which is stored under its own name."""

    chapter: Chapter = "representativeness"
    optional, follows = True, "representativeness"

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        scope = CheckScope(dataset)
        return {self.name: assessment.result(self.name, scope)} if scope in self.scopes(assessment.project) else {}

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return (name for gap in self._gaps(dataset) for name in gap.parameters)

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        """A gap in one parameter shows in its histograms, and one in a pair in its maps."""
        figures = [
            ("figure", self.name, scope.dataset) if gap.maps else ("figure", "distribution", *gap.parameters)
            for gap in self._gaps(dataset)
            if gap.maps or len(gap.parameters) == 1
        ]
        return [*dict.fromkeys(figures), ("table", "joint")]

    def _gaps(self, dataset: AssessedDataset | None) -> list[PairGap]:
        return result.gaps if dataset and (result := getattr(dataset, self.name)) else []
