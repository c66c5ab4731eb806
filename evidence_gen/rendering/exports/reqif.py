"""The matrix as ReqIF 1.2. Identifiers are digests of the reference and of names, so every issue has the same."""

import datetime
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from evidence_gen.common import VERSION
from evidence_gen.common.serialising import fingerprint
from evidence_gen.rendering.escaping import add, xml_bytes
from evidence_gen.rendering.exports.matrix import LinkRow
from evidence_gen.results.model import Results
from evidence_gen.trace.catalogue import item_id

_FIELDS = ("ReqIF.ForeignID", "ReqIF.Text", "Kind", "Status", "Evidence")


def _nodes(results: Results, links: Sequence[LinkRow]) -> Iterator[tuple[str, ...]]:
    """The values of `_FIELDS` for each object."""
    evidence = {link.check: link.evidence for link in links}
    yield from ((row.id, row.title + row.caveat, "objective", row.status, "") for row in results.matrix)
    yield from ((item.id, item.text, "item", item.status, "") for item in results.item.values())
    yield from ((each.id, each.text, "requirement", "", "") for each in results.requirements)
    yield from ((each.id, each.finding, "check", each.standing, evidence[each.id]) for each in results.checks)


def _relations(links: Sequence[LinkRow]) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """From what answers to what is answered. A check also points at its item, which its requirement cannot tell."""
    for link in links:
        item = ("item", item_id(link.objective, link.item))
        yield item, ("objective", link.objective)
        yield ("requirement", link.requirement), item
        if link.check:
            yield ("check", link.check), ("requirement", link.requirement)
            yield ("check", link.check), item


class _Writer:
    def __init__(self, results: Results, date: datetime.datetime) -> None:
        # With no reference, only its content tells a project from others, whose objects an import must not overwrite.
        self.scope = results.project.document.reference or fingerprint(results.project, results.build)
        self.date = date.isoformat()

    def id(self, *key: object) -> str:
        return f"_{fingerprint(self.scope, key)}"

    def named(self, parent: Element, path: str, name: str, *key: object) -> Element:
        return add(parent, path, attributes={"IDENTIFIER": self.id(*key), "LAST-CHANGE": self.date, "LONG-NAME": name})

    def types(self, content: Element) -> None:
        self.named(content, "DATATYPES/DATATYPE-DEFINITION-STRING", "Text", "text").set("MAX-LENGTH", "1000000")
        types = add(content, "SPEC-TYPES")
        attributes = add(self.named(types, "SPEC-OBJECT-TYPE", "Trace node", "node"), "SPEC-ATTRIBUTES")
        for field in _FIELDS:
            definition = self.named(attributes, "ATTRIBUTE-DEFINITION-STRING", field, "field", field)
            add(definition, "TYPE/DATATYPE-DEFINITION-STRING-REF", self.id("text"))
        self.named(types, "SPEC-RELATION-TYPE", "Answers", "answers")
        self.named(types, "SPECIFICATION-TYPE", "Traceability", "traceability")

    def node(self, objects: Element, node: Sequence[str]) -> None:
        name, _, kind, _, _ = node
        element = self.named(objects, "SPEC-OBJECT", name, kind, name)
        values = add(element, "VALUES")
        for field, value in zip(_FIELDS, node, strict=True):
            if value:
                attribute = add(values, "ATTRIBUTE-VALUE-STRING", attributes={"THE-VALUE": value})
                add(attribute, "DEFINITION/ATTRIBUTE-DEFINITION-STRING-REF", self.id("field", field))
        add(element, "TYPE/SPEC-OBJECT-TYPE-REF", self.id("node"))

    def relation(self, relations: Element, source: tuple[str, str], target: tuple[str, str]) -> None:
        element = self.named(relations, "SPEC-RELATION", f"{source[1]} answers {target[1]}", source, target)
        add(element, "SOURCE/SPEC-OBJECT-REF", self.id(*source))
        add(element, "TARGET/SPEC-OBJECT-REF", self.id(*target))
        add(element, "TYPE/SPEC-RELATION-TYPE-REF", self.id("answers"))

    def specification(self, specifications: Element, title: str) -> Element:
        element = self.named(specifications, "SPECIFICATION", title, "specification", title)
        add(element, "TYPE/SPECIFICATION-TYPE-REF", self.id("traceability"))
        return add(element, "CHILDREN")

    def entry(self, children: Element, kind: str, name: str) -> Element:
        element = self.named(children, "SPEC-HIERARCHY", name, "entry", kind, name)
        add(element, "OBJECT/SPEC-OBJECT-REF", self.id(kind, name))
        return element


def document(results: Results, links: Sequence[LinkRow], date: datetime.datetime) -> bytes:
    writer, tool = _Writer(results, date), f"evidence-gen {VERSION}"
    root = Element("REQ-IF", xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd")
    header = add(root, "THE-HEADER/REQ-IF-HEADER", attributes={"IDENTIFIER": writer.id("header")})
    heading = {"CREATION-TIME": writer.date, "REQ-IF-TOOL-ID": tool, "REQ-IF-VERSION": "1.0", "SOURCE-TOOL-ID": tool}
    for tag, text in (heading | {"TITLE": results.project.document.title}).items():
        add(header, tag, text)
    content = add(root, "CORE-CONTENT/REQ-IF-CONTENT")
    writer.types(content)
    objects, relations = add(content, "SPEC-OBJECTS"), add(content, "SPEC-RELATIONS")
    for node in _nodes(results, links):
        writer.node(objects, node)
    for source, target in dict.fromkeys(_relations(links)):
        writer.relation(relations, source, target)
    specifications = add(content, "SPECIFICATIONS")
    objectives = writer.specification(specifications, "Objectives")
    for row in results.matrix:
        items = add(writer.entry(objectives, "objective", row.id), "CHILDREN")
        for item in row.items:
            writer.entry(items, "item", item.id)
    for kind, listed in (("requirement", results.requirements), ("check", results.checks)):
        children = writer.specification(specifications, f"{kind.capitalize()}s")
        for each in listed:
            writer.entry(children, kind, each.id)
    return xml_bytes(root)
