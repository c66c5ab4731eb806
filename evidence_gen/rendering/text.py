"""Users' text, made fit for a page or an XML file without changing what can be shown."""

import re

_UNSHOWABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def showable(text: str) -> str:
    """Control characters, which XML forbids or which would reorder a line, become their escapes."""
    return text if text.isprintable() else _UNSHOWABLE.sub(lambda control: repr(control[0])[1:-1], text)
