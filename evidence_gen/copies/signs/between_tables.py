"""What the comparison of two tables shows, and why finding nothing may show nothing (method, "Independence")."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evidence_gen import limits
from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.wording import count, listing, measure
from evidence_gen.copies import FEWEST_ROWS, FEWEST_SIGNATURES, CopiedFlight, FlightCopies, Overlap
from evidence_gen.copies.signs.repeats import copied_images
from evidence_gen.copies.signs.values import Copies, find_copies, noise_correlation, visible_share
from evidence_gen.data.records import FileRecord
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import Measured

_PROGRAMME = (
    "If these are separate flights or runs that follow one programme, and the model cannot profit from that, "
    "record a deviation. Otherwise keep each programme in one set."
)


def copied_flights(found: FlightCopies | None, sets: Sequence[str], fewest: int) -> Iterator[Copies]:
    """The plainest first. `fewest` is the number of groups in the smaller table."""
    pairs = found.pairs if found else ()
    share = max(len({each.name for each in pairs}), len({each.match for each in pairs})) / max(fewest, 1)
    # Suspects beyond those that were read again are taken to be like them.
    lookalikes = any(each.same_elsewhere is False for each in pairs)
    certain = [each for each in pairs if each.same_elsewhere or (each.sign != "near" and not lookalikes)]
    alike = [each for each in pairs if each.sign != "near" and not each.same_elsewhere and lookalikes]
    near = [each for each in pairs if each.sign == "near" and not each.same_elsewhere]

    def named(copies: Sequence[CopiedFlight]) -> str:
        examples = listing((f"{each.name} with {each.match}" for each in copies), 11)
        return f"{count(len(copies), 'pair')} ({sets[0]} with {sets[1]}: {examples})"

    if certain:
        yield Copies(f"the same groups under different ids, wholly or in part: {named(certain)}", share, True)
    if alike:
        text = "groups that run through the same values of the ODD's parameters, but differ in their other columns"
        yield Copies(f"{text}: {named(alike)}", share, remedy=_PROGRAMME)
    if near:
        text = "groups that seem to be altered copies, as they agree more closely than chance explains"
        yield Copies(f"{text}: {named(near)}", share)


def flight_sensitivity(found: FlightCopies, name: str) -> str:
    """What finding no copied flight shows."""
    if found.sought:
        return f"Slightly altered copies of whole groups were sought for {count(found.sought, 'group')} of {name}."
    return (
        f"Altered copies of whole groups could not be sought: that takes {FEWEST_SIGNATURES} groups that move and "
        f"have {FEWEST_ROWS} rows, and at most {limits.FLIGHTS:,} in a set."
    )


@dataclass(frozen=True)
class TablePair:
    """Two tables that both have a tally."""

    domain: Domain
    overlap: Overlap
    one: Measured
    other: Measured

    @property
    def by_ids(self) -> bool:
        return self.overlap.identity == "id"

    @property
    def visible(self) -> float | None:
        """The least share of the smaller table that its values would show to be a copy."""
        return visible_share(self.overlap.values) if self.overlap.values else None

    @property
    def identity_used(self) -> str:
        overlap = self.overlap
        rows = f"{'id' if self.by_ids else 'ODD values'} ({listing(overlap.rows.columns)})"
        groups = f", and groups by {listing(overlap.groups.columns)}" if overlap.groups else ""
        keys = listing(each.columns[0] for each in overlap.disjoint)
        return f"Rows were compared by {rows}{groups}." + (f" So were the values of {keys}." if keys else "")

    def shared_keys(self) -> str:
        """Such as "3 values of airport". Empty if every disjoint key is."""
        shared = (each for each in self.overlap.disjoint if each.count)
        return listing(f"{count(each.count, 'value')} of {each.columns[0]}" for each in shared)

    def shared_identities(self) -> str:
        """Such as "3 rows and 1 group". Empty if no id and no group is shared."""
        rows, groups = self.overlap.rows, self.overlap.groups
        if not ((self.by_ids and rows.count) or (groups and groups.count)):
            return ""
        return listing([count(rows.count, "row"), *([count(groups.count, "group")] if groups else [])])

    def copies(self) -> list[Copies]:
        """Each sign of copied values or images, the plainest first."""
        assert self.one.tally and self.other.tally
        images = copied_images(self.overlap.images, min(self.one.tally.rows, self.other.tally.rows))
        found = find_copies(self.overlap.values) if self.overlap.values else []
        sets = (self.overlap.checked[0], self.overlap.others[0])
        flights = list(copied_flights(self.overlap.flights, sets, min(self.one.groups or 0, self.other.groups or 0)))
        if any(each.remedy for each in flights):  # flights that follow one programme explain the equal rows
            found = [replace(each, certain=False) for each in found]
        if found and (rows := self.overlap.equal_rows):
            found[0] = replace(found[0], description=f"{found[0].description} (such as {rows[0].identity})")
        return sorted([*flights, *images, *(found or self._shared_noise())], key=lambda each: not each.certain)

    def _shared_noise(self) -> Iterator[Copies]:
        for key, subject in self.domain.subjects.items():
            one, other = (table.tally and table.tally.parameters.get(key) for table in (self.one, self.other))
            if one and other and (r := noise_correlation(subject.axis, one.atoms, other.atoms)):
                noise = f"the same random ups and downs in {key} (r = {measure(r, [1], 2)})"
                yield Copies(f"{noise}, more than chance explains", r)

    def common_files(self) -> list[tuple[FileRecord, FileRecord]]:
        """Those that both tables read, whatever their filters keep of them."""
        known = {file.table: file for file in self.other.files if file.rows}
        return [(file, known[file.table]) for file in self.one.files if file.table in known]

    def same_file(self) -> Verdict | None:
        """Two filters share rows for certain if they keep more between them than the file has."""
        for file, twin in self.common_files():
            alias = "" if twin.path == file.path else f", once as {twin.path}"
            finding = f"{file.path} is read on both sides{alias}."
            if file.part == twin.part and file.filtered < file.rows:
                return inconclusive(finding, "Give each side its own data.")
            if (both := min(file.kept - twin.filtered, twin.kept - file.filtered)) > 0:
                finding += f" At least {count(both, 'row')} of it pass `where` on both."
                return inconclusive(finding, "Give the two sides conditions that exclude each other.")
        return None

    def hidden_match(self) -> Verdict | None:
        """Why a shared row or group would not have been found."""
        groups, used = self.overlap.groups, self.identity_used
        for key in filter(None, (self.overlap.rows, groups, *self.overlap.disjoint)):
            columns = " or ".join(key.columns)
            if key.unidentified:
                finding = f"No match was found, but {columns} is empty in {count(key.unidentified, 'row')}. {used}"
                return inconclusive(finding, f"Fill in every row's {listing(key.columns)}.")
            if key.unlike:
                finding = f"No match was found, but the spelling could hide one: {key.unlike}. {used}"
                return inconclusive(finding, f"Write {listing(key.columns)} alike in every file.")
        if self.overlap.ids_unused:
            finding = f"No copy was found, but the ids were not compared, since the sets state them differently. {used}"
            return inconclusive(finding, "Name an `id` that all sets number alike.")
        if not (self.by_ids or groups) and self.visible is None:
            finding = f"The values recur so often that a copy could not be told from chance. {used}"
            return inconclusive(finding, "Name the `id` or `group` columns on both sides, as in `id: frame`.")
        return None
