"""The project file as frozen models. `effects.py` explains their marks, and `rules/` has what spans several keys."""

from evidence_gen.project.model.criteria import (
    Criteria,
    DataRequirement,
    HighDimensional,
    Overrides,
    Power,
    Rating,
    RequirementTable,
    Tier,
)
from evidence_gen.project.model.document import Chapter, Date, Document
from evidence_gen.project.model.parameters import Case, Distribution, Exclusion, Parameter, Target
from evidence_gen.project.model.project import FEATURES, ROLES, Dataset, Label, Project, Role
from evidence_gen.project.model.tables import (
    FILE_GROUP,
    IMAGE_MEASURES,
    Column,
    Csv,
    DataKind,
    FileEntry,
    Images,
    Lookup,
    Table,
)

__all__ = [
    "FEATURES",
    "FILE_GROUP",
    "IMAGE_MEASURES",
    "ROLES",
    "Case",
    "Chapter",
    "Column",
    "Criteria",
    "Csv",
    "DataKind",
    "DataRequirement",
    "Dataset",
    "Date",
    "Distribution",
    "Document",
    "Exclusion",
    "FileEntry",
    "HighDimensional",
    "Images",
    "Label",
    "Lookup",
    "Overrides",
    "Parameter",
    "Power",
    "Project",
    "Rating",
    "RequirementTable",
    "Role",
    "Table",
    "Target",
    "Tier",
]
