"""Against the reference, on random sets."""

import copy

import numpy as np
import pytest

from cseval_fast.tasks.box3d import geometry, matching
from cseval_fast.tasks.box3d.boxes import Cameras


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"modal": True},
        {"labels": ["bicycle", "car", "trailer"]},
        {"min_iou": 0.0},
        {"min_iou": 0.3, "max_depth": 47, "step_size": 10},
        {"max_depth": 30, "step_size": 1, "working_confidence": 0.51},
    ],
    ids=str,
)
def test_streets(boxes, options):
    assert boxes.streets(6, seed=len(str(options))).agreed(**options).detection_score > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_crowds_with_ties_all_round_the_camera(boxes, seed):
    """Few distinct places and scores, so that boxes compete, repeat and meet thresholds."""
    random = np.random.default_rng(seed)

    def crowd(most):
        return [
            boxes.box(
                float(random.choice([-6, 0.5, 2, 9.5, 10, 11, 15, 100])),
                float(random.choice([0, 0, 0.25, -0.25, 3, 40])),
                score=float(random.choice([0, 0.02, 0.3, 0.5, 0.7, 0.82, 1])),
                label=str(random.choice(["car", "car", "bus"])),
                size=(4, 2, float(random.choice([1.5, 1.6]))),
                modal=random.choice([0, 20, 100], 4).tolist(),
            )
            for _ in range(random.integers(most))
        ]

    for _ in range(6):
        boxes.add(crowd(12), crowd(25), random.choice([0, 30, 120], (seed % 3, 4)).tolist())
    assert boxes.agreed(min_iou=[0.7, 0.2][seed % 2], modal=seed > 3).ap > 0


def test_twins_that_face_the_other_way(boxes):
    """Their IoUs differ by rounding alone, and the winner scores 1 or 0 for yaw."""
    for prediction in boxes.streets(8, detections=12).predictions:
        for twin in copy.deepcopy(prediction["objects"]):
            w, x, y, z = twin["3d"]["rotation"]
            twin["3d"]["rotation"] = [-z, y, -x, w]
            prediction["objects"].append(twin)
    assert 0.2 < boxes.agreed().per_class["car"].yaw < 0.98


def test_projection_of_boxes_in_any_pose(boxes):
    random = np.random.default_rng(0)
    center, size = random.normal(0, (5, 4, 1), (400, 3)), random.uniform(0.2, 8, (400, 3))
    rotation = random.normal(0, 3, (400, 4))
    sensor = boxes.streets(1).truths[0]["sensor"]
    camera = [np.array([sensor[key]]) for key in ("fx", "fy", "u0", "v0", "sensor_T_ISO_8855")]
    found = geometry.project(center, size, rotation, np.zeros(400, int), Cameras(*camera))
    expected = [boxes.projected(*box, sensor) for box in zip(center, size, rotation, strict=True)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7)
    assert 50 < np.count_nonzero(found.any(axis=1)) < 350


def test_batches_do_not_show(boxes, monkeypatch):
    monkeypatch.setattr(matching, "_PAIRS_AT_ONCE", 7)
    monkeypatch.setattr(geometry, "_BOXES_AT_ONCE", 7)
    assert boxes.streets().agreed().ap > 0


def test_empty_frames_among_full_ones(boxes):
    boxes.add([], []).streets(2).add([boxes.box(9)], []).add([], [boxes.box(9)], [[0, 0, 5, 5]])
    assert boxes.agreed().frames == 5


def test_no_detections(boxes):
    assert boxes.add([boxes.box(9)], []).agreed().detection_score == 0


@pytest.mark.parametrize("detections", [0, 1])
def test_no_truth(boxes, detections):
    assert np.isnan(boxes.add([], [boxes.box(9)] * detections).agreed().detection_score)
