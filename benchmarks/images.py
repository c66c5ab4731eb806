"""Measure the search for copies, and the time and memory that images and embeddings take. docs/images.md has the table.

PHOTOS is a folder of JPEG photographs, all different. The first 270 are copied, 30 in each disguise.
CleanVision is installed into an environment of its own under SCRATCH. The inputs need 3 GB.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from peers import peer_command
from timing import TOOL, median, once


def prepared(options: argparse.Namespace, name: str) -> Path:
    """Another process writes the input, since a child's peak memory starts at its parent's."""
    folder = options.scratch.absolute() / name
    if not (folder / "evidence.yaml").exists():
        subprocess.run(
            [sys.executable, Path(__file__).with_name("image_inputs.py"), options.photos, folder], check=True
        )
    return folder


def assess(folder: Path) -> list:
    return [TOOL, "assess", folder, "--no-cache"]


def copies(options: argparse.Namespace) -> None:
    """A file's name starts with its photograph's number, so a pair of different numbers is false."""
    import evidence_gen
    from evidence_gen.images import copies as image_copies

    folder = prepared(options, "copies")
    image_copies._EXAMPLES = sys.maxsize  # list every pair
    within = evidence_gen.assess(folder).measurements.datasets["test"].image_repeats
    between = evidence_gen.assess(folder / "split.yaml").measurements.pairs[0].images
    for name, found in (("within one set", within), ("between two sets", between)):
        pairs = [(pair.image.name.split("-")[0], pair.match.name.split("-")[0]) for pair in found.examples]
        right, false = {one for one, other in pairs if one == other}, sum(one != other for one, other in pairs)
        print(f"| Copies {name} | {len(right)} of 270 found, {false} false pairs |")


def peer(options: argparse.Namespace) -> None:
    folder = prepared(options, "copies")
    theirs = peer_command(folder.parent, "cleanvision", "cleanvision", folder, folder / "out")
    pairs = [(once(assess(folder)), once(theirs, (0,))) for _ in range(options.runs)]
    us, them = (median(list(side)) for side in zip(*pairs, strict=True))
    print(f"| `assess` on the same images | {us}; CleanVision {them}; {them.seconds / us.seconds:.1f} times as fast |")


def timed(options: argparse.Namespace, name: str, label: str) -> None:
    folder = prepared(options, name)
    before = sum(os.times()[2:4])  # of the children
    timing = median([once(assess(folder)) for _ in range(options.runs)])
    print(f"| {label} | {timing}; {(sum(os.times()[2:4]) - before) / options.runs:.0f} processor seconds |", flush=True)


def growth(options: argparse.Namespace) -> None:
    for size in (10_000, 100_000):
        timed(options, f"small-{size}", f"{size:,} images of 64 × 48 pixels, in two sets")


def embeddings(options: argparse.Namespace) -> None:
    for size in (100_000, 1_000_000):
        timed(options, f"embeddings-{size}", f"{size:,} embeddings of 512 numbers")


# The copies come last, since they are counted in this process.
JOBS = {"peer": peer, "growth": growth, "embeddings": embeddings, "copies": copies}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, metavar="PHOTOS")
    parser.add_argument("scratch", type=Path, metavar="SCRATCH")
    parser.add_argument("--only", choices=JOBS)
    parser.add_argument("--runs", type=int, default=3, help="of each timing")
    arguments = parser.parse_args()
    for name, job in JOBS.items():
        if arguments.only in (None, name):
            job(arguments)
