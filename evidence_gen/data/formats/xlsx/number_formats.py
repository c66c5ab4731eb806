"""What a cell's number format does to the value that the user sees (ECMA-376, part 1, 18.8.31)."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from evidence_gen.project.units import is_unit

_BUILT_IN = {"9": "0%", "10": "0.00%", "67": "0%", "68": "0.00%"}
_NOT_CODE = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]')  # text, padding, colours and conditions
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_DIGIT = re.compile(r"[0#?]|general", re.IGNORECASE)


@dataclass(frozen=True)
class NumberFormat:
    unit: str = ""  # that is printed after the number
    hundredfold: bool = False
    rescales: bool = False  # in another way, such as to thousands


def style_formats(root: Element) -> dict[str, NumberFormat]:
    """The formats that do more than round, by the index of a cell's style."""
    codes = _BUILT_IN | {each.get("numFmtId"): each.get("formatCode") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    styled = [codes.get(style.get("numFmtId", "")) or "" for style in root.iterfind("{*}cellXfs/{*}xf")]
    formats = {code: _format(code) for code in set(styled)}
    return {str(index): formats[code] for index, code in enumerate(styled) if formats[code] != NumberFormat()}


def _format(code: str) -> NumberFormat:
    """A code has a section each for positive numbers, negative ones and zero."""
    found = [_section(each) for each in _SECTION.findall(code)[:2] if _DIGIT.search(_NOT_CODE.sub("", each))]
    if len(set(found)) > 1:
        return NumberFormat(rescales=True)
    return found[0] if found else NumberFormat()


def _section(section: str) -> NumberFormat:
    code = _NOT_CODE.sub("", section)
    if code.count("%") > 1 or re.search(r"[0#?],+(?![0#?,])", code):
        return NumberFormat(rescales=True)
    if "%" in code:
        return NumberFormat("%", hundredfold=True)
    text = "".join(quoted or escaped for quoted, escaped in _NOT_CODE.findall(section)).strip(" ()+-")
    return NumberFormat(text if text and is_unit(text) else "")
