"""A time is read in the form that the file or the project states, and any other number is refused."""

import datetime as dt

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

import evidence_gen
from tests.support import run, write_csv, write_project

ODD = {"x": {"range": [0, 1]}}


def project(folder, file, unit=None, time="t", **top):
    columns = {"columns": {"t": {"unit": unit}}} if unit else {}
    return write_project(folder, ODD, datasets={"test": {"files": file, "time": time, **columns}}, **top)


def is_at(moment, folder, file, unit=None, time="t", **top):
    """Whether a filter on that very second keeps the file's one row."""
    path = project(folder, file, unit, time, **top)
    path.write_text(path.read_text() + f"    where: \"({time}) == time('{moment}')\"\n")
    return evidence_gen.assess(path).datasets["test"].rows == 1


def csv(folder, cell, name="t"):
    return write_csv(folder / "d.csv", {"x": [0.5], name: [cell]}).name


@pytest.mark.parametrize(
    ("cell", "unit", "moment"),
    [
        (1780297200, None, "2026-06-01 07:00"),
        (86400, "seconds since 1970", "1970-01-02"),
        (1780297200000, "milliseconds since 1970", "2026-06-01 07:00"),
        (46174.291666666664, "excel", "2026-06-01 07:00"),
        (740134.2916666666, "datenum", "2026-06-01 07:00"),
        (20260601, "yyyymmdd", "2026-06-01"),
        (1062026, "ddmmyyyy", "2026-06-01"),
        (20260601070509, "YYYYMMDDhhmmss", "2026-06-01 07:05:09"),
        ("01/06/2026 07:05:09", "dd/mm/yyyy hh:mm:ss", "2026-06-01 07:05:09"),
        ("6/1/26 7:05 PM", "mm/dd/yy hh:mm am/pm", "2026-06-01 19:05"),
        ("01-Jun-2026", "dd-mmm-yyyy", "2026-06-01"),
        ("2026-06-01T07:00Z", "excel", "2026-06-01 07:00"),
        (0.5, "seconds since 1992-10-8 15:15:42.5 -6:00", "1992-10-08 21:15:43"),
        (17067072, "hours since 1-1-1 00:00:0.0", "1948-01-01"),  # the first day of NCEP's reanalysis
        (365.5, "days since 2024-01-01, noleap calendar", "2025-01-01 12:00"),
        (360, "days since 2024-01-01, 360_day calendar", "2025-01-01"),
    ],
)
def test_a_stated_form_gives_the_moment(tmp_path, cell, unit, moment):
    assert is_at(moment, tmp_path, csv(tmp_path, cell), unit)


@pytest.mark.parametrize("time", ["t", "late", "time(t) + 60", "time('2026-01-01') + (t - time('2026-01-01'))"])
@pytest.mark.parametrize("cell", [20260601, 2026060112, 46174.5, 740134.5, 720, 1780297200000, "01/06/2026"])
def test_an_uncertain_time_is_refused_with_the_way_to_state_it(tmp_path, cell, time):
    with pytest.raises(evidence_gen.EvidenceError, match=r"(?s)cannot be read as times.*t: \{unit: "):
        evidence_gen.assess(project(tmp_path, csv(tmp_path, cell), time=time, derived={"late": "max(t, t) + 60"}))


ZONES = ["CEST", "CET", "PST", "EDT", "local", "Local Time", "LT", "Europe/Paris"]


@pytest.mark.parametrize(
    ("name", "cell", "unit", "words"),
    [
        ("t [ms]", 1780297200, None, "no certain time"),
        ("t [UTC+2]", "2026-06-01 12:00", None, "is in the zone"),
        ("t (GMT-05:00)", "2026-06-01 12:00", None, "is in the zone"),
        *((f"t ({zone})", "2026-06-01 12:00", None, "is in the zone") for zone in ZONES),
        ("t [ms]", 5, "seconds since 1970", "the project file says"),
        ("t [days since 2000-01-01]", 5, "excel", "the project file says"),
        ("t [months since 2000-01-01]", 5, None, "not a known unit"),
        ("t", 59, "days since 2024-01-01, 360_day calendar", "out of range|must be in range"),
        ("t", "31/02/2026", "dd/mm/yyyy", "not a time in that form"),
        ("t", 1780297200000, "seconds since 1970", "outside the years"),
        ("t", 5, "days since launch", "is no form of time"),
    ],
)
def test_a_form_that_does_not_fit_is_refused(tmp_path, name, cell, unit, words):
    with pytest.raises(evidence_gen.EvidenceError, match=words):
        evidence_gen.assess(project(tmp_path, csv(tmp_path, cell, name), unit))


