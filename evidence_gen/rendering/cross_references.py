"""Anchors, and the numbers of chapters, tables and figures, which a reference may use before they are given out."""

import re
from collections import Counter

from markupsafe import Markup

from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.errors import OutputError, Problem
from evidence_gen.results.model import Results

ReferenceKey = tuple[str, ...]
"""Such as ("figure", "distribution", "h"), ("check", its id) or ("chapter", "odd")."""

_PENDING = re.compile("\0([^\0]*)\0")  # `showable` keeps NUL out of users' text
_TOPICS = {"fit": ("chapter", "representativeness"), "cells": ("table", "loop"), "model": ("table", "performance")}


class CrossReferences:
    """One pass over the chapters."""

    def __init__(self) -> None:
        self._anchors: dict[ReferenceKey, str] = {}
        self._taken: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._labels: dict[str, str] = {}
        self.contents: list[tuple[str, str, str]] = []  # anchor, number and title of chapters and sections

    def anchor(self, *key: str) -> str:
        """A readable id. Names that differ only in punctuation get a running number."""
        if key not in self._anchors:
            words = key[1:] if key[0] == "chapter" else key
            slug = re.sub(r"\W+", "-", "-".join(words), flags=re.ASCII).strip("-")
            self._taken[slug] += 1
            self._anchors[key] = slug if self._taken[slug] == 1 else f"{slug}--{self._taken[slug]}"
        return self._anchors[key]

    def number(self, *key: str) -> str:
        """Give a table or a figure the next number, and return its label."""
        self._counts[key[0]] += 1
        label = self._labels[self.anchor(*key)] = f"{key[0].capitalize()} {self._counts[key[0]]}"
        return label

    def is_numbered(self, *key: str) -> bool:
        """Whether the chapters so far hold this table or figure."""
        return self._anchors.get(key) in self._labels

    def heading(self, title: str, *key: str) -> str:
        """Give a chapter or a section the next number, and return that."""
        self._counts[key[0]] += 1
        if key[0] == "chapter":
            self._counts["section"] = 0
        number = ".".join(str(self._counts[level]) for level in ("chapter", "section") if self._counts[level])
        self._labels[self.anchor(*key)] = f"{key[0].capitalize()} {number}"
        self.contents.append((self.anchor(*key), number, title))
        return number

    def reference(self, *key: str, page: bool = True) -> Markup:
        anchor = self.anchor(*key)
        with_page_number = " class=ref" if page else ""
        return Markup(f'<a{with_page_number} href="#{anchor}">\0{anchor}\0</a>')

    def label(self, key: ReferenceKey) -> str:
        return self._label(self.anchor(*key))

    def _label(self, anchor: str) -> str:
        if anchor not in self._labels:
            cause = f"the dossier refers to '{anchor}', which no template holds"
            remedy = "An overriding template must keep the tables and figures that it replaces."
            raise OutputError(Problem(cause, remedy))
        return self._labels[anchor]

    def resolve(self, page: str) -> str:
        return _PENDING.sub(lambda pending: self._label(pending[1]).replace(" ", "\xa0"), page)


def topic_evidence(topic: str) -> ReferenceKey:
    """Most topics have a table of their own name."""
    return _TOPICS.get(topic, ("table", topic))


def check_evidence(results: Results, check: Check) -> list[ReferenceKey]:
    """The tables and figures that show a check's evidence, the most telling first."""
    kind, scope, dataset = KINDS[check.kind], scope_of(check), results.datasets.get(check.dataset or "")
    return [*kind.image_exhibits(results.measurements, scope), *kind.exhibits(dataset, scope)]
