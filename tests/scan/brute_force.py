"""The method's rules for rows and cells, one row at a time and in exact fractions. Shares no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, product


def exact(number):
    return Fraction(str(number))


def edges(parameter, count=None):
    if "edges" in parameter:
        return [exact(edge) for edge in parameter["edges"]]
    low, high = map(exact, parameter["range"])
    count = count or parameter["bins"]
    return [low + (high - low) * at / count for at in range(count + 1)]


def seen(parameter, text, column):
    """The value after its offset, the grid and the circle."""
    if text == "":
        return None
    if "categories" in parameter:
        return text.strip().lower()
    value = exact(text) + exact(column.get("offset", 0))
    if "resolution" in parameter:
        value = round(value / exact(parameter["resolution"])) * exact(parameter["resolution"])
    if parameter.get("circular"):
        low, high = map(exact, parameter["range"])
        value = low + (value - low) % (high - low)
    return value


def place(parameter, value, count=None):
    """A bin's number, or why there is none."""
    if value is None:
        return "missing"
    if "categories" in parameter:
        return parameter["categories"].index(value) if value in parameter["categories"] else "unknown"
    cuts = edges(parameter, count)
    if not cuts[0] <= value <= cuts[-1]:
        return "below" if value < cuts[0] else "above"
    return sum(value >= cut for cut in cuts[1:-1])


def within(odd, exclusion, row):
    def holds(name, condition):
        if "categories" in odd[name]:
            return row[name] in condition
        low, high = map(exact, condition)
        if odd[name].get("circular"):
            period = exact(odd[name]["range"][1]) - exact(odd[name]["range"][0])
            return (row[name] - low) % period <= (high - low if high >= low else (high - low) % period)
        return low <= row[name] <= high

    where, linear = exclusion.get("where", {}), exclusion.get("linear", {})
    if any(row[name] is None for name in where | linear):
        return False
    total = sum(exact(factor) * row[name] for name, factor in linear.items())
    return all(holds(*item) for item in where.items()) and (not linear or total >= exact(exclusion["at_least"]))


def count(odd, exclusions, data, columns, scope):
    """The rows inside the ODD, and for each parameter the rows by bin or reason."""
    inside, tallies = [], {name: Counter() for name in odd}
    for cells in zip(*data.values(), strict=True):
        row = {name: seen(odd[name], text, columns.get(name, {})) for name, text in zip(data, cells, strict=True)}
        places = {name: place(odd[name], value) for name, value in row.items()}
        outside = {"below", "above", "unknown"} & set(places.values()) or any(within(odd, e, row) for e in exclusions)
        inside += [] if outside else [row]
        for name, at in places.items():
            dropped = at == "unknown" or (outside and scope == "odd" and isinstance(at, int))
            tallies[name]["excluded" if dropped else at] += 1
    return inside, tallies


def _probes(parameter, cells):
    """For each cell, the points that decide whether it is excluded: all of a grid's, or both ends and three between."""
    if "categories" in parameter:
        return [[name] for name in parameter["categories"]]
    cuts = edges(parameter, cells)
    if "resolution" not in parameter:
        return [[low + (high - low) * at / 4 for at in range(5)] for low, high in pairwise(cuts)]
    step = exact(parameter["resolution"])
    points = [at * step for at in range(math.ceil(cuts[0] / step), math.floor(cuts[-1] / step) + 1)]
    points = [point for point in points if point < cuts[-1] or not parameter.get("circular")]
    return [[point for point in points if place(parameter, point, cells) == at] for at in range(len(cuts) - 1)]


def completeness(odd, exclusions, inside, strength, bins):
    """The required cells, and those of them that hold a row."""
    sizes = {name: min(bins, parameter.get("bins", bins)) for name, parameter in odd.items()}
    probes = {name: _probes(parameter, sizes[name]) for name, parameter in odd.items()}
    anywhere = {name: sorted({point for cell in cells for point in cell}) for name, cells in probes.items()}

    def wholly(exclusion, box):
        names = list(exclusion.get("where", {}) | exclusion.get("linear", {}))
        points = product(*(box.get(name, anywhere[name]) for name in names))
        return all(within(odd, exclusion, dict(zip(names, point, strict=True))) for point in points)

    required = covered = 0
    for names in combinations(odd, min(strength, len(odd))):
        filled = {tuple(place(odd[name], row[name], sizes[name]) for name in names) for row in inside}
        for cell in product(*(range(len(probes[name])) for name in names)):
            box = {name: probes[name][at] for name, at in zip(names, cell, strict=True)}
            if all(box.values()) and not any(wholly(exclusion, box) for exclusion in exclusions):
                required, covered = required + 1, covered + (cell in filled)
    return required, covered
