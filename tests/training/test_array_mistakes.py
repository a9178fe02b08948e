"""Arrays that would give a plausible but wrong score."""

import sys

import numpy as np
import pytest

from cseval_fast import InputWarning, InstanceScorer, Label, LabelTable, PanopticScorer, PixelScorer
from support.carla import carla_frames
from support.datasets import problems_of, street_frames

THING_FIRST = LabelTable(
    [Label("person", 0, has_instances=True), Label("car", 1, has_instances=True), Label("road", 2)]
)

both_scorers = pytest.mark.parametrize("kind", [PixelScorer, PanopticScorer])


def result_of(kind=PixelScorer, ids="label", table=None, **arrays):
    scorer = kind(gt_ids=ids, pred_ids=ids, labels=table)
    scorer.update(**arrays)
    return scorer.compute()


def refusal_of(*arguments, **arrays):
    return problems_of(result_of, *arguments, **arrays)[0].message


@pytest.mark.parametrize("mistake", ["swapped", "mirrored", "shifted"])
def test_instances_that_disagree_with_the_truth(mistake):
    gt, instances, pred = street_frames(1, 256, 128)[0]
    arrays = {
        "swapped": {"gt": pred, "pred": gt},
        "mirrored": {"instances": instances[:, ::-1]},
        "shifted": {"instances": np.roll(instances, 20, axis=1)},
    }[mistake]
    message = refusal_of(**{"gt": gt, "pred": pred, "instances": instances} | arrays)
    assert "instances has other classes than gt" in message


def test_they_may_differ_along_edges_and_where_the_truth_is_void():
    gt, instances, _ = street_frames(1, 256, 128)[0]
    padded = np.where(np.arange(256) < 100, 255, gt)
    for truth in (np.roll(gt, 1, axis=1), padded):
        assert result_of(gt=truth, pred=truth, instances=instances).iou_class == 1


def test_simulator_frames_agree_unless_mirrored(shared_data):
    for gt, instances, pred in carla_frames(shared_data):
        assert result_of(gt=gt, pred=pred, instances=instances).frames == 1
        assert "other classes" in refusal_of(gt=gt, pred=pred, instances=instances[:, ::-1])


@pytest.mark.parametrize(
    ("width", "has_instances", "is_marked"),
    [(2048, True, False), (512, True, True), (512, False, False)],
)
def test_iiou_from_a_shrunken_truth_is_marked(width, has_instances, is_marked):
    gt = np.full((width // 2, width), 26, np.uint8)
    instances = np.full(gt.shape, 26000) if has_instances else None
    scores = result_of(gt=gt, pred=gt, instances=instances).to_dict()
    assert scores.get("deviations", {}).get("shrunkenFrames", 0) == is_marked


@both_scorers
def test_an_all_void_truth_warns(kind):
    with pytest.warns(InputWarning, match="no evaluated pixel"):
        result_of(kind, gt=np.full((8, 8), 255), pred=np.full((8, 8), 7))


def test_so_it_does_for_masks():
    scorer = InstanceScorer(pred_ids="label")
    scorer.update(gt=np.full((8, 8), 255), masks=[], labels=[], scores=[])
    with pytest.warns(InputWarning, match="no evaluated pixel"):
        scorer.compute()


@both_scorers
@pytest.mark.parametrize("channels", [19, 20, 34])
@pytest.mark.parametrize("axis", [0, 2])
def test_one_one_hot_frame_is_no_batch(kind, channels, axis):
    classes = np.repeat([2, 8, 10, 13], 8)[None].repeat(12, axis=0)
    one_hot = np.moveaxis(np.eye(channels, dtype=np.uint8)[classes], 2, axis)
    assert "like one one-hot frame" in refusal_of(kind, "train", gt=one_hot, pred=one_hot)


@both_scorers
@pytest.mark.parametrize("frames", [2, 19])
@pytest.mark.parametrize("table", [None, LabelTable([Label("ground", 0), Label("crack", 1)])])
def test_a_batch_of_zeros_and_ones_is_one(kind, frames, table):
    gt = np.random.default_rng(0).integers(2, size=(frames, 12, 19))
    assert result_of(kind, "train", table, gt=gt, pred=gt).frames == frames


@pytest.mark.parametrize("axis", [0, 2])
def test_one_panoptic_frame_in_two_channels_is_no_batch(axis):
    classes = np.repeat([7, 26, 26], 4)[None].repeat(8, axis=0)
    numbers = np.repeat([0, 1, 2], 4)[None].repeat(8, axis=0)
    both = np.stack([classes, numbers], axis)
    assert "pack them as class × 1000 + n" in refusal_of(PanopticScorer, gt=both, pred=both)


@pytest.mark.parametrize("row", [[1, 2, 2000], [0, 1000, 2000]], ids=["from 1", "from 0"])
def test_packed_ids_whose_class_zero_is_a_thing(row):
    gt = np.array([row])
    assert "class 0 is a thing" in refusal_of(PanopticScorer, "label", THING_FIRST, gt=gt, pred=gt)
    update = InstanceScorer(pred_ids="label", labels=THING_FIRST).update
    [problem] = problems_of(update, gt=gt, masks=[], labels=[], scores=[])
    assert "class 0 is a thing" in problem.message


@pytest.mark.parametrize("key", ["category_id", "label_id"])
def test_they_are_right_with_their_lists(key):
    gt, pred = np.array([[1, 2, 3]]), np.array([[2, 1, 1]])
    true = [{"id": i, "category_id": c, "iscrowd": 0} for i, c in ((1, 0), (2, 0), (3, 2))]
    predicted = [{"id": 2, key: 0}, {"id": 1, key: 2}]
    arrays = {"gt": gt, "pred": pred, "gt_segments": true, "pred_segments": predicted}
    result = result_of(PanopticScorer, "label", THING_FIRST, **arrays)
    assert (result.pq_things, result.pq_stuff) == (2 / 3, 0)


def test_a_read_only_dlpack_array_needs_no_torch(monkeypatch):
    ids = np.array([[7, 26]], np.uint8)

    class ReadOnly:
        __dlpack_device__ = ids.__dlpack_device__

        def __dlpack__(self, **options):
            raise BufferError("a read-only array cannot be exported")

        def __array__(self, *arguments, **options):
            return ids

    monkeypatch.setitem(sys.modules, "torch", None)
    assert result_of(gt=ReadOnly(), pred=ids).iou_class == 1
