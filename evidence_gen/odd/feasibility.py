"""Mistakes that only show once the ODD is cut into bins: a bin that no data could fill, or a grid too large."""

import math

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Flags
from evidence_gen.common.wording import count
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.reshape import linked
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Project
from evidence_gen.project.rules import Mistakes

_LEAST_MASS = 1e-280  # below this, χ² overflows


def infeasible(project: Project) -> Mistakes:
    domain = Domain.of(project)
    for axis in domain.axes.values():
        if axis.parameter.kind != "constant":
            yield from _bins(domain, axis)
    if (bins := sum(len(axis.bins) for axis in domain.axes.values())) > limits.ALL_BINS:
        yield ("odd",), f"has {bins:,} bins in all; the limit is {limits.ALL_BINS:,}", "Use fewer bins."
    combinations = math.comb(len(domain.varying), domain.strength)
    if combinations > limits.COMBINATIONS or domain.cell_count > limits.CELLS:
        cause = (
            f"asks for {domain.cell_count:,} cells in {count(combinations, 'combination')}; "
            f"the limits are {limits.CELLS:,} cells and {limits.COMBINATIONS:,} combinations"
        )
        yield ("criteria", "completeness"), cause, "Lower `strength` or `bins`, or a parameter's `cells`."


def _which(axis: Axis, flags: Flags) -> str:
    first = int(np.flatnonzero(flags)[0])
    more = f" and {flags.sum() - 1:,} more" if flags.sum() > 1 else ""
    return f"the bin {span(axis.parameter, axis.bins.edges.tolist(), first, first)}{more}"


def _bins(domain: Domain, axis: Axis) -> Mistakes:
    at = ("odd", axis.name)
    if (empty := np.diff(axis.bins.starts) == 0).any():
        yield at, f"has no point of its resolution in {_which(axis, empty)}", "Use fewer or wider bins."
    elif (excluded := domain.excluded({axis.name: axis.bins})).any():
        remedy = "Narrow the range or the categories instead, or choose `edges` that join it to a neighbour."
        cause = "is wholly excluded, or out of its expression's reach," if domain.derived else "is wholly excluded"
        yield at, f"{cause} in {_which(axis, excluded)}", remedy
    elif axis.parameter.target:
        yield from _mass(domain, axis, axis.parameter.target.reshape)


def _mass(domain: Domain, axis: Axis, reshape: bool) -> Mistakes:
    at = ("odd", axis.name, "target")
    for name in linked(axis.name, domain.regions)[0] if reshape else ():
        other = domain.axes[name].parameter
        if other.kind != "constant" and (other.target is None or other.target.distribution == "empirical"):
            yield (*at, "reshape"), f"needs a declared distribution for '{name}' too", "An exclusion ties the two."
            return
    try:
        mass = domain.mass(axis.name)
    except (ValueError, TypeError, ArithmeticError) as error:
        yield at, f"cannot be computed: {error}", "Give `weights` per bin instead."
        return
    if mass is None:
        return
    if not np.isfinite(mass).all():
        yield at, "has arguments that its distribution does not accept", "See the family's page in scipy.stats."
    elif (void := axis.bins.total(mass) < _LEAST_MASS).any():
        yield at, f"puts no mass in {_which(axis, void)}", "Narrow the range, widen the target, or use wider `edges`."
