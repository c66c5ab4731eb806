"""Write one input of images.py: image_inputs.py PHOTOS FOLDER. The folder's name says which. All are seeded."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from PIL import Image, ImageEnhance, ImageOps

EACH = 30  # copies in each disguise
DISGUISES = {
    "compressed": lambda image: image,
    "halved": lambda image: image.reduce(2),
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: ImageOps.crop(image, (round(0.03 * image.width), round(0.03 * image.height))),
    "grey": ImageOps.grayscale,
    "turned": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "flipped": ImageOps.flip,
    "letterboxed": lambda image: ImageOps.pad(image, (416, 416), color=(114, 114, 114)),
}
INDEPENDENT = {"independent": "Each row is drawn separately."}
TARGET = {"distribution": "uniform", "source": "expert", "rationale": "A benchmark."}


def write_project(path: Path, parameter: str, **keys) -> None:
    path.write_text(json.dumps({"odd": {parameter: {"range": [0, 1], "target": TARGET}}, **keys}))


def write_image_project(path: Path, sets: dict[str, list[str]]) -> None:
    datasets = {}
    for name, images in sets.items():
        table = path.with_name(f"{path.stem}-{name}.csv")
        table.write_text("\n".join(["file", *images, ""]))
        datasets[name] = {"files": table.name, "images": {"column": "file", "folder": "frames"}, **INDEPENDENT}
    write_project(path, "image.brightness", datasets=datasets)


def copies(photos: list[Path], folder: Path) -> None:
    originals = [shutil.copyfile(path, folder / f"frames/{at}-original.jpg").name for at, path in enumerate(photos)]
    copied = []
    for at in range(EACH * len(DISGUISES)):
        name = list(DISGUISES)[at // EACH]
        copied.append(f"{at}-{name}.jpg")
        image = DISGUISES[name](Image.open(photos[at]).convert("RGB"))
        image.save(folder / "frames" / copied[-1], quality=40 if name == "compressed" else 90)
    half = len(originals) // 2
    write_image_project(folder / "split.yaml", {"training": originals[:half], "test": originals[half:] + copied})
    write_image_project(folder / "evidence.yaml", {"test": originals + copied})


def small(photos: list[Path], folder: Path, size: int) -> None:
    """Each image is four patches from random places in random photographs."""
    sources = np.stack([np.asarray(Image.open(path).convert("RGB").resize((128, 96))) for path in photos])
    names = [f"{at}.jpg" for at in range(size)]
    for name, places in zip(
        names, np.random.default_rng(0).integers(0, [len(sources), 72, 96], (size, 4, 3)), strict=True
    ):
        patches = [sources[photo, top : top + 24, left : left + 32] for photo, top, left in places]
        Image.fromarray(np.vstack([np.hstack(patches[:2]), np.hstack(patches[2:])])).save(folder / "frames" / name)
    write_image_project(folder / "evidence.yaml", {"training": names[: size * 4 // 5], "test": names[size * 4 // 5 :]})


def embeddings(folder: Path, size: int) -> None:
    """Simulated. The reference has 10,000 rows."""
    random, rows, length = np.random.default_rng(0), 10_000, 512
    schema = pa.schema({"x": pa.float64(), "embedding": pa.list_(pa.float32(), length)})
    for name, total in (("fleet", rows), ("test", size)):
        with pyarrow.parquet.ParquetWriter(folder / f"{name}.parquet", schema, use_dictionary=False) as writer:
            for _ in range(total // rows):
                vectors = pa.FixedSizeListArray.from_arrays(random.standard_normal(rows * length, np.float32), length)
                writer.write_table(pa.table([random.random(rows), vectors], schema=schema))
    settings = {"features": "embedding", "reference": {"files": "fleet.parquet", **INDEPENDENT}}
    datasets = {"test": {"files": "test.parquet", **INDEPENDENT}}
    write_project(folder / "evidence.yaml", "x", datasets=datasets, high_dimensional=settings)


if __name__ == "__main__":
    found = sorted(path for path in Path(sys.argv[1]).iterdir() if path.suffix.lower() in (".jpg", ".jpeg"))
    if len(found) < 2 * EACH * len(DISGUISES):
        sys.exit(f"{sys.argv[1]} holds {len(found)} JPEG files, and {2 * EACH * len(DISGUISES)} are needed.")
    target = Path(sys.argv[2])
    (target / "frames").mkdir(parents=True, exist_ok=True)
    kind, _, amount = target.name.partition("-")
    if kind == "copies":
        copies(found, target)
    elif kind == "small":
        small(found, target, int(amount))
    else:
        embeddings(target, int(amount))
