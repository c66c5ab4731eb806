"""Zeros in place of rows, as a crash or a bad copy leaves them."""

import gzip

import pytest
from data.reading import refusal, source_of, write

from evidence_gen import limits
from evidence_gen.errors import DataError

CSV = "alt,speed,note\n" + "".join(f"{row},1,a remark that nobody reads\n" for row in range(1000))
JSON = "".join(f'{{"alt": {row}, "speed": 1, "note": "a remark"}}\n' for row in range(1000))


def zeroed(content, start):
    return content[:start] + bytes(4096) + content[start + 4096 :]


@pytest.mark.parametrize("text", [CSV, JSON], ids=["csv", "json"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_zeroed_block_is_refused_wherever_it_is(tmp_path, monkeypatch, text, pack):
    monkeypatch.setattr(limits, "HEADER_BYTES", 5000)
    content = text.encode()
    for start in range(0, len(content), 1024):
        problem = refusal(write(tmp_path, pack(zeroed(content, start))), block=3000)
        assert "NUL byte" in problem.cause
        assert problem.line == content[:start].count(b"\n") + 1


def test_zeros_are_refused_in_utf_16_too(tmp_path):
    assert "NUL byte" in refusal(write(tmp_path, zeroed(CSV.encode("utf-16"), 8192)), encoding="utf-16").cause


def test_a_preview_refuses_zeros(tmp_path):
    with pytest.raises(DataError, match="NUL byte"):
        source_of(write(tmp_path, zeroed(CSV.encode(), 8192))).preview()
