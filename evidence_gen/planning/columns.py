"""The columns of a plan's file, and the `files` entry under which its set reads them."""

from dataclasses import dataclass
from typing import Any

from evidence_gen.project.categories import as_number, fold
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import PLAN_LABEL

REQUEST = "request-not-data"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class Columns:
    """The header, in the order of the file."""

    fresh: tuple[str, ...]  # of the set's `id` and `group`, other than parameters
    parameters: tuple[str, ...]
    label: str

    @classmethod
    def of(cls, project: Project, dataset: str) -> "Columns":
        table = project.datasets[dataset]
        fresh = tuple(name for name in dict.fromkeys(table.id + table.group) if name not in project.odd)
        label = PLAN_LABEL
        while label in map(fold, (*fresh, *project.odd)):
            label += "_"
        return cls(fresh, tuple(project.odd), label)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.fresh, *self.parameters, self.label)


def cell(text: str) -> str:
    """Users' text as a CSV cell. A space, which reading ignores, keeps a spreadsheet from taking it for a formula."""
    if text.startswith(_FORMULA_STARTS) and as_number(text) is None:
        text = f" {text}"
    return text if text.isprintable() and set(text).isdisjoint(' ",;|') else '"' + text.replace('"', '""') + '"'


def files_entry(project: Project, dataset: str, path: str) -> str | dict[str, Any]:
    """The path, with whatever undoes the `columns` and `csv` that the set declares for its other files."""
    table = project.datasets[dataset]
    columns = {}
    for name, column in table.columns.items():
        own = {"name": name, "unit": project.odd[name].unit, "offset": 0}
        columns[name] = {key: value for key, value in own.items() if getattr(column, key) not in (None, "", value)}
    plain = {
        "header": list(Columns.of(project, dataset).names),
        "encoding": "utf-8",
        "delimiter": ",",
        "decimal": ".",
        "missing": [],
    }
    settings = {
        "columns": {name: keys for name, keys in columns.items() if keys},
        "csv": {key: value for key, value in plain.items() if getattr(table.csv, key) not in (None, (), value)},
    }
    return {"path": path} | {key: each for key, each in settings.items() if each} if any(settings.values()) else path
