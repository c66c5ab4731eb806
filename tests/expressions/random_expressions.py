"""Seeded random expressions, each with its value worked out row by row in plain Python. None is missing."""

import math
import operator

NAMES = ("a", "b", "c")
OF_ONE = {
    "abs": abs,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
    "exp": math.exp,
    "log": math.log,
    "degrees": math.degrees,
    "-": operator.neg,
}
OF_TWO = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": operator.truediv,
    "({} // {})": operator.floordiv,
    "({} % {})": operator.mod,
    "(({}) ** {})": math.pow,
    "min({}, {})": min,
    "max({}, {})": max,
    "hypot({}, {})": math.hypot,
    "arctan2({}, {})": lambda y, x: math.atan2(y + 0.0, x + 0.0),
}
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


def applied(function, *parts):
    def value(row):
        arguments = [part(row) for part in parts]
        return None if None in arguments else function(*arguments)

    return value


def number(random, depth):
    """The text, and a function of a row. That raises where Python has no finite answer."""
    choice = random.random()
    if depth == 0 or choice < 0.1:
        name, constant = random.choice(NAMES), random.choice([0, 1, 2, 3, -1, -2, 0.5])
        return (name, lambda row: row[name]) if random.random() < 0.7 else (str(constant), lambda row: constant)
    (one, first), (other, second) = number(random, depth - 1), number(random, depth - 1)
    if choice < 0.4:
        name = random.choice(list(OF_ONE))
        return f"{name}({one})", applied(OF_ONE[name], first)
    if choice < 0.9:
        form = random.choice(list(OF_TWO))
        return form.format(one, other), applied(OF_TWO[form], first, second)
    text, test = condition(random, depth - 1)
    return f"where({text}, {one}, {other})", lambda row: {True: first, False: second, None: test}[test(row)](row)


def condition(random, depth):
    choice = random.random()
    if depth == 0 or choice < 0.5:
        name, sign = random.choice(NAMES), random.choice(list(TESTS))
        text, value = number(random, min(depth, 1))
        if choice < 0.05:
            return f"missing({name})", lambda row: row[name] is None
        if choice < 0.1:
            return f"({name} in [-1, 2])", applied(lambda each: each in (-1, 2), lambda row: row[name])
        return f"({text} {sign} {name})", applied(TESTS[sign], value, lambda row: row[name])
    (one, first), (other, second) = condition(random, depth - 1), condition(random, depth - 1)
    if choice < 0.6:
        return f"(not {one})", applied(operator.not_, first)
    decisive = choice < 0.8

    def joined(row):
        sides = [first(row), second(row)]
        return decisive if decisive in sides else None if None in sides else not decisive

    return f"({one} {'or' if decisive else 'and'} {other})", joined


PIECES = [
    *"()[],.'\"#\\+-*/%<>=!~^&|@:;{} \n\t\0é−µ\ud800",
    *(
        "and",
        "or",
        "not",
        "in",
        "is",
        "if",
        "else",
        "lambda",
        "None",
        "true",
        "1e999",
        "0x1f",
        "1j",
        "9" * 30,
        "1",
        "f",
    ),
    *("where(", "hour(", "time(", "column(", "missing(", "'x'", "'UTC'", "'2026-01-01'", "t.x", "a", "k", "d", "**"),
]


def damaged(random):
    """An expression with a few pieces put in or cut out."""
    text = random.choice([number, condition])(random, random.randrange(4))[0]
    for _ in range(random.randrange(4)):
        at = random.randrange(len(text) + 1)
        piece = random.choice(PIECES) * random.choice([0, 1, 1, 1, 1, 1, 2, 300])
        text = text[:at] + piece + text[at + random.randrange(3) :]
    return text
