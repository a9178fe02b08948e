"""Resampling the frames of pixel-level results, for comparisons and reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, divided, means
from cseval_fast.tasks.analysis import Analysis, FrameChange, PageDetails, Resampler, Slicing
from cseval_fast.tasks.pixel.page import PixelPageDetails
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS, Grouping, intersection_and_union
from cseval_fast.tasks.pixel.slices import slice_rows
from cseval_fast.tasks.result import class_column


def _frame_sums(result: PixelResult, mean: str) -> list[Floats]:
    """The intersections, unions and true amounts that a mean is made of, each as frames × groups.

    The true amounts are left out unless the dataset's rules need them.
    """
    grouping = result.groupings[mean]
    tallies = np.frombuffer(grouping.packed_by_frame(result.tables))
    tp, fp, fn = np.moveaxis(tallies.reshape(result.frames, len(grouping.groups), 3), 2, 0)
    true = [tp + fn] if grouping.rules.averages_true_classes_only else []
    return [*intersection_and_union(tp, fp, fn), *true]


def _mean_of(grouping: Grouping, sums: Sequence[Floats]) -> Floats:
    """The mean for each row of `sums`, which are sums of rows of `_frame_sums`."""
    ious = divided(sums[0], sums[1])
    if grouping.rules.averages_true_classes_only or grouping.rules.not_averaged:
        for column, name in enumerate(grouping.groups):
            ious[~grouping.is_averaged(name, sums[-1][:, column]), column] = np.nan
    return means(ious)


def _measure_resampler(result: PixelResult, with_classes: bool) -> Resampler:
    """A `Resampler` for the scores of the result's further measures."""
    grouping, fractions = result.groupings[MEANS[0]], result._fractions()
    true = _frame_sums(result, MEANS[0])[2:] if fractions else []
    terms = {
        score: [np.array(each, float).reshape(result.frames, -1) for each in fraction] + true
        for score, fraction in fractions.items()
    }

    def scores(weights: NDArray[Any]) -> dict[str, Floats]:
        columns = {}
        for score, own in terms.items():
            sums = [weights @ each.astype(weights.dtype, copy=False) for each in own]
            columns[score] = _mean_of(grouping, sums)
            if with_classes:
                names = (class_column(score, name) for name in grouping.groups)
                columns |= dict(zip(names, divided(sums[0], sums[1]).T, strict=True))
        return columns

    return scores


class PixelAnalysis(Analysis[PixelResult]):
    def are_comparable(self, a: PixelResult, b: PixelResult) -> bool:
        return a.labels == b.labels and a.groupings[MEANS[0]].rules == b.groupings[MEANS[0]].rules

    def resampler(self, result: PixelResult, *, with_classes: bool) -> Resampler:
        # A resample's tallies are a weighted sum of the frames', so one product gives them all.
        parts = [part for mean in MEANS for part in _frame_sums(result, mean)]
        joined, ends = np.hstack(parts), np.cumsum([part.shape[1] for part in parts])

        measured = _measure_resampler(result, with_classes)

        def scores(weights: NDArray[Any]) -> dict[str, Floats]:
            sums = np.hsplit(weights @ joined.astype(weights.dtype, copy=False), ends[:-1])
            columns = {}
            for mean, own in zip(MEANS, np.split(np.arange(len(sums)), len(MEANS)), strict=True):
                columns[mean] = _mean_of(result.groupings[mean], [sums[i] for i in own])
                score, _, level = mean.partition("_")
                if with_classes and level == "class":
                    names = (class_column(score, name) for name in result.groupings[mean].groups)
                    columns |= dict(zip(names, divided(sums[own[0]], sums[own[1]]).T, strict=True))
            return columns | measured(weights)

        return scores

    def frame_changes(self, a: PixelResult, b: PixelResult) -> list[FrameChange]:
        old, new = (_frame_sums(each, MEANS[0]) for each in (a, b))
        grouping = a.groupings[MEANS[0]]
        # Row n holds the totals of `a`, with frame n alone taken from `b`.
        swapped = (x.sum(axis=0) - x + y for x, y in zip(old, new, strict=True))
        before = _mean_of(grouping, [part.sum(axis=0, keepdims=True) for part in old])
        effects = _mean_of(grouping, list(swapped)) - before
        names = (str(index if name is None else name) for index, name in enumerate(a.frame_names))
        own = (_mean_of(grouping, each).tolist() for each in (old, new))
        return list(map(FrameChange, names, *own, effects.tolist()))

    def slice_rows(self, result: PixelResult, slicing: Slicing) -> list[dict[str, Any]]:
        return slice_rows(result, slicing)

    def page_details(self, pictured: str, result: PixelResult) -> PageDetails:
        return PixelPageDetails(pictured, result)
