"""Writing a build folder so that it appears whole or not at all, and no other file in it is touched.

The new files are first written out in full. While they are moved into place one by one, a complete stand-in takes
the folder's name, so that even a kill leaves one whole build there. The folder itself then returns, and a shell or a
viewer that has it open never notices. Where folders cannot be exchanged atomically, only the moves remain.
"""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from evidence_gen.builds.manifest import MANIFEST, manifest, read_manifest
from evidence_gen.common.wording import listing
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.errors import OutputError, Problem
from evidence_gen.trace.records import file_hash

_STAGING = ".evidence-gen-staging"
_MOST_ENTRIES = 2000  # of the user's own in the folder, for a stand-in to be worth making


def check_writable(folder: Path, names: Collection[str], source: Path | None = None) -> None:
    """Raises `OutputError` if writing these names would harm a file that is not an earlier output.

    `source` is a `results.json` that is being rendered. It may lie in the folder, since its bytes are kept.
    """
    with writing_to(folder):
        if folder.exists():
            with locked(folder.resolve()):
                _earlier_outputs(folder, names, source)


def _earlier_outputs(folder: Path, names: Collection[str], source: Path | None) -> dict[str, str]:
    """With their hashes, once it is clear that no other file has one of these names."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(Problem("is a file, not a folder", "Choose another `--out`.", str(folder)))
    listed, others = read_manifest((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).exists() else ({}, [])
    foreign = [MANIFEST] * bool(others and "results.json" not in listed and len(listed) < 2)
    if source and source.resolve() == (folder / "results.json").resolve():
        listed["results.json"] = file_hash(source) or ""
    foreign += [name for name in names if (folder / name).is_dir() or ((folder / name).exists() and name not in listed)]
    if foreign:
        cause = "is not listed as an earlier output of this tool, so it is not overwritten"
        raise OutputError(
            *(Problem(cause, "Move it away, or choose another `--out`.", str(folder / n)) for n in foreign)
        )
    return listed


def publish(
    folder: Path, files: Mapping[str, bytes], source: Path | None = None, tell: Callable[[str], object] = str
) -> list[Path]:
    """Replace the earlier outputs with these files and their manifest. Returns the paths written.

    `tell` hears of what became of earlier outputs that were not simply renewed.
    """
    real = folder.resolve()
    contents = {**files, MANIFEST: manifest(files)}
    with writing_to(folder):
        real.parent.mkdir(parents=True, exist_ok=True)
        with locked(real):
            earlier = _earlier_outputs(folder, files, source)
            beside = real.with_name(f".{real.name}{_STAGING}")
            shutil.rmtree(beside, ignore_errors=True)  # left by a build that was killed
            if real.exists():
                _keep_edited(real, earlier, tell)
                _replace(real, beside, contents, set(earlier))
                if removed := sorted(set(earlier) - set(contents)):
                    tell(f"Removed what these results outdate: {listing(removed, 4)}.")
            else:
                with _staged(beside, contents):
                    beside.rename(real)
    return [folder / name for name in contents]


def _keep_edited(folder: Path, earlier: Mapping[str, str], tell: Callable[[str], object]) -> None:
    """An output that was changed in place, as by signing, is the user's work. So is a manifest with other lines."""
    extended = (folder / MANIFEST).exists() and read_manifest((folder / MANIFEST).read_bytes())[1]
    for name in (*earlier, MANIFEST) if extended else earlier:
        if (found := file_hash(folder / name)) and found != earlier.get(name):
            kept = folder / f"edited-{found[:8]}-{name}"
            if not kept.exists():
                replace_whole(kept, partial(shutil.copyfile, folder / name))
            tell(f"{name} was changed after it was built, so it is kept as {kept.name}.")


@contextmanager
def _staged(staging: Path, contents: Mapping[str, bytes]) -> Iterator[None]:
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir()
        for name, content in contents.items():
            with (staging / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        yield
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _replace(folder: Path, beside: Path, contents: Mapping[str, bytes], earlier: set[str]) -> None:
    with _staged(folder / _STAGING, contents):
        try:
            standing_in = _stand_in(folder, beside, earlier)
            _move_into_place(beside if standing_in else folder, contents, earlier)
            if standing_in:
                _exchange(folder, beside)
                for late in {path.name for path in beside.iterdir()} - {path.name for path in folder.iterdir()}:
                    (beside / late).rename(folder / late)  # saved by the user just now
        finally:
            shutil.rmtree(beside, ignore_errors=True)


def _stand_in(folder: Path, beside: Path, earlier: set[str]) -> bool:
    """Put a folder of links to the new files and to the user's own in the folder's place, if that can be done."""
    if len(list(islice(folder.rglob("*"), _MOST_ENTRIES))) == _MOST_ENTRIES:
        return False
    ours = [*earlier, MANIFEST, _STAGING]
    with suppress(OSError):
        shutil.copytree(folder, beside, True, lambda parent, _: ours if Path(parent) == folder else [], os.link)
        for staged in (folder / _STAGING).iterdir():
            (beside / staged.name).hardlink_to(staged)
        _exchange(folder, beside)
        return True
    return False


def _move_into_place(folder: Path, contents: Mapping[str, bytes], earlier: set[str]) -> None:
    """Ordered so that at every moment the manifest lists each output that is there: a later build can then go on."""
    for name in earlier - set(contents):
        (folder / name).unlink(missing_ok=True)
    # The files that a viewer may hold open come first, so that a refusal on Windows changes nothing.
    renewed = sorted(earlier & set(contents), key=lambda name: not name.endswith((".pdf", ".xlsx", ".csv")))
    for name in (*renewed, MANIFEST, *(set(contents) - earlier - {MANIFEST})):
        (folder / _STAGING / name).replace(folder / name)


def _exchange(first: Path, second: Path) -> None:
    """Swap two names atomically: RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS."""
    name, here = ("renameatx_np", -2) if sys.platform == "darwin" else ("renameat2", -100)
    swap = getattr(ctypes.CDLL(None, use_errno=True), name, None) if os.name == "posix" else None
    if swap is None or swap(here, bytes(first), here, bytes(second), 2):
        code = ctypes.get_errno() or errno.ENOTSUP
        raise OSError(code, os.strerror(code))
