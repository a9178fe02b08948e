"""The scores of single frames, and the means that are taken over frames."""

import struct
from collections.abc import Sequence
from itertools import islice
from math import fsum

from cseval_fast._core import OverlapTable
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelFrameScores
from cseval_fast.tasks.pixel.scores import Grouping, evaluated_and_correct, mean_of_defined, ratio


def frame_scores(classes: Grouping, frames: Sequence[PixelFrameCounts]) -> list[PixelFrameScores]:
    """Score each frame alone."""
    scores = []
    by_frame = classes.by_frame([frame.table for frame in frames])
    for frame, tallies in zip(frames, by_frame, strict=True):
        iou = {name: tally.iou for name, tally in tallies.items()}
        evaluated, correct = evaluated_and_correct(tallies)
        mean, accuracy = classes.mean(tallies), ratio(correct, evaluated)
        scores.append(PixelFrameScores(frame.frame, mean, accuracy, evaluated, correct, iou))
    return scores


def image_level_ious(classes: Grouping, tables: Sequence[OverlapTable]) -> list[float]:
    """Return each frame's mean IoU over the classes in its truth, in rising order.

    Frames that are all void are left out. Every run of a sweep needs this, so it avoids the named
    tallies of `by_frame`, which take five times as long.
    """
    tallies = struct.iter_unpack("3d", classes.packed_by_frame(tables))
    frames = (islice(tallies, len(classes.groups)) for _ in tables)
    ious = ([tp / (tp + fp + fn) for tp, fp, fn in frame if tp or fn] for frame in frames)
    return sorted(map(mean_of_defined, filter(None, ious)))


def frame_average(classes: Grouping, tables: Sequence[OverlapTable]) -> float:
    """Return `PixelResult.iou_frame_avg`."""
    frames = classes._replace(counts_on_void=True).by_frame(tables)
    scores = [each.iou if any(each) else 1.0 for frame in frames for each in frame.values()]
    return ratio(fsum(scores), len(scores))
