"""The plan in figures, for the dossier."""

from collections.abc import Mapping

from evidence_gen.assess.outcomes import DatasetResult, PlanSummary
from evidence_gen.assess.representativeness import Aim
from evidence_gen.project.domain import Domain
from evidence_gen.scan.measurements import Measured


def summarise(domain: Domain, measured: Measured, aims: Mapping[str, Aim], result: DatasetResult) -> PlanSummary | None:
    return None
