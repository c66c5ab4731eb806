"""Numbers and intervals as people read them. Messages, findings and the dossier all use these."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from evidence_gen.project.model import Exclusion, Parameter, Target

SOURCES = {
    "real-world": "real-world data",
    "simulation": "simulation",
    "physical": "a physical assumption",
    "expert": "expert knowledge",
}
_TIGHT_UNITS = {"deg": "°", "°": "°", "degree": "°", "degrees": "°"}


def number(value: float, digits: int = 12) -> str:
    """Up to `digits` significant digits, with thousands separated and a true minus sign."""
    rounded = f"{value + 0.0:.{digits}g}"
    plain = value == 0 or 1e-6 <= abs(value) < 1e15
    return (f"{Decimal(rounded):,f}" if plain else rounded).replace("-", "−")


def with_unit(text: str, unit: str) -> str:
    return text + _TIGHT_UNITS.get(unit, f" {unit}" if unit else "")


def quantity(value: float, unit: str, digits: int = 12) -> str:
    return with_unit(number(value, digits), unit)


def count(amount: float, noun: str) -> str:
    """Such as "1 row" or "19,700 rows"."""
    return f"{round(amount):,} {noun if round(amount) == 1 else noun + 's'}"


def measure(value: float, limits: Iterable[float] = (), decimals: int = 4) -> str:
    """Enough decimals that the printed value is on the same side of every limit as the true one."""
    if value >= 1e6:
        return f"{value:.3g}"
    bounds = list(limits)
    places = decimals if value < 100 else min(decimals, 1)
    while places < 17 and any(_side(round(value, places), limit) != _side(value, limit) for limit in bounds):
        places += 1
    return f"{value:,.{places}f}"


def _side(value: float, limit: float) -> int:
    return int(value > limit) - int(value < limit)


def percent(share: float, *limits: float, decimals: int = 1) -> str:
    """A share that never prints as 0%, 100% or a limit unless it is exactly that."""
    value = round(share * 100, 12)
    text = measure(value, [0, 100, *(round(limit * 100, 12) for limit in limits)], decimals if value % 1 else 0)
    return f"{text.removesuffix('.0')}%"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {measure(p, [0.05], 3)}"


def listing(words: Iterable[str], most: int = 6, joint: str = "and") -> str:
    """Such as "a, b and c", or "a, b and 4 more"."""
    items = list(words)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def span(parameter: Parameter, edges: Sequence[float], first: int, last: int) -> str:
    """The intervals `first` to `last` of a partition, such as "140° to 180°" or "rain, snow"."""
    if parameter.categories:
        names = parameter.categories[int(edges[first]) : int(edges[last + 1])]
        return ", ".join(names) if len(names) <= 6 else f"{names[0]} to {names[-1]} ({len(names):,} categories)"
    low, high = edges[first], edges[last + 1]
    digits = next(d for d in range(4, 18) if d == 17 or _faithful(low, high, d, edges[first + 1] - low))
    return _from_to(low, high, parameter.unit, digits)


def _from_to(low: float, high: float, unit: str, digits: int = 12) -> str:
    return f"{quantity(low, unit if unit in _TIGHT_UNITS else '', digits)} to {quantity(high, unit, digits)}"


def _faithful(low: float, high: float, digits: int, width: float) -> bool:
    return all(abs(float(f"{edge:.{digits}g}") - edge) <= width / 2000 for edge in (low, high))


def extent(parameter: Parameter) -> str:
    """What the ODD allows of a parameter."""
    if parameter.categories:
        return ", ".join(parameter.categories)
    if parameter.value is not None:
        tolerance = f" ± {number(parameter.tolerance)}" if parameter.tolerance else ""
        return with_unit(number(parameter.value) + tolerance, parameter.unit)
    return _from_to(*parameter.bounds, parameter.unit)


def distribution(target: Target | None, unit: str) -> str:
    """A target with its arguments, such as "normal (mean 0 ft, standard deviation 933 ft)"."""
    if target is None:
        return "undefined"
    details = [f"{name} = {number(value)}" for name, value in target.parameters.items()]
    if target.mean is not None and target.std is not None:
        details = [f"mean {quantity(target.mean, unit)}", f"standard deviation {quantity(target.std, unit)}"]
    if target.weights:
        details = [" : ".join(map(number, target.weights[:24])) + (" : …" if len(target.weights) > 24 else "")]
    if target.files:
        details = [f"from {listing((entry.path for entry in target.files), 3)}"]
    details += ["stated to be separate from the assessed data"] if target.separate else []
    details += ["reshaped by the exclusions"] if target.reshape else []
    name = "weighted" if target.distribution == "weights" else target.distribution
    return f"{name} ({', '.join(details)})" if details else name


def condition(exclusion: Exclusion, odd: dict[str, Parameter]) -> str:
    """An exclusion as a sentence without its full stop."""
    parts = []
    for name, typed in exclusion.where.items():
        if odd[name].categories:
            parts.append(f"{name} is {listing(typed, 100, 'or')}")
        else:
            low, high = (float(text.replace("−", "-")) for text in typed)
            parts.append(f"{name} is from {number(low)} to {quantity(high, odd[name].unit)}")
    terms = [
        f"{'−' if factor < 0 else '+'} {'' if abs(factor) == 1 else f'{number(abs(factor))} × '}{name}"
        for name, factor in exclusion.linear.items()
    ]
    for sign, bound in (("≥", exclusion.at_least), ("≤", exclusion.at_most)):
        if bound is not None:
            parts.append(f"{' '.join(terms).removeprefix('+ ')} {sign} {number(bound)}")
    return " and ".join(parts)
