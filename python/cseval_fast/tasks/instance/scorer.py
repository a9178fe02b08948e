"""Scoring masks as they come out of a model."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.files import StrPath
from cseval_fast.base.findings import CAUTION, Finding
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.labels import LabelTable
from cseval_fast.labels.checking import NumberingCheck, in_values
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.ground_truth import GroundTruth, HeldTruth, as_ground_truth
from cseval_fast.tasks.instance.array_masks import (
    host_masks,
    labels_and_scores,
    mask_image,
    mask_threads,
    stated_classes,
    truth_of_array,
)
from cseval_fast.tasks.instance.classes import mask_numberings
from cseval_fast.tasks.instance.counting import (
    CountedMask,
    InstanceFrameCounts,
    frame_counts,
    is_blank,
    mask_counts,
    pixels_under,
    true_bands,
    with_band,
)
from cseval_fast.tasks.instance.options import INSTANCE_MEASURES
from cseval_fast.tasks.instance.result import InstanceReading, InstanceResult
from cseval_fast.tasks.instance.task import InstanceTask
from cseval_fast.tasks.instance.truth import truth_numbering
from cseval_fast.tasks.measures import checked_measures
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, frame_names, table_in
from cseval_fast.tasks.truth import note_blank_truth

InstanceArrayCounts = tuple[InstanceFrameCounts, int]
"""A frame's counts, and how many of its masks were of classes without instances."""


class InstanceScorer(Scorer[InstanceArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_instance`.

    It pickles, and several threads may update it at once.

    Args:
        gt: a `GroundTruth`, or the path of one. `update` then takes `frame` in place of `gt`.
        pred_ids: what the masks' labels are: as for `PixelScorer`; or "from0" or "from1" for the
            classes with instances, numbered from there.
        labels: another dataset's classes, or a file of them.
        measures, boundary_ratio: as for `evaluate_instance`.
        threads: the most threads for the masks of one frame; by default up to four.
    """

    def __init__(
        self,
        *,
        gt: GroundTruth | StrPath | None = None,
        pred_ids: Ids,
        labels: LabelTable | StrPath | None = None,
        measures: str | Iterable[str] | None = None,
        boundary_ratio: float | None = None,
        threads: int | None = None,
    ) -> None:
        self._measures = checked_measures(measures, boundary_ratio, INSTANCE_MEASURES)
        held = None
        if gt is not None:
            task = InstanceTask()
            options = task.make_options(labels=labels or table_in(pred_ids))
            held = HeldTruth(as_ground_truth(gt), task, options)
            labels = held.truth().labels
        self.labels, self._numbering = stated_classes(labels, pred_ids)
        self._ids = self._numbering.label_ids
        super().__init__((self.labels, self._ids, self._measures), threads, held)

    def update(
        self, *, gt: Any = None, masks: Any, labels: Any, scores: Any, frame: Any = None
    ) -> None:
        """Add one frame. If it is refused, the scorer stays as it was.

        Args:
            gt: the values of an instanceIds image, as (H, W). 255 is void.
            masks: booleans or integers as (N, H, W) or (N, 1, H, W); or a sequence of masks, each
                (H, W) or in COCO's run-length form.
            labels, scores: one for each mask.
            frame: a name. A name counts once. If the scorer holds the truth, it may be any path
                that holds the frame's name.

        Raises:
            InputError: for a wrong shape or type, a label outside its numbering, NaN, or a name
                that was counted before with other values.
        """
        self._check_truth_arguments(gt)
        (name,) = frame_names(frame, 1)
        masks, problems = host_masks(masks), Problems()
        if self._held:
            (name,), (truth,) = self._true_frames(name)
        else:
            truth = problems.attempt(name, truth_of_array, gt, self.labels, "gt")
        checked = problems.attempt(
            name, labels_and_scores, labels, scores, len(masks), self._numbering
        )
        problems.raise_if_any()
        assert truth and checked is not None
        classes = {label.id for label in self.labels.instance_classes}
        wanted = [index for index, (label, _) in enumerate(checked) if label in classes]

        bands = true_bands(truth, self._measures)

        def count(index: int) -> CountedMask | None:
            where = f"masks[{index}]"
            image = mask_image(masks[index], where)
            if not (covered := pixels_under(truth, image, where)):
                return None
            counts = mask_counts(truth, covered, *checked[index])
            return covered, with_band(counts, image, where, bands)

        threads = mask_threads(masks, self._threads)
        found = map_in_threads(lambda i: problems.attempt(name, count, i), wanted, threads)
        problems.raise_if_any()
        counts = frame_counts(name, truth, filter(None, found), bands)
        counts.masks.sort()
        self.add_counts([(name, (counts, len(checked) - len(wanted)))])

    def __repr__(self) -> str:
        return f"InstanceScorer(pred_ids={self._numbering.name!r}, frames={len(self)})"

    def compute(self) -> InstanceResult:
        """The scores so far; NaN before the first frame."""
        entries = [entry for _, entry in self._counts_in_order()]
        counts, skipped = [each for each, _ in entries], sum(number for _, number in entries)
        gt_ids = truth_numbering(self._held.truth().frames) if self._held else "label"
        reading = InstanceReading(
            gt_ids, self._numbering.name, skipped=skipped, left_out=self._left_out()
        )
        result = InstanceResult(counts, self.labels, reading, self._measures)
        self._link_to_truth(result)
        guesses = (pair for frame in counts for pair in frame.guesses)
        pairs = in_values(Counter(guesses), self._numbering)
        check = NumberingCheck(pairs, mask_numberings(self.labels), counts_objects=True)
        check.judge(self._numbering, None, result.findings, is_stated=True)
        if skipped > sum(len(frame.masks) for frame in counts):
            question = f"is pred_ids really {self._numbering.name!r}?"
            text = f"most masks are of classes without instances; {question}"
            result.findings.add(Finding(CAUTION, text))
        if counts and is_blank(counts, self.labels):
            note_blank_truth(result.findings)
        warn_of_findings(result)
        return result
