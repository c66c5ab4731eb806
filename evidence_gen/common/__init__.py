"""What every step may use: wording, serialising, safe writes and progress. Knows nothing of ODDs."""

from collections.abc import Callable

VERSION = "0.3.0"
PROJECT_FILE = "evidence.yaml"
OUT_FOLDER = "dossier"


class Progress:
    def stage(self, step: str, total: int | None = None) -> Callable[[int], None]:
        """Begin one of the steps (scan, assess, trace, render). Returns what to call as units of it are done."""
        return lambda _done: None

    def tell(self, text: str) -> None:
        """Something that was done to a file, which the user should hear of."""
