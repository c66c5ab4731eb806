"""The dossier's colours, and what the user may change of its appearance: accent, logo and templates."""

import base64
import colorsys
import hashlib
import io
from pathlib import Path
from xml.etree import ElementTree

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.model import Project
from evidence_gen.rendering.environment import TEMPLATES

INK, GREY, RULE, WASH, RED = "#1b1f24", "#555e68", "#b9c0c8", "#eef0f3", "#b3261e"
_LEAST_CONTRAST = 5.5  # against white, so that it also reads on the pale washes


class Theme:
    """Raises `ProjectError` for a logo or a folder of templates that cannot be used."""

    def __init__(self, project: Project | None) -> None:
        self.logo = ""  # a data URL
        self.templates: Path | None = None
        self.overrides: dict[str, str] = {}  # the SHA-256 of each of the user's templates
        if project and (typed := project.document.templates):
            self.templates = project.folder / typed
            self.overrides = _overrides(self.templates, typed)
        if project and (typed := project.document.logo):
            self.logo = _logo(project.folder / typed, typed)


def _template_files(folder: Path) -> dict[str, Path]:
    found = (path for path in folder.rglob("*") if path.suffix in (".html", ".css") and path.is_file())
    return dict(sorted((path.relative_to(folder).as_posix(), path) for path in found))


def _overrides(folder: Path, typed: str) -> dict[str, str]:
    """A file that replaces no template, and that no other names, is refused, since it would silently do nothing."""
    if not folder.is_dir():
        raise ProjectError(Problem("is not a folder", "`document.templates` is relative to the project file.", typed))
    own = {name: path.read_bytes() for name, path in _template_files(folder).items()}
    built_in, texts = _template_files(TEMPLATES), b"".join(own.values())
    for name in own:
        if name not in built_in and name.encode() not in texts:
            raise ProjectError(Problem("replaces no template", suggest(name, built_in), f"{typed}/{name}"))
    return {name: hashlib.sha256(content).hexdigest() for name, content in own.items()}


def _logo(path: Path, name: str) -> str:
    try:
        if path.stat().st_size > limits.LOGO_BYTES:
            raise ValueError(f"it is larger than {limits.LOGO_BYTES:,} bytes")
        return picture_url(name, path.read_bytes(), (1200, 400))  # its print size at 600 dpi
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        remedy = "Name a PNG, JPEG or SVG file, relative to the project file."
        raise ProjectError(Problem(f"cannot be used as the logo: {reason}", remedy, name)) from None


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour at 1."""
    return "#" + bytes(round(255 * (1 - strength * (1 - part / 255))) for part in bytes.fromhex(colour[1:])).hex()


def readable_accent(colour: str) -> str:
    """The colour, darkened as far as text in it needs."""
    parts = tuple(part / 255 for part in bytes.fromhex(colour[1:]))
    hue, lightness, saturation = colorsys.rgb_to_hls(*parts)
    while 1.05 / (_luminance(parts) + 0.05) < _LEAST_CONTRAST:
        lightness -= 0.01
        parts = colorsys.hls_to_rgb(hue, lightness, saturation)
    return "#" + bytes(round(part * 255) for part in parts).hex()


def _luminance(parts: tuple[float, ...]) -> float:
    """As WCAG 2 defines it."""
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_url(name: str, content: bytes, most_pixels: tuple[int, int]) -> str:
    """Raises `ValueError` with the reason, unless the file is a PNG, JPEG or SVG."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        if name.lower().endswith(".svg"):
            ElementTree.fromstring(content)
            return data_url("image/svg+xml", content)
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            upright, drawn = ImageOps.exif_transpose(image), io.BytesIO()
            if upright.mode == "I;16":  # `convert` would show all above 255 as white
                upright = upright.point(lambda level: level / 256).convert("L")
            upright.thumbnail(most_pixels)
            kind, mode = ("png", "RGBA") if image.format == "PNG" else ("jpeg", "RGB")  # PDF/A takes no CMYK here
            upright.convert(mode).save(drawn, kind, quality=92)
            return data_url(f"image/{kind}", drawn.getvalue())
    except UnidentifiedImageError:
        raise ValueError("it is no PNG or JPEG") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(str(error)) from None
