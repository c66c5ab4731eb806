"""`SHA256SUMS`: which files of a build folder are ours, and their hashes."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from evidence_gen.errors import DataError, Problem
from evidence_gen.trace.records import file_hash
from evidence_gen.trace.storage import RESULTS_FILE, read_bytes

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


def verify_files(folder: Path) -> list[str]:
    if not any((folder / name).exists() for name in (MANIFEST, RESULTS_FILE)):
        raise DataError(
            Problem("is not a build folder", "Name the folder that `assess` or `build` wrote.", str(folder))
        )
    if not (folder / MANIFEST).exists():
        return [f"{MANIFEST} is missing."]
    listed, others = read_manifest(read_bytes(folder / MANIFEST))
    mismatches = [f"{MANIFEST}, line {line}, does not list an output." for line in others[:25]]
    dossiers = {"dossier.pdf", "dossier.html"}
    belonging = OUTPUTS - dossiers if set(listed) - {RESULTS_FILE} else {RESULTS_FILE}
    if len(belonging) > 1 and not dossiers & set(listed):
        mismatches.append(f"{MANIFEST} lists a dossier's exports, but neither dossier.pdf nor dossier.html.")
    for name in sorted(OUTPUTS):
        found = file_hash(folder / name)
        if name in listed and found != listed[name]:
            mismatches.append(
                f"{name} {'does not match its hash in' if found else 'is missing, but listed in'} {MANIFEST}."
            )
        elif name not in listed and (found or name in belonging):
            mismatches.append(f"{name} is not listed in {MANIFEST}.")
    return mismatches
