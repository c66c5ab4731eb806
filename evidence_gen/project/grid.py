"""The values that a parameter with a `resolution` can take."""

import math
from dataclasses import dataclass
from fractions import Fraction

from evidence_gen.common.arrays import Floats
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Parameter


@dataclass(frozen=True)
class Grid:
    """The multiples of a resolution that lie in a range: `first` × `step` to `last` × `step`."""

    step: Fraction
    first: int
    last: int

    @classmethod
    def of(cls, parameter: Parameter) -> "Grid | None":
        if parameter.resolution is None:
            return None
        step = exact(parameter.resolution)
        low, high = (exact(end) / step for end in parameter.bounds)
        return cls(step, math.ceil(low), math.ceil(high) - 1 if parameter.circular else math.floor(high))

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    def values(self, multiples: Floats) -> Floats:
        """Each multiple of the step, rounded once."""
        return multiples * float(self.step.numerator) / float(self.step.denominator)
