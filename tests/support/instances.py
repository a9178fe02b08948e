"""Small sets of instance images and masks, and the reference's scores for them."""

import copy
import json
import os
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cityscapesscripts.evaluation import evalInstanceLevelSemanticLabeling as instance_level

from cseval_fast import evaluate_instance
from cseval_fast.synthetic.files import frame_name
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.instance.synthetic import make_detections, write_detections
from support.datasets import problems_of, save


class MaskFrame(NamedTuple):
    instances: np.ndarray
    detections: list
    """Each a mask, a label id and a score."""


@cache
def street_frames(count=3, width=384, height=192):
    scenes = [make_scene(seed, width=width, height=height) for seed in range(count)]
    return tuple(
        MaskFrame(scene.instances, make_detections(scene, seed, 20))
        for seed, scene in enumerate(scenes)
    )


def strip(regions, masks, width=4000):
    """A frame of one row on road. Regions are (value, start, end); masks add a score to that."""
    instances = np.full((1, width), 7, np.uint16)
    for value, start, end in regions:
        instances[0, start:end] = value
    columns = np.arange(width)[None]
    detections = [
        (((start <= columns) & (columns < end)).astype(np.uint8), label, score)
        for label, start, end, score in masks
    ]
    return MaskFrame(instances, detections)


def plain_counts(mask):
    pixels = np.concatenate([[False], mask.ravel("F") != 0])
    return np.diff([0, *np.flatnonzero(np.diff(pixels)), mask.size]).tolist()


def compressed_counts(mask):
    counts, text = plain_counts(mask), ""
    for index, count in enumerate(counts):
        number = count - counts[index - 2] if index > 2 else count
        while not -16 <= number < 16:
            number, low = divmod(number, 32)
            text += chr(ord("0") + 32 + low)
        text += chr(ord("0") + number % 32)
    return text


def run_lengths(mask, counts=compressed_counts):
    return {"size": list(mask.shape), "counts": counts(mask)}


class MaskSet:
    """Truth under `root`/gtFine and predictions under `pred`, with every list sorted by name."""

    def __init__(self, root, frames):
        self.root = Path(root)
        self.pred = self.root / "results"
        self.frames = list(frames)
        self.names = sorted(map(frame_name, range(len(self.frames))))
        self.truths, self.lists = [], []
        for name, (instances, detections) in zip(self.names, self.frames, strict=True):
            city = self.root / "gtFine" / "val" / name.split("_")[0]
            self.truths.append(save(city / f"{name}_gtFine_instanceIds.png", instances))
            self.lists.append(write_detections(self.pred, name, detections))

    def mask_path(self, frame, index):
        return self.pred / "masks" / f"{self.names[frame]}_{index}.png"

    def rewrite(self, line, frames=slice(None)):
        """Replace each line by `line(path, label, score)`."""
        for path in self.lists[frames]:
            fields = map(str.split, path.read_text().splitlines())
            path.write_bytes("".join(line(a, int(b), c) for a, b, c in fields).encode())
        return self

    def results(self, counts=compressed_counts):
        return [
            {
                "image_id": name,
                "category_id": label,
                "score": score,
                "segmentation": run_lengths(mask, counts),
            }
            for name, frame in zip(self.names, self.frames, strict=True)
            for mask, label, score in frame.detections
        ]

    def json(self, data, name="results.json"):
        (self.root / name).write_text(json.dumps(data))
        return self.root / name

    def write_stereo(self, disparities, fx=2000.0, baseline=0.2):
        camera = {"intrinsic": {"fx": fx}, "extrinsic": {"baseline": baseline}}
        (self.root / "camera").mkdir()
        for name, disparity in zip(self.names, disparities, strict=True):
            save(self.root / "disparity" / f"{name}_disparity.png", disparity.astype(np.uint16))
            self.json(camera, f"camera/{name}_camera.json")
        return {"disparity": self.root / "disparity", "camera": self.root / "camera"}

    def score(self, **options):
        return evaluate_instance(**{"gt": self.root, "pred": self.pred} | options)

    def problems(self, **options):
        return problems_of(self.score, **options)

    def reference(self, measure=None):
        """`measure(frame, value)` gives a region's distance and stereo density."""
        args = copy.copy(instance_level.args)
        vars(args).update(
            quiet=True, predictionPath=str(self.pred), distanceAvailable=bool(measure)
        )
        truths, lists = (list(map(os.fspath, paths)) for paths in (self.truths, self.lists))
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            args.gtInstancesFile = os.path.join(scratch, "gtInstances.json")
            instance_level.setInstanceLabels(args)
            instances = instance_level.getGtInstances(truths, args)
            for frame, path in enumerate(truths if measure else ()):
                for each in (each for some in instances[path].values() for each in some):
                    each["medDist"], each["distConf"] = measure(frame, each["instID"])
            matches = instance_level.matchGtWithPreds(lists, truths, instances, args)
            matrix = instance_level.evaluateMatches(matches, args)
            means = instance_level.computeAverages(matrix, args)
        return instance_level.prepareJSONDataForResults(means, matrix, args)
