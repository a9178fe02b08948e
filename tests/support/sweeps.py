"""Folders of predictions to sweep over."""

import csv

from cseval_fast import Sweep, sweep
from cseval_fast.synthetic.prediction import make_prediction
from cseval_fast.synthetic.scene import make_scene
from support.datasets import save


class Runs:
    def __init__(self, dataset, folder):
        self.dataset = dataset
        self.folder = folder / "runs"
        self.out = folder / "sweep"

    def make(self, name, quality=0.5, seed=0):
        for index, frame in enumerate(self.dataset.names):
            scene = make_scene(index, width=128, height=64)
            prediction = make_prediction(scene, 100 * seed + index, quality=quality)
            save(self.folder / name / f"{frame}.png", prediction)
        return self.folder / name

    def sweep(self, *paths, **options):
        return sweep(gt=self.dataset.root, runs=paths, out=self.out, **options)

    def stored(self):
        return Sweep(self.out)

    def csv(self):
        with open(self.out / "scores.csv", newline="", encoding="utf-8") as file:
            return {row["run"]: row for row in csv.DictReader(file)}

    def assert_current(self, name, path=None):
        expected = self.dataset.score(pred=path or self.folder / name)
        assert float(self.csv()[name]["iiou_class"]) == expected.iiou_class
