"""The project file as frozen models. `effects.py` explains their marks, and `rules/` has what spans several keys."""

# ruff: noqa: F401 (other packages import the models from here)
from evidence_gen.project.model.criteria import Criteria, Overrides, Power, Rating, Tier
from evidence_gen.project.model.document import Chapter, Date, Document
from evidence_gen.project.model.parameters import Case, Distribution, Exclusion, Parameter, Target
from evidence_gen.project.model.project import FEATURES, ROLES, Dataset, Label, Project, Role, role_named
from evidence_gen.project.model.requirements import DataRequirement, Performance
from evidence_gen.project.model.tables import FILE_GROUP, IMAGE_MEASURES, Column, Csv, DataKind, Images, Lookup, Table
