"""The project file's text."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import yaml

from evidence_gen.common.wording import listing
from evidence_gen.starter.columns import IDS, Candidate
from evidence_gen.starter.files import Files
from evidence_gen.starter.proposals import Proposal

_TOP = """\
# A starting point, read off the data. An ODD states where the system must work, which no data can tell. So:
# 1. Set each parameter from the requirements, then delete its `confirmed: false`. Until then it cannot be met.
# 2. Give each range and list of categories a target, from a source other than the data that is assessed.
# 3. State each set's origin, and its `group` or why its rows are `independent`. Give its `id`, if it has one.

document:  # without reference, issue and date, every page says DRAFT
  title: Data representativeness and completeness
  id: {id}  # ties reviewers' notes to this project
  # reference: DQ-001
  # issue: 1
  # date: YYYY-MM-DD
"""
_REQUIREMENTS = """
# DA-04 asks for your own requirements on the data. Uncomment and reword these, or name an export from your
# requirements tool: `requirements: FILE`. A `rule` is verified on every row, and `evidence` cites a document.
# requirements:
#   - {id: DQR-1, item: DA-04(a), text: The data shall come from the intended operation., evidence: FILE}
#   - {id: DQR-2, item: DA-04(b), text: Each file shall name the recorder or simulator that wrote it., evidence: FILE}
#   - {id: DQR-3, item: DA-04(c), text: Each row shall have a reviewed label., rule: not missing(COLUMN)}
#   - {id: DQR-4, item: DA-04(d), text: Each parameter shall have its stated unit and accuracy., evidence: FILE}
#   - {id: DQR-5, item: DA-04(e), text: Each row shall name the recording that it is from., rule: not missing(COLUMN)}
#   - {id: DQR-6, item: DA-04(f), text: Each file shall be checked against its checksum on receipt., evidence: FILE}
#   - {id: DQR-7, item: DA-04(g), text: The targets and criteria shall be agreed in advance., evidence: FILE}
#   - {id: DQR-8, item: DA-04(h), text: No flight shall be in two of the data sets., evidence: FILE}
# A parameter also takes `accuracy` and `traces_to`, and a data set `kind`, `time`, `checksums` and `label`."""
_TARGETS = """\
    # Uncomment the first source that you have, and fill in the capitals and the rationale:
    # target: {source: real-world, distribution: empirical, files: [FILE], rationale: ""}
    # target: {source: simulation, distribution: empirical, files: [FILE], rationale: ""}
    # target: {source: physical, distribution: uniform, rationale: ""}
    # target: {source: expert, distribution: %s, rationale: ""}"""
_SPLIT = """\
    # To divide these files by whole groups, uncomment `group` and `split`, but not `role`. Run `evidence-gen split`.
    # split: {shares: {training: 70%, validation: 15%, test: 15%}, file: split.csv}"""
_PLAIN = re.compile(r"(?:[^\W\d]|\.{1,2}/)[\w./*=-]*")
_RESERVED = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}  # to other YAML readers, too


def project_text(
    odd: Mapping[str, Proposal],
    left_out: Mapping[str, str],
    sets: Mapping[str, Files],
    columns: Sequence[Candidate],
    document_id: str,
) -> str:
    lines = [_TOP.format(id=document_id), "odd:", *_odd(odd), *_left_out(left_out), "", "datasets:"]
    has_many_files = any(len(files.sources) > 1 for files in sets.values())
    for name, files in sets.items():
        lines += [f"  {name}:", *(f"    {line}" for line in _dataset(files))]
        lines += [f"    # {line}" for line in _suggestions(columns, has_many_files, len(sets) > 1)]
    lines += [_SPLIT] if list(sets) == ["data"] else []
    return "\n".join([*lines, _REQUIREMENTS]) + "\n"


def _odd(parameters: Mapping[str, Proposal]) -> Iterator[str]:
    first_varied = next((name for name, proposal in parameters.items() if "value" not in proposal), None)
    for name, proposal in parameters.items():
        yield f"  {flow(name)}:" + (f"  # {proposal['remark']}" if "remark" in proposal else "")
        yield from (f"    {key}: {flow(value)}" for key, value in proposal.items() if key != "remark")
        yield "    confirmed: false"
        if name == first_varied:
            expert = "normal, mean: MEAN, std: STD" if "range" in proposal else "weights, weights: [WEIGHTS]"
            yield _TARGETS % expert
        elif "value" not in proposal:
            yield '    # target: {source: SOURCE, distribution: uniform, rationale: ""}'


def _left_out(reasons: Mapping[str, str]) -> Iterator[str]:
    if reasons:
        yield "\n# Left out (`evidence-gen init --columns a,b` chooses):"
    for reason in dict.fromkeys(reasons.values()):
        line = f"{reason}: {listing((flow(name) for name in reasons if reasons[name] == reason), 20)}"
        yield from textwrap.wrap(line, 118, initial_indent="#   ", subsequent_indent="#     ", break_on_hyphens=False)


def _dataset(files: Files) -> Iterator[str]:
    yield f"role: {files.role}" if files.role else "# role: test  # or training, or validation"
    own = {source.name: source.csv.model_dump(exclude_none=True) for source in files.sources}
    first = next(iter(own.values()))
    if any(csv != first for csv in own.values()):
        yield "files:"
        yield from (f"  - {flow({'path': name, 'csv': csv} if csv else name)}" for name, csv in own.items())
    else:
        yield f"files: {flow(files.patterns)}"
        if first:
            yield f"csv: {flow(first)}"
    yield 'origin: ""  # where the data comes from'


def _suggestions(columns: Sequence[Candidate], has_many_files: bool, has_other_sets: bool) -> Iterator[str]:
    """Lines that only the user may uncomment, since the data cannot prove a key.

    Row numbers make any two sets look independent, and too fine a group splits a flight.
    """
    if image := next((column.name for column in columns if column.names_images), None):
        yield f"images: {{column: {flow(image)}, folder: FOLDER}}  # to measure them, and search them for copies"
    if group := next((column.name for column in columns if column.use == "group"), None):
        yield f"group: [{flow(group)}]  # right only if these are independent, and not renumbered in each file"
    elif has_many_files:
        yield "group: {per: file}  # right only if each file holds one whole flight or run"
    else:
        yield "group: [COLUMN]  # the flight, run or sequence that a row belongs to; or {per: file}"
    if not group:
        yield 'independent: ""  # in place of `group`: why each row is a separate draw'
    if any(column.use == IDS for column in columns):
        yield "id: [COLUMNS]  # together they name one data point, and a copied row would keep them"
    if group and has_other_sets:
        yield "numbering: own  # only if the numbering restarts, so that two sets give one number to different flights"


def flow(value: object) -> str:
    """A value as YAML on one line. PyYAML would leave `1e3` and `y` unquoted, which others read as no text."""
    match value:
        case bool():
            return str(value).lower()
        case int() | float() | Fraction():
            return repr(float(value) + 0.0).removesuffix(".0")
        case str() if _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
            return value
        case Mapping():
            return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(flow, value))}]"
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
