"""The benchmark's formulas, over counts. Sums run in the reference's order, to keep its bits."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import isnan, nan
from typing import NamedTuple

from cseval_fast._core import OverlapTable, count_instances
from cseval_fast.labels import IDS_PER_CLASS, Label, LabelTable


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

    def _block(self, rows: Collection[int], columns: Collection[int]) -> int:
        if len(rows) * len(columns) > len(self.cells):
            return sum(n for (gt, pred), n in self.cells.items() if gt in rows and pred in columns)
        return sum(self.cells.get((gt, pred), 0) for gt in rows for pred in columns)

    def tally(self, ids: Collection[int]) -> Tally:
        """For the labels `ids`, taken as one class."""
        tp = self._block(ids, ids)
        own = self._block(self._evaluated.intersection(ids), ids)
        fp = sum(self.predicted_pixels[i] for i in ids) - own
        return Tally(tp, fp, sum(self.true_pixels[i] for i in ids) - tp)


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


class WeightedPixels:
    """Hits and misses on instances, each instance weighted as if it had its class's mean size."""

    def __init__(self, tables: Sequence[OverlapTable] | None, labels: LabelTable) -> None:
        self.by_class: dict[int, list[float]] = {}
        self.by_category: dict[str, list[float]] = {}
        if tables is not None:
            self._add(tables, labels)

    def _add(self, tables: Sequence[OverlapTable], labels: LabelTable) -> None:
        categories = instance_categories(labels)
        group_of_class = [-1] * (max(labels.by_id) + 1)
        for group, ids in enumerate(categories.values()):
            for label_id in ids:
                group_of_class[label_id] = group
        self.by_class = {label.id: [0.0, 0.0] for label in labels.instance_classes}
        self.by_category = {name: [0.0, 0.0] for name in categories}

        def sums_of(label: Label) -> tuple[float, list[float], list[float]]:
            category = self.by_category.get(label.category or "", [0.0, 0.0])
            return label.average_size or nan, self.by_class[label.id], category

        sums = {label.id: sums_of(label) for label in labels.instance_classes}
        instances = count_instances(tables, IDS_PER_CLASS, group_of_class)
        for label_id, pixels, class_hits, category_hits in instances:
            if label_id in sums:
                average_size, of_class, of_category = sums[label_id]
                weight = average_size / pixels
                of_class[0] += class_hits * weight
                of_class[1] += (pixels - class_hits) * weight
                of_category[0] += category_hits * weight
                of_category[1] += (pixels - category_hits) * weight


def instance_iou(weighted: Sequence[float] | None, tally: Tally) -> float:
    """False positives belong to no instance, so they stay unweighted."""
    return Tally(weighted[0], tally.fp, weighted[1]).iou if weighted else nan
