"""Boundary AP and Boundary PQ. The examples' values are those of the measures' authors."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import cseval_fast
from cseval_fast import InstanceScorer, PanopticScorer, Sweep
from support.command import cseval
from support.projects import Project, arrays_of

WIDE = {"boundary_ratio": 0.05}


def painted(background, *rectangles):
    """Each rectangle is a value with its first and last column and row."""
    frame = np.full((24, 32), background)
    for value, left, right, top, bottom in rectangles:
        frame[top : bottom + 1, left : right + 1] = value
    return frame


def instance_result(gt, masks):
    scorer = InstanceScorer(pred_ids="label", measures=["boundary_ap"], **WIDE)
    scores = [0.9, 0.95][: len(masks)]
    scorer.update(gt=gt, masks=masks, labels=[26] * len(masks), scores=scores)
    return scorer.compute()


def panoptic_result(gt, pred, **segments):
    scorer = PanopticScorer(gt_ids="label", pred_ids="label", measures=["boundary_pq"], **WIDE)
    scorer.update(gt=gt, pred=pred, **segments)
    return scorer.compute()


def test_boundary_ap_of_the_examples():
    car, mask = (26000, 4, 19, 4, 19), painted(0, (1, 5, 20, 4, 19))
    result = instance_result(painted(7, car), [mask])
    assert (result.ap, result.boundary_ap, result.boundary_ap50) == pytest.approx((0.8, 0.2, 1))
    # This mask lies deep inside a group, so their bands do not meet and it is not ignored.
    deep = painted(0, (1, 25, 28, 8, 15))
    result = instance_result(painted(7, car, (26, 22, 31, 4, 19)), [mask, deep])
    assert (result.ap, result.boundary_ap, result.boundary_ap50) == pytest.approx((0.8, 0.05, 0.25))


@pytest.mark.parametrize("car", [34, 5])
def test_boundary_pq_of_the_example(car):
    gt = painted(7, (26000, 4, 19, 4, 19), (0, 0, 31, 22, 23))
    segments = [{"id": 1, "category_id": 7}, {"id": car, "category_id": 26}]
    result = panoptic_result(gt, painted(1, (car, 5, 20, 4, 19)), pred_segments=segments)
    assert (result.pq, result.boundary_pq) == pytest.approx((0.906694, 0.675740), abs=1e-6)
    scores = result.metrics()
    assert (scores["boundary_pq_road"], scores["boundary_pq_car"]) == pytest.approx((0.751479, 0.6))


def band(mask):
    return mask & ~sliding_window_view(np.pad(mask, 2), (5, 5)).all(axis=(2, 3))


def rectangles(*values):
    columns, rows = (st.tuples(*[st.integers(0, n)] * 2).map(sorted) for n in (31, 23))
    one = st.builds(lambda value, x, y: (value, *x, *y), st.sampled_from(values), columns, rows)
    return st.lists(one, max_size=4)


@given(rectangles(26000, 0, 7), rectangles(0, 1, 9))
def test_the_bands_of_masks_follow_the_definition(true, predicted):
    gt, mask = painted(7, (26000, 3, 20, 3, 20), *true), painted(0, (1, 3, 21, 3, 20), *predicted)
    [frame] = instance_result(gt, [mask]).counts
    true_band, mask_band = band(gt == 26000), band(mask > 0)
    assert dict(frame.band_sizes).get(26000, 0) == true_band.sum()
    assert sum(each.band_pixels for each in frame.masks) == mask_band.sum()
    assert sum(sum(each.band_overlaps) for each in frame.masks) == (true_band & mask_band).sum()


@given(rectangles(7, 8, 0), rectangles(7, 8))
def test_boundary_pq_follows_the_definition(true, predicted):
    gt, pred = painted(7, *true, (7, 0, 0, 0, 0)), painted(7, *predicted, (7, 0, 0, 0, 0))
    pairs = (gt == 7, pred == 7), (band(gt == 7), band(pred == 7))
    iou = min((g & p).sum() / (g | p & (gt != 0)).sum() for g, p in pairs)
    assert panoptic_result(gt, pred).boundary.per_class["road"].pq == (iou if iou > 0.5 else 0)


@pytest.mark.parametrize(
    ("task", "name"), [("instance", "boundary_ap"), ("panoptic", "boundary_pq")]
)
def test_every_interface_agrees(tmp_path, task, name):
    project, options = (
        Project(tmp_path, task).write_truth(),
        {"measures": [name], "boundary_ratio": 0.01},
    )
    run = project.write_run("a", 1)
    files = getattr(cseval_fast, f"evaluate_{task}")(gt=project.gt, pred=run, **options)
    assert 0 < getattr(files, name) < next(iter(files.means().values()))
    scorer = getattr(cseval_fast, f"{task.title()}Scorer")(
        gt=project.gt, pred_ids="label", **options
    )
    for frame, arrays in arrays_of(project, "a"):
        scorer.update(**arrays | {"gt": None}, frame=frame)
    assert name not in project.sweep("a")[0]
    assert project.sweep("a", **options).scored == project.sweep("a", **options).reused == ["a"]
    for other in (scorer.compute(), Sweep(project.out).result("a")):
        assert json.dumps(other.to_dict()) == json.dumps(files.to_dict())
    command = task, project.gt, run, "--measures", name, "--boundary-ratio", 0.01
    assert json.loads(cseval(*command, "--json", "-").out)["measures"][name] == getattr(files, name)
    shown = cseval(*command).out
    assert f"{100 * getattr(files, name):.2f}" in shown and "is not the benchmark's" in shown


@pytest.mark.parametrize(
    ("task", "name"), [("instance", "boundary_ap"), ("panoptic", "boundary_pq")]
)
def test_stating_the_default_ratio_scores_no_run_again(tmp_path, task, name):
    project = Project(tmp_path, task).write_truth()
    project.write_run("a", 1)
    assert project.sweep("a", measures=name).scored == ["a"]
    assert project.sweep("a", measures=name, boundary_ratio=0.005).reused == ["a"]
