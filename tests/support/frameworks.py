"""Model outputs in each framework's form, and the frameworks' own classes to compare with."""

import importlib
import json
import sys
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import torch
from PIL import Image

from cseval_fast import CITYSCAPES
from cseval_fast.tasks.panoptic.synthetic import make_panoptic_prediction

THINGS = [label.name for label in CITYSCAPES.instance_classes]
THING_IDS = [label.id for label in CITYSCAPES.instance_classes]
STUFF = [label for label in CITYSCAPES.evaluated if not label.has_instances]
PANOPTIC_IDS = THING_IDS + [label.id for label in STUFF]
"""In mmdetection's order, which has the things first."""
META = {"classes": THINGS + [label.name for label in STUFF], "thing_classes": THINGS}
TRAIN_IDS = np.full(256, 255)
TRAIN_IDS[[label.id for label in CITYSCAPES.evaluated]] = range(19)


@contextmanager
def standing_in(modules):
    """Only these names are removed afterwards, since torch cannot be imported twice."""
    sys.modules.update(modules)
    try:
        yield
    finally:
        for name in modules:
            del sys.modules[name]


def mmdet_metrics():
    """panopticapi is not on PyPI. mmdetection takes only helpers from it, and has its own loop."""
    modules = {"mmcv._ext": MagicMock()}  # The compiled operators are imported, but never called.
    if not importlib.util.find_spec("panopticapi"):
        modules["panopticapi"] = ModuleType("panopticapi")
        for name in ("evaluation", "utils"):
            own = importlib.import_module(f"cseval_fast.compat.modules.panopticapi_{name}")
            modules[f"panopticapi.{name}"] = own
    with standing_in(modules):
        return importlib.import_module("mmdet.evaluation.metrics")


def detectron2_evaluators():
    """Our module, imported against a stand-in for the documented interface of detectron2."""
    distributed = torch.distributed

    def is_main_process():
        return not distributed.is_initialized() or distributed.get_rank() == 0

    def gather(data, dst=0):
        if not distributed.is_initialized():
            return [data]
        found = [None] * distributed.get_world_size() if is_main_process() else None
        distributed.gather_object(data, found, dst)
        return found or []

    modules = {
        "detectron2": SimpleNamespace(),
        "detectron2.data": SimpleNamespace(MetadataCatalog={}),
        "detectron2.evaluation": SimpleNamespace(DatasetEvaluator=type("DatasetEvaluator", (), {})),
        "detectron2.utils": SimpleNamespace(
            comm=SimpleNamespace(gather=gather, is_main_process=is_main_process)
        ),
        "detectron2.utils.file_io": SimpleNamespace(
            PathManager=SimpleNamespace(get_local_path=str)
        ),
    }
    with standing_in(modules):
        return importlib.import_module("cseval_fast.frameworks.detectron2")


class Instances(SimpleNamespace):
    """As much of detectron2's class as evaluators use."""

    def __len__(self):
        return len(self.scores)

    def to(self, device):
        return self


def photograph_of(label_path):
    return str(label_path).replace("gtFine_labelIds", "gtFine").replace("gtFine", "leftImg8bit")


def semantic_sample(label_path, pred):
    return {
        "pred_sem_seg": {"data": torch.from_numpy(TRAIN_IDS[pred])[None]},
        "img_path": photograph_of(label_path),
        "seg_map_path": str(label_path).replace("labelIds", "labelTrainIds"),
    }


def instance_sample(label_path, detections):
    masks, labels, scores = zip(*detections, strict=True)
    found = {
        "masks": torch.from_numpy(np.stack(masks) > 0),
        "labels": torch.tensor([THING_IDS.index(each) for each in labels]),
        "scores": torch.tensor(scores),
    }
    return {"pred_instances": found, "img_path": photograph_of(label_path)}


