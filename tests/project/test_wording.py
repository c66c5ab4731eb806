"""Printed numbers never seem to be on the wrong side of a limit."""

import pytest

from evidence_gen.common import wording
from evidence_gen.project import descriptions
from evidence_gen.project.model import Exclusion, Parameter
from evidence_gen.rendering.environment import make_environment


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (wording.number(-2800.0), "−2,800"),
        (wording.number(-0.0), "0"),
        (wording.number(0.1 + 0.2), "0.3"),
        (wording.measure(0.0999996, [0.1]), "0.0999996"),
        (wording.measure(0.1000004, [0.1]), "0.1000004"),
        (wording.percent(1e-7), "0.00001%"),
        (wording.percent(0.99999), "99.999%"),
        (wording.percent(0.0100001, 0.01), "1.00001%"),
        (wording.percent(0, decimals=2), "0%"),
        (wording.percent(1, decimals=2), "100%"),
        (wording.percent(0.30004, decimals=2), "30.00%"),
        (wording.percent(0.3, decimals=2), "30%"),
        (make_environment(None).filters["p"](0.0500004), "0.0500004"),
        (wording.listing("abcdefgh", 3), "a, b and 6 more"),
        (
            descriptions.span(Parameter(range=(1e6, 2e6), unit="s"), [1e6, 1e6 + 0.25], 0, 0),
            "1,000,000 to 1,000,000.25 s",
        ),
    ],
)
def test_numbers_as_people_read_them(text, expected):
    assert text == expected


def test_an_exclusion_as_a_sentence():
    odd = {"h": Parameter(range=(0, 9), unit="ft"), "sky": Parameter(categories=("rain", "snow"))}
    exclusion = Exclusion(where={"sky": ("rain", "snow"), "h": ("0", "5")}, linear={"h": -1, "t": 2.5}, at_most=3)
    assert descriptions.condition(exclusion, odd) == "sky is rain or snow and h is from 0 to 5 ft and − h + 2.5 × t ≤ 3"
