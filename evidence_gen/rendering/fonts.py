"""The PDF's font files, by the URLs that its style sheet gives them."""

from pathlib import Path

import matplotlib

from evidence_gen.rendering.environment import TEMPLATES

FONT_FILES = {
    "font:regular": TEMPLATES / "fonts/SourceSans3-Regular.ttf",
    "font:semibold": TEMPLATES / "fonts/SourceSans3-Semibold.ttf",
    "font:symbols": Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf",
}
