"""The jobs that `wide.py` times. Each prepares what it needs, untimed, and gives the function that times one run."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import Timing, once, prepare

Run = Callable[[], Timing]
FRAME = """
import sys, evidence_gen, {0}
table = {0}.read_csv(sys.argv[1] + "/test-00000.csv")
evidence_gen.assess(sys.argv[1], tables={{"test": table}})
"""


class Bench:
    """One job at one size, with an empty folder for its outputs and its cache."""

    def __init__(self, scratch: Path, tool: str, rows: int) -> None:
        self.scratch, self.tool, self.rows, self.out = scratch, tool, rows, scratch / "out"
        self.clear()

    def clear(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir(parents=True)

    def input(self, kind: str) -> Path:
        return prepare(self.scratch, f"{kind}-{self.rows}")

    def run(self, *arguments: object, statuses: tuple[int, ...] = (0, 1), **environment: str) -> Timing:
        return once([self.tool, *arguments], statuses, EVIDENCE_GEN_CACHE=str(self.out / "cache"), **environment)

    def project(self, kind: str, **criteria: float) -> Path:
        """The input's project with these criteria, where its review records are cleared away too."""
        project = json.loads((self.input(kind) / "evidence.yaml").read_text())
        for dataset in project["datasets"].values():
            dataset["files"] = str(self.input(kind) / dataset["files"])
        (self.out / "evidence.yaml").write_text(json.dumps(project | {"criteria": criteria}))
        return self.out


@dataclass(frozen=True)
class Job:
    title: str
    rows: int  # at the smaller size, or 0 where it takes no input
    prepare: Callable[[Bench], AbstractContextManager[Run]]
    reads_rows: bool = True  # if not, one size is enough


@contextmanager
def scanning(command: str, kind: str, bench: Bench) -> Iterator[Run]:
    yield partial(bench.run, *command.split(), bench.input(kind), "--no-cache", "--out", bench.out / "result")


