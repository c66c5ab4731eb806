import colorsys
import hashlib
import struct

import numpy as np
import pytest
from PIL import Image, ImageFile
from scenes import image_project, scene, scenes
from scipy import ndimage
from support import edit_project, uniform, write_csv

import evidence_gen
from evidence_gen import limits
from evidence_gen.common import serialising
from evidence_gen.images import tables as images

MEASURES = ("brightness", "contrast", "sharpness", "saturation", "width", "height")
ODD = {f"image.{name}": uniform(0, 2000) for name in MEASURES}


def measured(folder, file, image):
    results = evidence_gen.assess(image_project(folder, {"test": {file: image}}, ODD))
    tally = results.measurements.datasets["test"].tally
    return {name: tally.parameters[f"image.{name}"].minimum for name in MEASURES}


def tones(grey):
    laplacian = ndimage.laplace(grey)[1:-1, 1:-1]
    return {"brightness": grey.mean(), "contrast": grey.std(), "sharpness": np.sqrt(np.mean(laplacian**2))}


@pytest.mark.requirement(id="TR-16")
@pytest.mark.parametrize("file", ["a.jpg", "a.png", "a.tif"])
def test_a_colour_image_is_measured_as_defined(tmp_path, file):
    found = measured(tmp_path, file, scene(1, (700, 500)))
    pixels = np.asarray(Image.open(tmp_path / "frames" / file), float)
    expected = tones(np.floor(pixels @ [0.299, 0.587, 0.114] + 0.5) / 255)
    rows, columns = (((np.arange(64) + 0.5) * side / 64).astype(int) for side in (500, 700))
    saturation = np.mean([colorsys.rgb_to_hsv(*pixels[row, column])[1] for row in rows for column in columns])
    assert found == pytest.approx(expected | {"saturation": saturation, "width": 700, "height": 500}, rel=1e-3)


@pytest.mark.parametrize(("file", "kind"), [("a.png", "u1"), ("a.png", "<u2"), ("a.tif", "<u2"), ("a.tif", ">u2")])
def test_a_grey_image_is_measured_at_its_full_depth(tmp_path, file, kind):
    white = np.iinfo(kind).max
    pixels = np.random.default_rng(0).integers(0, white + 1, (900, 601)).astype(kind)
    expected = tones(pixels / white) | {"saturation": 0, "width": 601, "height": 900}
    assert measured(tmp_path, file, Image.fromarray(pixels)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("mode", ["1", "P", "LA", "RGBA", "CMYK"])
def test_a_single_white_pixel_in_any_mode(tmp_path, mode):
    found = measured(tmp_path, "a.tif", Image.new("RGB", (1, 1), "white").convert(mode))
    assert list(found.values()) == [1, 0, 0, 0, 1, 1]


def test_measures_are_columns_like_any_other(tmp_path):
    greys = {f"{level}.png": Image.new("L", (8, 8 if level else 4), level) for level in (0, 51, 102, 204)}
    odd = {"light": uniform(0, 100), "image.width": {"categories": [8, 16]}, "mapped": uniform(0, 1)}
    keys = {"where": "image.width == image.height", "columns": {"mapped": "image.brightness"}}
    derived = {"light": "100 * image.brightness"}
    path = image_project(tmp_path, {"test": greys}, odd, datasets={"test": keys}, derived=derived)
    tally = evidence_gen.assess(path).measurements.datasets["test"].tally
    assert (tally.rows, tally.filtered, tally.outside) == (3, 1, 0)
    assert (tally.parameters["light"].minimum, tally.parameters["mapped"].maximum) == pytest.approx((20, 0.8))


def test_a_misspelt_measure_is_refused(tmp_path):
    path = image_project(tmp_path, {"test": scenes("a", [1])}, derived={"light": "image.brightnes"})
    with pytest.raises(evidence_gen.EvidenceError, match=r"Did you mean 'image\.brightness"):
        evidence_gen.load_project(path)


def grey_tiff(bits, photometric, row):
    """One row of two pixels, laid out as TIFF 6.0 says."""
    tags = {256: 2, 257: 1, 258: bits, 259: 1, 262: photometric, 273: 8, 278: 1, 279: len(row)}
    directory = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<I4sH", 12, row, len(tags)) + directory + bytes(4)


@pytest.mark.parametrize(
    ("bits", "photometric", "row", "brightness"),
    [
        (12, 1, "ffffff", 1),
        (12, 1, "333333", 0.2),
        (16, 0, "00000000", 1),
        (16, 0, "33333333", 0.8),
        (8, 0, "3333", 0.8),
    ],
)
def test_a_tiff_states_its_own_white(tmp_path, bits, photometric, row, brightness):
    path = image_project(tmp_path, {"test": {"a.tif": scene(1)}}, ODD)
    (tmp_path / "frames/a.tif").write_bytes(grey_tiff(bits, photometric, bytes.fromhex(row)))
    tally = evidence_gen.assess(path).measurements.datasets["test"].tally
    assert tally.parameters["image.brightness"].minimum == pytest.approx(brightness)


def test_a_few_spare_bytes_in_a_jpeg_file_are_no_damage(tmp_path):
    content = image_project(tmp_path, {"test": {"a.jpg": scene(1)}}).with_name("frames").joinpath("a.jpg").read_bytes()
    assert images.measure(content[:-2] + bytes(20) + content[-2:])["measures"].tolist() == (
        images.measure(content)["measures"].tolist()
    )


def cut_before_the_end_marker(path):
    path.write_bytes(path.read_bytes()[:-200] + b"\xff\xd9")


def cut(path):
    path.write_bytes(path.read_bytes()[:-200])


@pytest.mark.parametrize(
    ("file", "spoil", "cause"),
    [
        ("b.png", lambda path: path.unlink(), "does not exist"),
        ("b.jpg", cut, "is cut short"),
        ("b.jpg", cut_before_the_end_marker, "is cut short"),
        ("b.png", cut, "is cut short"),
        ("b.tif", cut, "is cut short"),
        ("b.png", lambda path: path.write_text("none"), "is not a JPEG, PNG or TIFF"),
        ("b.png", lambda path: Image.new("1", (8000, 7000)).save(path), "has more than 50,000,000 pixels"),
        ("b.tif", lambda path: Image.new("F", (4, 4)).save(path), "has signed or 32-bit pixels"),
        ("../b.png", lambda path: None, "lies outside"),
    ],
)
def test_a_bad_image_names_its_row(tmp_path, monkeypatch, file, spoil, cause):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)  # as it is once WeasyPrint has been imported
    sets = {"test": scenes("a", [1, 2]) | {file: scene(3)}}
    path = image_project(tmp_path, sets, columns={"test": {"n": [0, 1, 1]}}, datasets={"test": {"where": "n > 0"}})
    (tmp_path / "frames/a1.png").unlink()  # `where` drops its row
    spoil(tmp_path / "frames" / file)
    with pytest.raises(evidence_gen.EvidenceError, match=f"(?s)test.csv.*row 3: the image '{file}' {cause}"):
        evidence_gen.assess(path)


