"""Computes the pixel-level scores of many resamples of the frames at once.

A resample's tallies are a weighted sum of the frames', so one product of matrices gives them all.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import OverlapTable
from cseval_fast.base.numbers import Floats, divided, means
from cseval_fast.tasks.analysis import Resampler
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import Grouping, intersection_and_union
from cseval_fast.tasks.result import class_column


def frame_sums(grouping: Grouping, tables: Sequence[OverlapTable]) -> list[Floats]:
    """Return the intersections, unions and true amounts of a mean, each as frames × groups.

    The true amounts are left out unless the dataset's rules need them.
    """
    tallies = np.frombuffer(grouping.packed_by_frame(tables))
    tp, fp, fn = np.moveaxis(tallies.reshape(len(tables), len(grouping.groups), 3), 2, 0)
    true = [tp + fn] if grouping.rules.averages_true_classes_only else []
    return [*intersection_and_union(tp, fp, fn), *true]


def mean_iou(grouping: Grouping, sums: Sequence[Floats]) -> Floats:
    """Return the mean for each row of `sums`, which are rows of `frame_sums` or sums of them."""
    ious = divided(sums[0], sums[1])
    if grouping.rules.averages_true_classes_only or grouping.rules.not_averaged:
        for column, name in enumerate(grouping.groups):
            ious[~grouping.is_averaged(name, sums[-1][:, column]), column] = np.nan
    return means(ious)


class _ResampledMean(NamedTuple):
    """A mean of ratios, such as IoU or a further measure."""

    name: str
    grouping: Grouping
    terms: list[Floats]
    """In the form of `frame_sums`."""
    class_columns: list[str]
    """The names of the classes' own scores, if those are wanted."""


def pixel_resampler(result: PixelResult, *, with_classes: bool) -> Resampler:
    """Return a `Resampler` for the benchmark's means and the further measures."""

    def columns(score: str, grouping: Grouping) -> list[str]:
        return [class_column(score, name) for name in grouping.groups] if with_classes else []

    wanted = []
    for mean, grouping in result.groupings.items():
        score, _, level = mean.partition("_")
        names = columns(score, grouping) if level == "class" else []
        wanted.append(_ResampledMean(mean, grouping, frame_sums(grouping, result.tables), names))
    classes, true_amounts = wanted[0].grouping, wanted[0].terms[2:]
    for score, fraction in result._fractions().items():
        terms = [np.array(each, float).reshape(result.frames, -1) for each in fraction]
        wanted.append(_ResampledMean(score, classes, terms + true_amounts, columns(score, classes)))
    every_term = [term for each in wanted for term in each.terms]
    joined, ends = np.hstack(every_term), np.cumsum([term.shape[1] for term in every_term])

    def scores(weights: NDArray[Any]) -> dict[str, Floats]:
        sums = iter(np.hsplit(weights @ joined.astype(weights.dtype, copy=False), ends[:-1]))
        found = {}
        for name, grouping, terms, class_columns in wanted:
            own = [next(sums) for _ in terms]
            found[name] = mean_iou(grouping, own)
            if class_columns:
                found |= zip(class_columns, divided(own[0], own[1]).T, strict=True)
        return found

    return scores
