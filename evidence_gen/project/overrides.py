"""Where a parameter or a data set has criteria of its own. `Project.criteria_for` resolves them."""

from collections.abc import Callable, Iterator

from evidence_gen.common.wording import listing
from evidence_gen.project.model import Criteria, Overrides, Project


def overridden_keys(overrides: Overrides | None) -> Iterator[tuple[str, ...]]:
    """Each as its path within `Criteria`."""
    for key, value in overrides or ():
        if key in ("tiers", "completeness") and value is not None:
            yield from ((key, part) for part, each in dict(value).items() if each is not None)
        elif value is not None:
            yield (key,)


def exceptions(project: Project, parameter: str, demand: Callable[[Criteria], str]) -> str:
    """What a requirement adds for the sets whose own criteria change its `demand`. Empty, or it starts with a space."""
    usual = demand(project.criteria_for(parameter=parameter))
    sets: dict[str, list[str]] = {}
    for name in project.within_odd:
        if (own := demand(project.criteria_for(name, parameter))) != usual:
            sets.setdefault(own, []).append(name)
    return "".join(f" For {listing(names, len(names))}, it is instead {own}." for own, names in sets.items())
