"""The benchmark's formulas, over counts. Sums run in the reference's order, to keep its bits."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import isnan, nan
from typing import NamedTuple

from cseval_fast._core import OverlapTable, count_instances
from cseval_fast.errors import refusal
from cseval_fast.labels import IDS_PER_CLASS, LabelTable


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan


def mean_of_defined(scores: Iterable[float]) -> float:
    # Not sum(): from Python 3.12 it rounds differently.
    total, count = 0.0, 0
    for score in scores:
        if not isnan(score):
            total += score
            count += 1
    return ratio(total, count)


class Tally(NamedTuple):
    """True positives, false positives and false negatives: pixels, or weighted pixels."""

    tp: float
    fp: float
    fn: float

    @property
    def iou(self) -> float:
        return ratio(self.tp, self.tp + self.fp + self.fn)


class Confusion:
    """Pixels by true and predicted label id."""

    def __init__(self, pairs: Iterable[tuple[int, int, int]], labels: LabelTable) -> None:
        self.cells: dict[tuple[int, int], int] = {}
        self.true_pixels: Counter[int] = Counter()
        self.predicted_pixels: Counter[int] = Counter()
        """Only where the truth is evaluated: ignored pixels give no false positive."""
        self._evaluated = {label.id for label in labels.evaluated}
        for gt, pred, pixels in pairs:
            self.cells[gt, pred] = pixels
            self.true_pixels[gt] += pixels
            if gt in self._evaluated:
                self.predicted_pixels[pred] += pixels
        self.evaluated_pixels = self.predicted_pixels.total()
        self.correct_pixels = sum(self.cells.get((i, i), 0) for i in self._evaluated)

    def tally(self, ids: Collection[int]) -> Tally:
        """For the labels `ids`, taken as one class."""
        tp = fp = true = 0
        for gt in ids:
            hits = 0
            for pred in ids:
                hits += self.cells.get((gt, pred), 0)
            tp += hits
            fp += self.predicted_pixels[gt] - (hits if gt in self._evaluated else 0)
            true += self.true_pixels[gt]
        return Tally(tp, fp, true - tp)


def instance_categories(labels: LabelTable) -> dict[str, set[int]]:
    """The categories that have an iIoU, with all of their ids.

    Ignored labels stay in, as in the reference: a predicted caravan is a vehicle here, though not
    for the category's IoU.
    """
    return {
        name: {label.id for label in members}
        for name, members in labels.categories.items()
        if all(label.has_instances for label in members)
    }


InstanceSums = dict[int | str, list[float]]
"""Hits and misses on instances, by label id and by category name."""


def weighted_instance_pixels(tables: Sequence[OverlapTable], labels: LabelTable) -> InstanceSums:
    sums: InstanceSums = {label.id: [0.0, 0.0] for label in labels.instance_classes}
    for name in instance_categories(labels):
        sums[name] = [0.0, 0.0]
    add_instance_pixels(sums, tables, labels)
    return sums


def add_instance_pixels(
    sums: InstanceSums, tables: Sequence[OverlapTable], labels: LabelTable, weighted: bool = True
) -> None:
    """Weighted, each instance counts as if it had the average size of its class."""
    group_of_class = [-1] * (max(labels.by_id) + 1)
    for group, ids in enumerate(instance_categories(labels).values()):
        for label_id in ids:
            group_of_class[label_id] = group
    classes = {
        label.id: (label.average_size, sums[label.id], sums.get(label.category or "", [0.0, 0.0]))
        for label in labels.instance_classes
    }
    instances = count_instances(tables, IDS_PER_CLASS, group_of_class)
    for label_id, pixels, class_hits, category_hits in instances:
        if label_id in classes:
            average_size, of_class, of_category = classes[label_id]
            if not average_size:
                name = labels.by_id[label_id].name
                raise refusal(None, f"iIoU needs the average size of a '{name}'; give it one")
            weight = average_size / pixels if weighted else 1.0
            of_class[0] += class_hits * weight
            of_class[1] += (pixels - class_hits) * weight
            of_category[0] += category_hits * weight
            of_category[1] += (pixels - category_hits) * weight


def instance_iou(weighted: Sequence[float] | None, tally: Tally) -> float:
    """False positives belong to no instance, so they stay unweighted."""
    return Tally(weighted[0], tally.fp, weighted[1]).iou if weighted else nan
