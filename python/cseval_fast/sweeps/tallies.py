"""Each frame's part in each pixel-level score, as arrays, so that frames can be resampled."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast.labels import IDS_PER_CLASS, LabelTable
from cseval_fast.pixel.result import MEANS
from cseval_fast.pixel.scores import instance_categories

Floats = NDArray[np.float64]


class Tallies(NamedTuple):
    """One of the four scores: hits and unions by frame and class, or by frame and category."""

    names: list[str]
    hits: Floats
    unions: Floats

    def scores(self) -> Floats:
        return divided(self.hits.sum(axis=0), self.unions.sum(axis=0))


def resampled_scores(tallies: Iterable[Tallies], weights: NDArray[Any]) -> list[Floats]:
    """The `scores` of each, for each row of `weights` (samples × frames) and in their precision."""
    parts = [part for each in tallies for part in (each.hits, each.unions)]
    joined = weights @ np.hstack(parts, dtype=weights.dtype)
    sums = np.hsplit(joined, np.cumsum([part.shape[1] for part in parts])[:-1])
    return list(map(divided, sums[::2], sums[1::2]))


def divided(parts: Floats, wholes: Floats) -> Floats:
    quotients: Floats = np.divide(parts, wholes, out=np.full(parts.shape, np.nan), where=wholes > 0)
    return quotients


def means(scores: Floats) -> Floats:
    """Over the last axis, without the scores that are not defined."""
    is_defined = ~np.isnan(scores)
    return divided(np.where(is_defined, scores, 0).sum(axis=-1), is_defined.sum(axis=-1) * 1.0)


class Instances(NamedTuple):
    """The table rows that lie on instances of evaluated classes."""

    frame: NDArray[np.intp]
    label: NDArray[np.intp]
    pred: NDArray[np.intp]
    size: Floats
    """Of the row's whole instance."""
    share: Floats
    """The row's part of its instance."""


def instances_of(counts: Mapping[str, Any], labels: LabelTable) -> Instances:
    frame = np.repeat(np.arange(len(counts["rows"])), counts["rows"])
    value = counts["instance"].astype(np.intp)
    classes = [label.id for label in labels.instance_classes]
    rows = np.flatnonzero((value > IDS_PER_CLASS) & np.isin(value // IDS_PER_CLASS, classes))
    frame, value, pixels = frame[rows], value[rows], counts["pixels"][rows]
    # An instance's rows are adjacent.
    number = np.cumsum(np.diff(frame << 32 | value, prepend=-1) != 0) - 1
    size = np.bincount(number, pixels).astype(np.float64)[number]
    return Instances(frame, value // IDS_PER_CLASS, counts["pred"][rows], size, pixels / size)


def tallies_of(
    counts: Mapping[str, Any],
    labels: LabelTable,
    has_instances: bool,
    wanted: Iterable[str] = MEANS,
) -> dict[str, Tallies]:
    """By the name of the mean. `counts` is a run's stored arrays."""
    frames, ids = len(counts["rows"]), max(*labels.by_id, labels.void_id) + 1
    is_evaluated = np.zeros(ids, bool)
    is_evaluated[[label.id for label in labels.evaluated]] = True
    rows = np.flatnonzero(is_evaluated[counts["gt"]])
    frame = np.repeat(np.arange(frames), counts["rows"])[rows]
    gt, pred = (counts[name][rows].astype(np.intp) for name in ("gt", "pred"))
    pixels = counts["pixels"][rows].astype(np.float64)
    wrong = np.flatnonzero(gt != pred)
    wrong_frame, wrong_gt, wrong_pred, wrong_pixels = (c[wrong] for c in (frame, gt, pred, pixels))
    things = instances_of(counts, labels)
    sizes = np.zeros(ids)
    for label in labels.instance_classes:
        sizes[label.id] = label.average_size or 0

    def tally(groups: Mapping[str, Collection[int]], is_weighted: bool) -> Tallies:
        columns = len(groups) + 1  # the last is for labels in no group
        group_of = np.full(ids, len(groups))
        for index, members in enumerate(groups.values()):
            group_of[list(members)] = index

        def summed(at: Any, group: Any, amounts: Any) -> Floats:
            sums = np.bincount(at * columns + group, amounts, frames * columns).astype(np.float64)
            return sums.reshape(frames, columns)[:, :-1]

        true, predicted = group_of[wrong_gt], group_of[wrong_pred]
        missed = wrong_pixels * (true != predicted)
        false_positives = summed(wrong_frame, predicted, missed)
        if is_weighted:
            own, amounts = group_of[things.label], things.share * sizes[things.label]
            whole = summed(things.frame, own, amounts)
            hits = summed(things.frame, own, amounts * (own == group_of[things.pred]))
        else:
            whole = summed(frame, group_of[gt], pixels)
            hits = whole - summed(wrong_frame, true, missed)
        return Tallies(list(groups), hits, whole + false_positives)

    categories = {
        name: members
        for name, all_members in labels.categories.items()
        if (members := {label.id for label in all_members if not label.ignored})
    }
    with_instances = {
        name: each for name, each in instance_categories(labels).items() if name in categories
    }
    groups = {
        "iou_class": {label.name: {label.id} for label in labels.evaluated},
        "iiou_class": {
            label.name: {label.id} for label in labels.instance_classes if has_instances
        },
        "iou_category": categories,
        "iiou_category": with_instances if has_instances else {},
    }
    return {name: tally(groups[name], name.startswith("iiou")) for name in wanted}
