"""Which tables are compared with which, and by what identity (method, "Independence")."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from evidence_gen.copies.identity import Identity
from evidence_gen.project.model import ROLES, Project, Table

TableKey = tuple[str, str]
"""("dataset", its name), ("reference", its parameter), or `FEATURE_REFERENCE`."""


@dataclass(frozen=True)
class Comparison:
    checked: tuple[TableKey, ...]
    others: tuple[TableKey, ...]
    rows: Mapping[TableKey, Identity]
    groups: Mapping[TableKey, Identity]  # empty where groups cannot be compared
    ids_unused: bool
    values: Identity
    disjoint: tuple[Identity, ...] = ()  # further keys, which every table holds under the same name


def declared_identities(tables: Mapping[TableKey, Table], kind: str) -> dict[TableKey, Identity]:
    """Each table's `id` or `group`, if all have one and number alike. The order of equal names does not matter."""
    lists = {key: table.id if kind == "id" else table.group for key, table in tables.items()}
    first = next(iter(lists.values()))
    if any(table.numbering == "own" for table in tables.values()) or any(len(n) != len(first) for n in lists.values()):
        return {}

    def aligned(names: tuple[str, ...]) -> tuple[str, ...]:
        order = [name.casefold() for name in first]
        same = sorted(order) == sorted(name.casefold() for name in names)
        return tuple(sorted(names, key=lambda name: order.index(name.casefold()))) if same else names

    return {key: Identity("id" if kind == "id" else "group", aligned(names)) for key, names in lists.items() if names}


def _comparison(checked: Mapping[TableKey, Table], others: Mapping[TableKey, Table], values: Identity) -> Comparison:
    tables = {**checked, **others}
    rows = declared_identities(tables, "id") or dict.fromkeys(tables, values)
    with_ids = all(any(each.id and each.numbering == "shared" for each in side.values()) for side in (checked, others))
    unused = with_ids and not declared_identities(tables, "id")
    return Comparison(tuple(checked), tuple(others), rows, declared_identities(tables, "group"), unused, values)


def by_values(project: Project, names: Sequence[str]) -> Identity:
    """The identity of a table that holds these parameters."""
    return Identity("values", tuple([name for name in names if project.odd[name].kind != "constant"] or names))


def role_pairs(project: Project, datasets: Sequence[str]) -> list[tuple[str, str]]:
    """Every two of these sets that have a role in learning, the one that is used later first."""
    ranked = [name for role in ("test", "validation", "training") for name in datasets if project.role(name) == role]
    return list(combinations(ranked, 2))


def between_pair(project: Project, one: str, other: str) -> Comparison:
    checked, others = ({("dataset", name): project.datasets[name]} for name in (one, other))
    keys = project.disjoint(one, other) if project.role(one) != project.role(other) else ()
    disjoint = tuple(Identity("group", (name,)) for name in keys)
    return replace(_comparison(checked, others, by_values(project, list(project.odd))), disjoint=disjoint)


def between_sets(project: Project, scanned: Sequence[str]) -> Comparison | None:
    """Test data against training and validation data, as far as there are rows of both."""
    tables = {("dataset", name): project.datasets[name] for name in scanned if project.role(name) in ROLES}
    tests = {key: table for key, table in tables.items() if project.role(key[1]) == "test"}
    others = {key: table for key, table in tables.items() if key not in tests}
    return _comparison(tests, others, by_values(project, list(project.odd))) if tests and others else None


def with_reference(project: Project, dataset: str, parameter: str, held: Sequence[str]) -> Comparison:
    """A data set against a parameter's reference data, which holds the parameters `held`."""
    checked, reference = project.datasets[dataset], project.references[parameter]
    return _comparison({("dataset", dataset): checked}, {("reference", parameter): reference}, by_values(project, held))