def test_a_parameters_numbers_are_no_times_either(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="of 'x' are no certain times"):
        evidence_gen.assess(project(tmp_path, csv(tmp_path, 1), time="x"))


def test_a_time_is_not_compared_with_a_date_written_as_a_number(tmp_path):
    scenarios = {"old": {"when": "time(t) < 20250101", "rationale": "Simulated."}}
    with pytest.raises(evidence_gen.EvidenceError, match="this number is no certain time"):
        evidence_gen.assess(project(tmp_path, csv(tmp_path, "2024-01-01"), scenarios=scenarios))


def test_init_takes_a_count_of_time_for_no_parameter(tmp_path):
    write_csv(tmp_path / "d.csv", {"x": [0.1, 0.5, 0.7], "t [hours since 2026-06-01]": [0.5, 7.25, 9.5]})
    done = run("init", "d.csv", cwd=tmp_path)
    assert list(evidence_gen.load_project(tmp_path / "evidence.yaml").odd) == ["x"], done


def test_a_file_states_its_form_and_calendar(tmp_path):
    assert is_at("2026-06-01 12:00", tmp_path, csv(tmp_path, 720, "t [minutes since 2026-06-01]"))
    field = pa.field("t", pa.int32(), metadata={"units": "days since 2024-01-01, noleap calendar"})
    table = pa.table([[0.5], [59]], schema=pa.schema([("x", pa.float64()), field]))
    pyarrow.parquet.write_table(table, tmp_path / "d.parquet")
    assert is_at("2024-03-01", tmp_path, "d.parquet")


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h", "5min", "s"])
def test_a_period_is_its_start(tmp_path, frequency):
    period = pd.Period("2026-06-03 07:05:09", frequency)
    pd.DataFrame({"x": [0.5, 0.6], "t": pd.PeriodIndex([period, None])}).to_parquet(tmp_path / "d.parquet")
    assert is_at(period.start_time, tmp_path, "d.parquet")


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbooks_date_is_a_time(tmp_path, from_1904):
    with xlsxwriter.Workbook(
        tmp_path / "d.xlsx", {"date_1904": from_1904, "default_date_format": "d/m/yy h:mm"}
    ) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "t"])
        sheet.write_row(1, 0, [0.5, dt.datetime(2026, 6, 1, 7)])
    assert is_at("2026-06-01 07:00", tmp_path, "d.xlsx")


def test_seconds_can_be_added_to_a_time_from_a_lookup(tmp_path):
    write_csv(tmp_path / "days.csv", {"x": [0.5], "start": [20260601]})
    lookups = {"days": {"file": "days.csv", "key": "x", "columns": {"start": {"unit": "yyyymmdd"}}}}
    assert is_at("2026-06-01 00:01", tmp_path, csv(tmp_path, 60), time="days.start + t", lookups=lookups)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("t [UTC+2]", "UTC"),
        ("t (CEST)", "UTC"),
        ("t (local)", "UTC"),
        ("t (PST)", "UTC"),
        ("t (LT)", "UTC"),
        ("t (GMT)", None),
        ("t [UTC+00:00]", None),
    ],
)
def test_a_zones_offset_can_be_taken_off(tmp_path, name, unit):
    assert is_at("2026-06-01 10:00", tmp_path, csv(tmp_path, "2026-06-01 12:00", name), unit, time="t - 7200")


@pytest.mark.parametrize(
    ("name", "cell", "time"),
    [
        ("t", 5000, "t / 1000"),
        ("t", 1780297200000000, "seconds + 60"),
        ("t", 46174.5, "t * 86400"),
        ("t [minutes since 2026-06-01]", 720, "time(t * 60)"),
        ("gps_ms", 1464332400000, "gps_ms / 1000"),
    ],
)
def test_a_computed_number_is_no_more_certain_than_a_recorded_one(tmp_path, name, cell, time):
    with pytest.raises(evidence_gen.EvidenceError, match="are no certain times"):
        evidence_gen.assess(project(tmp_path, csv(tmp_path, cell, name), time=time, derived={"seconds": "t / 1000"}))


@pytest.mark.parametrize(
    ("cell", "time"),
    [(1780297200000, "t / 1000"), (3600000, "time('2026-06-01 06:00') + t / 1000")],
)
def test_a_computed_time_is_read(tmp_path, cell, time):
    assert is_at("2026-06-01 07:00", tmp_path, csv(tmp_path, cell), time=time)
