"""Text to a tree. Python's parser reads the spelling, and only the forms of the language are taken from its result."""

import ast
import re
import threading
from dataclasses import replace
from functools import lru_cache

from evidence_gen import limits
from evidence_gen.errors import suggest
from evidence_gen.expressions.functions import ARGUMENTS
from evidence_gen.expressions.tree import ExpressionError, Node

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# Python would pass over a comment, and only warn of a number that runs into a word.
_REFUSED = re.compile(r"#|(?<!\w)\d[\d_]*+\.?+[\d_]*+(?:[eE][+-]?\d[\d_]*+)?+[^\W\d]")
_LANGUAGE = (
    "It has + - * / // % **, comparisons such as ==, `and`, `or`, `not`, `x in [1, 2]`, missing(x) and "
    "where(condition, a, b). Write numbers as 1000.5, and a name with spaces or signs as column('Alt [ft]')."
)
_CUT = "Close it. Inside YAML's braces a comma cuts an unquoted expression: put the whole expression in double quotes."
_LIST = "Put text in quotes, as in `phase in ['climb', 'level']`."
_PARSING = threading.Lock()  # Python 3.11 keeps one count of the parser's depth for all threads


@lru_cache(maxsize=1024)
def parse(typed: str) -> Node:
    """Raises `ExpressionError`."""
    text = re.sub(r"\s", " ", typed).strip().replace("−", "-")
    if not text:
        raise ExpressionError(_at(text, 0), "it is empty", "Write an expression, or remove the entry.")
    _check_characters(text)
    try:
        with _PARSING:
            tree = ast.parse(text, mode="eval")
    except SyntaxError as error:
        place = _at(text, min((error.offset or len(text) + 1) - 1, len(text)))
        if "never closed" in error.msg or "unterminated" in error.msg:
            raise ExpressionError(place, "this bracket or quote is never closed", _CUT) from None
        raise ExpressionError(place, "it cannot be read from here on", _LANGUAGE) from None
    except (RecursionError, MemoryError):
        raise too_deep(_at(text, 0)) from None
    return _read(tree.body, text, 1)


def too_deep(node: Node) -> ExpressionError:
    cause = f"it is nested deeper than {limits.EXPRESSION_DEPTH} levels, counting the derived columns that it uses"
    return ExpressionError(node, cause, "Simplify it. A lookup can replace a long chain of where().")


def _at(text: str, position: int) -> Node:
    shown = "".join(character if character.isprintable() else "?" for character in text)
    return Node("name", text=shown, start=position, end=position + 1)


def _check_characters(text: str) -> None:
    if len(text) > limits.EXPRESSION_LENGTH:
        cause = f"it is longer than {limits.EXPRESSION_LENGTH:,} characters"
        raise ExpressionError(_at(text, limits.EXPRESSION_LENGTH), cause, "Use derived columns or a lookup.")
    for position, character in enumerate(text):
        if character == "\\" or not character.isprintable():
            raise ExpressionError(_at(text, position), "this character is not allowed", "Remove it.")
    unquoted = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), text)
    if found := _REFUSED.search(unquoted):
        raise ExpressionError(_at(text, found.end() - 1), "it cannot be read from here on", _LANGUAGE)


def _place(source: ast.expr, text: str) -> Node:
    """The part of the text that `source` stands for. Python counts bytes, and people count characters."""
    start, end = (len(text.encode()[:offset].decode()) for offset in (source.col_offset, source.end_col_offset))
    return Node("name", value=text[start:end], text=text, start=start, end=end)


def _read(source: ast.expr, text: str, depth: int) -> Node:
    place = _place(source, text)
    if depth > limits.EXPRESSION_DEPTH:
        raise too_deep(place)

    def node(op: str, *args: ast.expr, value: object = None) -> Node:
        return replace(place, op=op, args=tuple(_read(each, text, depth + 1) for each in args), value=value)

    match source:
        case ast.Constant(value=bool() | int() | float() | str() as value):
            return _constant(place, value)
        case ast.Name(id="true" | "false" as word):
            return _constant(place, word == "true")
        case ast.Name():
            return place
        case ast.Attribute(value=ast.Name() as owner, attr=attribute):
            return replace(place, op="dotted", value=f"{_place(owner, text).value}.{attribute}")
        case ast.Subscript(value=ast.Name() as owner, slice=ast.Constant(value=int(index))):
            return replace(place, value=f"{_place(owner, text).value}[{index}]")  # the readers find the list's item
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _signed(node("negative" if isinstance(sign, ast.USub) else "positive", operand))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return node("not", operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return node(_ARITHMETIC[type(op)], left, right)
        case ast.BoolOp(op=op, values=values):
            return node("and" if isinstance(op, ast.And) else "or", *values)
        case ast.Compare(left, [ast.In() | ast.NotIn() as test], [ast.List(listed) | ast.Tuple(listed)]):
            member = node("in", left, *listed)
            if {entry.op for entry in member.args[1:]} != {"constant"}:
                raise ExpressionError(member, "a list holds only numbers or text, and is not empty", _LIST)
            return member if isinstance(test, ast.In) else replace(member, op="not", args=(member,))
        case ast.Compare(left, tests, rest) if all(type(test) in _COMPARISONS for test in tests):
            return node("compare", left, *rest, value=tuple(_COMPARISONS[type(test)] for test in tests))
        case ast.Call(func=ast.Name(id=name) as function, args=args, keywords=[]):
            if name not in ARGUMENTS:
                raise ExpressionError(_place(function, text), f"'{name}' is no function", suggest(name, ARGUMENTS))
            return _call(node(name, *args))
    raise ExpressionError(place, "this is not part of the language", _LANGUAGE)


def _constant(place: Node, value: float | str) -> Node:
    if isinstance(value, str):
        return replace(place, op="constant", value=value, kind="text")
    if abs(value) > 1e100:
        raise ExpressionError(place, "this number is too large", "Keep it within 1e100.")
    return replace(place, op="constant", value=float(value), kind="truth" if isinstance(value, bool) else "number")


def _signed(node: Node) -> Node:
    """A signed number is a constant, so that it can stand in a list."""
    (operand,) = node.args
    if operand.op != "constant" or operand.kind != "number":
        return node
    return _constant(replace(node, args=()), -operand.value if node.op == "negative" else operand.value)


def _call(node: Node) -> Node:
    fewest, most = ARGUMENTS[node.op]
    if not fewest <= len(node.args) <= (len(node.args) if most is None else most):
        needed = str(fewest) if fewest == most else f"{fewest} or {most or 'more'}"
        raise ExpressionError(node, f"{node.op} takes {needed}, not {len(node.args)} arguments", "Correct the call.")
    if node.op != "column":
        return node
    if node.args[0].kind != "text" or not node.args[0].value.strip():
        raise ExpressionError(node.args[0], "column takes a name in quotes", "As in column('Alt [ft]').")
    return replace(node, op="name", args=(), value=node.args[0].value)
