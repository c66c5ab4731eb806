"""The language on plain arrays, against plain Python and pandas."""

import math
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from expressions.random_expressions import NAMES, condition, damaged, number

from evidence_gen.expressions.binding import Scope
from evidence_gen.expressions.evaluation import Evaluator
from evidence_gen.expressions.intervals import Bounder, Interval
from evidence_gen.expressions.tree import ExpressionError


def bind(text, kind="number"):
    scope = Scope({"d": "where(a > 0, 'up', 'down')"}, dict.fromkeys(NAMES, "number") | {"k": "text"}, {"t": ["k"]})
    return scope.bind(text, kind)


def evaluate(tree, columns):
    return Evaluator(lambda node: columns.get(node.value)).value(tree)


@pytest.mark.requirement(id="TR-14")
def test_values_equal_plain_python():
    chance, compared = random.Random(1), 0
    rows = [{name: chance.choice([None, -1, 2, 0.25, -3.5, 1.75, 0.7]) for name in NAMES} for _ in range(20)]
    columns = {name: np.array([row[name] for row in rows], float) for name in NAMES}
    for _ in range(500):
        text, plain = chance.choice([number, condition])(chance, 2)
        for row, value in zip(rows, np.broadcast_to(evaluate(bind(text), columns), len(rows)), strict=True):
            with suppress(ArithmeticError, ValueError):
                expected = plain(row)
                assert math.isnan(value) if expected is None else math.isclose(value, expected, abs_tol=1e-9), text
                compared += 1
    assert compared > 8000


def check_bounds(seed, count):
    chance, numbers, narrow = random.Random(seed), np.random.default_rng(seed), 0
    for _ in range(count):
        text, _ = chance.choice([number, condition])(chance, 3)
        lows = {name: numbers.integers(-8, 8, 20) / 2 for name in NAMES}
        boxes = {name: Interval(low, low + numbers.choice([0, 0.25, 1, 5], 20)) for name, low in lows.items()}
        shares = {name: numbers.integers(0, 9, (30, 20)) / 8 for name in NAMES}
        points = {name: box.low + (box.high - box.low) * shares[name] for name, box in boxes.items()}
        bounds, values = (
            Bounder(lambda node, boxes=boxes: boxes[node.value]).bounds(bind(text)),
            evaluate(bind(text), points),
        )
        close = np.isclose(values, bounds.low) | np.isclose(values, bounds.high)
        assert np.where(np.isnan(values), bounds.may_miss, bounds.holds(values) | close).all(), text
        narrow += np.isfinite(bounds.low).all() and np.isfinite(bounds.high).all()
    return narrow


def test_bounds_hold_every_point_of_the_box():
    assert check_bounds(2, 400) > 200


def fuzz(seed, count):
    """How many damaged expressions were accepted. Any error but the language's own fails."""
    chance, accepted = random.Random(seed), 0
    for _ in range(count):
        try:
            tree = bind(damaged(chance), chance.choice(["truth", "number", None]))
        except ExpressionError as error:
            assert "^" in error.remedy
            continue
        evaluate(tree, dict.fromkeys(NAMES, np.array([0.5, np.nan])))
        Bounder(lambda node: None).bounds(tree)
        accepted += 1
    return accepted


@pytest.mark.filterwarnings("error")
def test_damaged_expressions_are_refused_or_run():
    assert 200 < fuzz(3, 2000) < 1200


@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris", "Australia/Lord_Howe", "America/St_Johns"])
def test_the_calendar_equals_pandas(zone):
    change = pd.Timestamp("2021-10-31T01:00Z").timestamp()
    seconds = np.append(np.random.default_rng(0).integers(-(10**8), 2 * 10**9, 3000), [change - 1, change, np.nan])
    local = pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone)
    hour = local.hour + local.minute / 60 + local.second / 3600
    for part, expected in (("hour", hour), ("month", local.month), ("year", local.year)):
        np.testing.assert_allclose(evaluate(bind(f"{part}(a, '{zone}')"), {"a": seconds}), expected)
    assert (
        evaluate(bind(f"time('2021-07-01 12:00', '{zone}')"), {})
        == pd.Timestamp("2021-07-01 12:00", tz=zone).timestamp()
    )


@pytest.mark.parametrize(
    ("text", "character", "words"),
    [
        ("a + sqr(b) > 1", 5, "Did you mean 'sqrt'"),
        ("'é' == k and a +", 17, "cannot be read"),
        ("'é' == k and b", 14, "a condition is needed"),
        ("k > 3", 1, "Text can only be compared"),
        ("a > 1 # and b > 1", 7, "cannot be read"),
        ("a ^ 2 > 1", 1, "**"),
        ("hour(x, 'Europe/Pariss') > 1", 9, "Europe/Paris'"),
        ("x > time('1 May')", 10, "not a date"),
        ("a.__class__ > 1", 1, "not a lookup"),
        ("open('x')", 1, "no function"),
        ("min(a) > 1", 1, "2 or more"),
        ("-" * 100 + "a > 1", 60, "deeper than 60"),
        ("a" * 2001, 2001, "longer than 2,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_has_its_place(text, character, words):
    with pytest.raises(ExpressionError) as caught:
        bind(text, "truth")
    assert f"at character {character}:" in caught.value.cause
    assert words in caught.value.cause + caught.value.remedy


def test_derived_columns_cannot_multiply_the_work_or_the_depth():
    doubling = {"d0": "a"} | {f"d{at}": f"d{at - 1} + d{at - 1}" for at in range(1, 200)}
    scope = Scope(doubling, {"a": "number"}, {})
    assert evaluate(scope.bind("d28", "number"), {"a": np.ones(1)}) == 2**28
    with pytest.raises(ExpressionError, match="deeper"):
        scope.bind("d199", "number")
