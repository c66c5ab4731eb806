"""Renders simulated runway images, and writes them with their project file into a folder.

Usage: python examples/runways/render.py FOLDER

Two faults are planted in the test set: it has no fog, and its first image is a mirrored copy from the training set.
"""

import csv
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageOps

WIDTH, HEIGHT = 128, 96
FOCAL_LENGTH = 330  # pixels
APPROACHES = 1000  # in each of the three tables
FRAMES = 2  # of each approach
FOG = {"fleet": 0.12, "training": 0.12, "test": 0.0}  # the share of the approaches
Colour = tuple[int, ...]


@dataclass(frozen=True)
class Airfield:
    """What stays the same during one approach. Lengths are in metres, from the runway's threshold."""

    fields: list[tuple[float, float, float, float, Colour]]
    clouds: list[tuple[float, float, float]]
    grass: Colour
    light: float
    fog: bool

    @classmethod
    def drawn(cls, random: Generator, fog: bool) -> "Airfield":
        def green() -> Colour:
            return tuple(
                int(part) for part in np.array([95, 120, 60]) * random.uniform(0.5, 1.6) + random.normal(0, 9, 3)
            )

        corners = random.uniform([-900, -500, 80, 150], [700, 3500, 350, 900], (60, 4)).tolist()
        fields = [(left, near, left + wide, near + deep, green()) for left, near, wide, deep in corners]
        clouds = [(x, y, size) for x, y, size in random.uniform([0, 0, 6], [WIDTH, 22, 22], (4, 3)).tolist()]
        return cls(fields, clouds, green(), random.uniform(0.55, 1.15), fog)


def frame(airfield: Airfield, distance: float, offset: float, roll: float, random: Generator) -> Image.Image:
    """The view from a glide path of 6°, drawn at twice the size and then reduced."""
    height, horizon = distance * np.tan(np.radians(6)), random.uniform(22, 36)
    sine, cosine = np.sin(np.radians(roll)), np.cos(np.radians(roll))

    def pixel(across: float, down: float) -> tuple[float, float]:
        return WIDTH + 2 * (across * cosine - down * sine), 2 * (horizon + across * sine + down * cosine)

    def patch(left: float, near: float, right: float, far: float, colour: Colour) -> None:
        corners = [
            (x - offset, max(y + distance, 30)) for x, y in ((left, near), (right, near), (right, far), (left, far))
        ]
        draw.polygon([pixel(FOCAL_LENGTH * x / y, FOCAL_LENGTH * height / y) for x, y in corners], colour)

    image = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), (135, 175, 225))
    draw = ImageDraw.Draw(image)
    for x, y, size in airfield.clouds:
        draw.ellipse((2 * (x - size), 2 * y - size / 2, 2 * (x + size), 2 * y + size / 2), (235, 238, 242))
    draw.polygon([pixel(-300, 0), pixel(300, 0), pixel(300, 300), pixel(-300, 300)], airfield.grass)
    for field in airfield.fields:
        patch(*field)
    patch(-25, 0, 25, 2500, (62, 62, 68))
    for left in range(-21, 21, 9):
        patch(left, 10, left + 5, 70, (235, 235, 235))
    for near in range(130, 2400, 120):
        patch(-1, near, 1, near + 60, (235, 235, 235))
    pixels = np.asarray(image.reduce(2), float)
    if airfield.fog:
        clear = np.linspace(0.05, 0.55, HEIGHT)[:, np.newaxis, np.newaxis]
        pixels = clear * pixels + (1 - clear) * 205
    return Image.fromarray((pixels * airfield.light).clip(0, 255).astype(np.uint8))


def write_table(folder: Path, name: str, first: int, random: Generator) -> None:
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["approach", "image", "distance", "offset", "fog"])
        for approach in range(first, first + APPROACHES):
            airfield = Airfield.drawn(random, random.random() < FOG[name])
            for step, distance in enumerate(sorted(random.uniform(300, 1200, FRAMES).round(1), reverse=True)):
                offset, image = round(random.uniform(-40, 40), 2), f"{name}-{approach}-{step}.jpg"
                frame(airfield, distance, offset, random.normal(0, 4), random).save(
                    folder / "frames" / image, quality=85
                )
                writer.writerow([approach, image, distance, offset, int(airfield.fog)])


def write_example(folder: Path) -> Path:
    """Returns the project file. The folder must not exist yet."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(2027)
    for place, name in enumerate(FOG):
        write_table(folder / "data", name, place * APPROACHES, random)
    frames = folder / "data" / "frames"
    with Image.open(frames / f"training-{APPROACHES}-0.jpg") as original:
        ImageOps.mirror(original).save(frames / f"test-{2 * APPROACHES}-0.jpg", quality=60)
    return Path(shutil.copy(Path(__file__).with_name("evidence.yaml"), folder))


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name a folder that does not exist yet: python examples/runways/render.py FOLDER")
    print(f"Now run: evidence-gen build {write_example(Path(sys.argv[1]))}")
