"""Simulated pictures, and projects that hold them."""

import numpy as np
from PIL import Image
from support import uniform, write_project


def scene(seed, size=(96, 72)):
    """Blotches of several sizes, unlike those of any other seed."""
    random = np.random.default_rng(seed)
    layers = [
        np.asarray(Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).resize(size, Image.BICUBIC))
        for side in (3, 6, 12, 48)
    ]
    return Image.fromarray(np.average(layers, axis=0, weights=[4, 3, 2, 1]).astype(np.uint8))


def image_project(folder, sets, odd=None, columns=None, datasets=None, **top):
    """`sets` holds each set's images by file name. Every row gets an unrelated value of `x`."""
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    data, keys = {}, {}
    for seed, (name, images) in enumerate(sets.items()):
        for file, image in images.items():
            image.save(folder / "frames" / file)
        x = np.random.default_rng(seed).uniform(0, 1, len(images))
        data[name] = {"file": list(images), "x": x, **(columns or {}).get(name, {})}
        keys[name] = {"images": {"column": "file", "folder": "frames"}, **(datasets or {}).get(name, {})}
    return write_project(folder, odd or {"x": uniform(0, 1)}, data, keys, **top)


def scenes(prefix, seeds):
    return {f"{prefix}{seed}.png": scene(seed) for seed in seeds}
