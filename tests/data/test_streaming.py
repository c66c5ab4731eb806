"""What holds for every reader: order, progress, change and imports."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet
import pytest
from data.reading import read, refusal, source_of, write

from evidence_gen.data.base import Wanted
from evidence_gen.errors import DataError

CONTENT = "alt,speed\n" + "".join(f"{row},1\n" for row in range(500))


def test_threads_change_neither_the_result_nor_the_fault(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        path = write(tmp_path, CONTENT)
        assert read(path, block=50, run=pool.map) == read(path)
        assert refusal(write(tmp_path, CONTENT + 'x,1\n1,"2\n'), block=50, run=pool.map).line == 502


def test_progress_adds_up_to_the_size(tmp_path):
    steps = []
    with source_of(write(tmp_path, CONTENT)).open_table(Wanted(("alt",))) as reader:
        assert sum(reader.map(lambda block: block.rows, map, steps.append)) == 500
    assert sum(steps) == len(CONTENT)


@pytest.mark.parametrize("change", [lambda path: path.write_text(CONTENT + "1,2\n"), lambda path: path.unlink()])
def test_a_file_that_changes_is_refused(tmp_path, change):
    path = write(tmp_path, CONTENT)
    with source_of(path).open_table(Wanted(("alt",))) as reader, pytest.raises(DataError, match="changed while"):
        list(reader.map(lambda block: change(path), map, lambda size: None))


def test_what_is_not_a_file(tmp_path):
    assert "not a regular file" in refusal(tmp_path).cause
    assert str(tmp_path) not in str(refusal(tmp_path / "absent.csv"))


def test_heavy_libraries_are_imported_only_when_needed(tmp_path):
    write(tmp_path, "alt [ft],sky\n1.5,rain\n,snow\n", "clean.csv")
    write(tmp_path, "alt;sky\n−1,5;0,5\n;\n  \n", "untidy.csv")
    write(tmp_path, '{"alt": 1, "sky": 2}\n', "data.jsonl")
    table = pa.table({"alt": pa.array([1e30], pa.float32()), "sky": pa.array(["a"]).dictionary_encode()})
    pyarrow.parquet.write_table(table, tmp_path / "data.parquet")
    script = """
import sys
from pathlib import Path
from evidence_gen.project.model import Csv
from evidence_gen.data.base import Wanted
from evidence_gen.data.files import DiskFile
from evidence_gen.data.sources import Source
for name in "clean.csv", "untidy.csv", "data.jsonl", "data.parquet":
    source = Source(DiskFile(Path(name)), name if name == "clean.csv" else "key=1/" + name, 0, {}, Csv())
    with source.open_table(Wanted(("alt", "key"), ("sky",), frozenset(["key"]))) as reader:
        list(reader.map(id, map, id))
    print(*(module for module in ("pandas", "pint", "python_calamine", "pyarrow.compute") if module in sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.splitlines() == ["", "pyarrow.compute", "pyarrow.compute", "pyarrow.compute"]
