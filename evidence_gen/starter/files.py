"""From files, folders and patterns to data sets, with paths as the project file gives them."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from evidence_gen.common import OUT_FOLDER
from evidence_gen.common.wording import name_parts
from evidence_gen.data.formats import FORMATS
from evidence_gen.data.sources import Source, sources_at
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import ROLES, Csv, Role
from evidence_gen.project.paths import scheme_of

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("train", "training", "trainval", "trainset"), "training"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "valset"), "validation"),
    **dict.fromkeys(("test", "testing", "testset", "holdout"), "test"),
}
_TABLES = {suffix for kind in FORMATS if not kind.sidecar for suffix in kind.suffixes}
_DATA = {suffix for kind in FORMATS for suffix in kind.suffixes}
_BUCKETS = Path("/s3:")  # s3://a/b stands as /s3:/a/b, so that addresses and paths share the code below
_FEW = 3  # files that are listed one by one, even where a pattern would do


@dataclass(frozen=True)
class Files:
    """One data set's files."""

    role: Role | None
    sources: list[Source]  # named by their path from the project's folder; later steps add to their settings
    patterns: Sequence[str]  # they match these files and no other


def find_sets(arguments: Sequence[str], folder: Path, csv: Csv) -> tuple[dict[str, Files], list[str]]:
    """One set for each role and one for the rest, and the names of the files that are passed over."""
    matched = {argument: _matches(argument, Path.cwd()) for argument in arguments}
    chosen = {path: found[path] for typed, found in matched.items() for path in _data_among([*found], typed, folder)}
    if not chosen:
        raise DataError(Problem("there is no data to start from", "Name files, folders or patterns."))
    root = Path(os.path.commonpath([path.parent for path in chosen]))
    roles = {path: _role_of(path, root) for path in chosen}
    sets: dict[str, Files] = {}
    for role in (*ROLES, None):
        if paths := {path: replace(source, csv=csv) for path, source in chosen.items() if roles[path] == role}:
            own = [argument for argument, found in matched.items() if {roles.get(path, "") for path in found} == {role}]
            sets[role or "data"] = _files(role, paths, own, folder)
    return sets, sorted({path.name for paths in matched.values() for path in paths if path not in chosen})


def absolute(path: Path | str) -> Path:
    """Symbolic links are kept, so that the project file has the paths as typed. Only `..` needs them resolved."""
    if scheme_of(str(path)):
        return _BUCKETS / str(path).partition("://")[2]
    full = Path(path).expanduser().absolute()
    return full.parent.resolve() / full.name if ".." in full.parent.parts else full


def _matches(pattern: str, folder: Path) -> dict[Path, Source]:
    while pattern.startswith("../") and not folder.exists():  # the project's folder is yet to be made
        pattern, folder = pattern.removeprefix("../"), folder.parent
    return {absolute(source.path or source.name): source for source in sources_at(pattern or ".", folder)}


def _data_among(paths: Sequence[Path], argument: str, folder: Path) -> Sequence[Path]:
    """Of a folder's files, only the tables: it may also hold notes, images, settings and an earlier dossier."""
    if not any(absolute(argument) in path.parents for path in paths):
        return paths
    paths = [path for path in paths if not path.is_relative_to(folder / OUT_FOLDER)]
    for suffixes in (_TABLES, _DATA):
        if chosen := [path for path in paths if suffixes & {suffix.lower() for suffix in path.suffixes}]:
            return chosen
    return paths


def relative(path: Path, folder: Path) -> str:
    if path.is_relative_to(_BUCKETS):
        return f"s3://{path.relative_to(_BUCKETS).as_posix()}"
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    return Path(os.path.relpath(path, folder.resolve()) if path.drive == folder.resolve().drive else path).as_posix()


def _files(role: Role | None, paths: Mapping[Path, Source], arguments: Sequence[str], folder: Path) -> Files:
    names = [relative(path, folder) for path in paths]
    sources = [replace(source, name=name, full_name=name) for name, source in zip(names, paths.values(), strict=True)]
    wanted = sorted(path.resolve() for path in paths)
    for patterns in _patterns(names, [absolute(argument) for argument in arguments], folder):
        with suppress(DataError):
            if sorted(path.resolve() for pattern in patterns for path in _matches(pattern, folder)) == wanted:
                return Files(role, sources, patterns)
    return Files(role, sources, names)


def _patterns(names: list[str], arguments: Sequence[Path], folder: Path) -> Iterator[list[str]]:
    """Short ways to name the files, best first. A folder around the project would later take in the dossier."""
    if 0 < len(arguments) <= _FEW and not any(map(folder.is_relative_to, arguments)):
        yield [relative(argument, folder) for argument in arguments]
    if len(names) > _FEW:
        # Without its last digits, since `run-1*` would miss a later `run-20`.
        start = os.path.commonprefix(names).rstrip("0123456789")  # noqa: RUF071 (characters are meant)
        end = Path(names[0]).suffix
        for middle in ("*", "*/*", "*/**/*"):
            yield [glob.escape(start) + middle + glob.escape(end)]


def _role_of(path: Path, root: Path) -> Role | None:
    """`root` holds all the files. Under it, a folder named just for a role counts first, then the file's name."""
    folders = path.relative_to(root).parts[-2::-1]
    plain = [name for name in (*folders, root.name) if name.rpartition("=")[2].casefold() in _ROLES]
    for name in (*(name for name in folders if name in plain), path.name, *folders, *plain):
        if roles := {_ROLES[word] for word in name_parts(name) if word in _ROLES}:
            if len(roles) == 1:
                return roles.pop()
            return None if "test" in roles else "training"
    return None
