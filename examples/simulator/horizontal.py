"""HCAS encounters. The intruder flies straight, and the ownship turns away about 30 s before they meet.

Positions and velocities are complex numbers, in ft and ft/s, with the ownship's first heading along the real axis.
Angles are anticlockwise.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .encounters import Array, Encounters, countdown, integrate, ramp

Vectors = NDArray[np.complex128]

TAU = countdown(55)
OWN_SPEED = 865.0
ALERT_MISS = 4000.0
"""A predicted horizontal miss below this, in ft, draws an advisory."""
TURN_RATE = np.radians(1.2)
"""Per second. At this speed it takes 29° of bank."""
SENSOR_RANGE = 56_000.0


def simulate(random: Generator, count: int) -> Encounters:
    """Fly `count` encounters. `theta` and `psi` are the intruder's bearing and heading, from the ownship's nose."""
    shape = (count, 1)
    speed, course = random.uniform(845, 868, shape), _course(random, shape)
    intruder = speed * np.exp(1j * course)
    miss = random.normal(0, np.where(random.random(shape) < 0.75, 1500, 9000))
    heading = _turn(random, course, miss)
    position = _position(intruder, OWN_SPEED * np.exp(1j * heading), miss)
    rho = np.abs(position)
    states = {
        "rho": rho.round(1),
        "theta": _degrees(np.arctan2(position.imag, position.real) - heading),
        "psi": _degrees(course - heading),
        "v_own": np.full(shape, OWN_SPEED),
        "v_int": speed.round(2),
        "tau": TAU,
    }
    return Encounters(states, tracked=rho <= random.normal(SENSOR_RANGE, 1200, shape))


def _course(random: Generator, shape: tuple[int, int]) -> Array:
    """The intruder's heading: mostly crossing from either side, seldom head-on, and never in trail."""
    crossing = np.where(random.random(shape) < 0.88, random.normal(58, 14, shape), random.uniform(20, 180, shape))
    side = np.where(random.random(shape) < 0.5, -1.0, 1.0)
    return side * np.radians(np.maximum(crossing, 12))


def _turn(random: Generator, course: Array, miss: Array) -> Array:
    """The ownship's heading. A left turn widens a positive miss, and a right turn a negative one."""
    size = np.minimum(np.radians(random.uniform(4, 16, miss.shape)), np.abs(course) / 3)
    change = np.sign(miss) * size * (np.abs(miss) < ALERT_MISS)
    return ramp(TAU, random.normal(30, 1, miss.shape), change, TURN_RATE * random.uniform(0.7, 1.3, miss.shape))


def _position(intruder: Vectors, own: Vectors, miss: Array) -> Vectors:
    """Where the intruder is, from the ownship. Without the turn, it would pass at a distance of `miss`.

    The start is slid along the first relative course until the range is least at the last step, so `TAU` is exact.
    """
    velocity = intruder - own
    along = velocity[:, :1] / np.abs(velocity[:, :1])
    path = 1j * along * miss + integrate(velocity.real) + 1j * integrate(velocity.imag)
    final = velocity[:, -1:].conj()
    position: Vectors = path - along * (path[:, -1:] * final).real / (along * final).real
    return position


def _degrees(angle: Array) -> Array:
    """Radians as degrees in [-180, 180), to a hundredth."""
    hundredths = np.rint(np.degrees(angle) * 100).astype(np.int64)
    degrees: Array = ((hundredths + 18_000) % 36_000 - 18_000) / 100
    return degrees
