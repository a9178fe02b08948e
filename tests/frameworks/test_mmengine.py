"""The metrics beside the real classes of mmsegmentation and mmdetection."""

import copy
import logging
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cseval_fast import InputError

pytest.importorskip("torch")
pytest.importorskip("mmengine")

import mmengine
from mmengine.evaluator import Evaluator

from cseval_fast.frameworks import mmdet, mmseg
from support.evaluators import (
    EVALUATORS,
    KINDS,
    OURS,
    assert_equal,
    make_world,
    original,
    run,
    run_detectron2,
    segment_lists,
)
from support.frameworks import META, detectron2_pair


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


def test_the_examples_of_the_manual(world):
    page = Path(__file__).parents[2] / "docs" / "frameworks.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    shutil.copytree(world.truth.parent, "coco")
    for kind, block in zip(KINDS[:3], blocks, strict=False):
        (metric,) = Evaluator(mmengine.Config.fromstring(block, ".py").val_evaluator).metrics
        assert_equal(run(metric, world.samples[kind]), world.expected(kind))
    exec(blocks[3], {})
