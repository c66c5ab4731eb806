"""The whole assessment, and the list of its checks."""

from collections.abc import Iterator

from evidence_gen.checks.aims import aims
from evidence_gen.checks.dataset import SUPPLY_ROWS, assess_dataset, unsupplied
from evidence_gen.checks.independence import independence
from evidence_gen.checks.outcomes import Assessment, Check, CheckKind, DatasetResult, ParameterResult, Verdict
from evidence_gen.checks.verdict import NO_TARGET, UNCONFIRMED
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import SOURCES, distribution
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Parameter, Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.power import min_per_bin

_NO_ROWS = Verdict(status="inconclusive", finding="The set has no rows.", remedy="Supply the data.")


def assess_measurements(project: Project, domain: Domain, measurements: Measurements) -> Assessment:
    datasets = {
        name: assess_dataset(domain, measured, aims(domain, measurements, name), project.role(name))
        for name, measured in measurements.datasets.items()
    }
    apart = independence(datasets, measurements.overlap, all(each.confirmed for each in project.odd.values()))
    checks = [_check("target", _target(project.odd[name]), None, name) for name in domain.varying]
    if project.exclusions:
        checks.append(_check("exclusions", _exclusions(project)))
    for name, dataset in datasets.items():
        checks += _data_checks(project, name, dataset)
    if apart.status != "open":
        checks.append(_check("independence", Verdict(status=apart.status, finding=apart.finding, remedy=apart.remedy)))
    return Assessment(datasets, apart, checks, min_per_bin(project.criteria))


def check_id(kind: CheckKind, dataset: str | None = None, parameter: str | None = None) -> str:
    """KIND/DATASET[/PARAMETER]. The checks on the ODD itself have `odd` in place of a data set."""
    scope = dataset or ("" if kind == "independence" else "odd")
    return "/".join(part for part in (kind, scope, parameter) if part)


def _check(kind: CheckKind, verdict: Verdict, dataset: str | None = None, parameter: str | None = None) -> Check:
    return Check(
        id=check_id(kind, dataset, parameter),
        kind=kind,
        dataset=dataset,
        parameter=parameter,
        status=verdict.status,
        finding=verdict.finding,
        remedy=verdict.remedy,
    )


def _data_checks(project: Project, name: str, dataset: DatasetResult) -> Iterator[Check]:
    yield _check("origin", _origin(project.datasets[name].origin), name)
    yield _check("outside", _outside(project, dataset), name)
    for parameter, result in dataset.parameters.items():
        yield _check("missing", _missing(result, dataset, project.criteria.max_missing), name, parameter)
    yield _check("sampling", _with_caveat(dataset.sampling, dataset), name)
    for parameter, result in dataset.parameters.items():
        yield _check("representativeness", _with_caveat(result, dataset), name, parameter)
    yield _check("completeness", _with_caveat(dataset.completeness, dataset), name)


def _with_caveat(verdict: Verdict, dataset: DatasetResult) -> Verdict:
    """So that no export shows a pass on a plan's points as one on data."""
    if not dataset.planned_rows:
        return verdict
    rows = count(dataset.planned_rows, "row")
    finding = f"{verdict.finding} This counts {rows} from a plan, and holds once that data exists."
    return Verdict(status=verdict.status, finding=finding, remedy=verdict.remedy)


def _target(parameter: Parameter) -> Verdict:
    target = parameter.target
    if target is None:
        return Verdict(status="not-met", finding=NO_TARGET.finding, remedy=NO_TARGET.remedy)
    if target.source is None or not target.rationale:
        lacking = [key for key in ("source", "rationale") if not getattr(target, key)]
        remedy = f"Add {listing(f'`{key}`' for key in lacking)} to the target."
        return Verdict(status="not-met", finding=f"The target states no {listing(lacking, joint='or')}.", remedy=remedy)
    finding = f"The target is {distribution(target, parameter.unit)}, from {SOURCES[target.source]}, with a rationale."
    return Verdict(status="met", finding=finding) if parameter.confirmed else UNCONFIRMED


def _exclusions(project: Project) -> Verdict:
    bare = [str(at) for at, exclusion in enumerate(project.exclusions, 1) if not exclusion.rationale]
    if bare:
        return Verdict(
            status="not-met",
            finding=f"No rationale is stated for exclusion {listing(bare)}.",
            remedy="Add `rationale`.",
        )
    return Verdict(status="met", finding=f"Each exclusion states its rationale ({len(project.exclusions)} in all).")


def _origin(origin: str) -> Verdict:
    if origin:
        return Verdict(status="met", finding=f"The stated origin is: {origin.removesuffix('.')}.")
    return Verdict(status="not-met", finding="No origin is stated.", remedy="Add `origin` to the data set.")


def _share(part: int, rows: int, limit: float, what: str, remedy: str) -> Verdict:
    within = part <= exact(limit) * rows
    finding = (
        f"{what}: {part:,} of {count(rows, 'row')} ({percent(part / rows, limit, decimals=2)}), "
        f"{'within' if within else 'above'} the limit of {percent(limit, limit)}."
    )
    return (
        Verdict(status="met", finding=finding) if within else Verdict(status="not-met", finding=finding, remedy=remedy)
    )


def _missing(result: ParameterResult, dataset: DatasetResult, limit: float) -> Verdict:
    if result.missing is None:
        return Verdict(status="inconclusive", finding=unsupplied("missing values"), remedy=SUPPLY_ROWS)
    if not dataset.rows:
        return _NO_ROWS
    return _share(result.missing, dataset.rows, limit, "Missing", "Find out why values are missing, and fill them in.")


def _outside(project: Project, dataset: DatasetResult) -> Verdict:
    if dataset.outside is None:
        return Verdict(status="inconclusive", finding=unsupplied("rows outside the ODD"), remedy=SUPPLY_ROWS)
    if not dataset.rows:
        return _NO_ROWS
    remedy = "Reassess the ODD, check the units, or remove those rows."
    verdict = _share(dataset.outside, dataset.rows, project.criteria.max_outside, "Outside the ODD", remedy)
    if verdict.status == "met" and not all(parameter.confirmed for parameter in project.odd.values()):
        return UNCONFIRMED
    causes = sorted(_causes(dataset), key=lambda cause: -cause[0])
    named = f" Causes: {listing((f'{text} ({rows:,})' for rows, text in causes), 4)}." if causes else ""
    return Verdict(status=verdict.status, finding=verdict.finding + named, remedy=verdict.remedy)


def _causes(dataset: DatasetResult) -> Iterator[tuple[int, str]]:
    for name, result in dataset.parameters.items():
        yield from (
            (rows, f"{name} too {side}") for rows, side in ((result.below, "low"), (result.above, "high")) if rows
        )
        yield from ((rows, f"unknown {name} '{text}'") for text, rows in result.unknown.items())
    yield from ((rows, f"exclusion {at}") for at, rows in enumerate(dataset.in_exclusion or (), 1) if rows)
