"""Single Python values, as JSON, spreadsheets and pandas hold them."""


def as_text(value: object) -> str:
    """A value as a CSV file would spell it. A whole float has no `.0`, since spreadsheets have no integers."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