def test_a_row_of_a_later_block_that_names_no_image(tmp_path):
    path = image_project(tmp_path, {"test": scenes("a", [1])})
    write_csv(
        tmp_path / "test.csv", {"file": ["a1.png"] * 29_999 + [""], "x": [0.5] * 30_000, "_": ["." * 99] * 30_000}
    )
    with pytest.raises(evidence_gen.EvidenceError, match="row 30,000: no image is named"):
        evidence_gen.assess(path)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_ROWS", 2)
    with pytest.raises(evidence_gen.EvidenceError, match="at most 2 rows with images"):
        evidence_gen.assess(image_project(tmp_path, {"test": scenes("a", [1, 2, 3])}))


def test_images_lie_beside_the_data_file_by_default(tmp_path):
    path = image_project(tmp_path, {"test": scenes("a", [1, 2])})
    (tmp_path / "test.csv").rename(tmp_path / "frames/test.csv")
    edit_project(path, lambda keys: keys["datasets"]["test"].update(files="frames/test.csv", images="file"))
    record = evidence_gen.assess(path).measurements.datasets["test"].files[0]
    listing = "".join(
        f"{hashlib.sha256((tmp_path / 'frames' / name).read_bytes()).hexdigest()}  {name}\n"
        for name in ("a1.png", "a2.png")
    )
    assert (record.images, record.images_sha256) == (2, hashlib.sha256(listing.encode()).hexdigest())


def test_the_cache_decodes_nothing_but_sees_a_changed_image(tmp_path, monkeypatch):
    path = image_project(tmp_path, {"test": scenes("a", [1, 2, 3])}, ODD)
    first = evidence_gen.assess(path)
    with monkeypatch.context() as patched:
        patched.delattr("evidence_gen.images.tables.measure")
        assert serialising.compact(evidence_gen.assess(path)) == serialising.compact(first)
    scene(4).save(tmp_path / "frames/a2.png")
    changed = evidence_gen.assess(path)
    assert serialising.compact(changed) == serialising.compact(evidence_gen.assess(path, cache=False))
    assert any("images of test.csv" in change.text for change in evidence_gen.diff(first, changed))


def test_an_image_is_measured_once_though_a_filter_and_a_leak_need_its_row(tmp_path, monkeypatch):
    calls, measure = [], images.measure
    monkeypatch.setattr(images, "measure", lambda content: calls.append(1) or measure(content))
    sets = {"training": scenes("a", [1, 2, 3]), "test": scenes("a", [3, 4])}
    keys = {"training": {"id": "file", "where": "image.width > 1 and file != 'a1.png'"}, "test": {"id": "file"}}
    results = evidence_gen.assess(image_project(tmp_path, sets, ODD, datasets=keys))
    assert (results.independence.overlap.rows.examples[0].identity, len(calls)) == ("file = a3.png", 5)


def test_cache_and_cluster_give_the_same_measurements(tmp_path):
    distributed = pytest.importorskip("distributed")
    sets = {"training": scenes("a", range(30)), "test": scenes("b", range(29, 60))}
    path = image_project(tmp_path, sets, high_dimensional={"features": "image"})
    fresh, cached = (serialising.plain(evidence_gen.assess(path).measurements) for _ in range(2))
    with distributed.LocalCluster(n_workers=1, protocol="tcp://", processes=False, dashboard_address=None) as cluster:
        spread = evidence_gen.assess(path, scheduler=cluster.scheduler_address, cache=False)
    assert fresh["thumbnails"] and fresh["discriminations"]["test"]["trials"]
    assert fresh == cached == serialising.plain(spread.measurements)
