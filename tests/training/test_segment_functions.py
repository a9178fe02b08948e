"""What the scorers and writers offer for the forms that frameworks have."""

import numpy as np
import pytest

from cseval_fast import InputError, InstanceWriter, PanopticScorer, PixelScorer


def test_a_function_gives_the_class_of_each_segment():
    gt, pred = np.array([[7, 7, 26000, 26000, 0]]), np.array([[0, 0, 5, 5, -1]])
    scorer = PanopticScorer(gt_ids="label", pred_ids="train")
    scorer.update(gt=gt, pred=pred, pred_segments={0: 0, 5: 13}.get)
    assert scorer.compute().all == (1, 1, 1, 2)
    assert scorer.categories[26] == ("car", True)
    with pytest.raises(InputError, match="categories that are not scored: 40"):
        scorer.update(gt=gt, pred=pred, pred_segments=lambda segment: 40)


def test_missing_frames(dataset):
    scorer = PixelScorer(gt=dataset.root, pred_ids="label")
    scorer.update(pred=dataset.frames[1].pred, frame=dataset.names[1])
    assert scorer.missing_frames() == dataset.names[::2]
    assert PixelScorer(gt_ids="label", pred_ids="label").missing_frames() == []


def test_masks_take_the_names_that_are_given(tmp_path):
    frame = {"masks": np.ones((2, 4, 4), bool), "labels": [7, 26], "scores": [1, 0.5], "name": "a"}
    with InstanceWriter(tmp_path, pred_ids="label") as writer:
        for names in (["x"], ["x", "x"], ["x", "../y"], ["x", "y z"]):
            with pytest.raises(InputError):
                writer.write(**frame, mask_names=names)
        writer.write(**frame, mask_names=["road", "car"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "car.png"]
    assert (tmp_path / "a.txt").read_text() == "car.png 26 0.5\n"


def test_two_frames_cannot_share_the_name_of_a_mask(tmp_path):
    frame = {"labels": [26], "scores": [1], "mask_names": ["car"]}
    with InstanceWriter(tmp_path, pred_ids="label") as writer:
        writer.write(**frame, masks=[[[0, 1]]], name="a")
        with pytest.raises(InputError, match=r"car\.png belongs to another frame"):
            writer.write(**frame, masks=[[[1, 0]]], name="b")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "car.png"]
