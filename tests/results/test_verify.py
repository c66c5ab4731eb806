import hashlib
import json
import shutil
import subprocess

import pytest
from support import edit_project, flight_project, need, read_results, run

import evidence_gen
from evidence_gen.results.folder import OUTPUTS

WITHOUT_MODEL = OUTPUTS - {"performance.csv"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    evidence_gen.build(flight_project(folder))
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def test_an_untouched_build_verifies_from_any_folder(folder):
    assert run("verify", folder / "dossier", "--project", folder).returncode == 0
    command = [need("sha256sum", shutil.which("sha256sum")), "--check", "--strict", "SHA256SUMS"]
    checked = subprocess.run(command, cwd=folder / "dossier", capture_output=True, text=True, check=True)
    assert {line.removesuffix(": OK") for line in checked.stdout.splitlines()} == WITHOUT_MODEL


@pytest.mark.requirement(id="TR-11")
@pytest.mark.parametrize("name", [*sorted(WITHOUT_MODEL), "SHA256SUMS"])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_one_edited_byte_of_any_output_is_named(folder, name, place):
    content = bytearray((folder / "dossier" / name).read_bytes())
    content[round(place * (len(content) - 1))] ^= 1
    (folder / "dossier" / name).write_bytes(content)
    assert any(name in mismatch for mismatch in evidence_gen.verify(folder / "dossier"))


def forge(folder, change):
    """Edit the results, and mend the manifest to match."""
    results = read_results(folder)
    change(results)
    old = hashlib.sha256((folder / "results.json").read_bytes()).hexdigest()
    (folder / "results.json").write_text(json.dumps(results))
    new = hashlib.sha256((folder / "results.json").read_bytes()).hexdigest()
    (folder / "SHA256SUMS").write_text((folder / "SHA256SUMS").read_text().replace(old, new))


def h(results):
    return results["datasets"]["test"]["parameters"]["h"]


def tally(results):
    return results["measurements"]["datasets"]["test"]["tally"]


@pytest.mark.requirement(id="TR-11")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda r: h(r).update(status="met"),
            "datasets.test.parameters.h.status is met, but its own counts give not-met",
        ),
        (lambda r: h(r).update(kl=0.01), "datasets.test.parameters.h.kl is 0.01"),
        (lambda r: h(r)["counts"].__setitem__(19, 7), "datasets.test.parameters.h.counts[19] is 7"),
        (lambda r: r["matrix"][2].update(status="met"), "matrix[DM-08].status is met"),
        (lambda r: tally(r).update(rows=5), "add up to 3,000, not 5"),
        (lambda r: tally(r)["parameters"]["h"]["atoms"].clear(), "do not fit the stored project"),
    ],
)
def test_results_that_their_counts_do_not_give_are_found(folder, change, message):
    forge(folder / "dossier", change)
    done = run("verify", folder / "dossier")
    assert (done.returncode, message in done.stdout) == (1, True)


def test_changed_data_is_found_only_with_the_project(folder):
    (folder / "test.csv").write_text((folder / "test.csv").read_text().replace("rain", "snow", 1))
    assert evidence_gen.verify(folder / "dossier") == []
    (mismatch,) = evidence_gen.verify(folder / "dossier", folder)
    assert mismatch.startswith("Since the build: test: test.csv has changed")


def test_a_missing_output_and_a_folder_that_is_no_build(folder):
    (folder / "dossier/dossier.pdf").unlink()
    assert evidence_gen.verify(folder / "dossier") == ["dossier.pdf is missing, but listed in SHA256SUMS."]
    assert run("verify", folder).returncode == 2


def test_an_output_cannot_go_with_its_line_and_a_project_edit_is_named(folder):
    (folder / "dossier/gaps.csv").unlink()
    lines = (folder / "dossier/SHA256SUMS").read_text().splitlines(keepends=True)
    (folder / "dossier/SHA256SUMS").write_text("".join(line for line in lines if "gaps" not in line))
    edit_project(folder / "evidence.yaml", lambda content: content.update(criteria={"min_draws": 5}))
    assert evidence_gen.verify(folder / "dossier", folder) == [
        "gaps.csv is not listed in SHA256SUMS.",
        "Since the build: The criterion min_draws was loosened from 100 to 5.",
    ]


def test_a_build_needs_no_list_of_leaks_since_earlier_versions_wrote_none(tmp_path):
    evidence_gen.build(flight_project(tmp_path), formats=["html"])
    folder = tmp_path / "dossier"
    (folder / "leaks.csv").unlink()
    assert evidence_gen.verify(folder) == ["leaks.csv is missing, but listed in SHA256SUMS."]
    lines = (folder / "SHA256SUMS").read_text().splitlines(keepends=True)
    (folder / "SHA256SUMS").write_text("".join(line for line in lines if "leaks.csv" not in line))
    assert evidence_gen.verify(folder) == []
