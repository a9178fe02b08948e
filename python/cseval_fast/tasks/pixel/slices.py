"""Scores of part of a run: some frames, some classes, or instances of some sizes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from cseval_fast.base.errors import listing, refusal
from cseval_fast.datasets.records import CONDITIONS
from cseval_fast.labels import IDS_PER_CLASS, Label
from cseval_fast.labels.subsets import Classes, class_subsets
from cseval_fast.tasks.analysis import Slicing
from cseval_fast.tasks.conditions import condition_in
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelResult
from cseval_fast.tasks.pixel.scores import mean_of_defined, ratio
from cseval_fast.tasks.pixel.storage import table_rows
from cseval_fast.tasks.result import class_column
from cseval_fast.tasks.slices import frame_slice_rows, listed_frames

SIZE_EDGES = (32**2, 96**2)
"""COCO's bounds between small, medium and large."""


def subset_row(
    result: PixelResult, mean_over: Classes | None, void_except: Classes | None
) -> dict[str, float]:
    if mean_over is not None and void_except is not None:
        raise refusal(None, "choose `mean_over=` or `void_except=`, not both")
    if mean_over is not None:
        return result.mean_over(mean_over)
    return result.metrics() if void_except is None else result.void_except(void_except)


def slice_rows(result: PixelResult, slicing: Slicing) -> list[dict[str, Any]]:
    by, wanted, mean_over, void_except, sizes = slicing
    if by == "size":
        if result.reading.no_instances:
            raise refusal(None, f"there are no instance sizes: {result.reading.no_instances}")
        chosen = class_subsets(mean_over or void_except or list(result.per_class), result.labels)
        names = {name for members in chosen.values() for name in members}
        classes = [label for label in result.labels.instance_classes if label.name in names]
        frames = [result.counts[place] for place in listed_frames(result.frame_names, wanted)]
        return _size_rows(frames, classes, sizes or SIZE_EDGES)

    def scores_of(places: list[int]) -> dict[str, float]:
        some = [result.counts[place] for place in places]
        part = PixelResult(some, result.labels, result.reading, result.measures)
        return subset_row(part, mean_over, void_except)

    return frame_slice_rows(
        result.frame_names, slicing, lambda place: _condition(result.counts[place]), scores_of
    )


def _condition(frame: PixelFrameCounts) -> str:
    if condition := condition_in(frame.gt_path or ""):
        return condition
    raise refusal(frame.gt_path, f"lies in no folder named for a condition: {listing(CONDITIONS)}")


def _size_rows(
    frames: Sequence[PixelFrameCounts], classes: Sequence[Label], edges: Sequence[int]
) -> list[dict[str, Any]]:
    """For each range of sizes, the mean share of an instance's pixels that got its class.

    That is iIoU without false positives, which belong to no instance and so have no size.
    """
    rows, lengths = table_rows([frame.table for frame in frames])
    _, pred, value, pixels = rows.T.astype(np.int64)
    frame = np.repeat(np.arange(len(frames), dtype=np.int64), lengths)
    starts = np.flatnonzero(np.diff(frame << 32 | value, prepend=-1))  # Rows are sorted by these.
    size = np.add.reduceat(pixels, starts)
    share = np.add.reduceat(pixels * (pred == value // IDS_PER_CLASS), starts) / size
    label_id = np.where(value[starts] >= IDS_PER_CLASS, value[starts] // IDS_PER_CLASS, -1)
    result = []
    for low, high in pairwise([0, *sorted(edges), np.inf]):
        is_in_range = (size >= low) & (size < high)
        shares = {label.name: share[is_in_range & (label_id == label.id)] for label in classes}
        recalls = {
            class_column("recall", n): ratio(float(s.sum()), len(s)) for n, s in shares.items()
        }
        result.append(
            {
                "slice": f"{low} to {high - 1} px" if high < np.inf else f"{low} px and more",
                "instances": sum(map(len, shares.values())),
                "instance_recall": mean_of_defined(recalls.values()),
                **recalls,
            }
        )
    return result
