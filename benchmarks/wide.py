"""Time every command, and `assess` on many kinds of input, at two sizes, and print Markdown tables. It needs 14 GB."""

import argparse
from pathlib import Path

from timing import TOOL, Timing, median
from wide_jobs import TABLES, Bench, Job


def cell(timing: Timing, processor: bool) -> str:
    return str(Timing(timing.processor, timing.mib) if processor else timing)


def row(job: Job, options: argparse.Namespace) -> str:
    sizes = [job.rows, 10 * job.rows] if job.rows and job.reads_rows and not options.small else [job.rows]
    cells = []
    for rows in sizes:
        bench = Bench(options.scratch.absolute(), options.tool, rows)
        with job.prepare(bench) as run:
            cells.append(cell(median([run() for _ in range(options.runs)]), options.processor))
    return f"| {job.title} | {f'{job.rows:,}' if job.rows else ''} | {cells[0]} | {''.join(cells[1:])} |"


def main() -> None:
    names = [name for jobs in TABLES.values() for name in jobs]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="JOB", help=", ".join(names))
    parser.add_argument("--small", action="store_true", help="leave out the larger size")
    parser.add_argument("--processor", action="store_true", help="give processor time, for a busy machine")
    parser.add_argument("--tool", default=TOOL, help="the evidence-gen of another installation")
    options = parser.parse_args()
    time = "Processor time" if options.processor else "Time"
    for heading, jobs in TABLES.items():
        if chosen := [job for name, job in jobs.items() if name in options.only]:
            print(f"\n| {heading} | Rows | {time}, memory | At ten times the rows |\n|---|--:|---|---|")
            for job in chosen:
                print(row(job, options), flush=True)


if __name__ == "__main__":
    main()
