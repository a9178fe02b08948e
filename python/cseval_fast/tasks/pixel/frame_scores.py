"""The scores of single frames, and the means that are taken over frames."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from math import fsum, nan
from typing import Any

from cseval_fast._core import OverlapTable
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelFrameScores
from cseval_fast.tasks.pixel.scores import (
    Grouping,
    PixelTally,
    evaluated_and_correct,
    mean_of_defined,
    ratio,
)

_TALLY = struct.Struct("3d")


def _by_frame(classes: Grouping, tables: Sequence[OverlapTable]) -> Iterator[Iterable[Any]]:
    """Yield each frame's TP, FP and FN by class, as plain tuples, which are the quickest."""
    packed, size = memoryview(classes.packed_by_frame(tables)), _TALLY.size * len(classes.groups)
    for place in range(len(tables)):
        yield _TALLY.iter_unpack(packed[place * size : (place + 1) * size])


def frame_scores(classes: Grouping, frames: Sequence[PixelFrameCounts]) -> list[PixelFrameScores]:
    """Score each frame alone."""
    scores, undefined = [], dict.fromkeys(classes.groups, nan)
    by_frame = _by_frame(classes, [frame.table for frame in frames])
    for frame, tallies in zip(frames, by_frame, strict=True):
        named = zip(classes.groups, tallies, strict=True)
        present = {name: PixelTally(*tally) for name, tally in named if any(tally)}
        iou = undefined | {name: tally.iou for name, tally in present.items()}
        evaluated, correct = evaluated_and_correct(present)
        mean, accuracy = classes.mean(present), ratio(correct, evaluated)
        scores.append(PixelFrameScores(frame.frame, mean, accuracy, evaluated, correct, iou))
    return scores


def image_level_ious(classes: Grouping, tables: Sequence[OverlapTable]) -> list[float]:
    """Return each frame's mean IoU over the classes in its truth, in rising order.

    Frames that are all void are left out.
    """
    frames = _by_frame(classes, tables)
    ious = ([tp / (tp + fp + fn) for tp, fp, fn in frame if tp or fn] for frame in frames)
    return sorted(map(mean_of_defined, filter(None, ious)))


def frame_average(classes: Grouping, tables: Sequence[OverlapTable]) -> float:
    """Return `PixelResult.iou_frame_avg`."""
    frames = _by_frame(classes._replace(counts_on_void=True), tables)
    scores = [PixelTally(*each).iou if any(each) else 1.0 for frame in frames for each in frame]
    return ratio(fsum(scores), len(scores))
