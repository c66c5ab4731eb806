import signal
import subprocess
import time

import pytest
from printed import overflowing, page_texts
from support import COMMAND, run

import evidence_gen


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newcomer")
    done = run("demo", cwd=folder)
    assert (done.returncode, done.stderr, "simulated" in done.stdout) == (0, "", True)
    return folder / "demo"


@pytest.mark.parametrize("name", ["vcas", "hcas"])
def test_the_first_command_gives_dossiers_with_passes_and_gaps(demo, name):
    folder = demo / name / "dossier"
    results = evidence_gen.load_results(folder)
    assert sum(dataset.rows for dataset in results.datasets.values()) == 1_970_000
    assert {each.status for each in results.datasets["test"].parameters.values() if each.kl} == {"met", "not-met"}
    assert (results.independence.status, evidence_gen.verify(folder)) == ("met", [])
    assert (folder / "dossier.html").stat().st_size < 3_000_000
    assert all("simulated" in text for text in page_texts(folder / "dossier.pdf"))
    assert overflowing(folder / "dossier.pdf") == []


@pytest.mark.parametrize("name", ["lard", "cmapss"])
def test_the_public_data_sets_build(public_data, name, tmp_path):
    assert run("build", public_data / name, "--out", tmp_path / "out").returncode == 1
    assert run("verify", tmp_path / "out", "--project", public_data / name).returncode == 0
    assert overflowing(tmp_path / "out/dossier.pdf") == []


def test_ctrl_c_stops_a_demo_of_very_many_rows(tmp_path):
    process = subprocess.Popen([COMMAND, "demo", tmp_path, "--rows", "100000000"], stderr=subprocess.PIPE)
    while process.poll() is None and not list(tmp_path.glob("*/.demo-*/data/*.csv")):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