def panoptic_samples(folder, frames):
    """Write a truth in COCO's form, with numbers for image ids. Return its file and the samples.

    Each of `frames` has the true instance ids and the predicted label ids.
    """
    (folder / "truth").mkdir(parents=True, exist_ok=True)
    annotations, images, samples = [], [], []
    for index, (instances, pred) in enumerate(frames):
        image_id, name = 10 ** (index % 3) + index, f"{index:012d}"
        ids, listed = instances.astype("<u4"), []
        for value, area in zip(
            *(x.tolist() for x in np.unique(ids, return_counts=True)), strict=True
        ):
            category = value // 1000 or value
            if category in PANOPTIC_IDS:
                is_crowd = int(value in THING_IDS)
                listed.append(
                    {"id": value, "category_id": category, "iscrowd": is_crowd, "area": area}
                )
        ids[~np.isin(ids, [each["id"] for each in listed])] = 0
        path = folder / "truth" / f"{name}.png"
        Image.fromarray(ids[..., None].view(np.uint8)[..., :3]).save(path)
        annotations.append({"image_id": image_id, "file_name": path.name, "segments_info": listed})
        images.append({"id": image_id, "file_name": f"{name}.jpg"})

        predicted, segments = make_panoptic_prediction(instances, pred)
        packed = np.full(len(segments) + 1, len(PANOPTIC_IDS), np.int32)
        for each in segments:
            if each["category_id"] in PANOPTIC_IDS:
                number = each["id"] * (each["category_id"] in THING_IDS)
                packed[each["id"]] = PANOPTIC_IDS.index(each["category_id"]) + 1000 * number
        own = [
            {
                "id": each["id"],
                "category": PANOPTIC_IDS.index(each["category_id"]),
                "is_thing": each["id"] >= 1000,
            }
            for each in listed
        ]
        samples.append(
            {
                "img_id": image_id,
                "img_path": f"val2017/{name}.jpg",
                "ori_shape": ids.shape,
                "seg_map_path": str(path),
                "segments_info": own,
                "pred_panoptic_seg": {"sem_seg": torch.from_numpy(packed[predicted])[None]},
            }
        )
    categories = [
        {"id": each, "name": name, "isthing": int(name in THINGS)}
        for each, name in zip(PANOPTIC_IDS, META["classes"], strict=True)
    ]
    path = folder / "truth.json"
    path.write_text(
        json.dumps({"annotations": annotations, "images": images, "categories": categories})
    )
    return path, samples


def detectron2_metadata(root, panoptic_json):
    contiguous = {each: index for index, each in enumerate(PANOPTIC_IDS)}
    return SimpleNamespace(
        gt_dir=f"{root}/gtFine/val",
        thing_classes=THINGS,
        panoptic_json=str(panoptic_json),
        panoptic_root=str(panoptic_json.with_suffix("")),
        thing_dataset_id_to_contiguous_id={k: v for k, v in contiguous.items() if k in THING_IDS},
        stuff_dataset_id_to_contiguous_id={
            k: v for k, v in contiguous.items() if k not in THING_IDS
        },
        label_divisor=1000,
    )


def detectron2_pair(sample, lists_segments=True):
    """An input and an output of detectron2 that say what a sample of mmengine says."""
    given = {"file_name": sample["img_path"], "image_id": sample.get("img_id")}
    if "pred_sem_seg" in sample:
        classes = sample["pred_sem_seg"]["data"]
        return given, {"sem_seg": (classes == torch.arange(19)[:, None, None]).float()}
    if found := sample.get("pred_instances"):
        masks, labels, scores = found["masks"], found["labels"], found["scores"]
        return given, {"instances": Instances(pred_masks=masks, pred_classes=labels, scores=scores)}
    ids = sample["pred_panoptic_seg"]["sem_seg"][0]
    is_void = ids == len(PANOPTIC_IDS)
    if not lists_segments:
        return given, {
            "panoptic_seg": ((ids % 1000 * 1000 + ids // 1000).masked_fill(is_void, -1), None)
        }
    segments = [
        {"id": value + 1, "category_id": value % 1000, "isthing": value % 1000 < len(THINGS)}
        for value in ids[~is_void].unique().tolist()
    ]
    return given, {"panoptic_seg": ((ids + 1).masked_fill(is_void, 0), segments)}
