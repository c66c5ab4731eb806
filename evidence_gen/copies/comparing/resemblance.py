"""Whether rows that are stated to be independent still say which flight they come from (method, "Draws")."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import BATCH_WORDS, FLIGHT_WORDS, NUMBERING_WORDS
from evidence_gen.copies import Resemblance
from evidence_gen.copies.identity import combine
from evidence_gen.copies.keys import label_words
from evidence_gen.data.blocks import Reader, blocks_of
from evidence_gen.errors import DataError
from evidence_gen.scan.file_scan import ScanContext, ScanJob, open_values
from evidence_gen.values.source import ValueSource

_FIRST_ROWS = 4096
_MOST_READ = 2**18  # rows, in search of those that `where` keeps
_FEW = 20  # so few runs or missions may differ by design, and are not tested
_ENDINGS = ("", *(gap + word for word in NUMBERING_WORDS for gap in ("", "_", " ", "-")))


@np.errstate(all="ignore")
def find_resemblances(job: ScanJob, context: ScanContext) -> tuple[Resemblance, ...]:
    """Reads the file's header, and its first rows if a column is named like a flight, such as `sortie_id`."""
    taken = {job.source.column(name).casefold() for name in job.project.odd}
    words = {word + end: word for word in FLIGHT_WORDS for end in _ENDINGS}  # the readers ignore case
    names = [name for name in words if name not in taken]
    without_images = replace(job, table=job.table.model_copy(update={"images": None}), rules=(), features=False)
    rows = {}
    # A column such as `unit` may stand twice or be unreadable, and must not hide a column `flight`.
    for sought in (names, [name for name in names if words[name] not in BATCH_WORDS]):
        with suppress(DataError), open_values(without_images, context, sought) as (table, source):
            columns = [name for name in sought if name in table.found]
            rows = _first_rows(table, source, columns) if columns else {}
            break
    if not rows:
        return ()
    found = (
        _resemblance(column, name, rows["flight", column], rows["value", name])
        for column in columns
        if words[column] not in BATCH_WORDS or len(np.unique(rows["flight", column])) > _FEW
        for name in job.parameters
    )
    return tuple(filter(None, found))


def _first_rows(table: Reader, source: ValueSource, columns: Sequence[str]) -> dict[tuple[str, str], Floats]:
    """Each parameter's values, and a number for each flight. NaN stands for an empty cell."""
    pieces: dict[tuple[str, str], list[Floats]] = {}
    read = kept = 0
    for block in blocks_of(table):
        values = source.read(block)
        places = np.arange(block.rows) if values.kept is None else values.kept
        places = places[places < _MOST_READ - read][: _FIRST_ROWS - kept]
        for name, each in values.parameters.items():
            pieces.setdefault(("value", name), []).append(each.numbers[: len(places)])
        for name in columns:
            labels = label_words(block.labels[name])
            numbers = (combine([labels.words])[0] >> np.uint64(11)).astype(float)
            numbers[False if labels.blank is None else labels.blank] = np.nan
            pieces.setdefault(("flight", name), []).append(numbers[places])
        read, kept = read + block.rows, kept + len(places)
        if kept == _FIRST_ROWS or read >= _MOST_READ:
            break
    return {key: np.concatenate(each) for key, each in pieces.items()}


def _resemblance(column: str, parameter: str, flights: Floats, values: Floats) -> Resemblance | None:
    """The correlation of ranks, over all pairs of rows of one flight."""
    present = np.isfinite(flights) & np.isfinite(values)
    _, flight, sizes = np.unique(flights[present], return_inverse=True, return_counts=True)
    _, value, times = np.unique(values[present], return_inverse=True, return_counts=True)
    pairs = int((sizes * (sizes - 1)).sum()) // 2
    if not pairs or len(times) < 2:
        return None
    ranks = (np.cumsum(times) - times / 2)[value]
    scores = (ranks - ranks.mean()) / ranks.std()
    products = float((np.bincount(flight, scores) ** 2).sum() - (scores**2).sum()) / 2
    correlation, farthest = min(products / pairs, 1.0), float(np.abs(scores).max())
    return Resemblance(column, parameter, pairs, round(correlation, 4), round(farthest, 4))
