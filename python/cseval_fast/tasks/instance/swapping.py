"""Computes the AP of a run with one frame taken from another run, for every frame at once.

AP is a sum with a term for each true positive, divided by the number of instances. The term is the
mean of two precisions: that of the masks that reach its score, and that of those that exceed it.
Swapping a frame shifts the two counts in each precision, and the shifts change only at the scores
of that frame's own masks. So the terms between two such scores come from one running sum, and the
work grows with the number of masks and not with masks × frames.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from cseval_fast.base.numbers import Floats, Ints, divided, means
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.resampling import frames_by_class
from cseval_fast.tasks.instance.scores import LIMITS, OVERLAPS, class_matches, rows_by_class

Ties = Literal["left", "right"]
"""The side of a search in sorted ranks: "right" counts the masks of equal rank too."""


class _Masks(NamedTuple):
    """The positives of one class at one IoU threshold."""

    rank: Ints
    """It is 0 for the highest score, and the same for equal scores."""
    hits: Ints
    """It is 1 for a true positive, and 0 for a false one."""
    frame: Ints

    def where(self, places: Ints) -> "_Masks":
        return _Masks._make(each[places] for each in self)


def _precision(hits: Ints, positives: Ints) -> Floats:
    """Above the highest positive, precision is 1."""
    return np.where(positives > 0, hits / np.maximum(positives, 1), 1.0)


def _running_sum(values: Floats | Ints) -> Floats:
    """Return the sum of the values before each place, and last that of them all."""
    return np.append(0, np.cumsum(values))


def _summed_precisions(
    base: _Masks, changes: _Masks, signs: Ints, frames: int, ties: Ties
) -> Floats:
    """For each frame, sum the true positives' precisions once that frame's `changes` are made.

    A change with the sign 1 adds a mask to `base`, and one with the sign -1 removes it.
    """
    ranks, hit_ranks = np.sort(base.rank), np.sort(base.rank[base.hits > 0])
    hits, positives = (np.searchsorted(each, hit_ranks, ties) for each in (hit_ranks, ranks))

    keys = changes.frame << 32 | changes.rank
    order = np.argsort(keys)
    keys, signs, (rank, is_hit, frame) = keys[order], signs[order], changes.where(order)
    frame_start = np.searchsorted(frame, frame)

    def shifts(end: Ints) -> list[Ints]:
        """Return what each frame's changes before `end` add to the hits and to the positives."""
        sums = (_running_sum(each).astype(np.intp) for each in (signs * is_hit, signs))
        return [each[end] - each[frame_start] for each in sums]

    # A true positive that is added or removed brings or takes its own term.
    more_hits, more_positives = shifts(np.searchsorted(keys, keys, ties))
    terms = (signs * is_hit) * _precision(
        np.searchsorted(hit_ranks, rank, ties) + more_hits,
        np.searchsorted(ranks, rank, ties) + more_positives,
    )
    # Each change's shifts hold for the terms of `base` from its rank to the frame's next change.
    start = np.searchsorted(hit_ranks, rank, "left" if ties == "right" else "right")
    end = np.where(np.diff(frame, append=-1) == 0, np.roll(start, -1), len(hit_ranks))
    more_hits, more_positives = shifts(np.arange(1, len(keys) + 1))
    unchanged = _running_sum(_precision(hits, positives))
    for shift in set(more_positives.tolist()):
        own, shifted = np.flatnonzero(more_positives == shift), positives + shift
        moved = _running_sum(_precision(hits, shifted)) - unchanged
        of_one_hit = _running_sum((shifted > 0) / np.maximum(shifted, 1))
        first, last = start[own], end[own]
        terms[own] += moved[last] - moved[first]
        terms[own] += more_hits[own] * (of_one_hit[last] - of_one_hit[first])
    sums: Floats = unchanged[-1] + np.bincount(frame, terms, frames)
    return sums


def swapped_ap(
    counts: Sequence[InstanceFrameCounts], classes: Sequence[int]
) -> tuple[Floats, Floats]:
    """Return the AP of each frame alone, and that of a run with each frame taken from another.

    `counts` has the frames of the first run, and then the same frames of the second.
    """
    frames = len(counts) // 2
    alone, swapped = [], []
    by_class = rows_by_class(counts, classes, with_bands=False), frames_by_class(counts, classes)
    for rows, (region_frames, mask_frames) in zip(*by_class, strict=True):
        is_valid, scores, masks_by_overlap = class_matches(rows, LIMITS[0], OVERLAPS)
        ranks = np.unique(-scores, return_inverse=True)[1]
        own_sums, swapped_sums = np.zeros(2 * frames), np.zeros(frames)
        for true, positive in masks_by_overlap:
            masks = _Masks(ranks[positive], np.isin(positive, true) * 1, mask_frames[positive])
            is_second = masks.frame >= frames
            nothing, first = masks.where(positive[:0]), masks.where(np.flatnonzero(~is_second))
            swaps, signs = masks._replace(frame=masks.frame % frames), np.where(is_second, 1, -1)
            for ties in get_args(Ties):
                own_sums += _summed_precisions(nothing, masks, abs(signs), 2 * frames, ties)
                swapped_sums += _summed_precisions(first, swaps, signs, frames, ties)
        instances = np.bincount(region_frames[is_valid], minlength=2 * frames) * 1.0
        old, new = instances.reshape(2, frames)
        alone.append(divided(own_sums, 2 * len(OVERLAPS) * instances))
        swapped.append(divided(swapped_sums, 2 * len(OVERLAPS) * (old.sum() - old + new)))
    return means(np.transpose(alone)), means(np.transpose(swapped))
