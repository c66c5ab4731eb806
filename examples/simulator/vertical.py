"""VCAS encounters. The intruder stays level, and the ownship climbs or descends away about 30 s before they meet."""

import numpy as np
from numpy.random import Generator

from .encounters import Array, Encounters, countdown, integrate, ramp

TAU = countdown(40)
ALERT_MISS = 600.0
"""A predicted vertical miss below this, in ft, draws an advisory."""
STRONG_MISS = 150.0
"""Below this, the advisory is a strong one."""
ADVISED_RATE, STRONG_RATE = 1500.0, 2500.0
QUARTER_G = 32.174 / 4 * 60
"""A pilot's usual pull, in ft/min per second."""


def simulate(random: Generator, count: int) -> Encounters:
    """Fly `count` encounters. `h` is the intruder's altitude minus the ownship's."""
    shape = (count, 1)
    cruise = np.where(random.random(shape) < 0.6, 0.0, random.normal(0, 1150, shape))
    miss = random.normal(0, np.where(random.random(shape) < 0.75, 260, 700))
    rate = cruise + _manoeuvre(random, cruise, miss) + _turbulence(random, shape)
    h = miss + cruise / 60 * TAU[0] - integrate(rate / 60)
    first_seen = np.where(random.random(shape) < 0.12, random.uniform(32, 40, shape), TAU[0])
    states = {"h": h.round(1), "hdot_own": rate.round(1), "hdot_int": np.zeros(shape), "tau": TAU}
    return Encounters(states, tracked=first_seen >= TAU)


def _manoeuvre(random: Generator, cruise: Array, miss: Array) -> Array:
    """The change of vertical rate, in ft/min: away from the intruder, and back once clear of conflict."""
    sense = -np.sign(miss)
    advised = np.where(np.abs(miss) < STRONG_MISS, STRONG_RATE, ADVISED_RATE) + random.normal(0, 70, miss.shape)
    change = sense * np.maximum(advised - sense * cruise, 0) * (np.abs(miss) < ALERT_MISS)
    pull = QUARTER_G * random.uniform(0.7, 1.3, miss.shape)
    start, clear = random.normal(30, 1, miss.shape), random.uniform(-4, 10, miss.shape)
    return ramp(TAU, start, change, pull) - ramp(TAU, clear, change, pull / 2)


def _turbulence(random: Generator, shape: tuple[int, int]) -> Array:
    """A slow wander about the intended rate, in ft/min."""
    amplitude, period = random.gamma(3, 25, shape), random.uniform(8, 25, shape)
    return amplitude * np.sin(2 * np.pi * (TAU / period + random.random(shape)))
