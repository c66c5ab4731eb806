import pyarrow as pa
import pyarrow.parquet
import pytest
from data.reading import read, source_of, write

from evidence_gen.errors import DataError


@pytest.mark.parametrize(
    ("content", "units"),
    [
        ("alt,sky\n1.5,light rain\n2,snow\n", {}),
        ("Log of May\n\nalt [ft];sky\n1,5;light rain\n;\n2,0;snow\n", {"alt": "ft"}),
        ("Log,\nalt,sky\nm,\n1.5,light rain\n2,snow\n", {"alt": "m"}),
        ("alt,sky\n1.5,light rain,\n2,snow,\n", {}),
        (",alt,sky\n0,1.5,light rain\n1,2,snow\n", {}),
        ('# alt sky\n1.5 "light rain"\n2   snow\n', {}),
        ('{"alt": 1.5, "sky": "light rain", "box": [1]}\n{"alt": 2, "sky": "snow"}\n', {}),
    ],
)
def test_names_units_and_sample(tmp_path, content, units):
    seen = source_of(write(tmp_path, content)).preview()
    assert (seen.names, seen.units, seen.headerless) == (("alt", "sky"), units, False)
    assert {name: values.tolist() for name, values in seen.sample.numbers.items()} == {"alt": [1.5, 2]}
    assert seen.sample.labels["sky"].to_pylist() == ["light rain", "snow"]


@pytest.mark.parametrize("content", ["1 0.5  \n2 0.7  \n", "1;0,5\n2;0,7\n", "# made by a test run\n1,0.5\n2,0.7\n"])
def test_a_file_with_no_header_comes_with_the_settings_to_read_it(tmp_path, content):
    path = write(tmp_path, content)
    seen = source_of(path).preview()
    assert (seen.names, seen.headerless, seen.sample.rows) == (("column_1", "column_2"), True, 2)
    assert read(path, seen.names, **seen.csv.model_dump()).numbers == {"column_1": [1, 2], "column_2": [0.5, 0.7]}


def test_one_column_with_spaces(tmp_path):
    assert source_of(write(tmp_path, "air speed\n1\n2\n")).preview().names == ("air speed",)


def test_parquet(tmp_path):
    table = pa.table({"alt [m]": range(6_000), "box": [[1]] * 6_000, "night": [True] * 6_000})
    pyarrow.parquet.write_table(table, tmp_path / "data.parquet")
    seen = source_of(tmp_path / "data.parquet").preview()
    assert (seen.names, seen.units, list(seen.sample.numbers)) == (("alt", "night"), {"alt": "m"}, ["alt"])
    assert seen.sample.rows == 5_000


@pytest.mark.parametrize(("content", "words"), [("", "empty"), ("a,b\n1,2\n".encode("utf-16"), "encoding:")])
def test_refusals(tmp_path, content, words):
    with pytest.raises(DataError, match=words):
        source_of(write(tmp_path, content)).preview()
