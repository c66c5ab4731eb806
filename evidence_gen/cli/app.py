"""The commands, other than those of `review`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from evidence_gen import api
from evidence_gen.cli.options import HERE, Formats, NoCache, Out, ProjectArgument, Quiet, Scheduler, Strict, examples
from evidence_gen.cli.report import say_dealt, say_draft, say_plan, show_verdicts
from evidence_gen.cli.terminal import progress_bar, say
from evidence_gen.common import OUT_FOLDER, VERSION

if TYPE_CHECKING:
    from evidence_gen.results.model import Results

Schema = Literal["project", "results", "review", "catalogue"]
_BOTH = ",".join(api.FORMATS)
app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=examples("demo", "init train.csv test.csv", "build --open")
    + "\n\nExit status: 0 done, no gap; 1 done, with a gap, a difference or a mismatch; 2 could not run.",
)


def _version(asked: bool) -> None:
    if asked:
        print(f"evidence-gen {VERSION}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Show that data represents and covers an Operational Design Domain, in a dossier for EASA."""


@app.command(
    epilog=examples(
        "init train.csv test.csv",
        "init data/ --columns altitude,speed,weather --out project/evidence.yaml",
        "init 'runs/*.txt.gz' --header unit,cycle,altitude,mach --missing -9999",
    )
)
def init(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Files, folders or patterns.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The project file to write.")] = HERE,
    columns: Annotated[str, typer.Option(metavar="LIST", help="The columns that are parameters.")] = "",
    header: Annotated[str, typer.Option(metavar="LIST", help="Names for the first columns of headerless files.")] = "",
    missing: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="A marker of missing values.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of text files, if not UTF-8.")] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="TEXT", help="Where the files leave it in doubt.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="Where the files leave it in doubt.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of workbooks, if not the longest.")] = None,
    skip: Annotated[int | None, typer.Option(metavar="LINES", help="At the top of each file, and no rows.")] = None,
    padded: Annotated[bool, typer.Option("--padded", help="A recorder left zeros at the files' ends.")] = False,
    quiet: Quiet = False,
) -> None:
    """Write a commented project file to start from."""
    csv = {"missing": missing or None, "encoding": encoding, "delimiter": delimiter, "decimal": decimal, "sheet": sheet}
    settings = {**csv, "skip": skip, "padded": padded or None}
    with progress_bar() as progress:
        draft = api.init(data, out, columns=columns, header=header, csv=settings, progress=progress)
    say_draft(draft)


