"""The boundary measures on files."""

import pytest

from baselines import boundaries
from cseval_fast import evaluate_pixel
from racing import Rival

RIVALS_FRAMES = 10


def scores_of(workload, measure, score=None):
    def run():
        options = {"instances": False, "measures": measure and [measure]}
        result = evaluate_pixel(gt=workload.root, pred=workload.pred, **options)
        return measure and list(result.measured[score or measure].values())

    return run


def race_on_streets(race, data, ours, title, baseline, at_least):
    """The rival is slow, so it gets only the first few frames. `ours` is a measure and a score."""
    workload = data.streets()
    few, frames = data.repeated(workload, RIVALS_FRAMES), len(workload.labels)
    rivals = {
        title: Rival(baseline(few), at_least, rounds=3, scale=frames / RIVALS_FRAMES),
        "no measure": Rival(scores_of(workload, None), is_floor=True),
    }
    answers = race(f"{ours[0]}, a frame", scores_of(workload, *ours), rivals, per=frames)
    assert scores_of(few, *ours)() == pytest.approx(answers[title], abs=1e-12, nan_ok=True)


def test_boundary_iou(race, data):
    race_on_streets(race, data, ["boundary_iou"], "OpenCV", boundaries.opencv_boundary_iou, 80)


def test_boundary_f(race, data):
    """All four radii race against the one that vos-benchmark is quickest at."""
    ours, title = ["boundary_f", "boundary_f_3px"], "vos-benchmark, 3 px"
    race_on_streets(race, data, ours, title, lambda few: boundaries.vos_boundary_f(few, 3), 100)


def test_trimap_iou(race, data):
    workload = data.streets()
    rivals = {"no measure": Rival(scores_of(workload, None), is_floor=True)}
    race("trimap_iou, a frame", scores_of(workload, "trimap_iou"), rivals, per=len(workload.labels))


@pytest.mark.parametrize("score", ["boundary_iou", "boundary_f_3px"])
def test_noise(race, data, score):
    workload, measure = data.noise("pillow"), score.removesuffix("_3px")
    if measure == "boundary_iou":
        title, baseline = "OpenCV", boundaries.opencv_boundary_iou(workload)
    else:
        title, baseline = "vos-benchmark, 3 px", boundaries.vos_boundary_f(workload, 3)
    ours, rivals = scores_of(workload, measure, score), {title: Rival(baseline, 1, rounds=1)}
    answers = race(f"{measure}, a frame of noise", ours, rivals, rounds=3, per=len(workload.labels))
    assert answers["ours"] == pytest.approx(answers[title], abs=1e-12, nan_ok=True)
