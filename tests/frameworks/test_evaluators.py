"""The evaluators beside the real classes of mmsegmentation and mmdetection.

detectron2 is not on PyPI. Its evaluators run against a stand-in for its interface, and their scores
are compared with the reference's for the same predictions.
"""

import copy
import json
import logging
import pickle
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from cityscapesscripts.evaluation import (
    evalInstanceLevelSemanticLabeling,
    evalPixelLevelSemanticLabeling,
)
from PIL import Image

import cseval_fast
from cseval_fast import InputError
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.instance.synthetic import make_detections
from support.datasets import street_frames, write_dataset
from support.reference import reference_pixel

torch = pytest.importorskip("torch")
mmengine = pytest.importorskip("mmengine")
Evaluator = pytest.importorskip("mmengine.evaluator").Evaluator
mmdet = pytest.importorskip("cseval_fast.frameworks.mmdet")
mmseg = pytest.importorskip("cseval_fast.frameworks.mmseg")
frameworks = pytest.importorskip("support.frameworks")
META, detectron2_pair = frameworks.META, frameworks.detectron2_pair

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


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = make_world(tmp_path_factory.mktemp("world"))
    world.expected = cache(
        lambda kind: run(original(kind)(**world.arguments[kind]), world.samples[kind])
    )
    detectron2.MetadataCatalog["val"] = world.metadata
    return world


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(autouse=True)
def with_own_reference_settings(monkeypatch):
    """The originals change the reference's global settings, which other tests rely on."""
    for module in (evalInstanceLevelSemanticLabeling, evalPixelLevelSemanticLabeling):
        monkeypatch.setattr(module, "args", copy.deepcopy(module.args))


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


