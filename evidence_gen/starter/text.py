"""The project file's text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from evidence_gen.common.wording import listing
from evidence_gen.project.model import Csv
from evidence_gen.starter.files import Files
from evidence_gen.starter.keys import Keys
from evidence_gen.starter.parameters import Proposal
from evidence_gen.starter.quoting import flow

_TOP = """\
# A starting point, read off the data. An ODD states where the system must work, which no data can tell. So:
# 1. Set each parameter from the requirements, then delete its `confirmed: false`. Until then it cannot be met.
# 2. Give each range and list of categories a target, from a source other than the data that is assessed.
# 3. State each set's origin, and uncomment `group` and `id` where they are right. Independence rests on them.

document:  # without reference, issue and date, every page says DRAFT
  title: Data representativeness and completeness
  # reference: DQ-001
  # issue: 1
  # date: YYYY-MM-DD
"""
_TARGET = '    # target: {{source: {}, distribution: {}, rationale: ""}}'
_MOST_NAMED = 20


def project_text(
    parameters: Mapping[str, Proposal],
    left_out: Mapping[str, Sequence[str]],
    sets: Mapping[str, Files],
    settings: Mapping[str, Csv],
    keys: Keys,
) -> str:
    lines = [_TOP, "odd:", *_odd(parameters), *_left_out(left_out), "", "datasets:"]
    for name, files in sets.items():
        lines += [f"  {name}:", *(f"    {line}" for line in _dataset(files, settings))]
        lines += [f"    # {line}" for line in keys.lines(name)]
    return "\n".join(lines) + "\n"


def _odd(parameters: Mapping[str, Proposal]) -> Iterator[str]:
    prompted = False
    for name, proposal in parameters.items():
        yield f"  {flow(name)}:" + (f"  # {proposal.remark}" if proposal.remark else "")
        yield from (f"    {key}: {flow(value)}" for key, value in proposal.keys.items())
        yield "    confirmed: false"
        if "value" not in proposal.keys:
            yield from [_TARGET.format("SOURCE", "uniform")] if prompted else _sources("range" in proposal.keys)
            prompted = True


def _sources(ordered: bool) -> Iterator[str]:
    yield "    # Uncomment the first source that you have, and fill in the capitals and the rationale:"
    yield _TARGET.format("real-world", "empirical, files: [FILE]")
    yield _TARGET.format("simulation", "empirical, files: [FILE]")
    yield _TARGET.format("physical", "uniform")
    yield _TARGET.format("expert", "normal, mean: MEAN, std: STD" if ordered else "weights, weights: [WEIGHTS]")


def _left_out(left_out: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if left_out:
        yield "\n# Left out (`evidence-gen init --columns a,b` chooses):"
    for reason, names in left_out.items():
        line = f"{reason}: {listing(map(flow, names), _MOST_NAMED)}"
        yield from textwrap.wrap(line, 118, initial_indent="#   ", subsequent_indent="#     ", break_on_hyphens=False)


def _dataset(files: Files, settings: Mapping[str, Csv]) -> Iterator[str]:
    yield f"role: {files.role}" if files.role else "# role: test  # or training, or validation"
    own = {name: settings[name].model_dump(exclude_none=True) for name in files.paths}
    first = next(iter(own.values()))
    if any(csv != first for csv in own.values()):
        yield "files:"
        yield from (f"  - {flow({'path': name, 'csv': csv} if csv else name)}" for name, csv in own.items())
    else:
        yield f"files: {flow(files.patterns)}"
        yield from [f"csv: {flow(first)}"] if first else []
    yield 'origin: ""  # where the data comes from'
