"""How long work reports on itself. This base is silent; the command line draws a bar."""

from collections.abc import Callable


class Progress:
    def stage(self, step: str, total: int | None = None) -> Callable[[int], None]:
        """Begin one of the steps (scan, assess, trace, render). Returns what to call as units of it are done."""
        return lambda _done: None

    def tell(self, text: str) -> None:
        """Something that was done to a file, which the user should hear of."""
