"""The example project files load, and hold the paper's ODDs."""

from pathlib import Path

import pytest

from evidence_gen import load_project

EXAMPLES = Path(__file__).parents[2] / "examples"
PAPER = {
    "vcas": {"h": (-2800, 2800), "hdot_own": (-3200, 3200), "hdot_int": (0, 0), "tau": (0, 40)},
    "hcas": {
        "rho": (0, 56_000),
        "theta": (-180, 180),
        "psi": (-180, 180),
        "v_own": (865, 865),
        "v_int": (845, 868),
        "tau": (0, 55),
    },
}


@pytest.mark.parametrize("name", PAPER)
def test_the_ranges_are_the_papers_and_the_data_is_said_not_to_be(name):
    project = load_project(EXAMPLES / name)
    assert {key: parameter.bounds for key, parameter in project.odd.items()} == PAPER[name]
    for text in (project.document.title, *(dataset.origin for dataset in project.datasets.values())):
        assert "simulated" in text and "not the paper's" in text


@pytest.mark.parametrize("name", [*PAPER, "lard", "adsb", "cmapss"])
def test_documents_are_controlled_and_targets_are_justified(name):
    project = load_project(EXAMPLES / name)
    targets = [parameter.target for parameter in project.odd.values() if parameter.kind != "constant"]
    assert not project.document.draft
    assert all(target.source and target.rationale for target in targets)
