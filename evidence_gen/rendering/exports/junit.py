"""The checks as JUnit XML. A gap fails. A deviation is skipped, so that it never looks like a pass."""

from xml.etree.ElementTree import Element

from evidence_gen.rendering.escaping import add, showable, xml_bytes
from evidence_gen.results.model import Results


def report(results: Results) -> bytes:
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
    for element in (root, *suites.values()):
        totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in totals.items()}
    del root.attrib["skipped"]  # Jenkins' junit-10.xsd allows it on a suite only
    return xml_bytes(root)
