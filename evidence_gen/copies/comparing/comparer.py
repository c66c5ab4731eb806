"""Carries out the comparisons between scanned tables, and of each with itself (method, "Between sets")."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.common.arrays import Counts
from evidence_gen.copies import Overlap, Repeats, Shared
from evidence_gen.copies.comparing.closeness import find_repeats, match_values
from evidence_gen.copies.comparing.comparisons import Comparison, TableKey
from evidence_gen.copies.comparing.overlap import Question, Scanned, compare, ties_among
from evidence_gen.copies.comparing.pool import SampledTable
from evidence_gen.copies.identity import Identity
from evidence_gen.copies.row_sample import RowSample
from evidence_gen.images import ImageCopies
from evidence_gen.images.copies import ImageComparer
from evidence_gen.images.tables import TableImages
from evidence_gen.project.model import Project
from evidence_gen.scan.engine import Engine


class Comparer:
    """Does each piece of work once, however many comparisons ask for it."""

    def __init__(
        self,
        engine: Engine,
        project: Project,
        files: Mapping[TableKey, Sequence[Scanned]],
        samples: Mapping[TableKey, Mapping[Identity, RowSample]],
        images: Mapping[TableKey, TableImages],
        comparisons: Sequence[Comparison],
    ) -> None:
        self._images = {key: ImageComparer(each) for key, each in images.items() if len(each)}
        self._engine, self._project, self._files = engine, project, files
        self._tables: dict[tuple[Identity, TableKey], SampledTable] = {}
        self._equal: dict[tuple[Identity, frozenset[TableKey]], Counts] = {}
        questions = [Question.of(each, keys) for each in comparisons for keys in (each.rows, each.groups) if keys]
        self._shared = compare(engine, files, questions)
        for identity in dict.fromkeys(identity for each in samples.values() for identity in each):
            keys = [key for key in files if identity in samples[key]]
            ties = ties_among(engine, [files[key] for key in keys], identity)
            for key, own in zip(keys, ties.tables, strict=True):
                grouped = bool(files[key][0].job.table.group)
                self._tables[identity, key] = SampledTable(samples[key][identity], own, grouped)
            for (one, other), values in ties.shared.items():
                self._equal[identity, frozenset((keys[one], keys[other]))] = values

    def repeats(self, key: TableKey, identity: Identity) -> Repeats | None:
        return find_repeats(self._tables[identity, key], self._ordered(identity))

    def image_repeats(self, key: TableKey) -> ImageCopies | None:
        return self._images[key].repeats() if key in self._images else None

    def image_copies(self, key: TableKey, other: TableKey) -> ImageCopies | None:
        """None unless both tables have images."""
        both = key in self._images and other in self._images
        return self._images[key].copies_in(self._images[other]) if both else None

    def overlap(self, comparison: Comparison) -> Overlap:
        """By ids and groups, or else by equal values."""
        return Overlap(
            tuple(name for _, name in comparison.checked),
            tuple(name for _, name in comparison.others),
            "id" if comparison.rows[comparison.checked[0]].kind == "id" else "values",
            self._compare(comparison, comparison.rows),
            self._compare(comparison, comparison.groups) if comparison.groups else None,
            comparison.ids_unused,
        )

    def pair(self, comparison: Comparison) -> Overlap:
        """Two tables, by how alike their values are too."""
        keys, identity = (*comparison.checked, *comparison.others), comparison.values
        one, other = (self._tables[identity, key] for key in keys)
        values = match_values(
            one, other, self._equal[identity, frozenset(keys)], self._ordered(identity), identity.names
        )
        disjoint = tuple(self._compare(comparison, dict.fromkeys(keys, each)) for each in comparison.disjoint)
        overlap = replace(self.overlap(comparison), values=values, disjoint=disjoint, images=self.image_copies(*keys))
        if overlap.identity == "id" and not overlap.rows.count and values and values.lone > 2 * values.doubles:
            return replace(overlap, equal_rows=self._compare(comparison, dict.fromkeys(keys, identity)).examples)
        return overlap

    def shared(self, identities: Mapping[TableKey, Identity]) -> Shared:
        """Between two tables."""
        question = Question(*((table,) for table in identities.items()))
        return compare(self._engine, self._files, [question])[question]

    def _ordered(self, identity: Identity) -> list[bool]:
        return [self._project.odd[name].kind == "continuous" for name in identity.names]

    def _compare(self, comparison: Comparison, identities: Mapping[TableKey, Identity]) -> Shared:
        question = Question.of(comparison, identities)
        if question not in self._shared:
            self._shared |= compare(self._engine, self._files, [question])
        return self._shared[question]
