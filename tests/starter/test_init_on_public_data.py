"""A new user's first steps on LARD and C-MAPSS, without their project files."""

from support import read_results, run

import evidence_gen


def first_results(folder, *arguments):
    done = run("init", *arguments, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert run("assess", cwd=folder).returncode == 1
    sets = read_results(folder / "dossier")["datasets"]
    assert {each["status"] for dataset in sets.values() for each in dataset["parameters"].values()} == {"inconclusive"}
    sizes = {name: (dataset["rows"], dataset["outside"]) for name, dataset in sets.items()}
    return evidence_gen.load_project(folder).odd, (folder / "evidence.yaml").read_text(encoding="utf-8"), sizes


def test_lard(public_data, tmp_path):
    odd, text, sizes = first_results(tmp_path, public_data / "lard")
    assert sizes == {"training": (14_433, 0), "test": (2212, 0)}
    assert (odd["along_track_distance"].range, odd["along_track_distance"].resolution) == ((0, 4.2), 0.01)
    assert (odd["yaw"].range, odd["yaw"].circular) == ((-180, 180), True)
    assert {"vertical_path_angle", "lateral_path_angle", "pitch", "roll"} < set(odd)
    assert {"airport", "x_A", "width", "height"} & set(odd) == {"airport"}
    assert "# group: [scenario]" in text
    assert "# images: {column: image, folder: FOLDER}" in text


def test_cmapss(public_data, tmp_path):
    odd, text, sizes = first_results(tmp_path, public_data / "cmapss", "--header", "unit,cycle,altitude,mach,throttle")
    assert sizes == {"training": (53_759, 0), "test": (33_991, 0)}
    assert list(odd) == ["altitude", "mach", "throttle"]
    assert (odd["altitude"].range, odd["throttle"].categories) == ((0, 44), ("60", "100"))
    assert "# group: [unit]" in text
    assert "# numbering: own" in text
