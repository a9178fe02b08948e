"""The scores of a set of frames.

What the plain command does not print is computed in other modules, which load when it is asked for.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import fsum, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from cseval_fast._core import OverlapTable, sum_pairs, sum_values
from cseval_fast.datasets.records import OTHER_DATASET, Rules, dataset_named
from cseval_fast.images.overlaps import GT
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice
from cseval_fast.tasks.pixel.scores import (
    MEANS,
    PixelTally,
    evaluated_and_correct,
    groupings,
    mean_of_defined,
    ratio,
    reference_form,
    refuse_instances_without_size,
)
from cseval_fast.tasks.result import (
    Result,
    StatesIds,
    class_column,
    usual_deviation_counts,
    usual_deviations,
)

if TYPE_CHECKING:
    from cseval_fast.labels.subsets import Classes
    from cseval_fast.tasks.pixel.confusion import ConfusionMatrix
    from cseval_fast.tasks.pixel.measures.protocol import Fraction

_ABSENT = PixelTally(0, 0, 0)
_FURTHER_MEANS = (
    "mean_accuracy",
    "iou_frequency_weighted",
    "dice",
    "iou_image_level",
    "iou_image_level_worst5",
)


class PixelClassScores(NamedTuple):
    """One class, over all frames."""

    iou: float
    iiou: float
    precision: float
    recall: float

    @property
    def accuracy(self) -> float:
        """Another name for `recall`, under which papers average it."""
        return self.recall

    @property
    def dice(self) -> float:
        """2 TP / (2 TP + FP + FN)."""
        return 2 * self.iou / (1 + self.iou)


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
    """All that is kept of a frame. The table is in label ids.

    `measured` has the counts of each further measure, by its name.
    """

    frame: str | None
    table: OverlapTable
    size: tuple[int, int]
    pred_path: str | None = None
    gt_path: str | None = None
    measured: Mapping[str, bytes] = {}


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


class PixelResult(Result, StatesIds):
    """Pixel-level scores.

    Attributes:
        iou_class, iiou_class, iou_category, iiou_category: the benchmark's four means.
        pixel_accuracy: the share of evaluated pixels that are right.
        measured: for each score of the `measures`, such as "boundary_iou" or "boundary_f_3px", its
            value for each class. The mean over the classes is an attribute of the score's name.
    """

    task = "pixel"
    boundary_iou: float
    open_boundary_iou: float
    trimap_iou: float
    errors_near_boundary: float
    boundary_f_3px: float
    boundary_f_5px: float
    boundary_f_9px: float
    boundary_f_12px: float
    boundary_f_present_3px: float
    boundary_f_present_5px: float
    boundary_f_present_9px: float
    boundary_f_present_12px: float

    def __init__(
        self,
        counts: Sequence[PixelFrameCounts],
        labels: LabelTable,
        reading: PixelReading,
        measures: MeasureChoice = NO_MEASURES,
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
        self._totals = {mean: self.groupings[mean].totals(self.tables) for mean in MEANS}
        self.iou_class, self.iiou_class, self.iou_category, self.iiou_category = (
            self.groupings[mean].mean(tallies) for mean, tallies in self._totals.items()
        )
        classes = self._totals["iou_class"]
        self.evaluated_pixels, correct_pixels = evaluated_and_correct(classes)
        self.pixel_accuracy = ratio(correct_pixels, self.evaluated_pixels)
        self.measures = measures
        self.measured: dict[str, dict[str, float]] = {}
        for score, fraction in self._fractions().items():
            self._add_measured(score, fraction)

    @cached_property
    def per_class(self) -> dict[str, PixelClassScores]:  # type: ignore[override]
        """The scores of each evaluated class, by its name."""
        return {
            name: PixelClassScores(
                tally.iou,
                self._totals["iiou_class"].get(name, _ABSENT).iou,
                ratio(tally.tp, tally.tp + tally.fp),
                ratio(tally.tp, tally.tp + tally.fn),
            )
            for name, tally in self._totals["iou_class"].items()
        }

    @cached_property
    def per_category(self) -> dict[str, PixelCategoryScores]:
        """The scores of each evaluated category, by its name."""
        weighted = self._totals["iiou_category"]
        return {
            name: PixelCategoryScores(tally.iou, weighted.get(name, _ABSENT).iou)
            for name, tally in self._totals["iou_category"].items()
        }

    def _class_mean(self, score_of: Callable[[str], float]) -> float:
        """Average over the classes by the same rules of the dataset as for their IoU."""
        is_averaged, classes = self.groupings["iou_class"].is_averaged, self._totals["iou_class"]
        averaged = (name for name, t in classes.items() if is_averaged(name, t.tp + t.fn))
        return mean_of_defined(map(score_of, averaged))

    @property
    def mean_accuracy(self) -> float:
        """The mean of the classes' accuracy."""
        return self._class_mean(lambda name: self.per_class[name].accuracy)

    @property
    def dice(self) -> float:
        """The mean of the classes' Dice score."""
        return self._class_mean(lambda name: self.per_class[name].dice)

    @property
    def iou_frequency_weighted(self) -> float:
        """The classes' IoU, each weighted by its share of the truth."""
        weighted = fsum(t.iou * (t.tp + t.fn) for t in self._totals["iou_class"].values() if t.tp)
        return ratio(weighted, self.evaluated_pixels)

    def _fractions(self) -> "dict[str, Fraction]":
        """The terms of each score of the `measures`, for every frame and class."""
        if not self.measures.names:
            return {}
        from cseval_fast.tasks.pixel.measures import fractions

        return fractions([frame.measured for frame in self.counts], self.measures)

    def _add_measured(self, score: str, fraction: "Fraction") -> None:
        (parts, wholes), step = fraction, len(self.labels.evaluated)
        self.measured[score] = by_class = {
            label.name: ratio(fsum(parts[place::step]), fsum(wholes[place::step]))
            for place, label in enumerate(self.labels.evaluated)
        }
        setattr(self, score, self._class_mean(by_class.__getitem__))

    def measure_means(self) -> dict[str, float]:
        return {score: getattr(self, score) for score in self.measured}

    def measure_lines(self) -> list[str]:
        if not self.measures.names:
            return []
        from cseval_fast.tasks.pixel.measures import chosen_measures

        choice, sizes = self.measures, {frame.size for frame in self.counts}
        return [each.describe(choice, sizes) for each in chosen_measures(choice).values()]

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

    def further_means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _FURTHER_MEANS} | self.measure_means()

    def _further_class_metrics(self) -> dict[str, float]:
        return {
            class_column(score, name): getattr(each, score)
            for score in ("accuracy", "dice")
            for name, each in self.per_class.items()
        } | {
            class_column(score, name): value
            for score, by_class in self.measured.items()
            for name, value in by_class.items()
        }

    @property
    def iou_image_level(self) -> float:
        """mIoU^I: the mean over frames of each one's mean IoU over the classes in its truth."""
        return ratio(fsum(self._image_level_ious), len(self._image_level_ious))

    @property
    def iou_image_level_worst5(self) -> float:
        """The same over the worst 5% of the frames, or over the worst one if there are under 40."""
        worst = self._image_level_ious[: max(1, len(self._image_level_ious) // 20)]
        return ratio(fsum(worst), len(worst))

    @cached_property
    def _image_level_ious(self) -> list[float]:
        from cseval_fast.tasks.pixel.frame_scores import image_level_ious

        return image_level_ious(self.groupings["iou_class"], self.tables)

    def mean_over(self, classes: "Classes") -> dict[str, float]:
        """IoU and iIoU, averaged over some classes only, and then those classes' own.

        Args:
            classes: "synthia16", "synthia13" or class names; or a list of such subsets.

        Returns:
            Scores by names that say which classes they cover, such as "iou_mean_over_synthia16".
        """
        from cseval_fast.tasks.pixel.subsets import subset_scores

        return subset_scores(self, classes, are_others_void=False)

    def void_except(self, classes: "Classes") -> dict[str, float]:
        """Like `mean_over`, but every other class is void in the truth."""
        from cseval_fast.tasks.pixel.subsets import subset_scores

        return subset_scores(self, classes, are_others_void=True)

    @property
    def confusion_matrix(self) -> list[list[int]]:
        """Pixels by true label id (rows) and predicted label id (columns)."""
        return list(self._matrix_rows())

    def _matrix_rows(self) -> Iterator[list[int]]:
        size = self.labels.id_count
        cells_by_row: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        for gt, pred, pixels in sum_pairs(self.tables):
            cells_by_row[gt].append((pred, pixels))
        for cells in cells_by_row:
            row = [0] * size
            for pred, pixels in cells:
                row[pred] = pixels
            yield row

    @property
    def confusion(self) -> "ConfusionMatrix":
        """The confusion matrix of the evaluated classes, with names, `plot` and `to_pandas`."""
        from cseval_fast.tasks.pixel.confusion import ConfusionMatrix

        return ConfusionMatrix(self.tables, self.labels)

    @property
    def priors(self) -> dict[str, float]:
        """Each label's share of all pixels in the truth."""
        pixels = sum_values(self.tables, GT)
        total = sum(pixels.values())
        return {label.name: ratio(pixels.get(label.id, 0), total) for label in self.labels}

    @cached_property
    def per_frame(self) -> list[PixelFrameScores]:
        """The scores of each frame alone, in the order in which the frames were scored."""
        from cseval_fast.tasks.pixel.frame_scores import frame_scores

        return frame_scores(self.groupings["iou_class"], self.counts)

    @cached_property
    def iou_frame_avg(self) -> float:
        """Not the benchmark's number, but a recipe of some harnesses.

        The mean of the IoU of each class in each frame, taken as 1 where the class is neither true
        nor predicted, and with void pixels counted like any other.
        """
        from cseval_fast.tasks.pixel.frame_scores import frame_average

        return frame_average(self.groupings["iou_class"], self.tables)

    def to_dict(self, *, per_frame: bool = False) -> dict[str, Any]:
        """The reference's result, under its keys; `per_frame` adds `perImageScores`.

        A run that resized predictions or left frames out also has the key `deviations`.
        """
        result = self._json_form() | {"confMatrix": self.confusion_matrix}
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
        return result

    def _json_form(self) -> dict[str, Any]:
        classes = {each.name: self.per_class.get(each.name) for each in self.labels}
        categories = {name: self.per_category.get(name) for name in self.labels.categories}
        scores = [
            {name: getattr(each, score, nan) for name, each in table.items()}
            for table in (classes, categories)
            for score in ("iou", "iiou")
        ]
        ids = {label.name: label.id for label in self.labels}
        return self._with_deviations(
            reference_form(self._matrix_rows(), self.priors, ids, scores, self.means().values())
        )
