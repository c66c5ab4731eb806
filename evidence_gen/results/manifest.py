"""`SHA256SUMS`: which files of a build folder are ours, and whether they still have their hashes."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from evidence_gen.errors import DataError, Problem
from evidence_gen.results.storage import RESULTS_FILE, read_bytes

MANIFEST = "SHA256SUMS"
PENDING = ".evidence-gen-pending"  # in the manifest's form: what a build that has not finished may have placed
_DOSSIERS = {"dossier.pdf", "dossier.html"}
_MATRICES = {"traceability.csv", "traceability.xlsx", "traceability.reqif"}
OUTPUTS = frozenset({RESULTS_FILE, *_DOSSIERS, *_MATRICES, "junit.xml", "gaps.csv", "uncovered-cells.csv", "files.csv"})
_MOST_LINES = 25

Entry = tuple[str, str]  # a file's name and its hash


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def manifest(entries: Iterable[Entry]) -> bytes:
    """In the form that `sha256sum -c` reads."""
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(entries)).encode()


def read_manifest(path: Path) -> tuple[list[Entry], list[int]]:
    """The outputs that are listed, and the numbers of the lines that list none. Both are empty without the file."""
    if not path.exists():
        return [], []
    entries, other_lines = [], []
    for number, line in enumerate(read_bytes(path).decode(errors="replace").removesuffix("\n").split("\n"), 1):
        entry = re.fullmatch(r"([0-9a-f]{64})  (\S+)\r?", line)
        if entry and entry[2] in OUTPUTS:
            entries.append((entry[2], entry[1]))
        else:
            other_lines.append(number)
    return entries, other_lines


def _mismatch(content: bytes, digest: str) -> str | None:
    if sha256(content) == digest:
        return None
    cause = f"does not match its hash in {MANIFEST}"
    with_lf = content.replace(b"\r\n", b"\n")
    if digest in (sha256(with_lf), sha256(with_lf.replace(b"\n", b"\r\n"))):
        return f"{cause}, because its line ends were converted, as git does with core.autocrlf"
    return cause


def refuse_altered(path: Path, content: bytes) -> None:
    """Results that were edited within their build folder must not pass into a new one, with new hashes."""
    listed = {}
    with suppress(DataError):
        listed = dict(read_manifest(path.with_name(MANIFEST))[0])
    if path.name in listed and (cause := _mismatch(content, listed[path.name])):
        raise DataError(Problem(cause, "Restore it, or build it again.", str(path)))


def verify_files(folder: Path) -> list[str]:
    """Each way in which the folder differs from its manifest, as a sentence."""
    if not any((folder / name).exists() for name in (MANIFEST, RESULTS_FILE, PENDING)):
        remedy = "Name the folder that `assess` or `build` wrote."
        raise DataError(Problem("is not a build folder", remedy, str(folder)))
    mismatches = list(_mismatches(folder)) if (folder / MANIFEST).exists() else [f"{MANIFEST} is missing."]
    if mismatches and (folder / PENDING).exists():
        return ["A build into this folder was interrupted. Build again to mend it.", *mismatches]
    return mismatches


def _mismatches(folder: Path) -> Iterator[str]:
    entries, other_lines = read_manifest(folder / MANIFEST)
    for line in other_lines[:_MOST_LINES]:
        yield f"{MANIFEST}, line {line}, does not list an output."
    listed = dict(entries)
    has_exports = bool(set(listed) - {RESULTS_FILE})
    if has_exports and _DOSSIERS.isdisjoint(listed):
        yield f"{MANIFEST} lists a dossier's exports, but neither dossier.pdf nor dossier.html."
    required = OUTPUTS - _DOSSIERS if has_exports else {RESULTS_FILE}
    for name in sorted(OUTPUTS):
        path = folder / name
        if name not in listed:
            if path.is_file() or name in required:
                yield f"{name} is not listed in {MANIFEST}."
        elif not path.is_file():
            yield f"{name} is missing, but listed in {MANIFEST}."
        elif cause := _mismatch(read_bytes(path), listed[name]):
            yield f"{name} {cause}."
