"""Scores beyond the benchmark's that need no further counts. The values are their sources' own."""

import json

import numpy as np
import pytest

from cseval_fast import PixelScorer, Sweep, sweep
from support.command import cseval


def painted(*rectangles):
    """Each rectangle is a train id with its first and last column and row, over building."""
    frame = np.full((24, 32), 2, np.uint8)
    for value, left, right, top, bottom in rectangles:
        frame[top : bottom + 1, left : right + 1] = value
    return frame


A = (
    painted((0, 0, 31, 16, 23), (13, 4, 15, 6, 17), (5, 26, 27, 2, 11), (255, 20, 31, 21, 23)),
    painted((0, 0, 31, 15, 23), (13, 5, 16, 6, 17), (13, 17, 24, 12, 14), (11, 20, 22, 2, 5)),
)
B = painted((0, 0, 31, 12, 23)), painted((0, 0, 31, 14, 23))
C = (painted((0, 0, 31, 12, 23), (11, 0, 3, 0, 3)),) * 2


def result_of(*frames):
    scorer = PixelScorer(gt_ids="train", pred_ids="train")
    for gt, pred in frames:
        scorer.update(gt=gt, pred=pred)
    return scorer.compute()


def test_from_the_confusion_matrix():
    scores = result_of(A).metrics()
    expected = {"mean_accuracy": 0.682933, "iou_frequency_weighted": 0.771612, "dice": 0.531027}
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert (scores["accuracy_car"], scores["dice_car"]) == pytest.approx((132 / 144, 264 / 312))


def test_image_level():
    result = result_of(A, B, C, (np.full_like(A[0], 255), A[1]))
    assert result.iou_image_level == pytest.approx(0.814148, abs=1e-6)
    assert result.iou_image_level_worst5 == pytest.approx(0.597207, abs=1e-6)
    worst_two = (0.597207 + (10 / 12 + 12 / 14) / 2) / 2
    assert result_of(A, B, *[C] * 38).iou_image_level_worst5 == pytest.approx(worst_two, abs=1e-6)


def test_subsets_of_a_result():
    result = result_of(A)
    road, car = (result.per_class[name].iou for name in ("road", "car"))
    assert result.mean_over("road,car")["iou_mean_over_2_classes"] == (road + car) / 2
    assert result.void_except(["pole", "car"])["iou_car"] == 132 / 144


@pytest.mark.parametrize("option", ["mean_over", "void_except"])
def test_the_command_and_a_sweep_give_the_same_subsets(dataset, tmp_path, option):
    flags = [
        each
        for name in ("synthia16", "synthia13")
        for each in (f"--{option}".replace("_", "-"), name)
    ]
    outcome = cseval("pixel", dataset.root, dataset.pred, *flags, "--json", "-")
    sweep(gt=dataset.root, runs=[dataset.pred], out=tmp_path / "sweep")
    [row] = Sweep(tmp_path / "sweep").table(**{option: ["synthia16", "synthia13"]})
    found = json.loads(outcome.out)["subsets"]
    assert len(found) == 4 and found == {name: row[name] for name in found}
    assert f"iou_{option}_synthia13" in cseval("pixel", dataset.root, dataset.pred, *flags).out
