"""What the project defines, as the dossier lists it: the acceptance criteria, derived columns and filters."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evidence_gen.common.wording import count, number, percent
from evidence_gen.expressions.tree import walk
from evidence_gen.project.descriptions import overridden_keys
from evidence_gen.project.effects import effect_of
from evidence_gen.project.expressions import conditions, mapped_columns, scope_of, tables_of
from evidence_gen.project.fields import DefaultInWords
from evidence_gen.project.model import FEATURES, Criteria, Power, Project
from evidence_gen.results.model import Results
from evidence_gen.review.earlier import format_1_defaults
from evidence_gen.scan.tally import Tally

_SORTS = {"column": "File", "provided": "Lookup", "parameter": "ODD", "derived": "Derived"}
_UNIT_SOURCES = {"file": "stated by the file", "project": "stated by the project", "assumed": "assumed"}


class Criterion(NamedTuple):
    name: str
    value: str
    meaning: str
    default: bool


def unit_source(results: Results, parameter: str) -> str:
    """Who states the unit of a parameter's values, in words. Empty if it has none, or the build did not record it."""
    tables = (*results.measurements.datasets.values(), *results.measurements.references.values())
    found = {source for table in tables for source in table.unit_sources.get(parameter, ())}
    words = [words for source, words in _UNIT_SOURCES.items() if source in found]
    return ", ".join(f"partly {each}" for each in words) if len(words) > 1 else "".join(words)


def criteria_rows(results: Results) -> list[Criterion]:
    """A build of format 1 shows the criteria and the defaults that it was judged by."""
    given = results.project.criteria
    usual = format_1_defaults() if results.format == 1 else Criteria()
    rows = []
    for name, field in Criteria.model_fields.items():
        if results.format > 1 or name in usual.model_fields_set:
            value = getattr(given if name in given.model_fields_set else usual, name)
            rows.append(_criterion(results, name, field, value, getattr(usual, name)))
    if settings := results.project.high_dimensional:
        for name in ("max_accuracy", "max_uncovered"):
            field = type(settings).model_fields[name]
            rows.append(_criterion(results, name, field, getattr(settings, name), field.default))
    return rows


def _criterion(results: Results, name: str, field: FieldInfo, value: object, usual: object) -> Criterion:
    shown, meaning = _in_words(value, field), (field.description or "").removesuffix(".")
    if isinstance(value, Power):
        shown = count(results.min_per_bin, "row")
        meaning += f": the count at which a one-sided test at 0.05 detects, with a power of {percent(value.power)}, "
        meaning += f"a bin that holds {percent(value.fraction)} of its share"
    return Criterion(name, shown, meaning, value == usual)


def own_criteria_rows(project: Project) -> list[tuple[str, str, str, str]]:
    """Each criterion that a data set or a parameter sets for itself: who, its name, its value and the usual value."""
    holders = {f"parameter {name}": each.criteria for name, each in project.odd.items()}
    holders |= {f"data set {name}": each.criteria for name, each in project.datasets.items()}
    return [
        (holder, ".".join(key), _at(project.criteria.overridden(own), key), _at(project.criteria, key))
        for holder, own in holders.items()
        for key in overridden_keys(own)
    ]


def _at(model: BaseModel, key: tuple[str, ...]) -> str:
    value = getattr(model, key[0])
    return _at(value, key[1:]) if key[1:] else _in_words(value, type(model).model_fields[key[0]])


def _in_words(value: object, field: FieldInfo) -> str:
    if value is None:
        return next((mark.text for mark in field.metadata if isinstance(mark, DefaultInWords)), "not set")
    if isinstance(value, BaseModel):
        parts = type(value).model_fields.items()
        shown = ((name, part) for name, part in parts if getattr(value, name) is not None)
        return ", ".join(f"{name}: {_in_words(getattr(value, name), part)}" for name, part in shown)
    if isinstance(value, tuple):
        return "; ".join(" × ".join(names) for names in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{number(value * 100)}%" if effect_of(field).is_share else number(value)
    return str(value)


def filter_rows(results: Results) -> Iterator[tuple[str, str, Tally]]:
    """Each table that has a `where`: its name, the expression, and its counts."""
    for (section, name, *_), table in tables_of(results.project):
        is_reference, key = section != "datasets", FEATURES if section == "high_dimensional" else str(name)
        measured = results.measurements.reference_tables if is_reference else results.measurements.datasets
        if table.where and (tally := measured[key].tally):
            yield f"Reference for {key}" if is_reference else key, table.where, tally


def derived_rows(project: Project) -> Iterator[tuple[str, str, dict[str, list[str]], list[str]]]:
    """Each derived column: its name, its expression, its inputs by where they come from, and what it serves as."""
    scope = scope_of(project)
    inputs = {name: list(walk(scope.column(name, None).args, project.derived)) for name in project.derived}
    uses = [(name, "parameter") for name in project.odd]
    uses += [(column or "", f"parameter {name}") for name, column in mapped_columns(project) if column != name]
    for _, table in tables_of(project):
        uses += [*((name, "id") for name in table.id), *((name, "group") for name in table.group)]
    uses += [(name, "disjoint key") for name in project.disjoint(*project.datasets)]
    for stated in conditions(project):
        nodes = walk([stated.bind(scope)], project.derived)
        use = f"input of the model's {stated.at[1]}" if stated.at[0] == "performance" else "input of a condition"
        uses += [(node.value, use) for node in nodes if node.op == "derived"]
    for name, nodes_used in inputs.items():
        uses += [(node.value, f"input of {name}") for node in nodes_used if node.op == "derived"]
    for name, expression in project.derived.items():
        by_sort = {
            words: list(dict.fromkeys(node.value for node in inputs[name] if node.op == sort))
            for sort, words in _SORTS.items()
        }
        own_uses = list(dict.fromkeys(use for used, use in uses if used == name))
        yield name, expression, {words: names for words, names in by_sort.items() if names}, own_uses