@contextmanager
def object_storage(bench: Bench) -> Iterator[Run]:
    command = [sys.executable, Path(__file__).with_name("store.py"), bench.input("csv")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        settings = json.loads(server.stdout.readline() or sys.exit("SeaweedFS did not start."))
        project = bench.input("csv") / "store.yaml"
        yield partial(bench.run, "assess", project, "--no-cache", "--out", bench.out / "result", **settings)


@contextmanager
def afresh(arguments: Callable[[Bench], list], bench: Bench) -> Iterator[Run]:
    def run() -> Timing:
        bench.clear()
        return bench.run(*arguments(bench))

    yield run


@contextmanager
def mistake(bench: Bench) -> Iterator[Run]:
    (bench.out / "wrong.yaml").write_text("odd: {h: {rnage: [0, 1]}}\ndatasets: {test: {files: test.csv}}")
    yield partial(bench.run, "assess", bench.out / "wrong.yaml", statuses=(2,))


@contextmanager
def on_build(command: str, kind: str, bench: Bench) -> Iterator[Run]:
    """`command` may name BUILD, its PROJECT, and an OTHER build of that with a stricter criterion."""
    places = {"BUILD": bench.out / "build", "OTHER": bench.out / "other", "PROJECT": bench.input(kind)}
    bench.run("assess", places["PROJECT"], "--out", places["BUILD"])
    if "OTHER" in command:
        bench.run("assess", bench.project(kind, min_per_bin=2), "--out", places["OTHER"])
    yield partial(bench.run, *(places.get(word, word) for word in command.split()))


@contextmanager
def reviewing(command: str, bench: Bench) -> Iterator[Run]:
    """Before each run, three deviations are recorded and then made stale."""

    def run() -> Timing:
        record = ["--by", "Benchmark", "--reason", "Simulated.", "--project", bench.project("sets")]
        bench.run("review", "deviate", "representativeness/*/theta", *record)
        timing = bench.run("review", *command.split(), "--project", bench.project("sets", min_share=0.1))
        (bench.out / "review.yaml").unlink()
        return timing

    yield run


@contextmanager
def frame(library: str, bench: Bench) -> Iterator[Run]:
    script = [Path(bench.tool).with_name("python"), "-P", "-c", FRAME.format(library), bench.input("csv")]
    yield partial(once, script, (0,), EVIDENCE_GEN_CACHE=str(bench.out / "cache"))


@contextmanager
def cached(kind: str, changed: int, bench: Bench) -> Iterator[Run]:
    """Each run finds the cache as the run before left it, and this many files a row longer."""
    files = {path: path.stat().st_size for path in sorted(bench.input(kind).glob("*.csv"))[:changed]}
    assess = partial(bench.run, "assess", bench.input(kind), "--out", bench.out / "result")

    def run() -> Timing:
        for path in files:
            with path.open("a") as file:
                file.write("1,1,1,850,1\n")
        return assess()

    assess()
    try:
        yield run
    finally:
        for path, size in files.items():
            with path.open("r+b") as file:
                file.truncate(size)


def _demo(bench: Bench) -> list:
    return ["demo", bench.out / "demo"]


def _init(bench: Bench) -> list:
    return ["init", *sorted(bench.input("sets").glob("*.csv")), "--out", bench.out / "new.yaml"]


def _cold(kind: str, bench: Bench) -> list:
    return ["assess", bench.input(kind), "--out", bench.out / "result"]


def _split(bench: Bench) -> list:
    return ["split", bench.project("split"), "--no-cache"]


@contextmanager
def dealt(bench: Bench) -> Iterator[Run]:
    bench.run(*_split(bench))
    yield partial(bench.run, "assess", bench.out, "--no-cache", "--out", bench.out / "result")


def _assessing(kinds: dict[str, tuple[str, int]]) -> dict[str, Job]:
    return {kind: Job(title, rows, partial(scanning, "assess", kind)) for kind, (title, rows) in kinds.items()}


M = 1_000_000
FORMATS = {
    "csv": ("CSV", M),
    "gzip": ("CSV, gzip", M),
    "semicolons": ("CSV, semicolons and decimal commas", M),
    "breaks": ("CSV, a line break in every row", M),
    "unused": ("CSV, 200 unused columns", 50_000),
    "many": ("CSV, files of 400 rows (500 and 5,000)", 200_000),
    "parquet": ("Parquet", M),
    "arrow": ("Arrow", M),
    "jsonl": ("JSON Lines", M),
    "json": ("JSON document", 200_000),
    "xlsx": ("xlsx", 20_000),
    "hdf5": ("HDF5", M),
    "matlab": ("MATLAB 5", M),
    "npz": ("NumPy's npz", M),
}
FEATURES = {
    "categories": ("Two categorical parameters more", M),
    "cases": ("The same, and two targets of six cases", M),
    "ready": ("Three parameters more, from ready columns", M),
    "expressions": ("The same, derived: an angle, a choice, a local hour", M),
    "lookups": ("One parameter more, from a lookup of 1,000 rows", M),
    "rules": ("Five rules, a scenario and an exclusion", M),
    "groups": ("Groups and ids", M),
    "over": ("The same, and two expressions over flights", M),
    "predicted": ("Groups, ids and a column of predictions that is not used", M),
    "performance": ("The same, with two `performance` entries", M),
    "model": ("The same, with the predictions in a lookup", M),
    "hold": ("Groups and ids, with `hold` on two columns", M),
    "sets": ("Three sets, with groups and ids", M),
    "textids": ("The same, with text ids", M),
    "flights": ("Three sets, one flight to a file (198 and 1,998)", M),
    "wide": ("30 parameters in three sets", 200_000),
    "embeddings": ("Embeddings of 128 numbers in two sets", 20_000),
}
STORED = {"s3": Job("CSV, from SeaweedFS on the same machine", M, object_storage)} if shutil.which("weed") else {}
COMMANDS = {
    "help": Job("`--help`", 0, partial(afresh, lambda bench: ["--help"])),
    "mistake": Job("A mistake in the project file", 0, mistake),
    "demo": Job("`demo`", 0, partial(afresh, _demo)),
    "init": Job("`init`", M, partial(afresh, _init)),
    "split": Job("`split`, of one source", M, partial(afresh, _split)),
    "build": Job("`build`", M, partial(scanning, "build", "sets")),
    "build-wide": Job("`build`, 30 parameters", 200_000, partial(scanning, "build", "wide")),
    "render": Job("`render`", M, partial(on_build, "render BUILD", "sets"), reads_rows=False),
    "diff": Job("`diff`", M, partial(on_build, "diff BUILD OTHER", "sets"), reads_rows=False),
    "verify": Job("`verify`", M, partial(on_build, "verify BUILD", "sets"), reads_rows=False),
    "verify-data": Job("`verify --project`", M, partial(on_build, "verify BUILD --project PROJECT", "sets")),
    "plan": Job("`plan`, for the test set", 200_000, partial(scanning, "plan --dataset test", "sets")),
    "plan-wide": Job("The same, 30 parameters", 200_000, partial(scanning, "plan --dataset test", "wide")),
    "list": Job("`review list`, cached", M, partial(reviewing, "list")),
    "renew": Job("`review renew`, cached", M, partial(reviewing, "renew representativeness/* --by Benchmark")),
    "freeze": Job("`review freeze`, cached", M, partial(reviewing, "freeze --by Benchmark")),
    "deviate": Job("`review deviate`, cached", M, partial(reviewing, "deviate */theta --by Benchmark --reason Again.")),
    "pandas": Job("API: read one set with pandas, and `assess` the table", M, partial(frame, "pandas")),
    "polars": Job("API: read one set with Polars, and `assess` the table", M, partial(frame, "polars")),
}
CACHE = {
    "cold": Job("Ten files, none cached", 2 * M, partial(afresh, partial(_cold, "ten"))),
    "changed": Job("One of them changed", 2 * M, partial(cached, "ten", 1)),
    "warm": Job("None changed", 2 * M, partial(cached, "ten", 0)),
    "copies-cold": Job("Ten near copies, none cached", 1_970_000, partial(afresh, partial(_cold, "copies"))),
    "copies-warm": Job("The same, all cached", 1_970_000, partial(cached, "copies", 0)),
}
TABLES = {
    "`assess` on": _assessing(FORMATS) | STORED,
    "`assess` with": _assessing(FEATURES) | {"dealt": Job("One source, split into three sets", M, dealt)},
    "Command, on three sets with groups and ids": COMMANDS,
    "`assess` with the cache": CACHE,
}
