"""Generated from the fields of the project model, so that a new key is held to its mark without a line here."""

import datetime
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from pydantic import BaseModel
from support import UNIFORM, write_csv, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.project.effects import effect_of
from evidence_gen.trace.evidence import Evidence


def table(seed):
    random = np.random.default_rng(seed)
    columns = {name: random.uniform(-5, 105, 200).round(2) for name in ("h", "speed", "other", "H")}
    return columns | {"sky": random.choice(["clear", "rain"], 200), "run": seed * 1000 + np.arange(200) // 2}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("effects")
    write_csv(folder / "fleet.csv", table(3))
    odd = {
        "h": {
            "range": [0, 100],
            "bins": 10,
            "cells": 4,
            "target": UNIFORM | {"distribution": "normal", "mean": 50, "std": 40},
        },
        "speed": {
            "range": [0, 100],
            "bins": 10,
            "target": UNIFORM | {"distribution": "empirical", "files": "fleet.csv"},
        },
        "sky": {"categories": ["clear", "rain"]},
    }
    entry = {"path": "test.csv", "columns": {"h": {"offset": 1}}}
    path = write_project(
        folder,
        odd,
        {"training": table(1), "test": table(2)},
        {"test": {"files": [entry], "columns": {"speed": {"offset": 1}}, "group": "run"}, "training": {"group": "run"}},
        exclusions=[{"linear": {"h": 1, "speed": 1}, "at_least": 190, "rationale": "Not flown."}],
        dependent=[{"between": ["h", "sky"], "rationale": "Cloud."}],
        scenarios={"low": {"when": "10 > h", "min_draws": 5}},
        criteria={"min_per_bin": {"power": 0.8}},
        document={"revisions": [{"issue": 1}]},
    )
    project = evidence_gen.load_project(path)
    return project, evidence_gen.assess(project)


def models_in(value, path=()):
    """Each model within the project, with the way to it."""
    if isinstance(value, BaseModel):
        yield path, value
        children = ((name, getattr(value, name)) for name in type(value).model_fields)
    else:
        children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, tuple) else ()
    for key, child in children:
        yield from models_in(child, (*path, key))


def with_value(node, path, value):
    if not path:
        return value
    key, *rest = path
    if isinstance(node, BaseModel):
        return node.model_copy(update={key: with_value(getattr(node, key), rest, value)})
    if isinstance(node, dict):
        return node | {key: with_value(node[key], rest, value)}
    return (*node[:key], with_value(node[key], rest, value), *node[key + 1 :])


def leaves(annotation):
    if get_origin(annotation) is Literal or not get_args(annotation):
        return [annotation]
    return [annotation, *(leaf for each in get_args(annotation) for leaf in leaves(each))]


def other_values(value, annotation):
    """Values of the field's type that differ from this one: for numbers and choices, on either side."""
    kinds = leaves(annotation)
    if choices := [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]:
        return [] if isinstance(value, dict) else [choice for choice in choices if choice != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value - 1] if isinstance(value, int) else [value * 1.1 + 0.001, value * 0.5]
    if isinstance(value, str):
        return [value + "x"]
    if isinstance(value, tuple) and value and not isinstance(value[0], BaseModel):
        return [(*value[:-1], value[-1] * 2)]
    if (
        value
        or isinstance(value, dict)
        or any(isinstance(kind, type) and issubclass(kind, BaseModel) for kind in kinds)
    ):
        return []
    if sum(get_origin(kind) is tuple for kind in kinds) == 2:
        return [(("h", "speed"),)]
    if bool in kinds:
        return [True]
    single = next(
        each
        for kind, each in ((str, "h"), (int, 5), (float, 2.0), (datetime.date, datetime.date(2027, 1, 2)))
        if kind in kinds
    )
    return [(single,) if any(get_origin(kind) is tuple for kind in kinds) else single]


def variants(project):
    for path, model in models_in(project):
        for name, field in type(model).model_fields.items():
            before = getattr(model, name)
            for after in other_values(before, field.annotation):
                if after != before:
                    yield (*path, name), effect_of(field), before, after, with_value(project, (*path, name), after)


def with_project(results, project):
    return type(results)(
        **{name: getattr(results, name) for name in results.__dataclass_fields__} | {"project": project}
    )


@pytest.mark.requirement(id="PE-10")
def test_diff_names_every_key_and_flags_it_as_marked(base):
    project, results = base
    tried = 0
    for path, effect, before, after, edited in variants(project):
        changes = evidence_gen.diff(with_project(results, project), with_project(results, edited))
        assert changes, path
        assert "differ only in order" not in changes[0].text, path
        if path[-1] not in ("path", "catalogue"):  # another path is another entry, and catalogues count by content
            assert any(change.loosens for change in changes) == effect.loosens(before, after), path
        tried += 1
    assert tried > 150


def reloaded(project, edited):
    """The edited project through its file, or None where the edit is a mistake."""
    path = project.path.with_name("edited.yaml")
    path.write_bytes(serialising.compact(edited))
    try:
        return evidence_gen.load_project(path)
    except evidence_gen.EvidenceError:
        return None


def test_the_cache_and_the_fingerprints_follow_the_marks(base):
    project, results = base
    counts = serialising.compact(results.measurements)
    digests = digests_of(project, results.measurements)
    moved = set()
    for path, effect, _, _, edited in variants(project):
        if path[0] == "catalogue" or path[-1] == "supersedes" or not (edited := reloaded(project, edited)):
            continue
        try:
            afresh = evidence_gen.assess(edited, cache=False)
        except evidence_gen.EvidenceError:
            continue
        if serialising.compact(afresh.measurements) != counts:
            moved.add(path[-1])
            assert effect.moves_counts or effect.aspect == "identity" or tallies(afresh) == tallies(results), path
            assert serialising.compact(evidence_gen.assess(edited).measurements) == serialising.compact(
                afresh.measurements
            ), path
        if path[-1] == "role" and edited.role(path[1]) == project.role(path[1]):
            continue  # the set is named after that role
        if effect.aspect != "reading" and "columns" not in path and "csv" not in path and "files" not in path:
            unchanged = digests_of(edited, afresh.measurements) == digests
            assert unchanged == (effect.aspect == "wording") or is_of_reference(path, effect), path
    assert {"range", "offset", "scope", "at_least", "bins", "name"} <= moved


def tallies(results):
    """Without what is summed up from them after the cache, which may rest on a target."""
    return serialising.compact([each.tally for each in results.measurements.datasets.values()])


def is_of_reference(path, effect):
    """A reference's ids reach a record through the overlap that they show."""
    return "target" in path and effect.aspect in ("identity", "assumption")


def digests_of(project, measurements):
    return Evidence(project, measurements, ()).prints
