"""The verdict table, as rows of text for a terminal or a notebook."""

from html import escape
from typing import TYPE_CHECKING

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.wording import measure, percent
from evidence_gen.stats.measures import KL_LIMITS, V_LIMITS

if TYPE_CHECKING:
    from evidence_gen.trace.results import Results

HEADINGS = ("Data set", "Check", "Bins filled", "KL", "V", "Status")


def _measures(result: ParameterResult) -> tuple[str, str, str]:
    return (
        "" if result.bin_coverage is None else percent(result.bin_coverage),
        "" if result.kl is None else f"{measure(result.kl, KL_LIMITS)} {result.kl_rating}",
        "" if result.cramers_v is None else f"{measure(result.cramers_v, V_LIMITS)} {result.v_rating}",
    )


def verdict_rows(results: "Results") -> list[tuple[str, ...]]:
    """Each parameter and each check on a whole set. Missing values and paperwork show only where they are not met."""
    rows: list[tuple[str, ...]] = []
    for check in results.checks:
        if check.kind == "representativeness" and check.dataset and check.parameter:
            result = results.datasets[check.dataset].parameters[check.parameter]
            rows.append((check.dataset, check.parameter, *_measures(result), check.standing))
        elif check.status != "met" or check.kind in ("outside", "sampling", "completeness", "independence"):
            name = f"{check.kind}: {check.parameter}" if check.parameter else check.kind
            rows.append((check.dataset or "", f"({name})", "", "", "", check.standing))
    return rows


def as_html(results: "Results") -> str:
    head = "".join(f"<th>{heading}</th>" for heading in HEADINGS)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in verdict_rows(results))
    caption = escape(results.project.document.title)
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption><tr>{head}</tr>{body}</table>'
