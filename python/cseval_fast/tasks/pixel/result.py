"""The scores of a set of frames."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import fsum, nan
from typing import Any, NamedTuple

from cseval_fast._core import OverlapTable, sum_pairs, sum_values
from cseval_fast.datasets.records import OTHER_DATASET, Rules, dataset_named
from cseval_fast.images.overlaps import GT
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.pixel.scores import (
    MEANS,
    PixelTally,
    groupings,
    ratio,
    refuse_instances_without_size,
)
from cseval_fast.tasks.result import (
    Result,
    StatesIds,
    class_column,
    usual_deviation_counts,
    usual_deviations,
)


class PixelClassScores(NamedTuple):
    """One class, over all frames."""

    iou: float
    iiou: float
    precision: float
    recall: float


class PixelCategoryScores(NamedTuple):
    """One category, over all frames."""

    iou: float
    iiou: float


class PixelFrameScores(NamedTuple):
    """One frame alone. `iou_class` is the mean over the classes true or predicted in it."""

    frame: str | None
    iou_class: float
    pixel_accuracy: float
    evaluated_pixels: int
    correct_pixels: int
    iou: dict[str, float]


class PixelFrameCounts(NamedTuple):
    """All that is kept of a frame. The table is in label ids."""

    frame: str | None
    table: OverlapTable
    size: tuple[int, int]
    pred_path: str | None = None
    gt_path: str | None = None


class PixelReading(NamedTuple):
    """How the input was read.

    Attributes:
        gt_ids, pred_ids: the numberings of the truth and of the predictions.
        no_instances: why there is no iIoU, if there is none.
        resized: the predictions that were scaled to the size of their truth.
        left_out: the frames that were not scored for want of a prediction.
        dataset: the name of the dataset whose rules the means follow.
    """

    gt_ids: str
    pred_ids: str
    no_instances: str | None = None
    resized: int = 0
    left_out: int = 0
    dataset: str = OTHER_DATASET.name

    def deviations(self) -> list[str]:
        return usual_deviations(self.left_out, self.resized)

    def deviation_counts(self) -> dict[str, int]:
        return usual_deviation_counts(self.left_out, self.resized)


def reference_form(
    matrix: list[list[int]],
    priors: Mapping[str, float],
    ids: Mapping[str, int],
    scores: Sequence[Mapping[str, float]],
    means: Iterable[float],
) -> dict[str, Any]:
    """`scores` and `means` are of the classes' IoU and iIoU, and then of the categories'."""
    tables = ("classScores", "classInstScores", "categoryScores", "categoryInstScores")
    titles = ("Classes", "InstClasses", "Categories", "InstCategories")
    return {
        "confMatrix": matrix,
        "priors": priors,
        "labels": ids,
        **dict(zip(tables, scores, strict=True)),
        **{f"averageScore{title}": mean for title, mean in zip(titles, means, strict=True)},
    }


class PixelResult(Result, StatesIds):
    """Pixel-level scores. It also has all that a `Result` has.

    Attributes:
        iou_class, iiou_class, iou_category, iiou_category: the benchmark's four means.
        per_class, per_category: the scores of each evaluated class and category, by name.
        pixel_accuracy: the share of evaluated pixels that are right.
    """

    task = "pixel"

    def __init__(
        self, counts: Sequence[PixelFrameCounts], labels: LabelTable, reading: PixelReading
    ) -> None:
        self.counts = tuple(counts)
        self.labels = labels
        self.reading: PixelReading = reading
        self.frame_names = [frame.frame for frame in counts]
        self.tables = [frame.table for frame in counts]
        if not reading.no_instances:
            refuse_instances_without_size(self.tables, labels)
        rules = dataset_named(reading.dataset).rules or Rules()
        self.groupings = groupings(labels, not reading.no_instances, rules)
        totals = [self.groupings[mean].totals(self.tables) for mean in MEANS]
        classes, weighted_classes, categories, weighted_categories = totals
        absent = PixelTally(0, 0, 0)
        self.per_class: dict[str, PixelClassScores] = {
            name: PixelClassScores(
                tally.iou,
                weighted_classes.get(name, absent).iou,
                ratio(tally.tp, tally.tp + tally.fp),
                ratio(tally.tp, tally.tp + tally.fn),
            )
            for name, tally in classes.items()
        }
        self.per_category = {
            name: PixelCategoryScores(tally.iou, weighted_categories.get(name, absent).iou)
            for name, tally in categories.items()
        }
        self.iou_class, self.iiou_class, self.iou_category, self.iiou_category = (
            self.groupings[mean].mean(tallies) for mean, tallies in zip(MEANS, totals, strict=True)
        )
        self.evaluated_pixels, correct_pixels = _evaluated_and_correct(classes)
        self.pixel_accuracy = ratio(correct_pixels, self.evaluated_pixels)

    def counts_by_frame(self) -> dict[str | None, object]:
        return {each.frame: each.table for each in self.counts}

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in MEANS}

    def _class_metrics(self) -> dict[str, float]:
        things = [label.name for label in self.labels.instance_classes]
        return {
            **{class_column("iou", name): each.iou for name, each in self.per_class.items()},
            **{class_column("iiou", name): self.per_class[name].iiou for name in things},
        }

    @property
    def confusion_matrix(self) -> list[list[int]]:
        """Pixels by true label id (rows) and predicted label id (columns)."""
        size = self.labels.id_count
        matrix = [[0] * size for _ in range(size)]
        for gt, pred, pixels in sum_pairs(self.tables):
            matrix[gt][pred] = pixels
        return matrix

    @property
    def priors(self) -> dict[str, float]:
        """Each label's share of all pixels in the truth."""
        pixels = sum_values(self.tables, GT)
        total = sum(pixels.values())
        return {label.name: ratio(pixels.get(label.id, 0), total) for label in self.labels}

    @cached_property
    def per_frame(self) -> list[PixelFrameScores]:
        """The scores of each frame alone, in the order in which the frames were scored."""
        frames = []
        by_frame = self.groupings["iou_class"].by_frame(self.tables)
        for frame, tallies in zip(self.frame_names, by_frame, strict=True):
            iou = {name: tally.iou for name, tally in tallies.items()}
            evaluated, correct = _evaluated_and_correct(tallies)
            mean, accuracy = self.groupings["iou_class"].mean(tallies), ratio(correct, evaluated)
            frames.append(PixelFrameScores(frame, mean, accuracy, evaluated, correct, iou))
        return frames

    @cached_property
    def iou_frame_avg(self) -> float:
        """Not the benchmark's number, but a recipe of some harnesses.

        The mean of the IoU of each class in each frame, taken as 1 where the class is neither true
        nor predicted, and with void pixels counted like any other.
        """
        grouping = self.groupings["iou_class"]._replace(counts_on_void=True)
        frames = grouping.by_frame(self.tables)
        scores = [each.iou if any(each) else 1.0 for frame in frames for each in frame.values()]
        return ratio(fsum(scores), len(scores))

    def to_dict(self, *, per_frame: bool = False) -> dict[str, Any]:
        """The reference's result, under its keys; `per_frame` adds `perImageScores`.

        A run that resized predictions or left frames out also has the key `deviations`.
        """
        unscored_class, unscored_category = (
            PixelClassScores(*[nan] * 4),
            PixelCategoryScores(nan, nan),
        )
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
        result = reference_form(
            self.confusion_matrix, self.priors, ids, scores, self.means().values()
        )
        if per_frame:
            result["perImageScores"] = {
                counts.pred_path or counts.frame or str(index): {
                    "nbNotIgnoredPixels": frame.evaluated_pixels,
                    "nbCorrectPixels": frame.correct_pixels,
                }
                for index, (counts, frame) in enumerate(
                    zip(self.counts, self.per_frame, strict=True)
                )
            }
        return self._with_deviations(result)


def _evaluated_and_correct(classes: Mapping[str, PixelTally]) -> tuple[int, int]:
    correct = sum(int(tally.tp) for tally in classes.values())
    return correct + sum(int(tally.fn) for tally in classes.values()), correct
