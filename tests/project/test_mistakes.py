"""The project file is read as typed, and every mistake in it is refused with its line."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write_csv

import evidence_gen
from evidence_gen import limits
from evidence_gen.errors import DataError, ProjectError

pytestmark = pytest.mark.filterwarnings("error")
DATA = "datasets: {test: {files: test.csv}}\n"


def load(folder, text):
    (folder / "evidence.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return evidence_gen.load_project(folder)


def problems(folder, text):
    with pytest.raises(ProjectError) as raised:
        load(folder, text)
    return raised.value.problems


def test_values_are_read_as_typed(tmp_path):
    project = load(
        tmp_path,
        DATA
        + """
document: {issue: 1.10, title: "<script> {{ x }} $x$ =SUM(A1) & θ Orléans"}
odd:
  a: {range: [1e-6, 4.5e4], tier: HIGH, target: {distribution: Normal, mean: −3, std: 1e4, source: Real World}}
  b: {categories: [on, off, NO, "06:30", 09, null, 06:45]}
  θ: {range: [010, 027]}
""",
    )
    a, b, theta = project.odd.values()
    assert (a.range, a.tier, a.target.distribution, a.target.mean) == ((1e-6, 45_000), "high", "normal", -3)
    assert (b.categories, theta.range) == (("on", "off", "NO", "06:30", "09", "null", "06:45"), (10, 27))
    assert (project.document.issue, project.document.title) == ("1.10", "<script> {{ x }} $x$ =SUM(A1) & θ Orléans")


def test_merges_and_an_odd_in_a_file_of_its_own(tmp_path):
    (tmp_path / "odd.yaml").write_text("a: &a {range: [0, 1], bins: 20}\nb: {<<: [{bins: 30}, *a], unit: s}\n")
    b = load(tmp_path, DATA + "odd: odd.yaml").odd["b"]
    assert (b.range, b.bins, b.unit) == ((0, 1), 30, "s")
    (tmp_path / "odd.yaml").write_text("odd:\n  a:\n    range: [1, 0]\n")
    (problem,) = problems(tmp_path, DATA + "odd: odd.yaml")
    assert (problem.file, problem.line) == (str(tmp_path / "odd.yaml"), 3)


def test_names_that_look_like_paths_reach_the_results_as_typed(tmp_path):
    write_csv(tmp_path / "test.csv", {"path": ["/a/b"], "x": [0]})
    odd = "odd: {path: {categories: [/a/b, c/]}, x: {range: [0, 1]}}\n"
    project = load(tmp_path, DATA + odd + "exclusions: [{where: {path: [/a/b], x: [0, 0.5]}}]")
    assert evidence_gen.assess(project).project.exclusions == project.exclusions


@pytest.mark.requirement(id="TR-08")
def test_all_mistakes_are_reported_in_one_run_each_with_its_line_and_a_hint(tmp_path):
    lines = {
        "odd:": None,
        "  a: {range: [0, 1], bins: 5, bins: 6}": "'bins' is given twice",
        "  b: {range: [0, 1], resolutoin: 0.1}": "Did you mean 'resolution'?",
        "  c: {range: [0, 10,000]}": "no thousands separator",
        "  d: {range: [5, 1]}": "Put the smaller number first",
        "  e: {range: [0, 1], target: {distribution: normal, mean: 0, std: 0}}": "std ('0') is out of bounds",
        "  f: {categories: [x, y], target: {distribution: weights, weights: [1, 2, 3]}}": "3 entries for 2 bins",
        "  g: {range: [0, 5], resolution: 1, bins: 10}": "has no point of its resolution",
        "datasets: {test: {files: test.csv, role: tset}}": "is not a known choice",
    }
    expected = [(line, told) for line, told in enumerate(lines.values(), 1) if told]
    for problem, (line, told) in zip(problems(tmp_path, "\n".join(lines)), expected, strict=True):
        assert (problem.line, told in str(problem), bool(problem.remedy)) == (line, True, True), str(problem)


@pytest.mark.requirement(id="TR-08")
@pytest.mark.parametrize(
    ("parameter", "more", "told"),
    [
        ("range: [0, 1], bins: 1", "", "bins ('1') is out of bounds"),
        ("edges: [0, 1]", "", "two bins or more"),
        ("categories: [a]", "", "at least two"),
        ("categories: [a, ' A']", "", "no category twice"),
        ("categories: [1, 1.0]", "", "no category twice"),
        ("range: [0, 1], value: 1", "", "exactly one of"),
        ("range: [0, 2], edges: [0, 0.5, 1]", "", "span the whole range"),
        ("range: [0, .inf]", "", "is not a number"),
        ("range: [0, nan]", "", "not a finite number"),
        ("range: [0, 1e200]", "", "too large or too small"),
        ("range: [0, 360], circular: true, resolution: 7", "", "does not divide the circle"),
        ("range: [0, 1], target: gausian", "", "not a known distribution"),
        ("range: [0, 1], target: {distribution: gamma}", "", "lacks 'a'"),
        ("range: [0, 1], target: {distribution: gamma, a: -1}", "", "does not accept"),
        ("range: [0, 1], target: {distribution: uniform, mean: 0}", "", "does not apply to a uniform target"),
        ("range: [-1, 1], target: expon", "", "puts no mass in the bin −1 to −0.98 and 49 more"),
        ("range: [0, 99], target: {distribution: normal, mean: 0, std: 1}", "", "puts no mass"),
        ("categories: [a, b], target: {distribution: weights, weights: [1, 0]}", "", "is out of bounds"),
        ("range: [0, 9], target: {distribution: poisson, mu: 1}", "", "whole numbers only"),
        ("range: [0, 1]", "exclusions: [{where: {x: [0, 0.5]}}]", "is wholly excluded"),
        ("range: [0, 1]", "exclusions: [{where: {y: [0, 0.5]}}]", "not a parameter"),
        ("range: [0, 1]", "exclusions: [{rationale: none}]", "no condition"),
        ("range: [0, 1]", "exclusions: [{linear: {x: 1}}]", "needs `linear` together with"),
        ("range: [0, 1]", "exclusions: [{linear: {x: 1}, at_least: 1, at_most: 0}]", "nothing is excluded"),
        ("categories: [rain, snow]", "exclusions: [{where: {x: sonw}}]", "Did you mean 'snow'?"),
        ("range: [0, 1]", "criteria: {max_missing: 5}", "is out of bounds"),
        ("range: [0, 1]", "criteria: {max_missing: nan}", "is out of bounds"),
        ("range: [0, 1]", "criteria: {max_missing: 1/0%}", "is not a number"),
        ("range: [0, 1]", "criteria: {min_per_bin: 0}", "is out of bounds"),
        ("range: [0, 1]", "criteria: {tiers: {low: fail}}", "not a known choice"),
        ("range: [0, 1]", "document: {date: 02/01/2027}", "is not a date"),
        ("range: [0, 1]", 'datasets: {a: {files: "data\\0.csv"}}', "not a usable path"),
        ("range: [0, 1]", "datasets: {a: {files: a.csv, counts: b.csv}}", "exactly one of"),
        ("range: [0, 1], unit: ft", "datasets: {a: {files: a.csv, columns: {x: {unit: kg}}}}", "different things"),
        ("range: [0, 1]", "datasets: {a: {files: a.csv, columns: {x: {unit: m}}}}", "has no unit"),
        ("range: [0, 1]", "datasets: {test: {files: a, id: a}, training: {files: b, id: [a, b]}}", "could never match"),
    ],
)
def test_a_mistake_is_refused_once_with_its_cause(tmp_path, parameter, more, told):
    (problem,) = problems(tmp_path, f"odd:\n  x: {{{parameter}}}\n{more}\n{DATA * ('datasets' not in more)}")
    assert told in str(problem)
    assert problem.line in (2, 3)


def test_a_mistake_between_entries_shows_once_the_values_are_sound(tmp_path):
    text = DATA + "odd: {x: {range: [0, 1], bins: many}}\nexclusions: [{where: {y: [0, 1]}}]"
    assert [problem.line for problem in problems(tmp_path, text)] == [2]
    assert [problem.line for problem in problems(tmp_path, text.replace("many", "5"))] == [3]


def test_a_parameter_may_have_the_name_of_a_key(tmp_path):
    found = problems(tmp_path, DATA + "odd: {target: {rnage: [0, 1], weights: [1, 2]}}")
    assert [problem.remedy[:22] for problem in found] == ["Did you mean 'range'?", "Choose from: descripti"]


def many(entry, count):
    return ", ".join(entry.replace("#", str(at)) for at in range(count))


def doubling(first, each):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {each.replace('#', f'*a{n}')}\n" for n in range(18))


TOO_LARGE = {
    "parameters": (DATA + f"odd: {{{many('p#: {value: 0}', limits.PARAMETERS + 1)}}}", "at most 200"),
    "bins": (DATA + f"odd: {{x: {{range: [0, 1], bins: {10**12}}}}}", "10000"),
    "categories": (DATA + f"odd: {{x: {{categories: [{many('c#', limits.BINS + 1)}]}}}}", "at most 10,000"),
    "grid points": (DATA + "odd: {x: {range: [0, 1], resolution: 1e-13}}", "finer than"),
    "cells": (
        DATA + f"odd: {{{many('p#: {range: [0, 1]}', 12)}}}\ncriteria: {{completeness: {{strength: 12}}}}",
        "asks for 1,000,000,000,000 cells",
    ),
    "combinations": (
        DATA + f"odd: {{{many('p#: {categories: [a, b]}', 70)}}}\ncriteria: {{completeness: {{strength: 3}}}}",
        "54,740 combinations",
    ),
    "exclusions": (
        DATA + f"odd: {{x: {{value: 0}}}}\nexclusions: [{many('{}', limits.EXCLUSIONS + 1)}]",
        "at most 200",
    ),
    "data sets": (
        f"odd: {{x: {{value: 0}}}}\ndatasets: {{{many('d#: {files: a}', limits.DATASETS + 1)}}}",
        "at most 50",
    ),
    "bytes": ("#" * (limits.YAML_BYTES + 1), "larger than"),
    "depth": ("a: " + "[" * 21 + "]" * 21, "nested deeper"),
    "a cycle": ("a: &a [*a]", "nested deeper"),
    "aliases": (doubling("[x]", "[#, #, #, #]"), "Aliases count"),
    "merges": (doubling("{x: 1}", "{a: {<<: #}, b: {<<: #}, c: {<<: #}}"), "Aliases count"),
    "one merge repeated": (
        f"a: &a {{}}\nb: &b {{<<: [{many('*a', 20_000)}]}}\nc: [{many('*b', 20_000)}]",
        "Aliases count",
    ),
    "a merge of itself": ("a: &a {<<: *a}", "nested deeper"),
    "one key repeated": (f"a: &a {{{many('x: 1', 20_000)}}}\nb: [{many('*a', 20_000)}]", "Aliases count"),
    "long text repeated": (f"a: &a {'x' * 500_000}\nb: [{many('*a', 20_000)}]", "Aliases count"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_project_past_a_limit_is_refused(tmp_path, name):
    text, told = TOO_LARGE[name]
    assert told in str(problems(tmp_path, text)[0])


SOUND = """
document: {title: T, issue: 1, date: 2027-01-02, density: [h, psi], revisions: [{issue: 1}], text: {odd: Text}}
odd:
  h: {unit: ft, range: [-5, 5], bins: 10, tier: high, target: {distribution: normal, mean: 0, std: 3, reshape: true}}
  psi: {range: [0, 360], circular: true, resolution: 10, cells: 4, target: {distribution: vonmises, kappa: 1}}
  tau: {edges: [0, 1, 4], target: {distribution: empirical, files: [test.csv], source: simulation}}
  sky: {categories: [clear, rain], target: {distribution: weights, weights: [2, 1]}}
  c: {value: 1, tolerance: 0.5}
