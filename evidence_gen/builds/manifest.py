"""`SHA256SUMS`: which files of a build folder are ours, and their hashes."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from evidence_gen.errors import DataError, Problem

MANIFEST = "SHA256SUMS"
OUTPUTS = frozenset(
    {
        "results.json",
        "dossier.pdf",
        "dossier.html",
        "traceability.csv",
        "traceability.xlsx",
        "traceability.reqif",
        "junit.xml",
        "gaps.csv",
        "uncovered-cells.csv",
        "files.csv",
    }
)


def manifest(files: Mapping[str, bytes]) -> bytes:
    """In the form that `sha256sum -c` reads."""
    return "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)).encode()


def read_manifest(content: bytes) -> tuple[dict[str, str], list[int]]:
    """The hash of each output that is listed, and the numbers of the lines that list none."""
    hashes, others = {}, []
    for number, line in enumerate(content.decode(errors="replace").removesuffix("\n").split("\n"), 1):
        entry = re.fullmatch(r"([0-9a-f]{64})  (\S+)\r?", line)
        if entry and entry[2] in OUTPUTS:
            hashes[entry[2]] = entry[1]
        else:
            others.append(number)
    return hashes, others


def refuse_altered(path: Path, content: bytes) -> None:
    """Results that were edited within their build folder must not pass into a new one, with new hashes."""
    digest = hashlib.sha256(content).hexdigest()
    with suppress(OSError):
        if read_manifest(path.with_name(MANIFEST).read_bytes())[0].get(path.name, digest) != digest:
            raise DataError(
                Problem(f"does not match its hash in {MANIFEST}", "Restore it, or build it again.", str(path))
            )
