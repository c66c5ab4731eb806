"""The state of a finding, from what was said on it in the order of writing."""

from collections.abc import Sequence
from dataclasses import replace

from evidence_gen.review.records import Record, TracedRecord, person


def with_thread(traced: TracedRecord, replies: Sequence[Record]) -> TracedRecord:
    """Each reviewer accepts only for themselves. The author can close a finding over those who have not."""
    finding, raiser = traced.record, person(traced.record.by)
    events = [(finding.worded, "Finding", finding.by), *((each.written, traced.act(each), each.by) for each in replies)]
    waiting, authors = {raiser}, set()
    objectors: dict[str, str] = {}  # their names as typed
    answered, closer, ending = False, "", "accepted"
    for at, (_, act, by) in enumerate(sorted(events, key=lambda event: event[0])):
        who = person(by)
        if act in ("Accepted", "Withdrawn"):
            waiting.discard(who)
            objectors.pop(who, None)
            ending = act.lower() if who == raiser else ending
        elif act in ("Answer", "Closed"):
            authors |= {who} - {raiser}
            answered, closer = True, by if act == "Closed" else closer
        elif act == "Reopened" and who in authors:  # the author asks the reviewer again
            waiting.add(raiser)
            answered, closer = False, ""
        elif at:  # an objection: a reply, a reopening, or a new wording of the finding
            waiting.add(who)
            answered, closer, objectors[who] = False, "", by
    closure = f"closed by {closer}" if closer else ""
    if not waiting:
        closure = f"closed, {ending} by {finding.by}"
    elif closer and (overruled := [by for who, by in objectors.items() if who != person(closer)]):
        closure += f" over the objection of {', '.join(overruled)}"
    traced = replace(traced, replies=tuple(replies), waiting=tuple(sorted(waiting)), closure=closure)
    return replace(traced, closed=bool(closure), reopened=bool(replies) and not answered)
