"""Run evidence-gen and its peers side by side, as whole processes, and print a Markdown table.

Each peer is installed into an environment of its own under SCRATCH, with its telemetry off. It needs 6 GB.
"""

import argparse
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import TOOL, median, once, prepare

PEERS = {
    "cleanvision": "cleanvision==0.3.7",
    "polars": "polars==2.2.*",
    "duckdb": "duckdb==2.0.*",
    "dqm-ml": "dqm-ml==2.0.1 dqm-ml-job==2.0.1",
    "evidently": "evidently==0.7.23 pandas<3.1",
    "deepchecks": "deepchecks==0.19.1 setuptools<80 scikit-learn<1.6 numpy<2 pandas<2.3 plotly<6 category-encoders<2.7",
}
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "True",
    "DISABLE_LATEST_VERSION_CHECK": "True",
}
NEED_REFERENCE = {"evidently", "deepchecks"}
RELEASED = "released"
HTML = "build --format html"


@dataclass(frozen=True)
class Job:
    command: str
    title: str
    input: str  # as `inputs.py` names it
    goals: dict[str, float]  # by peer, how many times as fast we aim to be
    cached: bool = False


JOBS = {
    "many": Job("assess", "3,000 files of 400 rows", "many-1200000", {RELEASED: 4}),
    "demo-cached": Job("assess", "the VCAS demo, cached", "demo", {RELEASED: 1.5}, cached=True),
    "demo": Job("build", "the VCAS demo", "demo", {RELEASED: 1.3}),
    "widest": Job("build", "200 parameters", "widest-100000", {RELEASED: 2}),
    "csv": Job("assess", "19.7 M rows of CSV", "csv-19700000", {"polars": 1, "duckdb": 1, "dqm-ml": 2}),
    "medium": Job("assess", "1.97 M rows", "csv-1970000", {"dqm-ml": 2}),
    "medium-html": Job(HTML, "1.97 M rows", "csv-1970000", {"evidently": 15, "deepchecks": 3.5}),
    "medium-pdf": Job("build", "1.97 M rows", "csv-1970000", {"evidently": 6}),
    "parquet": Job("assess", "19.7 M rows of Parquet", "duckdb-19700000", {"polars": 1, "duckdb": 1}),
    "small": Job("assess", "20,000 rows", "csv-20000", {"dqm-ml": 2}),
}


def peer_command(scratch: Path, peer: str, job: str, *folders: Path) -> list:
    """Installs the peer on first use."""
    python, finished = scratch / peer / "bin/python", scratch / peer / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", scratch / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer].split()], check=True)
        finished.touch()
    return [python, Path(__file__).with_name("peer_jobs.py"), job, *folders]


def project(scratch: Path, name: str, tool: str) -> Path:
    """The input's folder. Each version of evidence-gen builds its own demo."""
    kind, _, rows = name.partition("-")
    if kind not in ("demo", "duckdb"):
        return prepare(scratch, name)
    if kind == "demo":
        folder = scratch / ("demo" if tool == TOOL else "released-demo")
        shutil.rmtree(folder, ignore_errors=True)
        once([tool, "demo", folder, "--format", "html"], EVIDENCE_GEN_CACHE=str(scratch / "demo-cache"))
        return folder / "vcas"
    folder = scratch / name
    if not (folder / "evidence.yaml").exists():
        text = prepare(scratch, f"csv-{rows}")
        subprocess.run(peer_command(scratch, "duckdb", "as-parquet", text, folder), check=True)
    return folder


def command(scratch: Path, job: Job, side: str, released: str) -> list:
    """`side` is a peer, or empty for this version."""
    tool = released if side == RELEASED else TOOL
    folder, out = project(scratch, job.input, tool), scratch / "out" / (side or "ours") / job.input
    if side not in PEERS:
        shutil.rmtree(out, ignore_errors=True)
        return [tool, *job.command.split(), folder, *([] if job.cached else ["--no-cache"]), "--out", out]
    reference = [prepare(scratch, job.input.replace("csv", "reference"))] if side in NEED_REFERENCE else []
    return peer_command(scratch, side, side, folder, out, *reference)


def compare(job: Job, commands: dict[str, list], runs: int, cache: Path) -> None:
    environment = NO_TELEMETRY | {"EVIDENCE_GEN_CACHE": str(cache)}
    timings = {side: [] for side in commands}
    for _ in range(runs + 1):
        for side, arguments in commands.items():
            timings[side].append(once(arguments, (0,) if side in PEERS else (0, 1), **environment))
    ours = median(timings.pop("")[1:])
    for peer, listed in timings.items():
        theirs = median(listed[1:])
        cells = [f"`{job.command}`", job.title, ours, f"{peer}: {theirs}", f"{theirs.seconds / ours.seconds:.2f}"]
        print(f"| {' | '.join(map(str, cells))} | {job.goals[peer]} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--peers", nargs="+", choices=[*PEERS, RELEASED], default=[*PEERS, RELEASED])
    parser.add_argument("--released", metavar="PATH", help="the `evidence-gen` executable of the released version")
    parser.add_argument("--runs", type=int, default=5, help="of each, in turn, after one that warms the disk cache")
    parser.add_argument("--prepare", action="store_true", help="only install the peers and write the inputs")
    options = parser.parse_args()
    scratch = options.scratch.absolute()
    chosen = [peer for peer in options.peers if peer != RELEASED or options.released]
    print("| Command | Input | evidence-gen | Peer | Ratio | Goal |\n|---|---|---|---|--:|--:|")
    for name in options.jobs:
        job = JOBS[name]
        peers = [peer for peer in job.goals if peer in chosen]
        if not peers:
            print(f"Left out `{name}`, which needs one of: {', '.join(job.goals)}", file=sys.stderr)
            continue
        commands = {side: command(scratch, job, side, options.released) for side in ("", *peers)}
        if not options.prepare:
            compare(job, commands, options.runs, scratch / "cache")


if __name__ == "__main__":
    main()
