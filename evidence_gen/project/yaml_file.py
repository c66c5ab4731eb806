"""A YAML file as plain text values with their line numbers, and the mistakes that are found in it."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, nearest, suggest
from evidence_gen.project.fields import InvalidValue

KeyPath = tuple[str | int, ...]
Mistake = tuple[KeyPath, str, str]
"""What a rule yields for each mistake: the key at fault, the cause and a remedy."""
Mistakes = Iterator[Mistake]
M = TypeVar("M", bound=BaseModel)

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MOST_PROBLEMS = 200  # in one run
_CHARACTERS_PER_VALUE = 50  # long text counts as several values
_BYTES_PER_VALUE = 6  # a large journal may hold a value for every so many bytes
_NULLS = ("", "~", "null")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_LIKE_TEXT = re.compile(r" (#\S.*|# \d+\s*)")  # a comment that was probably not meant as one
_KEYWORDS = ("unit", "distribution")  # typed as text, but never holding a #
_COMMA = "Inside braces a comma cuts unquoted text: put the whole text in quotes."
_EXPECTED = {
    "float": ("is not a number", "Write it with a decimal point, and no unit or thousands separator."),
    "finite": ("is not a finite number", "Give a finite number."),
    "int": ("is not a whole number", "Write digits only."),
    "bool": ("is neither true nor false", "Write true or false."),
    "string_type": ("is not text", "Put the text in quotes if it holds a colon, a brace or a bracket."),
    "string_pattern": ("is not in the expected form", "A colour is written in quotes, such as '#17497a'."),
    "tuple": ("is not a list", "Write it as [first, second]."),
    "dict": ("is not a mapping", "Write its entries as key: value. An exclusion's expression goes under `when`."),
    "model": ("is not a mapping", "Write its entries as key: value, indented below it."),
    "literal": ("is not a known choice", "Write {expected}."),
    "too_long": ("has too many entries", "It may have at most {max_length:,}."),
}


class _Place(NamedTuple):
    """Where a key stands, and its value. All aliases of a value share one node."""

    file: str
    line: int
    node: yaml.Node


class YamlFile:
    """Parsed YAML in which every scalar is still the text that was typed, and the mistakes found in it so far."""

    def __init__(self, path: Path, name: str, most_bytes: int = limits.YAML_BYTES) -> None:
        self.places: dict[KeyPath, _Place] = {}
        self.problems: dict[object, Problem] = {}
        self._size, self._most_values, self._most_bytes = 0, limits.YAML_NODES, most_bytes
        self._lines: dict[str, list[str]] = {}  # by file
        self.data = self.include(path, name, ())

    def include(self, path: Path, name: str, at: KeyPath) -> dict[str, Any]:
        """Parse a file whose mapping stands at the key `at`."""
        root, content = _compose(path, name, self._most_bytes)
        self._most_values = max(self._most_values, len(content) // _BYTES_PER_VALUE)
        self._lines[name] = _LINE_BREAK.split(content.decode("utf-8-sig", errors="replace"))
        if not isinstance(root, yaml.MappingNode):
            raise ProjectError(Problem("holds no YAML mapping", "Write its entries as key: value.", name, 1))
        return dict(self._value(_Place(name, root.start_mark.line + 1, root), at))

    def _value(self, place: _Place, at: KeyPath) -> Any:
        self.places[at] = place
        name, _, node = place
        self._visit(node, name, len(at))
        if isinstance(node, yaml.MappingNode):
            return {key: self._value(child, (*at, key)) for key, child in self._entries(node, name, 0).items()}
        if isinstance(node, yaml.SequenceNode):
            children = (_Place(name, child.start_mark.line + 1, child) for child in node.value)
            return [self._value(child, (*at, index)) for index, child in enumerate(children)]
        is_null = isinstance(at[-1], str) and _is_unquoted(node) and node.value in _NULLS  # in a list, it is text
        return None if is_null else node.value

    def _visit(self, node: yaml.Node, name: str, depth: int) -> None:
        """Every visit counts, so that aliases, merges and repeated keys cannot multiply the work."""
        self._size += 1 + (len(node.value) // _CHARACTERS_PER_VALUE if isinstance(node, yaml.ScalarNode) else 0)
        if depth > limits.YAML_DEPTH or self._size > self._most_values:
            raise ProjectError(_too_large(name, node.start_mark.line + 1))

    def _entries(self, node: yaml.Node, name: str, depth: int) -> dict[str, _Place]:
        """A mapping's keys, including those that `<<` merges in. `depth` counts the merges that led here."""
        own: dict[str, _Place] = {}
        merged: list[yaml.Node] = []
        for key, child in node.value:
            line = key.start_mark.line + 1
            self._visit(key, name, depth)
            if not isinstance(key, yaml.ScalarNode):
                self._note(key, Problem("a key must be plain text", "Put text with braces in quotes.", name, line))
            elif key.value == "<<" and (sources := _merge_sources(child)):
                merged += sources
            elif key.value in own:
                first = own[key.value].line
                self._note(key, Problem(f"'{key.value}' is given twice", f"The first is on line {first}.", name, line))
            else:
                own[key.value] = _Place(name, line, child)
        inherited: dict[str, _Place] = {}
        for source in reversed(merged):  # the first one prevails
            self._visit(source, name, depth)
            inherited |= self._entries(source, name, depth + 1)
        return inherited | own

    def _note(self, mistake: object, problem: Problem) -> None:
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.setdefault(mistake, problem)

    def report(self, at: KeyPath, cause: str, remedy: str) -> None:
        """Record a mistake at the line of the key, or of the nearest key above it. Aliases do not repeat it."""
        typed = next(at[:end] for end in range(len(at), -1, -1) if at[:end] in self.places)
        name, line, node = self.places[typed]
        label = ".".join(part for part in at if isinstance(part, str))
        self._note((node, at[len(typed) :], cause, remedy), Problem(f"{label} {cause}".strip(), remedy, name, line))

    def report_all(self, mistakes: Iterable[Mistake]) -> None:
        for mistake in islice(mistakes, MOST_PROBLEMS):
            self.report(*mistake)

    def validate(self, model: type[M]) -> M:
        """Build the model, or raise `ProjectError` with every value that does not fit it."""
        self.report_all(self._cut_texts(model))
        try:
            return model.model_validate(self.data)
        except ValidationError as invalid:
            located = [(self._typed(error["loc"]), error) for error in invalid.errors(include_url=False)]
        # Each member of a union complains of the same value. Keep the deepest complaint, or else the first.
        deeper = {at[:end] for at, _ in located for end in range(len(at))}
        chosen = {at: error for at, error in reversed(located) if at not in deeper}
        self.report_all((at, *_explain(error, _model_at(model, at[:-1]))) for at, error in reversed(chosen.items()))
        raise self.error()

    def _cut_texts(self, model: type[BaseModel]) -> Mistakes:
        """YAML ends `Flight test #12` at the `#`. After a number or a keyword, a comment is just that."""
        for at, (name, _, node) in self.places.items():
            lines, end = self._lines[name], node.end_mark
            comment = end.line < len(lines) and _LIKE_TEXT.fullmatch(lines[end.line], end.column)
            if not (comment and _is_unquoted(node)):
                continue
            known = _model_at(model, at[:-1]).model_fields.get(str(at[-1]))
            is_prose = known is not None and known.annotation is str and at[-1] not in _KEYWORDS
            is_numbered = bool(re.match(r"# ?\d", comment[1]) and re.search(r"[^\W\d_]{2}", node.value))
            if is_prose or " " in node.value or (is_numbered and known is None):
                remedy = "Put the whole text in quotes. If a comment is meant, put two spaces before its #."
                yield at, f"loses '{comment[1].strip()[:40]}', which YAML takes for a comment", remedy

    def _typed(self, location: KeyPath) -> KeyPath:
        """The parts of pydantic's location that are keys of the file."""
        at: KeyPath = ()
        for part in location:
            if (*at, part) in self.places:
                at = (*at, part)
        return at

    def error(self) -> ProjectError:
        problems = dict.fromkeys(self.problems.values())
        return ProjectError(*sorted(problems, key=lambda problem: (problem.file, problem.line or 0)))


