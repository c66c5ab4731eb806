import gzip

import pytest
from data.reading import read, refusal, write

pytestmark = pytest.mark.parametrize("block", [None, 1])


def test_values_of_any_type_and_absent_keys(tmp_path, block):
    content = (
        '\ufeff{"Alt [ft]": 0.3, "other": {"a": [1]}}\r\n'
        '{"speed": 2, "Alt [ft]": "0.7"}\n\n'
        '{"Alt [ft]": NaN, "speed": -Infinity}\n'
        '{"Alt [ft]": -9999, "speed": null}'
    )
    result = read(write(tmp_path, gzip.compress(content.encode())), block=block, missing="-9999")
    assert result.numbers == {"alt": [0.3, 0.7, None, None], "speed": [None, 2, -1e999, None]}
    assert (result.units, result.reading.blank_rows) == ({"alt": "ft"}, 1)
    assert result.reading.description == "JSON Lines, gzip"


def test_labels_are_text_as_written(tmp_path, block):
    path = write(
        tmp_path, '{"a": 60}\n{"a": 1.50}\n{"a": "NA"}\n{"a": true}\n{"a": null}\n{"a": 12345678901234567890}\n'
    )
    assert read(path, [], ["a"], block=block).labels["a"] == ["60", "1.50", "NA", "true", None, "12345678901234567890"]


def test_escaped_keys(tmp_path, block):
    assert read(write(tmp_path, '{"\\u03b8": 1}\n{"θ": 2}\n'), ["θ"], block=block).numbers == {"θ": [1, 2]}


def test_an_empty_file_has_no_rows(tmp_path, block):
    assert read(write(tmp_path, "", "data.jsonl"), block=block).numbers == {"alt": [], "speed": []}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"alt": 1', "not valid JSON"),
        (b'{"alt": 1}{"alt": 2}', "not valid JSON"),
        (b'{"alt":\n1}\n{"alt": 1}{"alt": 2}', "not valid JSON"),
        (b"null", "not a JSON object"),
        (b'{"alt": 1, "alt": 2}', "twice"),
        (b'{"alt": [1]}', "list"),
        (b'{"alt": true}', "'true' is not a number"),
        (b'{"alt": "\xff"}', "encoding:"),
    ],
)
def test_refusals(tmp_path, block, line, words):
    problem = refusal(write(tmp_path, b'{"alt": 0}\n' + line + b"\n"), ["alt"], block=block)
    assert (words in str(problem), problem.line) == (True, 2)
