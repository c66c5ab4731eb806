"""The `evidence-gen` command: a thin layer over the API."""

import gc
import os
import re
import signal
import sys
from pathlib import Path

from evidence_gen.cli.terminal import GuardedStream, console, printable
from evidence_gen.common.writing import writing_to
from evidence_gen.errors import EvidenceError, Problem


def _run() -> None:
    sys.stdout = output = GuardedStream(sys.stdout)
    sys.stderr = GuardedStream(sys.stderr)
    from evidence_gen.cli.app import app

    try:
        app(prog_name="evidence-gen")
    finally:
        if output.failure:
            with writing_to(Path("standard output")):
                raise output.failure


def _report(error: Exception) -> None:
    """An argument that is not UTF-8 can name a folder, so it is refused only where it has failed as text."""
    undecoded = [each for each in sys.argv[1:] if re.search("[\udc80-\udcff]", each)]
    if undecoded and isinstance(error, ValueError):
        typed = os.fsencode(undecoded[0]).decode(errors="backslashreplace")
        remedy = "Set the terminal to UTF-8 and type it again, or rename the file."
        error = EvidenceError(Problem(f"the argument '{typed}' is not UTF-8 text", remedy))
    if isinstance(error, EvidenceError):
        for problem in error.problems:
            console(stderr=True).print("error: ", style="bold red", end="")
            console(stderr=True).print(printable(str(problem)), soft_wrap=True)
    else:
        import traceback

        traceback.print_exception(error)
        print("This is a fault in evidence-gen, not in your files.", file=sys.stderr)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no step uses it, and starting its threads takes time
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # as quick here, and shares NumPy's freed memory
    gc.set_threshold(200_000, 20, 100)  # imports and page layout make many objects and little garbage
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwinds, which removes temporary files
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        _report(error)
        sys.exit(2)  # Python's own 1 would say that the job was done and found a gap
    finally:
        gc.freeze()  # spares the collection at exit
