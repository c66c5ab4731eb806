"""What the user may change of the dossier's appearance: accent colour, logo and template overrides."""

import colorsys
import io
from dataclasses import dataclass
from pathlib import Path

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.model import Project
from evidence_gen.rendering.environment import TEMPLATES
from evidence_gen.rendering.escaping import data_url

_LEAST_CONTRAST = 5.5  # against white, so that it also reads on the pale washes


@dataclass(frozen=True)
class Theme:
    logo: str = ""  # a data URL
    templates: Path | None = None

    @classmethod
    def of(cls, project: Project | None) -> "Theme":
        """Raises `ProjectError` for a logo or a folder of templates that cannot be used."""
        if project is None:
            return cls()
        logo, templates = project.document.logo, project.document.templates
        if templates and not (project.folder / templates).is_dir():
            raise ProjectError(
                Problem("is not a folder", "`document.templates` is relative to the project file.", templates)
            )
        if templates:
            _check_names(project.folder / templates, templates)
        return cls(
            _logo(project.folder / logo, logo) if logo else "", project.folder / templates if templates else None
        )


def template_files(folder: Path) -> dict[str, Path]:
    found = (path for path in folder.rglob("*") if path.suffix in (".html", ".css") and path.is_file())
    return dict(sorted((path.relative_to(folder).as_posix(), path) for path in found))


def _check_names(folder: Path, typed: str) -> None:
    """A file that replaces no template, and that no other names, would silently do nothing."""
    own, built_in = template_files(folder), template_files(TEMPLATES)
    texts = b"".join(map(Path.read_bytes, own.values()))
    for name in own:
        if name not in built_in and name.encode() not in texts:
            raise ProjectError(Problem("replaces no template", suggest(name, built_in), f"{typed}/{name}"))


def _logo(path: Path, name: str) -> str:
    from xml.etree import ElementTree

    from PIL import Image, UnidentifiedImageError

    try:
        if path.stat().st_size > limits.LOGO_BYTES:
            raise ValueError(f"it is larger than {limits.LOGO_BYTES:,} bytes")
        content = path.read_bytes()
        if path.suffix.lower() == ".svg":
            ElementTree.fromstring(content)
            return data_url("image/svg+xml", content)
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            drawn = io.BytesIO()
            image.thumbnail((1200, 400))  # its print size at 600 dpi
            image.convert("RGBA").save(drawn, "PNG")  # PDF/A takes no CMYK here
            return data_url("image/png", drawn.getvalue())
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = (
            "it is no PNG or JPEG" if isinstance(error, UnidentifiedImageError) else getattr(error, "strerror", None)
        )
        remedy = "Name a PNG, JPEG or SVG file, relative to the project file."
        raise ProjectError(Problem(f"cannot be used as the logo: {reason or error}", remedy, name)) from None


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
