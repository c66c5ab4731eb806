"""The program that runs WeasyPrint, and what passes between it and a build.

It has a process of its own because WeasyPrint reports faults only to a global logger, and fontTools dates embedded
fonts only by an environment variable. Neither may change under the caller or another thread's build.
"""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

NO_PANGO = 3  # exit status
READY = b"R"  # what the program writes once it has loaded WeasyPrint

Log = list[tuple[int, str]]
"""The level and the text of each of WeasyPrint's messages."""


@dataclass(frozen=True)
class Job:
    page: str
    attachments: Mapping[str, tuple[str, bytes]]  # a description and the content, by file name
    date: datetime.datetime
    fonts: Mapping[str, Path]  # by URL
    link_style: Mapping[str, str]  # SVG attributes that make text look like a link's
