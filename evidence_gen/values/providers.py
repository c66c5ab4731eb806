"""Columns that come from beside the file, under dotted names such as `runways.heading`."""

from collections.abc import Sequence
from typing import Protocol

from evidence_gen.expressions.texts import Texts, Value
from evidence_gen.expressions.tree import Kind


class Provider(Protocol):
    """Gives the columns under one prefix. It is shared by threads, and sent to a cluster's workers."""

    @property
    def inputs(self) -> Sequence[str]:
        """The names that tell it which row is meant."""

    @property
    def digest(self) -> str:
        """Of all that its values depend on, for the cache."""

    def column(self, name: str, kind: Kind, inputs: Sequence[Texts]) -> Value:
        """The column after the dot, for each row of the inputs."""
