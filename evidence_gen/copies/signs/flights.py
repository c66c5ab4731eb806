"""What flights that copy each other show, in words (method, "Copies of flights")."""

from collections.abc import Iterator, Sequence

from evidence_gen import limits
from evidence_gen.common.wording import count, listing
from evidence_gen.copies import FEWEST_ROWS, FEWEST_SIGNATURES, CopiedFlight, FlightCopies
from evidence_gen.copies.signs.values import Copies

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


def joined_flights(pairs: Sequence[CopiedFlight]) -> str:
    examples = listing((f"{each.name} with {each.match}" for each in pairs), 4)
    return f"Groups that copy each other count as one: {examples}. leaks.csv lists them."
