"""Each data set's features against the reference's, or against another set's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.copies.comparing.comparer import Comparer
from evidence_gen.copies.comparing.comparisons import TableKey, declared_identities
from evidence_gen.copies.identity import Identity
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.tables import TableImages
from evidence_gen.project.model import FEATURES, Project
from evidence_gen.scan.features import Discrimination
from evidence_gen.scan.features.sample import FeatureRows

FEATURE_REFERENCE: TableKey = ("features", FEATURES)


class FeatureComparisons:
    def __init__(self, project: Project, scanned: Sequence[str]) -> None:
        """`scanned` names the data sets that have rows."""
        self._settings, baseline = project.high_dimensional, project.feature_baseline
        self._other = ("dataset", baseline) if baseline else FEATURE_REFERENCE
        other = project.datasets[baseline] if baseline else project.feature_reference
        self._keys: dict[str, list[dict[TableKey, Identity]]] = {}  # by data set: its ids, then its groups
        for name in project.discriminated:
            if other and name in scanned:
                tables = {("dataset", name): project.datasets[name], self._other: other}
                self._keys[name] = [declared_identities(tables, kind) for kind in ("id", "group")]

    def involves(self, key: TableKey) -> bool:
        return bool(self._keys) and (key == self._other or (key[0] == "dataset" and key[1] in self._keys))

    def identities(self, key: TableKey) -> list[Identity]:
        """What the scan of this table must digest."""
        return [each[key] for keys in self._keys.values() for each in keys if key in each]

    def run(
        self, samples: Mapping[TableKey, FeatureRows], images: Mapping[TableKey, TableImages], comparer: Comparer
    ) -> dict[str, Discrimination]:
        found = {}
        for name, keys in self._keys.items():
            result = self._discriminate(name, samples["dataset", name], samples[self._other])
            shared_ids, shared_groups = (comparer.shared(each).count if each else 0 for each in keys)
            result = replace(result, shared_ids=shared_ids, shared_groups=shared_groups)
            if pictures := images.get(self._other):
                shown = tuple(pictures.show_row(each.file, each.row) for each in result.least_covered)
                copies = comparer.image_copies(("dataset", name), self._other)
                result = replace(result, least_covered_images=shown, image_copies=copies)
            found[name] = result
        return found

    def _discriminate(self, name: str, own: FeatureRows, other: FeatureRows) -> Discrimination:
        from evidence_gen.scan.features.discrimination import discriminate

        assert self._settings
        if own.length and other.length and own.length != other.length:
            whose = "the reference" if self._other == FEATURE_REFERENCE else self._other[1]
            cause = f"the vectors of {name} have {own.length:,} numbers, and those of {whose} {other.length:,}"
            raise DataError(Problem(cause, "Compute the features of both with the same model."))
        return discriminate(own, other, self._settings.max_accuracy)
