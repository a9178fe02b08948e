"""Generates panoptic predictions in COCO's format from semantic ones and the true instances."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cseval_fast.base.parallel import map_in_threads
from cseval_fast.synthetic import ids
from cseval_fast.synthetic.files import frame_name, write_frame

# A predicted pixel joins a true object that is up to this many pixels away.
_REACH = 4
# Segments below this share of the image become void, as in a model's post-processing.
_SMALLEST_SHARE = 2e-5


def make_panoptic_prediction(
    instances: NDArray[np.uint16], labels: NDArray[np.uint8]
) -> tuple[NDArray[np.uint32], list[dict[str, int]]]:
    """Return an image of segment ids, counted from 1, and its "segments_info" list.

    Pixels that are predicted as a thing are split into instances by the true objects near them.
    """
    owner = instances
    for axis in (0, 1):
        for shift in (_REACH, -_REACH):
            owner = np.where(owner < 1000, np.maximum(owner, np.roll(owner, shift, axis)), owner)
    numbered = labels.astype(np.uint16) * 1000 + np.where(owner < 1000, 999, owner % 1000)
    values = np.where(labels >= ids.PERSON, numbered, labels)
    areas = np.bincount(values.ravel())
    kept = np.flatnonzero(areas > _SMALLEST_SHARE * values.size)
    segment_of = np.zeros(len(areas), np.uint32)
    segment_of[kept] = np.arange(1, len(kept) + 1)
    segments = [
        {"id": segment, "category_id": value // 1000 or value}
        for segment, value in enumerate(kept.tolist(), 1)
    ]
    return segment_of[values], segments


def save_segment_ids(path: str | os.PathLike[str], segment_ids: NDArray[Any]) -> None:
    """Save the ids as an RGB image, with id = R + 256 G + 65536 B."""
    channels = segment_ids.astype("<u4")[..., None].view(np.uint8)
    Image.fromarray(channels[..., :3]).save(path)


def write_panoptic_predictions(
    path: Path, frames: Sequence[tuple[str, str, str]], threads: int | None = None
) -> None:
    """Write the JSON file `path` and its folder of images.

    Each of `frames` is a name, the path of the true instances, and the path of the predicted
    labels.
    """
    folder = path.with_suffix("")
    folder.mkdir(parents=True, exist_ok=True)

    def annotation(frame: tuple[str, str, str]) -> dict[str, Any]:
        name, *files = frame
        segment_ids, segments = make_panoptic_prediction(*(np.array(Image.open(f)) for f in files))
        save_segment_ids(folder / f"{name}.png", segment_ids)
        return {"image_id": name, "file_name": f"{name}.png", "segments_info": segments}

    path.write_text(json.dumps({"annotations": map_in_threads(annotation, frames, threads)}))


def write_panoptic_frames(
    root: str | os.PathLike[str], count: int, threads: int | None = None, **options: Any
) -> str:
    """Write `count` frames with panoptic predictions, and return the path of their JSON file.

    The `options` are passed to `write_frame`.
    """
    files = map_in_threads(lambda index: write_frame(root, index, **options), range(count), threads)
    path = Path(root, "panoptic_results", "cityscapes_panoptic_val.json")
    frames = [(frame_name(i), each.instances, each.prediction) for i, each in enumerate(files)]
    write_panoptic_predictions(path, frames, threads)
    return str(path)
