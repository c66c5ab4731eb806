"""What repeated rows and images show (method, "Draws"; docs/images.md, "Copies")."""

from collections.abc import Sequence

from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.wording import count, listing
from evidence_gen.copies import Leak, Repeats
from evidence_gen.copies.signs.values import UNROUNDED, Copies, exceeds
from evidence_gen.images import DISGUISED, ImageCopies
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import Measured

_SLACK = 3  # times the repeats that chance explains are still allowed
_MATERIAL = 0.01  # repeats in a smaller share of the draws or images are harmless
# Rounded values tie by chance, so they count as copies only if a fifth of the draws repeat, or each repeats 5 times.
_GROSS, _OFTEN = 0.2, 5
_SHORT_GROUP = 8  # draws
_REMOVE = "Remove the copies, or name the `group` that holds a row and its copies."


def repeat_doubt(domain: Domain, measured: Measured) -> Verdict | None:
    """Why the rows of a data set or reference may count some data more than once. None if nothing shows that."""
    repeats, images = measured.repeats, measured.image_repeats
    if repeats is None or not _has_repeats(repeats, measured.groups):
        is_material = images and images.count >= max(_MATERIAL * images.images, 1)
        return _equal_files(measured) or (inconclusive(repeated_images(images), _REMOVE) if is_material else None)
    unit = "row" if measured.groups is None else "group's row"
    finding = (
        f"{count(repeats.draws - repeats.values, 'row')} only repeat the values of another {unit}, which is more than "
        f"chance explains: there are {count(repeats.values, 'distinct row')}.{named(measured.repeated_rows)}"
    )
    remedy = _REMOVE
    if any(axis.ordered and not axis.grid for axis in domain.axes.values()):
        remedy += " If a parameter only takes a few levels, list them as its `categories`."
    return inconclusive(finding, remedy)


def named(leaks: Sequence[Leak]) -> str:
    """A sentence with a space before it, or nothing."""
    examples = listing(f"“{each.identity}”" for each in leaks[:3])
    return f" Among them {'is' if len(leaks) == 1 else 'are'} {examples}." if leaks else ""


def _equal_files(measured: Measured) -> Verdict | None:
    """One file saved under two key=value folders repeats its rows. With a `group`, both may be one draw."""
    first_with: dict[str, str] = {}
    if measured.groups is not None:
        return None
    for file in measured.files:
        if file.rows and "=" in file.path and (first := first_with.setdefault(file.content, file.path)) != file.path:
            finding = f"The {count(file.rows, 'row')} of {file.path} only repeat those of {first}."
            return inconclusive(finding, _REMOVE)
    return None


def _has_repeats(repeats: Repeats, groups: int | None) -> bool:
    surplus = repeats.surplus
    if surplus < _MATERIAL * repeats.draws:
        return False
    if exceeds(surplus, UNROUNDED * repeats.expected):
        return True
    long_groups = groups is not None and repeats.draws > _SHORT_GROUP * groups  # they tie where they level off
    crowded = repeats.expected > repeats.values / 8  # the extrapolation holds while most values are free
    gross = surplus >= _GROSS * repeats.draws or surplus >= _OFTEN * repeats.recurring
    return gross and not (long_groups or crowded) and exceeds(surplus, _SLACK * repeats.expected)


def copied_images(found: ImageCopies | None, smaller: int) -> list[Copies]:
    """The images that two tables share. `smaller` is the number of rows in the smaller table."""
    if found is None or not found.examples:
        return []
    if not found.count:
        text = f"{count(found.undecided, 'pair')} of images too alike to tell from copies"
        return [Copies(f"{text}{_example(found)}", found.undecided / smaller)]
    if found.identical == found.count:
        text = f"{count(found.count, 'image')} in common, byte for byte"
    else:
        text = f"{count(found.count, 'pair')} of images close enough to be copies"
    # Where a table's own groups come as close, as frames of a fixed camera do, only equal bytes are proof.
    certain = bool(found.identical or (found.beyond_chance and not found.near_repeats))
    return [Copies(text + _example(found), (found.count + found.undecided) / smaller, certain)]


def image_sensitivity(*searches: ImageCopies) -> str:
    """What finding no copy shows."""
    if all(each.limit >= DISGUISED for each in searches):
        return "No copy of an image was found."
    return "No copy of an image was found. A set's own images are so alike that a brightened or cropped one could hide."


def repeated_images(found: ImageCopies | None) -> str:
    """A sentence on the images that recur within one table. Empty if none does."""
    if found is None or not found.count:
        return ""
    rows = f"{count(found.count, 'row')} of {found.images:,}"
    return f"The image of another draw seems to recur in {rows}{_example(found)}."


def _example(found: ImageCopies) -> str:
    pair = found.examples[0]
    return f" (such as {pair.image.name} and {pair.match.name})"
