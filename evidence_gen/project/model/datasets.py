"""A data set: a table, or results computed elsewhere, with its role and its origin."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from evidence_gen import limits
from evidence_gen.project.effects import REASON, Effect, if_higher, if_lower, if_removed, never, unless_added
from evidence_gen.project.fields import Keyword, Listed, Location, Model, Name, Share, Text, shorthand
from evidence_gen.project.model.criteria import DatasetOverrides
from evidence_gen.project.model.tables import DataKind, Table

Role = Literal["training", "validation", "test", "robustness"]
ROLES: tuple[Role, ...] = ("training", "validation", "test")


class Label(Model):
    """The column of ground truth, and what is asked of it."""

    column: Annotated[Name, Effect("quality")]
    inputs: Annotated[Listed[str], Effect("quality")] = ()  # what a label follows from; by default the ODD's values
    min_class_share: Annotated[Share, Effect("quality", False, if_lower, is_share=True)] = 0.0
    max_conflicts: Annotated[Share, Effect("quality", False, if_higher, is_share=True)] = 0.0


_STATED_FACT = Effect("quality", moves_counts=False, loosens=unless_added)


class Dataset(Table):
    """Data to assess: files of rows, bin counts, or measures that somebody else reported."""

    role: Annotated[Keyword[Role] | None, Effect("identity", moves_counts=False)] = None
    origin: Annotated[Text, REASON] = ""
    disjoint: Annotated[Listed[str], Field(max_length=limits.DISJOINT), Effect("identity")] = ()
    kind: Annotated[Keyword[DataKind] | None, _STATED_FACT] = None
    time: Annotated[Text, Effect("quality", loosens=never)] = ""  # a column or an expression: when a row was recorded
    checksums: Annotated[Location | None, _STATED_FACT] = None
    label: Annotated[
        Label | None, BeforeValidator(lambda value: shorthand("column", value)), Effect("quality", loosens=if_removed)
    ] = None
    counts: Annotated[Location | None, Effect("reading", loosens=never)] = None
    reported: Annotated[Location | None, Effect("reading", loosens=never)] = None
    criteria: Annotated[DatasetOverrides | None, Effect("override")] = None
