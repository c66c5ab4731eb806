"""What kind of data a set holds."""

from collections import Counter

from evidence_gen.project.model import DataKind, Dataset
from evidence_gen.scan.measurements import Measured


def rows_by_kind(dataset: Dataset, measured: Measured) -> dict[DataKind | None, int]:
    """None stands for the rows whose kind is not stated, and a plan's. Imported results have no rows."""
    rows: Counter[DataKind | None] = Counter()
    for file in measured.files if measured.tally else ():
        rows[None if file.planned else file.kind or dataset.kind] += file.kept
    return {kind: amount for kind, amount in rows.most_common() if amount}
