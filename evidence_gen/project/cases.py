"""A target with `given` as one case for each category or interval of that parameter."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from evidence_gen.common.cells import Categories, as_number
from evidence_gen.project.model import Case, Distribution, Parameter, Table


@dataclass(frozen=True)
class Condition:
    """That the parameter `given` lies in its bin `index`, which for categories is the category's place."""

    given: str
    index: int
    label: str  # the category, or the interval as "0 to 1000"

    def key(self, parameter: str) -> str:
        """Of the case's tallies, results and figures."""
        return f"{parameter}[{self.given}={self.label}]"

    def __str__(self) -> str:
        return f"{self.given} is {self.label}"


def labels(given: Parameter) -> list[str]:
    """Empty where the parameter has neither categories nor edges."""
    return list(given.categories or (f"{low:.15g} to {high:.15g}" for low, high in pairwise(given.edges or ())))


def find_case(given: Parameter, typed: str) -> int | None:
    """The bin that a key under `cases` names."""
    if given.categories:
        return Categories.of(given.categories).find(typed)
    ends = tuple(map(as_number, typed.split(" to ")))
    return next((at for at, interval in enumerate(pairwise(given.edges or ())) if interval == ends), None)


def cases_of(name: str, odd: Mapping[str, Parameter]) -> dict[Condition, Parameter]:
    """The range, bins and target that hold in each case. Empty for a parameter without `given`."""
    parameter = odd[name]
    if parameter.target is None or parameter.given not in odd:
        return {}
    given = odd[parameter.given]
    listed = {find_case(given, typed): case for typed, case in parameter.target.cases.items()}
    return {
        Condition(parameter.given, at, label): in_case(parameter, listed.get(at, Case()))
        for at, label in enumerate(labels(given))
    }


def in_case(parameter: Parameter, case: Case) -> Parameter:
    """The parameter as it is in this case. What the case leaves unsaid is as on the parameter and its target."""
    assert parameter.target
    own: dict[str, object] = {"given": "", "cases": {}, "rationale": case.rationale or parameter.target.rationale}
    if case.distribution:
        own |= {key: getattr(case, key) for key in Distribution.model_fields}
        if case.distribution != "empirical":
            own |= {key: field.default for key, field in Table.model_fields.items()} | {"separate": False}
    changes: dict[str, object] = {"target": parameter.target.model_copy(update=own)}
    if case.categories:
        changes["categories"] = case.categories
    if case.range or case.edges or case.bins:
        ends = case.range or case.edges or parameter.bounds
        low, high = ends[0], ends[-1]
        inherited = parameter.edges and (low, *(edge for edge in parameter.edges if low < edge < high), high)
        changes |= {
            "range": (low, high),
            "bins": case.bins or (None if case.edges else parameter.bins),
            "edges": case.edges or (None if case.bins else inherited),
            "circular": parameter.circular and (low, high) == parameter.bounds,
            "peaks": tuple(peak for peak in parameter.peaks if low <= peak <= high),
        }
    return parameter.model_copy(update=changes)
