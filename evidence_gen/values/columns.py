"""One block's columns of every sort, each computed when it is first asked for."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.common.cells import category_number
from evidence_gen.common.wording import moment, number
from evidence_gen.copies.keys import Labels, label_words
from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Block
from evidence_gen.data.sources import naming
from evidence_gen.expressions.evaluation import Evaluator, Texts, Value, as_texts
from evidence_gen.expressions.tree import OVER_GROUP, Kind, Node, names_used, signature, walk
from evidence_gen.images.tables import BlockImages, ImageReader
from evidence_gen.odd.axis import Conversion, Values, converted, number_values
from evidence_gen.values.cells import Vectors, category_values, read_column, read_texts, read_vectors, refuse_uncertain
from evidence_gen.values.recipe import Recipe

_LONGEST_DESCRIPTION = 300


class BlockColumns:
    def __init__(
        self,
        block: Block,
        recipe: Recipe,
        conversions: Mapping[str, Conversion],
        units: Mapping[str, str],
        reader: ImageReader | None,
    ) -> None:
        self._units = units  # by column
        self._block, self.recipe, self._conversions, self.reader = block, recipe, conversions, reader
        self._markers = recipe.source.csv.missing or ()
        self._parameters: dict[str, Values] = {}
        self._named: dict[object, Value] = {}
        self._found: dict[tuple[str, ...], Positions] = {}  # each row's row in a lookup, by its name and sort of key

    def numbers(self, tree: Node) -> Floats:
        """A value for each row, and NaN where it is missing. A condition gives 1 or 0."""
        value = self.value(tree)
        assert not isinstance(value, Texts)
        return value

    @cached_property
    def images(self) -> BlockImages | None:
        if self.reader is None or self.recipe.images is None:
            return None
        parts = [as_texts(self.value(node)) for node in self.recipe.image_names]
        return self.reader.read(self.recipe.images, parts)

    def features(self) -> Vectors:
        """What the discriminator sees of each row."""
        if (column := self.recipe.vector_column) is None:
            assert self.images
            return self.images.descriptors
        with naming(self.recipe.source.name):
            return read_vectors(column, self._block.labels[column])

    def labels(self, origin: Node) -> pa.Array:
        if origin.op == "column" and origin.value in self._block.labels:
            return self._block.labels[origin.value]
        return _as_labels(self.value(origin), origin.kind)

    def parameter(self, name: str) -> Values:
        if name not in self._parameters:
            origin, axis = self.recipe.parameters[name], self.recipe.domain.axes[name]
            if name in self.recipe.categories:
                values = category_values(self._texts(origin, name), self.recipe.categories[name])
            else:
                values = number_values(self.numbers(origin), axis, self._conversions[name])
            self._parameters[name] = values
        return self._parameters[name]

    def recorded(self, name: str) -> Floats:
        """A parameter in its unit, but neither snapped nor wrapped."""
        cells = self.numbers(self.recipe.parameters[name])
        return converted(cells, self.recipe.domain.axes[name], self._conversions[name])

    @cached_property
    def label(self) -> Texts | None:
        """The ground truth, if the table names it."""
        origin = self.recipe.label
        return None if origin is None else self._texts(origin, origin.text)

    def key(self, origin: Node) -> Labels:
        """An id or group column."""
        return label_words(self.labels(origin), self._markers_of(origin))

    def matched(self) -> dict[str, NDArray[np.uint8]]:
        """By lookup, a bit for each of its rows that these rows have found so far."""
        flags = {name: np.zeros(len(each.rows) + 1, bool) for name, each in self.recipe.lookups.items()}
        for (name, *_), rows in self._found.items():
            flags[name][rows] = True
        return {name: np.packbits(each[:-1]) for name, each in flags.items()}

    def _texts(self, origin: Node, name: str) -> Texts:
        return read_texts(self.labels(origin), self._markers_of(origin), self.recipe.categories.get(name))

    def line(self, row: int) -> int | None:
        return None if self._block.lines is None else int(self._block.lines[row])

    def describe_inputs(self, tree: Node, row: int) -> str:
        """What each name in an expression stands for in one row."""
        named = {node.value: node for node in names_used(tree)}
        return ", ".join(f"{name} = {self._shown(node, row)}" for name, node in named.items())[:_LONGEST_DESCRIPTION]

    def _shown(self, node: Node, row: int) -> str:
        value = self.value(node)
        if isinstance(value, Texts):
            return "missing" if value.codes[row] < 0 else f"'{value.names[value.codes[row]].strip()}'"
        if np.isnan(value[row]):
            return "missing"
        if node.kind == "truth":
            return "true" if value[row] else "false"
        return moment(value[row]) if node.kind == "time" else number(value[row], 10)

    def _markers_of(self, origin: Node) -> tuple[str, ...]:
        return self._markers if origin.op == "column" else ()

    def value(self, tree: Node) -> Value:
        # An evaluator that was kept here would refer back to this block, and leave it to the cycle collector.
        evaluator = Evaluator(self._input, self._named)
        for node in walk([tree]):
            if node.is_computed_time:
                refuse_uncertain(evaluator.numbers(node.args[0]), node.text[node.start : node.end])
        value, rows = evaluator.value(tree), self._block.rows
        if isinstance(value, Texts):
            return Texts(np.broadcast_to(value.codes, rows), value.names)
        return np.broadcast_to(value, rows)

    def _input(self, node: Node) -> Value | None:
        if node.op in ("parameter", "recorded"):
            value = self._parameter_input(node) if node.op == "parameter" else self.recorded(node.value)
            if node.kind == "time" and not isinstance(value, Texts):
                refuse_uncertain(value, node.value)
            return value
        if node.op in OVER_GROUP:  # `values/groups.py` has added its column, with Python strings for text
            cells, codes = self._block.numbers.get(signature(node)), {"": -1}
            if cells is None or node.kind != "text":
                return cells
            rows = np.fromiter((codes.setdefault(cell, len(codes) - 1) for cell in cells.tolist()), np.intp)
            return Texts(rows, list(codes)[1:])
        if node.op == "provided":
            prefix, _, name = node.value.partition(".")
            table, key = self.recipe.lookups[prefix], (prefix, *(each.op for each in node.args))
            if key not in self._found:
                self._found[key] = table.find([self.key(each) for each in node.args])
            return table.column(name, node.kind, self._found[key])
        column = self.recipe.file_column(node)
        if column and self.recipe.is_image_measure(node) and self.images:
            return as_texts(self.images.column(column)) if node.kind == "text" else self.images.column(column)
        return (
            read_column(self._block, column, node.kind, self._markers, self._units.get(column, "")) if column else None
        )

    def _parameter_input(self, node: Node) -> Value:
        """An unknown category keeps its text, so that a filter can name it."""
        if node.value not in self.recipe.categories:
            return self.parameter(node.value).numbers
        texts = self._texts(self.recipe.parameters[node.value], node.value)
        return texts if node.kind == "text" else texts.per_row([category_number(name) for name in texts.names])


def _as_labels(value: Value, kind: Kind | None) -> pa.Array:
    """A computed column as a file would hold it."""
    if not isinstance(value, Texts) and kind != "truth":
        return from_numpy(value + 0.0)
    texts = as_texts(value, is_truth=True)
    return from_texts([None, *texts.names]).take(from_numpy(texts.codes + 1))
