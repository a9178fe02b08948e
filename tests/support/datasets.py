"""Small datasets in the layout of Cityscapes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from cseval_fast import InputError, evaluate_pixel
from cseval_fast.synthetic.files import frame_name
from cseval_fast.synthetic.prediction import make_prediction
from cseval_fast.synthetic.scene import make_scene


class Frame(NamedTuple):
    labels: np.ndarray
    instances: np.ndarray
    pred: np.ndarray


def frame_of(instances, pred):
    """A frame from rows of instance ids, which imply its labels, and of predicted ids."""
    instances = np.atleast_2d(np.array(instances, np.uint16))
    labels = np.where(instances >= 1000, instances // 1000, instances).astype(np.uint8)
    return Frame(labels, instances, np.atleast_2d(np.array(pred, np.uint8)))


@cache
def street_frames(count=3, width=128, height=64):
    """Generated frames. They are shared between tests, so they are read-only."""
    scenes = [make_scene(seed, width=width, height=height) for seed in range(count)]
    frames = tuple(
        Frame(scene.labels, scene.instances, make_prediction(scene, seed))
        for seed, scene in enumerate(scenes)
    )
    for frame in frames:
        for array in frame:
            array.flags.writeable = False
    return frames


def save(path, array, palette=None, **options):
    """Write an array in the format that the path names, and make its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, array)
        return path
    image = Image.fromarray(np.ascontiguousarray(array))
    if palette is not None:
        image.putpalette(np.asarray(palette, np.uint8).tobytes())
    image.save(path, **options)
    return path


class Dataset:
    """Frames under `root`/gtFine and predictions under `pred`, with every list sorted by name."""

    def __init__(self, root, frames, split):
        self.root = Path(root)
        self.pred = self.root / "results"
        self.frames = list(frames)
        self.names = sorted(map(frame_name, range(len(self.frames))))
        stems = [self.root / "gtFine" / split / name.split("_")[0] / name for name in self.names]
        self.label_paths = [Path(f"{stem}_gtFine_labelIds.png") for stem in stems]
        self.instance_paths = [Path(f"{stem}_gtFine_instanceIds.png") for stem in stems]
        self.pred_paths = [self.pred / f"{name}_leftImg8bit.png" for name in self.names]

    def resave(self, write, suffix=".png"):
        """Replace each prediction by what `write(path, label_ids)` saves."""
        for index, frame in enumerate(self.frames):
            self.pred_paths[index].unlink()
            self.pred_paths[index] = self.pred_paths[index].with_suffix(suffix)
            write(self.pred_paths[index], frame.pred)
        return self

    def score(self, **options):
        return evaluate_pixel(**{"gt": self.root, "pred": self.pred} | options)

    def problems(self, **options):
        return problems_of(self.score, **options)


def write_dataset(root, frames, split="val"):
    dataset = Dataset(root, frames, split)
    for index, frame in enumerate(dataset.frames):
        save(dataset.label_paths[index], frame.labels)
        save(dataset.instance_paths[index], frame.instances)
        save(dataset.pred_paths[index], frame.pred)
    return dataset


def problems_of(function, *args, **options):
    """The problems for which the call is refused, as it must be."""
    with pytest.raises(InputError) as caught:
        function(*args, **options)
    return caught.value.problems
