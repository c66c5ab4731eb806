"""A project's expressions: the names that they can use, where they stand, and their mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from evidence_gen.common.cells import Categories, category_number, cell_key
from evidence_gen.errors import suggest
from evidence_gen.expressions.binding import Scope
from evidence_gen.expressions.tree import ExpressionError, Kind, Node, names_in, walk
from evidence_gen.project.model import IMAGE_MEASURES, Parameter, Project, Table
from evidence_gen.project.model.document import TrainedModel
from evidence_gen.project.yaml_file import KeyPath, Mistakes


def scope_of(project: Project) -> Scope:
    kinds = {name: _kind(parameter) for name, parameter in project.odd.items()}
    keys = {name: lookup.key for name, lookup in project.lookups.items()}
    return Scope(project.derived, kinds, keys, IMAGE_MEASURES)


def _kind(parameter: Parameter) -> Kind | None:
    """None for categories that can serve both as numbers and as text."""
    if not parameter.categories:
        return "number"
    is_truth = set(map(cell_key, parameter.categories)) == {"true", "false"}
    return None if is_truth or Categories.of(parameter.categories).numeric else "text"


def column_kind(parameter: Parameter) -> Kind | None:
    """What a parameter needs of its column. Categories take any kind."""
    return None if parameter.categories else "number"


@dataclass(frozen=True)
class Stated:
    """A condition or a time in the project file."""

    at: KeyPath
    text: str
    on_odd: bool = False  # it describes a part of the ODD, so it means parameters and their categories
    kind: Kind | None = "truth"  # None for a number or a condition
    is_rule: bool = False

    def bind(self, scope: Scope) -> Node:
        tree = scope.bind(self.text, self.kind or "number", parameters_first=self.on_odd)
        if self.kind == "number" and tree.kind == "truth":
            raise ExpressionError(tree, "this gives a rate, so its limit must be below 100%", "Write 5%, not 5.")
        is_open = not self.kind and tree.op in ("column", "provided")  # its cells will tell
        return replace(tree, kind=None) if is_open else tree


def tables_of(project: Project) -> Iterator[tuple[KeyPath, Table]]:
    yield from ((("datasets", name), dataset) for name, dataset in project.datasets.items())
    yield from ((("odd", name, "target"), target) for name, target in project.references.items())
    if project.feature_reference:
        yield ("high_dimensional", "reference"), project.feature_reference


def of_performance(project: Project, name: str) -> Iterator[Stated]:
    """An entry's value, and then any `when`. Only a limit from 0 to 1 can be on a rate of true and false."""
    entry = project.performance[name]
    suits_rate = all(0 <= limit < 1 or limit == entry.at_least == 1 for limit in (entry.limit, entry.per_cell or 0))
    yield Stated(("performance", name, "value"), entry.value, kind=None if suits_rate else "number")
    if entry.when:
        yield Stated(("performance", name, "when"), entry.when, is_rule=True)


def lookups_of(project: Project, *entries: str) -> list[str]:
    """The lookups of predictions behind these entries of `performance`: those that nothing else reads."""
    scope = scope_of(project)
    trees = [each.bind(scope) for name in entries for each in of_performance(project, name)]
    others = all_trees(project.model_copy(update={"performance": {}}), with_unused=False) if trees else []
    return sorted(_lookups_in(trees) - _lookups_in(others))


def _lookups_in(trees: list[Node]) -> set[str]:
    return {node.value.partition(".")[0] for node in walk(trees) if node.op == "provided"}


def without_model(project: Project) -> Project:
    """For the steps that come before training, when neither the model's file nor its predictions exist."""
    predictions, scope = set(lookups_of(project, *project.performance)), scope_of(project)
    of_model = [name for name in project.derived if predictions & _lookups_in([scope.column(name, None)])]
    update = {
        "performance": {},
        "lookups": {name: each for name, each in project.lookups.items() if name not in predictions},
        "derived": {name: each for name, each in project.derived.items() if name not in of_model},
        "document": project.document.model_copy(update={"model": TrainedModel()}),
    }
    return project.model_copy(update=update)


def conditions(project: Project) -> list[Stated]:
    """Every expression in the project file outside `derived`. Each is validated, and has its lookup columns read."""
    places = [each for name in project.performance for each in of_performance(project, name)]
    for at, table in tables_of(project):
        places.append(Stated((*at, "where"), table.where))
    for name, dataset in project.datasets.items():
        places.append(Stated(("datasets", name, "time"), dataset.time, kind="time"))
    for index, requirement in enumerate(project.requirements):
        places.append(Stated(("requirements", index, "rule"), requirement.rule, is_rule=True))
    for index, exclusion in enumerate(project.exclusions):
        places.append(Stated(("exclusions", index, "when"), exclusion.when, on_odd=True))
    for name, scenario in project.scenarios.items():
        places.append(Stated(("scenarios", name, "when"), scenario.when, on_odd=True))
    return [each for each in places if each.text or each.at[0] == "performance"]


