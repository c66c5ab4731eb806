"""Mistakes that only show once the ODD is cut into bins: a bin that no data could fill, or a grid too large."""

import math

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Flags
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.domain import Domain, Subject, category_places
from evidence_gen.odd.mass import is_declared, linked
from evidence_gen.project.model import Project
from evidence_gen.project.yaml_file import Mistakes

_LEAST_MASS = 1e-280  # below this, χ² overflows


def infeasible(project: Project) -> Mistakes:
    domain = Domain.of(project)
    for name in domain.varying:
        for subject in domain.judged(name):
            where = f", where {subject.condition}" if subject.condition else ""
            yield from ((key, cause + where, remedy) for key, cause, remedy in _bins(domain, subject))
    if (bins := sum(len(subject.axis.bins) for subject in domain.subjects.values())) > limits.ALL_BINS:
        yield ("odd",), f"has {bins:,} bins in all; the limit is {limits.ALL_BINS:,}", "Use fewer bins."
    at, remedy = ("criteria", "completeness"), "Lower `strength` or `bins`, or a parameter's `cells`."
    if (combinations := math.comb(len(domain.varying), domain.strength)) > limits.COMBINATIONS:
        yield at, f"asks for {combinations:,} combinations; the limit is {limits.COMBINATIONS:,}", "Lower `strength`."
    elif domain.cell_count > limits.CELLS:
        yield at, f"asks for {domain.cell_count:,} cells; the limit is {limits.CELLS:,}", remedy
    elif project.performance and domain.cell_count > limits.PERFORMANCE_CELLS:
        cause = f"would be computed in {domain.cell_count:,} cells; the limit is {limits.PERFORMANCE_CELLS:,}"
        yield ("performance",), cause, "Choose `combinations` under `criteria.completeness`, or use fewer cells."


def _which(axis: Axis, flags: Flags) -> str:
    first = int(np.flatnonzero(flags)[0])
    more = f" and {flags.sum() - 1:,} more" if flags.sum() > 1 else ""
    return f"the bin {axis.span(axis.bins, first, first)}{more}"


def _excluded_bins(domain: Domain, subject: Subject) -> Flags:
    axis, condition = subject.axis, subject.condition
    if condition is None:
        return domain.excluded({axis.name: axis.bins})
    bins, ends = domain.axes[condition.given].bins, slice(condition.index, condition.index + 2)
    given = {condition.given: Partition(bins.edges[ends], bins.starts[ends])}
    if axis.parameter.categories:
        whole = domain.axes[axis.name]
        return domain.excluded({axis.name: whole.bins} | given)[:, 0].take(category_places(subject, whole))
    narrowed = Domain({**domain.axes, axis.name: axis}, domain.regions, domain.criteria, derived=domain.derived)
    return narrowed.excluded({axis.name: axis.bins} | given)[:, 0]


def _bins(domain: Domain, subject: Subject) -> Mistakes:
    axis = subject.axis
    at = ("odd", axis.name)
    if (empty := np.diff(axis.bins.starts) == 0).any():
        yield at, f"has no point of its resolution in {_which(axis, empty)}", "Use fewer or wider bins."
    elif (excluded := _excluded_bins(domain, subject)).any():
        remedy = "Narrow the range or the categories, widen the `edges`, or check `derived` if the parameter is there."
        yield at, f"is wholly excluded, or cannot occur, in {_which(axis, excluded)}", remedy
    elif axis.parameter.target:
        yield from _mass(domain, subject, axis.parameter.target.reshape)


def _mass(domain: Domain, subject: Subject, reshape: bool) -> Mistakes:
    axis = subject.axis
    at = ("odd", axis.name, "target")
    for name in linked(axis.name, domain.regions)[0]:
        if reshape and name in domain.varying and not is_declared(domain.axes[name].parameter):
            yield (*at, "reshape"), f"needs a declared distribution for '{name}' too", "An exclusion ties the two."
            return
    try:
        mass = domain.mass(subject.key)
    except (ValueError, TypeError, ArithmeticError) as error:
        yield at, f"cannot be computed: {error}", "Give `weights` per bin instead."
        return
    if mass is None:
        return
    if not np.isfinite(mass).all():
        yield at, "has arguments that its distribution does not accept", "See the family's page in scipy.stats."
    elif (void := axis.bins.total(mass) < _LEAST_MASS).any():
        yield at, f"puts no mass in {_which(axis, void)}", "Narrow the range, widen the target, or use wider `edges`."
