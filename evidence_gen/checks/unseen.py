"""Whether the test sets hold groups that an earlier issue trained or validated on (method, "Independence")."""

from itertools import chain

from evidence_gen import limits
from evidence_gen.checks.outcomes import Verdict, inconclusive, joined
from evidence_gen.common.wording import count, listing
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.rosters import shared_group

_NAMED = 50  # in the finding; leaks.csv has them all
_REMEDY = "Test data without these groups would settle this. If the model was trained afresh, record a deviation."


def seen_groups(measurements: Measurements) -> dict[str, list[str]]:
    """By test set, whichever issue learnt from them."""
    seen = {name: each.seen_before for name, each in measurements.datasets.items() if each.seen_before}
    return {name: list(dict.fromkeys(chain(*by_issue.values()))) for name, by_issue in seen.items()}


def with_earlier_issues(verdict: Verdict, project: Project, measurements: Measurements) -> Verdict:
    """The verdict on this issue's sets, extended to the training and validation sets of those that it supersedes."""
    if not (rosters := measurements.rosters):
        return verdict
    gaps, notes = [], []
    for name, groups in seen_groups(measurements).items():
        issues = listing(measurements.datasets[name].seen_before or ())
        finding = f"The {name} set holds {count(len(groups), 'group')} used for training or validation in {issues}"
        gaps.append(inconclusive(f"{finding}: {listing(groups, _NAMED)}.", _REMEDY))
    for name in project.test_sets:
        group, causes = shared_group(project.datasets[name]), {}
        for roster in rosters:
            if measurements.datasets[name].seen_before is None:
                causes[roster.issue] = f"that needs a `group` with shared numbering, of up to {limits.FLIGHTS:,} groups"
            elif roster.digests is None:
                causes[roster.issue] = "that build keeps no list of its groups"
            elif roster.group != group:
                causes[roster.issue] = "its groups were named or numbered in another way"
        notes += [f"The {name} set could not be compared with {issue}: {cause}." for issue, cause in causes.items()]
    if gaps:
        verdict = joined(gaps if verdict.status == "met" else [verdict, *gaps])
    elif project.test_sets and not notes:
        notes = ["No test group was used for training or validation in an earlier issue."]
    return verdict.adding(" ".join(notes)) if notes else verdict
