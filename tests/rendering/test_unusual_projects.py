"""Projects far from the usual shape still give a readable dossier."""

import numpy as np
import pytest
from printed import overflowing, page_texts
from support import ROOT, UNIFORM, edit_project, flight_project, read_csv, run, uniform, write_csv, write_project

import evidence_gen

LONG = "airspeed_calibrated_from_the_left_hand_pitot_probe_after_position_error_correction"


def awkward(folder):
    """Long names, many categories, extreme ranges, no target, a leak, an empty set and an import."""
    random = np.random.default_rng(0)
    airports = [f"Airport number {at}" for at in range(60)]
    odd = {
        LONG: uniform(1e9, 1e9 + 0.5, bins=1000, unit="m/s", description="Word " * 40),
        "tiny": uniform(-1e-9, 3e-9, bins=10, cells=40),
        "airport": {"categories": airports, "target": UNIFORM},
        "regime": {"edges": [0, 0.01, 1, 100, 1000], "confirmed": False},
        "flaps": {"value": 15, "tolerance": 0.5, "unit": "deg"},
    }
    columns = {
        LONG: 1e9 + random.random(3000) / 2,
        "tiny": random.normal(1e-9, 1e-9, 3000),
        "airport": random.choice([*airports[:50], "Unlisted"], 3000),
        "regime": 10 ** random.uniform(-3, 3, 3000),
        "flaps": np.full(3000, 15),
        "id": np.arange(3000),
    }
    data = {
        LONG: columns,
        "test": {name: cells[:200] for name, cells in columns.items()},
        "empty": dict.fromkeys(columns, ()),
    }
    write_csv(folder / "counts.csv", {"parameter": ["airport"] * 60, "category": airports, "count": range(60)})
    keys = {LONG: {"role": "training", "id": "id"}, "test": {"id": "id"}, "partner": {"counts": "counts.csv"}}
    exclusions = [{"where": {"airport": airports[:30]}, "linear": {"tiny": 1e9, "regime": -0.001}, "at_least": 2}]
    return write_project(
        folder, odd, data, keys, exclusions=exclusions, document={"title": LONG * 2, "reference": LONG}
    )


def many_sets(folder):
    random = np.random.default_rng(0)
    odd = {f"parameter_{at}": uniform(0, 1, bins=10) for at in range(14)}
    data = {f"campaign_{at}": {name: random.random(150) ** 1.5 for name in odd} for at in range(7)}
    return write_project(folder, odd, data, criteria={"completeness": {"strength": 3, "bins": 3}})


def one_constant(folder):
    return write_project(folder, {"flaps": {"value": 15}}, {"test": {"flaps": [15, 15]}})


@pytest.mark.parametrize("make", [awkward, many_sets, one_constant])
def test_all_text_lies_within_the_page_and_the_summary_on_one(tmp_path, make):
    evidence_gen.build(make(tmp_path))
    pdf = tmp_path / "dossier/dossier.pdf"
    assert overflowing(pdf) == []
    (summary,) = (text for text in page_texts(pdf) if "Where each objective stands" in text)
    assert "then sign" in summary
    assert evidence_gen.verify(tmp_path / "dossier") == []


def test_the_points_of_a_plan_are_never_passed_off_as_data(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    edit_project(project, lambda content: content["datasets"]["test"]["files"].append("plan.csv"))
    rows = len(read_csv(tmp_path / "plan.csv"))
    assert f"test counts {rows:,} rows from a plan" in run("build", project, "--format", "html").stdout
    for name in ("dossier.html", "traceability.csv", "junit.xml", "traceability.reqif"):
        assert f"includes {rows:,} rows from a plan" in (tmp_path / "dossier" / name).read_text()


def test_reported_values_are_printed_as_they_were_reported(tmp_path):
    evidence_gen.build(ROOT / "examples/paper/hcas", tmp_path, formats=["html"])
    page = (tmp_path / "dossier.html").read_text(encoding="utf-8")
    assert [value for value in ("173.95%", "469.36%", "99.41%", "0.0236", "0.5563") if value not in page] == []
