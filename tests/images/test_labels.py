"""Tables of labels as image data sets come with them."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from scenes import image_project, scene, scenes
from support import run, write_csv, write_project

import evidence_gen

BOXES = [[3, 4, 5, 7], [3, 4, 15.5, 7], None, [3, 4], [], [3, 4, 35, 7]]


def test_a_path_of_several_columns_and_a_suffix(tmp_path):
    for seed, name in enumerate(["007/f0012.png", "b/f0012.png", "b/f0003.png"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        scene(seed, (10 + seed, 8)).save(tmp_path / name)
    data = {"test": {"flight id": ["007", "b", "b", "b"], "frame": [12, 12, 3, 3]}}
    keys = {"test": {"images": {"path": "{flight id}/f{frame:04}.png"}}}
    path = write_project(tmp_path, {"image.width": {"range": [0, 20]}}, data, keys)
    measured = evidence_gen.assess(path).measurements.datasets["test"]
    widths = measured.image_extremes["image.width"]
    assert (measured.files[0].images, [each.name for each in widths.images]) == (3, ["007/f0012.png", "b/f0003.png"])
    write_csv(tmp_path / "test.csv", {"flight id": ["b", ""], "frame": [3, 3]})
    with pytest.raises(evidence_gen.EvidenceError, match="row 2: no image is named"):
        evidence_gen.assess(path)


@pytest.mark.parametrize("keys", [{}, {"path": "a.png"}, {"column": "file", "path": "{file}"}])
def test_images_are_named_in_one_way(tmp_path, keys):
    path = image_project(tmp_path, {"test": scenes("a", [1])}, datasets={"test": {"images": keys}})
    with pytest.raises(evidence_gen.EvidenceError, match="either `column`, or a `path`"):
        evidence_gen.load_project(path)


@pytest.mark.parametrize("file", ["d.json", "d.jsonl", "d.parquet"])
@pytest.mark.parametrize("keys", [{"derived": {"width": "bbox[2]"}}, {"columns": {"width": "bbox[2]"}}])
def test_an_item_of_a_list_is_a_column(tmp_path, file, keys):
    rows = [{"bbox": box} for box in BOXES]
    (tmp_path / "d.json").write_text(json.dumps({"images": [{"id": 1}], "annotations": rows}))
    (tmp_path / "d.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "d.parquet")
    sets = {"test": {"files": file, "columns": keys.get("columns", {})}}
    path = write_project(
        tmp_path, {"width": {"range": [0, 40], "unit": "m"}}, datasets=sets, derived=keys.get("derived", {})
    )
    width = evidence_gen.assess(path).measurements.datasets["test"].tally.parameters["width"]
    assert (width.minimum, width.maximum, width.missing) == (5, 35, 3)


def test_init_finds_the_annotations_of_a_coco_file(tmp_path):
    images = [{"id": at, "file_name": f"{at}.jpg", "width": 96, "height": 64} for at in range(50)]
    boxes = [{"id": at, "image_id": at, "category_id": at % 2, "bbox": [at, 4, 5 + at, 7]} for at in range(40)]
    (tmp_path / "test.json").write_text(json.dumps({"images": images, "annotations": boxes}))
    run("init", tmp_path / "test.json", "--out", tmp_path / "evidence.yaml")
    found = evidence_gen.assess(tmp_path / "evidence.yaml").measurements.datasets["test"].tally.parameters
    assert (found["bbox[2]"].minimum, found["bbox[2]"].maximum) == (5, 44) and "category_id" in found


def test_init_suggests_the_column_of_images(tmp_path):
    write_csv(tmp_path / "test.csv", {"frame": ["0.JPG", "1.JPG"], "x": [0.1, 0.4]})
    run("init", tmp_path / "test.csv", "--out", tmp_path / "evidence.yaml")
    assert "# images: {column: frame, folder: FOLDER}" in (tmp_path / "evidence.yaml").read_text()


def test_empty_and_equal_label_files_are_data(tmp_path):
    (tmp_path / "test").mkdir()
    for name, text in {"a": "", "b": "0 0.4 0.5 0.06 0.03\n", "c": "1 0.2 0.3 0.1 0.08\n", "d": "\n"}.items():
        (tmp_path / f"test/{name}.txt").write_text(text)
    (tmp_path / "test/e.txt").write_bytes((tmp_path / "test/b.txt").read_bytes())
    path = tmp_path / "evidence.yaml"
    run("init", tmp_path / "test", "--header", "class,x,y,w,h", "--out", path)
    with pytest.raises(evidence_gen.EvidenceError, match="equal_files: true"):
        evidence_gen.assess(path)
    path.write_text(path.read_text().replace("role: test", "role: test\n    equal_files: true"))
    measured = evidence_gen.assess(path).measurements.datasets["test"]
    assert (measured.tally.rows, len(measured.files)) == (3, 5)
    path.write_text(path.read_text().replace("files: [test]", "files: [test, test/c.txt]"))
    with pytest.raises(evidence_gen.EvidenceError, match=r"c\.txt: has the same content as test/c\.txt"):
        evidence_gen.assess(path)
