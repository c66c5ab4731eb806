"""Run evidence-gen and its peers side by side, as whole processes with no cache, and print a Markdown table.

Each peer is installed into an environment of its own under SCRATCH, with its telemetry off. It needs 4 GB.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from timing import TOOL, median, once, prepare

PEERS = {
    "dqm-ml": "dqm-ml==2.0.1 dqm-ml-job==2.0.1",
    "evidently": "evidently==0.7.23 pandas<3.1",
    "deepchecks": "deepchecks==0.19.1 setuptools<80 scikit-learn<1.6 numpy<2 pandas<2.3 plotly<6 category-encoders<2.7",
}
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "True",
    "DISABLE_LATEST_VERSION_CHECK": "True",
}
JOBS = [  # rows, our command, the peer, and how many times as fast we aim to be
    (1_970_000, "assess", "dqm-ml", 2),
    (19_700_000, "assess", "dqm-ml", 2),
    (1_970_000, "build --format html", "evidently", 7),
    (1_970_000, "build --format html", "deepchecks", 3.5),
    (1_970_000, "build", "evidently", 3),
    (20_000, "assess", "dqm-ml", 2),
    (20_000, "build --format html", "evidently", 2),
]


def installed(scratch: Path, peer: str) -> Path:
    python = scratch / peer / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", scratch / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer].split()], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--runs", type=int, default=5, help="of each, in turn, after one that warms the disk cache")
    options = parser.parse_args()
    scratch = options.scratch.absolute()
    print("| Job | Rows | evidence-gen | Peer | Ratio | Goal |\n|---|--:|---|---|--:|--:|")
    for rows, command, peer, goal in JOBS:
        folder = prepare(scratch, f"csv-{rows}")
        reference = folder if peer == "dqm-ml" else prepare(scratch, f"reference-{rows}")
        ours = [TOOL, *command.split(), folder, "--no-cache"]
        theirs = [
            installed(scratch, peer),
            Path(__file__).with_name("peer_jobs.py"),
            peer,
            folder,
            reference,
            scratch / "out",
        ]
        pairs = [(once(ours), once(theirs, (0,), **NO_TELEMETRY)) for _ in range(options.runs + 1)][1:]
        us, them = (median(list(side)) for side in zip(*pairs, strict=True))
        print(
            f"| `{command}` | {rows:,} | {us} | {peer}: {them} | {them.seconds / us.seconds:.1f} | {goal} |", flush=True
        )


if __name__ == "__main__":
    main()
