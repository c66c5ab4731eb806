"""The columns that may be `group` and `id`.

Both are only suggested, since the data cannot prove a key: row numbers make any two sets look independent, and too
fine a group splits a flight.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import sorted_distinct
from evidence_gen.common.wording import count, listing
from evidence_gen.copies.identity import Words, hash_of
from evidence_gen.copies.keys import label_words
from evidence_gen.data.base import Block
from evidence_gen.starter.columns import TIMES, Candidate

Key = tuple[str, ...]

_KEPT = 50_000  # the lowest digests of a key; equal values have equal digests, so two such samples show an overlap


class Keys:
    """The groups and ids to try, best first. A counter is an id only with its group, as `step` is with `flight`."""

    def __init__(self, columns: Sequence[Candidate]) -> None:
        def first(use: str) -> list[str]:
            return [column.name for column in columns if column.use == use][:2]

        places = (first("counter") + first("id"))[:2] + first(TIMES)[:1]
        self.groups: list[Key] = [(name,) for name in first("group")]
        self.ids: list[Key] = [(name,) for name in first("id")]
        self.ids += [(group, place) for group in first("group") for place in places]
        self.names = list(dict.fromkeys(name for key in self.groups + self.ids for name in key))
        self._digests: dict[tuple[str, Key], Words] = defaultdict(lambda: np.empty(0, np.uint64))

    def add(self, dataset: str, block: Block) -> None:
        """Drops the keys that have a blank cell, and the ids that repeat within the set."""
        labels = {name: label_words(block.labels[name]) for name in self.names}
        words = {name: np.atleast_2d(each.words)[0] for name, each in labels.items()}
        blank = {name for name, each in labels.items() if each.blank is not None and each.blank.any()}
        for keys in (self.groups, self.ids):
            for key in list(keys):
                digests = np.append(self._digests[dataset, key], hash_of(words[name] for name in key))
                distinct = sorted_distinct(digests)
                self._digests[dataset, key] = distinct[:_KEPT]
                if blank.intersection(key) or (keys is self.ids and len(distinct) < len(digests)):
                    keys.remove(key)

    def values(self, dataset: str, key: Key) -> str:
        found = len(self._digests[dataset, key])
        return ("at least " if found == _KEPT else "") + count(found, "value")

    def shared(self, dataset: str) -> str:
        """Says which other sets hold some of this one's groups or ids."""
        for key in self.groups[:1] + self.ids[:1]:
            own = self._digests[dataset, key]
            others = {name: digests for (name, each), digests in self._digests.items() if each == key}
            if sharing := [name for name in others if name != dataset and np.isin(others[name], own).any()]:
                return f"values of {listing(key)} also occur in {listing(sharing)}"
        return ""
