"""A limit on the work of a design, counted and not timed, so that the same inputs reach it alike."""

import math
from dataclasses import dataclass

_PER_STEP = 12_000  # what a step costs however small its arrays are


class TooMuchWorkError(Exception):
    """The design was cut short, which says nothing of whether a plan exists."""


@dataclass
class Effort:
    left: float = math.inf  # array elements

    def spend(self, elements: float) -> None:
        self.left -= _PER_STEP + elements
        if self.left < 0:
            raise TooMuchWorkError
