"""The acceptance criteria in words, from the fields of `Criteria`."""

from dataclasses import dataclass

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evidence_gen.common.wording import count, number, percent
from evidence_gen.project.descriptions import overridden_keys
from evidence_gen.project.effects import effect_of
from evidence_gen.project.fields import DefaultInWords
from evidence_gen.project.model import Criteria, Power, Project
from evidence_gen.results.model import Results
from evidence_gen.review import format_1


@dataclass(frozen=True)
class Criterion:
    name: str
    value: str
    meaning: str
    default: bool


def criteria_rows(results: Results) -> list[Criterion]:
    """A build of format 1 shows the criteria and the defaults that it was judged by."""
    given = results.project.criteria
    usual = format_1.default_criteria() if results.format == 1 else Criteria()
    rows = []
    for name, field in Criteria.model_fields.items():
        if results.format == 1 and name not in usual.model_fields_set:
            continue
        value = getattr(given if name in given.model_fields_set else usual, name)
        shown, meaning = _in_words(value, field), (field.description or "").removesuffix(".")
        if isinstance(value, Power):
            shown, meaning = count(results.min_per_bin, "row"), f"{meaning}: {_power_analysis(value)}"
        rows.append(Criterion(name, shown, meaning, value == getattr(usual, name)))
    if settings := results.project.high_dimensional:
        for name in ("max_accuracy", "max_uncovered"):
            field, value = type(settings).model_fields[name], getattr(settings, name)
            meaning = (field.description or "").removesuffix(".")
            rows.append(Criterion(name, _in_words(value, field), meaning, value == field.default))
    return rows


@dataclass(frozen=True)
class OwnCriterion:
    holder: str
    name: str
    value: str
    usual: str  # the project's


def own_criteria_rows(project: Project) -> list[OwnCriterion]:
    """Each criterion that a data set or a parameter sets for itself."""
    holders = {f"parameter {name}": each.criteria for name, each in project.odd.items()}
    holders |= {f"data set {name}": each.criteria for name, each in project.datasets.items()}
    return [
        OwnCriterion(holder, ".".join(key), _at(project.criteria.overridden(own), key), _at(project.criteria, key))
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


def _power_analysis(gate: Power) -> str:
    return (
        f"the count at which a one-sided test at 0.05 detects, with a power of {percent(gate.power)}, "
        f"a bin that holds {percent(gate.fraction)} of its share"
    )
