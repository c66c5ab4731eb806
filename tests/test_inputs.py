"""Files as users save them, in combination, from the file to the counts. `readers/` has each fault on its own."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import FLIGHT_ODD, contents, flights, run, write_project

import evidence_gen
from evidence_gen.common import serialising

FRAME = pd.DataFrame(flights(1, 60)).assign(h=lambda frame: frame.h.round(1).mask(frame.index % 97 == 0))
KEYS = {"id": ["encounter", "step"], "group": "encounter"}


def as_excel_saves_it(path):
    body = (
        FRAME.rename(columns={"h": " H [ft]", "speed": "Speed (kt)"}).assign(note='gusty; "very"\nrough').iloc[:, ::-1]
    )
    text = body.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n", na_rep="#N/A")
    path.write_bytes(gzip.compress(f"\ufeffsep=;\r\nCampaign 12\r\n;;;;;\r\n{text};;;;;\r\n".encode()))


def in_metres_with_a_units_row(path):
    header, body = (
        FRAME.assign(h=FRAME.h * 0.3048, weather=FRAME.weather.str.upper()).to_csv(sep="\t", index=False).split("\n", 1)
    )
    path.write_text(f"# exported\n{header}\n-\t-\tm\tkt\t-\n{body.rstrip()}")


WRITERS = {
    "excel.csv.gz": as_excel_saves_it,
    "metres.tsv": in_metres_with_a_units_row,
    "float32.parquet": lambda path: FRAME.astype(
        {"h": "float32", "speed": "float32", "weather": "category"}
    ).to_parquet(path),
    "table.arrow": FRAME.to_feather,
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "book.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2),
}


def tally(project, **options):
    measured = evidence_gen.assess(project, **options).measurements.datasets["test"]
    return serialising.plain((measured.tally, measured.groups))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    project = write_project(
        tmp_path_factory.mktemp("clean"), FLIGHT_ODD, {"test": FRAME.to_dict("list")}, {"test": KEYS}
    )
    counts = evidence_gen.assess(project).datasets["test"].parameters["h"].counts
    assert counts == np.histogram(FRAME.h.dropna(), 20, (0, 100))[0].tolist()
    return tally(project)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_clean_files_tally(tmp_path, clean, name):
    WRITERS[name](tmp_path / name)
    assert tally(write_project(tmp_path, FLIGHT_ODD, datasets={"test": KEYS | {"files": name}})) == clean


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_tables_in_memory_do_too(tmp_path, clean, convert):
    assert tally(write_project(tmp_path, FLIGHT_ODD, datasets={"test": KEYS}), tables={"test": convert(FRAME)}) == clean


@pytest.mark.requirement(id="PE-13")
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,60,rain\n2,60\n3,60,rain\n", "test.csv, line 3: the row has 2 cells"),
        ('1,60,rain\n2,60,"rain\n3,60,rain\n4,60,rain\n', "test.csv, line 3: a quote opens"),
        ("1,60,rain\n12 ft,60,rain\n", "test.csv, line 3: in the column 'h', '12 ft' is not a number"),
    ],
)
def test_a_damaged_file_stops_the_build_and_leaves_the_earlier_one(tmp_path, rows, message):
    project = write_project(tmp_path, FLIGHT_ODD, {"test": flights(1, 10)})
    evidence_gen.assess(project, tmp_path / "dossier")
    before = contents(tmp_path / "dossier")
    (tmp_path / "test.csv").write_text("h,speed,weather\n" + rows)
    done = run("build", project, "--format", "html")
    assert (done.returncode, message in done.stderr, done.stdout) == (2, True, "")
    assert contents(tmp_path / "dossier") == before
