"""The steps between the files and the parameters, as the dossier lists them."""

from collections.abc import Iterator
from dataclasses import dataclass

from evidence_gen.expressions.tree import walk
from evidence_gen.project.expressions import conditions, mapped_columns, scope_of, tables_of
from evidence_gen.project.model import FEATURES, Project
from evidence_gen.results.model import Results
from evidence_gen.scan.tally import Tally

_SORTS = {"column": "File", "provided": "Lookup", "parameter": "ODD", "derived": "Derived"}


@dataclass(frozen=True)
class DerivedColumn:
    name: str
    expression: str
    inputs: dict[str, list[str]]  # by where they come from
    uses: list[str]


@dataclass(frozen=True)
class Filter:
    name: str  # of the data set, or of the reference's parameter
    is_reference: bool
    where: str
    tally: Tally


@dataclass(frozen=True)
class Chain:
    derived: list[DerivedColumn]
    filters: list[Filter]

    @classmethod
    def of(cls, results: Results) -> "Chain":
        return cls(list(_derived(results.project)), list(_filters(results)))


def _filters(results: Results) -> Iterator[Filter]:
    for (section, name, *_), table in tables_of(results.project):
        is_reference, key = section != "datasets", FEATURES if section == "high_dimensional" else str(name)
        measured = results.measurements.reference_tables if is_reference else results.measurements.datasets
        if table.where and (tally := measured[key].tally):
            yield Filter(key, is_reference, table.where, tally)


def _derived(project: Project) -> Iterator[DerivedColumn]:
    scope = scope_of(project)
    inputs = {name: list(walk(scope.column(name, None).args, project.derived)) for name in project.derived}
    uses = [(name, "parameter") for name in project.odd]
    uses += [(column or "", f"parameter {name}") for name, column in mapped_columns(project) if column != name]
    for _, table in tables_of(project):
        uses += [*((name, "id") for name in table.id), *((name, "group") for name in table.group)]
    uses += [(name, "disjoint key") for name in project.disjoint(*project.datasets)]
    for stated in conditions(project):
        nodes = walk([stated.bind(scope)], project.derived)
        uses += [(node.value, "input of a condition") for node in nodes if node.op == "derived"]
    for name, nodes_used in inputs.items():
        uses += [(node.value, f"input of {name}") for node in nodes_used if node.op == "derived"]
    for name, expression in project.derived.items():
        by_sort = {
            words: list(dict.fromkeys(node.value for node in inputs[name] if node.op == sort))
            for sort, words in _SORTS.items()
        }
        own_uses = list(dict.fromkeys(use for used, use in uses if used == name))
        yield DerivedColumn(name, expression, {words: names for words, names in by_sort.items() if names}, own_uses)
