"""What the words in a name suggest."""

import re
from collections.abc import Iterable
from pathlib import Path

from evidence_gen.project.model import Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("train", "training", "trainval", "trainset"), "training"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "valset"), "validation"),
    **dict.fromkeys(("test", "testing", "testset", "holdout"), "test"),
}


def words(name: str) -> list[str]:
    """`relAlt_ft2` is rel, alt and ft."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def role_of(path: Path, root: Path) -> Role | None:
    """`root` holds all the files. Under it, a folder named just for a role counts first, then the file's name."""
    folders = path.relative_to(root).parts[-2::-1]
    plain = [name for name in folders if _is_role(name)]
    for name in (*plain, path.name, *folders, *filter(_is_role, [root.name])):
        if roles := _roles(words(name)):
            return next(iter(roles)) if len(roles) == 1 else None if "test" in roles else "training"
    return None


def _is_role(folder: str) -> bool:
    return folder.rpartition("=")[2].casefold() in _ROLES


def _roles(found: Iterable[str]) -> set[Role]:
    return {_ROLES[word] for word in found if word in _ROLES}
