"""The unit of the scan's work: one file, and what to count in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evidence_gen.copies.identity import Identity
from evidence_gen.data.sources import Source
from evidence_gen.images.files import ImageFolder
from evidence_gen.project.model import Project, Table
from evidence_gen.values.providers import Provider


@dataclass(frozen=True)
class Job:
    """One source of a table, to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    table: Table
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...]
    cached: bool = True
    providers: Mapping[str, Provider] = field(default_factory=dict)  # by prefix
    rules: tuple[str, ...] = ()  # the ids of the requirements to verify
    features: bool = False  # whether to sample them for the discriminator

    @property
    def image_folder(self) -> ImageFolder:
        assert self.table.images
        return ImageFolder.of(self.table.images, self.source, self.project.folder)

    @property
    def keys(self) -> tuple[str, ...]:
        """The names of the id and group columns."""
        return tuple(dict.fromkeys(name for each in self.identities if each.of_columns for name in each.names))

    @property
    def by_values(self) -> tuple[Identity, ...]:
        return tuple(each for each in self.identities if each.kind == "values")
