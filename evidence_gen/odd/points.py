"""Expressions on points and boxes of the ODD, given as plain arrays by parameter. A category is its position."""

from collections.abc import Collection, Mapping

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.expressions.bounding import Bounds, Choices
from evidence_gen.expressions.evaluation import Evaluator
from evidence_gen.expressions.intervals import ANY_NUMBER, Interval
from evidence_gen.expressions.texts import Texts, Value, text_key
from evidence_gen.expressions.tree import Node
from evidence_gen.odd.axis import Axis
from evidence_gen.project.categories import category_number


def on_points(axes: Mapping[str, Axis], values: Mapping[str, Floats]) -> Evaluator:
    """A file's column, a lookup and a parameter that is not given count as missing."""

    def inputs(node: Node) -> Value | None:
        if node.op != "parameter" or node.value not in values:
            return None
        numbers, categories = values[node.value], axes[node.value].parameter.categories
        if not categories:
            return numbers
        texts = Texts(np.where(np.isfinite(numbers), numbers, -1).astype(np.intp), categories)
        return texts if node.kind == "text" else texts.per_row([category_number(name) for name in categories])

    return Evaluator(inputs)


def parameter_bounds(node: Node, axis: Axis, box: Interval, mentioned: Collection[str]) -> Bounds:
    """A parameter within a box, in the node's kind. Categories that are not `mentioned` are not told apart."""
    categories = axis.parameter.categories
    if not categories:
        return box
    first, last = box.low.astype(np.intp), box.high.astype(np.intp)
    if node.kind == "text":
        keys = [text_key(name) for name in categories]
        others = np.cumsum([0, *(key not in mentioned for key in keys)])
        listed = {key: box.holds(at) for at, key in enumerate(keys) if key in mentioned}
        return Choices(listed, others[last + 1] > others[first])
    numbers = np.array([category_number(name) for name in categories])
    if np.isnan(numbers).any():
        return ANY_NUMBER
    single = first == last
    return Interval(np.where(single, numbers[first], numbers.min()), np.where(single, numbers[first], numbers.max()))
