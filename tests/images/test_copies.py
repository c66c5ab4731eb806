import csv
import json
import runpy
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from scenes import image_project, scene, scenes
from support import ROOT, run, uniform, write_project

import evidence_gen
from evidence_gen.copies.signs.repeats import copied_images
from evidence_gen.images import search as image_search
from evidence_gen.images.search import signature

DISGUISES = runpy.run_path(str(ROOT / "benchmarks" / "image_inputs.py"))["DISGUISES"]


def test_unrelated_images_are_independent(tmp_path):
    results = evidence_gen.assess(
        image_project(tmp_path, {"training": scenes("a", range(100)), "test": scenes("b", range(100, 200))})
    )
    assert results.check["independence"].status == results.check["sampling/test"].status == "met"
    assert "No copy of an image was found." in results.check["independence"].finding


@pytest.mark.requirement(id="PE-15")
def test_each_disguise_is_found_between_sets(tmp_path):
    copies = {f"{name}.jpg": disguise(scene(seed)) for seed, (name, disguise) in enumerate(DISGUISES.items())}
    sets = {"training": scenes("a", range(40)), "test": scenes("b", range(100, 140)) | copies}
    results = evidence_gen.assess(image_project(tmp_path, sets))
    found = {(pair.image.name, pair.match.name) for pair in results.measurements.pairs[0].images.examples}
    assert found == {(name, f"a{seed}.png") for seed, name in enumerate(copies)}
    assert results.check["independence"].status == "not-met"


def test_results_that_hold_a_verdict_on_the_images_still_give_it(tmp_path):
    """Up to 0.2.0, `results.json` said `certain` where it now has counts."""
    sets = {"training": scenes("a", range(40)), "test": scenes("b", range(100, 140)) | {"copy.jpg": scene(0)}}
    run("assess", image_project(tmp_path, sets))
    file = tmp_path / "dossier/results.json"
    content = json.loads(file.read_bytes())
    stored = content["measurements"]["pairs"][0]["images"]
    assert (stored["identical"], stored.pop("beyond_chance"), stored.pop("near_repeats")) == (0, 1, 0)
    for certain in (True, False):
        stored["certain"] = certain
        file.write_text(json.dumps(content))
        images = evidence_gen.load_results(file).measurements.pairs[0].images
        assert copied_images(images, 40)[0].certain is certain


@pytest.mark.parametrize(
    ("image", "copy", "status"),
    [
        (scene(9), scene(9), "not-met"),
        (scene(9), ImageOps.mirror(scene(9)), "inconclusive"),
        (Image.new("L", (9, 9)), Image.new("L", (9, 9)), "not-met"),
        (Image.new("L", (9, 9)), Image.new("L", (9, 9), 200), "met"),
    ],
)
def test_among_a_few_images_only_equal_files_are_certain(tmp_path, image, copy, status):
    sets = {"training": scenes("a", [1, 2]) | {"one.png": image}, "test": scenes("b", [3, 4]) | {"other.png": copy}}
    ids = {name: {"id": "file"} for name in sets}
    assert evidence_gen.assess(image_project(tmp_path, sets, datasets=ids)).check["independence"].status == status


def test_a_set_without_images_cannot_be_shown_independent(tmp_path):
    sets = {"training": scenes("a", range(30)), "test": scenes("b", range(30, 60))}
    check = evidence_gen.assess(image_project(tmp_path, sets, datasets={"test": {"images": None}})).check[
        "independence"
    ]
    assert (check.status, check.remedy) == ("inconclusive", "Add `images` to test.")


@pytest.mark.parametrize(
    ("group_of_copies", "repeats", "status"), [(range(5), 0, "met"), (range(5, 10), 5, "inconclusive")]
)
def test_a_repeat_is_a_copy_in_another_group(tmp_path, group_of_copies, repeats, status):
    images = scenes("a", range(40)) | {f"next{seed}.jpg": scene(seed) for seed in range(5)}
    columns, keys = {"test": {"run": [*range(40), *group_of_copies]}}, {"test": {"group": "run"}}
    path = image_project(tmp_path, {"test": images}, columns=columns, datasets=keys, criteria={"min_draws": 20})
    results = evidence_gen.assess(path)
    assert results.measurements.datasets["test"].image_repeats.count == repeats
    assert results.check["sampling/test"].status == status


def test_the_search_finds_the_copies_with_work_in_proportion_to_the_images(monkeypatch):
    random, compared = np.random.default_rng(0), []
    pictures = random.integers(0, 50_000, (5_600, 32, 32))
    pictures[1:100:2] = (pictures[:100:2] + random.integers(0, 5_000, (50, 32, 32)))[:, :, ::-1].mT
    signatures, distances = np.stack(list(map(signature, pictures))), image_search.distances
    monkeypatch.setattr(image_search, "distances", lambda batch: compared.append(len(batch) ** 2) or distances(batch))
    work = []
    for size in (1_400, 5_600):
        compared.clear()
        nearest = image_search.nearest_in_other_group(signatures[:size], np.arange(size))
        assert nearest.image[:100].tolist() == [index ^ 1 for index in range(100)]
        work.append(sum(compared))
    assert work[1] < 5 * work[0]