exclusions:
  - {where: {h: [0, 1], sky: [rain], psi: [350, 10]}, rationale: R}
  - {linear: {h: 1, psi: 0.01}, at_least: 8}
criteria: {min_per_bin: {power: 0.8}, max_missing: 1%, tiers: {low: poor}, completeness: {strength: 2}}
datasets:
  test: {files: [{path: test.csv, csv: {delimiter: ","}}], id: [n], group: n, columns: {h: {unit: m, offset: 1}}}
  training: {files: [test.csv], id: [n], csv: {missing: [x], encoding: utf-8}, numbering: own}
"""
JUNK = [None, "", "x", "h", "0", "-1", "2", "0.5", "1e100", "1e-100", "1e999", "nan", "true", "\0", "50%", "uniform"]
JUNK += [[], [[]], [None], ["0", "1"], ["h", "h"], {}, {"x": None}, {"h": "1"}, {"range": ["0", "1"]}, "9" * 5000]
KEYS = ["range", "edges", "value", "categories", "target", "files", "weights", "parameters", "where", "h", "", "<<"]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@st.composite
def damaged(draw):
    random, tree = draw(st.randoms(use_true_random=True)), yaml.load(SOUND, yaml.BaseLoader)
    for _ in range(random.choice([1, 1, 2, 4])):
        parent, key = random.choice(list(places(tree)))
        old, action = parent.pop(key), random.choice(["replace", "replace", "rename", "remove"])
        new = yaml.safe_load(yaml.safe_dump(random.choice(JUNK))) if action == "replace" else old
        if action != "remove" and isinstance(parent, list):
            parent.insert(key if action == "replace" else 0, new)
        elif action != "remove":
            parent[key if action == "replace" else random.choice(KEYS)] = new
    text = yaml.safe_dump(tree, sort_keys=False).encode()
    at = random.randrange(len(text))
    return text if random.random() < 0.8 else text[:at] + bytes([random.choice(b'\t\n:[{&*!"\xff-')]) + text[at + 1 :]


@settings(max_examples=100)
@given(damaged())
def test_a_damaged_project_gives_a_result_or_a_clear_error(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("case")
    write_csv(
        folder / "test.csv", {"h": [-1, 0], "psi": [0, 90], "tau": [0, 2], "sky": ["rain"] * 2, "c": [1, 1], "n": "ab"}
    )
    try:
        project = load(folder, text)
    except ProjectError as error:
        assert error.problems and all(problem.file and problem.cause and problem.remedy for problem in error.problems)
        return
    try:
        assert evidence_gen.assess(project, cache=False).gaps
    except DataError as error:
        assert error.problems[0].file


def test_the_project_that_gets_damaged_is_sound(tmp_path):
    assert list(load(tmp_path, SOUND).odd) == ["h", "psi", "tau", "sky", "c"]
