"""The least number of rows that passes a test."""

from collections.abc import Callable

BEYOND_REACH = 10**15  # rows; counts are no longer exact as floats much past this


def first_that(passes: Callable[[int], bool], start: int, guess: int) -> int:
    """The least number from `start` up that passes, or else one that is beyond reach."""
    if start >= BEYOND_REACH or passes(start):
        return start
    failing, number = start, max(4 * start, guess)
    while not passes(number):
        if number >= BEYOND_REACH:
            return number
        failing, number = number, 4 * number
    return bisect(passes, failing, number)


def bisect(passes: Callable[[int], bool], failing: int, passing: int, tolerance: float = 0) -> int:
    """A number that passes, within this share of one that fails."""
    while passing - failing > max(1, tolerance * passing):
        middle = (failing + passing) // 2
        failing, passing = (failing, middle) if passes(middle) else (middle, passing)
    return passing
