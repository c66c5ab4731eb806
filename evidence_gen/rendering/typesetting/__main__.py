"""A pickled `Job` in, the pickled PDF and log out."""

import gc
import os
import pickle
import sys

from evidence_gen.rendering.typesetting import NO_PANGO, READY


def main() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing that a library prints may get into the result
    gc.disable()  # the boxes of a layout are needed until the end, so a collection would find little
    try:
        import weasyprint  # noqa: F401
    except OSError:
        sys.exit(NO_PANGO)
    output.write(READY)
    output.flush()
    from evidence_gen.rendering.typesetting.document import typeset

    job = pickle.load(sys.stdin.buffer)
    os.environ["SOURCE_DATE_EPOCH"] = str(int(job.date.timestamp()))
    pickle.dump(typeset(job), output)
    output.flush()


if __name__ == "__main__":
    main()
