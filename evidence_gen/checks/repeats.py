"""Whether a table's rows are copies of each other (method, "Repeats")."""

from evidence_gen.checks.outcomes import Verdict, inconclusive
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.measurements import FileRecord, Measured


def repeat_doubt(domain: Domain, measured: Measured) -> Verdict | None:
    """Why the rows of a data set or reference may count some data more than once. None if nothing shows that."""
    first_with: dict[str, FileRecord] = {}
    for file in measured.files:
        first = first_with.setdefault(file.sha256, file)
        names_parameter = any(f"{name}=" in file.part for name in domain.axes)
        if first is not file and file.rows and "=" in file.part and not names_parameter:
            return inconclusive(f"{file.path} has the same content as {first.path}.", "Remove the copies.")
    return None