@app.command(epilog=examples("split", "split project/evidence.yaml --seed 7"))
def split(
    project: ProjectArgument = HERE,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed deals the new groups another way.")] = 0,
    absent: Annotated[bool, typer.Option("--allow-absent", help="Deal even if listed groups are gone.")] = False,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Deal whole flights into training, validation and test sets."""
    with progress_bar() as progress:
        dealt = api.split(
            project, seed=seed, allow_absent=absent, cache=not no_cache, scheduler=scheduler, progress=progress
        )
    say_dealt(dealt)


def _folder(project: Path, out: Path | None) -> Path:
    return out or (project if api.as_path(project).is_dir() else project.parent) / OUT_FOLDER


def _say_written(folder: Path, formats: str) -> None:
    written = [folder / f"dossier.{name}" for name in api.FORMATS if name in formats.lower()]
    say(f"Wrote {' and '.join(map(str, written or [folder / 'results.json']))}")


def _finish(results: "Results", folder: Path, strict: bool, formats: str = "") -> None:
    show_verdicts(results)
    _say_written(folder, formats)
    raise typer.Exit(1 if results.gaps or (strict and results.outstanding) else 0)


@app.command(epilog=examples("demo", "demo scratch --rows 100000 --format html"))
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where the projects go.")] = Path("demo"),
    rows: Annotated[int, typer.Option(min=300, max=10**9, metavar="N", help="Rows for each project.")] = 1_970_000,
    formats: Formats = _BOTH,
    quiet: Quiet = False,
) -> None:
    """Build examples from simulated data. VCAS and HCAS have gaps, and the third is finished."""
    from evidence_gen.examples import write_demo, write_finished

    with progress_bar() as progress:
        progress.stage("simulate")
        projects = write_demo(api.as_path(folder), rows)
    for project in projects:
        with progress_bar() as progress:
            results = api.build(project, formats=formats, progress=progress)
        show_verdicts(results, most_gaps=0)
        _say_written(_folder(project, None), formats)
        say()
    with progress_bar() as progress:
        progress.stage("render")
        finished = write_finished(api.as_path(folder), formats)
    _say_written(finished, formats)
    say("That is a finished dossier at its second issue, with no gap and no open item. Its first issue lies beside it.")
    say()
    say("All data is simulated. VCAS and HCAS have gaps on purpose: open a dossier.html to see where they are.")


@app.command(epilog=examples("assess", "assess project/evidence.yaml --out build --no-cache"))
def assess(
    project: ProjectArgument = HERE,
    out: Out = None,
    strict: Strict = False,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Judge the data against the ODD. Prints the verdicts and writes results.json."""
    folder = _folder(project, out)
    with progress_bar() as progress:
        results = api.assess(project, folder, cache=not no_cache, scheduler=scheduler, progress=progress)
    _finish(results, folder, strict)


@app.command(epilog=examples("build --open", "build project/evidence.yaml --out issue-2 --format html"))
def build(
    project: ProjectArgument = HERE,
    out: Out = None,
    formats: Formats = _BOTH,
    open_: Annotated[bool, typer.Option("--open", help="Open the dossier when it is written.")] = False,
    strict: Strict = False,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Assess, and write the dossier with its exports."""
    folder = _folder(project, out)
    with progress_bar() as progress:
        results = api.build(
            project, folder, formats=formats, strict=strict, cache=not no_cache, scheduler=scheduler, progress=progress
        )
    if open_:
        import webbrowser

        page = folder / "dossier.html"
        if not webbrowser.open((page if page.exists() else page.with_suffix(".pdf")).resolve().as_uri()):
            say("No browser was found to open the dossier in.")
    _finish(results, folder, strict, formats)


@app.command(epilog=examples("render dossier/results.json --out copy", "render results.json --project evidence.yaml"))
def render(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A results.json, or its folder.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The build folder.", show_default="that of RESULTS")
    ] = None,
    formats: Formats = _BOTH,
    strict: Annotated[bool, typer.Option("--strict", help="Write junit.xml as `build --strict` does.")] = False,
    project: Annotated[
        Path | None,
        typer.Option("--project", metavar="PROJECT", help="Take the logo and template overrides from here."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write the dossier from a results.json, without the data."""
    folder = out or (results if api.as_path(results).is_dir() else results.parent)
    with progress_bar() as progress:
        api.render(results, folder, formats=formats, strict=strict, project=project, progress=progress)
    _say_written(folder, formats)


@app.command(
    epilog=examples("plan --dataset test --out plan.csv", "plan project/evidence.yaml --out plan.csv --seed 7")
)
def plan(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    project: ProjectArgument = HERE,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The data set to plan for.", show_default="the only one")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other points, and as many.")] = 0,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Write the points to simulate or collect to close a set's gaps."""
    with progress_bar() as progress:
        made = api.plan(project, dataset, out, seed=seed, cache=not no_cache, scheduler=scheduler, progress=progress)
    if made.rows:
        say_plan(made)
    else:
        say(f"{made.dataset} has no gap that added points would close. Wrote {made.path} with its header only.")
    for note in made.notes:
        say(f"Note: {note}", "yellow")


@app.command(epilog=examples("diff issue-1 issue-2"))
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD_DIR", help="The earlier build, or its results.json.")],
    new: Annotated[Path, typer.Argument(metavar="NEW_DIR", help="The later build, or its results.json.")],
    quiet: Quiet = False,
) -> None:
    """Say what changed between two builds. Exits with 1 if anything did."""
    from evidence_gen.project.changes import TOPICS

    changes = api.diff(old, new)
    if loosened := [change for change in changes if change.loosens]:
        say("Changes that can make a pass easier, and so bear on DM-07-2(c)", "bold red")
        say("".join(f"  ! {change.text}\n" for change in loosened), "red")
    for topic, listed in groupby((change for change in changes if not change.loosens), lambda change: change.topic):
        say(TOPICS[topic], "bold")
        say("".join(f"  {change.text}\n" for change in listed))
    if not changes:
        say("Nothing changed.")
    raise typer.Exit(1 if changes else 0)


@app.command(epilog=examples("verify dossier", "verify dossier --project evidence.yaml"))
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A build folder.")],
    project: Annotated[
        Path | None,
        typer.Option("--project", metavar="PROJECT", help="Also scan this project's data again, without the cache."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Check a build's hashes, measures and statuses. Exits with 1 on a mismatch."""
    with progress_bar() as progress:
        mismatches = api.verify(folder, project, progress=progress)
    for mismatch in mismatches:
        say(f"mismatch: {mismatch}", "red")
    if not mismatches:
        source = "the stored counts" + (" and from the data" if project else "")
        say(f"Verified: the files match SHA256SUMS, and the results follow from {source}.", "green")
    raise typer.Exit(1 if mismatches else 0)


@app.command(epilog=examples("schema project > evidence.schema.json"))
def schema(name: Annotated[Schema, typer.Argument(help="Which file's schema.")]) -> None:
    """Print the JSON Schema of a file format."""
    from evidence_gen.results.schemas import schema_text

    print(schema_text(name), end="")


class _Review(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Its commands import the whole assessment, so they are loaded only when `review` is asked for."""
        from evidence_gen.cli import reviewing

        self.commands = typer.main.get_group(reviewing.app).commands
        return super().parse_args(ctx, args)


_REVIEW_HELP = "Record deviations, declarations and findings in review.yaml."
app.add_typer(typer.Typer(cls=_Review), name="review", help=_REVIEW_HELP, no_args_is_help=True)
