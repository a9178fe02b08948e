"""Writing predictions on one thread, from arrays to files in their places."""

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from cseval_fast import InstanceWriter, PixelWriter
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.instance.synthetic import make_detections
from racing import Rival
from workloads import pixels

FRAMES = 20
MASKS = 70


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


def race_to_save(race, case, folder, ours, images, target):
    """The rivals are given finished 8-bit images. Every round starts with an empty folder."""

    def empty():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    def with_opencv():
        for index, image in enumerate(images):
            cv2.imwrite(str(folder / f"{index}.png"), image)

    def with_pillow():
        for index, image in enumerate(images):
            Image.fromarray(image).save(folder / f"{index}.png")

    rivals = {"OpenCV": Rival(with_opencv, target), "Pillow": Rival(with_pillow, rounds=2)}
    race(case, ours, rivals, per=len(images), before=empty)


def test_labels(race, data, folder):
    images = [pixels(path) for path in data.generated(FRAMES).predictions]

    def ours():
        with PixelWriter(folder, pred_ids="label", threads=1) as writer:
            for index, image in enumerate(images):
                writer.write(pred=image, frame=index)

    race_to_save(race, "writing a label image", folder, ours, images, 2)
    for index, image in enumerate(images):
        assert np.array_equal(pixels(folder / f"{index}.png"), image)


def test_masks(race, folder):
    masks, labels, scores = zip(*make_detections(make_scene(0), 0, MASKS), strict=True)
    images = [np.uint8(255) * (mask > 0) for mask in masks]

    def ours():
        with InstanceWriter(folder, pred_ids="label", threads=1) as writer:
            writer.write(masks=images, labels=labels, scores=scores, frame="frame")

    race_to_save(race, "writing a mask", folder, ours, images, 5)
    for index, image in enumerate(images):
        assert np.array_equal(pixels(folder / "masks" / f"frame_{index}.png"), image)
