"""A build folder. Only files that we can show we wrote are replaced or removed.

`SHA256SUMS` cannot show that, since users write such lists too, as after signing. So `WRITTEN` is our own copy of it.
The new files are written out in full, and then renamed into place one by one, the manifest last. Meanwhile `PENDING`
holds the hashes of both builds, so that after an interruption the next build can tell our files from the user's.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from evidence_gen.common.wording import listing
from evidence_gen.common.writing import locked, writing_to
from evidence_gen.data.places import would_find
from evidence_gen.errors import DataError, OutputError, Problem
from evidence_gen.project.model import Project
from evidence_gen.project.paths import input_patterns
from evidence_gen.results.model import RESULTS_FILE, Results, read_bytes, results_path
from evidence_gen.review.records import file_hash

MANIFEST = "SHA256SUMS"
PENDING = ".evidence-gen-pending"  # in the manifest's form: what a build that has not finished may have placed
WRITTEN = ".evidence-gen-written"
_DOSSIERS = {"dossier.pdf", "dossier.html"}
_MATRICES = {"traceability.csv", "traceability.xlsx", "traceability.reqif"}
_IN_EVERY_BUILD = {RESULTS_FILE, *_MATRICES, "junit.xml", "gaps.csv", "uncovered-cells.csv", "files.csv"}
OUTPUTS = frozenset({*_IN_EVERY_BUILD, *_DOSSIERS, "leaks.csv", "performance.csv"})  # 0.2.0 wrote no leaks.csv
_ALTERED = f"does not match its hash in {MANIFEST}: it was changed, or its line ends were converted, as git may do"
_MOST_LINES = 25
_STAGING = ".evidence-gen-staging"
_GIT_ATTRIBUTES = ".gitattributes"
_GIT_RULES = "# Written by evidence-gen. Git must not convert the line ends of files that are checked by hash.\n"
_GIT_RULES += "".join(f"/{name} -text\n" for name in sorted({MANIFEST, *OUTPUTS}))
_OPEN_IN_VIEWERS = (".pdf", ".xlsx", ".csv")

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


def read_unaltered(location: Path) -> tuple[Path, bytes]:
    """A `results.json` and its bytes. One that was edited in its build folder must not get new hashes in another."""
    path = results_path(location)
    content = read_bytes(path)
    listed = {}
    with suppress(DataError):
        listed = dict(read_manifest(path.with_name(MANIFEST))[0])
    if path.name in listed and sha256(content) != listed[path.name]:
        raise DataError(Problem(_ALTERED, "Restore it, or build it again.", str(path)))
    return path, content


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
    required = _IN_EVERY_BUILD if has_exports else {RESULTS_FILE}
    for name in sorted(OUTPUTS):
        path = folder / name
        if name not in listed:
            if path.is_file() or name in required:
                yield f"{name} is not listed in {MANIFEST}."
        elif not path.is_file():
            yield f"{name} is missing, but listed in {MANIFEST}."
        elif sha256(read_bytes(path)) != listed[name]:
            yield f"{name} {_ALTERED}."


def check_writable(folder: Path, names: Collection[str], project: Project | None, source: Path | None = None) -> None:
    """Raises `OutputError` if writing these names would harm a file, or add to the project's data.

    `source` is a `results.json` that is being rendered. It may lie in the folder, since its bytes are kept.
    """
    with writing_to(folder):
        if folder.is_dir():
            with locked(folder / MANIFEST):
                _earlier_outputs(folder, names, source)
        elif folder.exists():
            raise OutputError(Problem("is a file, not a folder", "Choose another `--out`.", str(folder)))
        if project:
            _refuse_data_folder(folder, names, project, project.folder)


def check_apart_from_data(folder: Path, names: Collection[str], results: Results, source: Path | None) -> None:
    """Results do not say where their project is. It is taken to be any folder nearby from which its data is found."""
    files = [file.path for measured in results.measurements.datasets.values() for file in measured.files]
    for start in (folder.resolve(), (source or folder).resolve(), Path.cwd()):
        for base in (start, *start.parents):
            if any(os.path.lexists(base / file) for file in files):
                _refuse_data_folder(folder, names, results.project, base)


def _refuse_data_folder(folder: Path, names: Collection[str], project: Project, base: Path) -> None:
    outputs = [folder.resolve() / name for name in (*names, MANIFEST)]
    for pattern in input_patterns(project):
        if taken := would_find(pattern, base, outputs):
            cause = f"lies among the data: the next run would read {taken[0].name} as part of '{pattern}'"
            raise OutputError(Problem(cause, "Choose another `--out`, or narrow that path.", str(folder)))


def _output_names(folder: Path) -> set[str]:
    """The names that the last finished build took here. Versions up to 0.2.0 left only their manifest to say so."""
    names = {name for name, _ in read_manifest(folder / WRITTEN)[0]}
    listed = {name for name, _ in read_manifest(folder / MANIFEST)[0]}
    if not names and RESULTS_FILE in listed and ((folder / PENDING).exists() or _holds_our_results(folder)):
        names = listed
    return names | {MANIFEST} if names or (folder / PENDING).exists() else names


def _holds_our_results(folder: Path) -> bool:
    path = folder / RESULTS_FILE
    return path.is_file() and bool(re.search(rb'"versions": \{\s*"evidence-gen":', read_bytes(path)))


def _earlier_outputs(folder: Path, names: Collection[str], source: Path | None) -> set[Entry]:
    """What earlier builds, finished or not, wrote here. Refuses if a file that was never an output is in the way."""
    earlier = {*read_manifest(folder / WRITTEN)[0], *read_manifest(folder / PENDING)[0]}
    if source and source.resolve() == (folder / RESULTS_FILE).resolve():
        earlier.add((RESULTS_FILE, sha256(source.read_bytes())))
    taken, foreign = _output_names(folder), []
    for name in (*names, MANIFEST):
        if os.path.lexists(folder / name):
            digest = file_hash(folder / name)
            if digest is None or (name not in taken and (name, digest) not in earlier):
                foreign.append(name)
    if foreign:
        cause = "is not listed as an earlier output of this tool, so it is not overwritten"
        remedy = "Move it away, or choose another `--out`."
        raise OutputError(*(Problem(cause, remedy, str(folder / name)) for name in foreign))
    return earlier


def publish(
    folder: Path, files: Mapping[str, bytes], source: Path | None = None, tell: Callable[[str], object] = str
) -> list[Path]:
    """Replace the earlier outputs with these files and their manifest. Returns their paths.

    `tell` hears of what became of earlier outputs that were not simply renewed.
    """
    entries = {(name, sha256(content)) for name, content in files.items()}
    with writing_to(folder):
        folder.resolve().mkdir(parents=True, exist_ok=True)
        with locked(folder / MANIFEST), ExitStack() as afterwards:
            staging = folder / _STAGING
            shutil.rmtree(staging, ignore_errors=True)  # left by a build that was killed
            afterwards.callback(shutil.rmtree, staging, ignore_errors=True)
            staging.mkdir()
            lists = dict.fromkeys((MANIFEST, WRITTEN), manifest(entries))
            for name, content in {**files, **lists, _GIT_ATTRIBUTES: _GIT_RULES.encode()}.items():
                _write(staging / name, content)
            earlier = _earlier_outputs(folder, files, source)
            if not os.path.lexists(folder / _GIT_ATTRIBUTES):
                (staging / _GIT_ATTRIBUTES).replace(folder / _GIT_ATTRIBUTES)
            if not _only_repeats_results(folder, files):
                _write(staging / PENDING, manifest(earlier | entries))
                (staging / PENDING).replace(folder / PENDING)
                _keep_unproven(folder, earlier | entries, tell)
                _move_into_place(folder, files, earlier, tell)
            (folder / PENDING).unlink(missing_ok=True)
    return [folder / name for name in (*files, MANIFEST)]


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _only_repeats_results(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Whether these are just the results that the folder holds already, so that its dossier is still current."""
    if set(files) != {RESULTS_FILE} or ((folder / PENDING).exists() and verify_files(folder)):
        return False
    listed = dict(read_manifest(folder / MANIFEST)[0])
    return sha256(files[RESULTS_FILE]) == listed.get(RESULTS_FILE) == file_hash(folder / RESULTS_FILE)


