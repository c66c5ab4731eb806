"""The commands that assess and render."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evidence_gen import api
from evidence_gen.cli.options import HERE, Formats, NoCache, Out, ProjectArgument, Quiet, Scheduler, examples
from evidence_gen.cli.terminal import progress_bar, say
from evidence_gen.common import OUT_FOLDER

if TYPE_CHECKING:
    from evidence_gen.trace.results import Results

app = typer.Typer()
_BOTH = ",".join(api.FORMATS)


def _folder(project: Path, out: Path | None) -> Path:
    return out or (project if project.is_dir() else project.parent) / OUT_FOLDER


def _say_written(folder: Path) -> None:
    names = [name for name in ("dossier.pdf", "dossier.html") if (folder / name).exists()] or ["results.json"]
    say(f"Wrote {' and '.join(str(folder / name) for name in names)}")


def _finish(results: "Results", folder: Path) -> None:
    from evidence_gen.cli.report import show_verdicts

    show_verdicts(results)
    _say_written(folder)
    raise typer.Exit(1 if results.gaps else 0)


@app.command(epilog=examples("demo", "demo scratch --rows 100000 --format html"))
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where the projects go.")] = Path("demo"),
    rows: Annotated[int, typer.Option(min=300, max=10**9, metavar="N", help="Rows for each project.")] = 1_970_000,
    formats: Formats = _BOTH,
    quiet: Quiet = False,
) -> None:
    """Write the VCAS and HCAS example projects with simulated data, and build their dossiers."""
    from evidence_gen.cli.report import show_verdicts
    from evidence_gen.examples import write_demo

    with progress_bar() as progress:
        progress.stage("simulate")
        projects = write_demo(folder, rows)
    for project in projects:
        with progress_bar() as progress:
            results = api.build(project, formats=formats, progress=progress)
        show_verdicts(results, most_gaps=0)
        _say_written(_folder(project, None))
        say()
    say("The data is simulated, and has gaps on purpose. Open a dossier.html to see where they are.")


@app.command(epilog=examples("assess", "assess project/evidence.yaml --out build --no-cache"))
def assess(
    project: ProjectArgument = HERE,
    out: Out = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Hold the data against the ODD, write results.json and print the verdicts."""
    folder = _folder(project, out)
    with progress_bar() as progress:
        results = api.assess(project, folder, cache=not no_cache, scheduler=scheduler, progress=progress)
    _finish(results, folder)


@app.command(epilog=examples("build --open", "build project/evidence.yaml --out issue-2 --format html"))
def build(
    project: ProjectArgument = HERE,
    out: Out = None,
    formats: Formats = _BOTH,
    open_: Annotated[bool, typer.Option("--open", help="Open the dossier when it is written.")] = False,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Assess, and write the dossier with its exports."""
    folder = _folder(project, out)
    with progress_bar() as progress:
        results = api.build(
            project, folder, formats=formats, cache=not no_cache, scheduler=scheduler, progress=progress
        )
    if open_:
        import webbrowser

        page = folder / "dossier.html"
        if not webbrowser.open((page if page.exists() else page.with_suffix(".pdf")).resolve().as_uri()):
            say("No browser was found to open the dossier in.")
    _finish(results, folder)


@app.command(epilog=examples("render dossier/results.json --out copy", "render results.json --project evidence.yaml"))
def render(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A results.json, or its folder.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The build folder.", show_default="that of RESULTS")
    ] = None,
    formats: Formats = _BOTH,
    project: Annotated[
        Path | None,
        typer.Option("--project", metavar="PROJECT", help="Take the logo and template overrides from here."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write the dossier from a results.json, without the data."""
    folder = out or (results if results.is_dir() else results.parent)
    with progress_bar() as progress:
        api.render(results, folder, formats=formats, project=project, progress=progress)
    _say_written(folder)
