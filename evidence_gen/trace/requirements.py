"""The "shall" sentence behind each check. Ids come from names, so adding or reordering parameters moves none."""

from evidence_gen.checks.outcomes import CheckKind
from evidence_gen.common.wording import count, number, percent
from evidence_gen.project.descriptions import distribution, extent
from evidence_gen.project.model import Project
from evidence_gen.stats.measures import band_limits
from evidence_gen.trace.results import Requirement

_CODES: dict[CheckKind, str] = {
    "target": "TGT",
    "exclusions": "EXC",
    "origin": "ORG",
    "outside": "OUT",
    "missing": "MIS",
    "sampling": "SMP",
    "representativeness": "REP",
    "completeness": "CMP",
    "independence": "IND",
}


def requirement(project: Project, kind: CheckKind, name: str | None) -> Requirement:
    """One requirement serves a kind of check, or one parameter of it, in every data set."""
    text = _of_parameter(project, kind, name) if name else _general(project, kind)
    return Requirement("-".join(filter(None, ("DQR", _CODES[kind], name))), text, kind)


def _general(project: Project, kind: CheckKind) -> str:
    criteria, cells = project.criteria, project.criteria.completeness
    strength = min(cells.strength, len(project.varying))
    return {
        "target": "Each parameter that varies shall have a target distribution with a source and a rationale.",
        "exclusions": "Each exclusion from the ODD shall have a rationale.",
        "origin": "Each data set shall state its origin.",
        "outside": f"At most {percent(criteria.max_outside)} of each data set's rows shall lie outside the ODD.",
        "sampling": f"Each data set shall hold at least {count(criteria.min_draws, 'independent draw')}.",
        "completeness": (
            f"Each data set shall hold at least {count(cells.min_per_cell, 'row')} in every required cell "
            f"of every combination of {count(strength, 'parameter')}."
        ),
        "independence": "The test data shall share no row and no group with the training or validation data.",
    }.get(kind, f"The data shall pass its {kind} checks.")


def _of_parameter(project: Project, kind: CheckKind, name: str) -> str:
    parameter = project.odd[name]
    if kind == "target":
        return f"{name} shall have a target distribution with a source and a rationale."
    if kind == "missing":
        return f"{name} shall be missing in at most {percent(project.criteria.max_missing)} of each data set's rows."
    if parameter.kind == "constant":
        return f"Each data set shall hold {name} at {extent(parameter)}."
    kl_limit, v_limit = band_limits(project.criteria.band(parameter.tier))
    return (
        f"Each data set shall pass the bin gate for {name} and follow its target, "
        f"{distribution(parameter.target, parameter.unit)}, "
        f"with KL below {number(kl_limit)} and V below {number(v_limit)}."
    )
