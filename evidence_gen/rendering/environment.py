"""The Jinja2 environment: where templates come from, and the filters that format values."""

import hashlib
import os
import re
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from markupsafe import Markup, escape
from platformdirs import user_cache_path

from evidence_gen.checks.kinds import KINDS
from evidence_gen.common import wording
from evidence_gen.project import descriptions
from evidence_gen.project.changes import TOPICS
from evidence_gen.rendering.escaping import showable
from evidence_gen.rendering.outline import MOST_FILES
from evidence_gen.stats import measures
from evidence_gen.trace.matrix import tally

TEMPLATES = Path(str(files("evidence_gen.templates")))
_MARKS = {  # each one's symbol and colour
    "met": ("✓", "#17663a"),
    "not-met": ("✗", "#b3261e"),
    "inconclusive": ("?", "#855400"),
    "open": ("○", "#4b5563"),
    "declared": ("◆", "#155e75"),
    "deviation": ("△", "#6b3fa0"),
    "not-applicable": ("–", "#5b6470"),
}
SYMBOLS = {status: symbol for status, (symbol, _) in _MARKS.items()}
COLOURS = {status: colour for status, (_, colour) in _MARKS.items()}


def _status(status: str, href: str = "", of: str = "", count: int | None = None, filters: str = "") -> Markup:
    """Always a symbol and a word as well as a colour. With `href`, a link. `of` says what has the status."""
    name = "deviations" if status == "deviation" and (count or 0) > 1 else status
    words = "\xa0".join([SYMBOLS[status], *([] if count is None else [f"{count:,}"]), *name.split("-")])
    text = f"{escape(showable(of))}: {words}" if of else words
    if not href:
        return Markup(f'<span class="status {status}">{text}</span>')
    query = f' data-filter="{escape(filters)}"' if filters else ""
    return Markup(f'<a class="status {status}" href="#{href}"{query}>{text}</a>')


def _advice(text: str) -> Markup:
    """The tool's own remedies and notes, in which backticks mark what to type."""
    return Markup(re.sub(r"`([a-z][^`]*)`", r"<code>\1</code>", str(escape(showable(text)))))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z])", text)


def _settling(remedy: str) -> str:
    """The sentences of a remedy that say what evidence would decide a check. The others advise the author."""
    return " ".join(each for each in _sentences(remedy) if re.search("would (probably )?settle", each))


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _chi2(value: float) -> str:
    if value < 1000:
        return wording.number(value, 4)
    return f"{round(value):,}" if value < 1e8 else wording.measure(value)


def _optional(format_value: Any) -> Any:
    return lambda value, *arguments, **options: "–" if value is None else format_value(value, *arguments, **options)


@jinja2.pass_context  # stops Jinja2 from calling this while it compiles, which would cache the value in the template
def _finalize(_context: Context, value: Any) -> Any:
    return showable(value) if type(value) is str else value


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled_templates() -> _CompiledTemplates | None:
    """They are run as code, so they lie where only this user can write, and never in a shared `EVIDENCE_GEN_CACHE`."""
    with suppress(OSError):
        folder = user_cache_path("evidence-gen") / "templates"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if sys.platform == "win32" or (folder.stat().st_uid == os.getuid() and not folder.stat().st_mode & 0o022):
            settings = hashlib.sha256(jinja2.__version__.encode() + Path(__file__).read_bytes()).hexdigest()[:16]
            return _CompiledTemplates(str(folder), f"%s.{settings}.pyc")  # Jinja2 notices a changed template itself
    return None


def make_environment(overrides: Path | None) -> jinja2.Environment:
    """An overriding template finds the one that it replaces under `builtin/`."""
    loader: jinja2.BaseLoader = jinja2.FileSystemLoader(TEMPLATES)
    kind = jinja2.Environment
    if overrides:
        from jinja2.sandbox import ImmutableSandboxedEnvironment as kind  # a project may come from somebody else

        originals = jinja2.PrefixLoader({"builtin": loader})
        loader = jinja2.ChoiceLoader([jinja2.FileSystemLoader(overrides), loader, originals])
    environment = kind(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
        optimized=False,
        bytecode_cache=None if overrides else _compiled_templates(),  # cached templates lack the sandbox's checks
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "status": _status,
        "advice": _advice,
        "paragraphs": _paragraphs,
        "opening": lambda finding: _sentences(finding)[0],
        "settling": _settling,
        "tally": tally,
        "whole": _optional(lambda value: f"{round(value):,}"),
        "number": _optional(wording.number),
        "quantity": _optional(wording.quantity),
        "percent": _optional(wording.percent),
        "measure": _optional(wording.measure),
        "chi2": _chi2,
        "kl": _optional(lambda value: wording.measure(value, measures.KL_LIMITS)),
        "v": _optional(lambda value: wording.measure(value, measures.V_LIMITS)),
        "p": _optional(lambda value: "< 0.001" if value < 0.001 else wording.measure(value, [0.05], 3)),
        "interval": _optional(lambda ends: f"{wording.measure(ends[0], (), 3)}–{wording.measure(ends[1], (), 3)}"),
        "counted": wording.count,
        "listing": wording.listing,
        "extent": descriptions.extent,
        "distribution": descriptions.distribution,
        "condition": descriptions.condition,
    }
    environment.globals |= {
        "zip": zip,
        "KINDS": KINDS,
        "TOPICS": TOPICS,
        "SYMBOLS": SYMBOLS,
        "COLOURS": COLOURS,
        "SOURCES": descriptions.SOURCES,
        "MOST_FILES": MOST_FILES,
        "MOST_CATEGORIES": 500,  # listed in a parameter's section
        "measures": measures,
    }
    return environment
