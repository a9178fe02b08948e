"""Computes the AP of a run with one frame taken from another run, for every frame at once.

AP is a sum with a term for each true positive, divided by the number of instances. The term is the
mean of two precisions: that of the masks that reach its score, and that of those that exceed it.
Swapping a frame shifts the two counts in each precision, and the shifts change only at the scores
of that frame's own masks. So the terms between two such scores come from one running sum, and the
work grows with the number of masks and not with masks × frames.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, Ints, divided, means
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.scores import LIMITS, OVERLAPS, class_matches, rows_by_class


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


def _running_sum(values: NDArray[Any]) -> NDArray[Any]:
    """Return the sum of the values before each place, and last that of them all."""
    return np.append(0, np.cumsum(values))


def _summed_precisions(base: _Masks, changes: _Masks, signs: Ints, frames: int) -> Floats:
    """For each frame, sum the true positives' two precisions once its `changes` are made.

    A change with the sign 1 adds a mask to `base`, and one with the sign -1 removes it.
    """
    ranks = max(each.rank.max(initial=0) for each in (base, changes)) + 1
    hit_ranks = np.sort(base.rank[base.hits > 0])
    hits_above, positives_above = (
        _running_sum(np.bincount(each, minlength=ranks)) for each in (hit_ranks, base.rank)
    )

    keys = changes.frame << 32 | changes.rank
    order = np.argsort(keys)
    keys, signs, (rank, is_hit, frame) = keys[order], signs[order], changes.where(order)
    frame_start = _running_sum(np.bincount(frame))[frame]
    changed_counts = [_running_sum(each) for each in (signs * is_hit, signs)]

    def shifts(places: Ints, end: Ints) -> list[Ints]:
        """Return what the changes of a frame before `end` add to the hits and to the positives."""
        return [each[end] - each[frame_start[places]] for each in changed_counts]

    places, own = np.arange(len(keys)), np.flatnonzero(is_hit)
    more_hits, more_positives = shifts(places, places + 1)
    is_last = np.diff(frame, append=-1) != 0
    by_shift = {n: np.flatnonzero(more_positives == n) for n in set(more_positives.tolist())}
    terms, total = np.zeros(len(keys)), 0.0
    # The masks of equal rank count in one of the two precisions, and not in the other.
    for tied in (0, 1):
        # A true positive that is added or removed brings or takes its own term.
        own_hits, own_positives = shifts(own, np.searchsorted(keys, keys[own] + tied))
        terms[own] += signs[own] * _precision(
            hits_above[rank[own] + tied] + own_hits,
            positives_above[rank[own] + tied] + own_positives,
        )
        if not hit_ranks.size:
            continue
        # A change's shifts hold for the terms of `base` from its rank to the frame's next change.
        start = hits_above[rank + 1 - tied]
        end = np.where(is_last, len(hit_ranks), np.roll(start, -1))
        hits, positives = hits_above[hit_ranks + tied], positives_above[hit_ranks + tied]
        unchanged = _running_sum(_precision(hits, positives))
        total += unchanged[-1]
        for shift, alike in by_shift.items():
            shifted, first, last = positives + shift, start[alike], end[alike]
            moved = _running_sum(_precision(hits, shifted)) - unchanged
            of_one_hit = _running_sum((shifted > 0) / np.maximum(shifted, 1))
            terms[alike] += moved[last] - moved[first]
            terms[alike] += more_hits[alike] * (of_one_hit[last] - of_one_hit[first])
    return np.bincount(frame, terms, frames).astype(np.float64) + total


def swapped_ap(
    counts: Sequence[InstanceFrameCounts], classes: Sequence[int]
) -> tuple[Floats, Floats]:
    """Return the AP of each frame alone, and that of a run with each frame taken from another.

    `counts` has the frames of the first run, and then the same frames of the second.
    """
    frames = len(counts) // 2
    alone, swapped = [], []
    for rows in rows_by_class(counts, classes, with_bands=False):
        is_valid, scores, masks_by_overlap = class_matches(rows, LIMITS[0], OVERLAPS)
        ranks = np.unique(-scores, return_inverse=True)[1]
        own_sums, swapped_sums = np.zeros(2 * frames), np.zeros(frames)
        for true, positive in masks_by_overlap:
            masks = _Masks(ranks[positive], np.isin(positive, true) * 1, rows.mask_frames[positive])
            is_second = masks.frame >= frames
            nothing, first = masks.where(positive[:0]), masks.where(np.flatnonzero(~is_second))
            swaps, signs = masks._replace(frame=masks.frame % frames), np.where(is_second, 1, -1)
            own_sums += _summed_precisions(nothing, masks, abs(signs), 2 * frames)
            swapped_sums += _summed_precisions(first, swaps, signs, frames)
        instances = np.bincount(rows.region_frames[is_valid], minlength=2 * frames) * 1.0
        old, new = instances.reshape(2, frames)
        alone.append(divided(own_sums, 2 * len(OVERLAPS) * instances))
        swapped.append(divided(swapped_sums, 2 * len(OVERLAPS) * (old.sum() - old + new)))
    return means(np.transpose(alone)), means(np.transpose(swapped))