def files_in(folder):
    return sorted(path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("kind", KINDS)
def test_a_config_gives_the_originals_scores_and_no_file(world, kind):
    path = f"{OURS[kind].__module__}.{OURS[kind].__name__}"
    original(kind)
    config = mmengine.Config.fromstring(
        f"val_evaluator = {dict(type=path, **world.arguments[kind])}", ".py"
    )
    with mmengine.DefaultScope.overwrite_default_scope("mmseg" if kind == "semantic" else "mmdet"):
        evaluator = Evaluator(config.val_evaluator)
    assert type(evaluator.metrics[0]) is OURS[kind]
    evaluator.dataset_meta = META
    before = pickle.dumps([[np.asarray(t) for t in tensors(s)] for s in world.samples[kind]])
    found = [evaluator.offline_evaluate(world.samples[kind], chunk_size=size) for size in (1, 2)]
    assert not list(Path().iterdir())
    assert before == pickle.dumps(
        [[np.asarray(t) for t in tensors(s)] for s in world.samples[kind]]
    )
    for each in found:
        assert_equal(each, world.expected(kind))


def tensors(sample):
    return [each for key in sample if key.startswith("pred") for each in sample[key].values()]


def test_the_registered_names():
    for ours in OURS.values():
        assert type(Evaluator({"type": f"Fast{ours.__name__}"}).metrics[0]) is ours


@pytest.mark.parametrize("kind", KINDS[:3])
def test_a_subset_is_scored_and_logged(world, kind, caplog):
    samples, arguments = world.samples[kind][1:], world.arguments[kind]
    logger = mmengine.MMLogger.get_current_instance()
    logger.addHandler(caplog.handler)
    try:
        found = run(OURS[kind](**arguments), samples)
    finally:
        logger.removeHandler(caplog.handler)
    warned = [each.getMessage() for each in caplog.records if each.levelno == logging.WARNING]
    assert any("1 of the frames left out" in text for text in warned)
    assert_equal(found, run(original(kind)(**arguments), samples))


def test_mask_scores_come_before_the_scores_of_boxes(world):
    samples = copy.deepcopy(world.samples["instance"])
    for sample in samples:
        found = sample["pred_instances"]
        found["mask_scores"], found["scores"] = found["scores"], -found["scores"]
    assert_equal(run(mmdet.CityScapesMetric(), samples), world.expected("instance"))


def test_further_measures_join_the_originals_keys(world):
    options = {"scorer_options": {"measures": "boundary_ap"}}
    metric = mmdet.CityScapesMetric(**options)
    found = run(metric, world.samples["instance"])
    extras = {name: getattr(metric.result, name) for name in ("boundary_ap", "boundary_ap50")}
    assert found == world.expected("instance") | {f"cityscapes/{k}": x for k, x in extras.items()}
    pairs = map(detectron2_pair, world.samples["instance"])
    found = run_detectron2(EVALUATORS["instance"]("val", **options), pairs)
    assert found["segm"].items() >= extras.items()


def test_void_in_predictions(world):
    samples = copy.deepcopy(world.samples["semantic"])
    samples[0]["pred_sem_seg"]["data"][:, 100:120] = 255
    assert_equal(run(OURS["semantic"](), samples), run(original("semantic")("out"), samples))
    samples, arguments = copy.deepcopy(world.samples["panoptic"]), world.arguments["panoptic"]
    found = samples[0]["pred_panoptic_seg"]
    found["ignore_index"], found["sem_seg"][:, 100:120], found["sem_seg"][:, :9] = 255, 255, 2019
    assert_equal(
        run(OURS["panoptic"](**arguments), samples), run(original("panoptic")(**arguments), samples)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_truth_is_read_once(tmp_path, kind):
    world = make_world(tmp_path)
    metric = OURS[kind](**world.arguments[kind])
    first = run(metric, world.samples[kind])
    for path in tmp_path.rglob("*.png"):
        path.write_bytes(b"")
    assert run(metric, world.samples[kind]) == first


def test_samples_of_two_splits_are_refused(world, tmp_path):
    samples = copy.deepcopy(world.samples["semantic"])
    root = shutil.copytree(world.dataset.root, tmp_path / "other")
    samples[0]["seg_map_path"] = samples[0]["seg_map_path"].replace(
        str(world.dataset.root), str(root)
    )
    with pytest.raises(InputError, match="a metric of its own"):
        run(mmseg.CityscapesMetric(), samples)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("option", ["format_only", "keep_results"])
def test_files_have_the_originals_names_and_scores(world, kind, option):
    def arguments(folder):
        place = {"output_dir": folder} if kind == "semantic" else {"outfile_prefix": f"{folder}/a"}
        return world.arguments[kind] | place

    keeps = {"keep_results": True} if kind == "semantic" else {}
    run(original(kind)(**arguments("theirs"), format_only=True, **keeps), world.samples[kind])
    Path("ours").mkdir()
    Path("ours/mine.txt").touch()
    found = run(OURS[kind](**arguments("ours"), **{option: True}), world.samples[kind])
    assert_equal(found, {} if option == "format_only" else world.expected(kind))
    Path("ours/mine.txt").unlink()
    names = files_in("ours")
    assert names == [each for each in files_in("theirs") if each.name != "a.gt.json"]
    for name in names:
        ours, theirs = Path("ours", name), Path("theirs", name)
        if name.suffix == ".png":
            ours, theirs = (np.array(Image.open(each)) for each in (ours, theirs))
            assert np.array_equal(ours, theirs * 255 if kind == "instance" else theirs)
        elif name.suffix == ".txt":
            assert mask_list(ours) == mask_list(theirs)
        else:
            assert segment_lists(ours) == segment_lists(theirs)


def mask_list(path):
    lines = map(str.split, path.read_text().splitlines())
    return [(name, label, np.float32(score)) for name, label, score in lines]


def segment_lists(path):
    return [
        (
            each["image_id"],
            each["file_name"],
            {s["id"]: s["category_id"] for s in each["segments_info"]},
        )
        for each in json.loads(path.read_text())["annotations"]
    ]


@pytest.mark.parametrize(
    ("metric", "arguments", "message"),
    [
        (mmseg.CityscapesMetric, {"format_only": True}, "output_dir"),
        (mmdet.CityScapesMetric, {"keep_results": True}, "outfile_prefix"),
        (mmdet.CityScapesMetric, {"backend_args": {"backend": "petrel"}}, "remote storage"),
        (mmdet.CocoPanopticMetric, {"ann_file": "truth.json"}, "seg_prefix"),
    ],
)
def test_arguments_that_cannot_work(metric, arguments, message):
    with pytest.raises(ValueError, match=message):
        metric(**arguments)


EVALUATORS = {
    "semantic": detectron2.CityscapesSemSegEvaluator,
    "instance": detectron2.CityscapesInstanceEvaluator,
    "panoptic": detectron2.COCOPanopticEvaluator,
}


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


@pytest.mark.parametrize("kind", EVALUATORS)
def test_detectron2(world, kind):
    evaluator, pairs = EVALUATORS[kind]("val"), list(map(detectron2_pair, world.samples[kind]))
    with pytest.raises(InputError, match="no prediction for 1 frame"):
        run_detectron2(evaluator, pairs[1:])
    assert_equal_in_detectron2(run_detectron2(evaluator, pairs), world, kind)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("kind", EVALUATORS)
def test_new_evaluators_of_detectron2_share_the_truth(tmp_path, kind):
    world = make_world(tmp_path)
    detectron2.MetadataCatalog["own"] = world.metadata
    pairs = list(map(detectron2_pair, world.samples[kind]))
    first = run_detectron2(EVALUATORS[kind]("own"), pairs)
    for path in tmp_path.rglob("*.png"):
        path.write_bytes(b"")
    assert run_detectron2(EVALUATORS[kind]("own"), pairs) == first


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_float_masks_of_mask2former_and_frames_without_any(world, dtype):
    pairs = list(map(detectron2_pair, world.samples["instance"]))
    for _, output in pairs:
        output["instances"].pred_masks = output["instances"].pred_masks.to(dtype)
    evaluator = EVALUATORS["instance"]("val")
    assert_equal_in_detectron2(run_detectron2(evaluator, pairs), world, "instance")
    assert run_detectron2(evaluator, [(given, {}) for given, _ in pairs])["segm"]["AP"] == 0


@pytest.mark.parametrize("lists_segments", [True, False])
def test_detectron2_writes_panoptic_files_and_keeps_its_input(world, lists_segments):
    pairs = [detectron2_pair(each, lists_segments) for each in world.samples["panoptic"]]
    before = copy.deepcopy(pairs)
    Path("out").mkdir()
    Path("out/predictions.json").write_text('{"annotations": []}')  # as the original leaves one
    found = run_detectron2(EVALUATORS["panoptic"]("val", "out"), pairs)
    assert_equal_in_detectron2(found, world, "panoptic")
    for (_, old), (_, new) in zip(before, pairs, strict=True):
        assert torch.equal(old["panoptic_seg"][0], new["panoptic_seg"][0])
        assert old["panoptic_seg"][1] == new["panoptic_seg"][1]
    from_files = cseval_fast.evaluate_panoptic(gt=world.truth, pred="out/predictions.json")
    assert 100 * from_files.pq == found["panoptic_seg"]["PQ"]


RANK = """
import os, pickle, sys
import torch
from mmengine.dataset import DefaultSampler
from mmengine.evaluator import Evaluator
from support.frameworks import META, detectron2_evaluators, detectron2_pair

rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=2)
with open("jobs", "rb") as file:
    jobs, metadata = pickle.load(file)
os.mkdir(f"disk{rank}")
os.chdir(f"disk{rank}")
detectron2 = detectron2_evaluators()
detectron2.MetadataCatalog["val"] = metadata
found = []
for config, name, samples in jobs:
    own = [samples[index] for index in DefaultSampler(samples, shuffle=False)]
    assert len(own) == 2
    if rank and "pred_sem_seg" in own[1]:  # On a GPU, a repeated frame may come out otherwise.
        own[1]["pred_sem_seg"]["data"][:, :8] = 3
    evaluator = Evaluator(config)
    evaluator.dataset_meta = META
    evaluator.process(own)
    found.append(evaluator.evaluate(len(samples)))
    evaluator = getattr(detectron2, name)("val")
    evaluator.reset()
    evaluator.process(*zip(*map(detectron2_pair, own)))
    found.append(evaluator.evaluate())
with open("found", "wb") as file:
    pickle.dump(found, file)
torch.distributed.destroy_process_group()
"""


def test_two_ranks_with_a_padding_sampler(world, monkeypatch):
    jobs = []
    for kind, evaluator in EVALUATORS.items():
        path = f"{OURS[kind].__module__}.{OURS[kind].__name__}"
        writes = {"keep_results": True, "outfile_prefix": "a"} if kind == "panoptic" else {}
        config = {"type": path, **world.arguments[kind], **writes}
        jobs.append((config, evaluator.__name__, world.samples[kind]))
    Path("jobs").write_bytes(pickle.dumps((jobs, world.metadata)))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    ranks = [subprocess.Popen([sys.executable, "-c", RANK, rank]) for rank in "01"]
    try:
        assert [each.wait(120) for each in ranks] == [0, 0]
    finally:
        for each in ranks:
            each.kill()
    main, other = (pickle.loads(Path(f"disk{rank}/found").read_bytes()) for rank in "01")
    assert other[::2] == main[::2] and other[1::2] == [None] * 3
    for kind, by_mmengine, by_detectron2 in zip(EVALUATORS, main[::2], main[1::2], strict=True):
        assert_equal(by_mmengine, world.expected(kind))
        assert_equal_in_detectron2(by_detectron2, world, kind)
    assert len(segment_lists(Path("disk0/a.panoptic.json"))) == 3


def test_the_examples_of_the_manual(world):
    page = Path(__file__).parents[2] / "docs" / "frameworks.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    shutil.copytree(world.truth.parent, "coco")
    for kind, block in zip(KINDS[:3], blocks, strict=False):
        (metric,) = Evaluator(mmengine.Config.fromstring(block, ".py").val_evaluator).metrics
        assert_equal(run(metric, world.samples[kind]), world.expected(kind))
    exec(blocks[3], {})
