"""Which detection belongs to which vehicle, at every score threshold at once."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.tasks.box3d import geometry
from cseval_fast.tasks.box3d.boxes import Boxes, TrueBoxes
from cseval_fast.tasks.box3d.settings import Box3dSettings

_PAIRS_AT_ONCE = 1 << 14


class BoxMatches(NamedTuple):
    """All that is kept of a set: a row for each vehicle, each detection and each matched pair."""

    gt_frame: Ints
    gt_label: Ints
    gt_depth: Floats
    pred_frame: Ints
    pred_label: Ints
    pred_depth: Floats
    pred_score: Floats
    pred_ignored: NDArray[np.bool_]
    """It lies in an ignore region, and so is never a false positive."""
    pair_gt: Ints
    pair_pred: Ints
    pair_holds: NDArray[np.bool_]
    """By pair and threshold."""
    pair_similarity: Floats
    """By pair: centre, size, yaw, and pitch and roll."""


def thresholds(score_steps: int) -> Floats:
    # As the reference rounds them: a score of 0.7 misses the threshold 0.7000000000000001.
    return np.arange(0.0, 1.01, 1.0 / score_steps, dtype=np.float64)


def thresholds_passed(scores: Floats, score_steps: int) -> Ints:
    return np.searchsorted(thresholds(score_steps), scores, side="right")


def _overlapping(
    measure: Callable[[Floats, Floats], Floats],
    least: float,
    true_groups: Ints,
    true_boxes: Floats,
    pred_groups: Ints,
    pred_boxes: Floats,
) -> tuple[Ints, Ints, Floats]:
    """The pairs within a group whose `measure` is over `least`, by rising indices, with it."""
    true_sides, pred_sides = geometry.sides(true_boxes), geometry.sides(pred_boxes)
    order = np.argsort(pred_groups, kind="stable")
    first = np.searchsorted(pred_groups[order], true_groups)
    counts = np.searchsorted(pred_groups[order], true_groups, side="right") - first
    before = np.cumsum(counts) - counts
    cuts = np.flatnonzero(np.diff(before // _PAIRS_AT_ONCE)) + 1
    found = []
    for start, stop in pairwise([0, *cuts.tolist(), len(counts)]):
        true = np.repeat(np.arange(start, stop), counts[start:stop])
        place = np.arange(len(true)) + before[true[:1]] - before[true]
        pred = order[first[true] + place]
        overlap = measure(true_sides.take(true, axis=1), pred_sides.take(pred, axis=1))
        is_enough = overlap > least
        found.append((true[is_enough], pred[is_enough], overlap[is_enough]))
    true, pred, overlap = map(np.concatenate, zip(*found, strict=True))
    return true, pred, overlap


def _take_greedily(
    gt: Ints, pred: Ints, gt_count: int, passed: Ints, threshold_count: int
) -> NDArray[np.bool_]:
    """At which thresholds each candidate pair is taken, given the pairs in order of preference.

    The benchmark matches afresh for each threshold. With one bit for each, a single pass does it.
    """
    lowest = [(1 << count) - 1 for count in range(threshold_count + 1)]
    gt_free = [lowest[-1]] * gt_count
    pred_free = [lowest[count] for count in passed.tolist()]
    size = threshold_count // 8 + 1
    taken = bytearray()
    for true, predicted in zip(gt.tolist(), pred.tolist(), strict=True):
        both = gt_free[true] & pred_free[predicted]
        gt_free[true] ^= both
        pred_free[predicted] ^= both
        taken += both.to_bytes(size, "little")
    packed = np.frombuffer(taken, np.uint8).reshape(-1, size)
    return np.unpackbits(packed, axis=1, count=threshold_count, bitorder="little").view(np.bool_)


def _similarities(gt: Boxes, pred: Boxes, true: Ints, predicted: Ints, max_depth: int) -> Floats:
    distance = geometry.ground_distance(gt.center[true] - pred.center[predicted])
    sizes = gt.dimensions[true], pred.dimensions[predicted]
    turn = geometry.angles(gt.rotation[true]) - geometry.angles(pred.rotation[predicted])
    yaw, pitch, roll = np.cos(turn)
    columns = (
        1 - np.minimum(distance / max_depth, 1),
        (np.minimum(*sizes) / np.maximum(*sizes)).prod(axis=1),
        (1 + yaw) / 2,
        0.5 + (pitch + roll) / 4,
    )
    return np.stack(columns, axis=1)


def match(truth: TrueBoxes, pred: Boxes, settings: Box3dSettings) -> BoxMatches:
    gt, classes = truth.boxes, len(settings.labels)
    gt_boxes, pred_boxes = gt.modal, pred.modal
    if not settings.modal:  # a detection's own amodal box is not trusted
        solids = pred.center, pred.dimensions, pred.rotation
        gt_boxes, pred_boxes = gt.amodal, geometry.project(*solids, pred.frame, truth.cameras)
    gt_groups, pred_groups = (each.frame * classes + each.label for each in (gt, pred))
    true, predicted, iou = _overlapping(
        geometry.iou, settings.min_iou, gt_groups, gt_boxes, pred_groups, pred_boxes
    )
    # Stable, so ties go to the first vehicle and then to the first detection.
    order = np.lexsort((-iou, gt.frame[true]))
    true, predicted = true[order], predicted[order]
    passed = thresholds_passed(pred.score, settings.score_steps)
    threshold_count = len(thresholds(settings.score_steps))
    holds = _take_greedily(true, predicted, len(gt.frame), passed, threshold_count)
    is_taken = holds.any(axis=1)
    true, predicted, holds = true[is_taken], predicted[is_taken], holds[is_taken]

    regions = truth.region_frame, truth.regions
    covered = _overlapping(
        geometry.covered_share, settings.min_iou, *regions, pred.frame, pred.modal
    )[1]
    return BoxMatches(
        gt.frame,
        gt.label,
        geometry.ground_distance(gt.center),
        pred.frame,
        pred.label,
        geometry.ground_distance(pred.center),
        pred.score.copy(),  # a view would keep all that was read alive
        np.bincount(covered, minlength=len(pred.frame)) > 0,
        true,
        predicted,
        holds,
        _similarities(gt, pred, true, predicted, settings.max_depth),
    )
