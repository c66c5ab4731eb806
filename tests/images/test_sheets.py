import base64
import io

import numpy as np
import pytest
from PIL import Image
from scenes import image_project, scenes
from support import read_results, run

import evidence_gen

JPEG = b"/9j/"  # how such a file starts in base 64


def test_the_extremes_are_rendered_from_the_results_alone(tmp_path):
    bright = Image.fromarray(np.full((300, 400), 230 * 257, np.uint16))
    path = image_project(tmp_path, {"test": scenes("a", [1, 2]) | {"<b>.png": bright}})
    run("assess", path, "--out", tmp_path / "out")
    (tmp_path / "frames").rename(tmp_path / "gone")
    assert run("render", tmp_path / "out", "--format", "html").returncode in (0, 1)
    measurements = read_results(tmp_path / "out")["measurements"]
    brightest = measurements["datasets"]["test"]["image_extremes"]["image.brightness"]["images"][1]
    assert (brightest["name"], brightest["row"]) == ("<b>.png", 3)
    thumbnail = measurements["thumbnails"][brightest["sha256"]]
    assert np.asarray(Image.open(io.BytesIO(base64.b64decode(thumbnail)))).mean() == pytest.approx(230, abs=2)
    page = (tmp_path / "out/dossier.html").read_text(encoding="utf-8")
    assert thumbnail in page and "&lt;b&gt;.png" in page and "<b>.png" not in page


def test_one_key_leaves_every_picture_out(tmp_path):
    sets = {"training": scenes("a", range(25)), "test": scenes("b", range(24, 50))}
    path = image_project(tmp_path, sets, document={"pictures": False}, high_dimensional={"features": "image"})
    run("build", path, "--out", tmp_path / "out", "--format", "html")
    assert read_results(tmp_path / "out")["measurements"]["thumbnails"] == {}
    assert b"pictures are left out" in (tmp_path / "out/dossier.html").read_bytes()
    assert not [file.name for file in (tmp_path / "out").rglob("*.*") if JPEG in file.read_bytes()]


def test_verify_sees_a_changed_image(tmp_path):
    path = image_project(tmp_path, {"test": scenes("a", [1, 2, 3])})
    run("assess", path, "--out", tmp_path / "out")
    assert evidence_gen.verify(tmp_path / "out", project=path) == []
    with (tmp_path / "frames/a2.png").open("ab") as file:
        file.write(b"\0")
    changed = "Since the build: test: the images of test.csv changed (3 → 3)."
    assert evidence_gen.verify(tmp_path / "out", project=path) == [changed]
