"""What the search for copies among images shows (docs/images.md, "Copies")."""

from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.common.wording import count
from evidence_gen.copies.signs.values import Copies
from evidence_gen.images import DISGUISED, ImageCopies

_MATERIAL = 0.01  # of the images


def copied_images(found: ImageCopies | None, smaller: int) -> list[Copies]:
    """Between two tables, of which the smaller has so many rows."""
    if found is None or not found.examples:
        return []
    if not found.count:
        text = f"{count(found.undecided, 'pair')} of images too alike to tell from copies"
        return [Copies(f"{text}{_example(found)}", found.undecided / smaller)]
    if found.identical == found.count:
        text = f"{count(found.count, 'image')} in common, byte for byte"
    else:
        text = f"{count(found.count, 'pair')} of images close enough to be copies"
    return [Copies(text + _example(found), (found.count + found.undecided) / smaller, found.certain)]


def image_sensitivity(*searches: ImageCopies) -> str:
    """What finding no copy shows."""
    if all(each.limit >= DISGUISED for each in searches):
        return "No copy of an image was found."
    return "No copy of an image was found. A set's own images are so alike that a brightened or cropped one could hide."


def repeated_images(found: ImageCopies | None) -> str:
    """Within one table. Empty if there are none."""
    if found is None or not found.count:
        return ""
    rows = f"{count(found.count, 'row')} of {found.images:,}"
    return f"The image of another draw seems to recur in {rows}{_example(found)}."


def repeated_images_doubt(found: ImageCopies | None) -> Verdict | None:
    if found is None or not found.count or found.count < _MATERIAL * found.images:
        return None
    return inconclusive(
        repeated_images(found), "Remove the copies, or name the `group` that holds an image and its copies."
    )


def _example(found: ImageCopies) -> str:
    pair = found.examples[0]
    return f" (such as {pair.image.name} and {pair.match.name})"
