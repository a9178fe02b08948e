"""Small sets in COCO's panoptic format, and the reference's scores for them."""

import contextlib
import io
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cityscapesscripts.evaluation import evalPanopticSemanticLabeling as reference
from cityscapesscripts.preparation.createPanopticImgs import convert2panoptic

from cseval_fast import evaluate_panoptic
from cseval_fast.tasks.panoptic.synthetic import make_panoptic_prediction, save_segment_ids
from support.datasets import problems_of
from support.reference import LABELS

CATEGORIES = [
    {"id": label.id, "name": label.name, "isthing": int(label.hasInstances)}
    for label in LABELS
    if not label.ignoreInEval
]


class Picture(NamedTuple):
    ids: np.ndarray
    segments: list


def picture(ids, categories, crowds=()):
    """From rows of segment ids, and each listed segment's category."""
    ids = np.atleast_2d(np.array(ids, np.uint32))
    segments = [
        {"id": i, "category_id": c, "area": int((ids == i).sum()), "iscrowd": int(i in crowds)}
        for i, c in categories.items()
    ]
    return Picture(ids, segments)


def write_pictures(path, pictures, **more):
    """`pictures` is by image id."""
    path.with_suffix("").mkdir(parents=True, exist_ok=True)
    annotations = []
    for image_id, (ids, segments) in pictures.items():
        name = f"{image_id}.png"
        save_segment_ids(path.with_suffix("") / name, ids)
        annotations.append({"image_id": image_id, "file_name": name, "segments_info": segments})
    path.write_text(json.dumps({"annotations": annotations, **more}))
    return path


@contextlib.contextmanager
def edited(path):
    """A JSON file's content, which is saved again after the block."""
    data = json.loads(path.read_text())
    yield data
    path.write_text(json.dumps(data))


class Pair(NamedTuple):
    gt: Path
    pred: Path

    def score(self, **options):
        return evaluate_panoptic(**self._asdict() | options)

    def problems(self, **options):
        return problems_of(self.score, **options)

    def expected(self):
        """The reference's result on one core, where the order of its sums is fixed."""
        gt, pred = (json.loads(path.read_text()) for path in self)
        categories = {category["id"]: category for category in gt["categories"]}
        predicted = {entry["image_id"]: entry for entry in pred["annotations"]}
        pairs = [(entry, predicted[entry["image_id"]]) for entry in gt["annotations"]]
        folders = (str(path.with_suffix("")) for path in self)
        with contextlib.redirect_stdout(io.StringIO()):
            stat = reference.pq_compute_single_core(0, pairs, *folders, categories)
        return reference.average_pq(stat, categories)


def write_pair(folder, frames, categories=CATEGORIES):
    """`frames` are pairs of a true and a predicted picture."""
    gt, pred = (dict(enumerate(side)) for side in zip(*frames, strict=True))
    return Pair(
        write_pictures(folder / "gt.json", gt, categories=categories),
        write_pictures(folder / "pred.json", pred),
    )


def predictions_for(dataset):
    pictures = (make_panoptic_prediction(each.instances, each.pred) for each in dataset.frames)
    return dict(zip(dataset.names, pictures, strict=True))


def convert_dataset(dataset, use_train_ids=False):
    """The truth as the reference converts it, and predictions in label ids."""
    folder = dataset.root.parent / "panoptic"
    folder.mkdir(exist_ok=True)
    with contextlib.redirect_stdout(io.StringIO()):
        convert2panoptic(str(dataset.root / "gtFine"), str(folder), use_train_ids, ["val"])
    gt = folder / f"cityscapes_panoptic_val{'_trainId' * use_train_ids}.json"
    return Pair(gt, write_pictures(folder / "run" / "pred.json", predictions_for(dataset)))
