"""The scores of a set of frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import fsum, nan
from typing import Any, NamedTuple

from cseval_fast._core import OverlapTable, sum_pairs
from cseval_fast.labels import Label, LabelTable
from cseval_fast.pixel.scores import (
    Confusion,
    instance_iou,
    mean_of_defined,
    ratio,
    weighted_instance_pixels,
)
from cseval_fast.results import Reading, Result

MEANS = ("iou_class", "iiou_class", "iou_category", "iiou_category")


class ClassScores(NamedTuple):
    iou: float
    iiou: float
    precision: float
    recall: float


class CategoryScores(NamedTuple):
    iou: float
    iiou: float


class FrameScores(NamedTuple):
    """One frame alone. `iou_class` is the mean over the classes true or predicted in it."""

    frame: str | None
    iou_class: float
    pixel_accuracy: float
    evaluated_pixels: int
    correct_pixels: int
    iou: dict[str, float]


class FrameCounts(NamedTuple):
    """All that is kept of a frame. The table is in label ids."""

    frame: str | None
    table: OverlapTable
    size: tuple[int, int]
    pred_path: str | None = None


def reference_form(
    matrix: list[list[int]],
    priors: Mapping[str, float],
    ids: Mapping[str, int],
    scores: Sequence[Mapping[str, float]],
) -> dict[str, Any]:
    """`scores` are the IoU and iIoU of the classes, then those of the categories."""
    tables = ("classScores", "classInstScores", "categoryScores", "categoryInstScores")
    means = ("Classes", "InstClasses", "Categories", "InstCategories")
    return {
        "confMatrix": matrix,
        "priors": priors,
        "labels": ids,
        **dict(zip(tables, scores, strict=True)),
        **{
            f"averageScore{name}": mean_of_defined(table.values())
            for name, table in zip(means, scores, strict=True)
        },
    }


class PixelResult(Result):
    """Pixel-level scores, as fractions. A score that is not defined is NaN.

    Attributes:
        iou_class, iiou_class, iou_category, iiou_category: the benchmark's four means.
        per_class, per_category: the scores of each evaluated class and category, by name.
        pixel_accuracy: the share of evaluated pixels that are right.
        reading: the id schemes, and whatever departs from the official protocol.
    """

    def __init__(self, counts: Sequence[FrameCounts], labels: LabelTable, reading: Reading) -> None:
        self.counts: tuple[FrameCounts, ...] = tuple(counts)
        self.labels = labels
        self.reading: Reading = reading
        tables = [frame.table for frame in counts]
        self._confusion = Confusion(sum_pairs(tables), labels)
        self._weighted = {} if reading.no_instances else weighted_instance_pixels(tables, labels)
        self.per_class = {label.name: self._class_scores(label) for label in labels.evaluated}
        self.per_category = {
            name: self._category_scores(name)
            for name, members in labels.categories.items()
            if not all(label.ignored for label in members)
        }
        self.iou_class = mean_of_defined(scores.iou for scores in self.per_class.values())
        self.iiou_class = mean_of_defined(scores.iiou for scores in self.per_class.values())
        self.iou_category = mean_of_defined(scores.iou for scores in self.per_category.values())
        self.iiou_category = mean_of_defined(scores.iiou for scores in self.per_category.values())
        self.evaluated_pixels = self._confusion.evaluated_pixels
        self.pixel_accuracy = ratio(self._confusion.correct_pixels, self.evaluated_pixels)

    def _class_scores(self, label: Label) -> ClassScores:
        tally = self._confusion.tally({label.id})
        iiou = instance_iou(self._weighted.get(label.id), tally)
        precision, recall = (ratio(tally.tp, tally.tp + wrong) for wrong in (tally.fp, tally.fn))
        return ClassScores(tally.iou, iiou, precision, recall)

    def _category_scores(self, name: str) -> CategoryScores:
        evaluated = {label.id for label in self.labels.categories[name] if not label.ignored}
        weighted = self._weighted.get(name)
        every = {label.id for label in self.labels.categories[name]}
        with_ignored = self._confusion.tally(every if weighted else ())
        return CategoryScores(
            self._confusion.tally(evaluated).iou, instance_iou(weighted, with_ignored)
        )

    @property
    def confusion_matrix(self) -> list[list[int]]:
        """Pixels by true label id (rows) and predicted label id (columns)."""
        size = max(*self.labels.by_id, self.labels.void_id) + 1
        matrix = [[0] * size for _ in range(size)]
        for (gt, pred), pixels in self._confusion.cells.items():
            matrix[gt][pred] = pixels
        return matrix

    @property
    def priors(self) -> dict[str, float]:
        """Each label's share of all pixels in the truth."""
        pixels = self._confusion.true_pixels
        total = pixels.total()
        return {label.name: ratio(pixels[label.id], total) for label in self.labels}

    @cached_property
    def per_frame(self) -> list[FrameScores]:
        """In the order in which the frames were scored."""
        frames = []
        for counts in self.counts:
            confusion = Confusion(sum_pairs([counts.table]), self.labels)
            iou = {label.name: confusion.tally({label.id}).iou for label in self.labels.evaluated}
            evaluated, correct = confusion.evaluated_pixels, confusion.correct_pixels
            mean, accuracy = mean_of_defined(iou.values()), ratio(correct, evaluated)
            frames.append(FrameScores(counts.frame, mean, accuracy, evaluated, correct, iou))
        return frames

    @cached_property
    def iou_frame_avg(self) -> float:
        """Not the benchmark's number, but a recipe of some harnesses.

        The mean of the IoU of each class in each frame, taken as 1 where the class is neither true
        nor predicted, and with void pixels counted like any other.
        """
        scores = []
        for counts in self.counts:
            shared: Counter[int] = Counter()
            union: Counter[int] = Counter()
            for gt, pred, pixels in sum_pairs([counts.table]):
                union[gt] += pixels
                (shared if gt == pred else union)[pred] += pixels
            ids = (label.id for label in self.labels.evaluated)
            scores += [shared[i] / union[i] if union[i] else 1.0 for i in ids]
        return ratio(fsum(scores), len(scores))

    def to_dict(self, *, per_frame: bool = False) -> dict[str, Any]:
        """The reference's result, under its keys; `per_frame` adds `perImageScores`.

        A run that resized predictions or left frames out also has the key `deviations`.
        """
        unscored_class, unscored_category = ClassScores(*[nan] * 4), CategoryScores(nan, nan)
        classes = {each.name: self.per_class.get(each.name, unscored_class) for each in self.labels}
        categories = {
            name: self.per_category.get(name, unscored_category) for name in self.labels.categories
        }
        scores = [
            {name: each[column] for name, each in table.items()}
            for table in (classes, categories)
            for column in (0, 1)
        ]
        ids = {label.name: label.id for label in self.labels}
        result = reference_form(self.confusion_matrix, self.priors, ids, scores)
        if per_frame:
            result["perImageScores"] = {
                counts.pred_path or counts.frame or str(index): self._frame_pixels(counts)
                for index, counts in enumerate(self.counts)
            }
        return self._marked(result)

    def _frame_pixels(self, counts: FrameCounts) -> dict[str, int]:
        evaluated = {label.id for label in self.labels.evaluated}
        pairs = [pair for pair in sum_pairs([counts.table]) if pair[0] in evaluated]
        return {
            "nbNotIgnoredPixels": sum(pixels for _, _, pixels in pairs),
            "nbCorrectPixels": sum(pixels for gt, pred, pixels in pairs if gt == pred),
        }

    def __repr__(self) -> str:
        fields = [f"{name}={getattr(self, name):.4f}" for name in MEANS]
        fields += [f"frames={self.frames}", f"pred_ids={self.pred_ids!r}"]
        fields += [f"{k}={v}" for k in ("resized", "left_out") if (v := getattr(self.reading, k))]
        return f"PixelResult({', '.join(fields)})"
