"""Matches detections to true vehicles, at every score threshold at once."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cseval_fast.base.numbers import Bools, Floats, Ints
from cseval_fast.tasks.box3d import geometry
from cseval_fast.tasks.box3d.boxes import Boxes, TrueBoxes
from cseval_fast.tasks.box3d.settings import Box3dSettings

_PAIRS_AT_ONCE = 1 << 14


class BoxMatches(NamedTuple):
    """Everything that the scores are computed from, for all frames.

    The `gt_` arrays have a row for each true vehicle, and the `pred_` arrays for each detection.
    The `pair_` arrays have a row for each pair that is matched at one threshold or more.
    """

    gt_frame: Ints
    gt_label: Ints
    gt_depth: Floats
    pred_frame: Ints
    pred_label: Ints
    pred_depth: Floats
    pred_score: Floats
    pred_ignored: Bools
    """Whether the detection lies in an ignore region, so that it is never a false positive."""
    pair_gt: Ints
    pair_pred: Ints
    pair_holds: Bools
    """Whether the pair is matched, as pairs × thresholds."""
    pair_similarity: Floats
    """Four similarities for each pair: centre, size, yaw, and pitch with roll."""


def thresholds(score_steps: int) -> Floats:
    """Return the score thresholds from 0 to 1."""
    # The reference's rounding is kept, so a score of 0.7 misses the threshold 0.7000000000000001.
    return np.arange(0.0, 1.01, 1.0 / score_steps, dtype=np.float64)


def thresholds_passed(scores: Floats, score_steps: int) -> Ints:
    """Return how many thresholds each score reaches."""
    return np.searchsorted(thresholds(score_steps), scores, side="right")


def _overlapping(
    measure: Callable[[Floats, Floats], Floats],
    min_overlap: float,
    true_groups: Ints,
    true_boxes: Floats,
    pred_groups: Ints,
    pred_boxes: Floats,
) -> tuple[Ints, Ints, Floats]:
    """Find the true and predicted boxes of the same group whose `measure` exceeds `min_overlap`.

    Returns each pair's true index, predicted index and overlap, sorted by the two indices.
    """
    true_sides, pred_sides = geometry.sides(true_boxes), geometry.sides(pred_boxes)
    # After sorting, the candidates of true box i are order[first[i] : first[i] + counts[i]].
    order = np.argsort(pred_groups, kind="stable")
    first = np.searchsorted(pred_groups[order], true_groups)
    counts = np.searchsorted(pred_groups[order], true_groups, side="right") - first
    # The pairs are measured in batches to limit memory.
    pairs_before = np.cumsum(counts) - counts
    batch_starts = np.flatnonzero(np.diff(pairs_before // _PAIRS_AT_ONCE)) + 1
    found = []
    for start, stop in pairwise([0, *batch_starts.tolist(), len(counts)]):
        true = np.repeat(np.arange(start, stop), counts[start:stop])
        # This numbers each true box's candidates from 0.
        place = np.arange(len(true)) + pairs_before[true[:1]] - pairs_before[true]
        pred = order[first[true] + place]
        overlap = measure(true_sides.take(true, axis=1), pred_sides.take(pred, axis=1))
        is_enough = overlap > min_overlap
        found.append((true[is_enough], pred[is_enough], overlap[is_enough]))
    true, pred, overlap = map(np.concatenate, zip(*found, strict=True))
    return true, pred, overlap


def _take_greedily(
    gt: Ints, pred: Ints, gt_count: int, passed: Ints, threshold_count: int
) -> Bools:
    """Match greedily, and return whether each pair is taken, as pairs × thresholds.

    The pairs must come best first. The reference repeats the matching for each threshold. Here each
    box has a bit for each threshold, which is set while the box is unmatched there, so one pass
    does it all. A detection starts with the bits of only those thresholds that its score reaches.
    """
    low_bits = [(1 << count) - 1 for count in range(threshold_count + 1)]
    gt_free = [low_bits[-1]] * gt_count
    pred_free = [low_bits[count] for count in passed.tolist()]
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
    """Return the four columns of `BoxMatches.pair_similarity` for the given pairs."""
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
    """Match the detections of all frames, and mark those that lie in ignore regions."""
    gt, classes = truth.boxes, len(settings.labels)
    gt_boxes, pred_boxes = gt.modal, pred.modal
    # As in the reference, a detection's amodal box is projected from its 3D box, not read.
    if not settings.modal:
        boxes_3d = pred.center, pred.dimensions, pred.rotation
        gt_boxes, pred_boxes = gt.amodal, geometry.project(*boxes_3d, pred.frame, truth.cameras)
    # Boxes can match only within a group, which is one class in one frame.
    gt_groups, pred_groups = (each.frame * classes + each.label for each in (gt, pred))
    true, predicted, iou = _overlapping(
        geometry.iou, settings.min_iou, gt_groups, gt_boxes, pred_groups, pred_boxes
    )
    # The best IoU comes first. The sort is stable, so ties go to the first vehicle and then to the
    # first detection.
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
        pred.score.copy(),  # A view would keep all the parsed rows in memory.
        np.bincount(covered, minlength=len(pred.frame)) > 0,
        true,
        predicted,
        holds,
        _similarities(gt, pred, true, predicted, settings.max_depth),
    )