def _is_unquoted(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _merge_sources(node: yaml.Node) -> list[yaml.Node]:
    sources = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return sources if all(isinstance(source, yaml.MappingNode) for source in sources) else []


def _too_large(name: str, line: int) -> Problem:
    cause = f"is nested deeper than {limits.YAML_DEPTH} levels, or holds more than {limits.YAML_NODES:,} values"
    return Problem(cause, "Keys count too. Aliases count as what they expand to.", name, line)


def _compose(path: Path, name: str, most_bytes: int) -> tuple[yaml.Node | None, bytes]:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise ProjectError(Problem(f"is larger than {most_bytes:,} bytes", "Is this a data file?", name))
        _check_nesting(yaml.parse(content, LOADER), name)
        root: yaml.Node | None = yaml.compose(content, LOADER)
    except OSError as error:
        raise ProjectError(Problem(f"cannot be read: {error.strerror}", "Check the path.", name)) from None
    except ValueError:
        raise ProjectError(Problem("is not a usable path", "Check the path.", repr(name))) from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        start = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
        remedy = "Indent with spaces, close each bracket and quote, and put text with a colon or a brace in quotes. "
        remedy += "Inside braces, quote an expression that holds a comma or a list."
        cause = f"is not valid YAML: {error.problem}{start}"
        raise ProjectError(Problem(cause, remedy, name, mark.line + 1 if mark else None)) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise ProjectError(Problem(f"is not UTF-8 text: {error.reason}", "Save it as UTF-8.", name, line)) from None
    return root, content


def _check_nesting(events: Iterator[Any], name: str) -> None:
    """Composing recurses, so depth is refused before it, on the flat stream of events."""
    depth = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.YAML_DEPTH:
            raise ProjectError(_too_large(name, event.start_mark.line + 1))


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _model_at(model: type[BaseModel], at: KeyPath) -> type[BaseModel]:
    """The model of the mapping at `at`."""
    parts = iter(at)
    for part in parts:
        if isinstance(part, str) and part in model.model_fields:
            annotation = model.model_fields[part].annotation
            model = _model_in(annotation) or model
            if get_origin(annotation) is dict:
                next(parts, None)  # skips a name that the user chose, which could be a key such as "target"
    return model


def _explain(error: ErrorDetails, model: type[BaseModel]) -> tuple[str, str]:
    """A cause and a remedy for one of pydantic's errors. `model` is that of the mapping in which it lies."""
    kind, typed, known = error["type"], error["input"], model.model_fields
    shown = f"('{typed[:40]}') " if isinstance(typed, str) else ""
    if kind == "extra_forbidden":
        key = str(error["loc"][-1])
        return "is not a known key here", _COMMA if typed is None and not nearest(key, known) else suggest(key, known)
    if kind == "string_type" and typed is None:
        return "is empty", _COMMA
    if kind == "missing":
        return f"lacks '{error['loc'][-1]}'", "Add that key."
    if kind == "value_error":
        raised = error["ctx"]["error"]
        return f"{shown}{raised}", raised.remedy if isinstance(raised, InvalidValue) else "Correct the value."
    for prefix, (cause, remedy) in _EXPECTED.items():
        if kind.startswith(prefix):
            return shown + cause, remedy.format_map(error.get("ctx", {}))
    return f"{shown}is out of bounds", error["msg"].replace("Input", "It").replace(" after validation", "") + "."
