"""Parts of a project in words: a range, a target, an exclusion, and criteria that differ from the usual ones."""

from collections.abc import Callable, Iterator, Sequence

from evidence_gen.common.wording import category, from_to, listing, number, quantity, with_unit
from evidence_gen.project.model import Criteria, Exclusion, Overrides, Parameter, Project, Target

SOURCES = {
    "real-world": "real-world data",
    "simulation": "simulation",
    "physical": "a physical assumption",
    "expert": "expert knowledge",
}


def span(parameter: Parameter, edges: Sequence[float], first: int, last: int) -> str:
    """The intervals `first` to `last` of a partition, such as "140° to 180°" or "rain, snow"."""
    if parameter.categories:
        names = [category(name) for name in parameter.categories[int(edges[first]) : int(edges[last + 1])]]
        return ", ".join(names) if len(names) <= 6 else f"{names[0]} to {names[-1]} ({len(names):,} categories)"
    low, high = edges[first], edges[last + 1]
    digits = next(d for d in range(4, 18) if d == 17 or _faithful(low, high, d, edges[first + 1] - low))
    return from_to(low, high, parameter.unit, digits)


def _faithful(low: float, high: float, digits: int, width: float) -> bool:
    return all(abs(float(f"{edge:.{digits}g}") - edge) <= width / 2000 for edge in (low, high))


def extent(parameter: Parameter) -> str:
    """What the ODD allows of a parameter."""
    if parameter.categories:
        return ", ".join(map(category, parameter.categories))
    if parameter.value is not None:
        tolerance = f" ± {number(parameter.tolerance)}" if parameter.tolerance else ""
        return with_unit(number(parameter.value) + tolerance, parameter.unit)
    return from_to(*parameter.bounds, parameter.unit)


def distribution(target: Target | None, unit: str) -> str:
    """A target with its arguments, such as "normal (mean 0 ft, standard deviation 933 ft)"."""
    if target is None:
        return "undefined"
    if target.given:
        return f"one for each case of {target.given}"
    if target.distribution == "none":
        return "coverage only"
    details = [f"{name} = {number(value)}" for name, value in target.parameters.items()]
    if target.mean is not None and target.std is not None:
        details = [f"mean {quantity(target.mean, unit)}", f"standard deviation {quantity(target.std, unit)}"]
    if target.weights:
        details = [" : ".join(map(number, target.weights[:24])) + (" : …" if len(target.weights) > 24 else "")]
    if target.files:
        details = [f"from {listing((entry.path for entry in target.files), 3)}"]
    details += [f"where {target.where}"] if target.where else []
    details += ["stated to be separate from the assessed data"] if target.separate else []
    details += ["reshaped by the exclusions"] if target.reshape else []
    details += ["rounded to the resolution"] if target.rounded else []
    name = "weighted" if target.distribution == "weights" else target.distribution
    return f"{name} ({', '.join(details)})" if details else name


def condition(exclusion: Exclusion, odd: dict[str, Parameter]) -> str:
    """An exclusion as a sentence without its full stop."""
    parts = []
    for name, typed in exclusion.where.items():
        if odd[name].categories:
            parts.append(f"{name} is {listing(map(category, typed), 100, 'or')}")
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
    if exclusion.when:
        parts.append(f"({exclusion.when})" if parts else exclusion.when)
    return " and ".join(parts)


def overridden_keys(overrides: Overrides | None) -> Iterator[tuple[str, ...]]:
    """The criteria that are overridden, each as its path within `Criteria`, such as ("tiers", "high")."""
    for key, value in overrides or ():
        if key in ("tiers", "completeness") and value is not None:
            yield from ((key, part) for part, each in dict(value).items() if each is not None)
        elif value is not None:
            yield (key,)


def exceptions(project: Project, parameter: str, demand: Callable[[Criteria], str]) -> str:
    """Sentences to append to a requirement, each after a space, for the sets whose own criteria change its `demand`."""
    usual = demand(project.criteria_for(parameter=parameter))
    sets: dict[str, list[str]] = {}
    for name in project.within_odd:
        if (own := demand(project.criteria_for(name, parameter))) != usual:
            sets.setdefault(own, []).append(name)
    return "".join(f" For {listing(names, len(names))}, it is instead {own}." for own, names in sets.items())
