"""Trains a small model of remaining life on the training engines, and predicts for the test engines.

Run it after `evidence-gen split`:  python examples/cmapss/train.py [FOLDER]

The model is a ridge regression on the sensors' recent means. It shows how predictions reach a dossier, and no more.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CAP = 125  # cycles. Before that, wear does not show in the sensors
WINDOW = 20  # cycles


def features(data: NDArray[np.float64], is_training: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each sensor against the training engines at the same altitude, as its mean over the engine's last cycles."""
    unit, altitude, sensors = data[:, 0], data[:, 2].round(), data[:, 5:].copy()
    for level in np.unique(altitude):
        known = sensors[(altitude == level) & is_training]
        sensors[altitude == level] = (sensors[altitude == level] - known.mean(axis=0)) / (known.std(axis=0) + 1e-6)
    recent = np.array(
        [sensors[row - min(int(cycle), WINDOW) + 1 : row + 1].mean(axis=0) for row, cycle in enumerate(data[:, 1])]
    )
    return np.column_stack([np.ones(len(unit)), data[:, 1] / 100, recent, recent**2])


def train(folder: Path) -> None:
    """Writes data/model.txt and data/predictions.csv."""
    data = np.loadtxt(next((folder / "data").glob("train_FD002.txt*")))
    with (folder / "split.csv").open(encoding="utf-8-sig") as file:
        set_of = {int(row["unit"]): row["set"] for row in csv.DictReader(file)}
    unit, cycle = data[:, :2].astype(int).T
    sets = np.array([set_of[each] for each in unit])
    is_training, is_test = sets == "training", sets == "test"
    life = np.bincount(unit)[unit] - cycle
    inputs = features(data, is_training)
    known, wanted = inputs[is_training], np.minimum(life, CAP)[is_training]
    weights = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ wanted)
    np.savetxt(folder / "data/model.txt", weights, "%.6f")
    rows = np.column_stack([unit, cycle, np.clip(inputs @ weights, 0, CAP)])[is_test]
    np.savetxt(folder / "data/predictions.csv", rows, "%d,%d,%.1f", header="unit,cycle,rul", comments="")


if __name__ == "__main__":
    train(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
