"""The dated record of the ODD and the criteria."""

from evidence_gen.common import Progress
from evidence_gen.data.documents import cited_files
from evidence_gen.project.model import Project
from evidence_gen.project.paths import without_absolute_paths
from evidence_gen.project_scan import scan_project
from evidence_gen.results.project_changes import cited_hashes, lookup_hashes, reference_digests
from evidence_gen.review.journal import new_record
from evidence_gen.review.naming import TypedDate, as_date
from evidence_gen.review.records import Frozen, Record


def freeze(project: Project, by: str, text: str, date: TypedDate) -> Record:
    """It comes before the results, so no data set is read: only references, lookups and the cited files so far."""
    references, lookups = {}, {}
    if project.reference_tables or project.lookups:
        measurements = scan_project(
            project.model_copy(update={"datasets": {}, "requirements": ()}), Progress(), cache=True
        )
        references, lookups = reference_digests(measurements), lookup_hashes(measurements)
    stated = without_absolute_paths(project).model_dump(exclude_unset=True, exclude={"document"})
    stated["criteria"] = project.criteria.model_dump()  # the defaults too, which a later version may change
    cited = cited_hashes(cited_files(project, skip_absent=True))
    frozen = Frozen(project=Project.model_validate(stated), references=references, lookups=lookups, cited=cited)
    return new_record("freeze", "criteria", by, text, date=as_date(date), frozen=frozen)
