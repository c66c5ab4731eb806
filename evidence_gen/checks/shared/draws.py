"""What a data set or reference says its independent draws are, held against its rows (method, "Draws")."""

from dataclasses import dataclass, replace

from evidence_gen.checks.shared.order import highest_correlation, order_doubt
from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import RECORDING_WORDS, count, is_placeholder, name_subject
from evidence_gen.copies.signs.repeats import repeat_doubt
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Table
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.scan.measurements import Measured
from evidence_gen.stats.bounds import Sample

_REPEATED_IDS = 0.01  # if more of the rows than this repeat an id, the rows are not separate draws
_UNSTATED = inconclusive(
    "Nothing says which rows belong to one flight or run, and such rows are not independent.",
    "The flight or run of each row would settle this. Add `group: COLUMN` with the column that names it. "
    "If each row stands alone, add `independent: REASON` instead.",
)
_UNSTATED_IMPORT = inconclusive(
    "Nothing says that the rows behind the imported results are independent of each other.",
    "If they are, add `independent: REASON` to the data set. Otherwise supply the rows, with their `group`.",
)


@dataclass(frozen=True)
class Draws:
    effective: float  # Kish's number where they are groups
    rows: int = 0  # inside the ODD
    groups: int | None = None  # None where each row is one
    noun: str = "row"
    correlation: float | None = None  # between neighbours of different draws, the highest of any parameter
    doubt: Verdict | None = None  # why no check that rests on these draws can be met
    refuted: bool = False  # the doubt is so grave that a failure may be chance too

    def sample(self, counts: Floats, tally: ParameterTally | None = None) -> Sample:
        """One subject's rows per bin, with the way that they scatter."""
        rows = max(float(counts.sum()), 1.0)
        if self.groups is None or tally is None or self.groups >= self.rows or not counts.any():
            return Sample(counts, rows)
        if (scatter := tally.scatter) is None:  # a constant; in an earlier format, each group is taken to fill one bin
            return Sample(counts, rows if len(counts) == 1 else max(min(self.effective, rows), 1.0))
        table = scatter.table[scatter.table.any(axis=1)]
        draws = max(min(self.effective, scatter.draws or rows), 1.0)
        return Sample(counts, draws, table, scatter.draws_per_bin.astype(float))


def find_draws(domain: Domain, table: Table, measured: Measured) -> Draws:
    stated = bool(table.group) or not is_placeholder(table.independent)
    tally = measured.tally
    if tally is None:
        sizes = [int(each.sum()) for each in (measured.counts or {}).values()]
        sizes += [each.rows or 0 for each in (measured.reported or {}).values()]
        return Draws(max(sizes, default=0), doubt=None if stated else _UNSTATED_IMPORT)
    inside = tally.rows - tally.outside
    # A row with no value at all is no draw.
    effective = float(min(inside, max((int(each.atoms.sum()) for each in tally.parameters.values()), default=inside)))
    if measured.groups:
        effective = min(effective, inside**2 / measured.group_squares if measured.group_squares else measured.groups)
    effective = min(effective, measured.distinct_ids or effective)
    draws = Draws(effective, inside, measured.groups, draw_noun(table), highest_correlation(domain, tally))
    if refutation := _refutation(domain, table, measured):
        return replace(draws, doubt=refutation, refuted=True)
    return draws if stated else replace(draws, doubt=_UNSTATED)


def draw_noun(table: Table) -> str:
    if not table.group:
        return "row"
    subject = name_subject(table.group[0]) if len(table.group) == 1 else ""
    return subject if subject in (*RECORDING_WORDS, "run", "file") else "group"


def repeated_ids(measured: Measured) -> int:
    return measured.tally.rows - measured.distinct_ids if measured.tally and measured.distinct_ids else 0


def _refutation(domain: Domain, table: Table, measured: Measured) -> Verdict | None:
    assert measured.tally
    if doubt := order_doubt(domain, table, measured):
        return doubt
    rows, repeated = measured.tally.rows, repeated_ids(measured)
    if not table.group and repeated > _REPEATED_IDS * rows:
        finding = f"The rows are not independent: the id repeats in {count(repeated, 'row')} of {rows:,}."
        return inconclusive(finding, "Remove the copies, or name an `id` that tells the data points apart.")
    return repeat_doubt(domain, measured)
