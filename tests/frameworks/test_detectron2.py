"""The evaluators for detectron2, which is not on PyPI.

They run against a stand-in for its interface, and their scores are compared with the reference's
for the same predictions.
"""

import copy
from pathlib import Path

import pytest

import cseval_fast
from cseval_fast import InputError

pytest.importorskip("torch")
pytest.importorskip("mmengine")


import torch

from support.evaluators import (
    EVALUATORS,
    assert_equal_in_detectron2,
    detectron2,
    make_world,
    run_detectron2,
)
from support.frameworks import detectron2_pair


@pytest.mark.parametrize("kind", EVALUATORS)
def test_detectron2(world, kind):
    evaluator, pairs = EVALUATORS[kind]("val"), list(map(detectron2_pair, world.samples[kind]))
    with pytest.raises(InputError, match="no prediction for 1 frame"):
        run_detectron2(evaluator, pairs[1:])
    found = run_detectron2(evaluator, pairs)
    assert not list(Path().iterdir())
    assert_equal_in_detectron2(found, world, kind)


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
