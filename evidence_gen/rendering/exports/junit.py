"""The checks as JUnit XML. A gap fails. A deviation is skipped, so that it never looks like a pass."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from evidence_gen.rendering.escaping import add, showable, xml_bytes
from evidence_gen.results.model import Results


def report(results: Results, strict: bool = False) -> bytes:
    root = Element("testsuites", name=showable(results.project.document.title))
    suites: dict[str, Element] = {}
    for check in results.checks:
        suite = check.dataset or "project"
        if suite not in suites:
            suites[suite] = add(root, "testsuite", attributes={"name": suite})
        element = add(suites[suite], "testcase", attributes={"classname": suite, "name": check.id})
        if check.is_gap:
            text = f"{check.finding}\n{check.remedy}"
            add(element, "failure", text, {"type": check.status, "message": check.finding})
        elif check.standing == "deviation":
            add(element, "skipped", attributes={"message": f"Deviation. {check.finding}"})
        else:
            add(element, "system-out", check.finding)
    if strict and (outstanding := list(_outstanding(results))):
        review = add(root, "testsuite", attributes={"name": "outstanding"})
        for kind, name, message in outstanding:
            element = add(review, "testcase", attributes={"classname": "outstanding", "name": f"{kind}/{name}"})
            add(element, "failure", message, {"type": kind, "message": message})
    for element in (root, *root.findall("testsuite")):
        totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in totals.items()}
    del root.attrib["skipped"]  # Jenkins' junit-10.xsd allows it on a suite only
    return xml_bytes(root)


def _outstanding(results: Results) -> Iterator[tuple[str, str, str]]:
    """The kind, name and message of all but the gaps."""
    for item in results.open_items:
        yield "open-item", item.id, f"The applicant has yet to answer this item: {item.text}."
    for traced in results.stale_records:
        name = "/".join(filter(None, (traced.record.subject, traced.record.id)))
        yield "stale-record", name, f"The {traced.record.title} does not count. {traced.stale}"
    for record in (traced.record for traced in results.open_findings):
        yield "open-finding", record.id or record.subject, f"{record.by} on {record.subject}: {record.text}"
