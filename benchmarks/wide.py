"""Time every command, and `assess` on many kinds of input at two sizes, and print Markdown tables. It needs 12 GB."""

import argparse
import shutil
import sys
from pathlib import Path

from timing import TOOL, Timing, median, once, prepare

KINDS = {  # and the smaller number of rows
    "csv": ("CSV", 2_000_000),
    "parquet": ("Parquet", 2_000_000),
    "gzip": ("CSV, gzip", 2_000_000),
    "jsonl": ("JSON Lines", 2_000_000),
    "semicolons": ("Semicolons, decimal commas", 2_000_000),
    "categories": ("Two categorical columns more", 2_000_000),
    "groups": ("Groups", 2_000_000),
    "sets": ("Three sets, groups, overlap check", 2_000_000),
    "textids": ("The same with text ids", 2_000_000),
    "wide": ("30 parameters, three sets, overlap check", 200_000),
    "unused": ("200 unused columns", 100_000),
    "many": ("Files of 400 rows (500 and 5,000)", 200_000),
}
FRAME = """
import sys, evidence_gen, {0}
table = {0}.read_csv(sys.argv[1] + "/test-00000.csv")
evidence_gen.assess(sys.argv[1], tables={{"test": table}})
"""


def timed(runs: int, *arguments: object, statuses: tuple[int, ...] = (0, 1), **environment: str) -> Timing:
    return median([once([TOOL, *arguments], statuses, **environment) for _ in range(runs)])


def inputs(scratch: Path, runs: int) -> None:
    print("| `assess` on | Rows | Time, memory | At ten times the rows |\n|---|--:|---|---|")
    for kind, (title, rows) in KINDS.items():
        small, large = (timed(runs, "assess", prepare(scratch, f"{kind}-{n}"), "--no-cache") for n in (rows, 10 * rows))
        print(f"| {title} | {rows:,} | {small} | {large} |", flush=True)


def commands(scratch: Path, runs: int) -> None:
    sets, wide, out = prepare(scratch, "sets-2000000"), prepare(scratch, "wide-2000000"), scratch / "commands"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    (out / "wrong.yaml").write_text("odd: {h: {rnage: [0, 1]}}\ndatasets: {test: {files: test.csv}}")
    print("\n| Command | Time, memory |\n|---|---|")
    print(f"| A mistake in the project file | {timed(runs, 'assess', out / 'wrong.yaml', statuses=(2,))} |")
    for title, arguments in {
        "`--help`": ["--help"],
        "`demo`": ["demo", out / "demo"],
        "`build`, three sets, 2 M rows": ["build", sets, "--out", out / "sets", "--no-cache"],
        "`build --format html`, 30 parameters": [
            "build",
            wide,
            "--out",
            out / "wide",
            "--format",
            "html",
            "--no-cache",
        ],
        "`build`, 30 parameters": ["build", wide, "--out", out / "wide", "--no-cache"],
        "`render`, three sets": ["render", out / "sets"],
        "`diff`, three sets against 30 parameters": ["diff", out / "sets", out / "wide"],
        "`verify`, three sets": ["verify", out / "sets"],
        "`verify --project`, three sets": ["verify", out / "sets", "--project", sets],
        "`plan`, test set of 300,000 rows": ["plan", sets, "--dataset", "test", "--out", out / "plan.csv"],
        "`review list`, three sets, cached": ["review", "list", "--project", sets],
    }.items():
        print(f"| {title} | {timed(runs, *arguments, EVIDENCE_GEN_CACHE=str(out / 'cache'))} |", flush=True)
    print(f"| `init`, three sets | {timed(1, 'init', *sorted(sets.glob('*.csv')), '--out', out / 'new.yaml')} |")
    for library in ("pandas", "polars"):
        script = [sys.executable, "-c", FRAME.format(library), prepare(scratch, "csv-2000000")]
        print(f"| API: read 2 M rows with {library}, and `assess` the table | {once(script, (0,))} |")


def cache(scratch: Path, runs: int) -> None:
    folder = prepare(scratch, "ten-20000000")
    store, timings = scratch / "cache", {"Cold": [], "One of ten files changed": [], "None changed": []}
    for _ in range(runs):
        shutil.rmtree(store, ignore_errors=True)
        for state, listed in timings.items():
            if state.startswith("One"):
                with (folder / "test-00004.csv").open("a") as file:
                    file.write("1,1,1,850,1\n")
            listed.append(timed(1, "assess", folder, EVIDENCE_GEN_CACHE=str(store)))
    print("\n| `assess`, ten files of 2 M rows | Time, memory | Times as fast |\n|---|---|--:|")
    for state, listed in timings.items():
        print(f"| {state} | {median(listed)} | {median(timings['Cold']).seconds / median(listed).seconds:.1f} |")


def main() -> None:
    parts = {part.__name__: part for part in (inputs, commands, cache)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.scratch.absolute(), options.runs)


if __name__ == "__main__":
    main()
