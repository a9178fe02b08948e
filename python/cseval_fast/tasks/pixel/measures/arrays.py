"""Counting the measures of a scorer's frames, which cannot be read a second time."""

from collections.abc import Mapping, Sequence

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.image import NUMBERS
from cseval_fast.images.overlaps import checked_overlap
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.measures import MeasureChoice
from cseval_fast.tasks.pixel.counting import CountedFrame
from cseval_fast.tasks.pixel.measures import class_places, measure_frame
from cseval_fast.tasks.pixel.measures.files import places_by_form
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.true_ids import label_truth
from cseval_fast.tasks.pixel.truth import PixelTruth, TruthImages
from cseval_fast.tasks.work import Work


def true_label_ids(
    truth: PixelTruth, options: PixelOptions, threads: int | None
) -> dict[str, dict[int, int]]:
    """Decode a held truth, and return the label id of each raw value by the form of its image."""
    work = Work()
    truth.read_all(work.problems, threads)

    def count(frame: FrameFiles) -> CountedFrame:
        images = truth.read(frame, work.problems)
        assert images
        runs, form = images.labels.runs, images.labels.form
        # Instances are counted only together with a prediction, so the truth stands in for one.
        table = checked_overlap(frame.frame, runs, images.instances and runs, images.instances)
        return CountedFrame(frame, "pred", table, runs.size, form, NUMBERS, False)

    return label_truth(map_in_threads(count, truth.frames, threads), truth, options, work).label_ids


class ArrayMeasurer:
    """`gt_ids` and `pred_ids` give each value's label id, and `gt_ids` does so by image form."""

    def __init__(
        self,
        choice: MeasureChoice,
        labels: LabelTable,
        gt_ids: Mapping[str, Mapping[int, int]],
        pred_ids: Mapping[int, int],
    ) -> None:
        self._choice, self._gt_ids, self._classes = choice, gt_ids, len(labels.evaluated)
        self._true, self._predicted = places_by_form(gt_ids, labels), class_places(pred_ids, labels)

    def measure(
        self, truths: Sequence[TruthImages], predictions: Sequence[LabelMap], threads: int
    ) -> list[dict[str, bytes]]:
        def measure(pair: tuple[TruthImages, LabelMap]) -> dict[str, bytes]:
            labels = pair[0].labels
            gt, pred = (labels.runs, self._true[labels.form]), (pair[1], self._predicted)
            return measure_frame(gt, pred, self._classes, self._choice)

        return map_in_threads(measure, list(zip(truths, predictions, strict=True)), threads)

    def check_truth(self, label_ids: Mapping[str, Mapping[int, int]]) -> None:
        """Refuse frames whose truth, taken by itself, was read otherwise than the whole truth."""
        if not all(own.items() <= self._gt_ids[form].items() for form, own in label_ids.items()):
            found = "shows another numbering in the scored frames than in all of them"
            raise refusal("the ground truth", f"{found}; state it with `gt_ids=`")
