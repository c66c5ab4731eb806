"""An expression as a tree, and a mistake with its place in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["number", "truth", "time", "text"]

NAMES = ("parameter", "recorded", "column", "provided", "derived")
OVER_GROUP = ("group_max", "group_min", "group_mean", "group_count", "previous")  # bound, `value` is the call's text
_SHOWN = 50  # characters on either side of a mistake


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """`op` is an operator, a function's name, "constant" or "name".

    Binding turns each "name" into a "parameter", a file's "column", a "provided" column or a "derived" one, whose
    `value` is the name. A derived column's one argument is its own tree, which all its uses share. A rule
    wraps a parameter in a "recorded" node, for its value before it is snapped or wrapped.
    """

    op: str
    args: tuple["Node", ...] = ()
    value: Any = None
    kind: Kind | None = None
    text: str = ""  # the whole expression that this is a part of
    start: int = 0
    end: int = 0
    is_computed_time: bool = False  # its argument, such as `t / 1000`, is taken as seconds since 1970

    def pointer(self) -> str:
        """Two lines: the text around this part, and carets under it."""
        first, last = max(self.start - _SHOWN, 0), min(max(self.end, self.start + 1), self.start + _SHOWN)
        before = ("…" if first else "") + self.text[first : self.start]
        after = self.text[self.start : last + _SHOWN] + ("…" if last + _SHOWN < len(self.text) else "")
        return f"{before}{after}\n  {' ' * len(before)}{'^' * (last - self.start)}"


class ExpressionError(Exception):
    def __init__(self, node: Node, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.node = node
        self.cause = f"has a mistake at character {node.start + 1}: {cause}"
        self.remedy = f"{node.pointer()}\n  {remedy}"


def walk(roots: Iterable[Node], stop_at: Iterable[str] = ()) -> Iterator[Node]:
    """Each node once, in the order of the text. The derived columns in `stop_at` are not entered."""
    pending, seen, closed = list(roots)[::-1], set(), set(stop_at)
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            if not (node.op == "derived" and node.value in closed):
                pending += node.args[::-1]


def names_used(node: Node) -> Iterator[Node]:
    """The names and the calls over a group in a bound tree's own text, without what lies behind them."""
    if node.op in (*NAMES, *OVER_GROUP):
        yield node
    else:
        for each in node.args:
            yield from names_used(each)


def signature(node: Node) -> str:
    """The same for two bound trees of one project if they compute the same."""
    inner = () if node.op == "derived" else map(signature, node.args)
    return f"{node.op} {node.kind} {str(node.value)!r}({', '.join(inner)})"


def names_in(node: Node, *ops: str) -> tuple[str, ...]:
    """The names of these sorts that a bound tree rests on, through any derived columns."""
    return tuple(dict.fromkeys(each.value for each in walk([node]) if each.op in ops))
