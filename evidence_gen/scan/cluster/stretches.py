"""One large file on several workers. Each reads and hashes all of it, and parses and counts one stretch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from evidence_gen.copies.row_sample import PackedSample, Sampler
from evidence_gen.data.base import Blanks, Stretch
from evidence_gen.scan.file_scan import FileFacts, FileScan, Job
from evidence_gen.scan.tally import Tally

_LEAST_BYTES = 64 * 2**20  # in a stretch
_MOST_STRETCHES = 8  # reading and hashing is about a tenth of the work, and is not shared


def divide(job: Job, bytes_per_worker: float) -> list[Job]:
    """A job for each stretch, or none if the file is better scanned whole.

    Held values, images and features depend on the rows before them, or on their number.
    """
    source = job.source
    count = min(round(source.size / max(bytes_per_worker, 1)), source.size // _LEAST_BYTES, _MOST_STRETCHES)
    if count < 2 or source.csv.hold or job.table.images or job.features:
        return []
    return [replace(job, source=replace(source, stretch=Stretch(at, count))) for at in range(count)]


def join(scans: Sequence[FileScan]) -> FileScan | None:
    """What a scan of the whole file gives. None if the stretches were not read alike, as with two decimal marks."""
    read = [scan.stretch for scan in scans if scan.stretch]
    readings = {(scan.facts.record.sha256, scan.facts.record.reading) for scan in scans}
    if len(readings) > 1 or any(one.stop != following.start for one, following in pairwise(read)):
        return None
    facts = _join_facts([scan.facts for scan in scans], reduce(Blanks.then, (each.blanks for each in read)))
    samples = tuple(map(_join_samples, zip(*(scan.samples for scan in scans), strict=True)))
    return FileScan(facts, reduce(Tally.merge, (scan.tally for scan in scans)), samples)


def _join_facts(facts: Sequence[FileFacts], blanks: Blanks) -> FileFacts:
    records = [each.record for each in facts]
    record = replace(
        next((each for each in records if each.filtered), records[0]),  # its `part` names the filter
        rows=sum(each.rows for each in records),
        filtered=sum(each.filtered for each in records),
        blank_rows=blanks.between,
    )
    forms = {name: dict(sum((Counter(each.forms[name]) for each in facts), Counter[str]())) for name in facts[0].forms}
    unidentified = tuple(map(sum, zip(*(each.blanks for each in facts), strict=True)))
    return replace(facts[0], record=record, blanks=unidentified, forms=forms)


def _join_samples(samples: Sequence[PackedSample]) -> PackedSample:
    sampler = Sampler()
    for sample in samples:
        sampler.add(sample.unpacked())
    return sampler.merged().packed()
