"""Paths as the outputs print them: never absolute, so that the same inputs give the same bytes anywhere."""

import re
from pathlib import Path
from typing import Any

from evidence_gen.project.model import Project

_PATH_KEYS = {
    *("path", "file", "folder", "counts", "reported", "evidence", "checksums"),
    *("supersedes", "logo", "templates", "catalogue"),
}


def scheme_of(path: str) -> str | None:
    """Of an address such as `s3://bucket/key`. A path on a disk has none."""
    match = re.match(r"([A-Za-z][A-Za-z0-9+]+)://", path)
    return match[1].lower() if match else None


def portable(path: str, folder: Path, pattern: str | None = None) -> str:
    """Relative to the project's folder if it lies there; else from the pattern's first wildcard or last part on."""
    if scheme_of(path):
        return path
    full = Path(path)
    if not full.is_absolute():
        return full.as_posix()
    if full.is_relative_to(folder):
        return full.relative_to(folder).as_posix()
    parts = Path(pattern or path).parts
    fixed = next((at for at, part in enumerate(parts) if re.search(r"[*?[]", part)), len(parts) - 1)
    return Path(*full.parts[fixed:]).as_posix()


def input_patterns(project: Project) -> list[str]:
    """The paths that may be folders or patterns, and so take in any new file. Images are named one by one."""
    datasets = project.datasets.values()
    paths: list[str | None] = [
        *(entry.path for table in (*datasets, *project.reference_tables.values()) for entry in table.files),
        *(path for dataset in datasets for path in (dataset.counts, dataset.reported, dataset.checksums)),
        *(dataset.split.file for dataset in datasets if dataset.split),
        *(lookup.file for lookup in project.lookups.values()),
        project.document.model.file,
        *(table.file for table in project.requirement_tables),
        *(requirement.evidence for requirement in project.requirements),
        project.document.templates and f"{project.document.templates}/**/*.html",
    ]
    return [path for path in paths if path]


def without_absolute_paths(project: Project) -> Project:
    """The project as `results.json` keeps it."""

    def clean(value: Any, key: str) -> Any:
        if isinstance(value, dict) and key not in ("where", "derived"):  # whose keys are the user's own names
            return {name: clean(each, name) for name, each in value.items()}
        if isinstance(value, tuple):
            return [clean(each, key) for each in value]
        return portable(value, project.folder) if key in _PATH_KEYS and isinstance(value, str) else value

    return Project.model_validate(clean(project.model_dump(exclude_unset=True), ""))
