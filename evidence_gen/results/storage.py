"""Reading `results.json` back."""

from pathlib import Path

from pydantic import ValidationError

from evidence_gen.common import serialising
from evidence_gen.errors import DataError, Problem
from evidence_gen.results.model import FORMAT, Results

RESULTS_FILE = "results.json"


def results_path(path: Path) -> Path:
    return path / RESULTS_FILE if path.is_dir() else path


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        remedy = "Name a results.json, or the folder that `assess` or `build` wrote."
        raise DataError(Problem(f"cannot be read: {error.strerror}", remedy, str(path))) from None


def parse_results(content: bytes, name: str) -> Results:
    try:
        return serialising.parse(Results, content)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            cause = f"has format {first['input']}, and this version reads up to {FORMAT}"
            remedy = "Upgrade evidence-gen."
        else:
            cause = f"is not a valid results file: {serialising.first_error(error)}"
            remedy = "Use a results.json as `assess` or `build` wrote it."
        raise DataError(Problem(cause, remedy, name)) from None


def read_results(path: Path) -> Results:
    """Read a `results.json`, or the one in a build folder."""
    file = results_path(path)
    return parse_results(read_bytes(file), str(file))
