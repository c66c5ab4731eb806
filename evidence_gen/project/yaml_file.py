"""A YAML file as plain text values with their line numbers, validated so that one run reports every mistake."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evidence_gen import limits
from evidence_gen.errors import Problem, ProjectError, nearest, suggest
from evidence_gen.project.fields import InvalidValue

KeyPath = tuple[str | int, ...]
Mistakes = Iterator[tuple[KeyPath, str, str]]
"""What a rule yields for each mistake: the key at fault, the cause and a remedy."""
Intact = Callable[..., bool]
"""Whether a key is free of mistakes that are already reported, so that none is reported twice over."""
M = TypeVar("M", bound=BaseModel)

MOST_PROBLEMS = 200  # in one run
_CHARACTERS_PER_VALUE = 50  # long text counts as several values
_NULLS = ("", "~", "null")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_LIKE_TEXT = re.compile(r" (#\S.*|# \d+\s*)")  # a comment that was probably not meant as one
_KEYWORDS = ("unit", "distribution")  # typed as text, but never holding a #
_EXPECTED = {
    "float": ("is not a number", "Write it with a decimal point, and no unit or thousands separator."),
    "finite": ("is not a finite number", "Give a finite number."),
    "int": ("is not a whole number", "Write digits only."),
    "bool": ("is neither true nor false", "Write true or false."),
    "string_type": ("is not text", "Put the text in quotes if it holds a colon, a brace or a bracket."),
    "string_pattern": ("is not in the expected form", "A colour is written in quotes, such as '#17497a'."),
    "tuple": ("is not a list", "Write it as [first, second]."),
    "dict": ("is not a mapping", "Write its entries as key: value, indented below it."),
    "model": ("is not a mapping", "Write its entries as key: value, indented below it."),
}


@dataclass
class YamlFile:
    """Parsed YAML in which every scalar is still the text that was typed, and the mistakes found in it so far."""

    data: dict[str, Any] = field(default_factory=dict)
    places: dict[KeyPath, tuple[str, int]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    dropped: list[KeyPath] = field(default_factory=list)
    _size: int = 0
    _origins: dict[KeyPath, tuple[str, int, int]] = field(default_factory=dict)  # where a value was typed
    _reported: set[object] = field(default_factory=set)
    _lines: dict[str, list[str]] = field(default_factory=dict)  # by file
    _cut: dict[KeyPath, tuple[str, str]] = field(default_factory=dict)  # a value, and the comment that ends it

    @classmethod
    def read(cls, path: Path, name: str) -> "YamlFile":
        document = cls()
        document.data = document.include(path, name, ())
        return document

    def include(self, path: Path, name: str, at: KeyPath) -> dict[str, Any]:
        """Parse a file whose mapping stands at the key `at`."""
        root, content = _compose(path, name)
        self._lines[name] = _LINE_BREAK.split(content.decode("utf-8-sig", errors="replace"))
        if not isinstance(root, yaml.MappingNode):
            raise ProjectError(Problem("holds no YAML mapping", "Write its entries as key: value.", name, 1))
        self.places[at] = (name, root.start_mark.line + 1)
        return self._mapping(root, name, at)

    def _value(self, node: yaml.Node, name: str, at: KeyPath) -> Any:
        self.places.setdefault(at, (name, node.start_mark.line + 1))
        self._visit(node, name, len(at))
        self._locate(node, name, at)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, name, at)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(child, name, (*at, index)) for index, child in enumerate(node.value)]
        return node.value

    def _locate(self, node: yaml.Node, name: str, at: KeyPath) -> None:
        """Keeps where a value was typed, and a comment that may have cut it short."""
        self._origins[at] = (name, node.start_mark.line, node.start_mark.column)
        lines, end = self._lines[name], node.end_mark
        is_plain = isinstance(node, yaml.ScalarNode) and not node.style
        if is_plain and end.line < len(lines) and (comment := _LIKE_TEXT.fullmatch(lines[end.line], end.column)):
            self._cut[at] = (node.value, comment[1].strip())

    def _visit(self, node: yaml.Node, name: str, depth: int) -> None:
        """Every visit counts, so that aliases, merges and repeated keys cannot multiply the work."""
        self._size += 1 + (len(node.value) // _CHARACTERS_PER_VALUE if isinstance(node, yaml.ScalarNode) else 0)
        if depth > limits.YAML_DEPTH or self._size > limits.YAML_NODES:
            raise ProjectError(_too_large(name, node.start_mark.line + 1))

    def _mapping(self, node: yaml.MappingNode, name: str, at: KeyPath) -> dict[str, Any]:
        mapping = {}
        for key, (line, child) in self._entries(node, name, {}).items():
            self.places[(*at, key)] = (name, line)
            null = isinstance(child, yaml.ScalarNode) and not child.style and child.value in _NULLS
            if null:
                self._locate(child, name, (*at, key))
            mapping[key] = None if null else self._value(child, name, (*at, key))
        return mapping

    def _entries(self, node: yaml.Node, name: str, merged: dict[int, None]) -> dict[str, tuple[int, yaml.Node]]:
        """A mapping's keys with their lines and values, including those that `<<` merges in."""
        own: dict[str, tuple[int, yaml.Node]] = {}
        inherited: dict[str, tuple[int, yaml.Node]] = {}
        merged[id(node)] = None
        for key, child in node.value:
            line = key.start_mark.line + 1
            self._visit(key, name, len(merged))
            if not isinstance(key, yaml.ScalarNode):
                self._note(Problem("a key must be plain text", "Put text with braces in quotes.", name, line))
            elif key.value == "<<" and (sources := _merge_sources(child)):
                for source in sources:
                    self._visit(source, name, len(merged))
                    if id(source) not in merged:
                        inherited = self._entries(source, name, merged) | inherited
            elif key.value in own:
                first = own[key.value][0]
                self._note(Problem(f"'{key.value}' is given twice", f"The first is on line {first}.", name, line))
            else:
                own[key.value] = (line, child)
        return inherited | own

    def _note(self, problem: Problem) -> None:
        if len(self.problems) <= MOST_PROBLEMS and problem not in self.problems:
            self.problems.append(problem)

    def report(self, at: KeyPath, cause: str, remedy: str) -> None:
        """Record a mistake at the line of the key, or of the nearest key above it. Aliases do not repeat it."""
        typed = next((at[:end] for end in range(len(at), 0, -1) if at[:end] in self._origins), ())
        mistake = (self._origins.get(typed), at[len(typed) :], cause, remedy)
        if mistake in self._reported:
            return
        self._reported.add(mistake)
        name, line = next(self.places[at[:end]] for end in range(len(at), -1, -1) if at[:end] in self.places)
        label = ".".join(part for part in at if isinstance(part, str))
        self._note(Problem(f"{label} {cause}".strip(), remedy, name, line))

    def intact(self, *at: str | int) -> bool:
        """Whether nothing at, above or below this key was dropped as a mistake."""
        return not any(key[: len(at)] == at[: len(key)] for key in self.dropped)

    def validate(self, model: type[M]) -> M:
        """Build the model, dropping each faulty key and trying again so that later rules still get their turn."""
        self._report_cut_text(model)
        while True:
            try:
                return model.model_validate(self.data)
            except ValidationError as error:
                errors = error.errors(include_url=False)[:MOST_PROBLEMS]
                if len(self.problems) > MOST_PROBLEMS or not self._take(errors, model):
                    raise self.error() from None

    def _report_cut_text(self, model: type[BaseModel]) -> None:
        """YAML ends `Flight test #12` at the `#`. After a number or a keyword, a comment is just that."""
        for at, (value, comment) in self._cut.items():
            known = _model_at(model, at[:-1]).model_fields.get(str(at[-1]))
            is_prose = known is not None and known.annotation is str and at[-1] not in _KEYWORDS
            is_numbered = bool(re.match(r"# ?\d", comment) and re.search(r"[^\W\d_]{2}", value))
            if is_prose or " " in value or (is_numbered and known is None):
                remedy = "Put the whole text in quotes. If a comment is meant, put two spaces before its #."
                self.report(at, f"loses '{comment[:40]}', which YAML takes for a comment", remedy)

    def _take(self, errors: list[ErrorDetails], model: type[BaseModel]) -> bool:
        """Report the errors and drop their keys. False if nothing could be dropped."""
        located = [(self._existing(error["loc"]), error) for error in errors]
        # Each member of a union complains of the same value. Keep the deepest complaint, or else the first.
        deeper = {at[:end] for at, error in located for end in range(len(at))}
        chosen = {at: error for at, error in reversed(located) if at not in deeper}
        progress = False
        for at, error in reversed(chosen.items()):
            known = list(_model_at(model, at[:-1]).model_fields) if error["type"] == "extra_forbidden" else []
            if error["type"] != "missing" or self.intact(*at, error["loc"][-1]):
                self.report(at, *_explain(error, known))
            progress |= self._drop(at, nearest(str(at[-1]), known) if known else None)
        return progress

    def _existing(self, location: KeyPath) -> KeyPath:
        """The parts of pydantic's location that are keys of the file."""
        node: Any = self.data
        at: list[str | int] = []
        for part in location:
            is_key = isinstance(node, dict) and part in node
            is_index = isinstance(node, list) and isinstance(part, int)
            if is_key or is_index:
                node = node[part]
                at.append(part)
        return tuple(at)

    def _drop(self, at: KeyPath, meant: str | None) -> bool:
        """Remove the nearest mapping key, or give a misspelt one its likely name."""
        while at and isinstance(at[-1], int):
            at = at[:-1]
        if not at or self._existing(at) != at:
            return False
        parent: Any = self.data
        for part in at[:-1]:
            parent = parent[part]
        value = parent.pop(at[-1])
        if meant and (*at[:-1], meant) not in self.places:  # a name is tried once, so validation ends
            parent[meant] = value
            self.places[(*at[:-1], meant)] = self.places[at]
        else:
            self.dropped.append(at)
        return True

    def error(self) -> ProjectError:
        return ProjectError(*sorted(self.problems, key=lambda problem: (problem.file, problem.line or 0)))


