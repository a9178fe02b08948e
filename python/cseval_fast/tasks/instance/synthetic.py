"""Imitates an instance segmenter, with masks for most objects, duplicates and false alarms."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from cseval_fast.synthetic import ids
from cseval_fast.synthetic.files import Encoding, frame_name, save_prediction
from cseval_fast.synthetic.polygons import (
    CANVAS_HEIGHT,
    CANVAS_WIDTH,
    Outline,
    ellipse,
    paint,
    roughen,
)
from cseval_fast.synthetic.scene import Scene, make_scene, number_instances

_CLASSES = [i for i in ids.WITH_INSTANCES if i not in (ids.CARAVAN, ids.TRAILER)]


class Detection(NamedTuple):
    mask: NDArray[np.uint8]
    label_id: int
    score: float


def make_detections(scene: Scene, seed: int, count: int = 70) -> list[Detection]:
    """Return `count` masks, best first. Scores have three decimals, so that some of them tie."""
    rng = np.random.default_rng([seed, 2])
    height, width = scene.labels.shape
    scale = (width / CANVAS_WIDTH, height / CANVAS_HEIGHT)
    things = [item for item in scene.objects if item.label_id in ids.WITH_INSTANCES]
    values = _values_of_things(scene)
    detections = []
    for index in range(count):
        is_first_guess = index < len(things) and rng.random() < 0.9
        if is_first_guess or (things and rng.random() < 0.6):
            place = index if is_first_guess else int(rng.integers(len(things)))
            error = rng.uniform(0.3, 1.5) if is_first_guess else rng.uniform(1.5, 6)
            points = things[place].points / scale + rng.normal(0, error, 2)
            outline = roughen(rng, points, (45, 1.2 * error), (10, 0.6 * error))
            label_id = things[place].label_id
            mistake_rate = 0.05 if is_first_guess else 0.3
            is_mistaken = label_id not in _CLASSES or rng.random() < mistake_rate
            label_id = int(rng.choice(_CLASSES)) if is_mistaken else label_id
            score = rng.beta(5, 1.2) if is_first_guess else rng.beta(1.2, 3)
            in_front = values[place + 1 :]
        else:
            outline, label_id = _false_alarm(rng), int(rng.choice(_CLASSES))
            score, in_front = rng.beta(1, 4), []
        image = paint(Image.new("L", (width, height)), [(outline * scale, 255)])
        mask = np.array(image)
        left, top, right, bottom = image.getbbox() or (0, 0, 0, 0)
        box = np.s_[top:bottom, left:right]
        mask[box][np.isin(scene.instances[box], in_front)] = 0
        detections.append(Detection(mask, label_id, round(float(score), 3)))
    return sorted(detections, key=lambda each: -each.score)


def _values_of_things(scene: Scene) -> list[int]:
    """Return each thing's value in the instance image, from back to front."""
    values = zip(scene.objects, number_instances(scene.objects), strict=True)
    return [value for item, value in values if item.label_id in ids.WITH_INSTANCES]


def _false_alarm(rng: Generator) -> Outline:
    radius = rng.lognormal(3.1, 0.6)
    x, y = rng.uniform(0, CANVAS_WIDTH), rng.normal(500, 130)
    return roughen(rng, ellipse(x, y, radius, radius * rng.uniform(0.6, 2)), (20, radius / 6))


def write_detections(
    folder: Path, name: str, detections: list[Detection], encoding: Encoding = "opencv"
) -> Path:
    """Write the masks and their text file in the benchmark's format. Return that file's path."""
    (folder / "masks").mkdir(parents=True, exist_ok=True)
    lines = []
    for index, (mask, label_id, score) in enumerate(detections):
        path = f"masks/{name}_{index}.png"
        save_prediction(folder / path, mask, encoding)
        lines.append(f"{path} {label_id} {score}\n")
    listing = folder / f"{name}_pred.txt"
    listing.write_text("".join(lines), encoding="utf-8")
    return listing


def write_instance_frame(
    root: str | os.PathLike[str],
    index: int,
    *,
    masks: int = 70,
    width: int = 2048,
    height: int = 1024,
    encoding: Encoding = "opencv",
) -> None:
    """Write one frame's instance image under `root`/gtFine, and its masks under `root`/results."""
    name = frame_name(index)
    scene = make_scene(index, width=width, height=height)
    city = Path(root, "gtFine", "val", name.partition("_")[0])
    city.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene.instances).save(city / f"{name}_gtFine_instanceIds.png")
    write_detections(Path(root, "results"), name, make_detections(scene, index, masks), encoding)
