import gzip
import json

import pytest
from data.reading import read, refusal, source_of, write

from evidence_gen import limits

ROWS = [{"alt": 0.3, "speed": 5, "note": '],"{'}, {"speed": "6", "box": [1, 2]}, {"alt": float("nan"), "speed": 7}]
NUMBERS = {"alt": [0.3, None, None], "speed": [5, 6, 7]}
COCO = {"info": {"tags": []}, "licenses": [{"id": 1}], "images": ROWS, "annotations": [{"area": 2}] * 9}


@pytest.mark.parametrize("block", [None, 3])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("document", [ROWS, COCO, {"result": {"rows": ROWS}}])
def test_the_list_that_holds_the_columns(tmp_path, document, indent, block):
    path = write(tmp_path, gzip.compress(json.dumps(document, indent=indent).encode("utf-8-sig")), "data")
    assert read(path, block=block).numbers == NUMBERS
    assert source_of(path).preview().names == ("alt", "speed", "note")


def test_a_document_far_longer_than_a_line_may_be(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    monkeypatch.setattr(limits, "HEADER_BYTES", 200)
    path = write(tmp_path, json.dumps({"rows": [{"alt": 1.5 * row} for row in range(500)]}), "data.json")
    result = read(path, ["alt"], block=37)
    assert (result.numbers["alt"], result.reading.description) == (
        [1.5 * row for row in range(500)],
        "JSON, list 'rows'",
    )
    path.write_text(json.dumps([{"alt": 1, "note": "x" * 999}]))
    assert "larger than the limit" in refusal(path, ["alt"], block=37).cause


def test_a_long_list_keeps_its_numbering(tmp_path):
    rows = [{"alt": row / 2, "note": '\\"]}θ\\', "box": [{}]} for row in range(30_000)]
    path = write(tmp_path, json.dumps({"rows": rows, "more": [{"x": 1}]}, ensure_ascii=False), "data.json")
    assert read(path, ["alt"]).numbers == {"alt": [row["alt"] for row in rows]}
    path.write_text("[" + ",\n".join(map(json.dumps, [*rows, {"alt": "x"}])) + "]")
    problem = refusal(path, ["alt"], block=50_000)
    assert problem.cause.startswith("item 30,001 of the list")


def test_one_of_two_lists_must_be_named(tmp_path):
    path = write(tmp_path, json.dumps({"train": ROWS[:1], "test": ROWS}), "data.json")
    assert "'train' and 'test' both" in refusal(path).cause
    assert read(path, sheet="test").numbers == NUMBERS
    assert refusal(path, sheet="tset").remedy == "Did you mean 'test'?"


def test_rows_that_are_lists_and_no_rows(tmp_path):
    path = write(tmp_path, "[[1, 2], [3, 4]]", "data.json")
    assert read(path, header=["alt", "speed"]).numbers == {"alt": [1, 3], "speed": [2, 4]}
    assert "header:" in refusal(path).remedy
    assert read(write(tmp_path, "[]", "data.json")).rows == 0


@pytest.mark.parametrize(
    ("content", "words", "line"),
    [
        ('[{"alt": 1},\n{"alt": "x"}]', "item 2 of the list: in the column 'alt', 'x' is not", None),
        ('[{"alt": 1},\n5]', "item 2 of the list: the row is not a JSON object", None),
        ('[{"alt": 1, "alt": 2}]', "item 1 of the list: the key 'alt' appears twice", None),
        ('[{"alt": 1}\n{"alt": 2}]', "not valid JSON", 2),
        ('[{"alt": 1}]\n[{"alt": 2}]', "Extra data", 2),
        ('[{"alt": 1},', "truncated", None),
        ("", "empty", None),
        ('{"rows": [{"alt": 1}], "more": [1', "truncated", None),
        ('{\n"alt": [1, 2]}', "no list of objects", None),
        ('[{"gps": {"alt": 1}}]', "'gps.alt'", 1),
    ],
)
def test_refusals(tmp_path, content, words, line):
    problem = refusal(write(tmp_path, content, "data.json"), ["alt"])
    assert (words in str(problem), problem.line) == (True, line)