def _merge_sources(node: yaml.Node) -> list[yaml.Node]:
    sources = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return sources if all(isinstance(source, yaml.MappingNode) for source in sources) else []


def _too_large(name: str, line: int) -> Problem:
    cause = (
        f"is nested deeper than {limits.YAML_DEPTH} levels, or holds more than {limits.YAML_NODES:,} keys and values"
    )
    return Problem(cause, "Aliases count as what they expand to.", name, line)


def _compose(path: Path, name: str) -> tuple[yaml.Node | None, bytes]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.YAML_BYTES + 1)
        if len(content) > limits.YAML_BYTES:
            raise ProjectError(Problem(f"is larger than {limits.YAML_BYTES:,} bytes", "Is this a data file?", name))
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        _check_nesting(yaml.parse(content, loader), name)
        root: yaml.Node | None = yaml.compose(content, loader)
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


def _explain(error: ErrorDetails, known: list[str]) -> tuple[str, str]:
    """A cause and a remedy for one of pydantic's errors."""
    kind, typed = error["type"], error["input"]
    shown = f"('{typed[:40]}') " if isinstance(typed, str) else ""
    if kind == "string_type" and typed is None:
        return "is empty", "Inside braces a comma cuts an unquoted expression: put the whole expression in quotes."
    if kind == "extra_forbidden" and typed is None and not nearest(str(error["loc"][-1]), known):
        return "is not a known key", "Inside braces, put text that holds a comma in quotes."
    if kind == "extra_forbidden":
        return "is not a known key", suggest(str(error["loc"][-1]), known)
    if kind == "missing":
        return f"lacks '{error['loc'][-1]}'", "Add that key."
    if kind == "literal_error":
        return f"{shown}is not a known choice", f"Write {error['ctx']['expected']}."
    if kind == "too_long":
        return "has too many entries", f"It may have at most {error['ctx']['max_length']:,}."
    if kind == "value_error":
        raised = error["ctx"]["error"]
        return f"{shown}{raised}", raised.remedy if isinstance(raised, InvalidValue) else "Correct the value."
    for prefix, (cause, remedy) in _EXPECTED.items():
        if kind.startswith(prefix):
            return shown + cause, remedy
    return f"{shown}is out of bounds", error["msg"].replace("Input", "It").replace(" after validation", "") + "."
