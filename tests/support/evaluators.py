"""Frames in each framework's form, and ways to run an evaluator on them and check its scores."""

import copy
import json
from types import SimpleNamespace

import pytest

from cseval_fast.frameworks import mmdet, mmseg
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.instance.synthetic import make_detections
from support import frameworks
from support.datasets import street_frames, write_dataset
from support.frameworks import META
from support.reference import reference_pixel

SIZE = {"width": 384, "height": 192}
KINDS = ["semantic", "instance", "panoptic", "panoptic without a file"]
OURS = dict(
    zip(
        KINDS,
        [mmseg.CityscapesMetric, mmdet.CityScapesMetric, *[mmdet.CocoPanopticMetric] * 2],
        strict=True,
    )
)
detectron2 = frameworks.detectron2_evaluators()
EVALUATORS = {
    "semantic": detectron2.CityscapesSemSegEvaluator,
    "instance": detectron2.CityscapesInstanceEvaluator,
    "panoptic": detectron2.COCOPanopticEvaluator,
}


def original(kind):
    if kind == "semantic":
        return pytest.importorskip("mmseg.evaluation.metrics").CityscapesMetric
    return getattr(frameworks.mmdet_metrics(), OURS[kind].__name__)


def make_world(folder):
    frames = street_frames(3, **SIZE)
    dataset = write_dataset(folder / "cityscapes", frames)
    paths = dataset.label_paths
    detections = [make_detections(make_scene(seed, **SIZE), seed, 20) for seed in range(3)]
    truth, panoptic = frameworks.panoptic_samples(folder / "coco", [each[1:] for each in frames])
    semantic = [
        frameworks.semantic_sample(p, each.pred) for p, each in zip(paths, frames, strict=True)
    ]
    samples = [
        semantic,
        list(map(frameworks.instance_sample, paths, detections)),
        panoptic,
        panoptic,
    ]
    images = {"seg_prefix": str(truth.with_suffix(""))}
    arguments = [
        {"output_dir": "out"},
        {"outfile_prefix": "out", "seg_prefix": str(dataset.root)},
        {"ann_file": str(truth), **images},
        images,
    ]
    return SimpleNamespace(
        dataset=dataset,
        truth=truth,
        samples=dict(zip(KINDS, samples, strict=True)),
        arguments=dict(zip(KINDS, arguments, strict=True)),
        metadata=frameworks.detectron2_metadata(dataset.root, truth),
    )


def run(metric, samples):
    metric.dataset_meta = META
    # The original panoptic metric changes its input.
    metric.process({}, copy.deepcopy(samples))
    if hasattr(metric, "output_dir") and not hasattr(metric, "result"):
        metric.keep_results = True  # Or else it deletes its folder whenever it is collected.
    return metric.evaluate(len(samples))


def assert_equal(found, expected):
    assert list(found) == list(expected)
    # mmdetection adds up the IoU of each frame first, which rounds differently.
    is_panoptic = any("PQ" in key for key in expected)
    assert found == (pytest.approx(expected, rel=1e-14) if is_panoptic else expected)
    assert all(0 < score < 100 for score in found.values())


def segment_lists(path):
    return [
        (
            each["image_id"],
            each["file_name"],
            {s["id"]: s["category_id"] for s in each["segments_info"]},
        )
        for each in json.loads(path.read_text())["annotations"]
    ]


def run_detectron2(evaluator, pairs):
    evaluator.reset()
    for given, output in pairs:
        evaluator.process([given], [output])
    return evaluator.evaluate()


def expected_of_detectron2(world, kind):
    if kind == "semantic":
        found = reference_pixel(world.dataset.label_paths, world.dataset.pred_paths)
        keys = {
            "IoU": "Classes",
            "iIoU": "InstClasses",
            "IoU_sup": "Categories",
            "iIoU_sup": "InstCategories",
        }
        return "sem_seg", {key: 100 * found[f"averageScore{each}"] for key, each in keys.items()}
    found = world.expected(kind)
    if kind == "instance":
        return "segm", {
            "AP": found["cityscapes/mAP"] * 100,
            "AP50": found["cityscapes/AP@50"] * 100,
        }
    return "panoptic_seg", {key.partition("/")[2]: score for key, score in found.items()}


def assert_equal_in_detectron2(found, world, kind):
    task, expected = expected_of_detectron2(world, kind)
    assert list(found) == [task]
    assert_equal(found[task], expected)