def taxi_project(public_data, folder, disguise=None, group="run"):
    """One run for training and the other for test, to which a disguised frame of the first may be added."""
    shutil.copytree(public_data / "taxi/frames", folder / "frames", copy_function=shutil.copyfile)
    (folder / "frames").chmod(0o700)
    with (public_data / "taxi/labels.csv").open(encoding="utf-8") as file:
        rows = [(row["image_filename"], row["heading_error_degrees"]) for row in csv.DictReader(file)]
    if disguise:
        rows.append(("copy_2_99.jpg", "0.123"))
        DISGUISES[disguise](Image.open(folder / "frames" / rows[20][0])).save(folder / "frames" / rows[-1][0])
    data, keys = {}, {}
    for name, number in (("training", "1"), ("test", "2")):
        files, headings = zip(*(row for row in rows if row[0].split("_")[-2] == number), strict=True)
        data[name] = {"file": files, "heading": headings, "run": [number] * len(files)}
        keys[name] = {"group": group, "id": "file", "images": {"column": "file", "folder": "frames"}}
    return write_project(folder, {"heading": uniform(-40, 40), "image.brightness": uniform(0, 1)}, data, keys)


@pytest.mark.parametrize("group", ["run", "file"])
def test_two_taxi_runs_from_a_fixed_camera_hold_no_copy(public_data, tmp_path, group):
    results = evidence_gen.assess(taxi_project(public_data, tmp_path, group=group))
    found = results.measurements.pairs[0].images
    assert (found.images, found.count, found.undecided) == (65, 0, 0)
    if group == "run":  # single frames of a run are no independent draws
        assert [each.image_repeats.count for each in results.measurements.datasets.values()] == [0, 0]
        assert results.check["independence"].status == "met"


@pytest.mark.parametrize(
    ("disguise", "group"), [*((name, "run") for name in DISGUISES), ("brightened", "file"), ("cropped", "file")]
)
def test_a_taxi_frame_in_the_other_run_is_found(public_data, tmp_path, disguise, group):
    """With each frame as its own group, neighbouring frames make the limit too narrow for these two."""
    results = evidence_gen.assess(taxi_project(public_data, tmp_path, disguise, group))
    assert [pair.image.name for pair in results.measurements.pairs[0].images.examples] == ["copy_2_99.jpg"]
    assert results.check["independence"].status != "met"


def pairs_found(folder, originals, copies):
    sets = {"training": scenes("a", range(40)) | originals, "test": scenes("b", range(100, 140)) | copies}
    found = evidence_gen.assess(image_project(folder, sets)).measurements.pairs[0].images
    return {(pair.image.name, pair.match.name) for pair in found.examples}


def test_a_copy_is_found_whichever_way_it_lies(tmp_path):
    copies = {f"{way.name}.jpg": scene(seed).transpose(way) for seed, way in enumerate(Image.Transpose)}
    assert pairs_found(tmp_path, {}, copies) == {(name, f"a{seed}.png") for seed, name in enumerate(copies)}


def test_a_copy_is_found_between_any_bars(tmp_path):
    pads = [((160, 160), "black", 0.5), ((200, 72), "white", 0.5), ((128, 128), "grey", 0), ((96, 76), "black", 0.5)]
    copies = {
        f"padded{seed}.jpg": ImageOps.pad(scene(seed), size, color=colour, centering=(place, place))
        for seed, (size, colour, place) in enumerate(pads)
    }
    assert pairs_found(tmp_path, {}, copies) == {(name, f"a{seed}.png") for seed, name in enumerate(copies)}


def test_equal_bars_do_not_make_hazy_pictures_alike(tmp_path):
    def hazy(seeds):
        pictures = {f"hazy{seed}.png": scene(seed).point(lambda level: 180 + level // 8) for seed in seeds}
        return {name: ImageOps.pad(picture, (96, 96)) for name, picture in pictures.items()}

    assert pairs_found(tmp_path, hazy(range(200, 204)), hazy(range(300, 304))) == set()


@pytest.mark.parametrize("ink", ["black", "white"])
def test_a_picture_drawn_in_the_alpha_channel_is_compared(tmp_path, ink):
    def drawn(seed):
        image = Image.new("RGB", (96, 72), ink)
        image.putalpha(scene(seed).convert("L"))
        return image

    copies = {"copy.tif": drawn(200), "other.png": drawn(201)}
    assert pairs_found(tmp_path, {"drawn.png": drawn(200)}, copies) == {("copy.tif", "drawn.png")}


@pytest.mark.parametrize("ink", ["black", "white", "grey", "red"])
def test_a_copy_in_the_alpha_channel_is_found_whatever_its_ink(tmp_path, ink):
    drawn = Image.new("RGB", scene(200).size, ink)
    drawn.putalpha(scene(200).convert("L"))
    assert pairs_found(tmp_path, {"plain.png": scene(200)}, {"drawn.png": drawn}) == {("drawn.png", "plain.png")}
