"""The example with rendered images, at a quarter of its size."""

import csv
import importlib.util

from support import ROOT

import evidence_gen


def test_the_planted_copy_and_the_missing_fog_are_found(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("runways", ROOT / "examples" / "runways" / "render.py")
    example = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(example)
    monkeypatch.setattr(example, "APPROACHES", 250)
    monkeypatch.setattr(example, "FRAMES", 1)
    monkeypatch.setattr(example, "FOG", {"fleet": 0.2, "training": 0.2, "test": 0})
    results = evidence_gen.build(example.write_example(tmp_path / "example"), out=tmp_path / "out", formats=["html"])
    assert results.check["high-dimensional/test"].status == "not-met"
    assert results.check["high-dimensional/training"].status != "not-met"
    copy = results.measurements.pairs[0].images.examples[0]
    assert {copy.image.name, copy.match.name} == {"training-250-0.jpg", "test-500-0.jpg"}
    assert results.check["independence"].status != "met"
    with (tmp_path / "example" / "data" / "fleet.csv").open() as file:
        fleet = list(csv.DictReader(file))
    shown = results.measurements.discriminations["test"].least_covered_images
    assert [(image.name, "1") for image in shown] == [
        (fleet[i.row - 1]["image"], fleet[i.row - 1]["fog"]) for i in shown
    ]
    page = (tmp_path / "out" / "dossier.html").read_text(encoding="utf-8")
    assert "Images or features" in page
    assert len(shown) == 6
    assert all(results.measurements.thumbnails[image.sha256] in page for image in shown)
    for check, figure in (("high-dimensional-test", "projection-test"), ("independence", "image-copies-test-training")):
        assert f"figure-{figure}" in page.partition(f'id="tour-gap-{check}"')[2].partition(">")[0]
        assert f'href="#check-{check}"' in page.partition(f'id="figure-{figure}"')[2].partition("</figure>")[0]