def parameters_in(project: Project, condition: str, *, on_odd: bool = False) -> list[str]:
    """The parameters that a condition rests on, through any derived columns."""
    tree = scope_of(project).bind(condition, "truth", parameters_first=on_odd)
    return [name for name in names_in(tree, "parameter", "derived") if name in project.odd]


def mapped_columns(project: Project) -> Iterator[tuple[str, str | None]]:
    """Each parameter that some table or file lists under `columns`, with the name that it gives there."""
    for _, table in tables_of(project):
        for columns in (table.columns, *(entry.columns for entry in table.files)):
            yield from ((name, column.name) for name, column in columns.items() if name in project.odd)


def _read_as(project: Project, with_unused: bool = True) -> list[tuple[str, Kind | None]]:
    """The columns that derived names, parameters, ids and groups stand for, each with the kind that it must have."""
    uses: list[tuple[str, Kind | None]] = [(name, None) for name in project.derived if with_unused]
    for name, column in (*((name, name) for name in project.odd), *mapped_columns(project)):
        uses.append((column or name, column_kind(project.odd[name])))
    uses += [(name, None) for _, table in tables_of(project) for name in (*table.id, *table.group)]
    uses += [(name, None) for name in project.disjoint(*project.datasets)]
    labels = [dataset.label for dataset in project.datasets.values() if dataset.label]
    uses += [(name, None) for label in labels for name in (label.column, *label.inputs)]
    return list(dict.fromkeys(uses))


def all_trees(project: Project, with_unused: bool = True) -> list[Node]:
    """`with_unused` also takes the derived columns that nothing names."""
    scope = scope_of(project)
    return [
        *(scope.column(*use) for use in _read_as(project, with_unused)),
        *(each.bind(scope) for each in conditions(project)),
    ]


def derived_parameters(project: Project) -> dict[str, Node]:
    """The parameters that are their expression's value in every table, each with its "derived" node."""
    scope, mapped = scope_of(project), {name for name, _ in mapped_columns(project)}
    names = [name for name in project.odd if name in project.derived and name not in mapped]
    return {name: scope.column(name, column_kind(project.odd[name])) for name in names}


def expression_mistakes(project: Project) -> Mistakes:
    """A mistake in a derived column is reported there, and not again wherever the column is used."""
    scope = scope_of(project)
    for name, kind in _read_as(project):
        try:
            _check_conditions(scope.column(name, kind), project)
        except ExpressionError as error:
            if error.node.text == name and name in project.derived and kind:
                yield ("derived", name), "gives text, but its parameter needs numbers", "Give that `categories`."
            elif name in project.derived:
                yield ("derived", _owner(project, error) or name), error.cause, error.remedy
            else:
                yield ("lookups",), error.cause, error.remedy
    for stated in conditions(project):
        try:
            tree = stated.bind(scope)
            _check_conditions(tree, project)
            if stated.on_odd or stated.is_rule:
                _check_categories(tree, project)
            if stated.is_rule and not names_in(tree, "parameter", "column", "provided", "group_count"):
                raise ExpressionError(tree, "it reads nothing of the data", "Name a column, or cite `evidence`.")
        except ExpressionError as error:
            owner = _owner(project, error)
            yield ("derived", owner) if owner else stated.at, error.cause, error.remedy


def _owner(project: Project, error: ExpressionError) -> str | None:
    """The derived column in whose text the mistake lies."""
    faulty = error.node.text.split()
    return next((name for name, text in project.derived.items() if text.split() == faulty), None)


def _check_conditions(tree: Node, project: Project) -> None:
    for node in walk([tree]):
        categories = project.odd[node.value].categories if node.op == "parameter" and node.kind == "truth" else None
        if categories and set(map(category_number, categories)) != {0, 1}:
            raise ExpressionError(node, "this is a number, where a condition is needed", "Compare it with something.")


def _check_categories(tree: Node, project: Project) -> None:
    """A misspelt category would make a condition that never holds."""
    for node in walk([tree], stop_at=project.derived):
        named = [each.value for each in node.args if each.op == "parameter" and each.kind == "text"]
        if not named or node.op not in ("compare", "in"):
            continue
        categories = project.odd[named[0]].categories or ()
        for each in node.args:
            if each.op == "constant" and cell_key(each.value) not in map(cell_key, categories):
                raise ExpressionError(each, f"{named[0]} has no such category", suggest(each.value, categories))