def _keep_unproven(folder: Path, ours: set[Entry], tell: Callable[[str], object]) -> None:
    """An output that was changed in place, as by signing, is the user's work. Without `WRITTEN`, any may have been."""
    listed, other_lines = read_manifest(folder / MANIFEST)
    names = _output_names(folder) - ({MANIFEST} if ours.issuperset(listed) and not other_lines else set())
    prefix = "edited" if (folder / WRITTEN).exists() else "earlier"
    change = "was changed" if prefix == "edited" else "may have been changed"
    for name in sorted(names, key=lambda name: (name == MANIFEST, name)):  # the manifest names the others
        digest = file_hash(folder / name)
        if digest and (name, digest) not in ours:
            kept = folder / f"{prefix}-{digest[:8]}-{name}"
            while os.path.lexists(kept) and file_hash(kept) != digest:
                kept = kept.with_name(f"{prefix}-{kept.name}")
            (folder / name).replace(kept)
            tell(f"{name} {change} after it was built, so it is kept as {kept.name}.")


def _move_into_place(folder: Path, names: Collection[str], earlier: set[Entry], tell: Callable[[str], object]) -> None:
    # Windows refuses to replace a file that a viewer has open. These go first, so that a refusal changes little.
    for name in sorted(names, key=lambda name: not name.endswith(_OPEN_IN_VIEWERS)):
        (folder / _STAGING / name).replace(folder / name)
    outdated = sorted(name for name, digest in earlier if name not in names and file_hash(folder / name) == digest)
    for name in outdated:
        (folder / name).unlink()
    for name in (WRITTEN, MANIFEST):
        (folder / _STAGING / name).replace(folder / name)
    if outdated:
        tell(f"Removed what these results outdate: {listing(outdated, 4)}.")
