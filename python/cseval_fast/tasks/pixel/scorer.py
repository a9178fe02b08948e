"""Scoring arrays as they come out of a model."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cseval_fast._core import OverlapTable, sum_pairs, sum_values
from cseval_fast.base.errors import InputError, Problem, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.findings import CAUTION, Finding, Findings
from cseval_fast.images.image import NUMBERS, RAW_MASK, Image, signed
from cseval_fast.images.overlaps import GT, INSTANCES, PRED, checked_overlap, relabel_column
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.labels.evident import FEW_CLASSES, PIXEL_SHARE, ValueReader
from cseval_fast.labels.instance_ids import check_instance_values, classes_with_numbers
from cseval_fast.labels.numberings import Ids, Numbering, Numberings, scorer_numberings
from cseval_fast.tasks.ground_truth import GroundTruth, HeldTruth, as_ground_truth
from cseval_fast.tasks.measures import checked_measures
from cseval_fast.tasks.pixel.array_checks import (
    instances_disagree,
    mark_shrunken_truth,
    unknown_values,
)
from cseval_fast.tasks.pixel.array_counting import (
    array_layout,
    count_batch,
    predicted_runs,
    true_runs,
)
from cseval_fast.tasks.pixel.counting import CountedFrame
from cseval_fast.tasks.pixel.image_values import joined_names
from cseval_fast.tasks.pixel.measures.arrays import ArrayMeasurer, true_label_ids
from cseval_fast.tasks.pixel.options import PIXEL_MEASURES, PixelOptions
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading, PixelResult
from cseval_fast.tasks.pixel.task import PixelTask
from cseval_fast.tasks.pixel.true_ids import label_truth
from cseval_fast.tasks.pixel.truth import TruthImages, why_no_instances
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, check_truth_ids, frame_names, table_in
from cseval_fast.tasks.truth import note_blank_truth
from cseval_fast.tasks.work import Work


class PixelArrayCounts(NamedTuple):
    """All that a scorer keeps of a frame."""

    table: OverlapTable
    """The overlaps of the raw values, before any numbering is applied."""
    size: tuple[int, int]
    has_instances: bool
    gt_form: str = NUMBERS
    measured: dict[str, bytes] | None = None
    """The counts of each further measure, if any was asked for."""


class PixelScorer(Scorer[PixelArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_pixel`.

    It pickles, and several threads may update it at once.

    Args:
        gt: a `GroundTruth`, or the path of one. `update` then takes only predictions and frames.
        gt_ids, pred_ids: what the arrays' values are: "label", "train", "train+1", "synthia16",
            "synthia13", or a list or dict with the class of each value. They have no default,
            but the files of `gt` show their own.
        ignore_index: marks void in the truth's arrays, and a miss in `pred`; None if no value does.
        labels: another dataset's classes, or a file of them.
        upsample: "bilinear" takes logits that are smaller than the truth, and scores the labels
            that torch's `interpolate` and `argmax` would give.
        align_corners: as in `interpolate`.
        channel_axis: where logits have their classes, if their shape does not tell.
        measures, boundary_ratio: as for `evaluate_pixel`. With measures, all of `gt` is decoded at
            once, to settle its numbering.
        threads: the most threads for one update; by default up to four.
    """

    def __init__(
        self,
        *,
        gt: GroundTruth | StrPath | None = None,
        gt_ids: Ids | None = None,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        upsample: str | None = None,
        align_corners: bool = False,
        channel_axis: int | None = None,
        measures: str | Iterable[str] | None = None,
        boundary_ratio: float | None = None,
        threads: int | None = None,
    ) -> None:
        check_truth_ids(gt, gt_ids)
        self._measures = checked_measures(measures, boundary_ratio, PIXEL_MEASURES)
        held = None
        if gt is not None:
            task = PixelTask()
            options = task.make_options(labels=labels or table_in(gt_ids, pred_ids), gt_ids=gt_ids)
            held = HeldTruth(as_ground_truth(gt), task, options)
            labels, gt_ids = held.truth().labels, "label"
        self.labels, (true, predicted) = scorer_numberings(
            labels, {"gt_ids": "label" if gt_ids is None else gt_ids, "pred_ids": pred_ids}
        )
        ignore_index = None if ignore_index is None else operator.index(ignore_index)
        voids = [] if ignore_index is None else [ignore_index]
        voids += held.truth().dataset.predicted_voids if held else ()
        void = dict.fromkeys(voids, self.labels.void_id)
        self._ids = [
            {value & RAW_MASK: label_id for value, label_id in ids.items()}
            for ids in (true.label_ids | void, void | predicted.label_ids)
        ]
        self._numberings, self._voids = (true.name, predicted.name), voids
        self._predicted = Numbering(predicted.name, void | predicted.label_ids)
        self._evaluated = {label.id for label in self.labels.evaluated}
        self._layout = array_layout(
            predicted.label_ids, self.labels, ignore_index, channel_axis, upsample, align_corners
        )
        super().__init__((self.labels, self._ids, self._measures), threads, held)
        self._measurer = None
        if self._measures.names:
            true_ids = {NUMBERS: self._ids[GT]}
            if held:
                true_ids = true_label_ids(held.truth(), self._held_options(), threads)
            self._measurer = ArrayMeasurer(self._measures, self.labels, true_ids, self._ids[PRED])

    def _held_options(self) -> PixelOptions:
        assert self._held
        options: PixelOptions = self._held.options.for_labels(self._held.truth().labels)
        return options._replace(pred_ids=self._predicted.name)

    def update(
        self, *, gt: Any = None, pred: Any, instances: Any = None, frame: Any = None
    ) -> None:
        """Add one frame or a batch. If it is refused, the scorer stays as it was.

        Args:
            gt: integers as (H, W) or (N, H, W), with or without a channel axis of length 1.
            pred: the same, or float logits with their classes first or last.
            instances: the values of instanceIds images, for iIoU.
            frame: a name, or one for each frame of a batch. A name counts once. If the scorer
                holds the truth, pass this in place of `gt` and `instances`; it may be any path
                that holds the frame's name.

        Raises:
            InputError: for a wrong shape or type, a value outside its numbering, NaN, a frame that
                the truth lacks, or a name that was counted before with other values.
        """
        self._check_truth_arguments(gt, instances)
        names: Sequence[str | None]
        if self._held:
            names, truths = self._true_frames(frame)
            counts = self._count_against(truths, pred, has_instances=True)
        elif self._measurer:
            runs = true_runs(gt, instances, self._layout, self._threads)
            truths = [TruthImages(Image(labels, NUMBERS), things) for labels, things in runs]
            names = frame_names(frame, len(truths))
            counts = self._count_against(truths, pred, instances is not None) if truths else []
        else:
            tables, size = count_batch(gt, pred, instances, self._layout, self._threads)
            names = frame_names(frame, len(tables))
            counts = [PixelArrayCounts(table, size, instances is not None) for table in tables]
        tables = [each.table for each in counts]
        if self._faults(tables, instances is not None):
            raise InputError(
                Problem(None, fault, name or (f"frame {index} of the batch" if names[1:] else None))
                for index, (name, table) in enumerate(zip(names, tables, strict=True))
                for fault in self._faults([table], instances is not None)
            )
        self.add_counts(list(zip(names, counts, strict=True)))

    def _count_against(
        self, truths: list[TruthImages], pred: Any, has_instances: bool
    ) -> list[PixelArrayCounts]:
        sizes = [each.labels.runs.size for each in truths]
        predictions = predicted_runs(pred, sizes, self._layout, self._threads)
        counts = [
            PixelArrayCounts(
                checked_overlap("pred", gt.runs, runs, instances), runs.size, has_instances, gt.form
            )
            for (gt, instances), runs in zip(truths, predictions, strict=True)
        ]
        if not self._measurer:
            return counts
        measured = self._measurer.measure(truths, predictions, self._threads)
        return [each._replace(measured=own) for each, own in zip(counts, measured, strict=True)]

    def _faults(self, tables: list[OverlapTable], has_instances: bool) -> list[str]:
        faults = []
        sides = {PRED: "pred"} if self._held else {GT: "gt", PRED: "pred"}
        for column, name in sides.items():
            found, known = sum_values(tables, column).keys(), self._ids[column].keys()
            if not found <= known:
                numbering, ignored = self._numberings[column], self._layout.ignore_index
                faults.append(unknown_values(name, found - known, numbering, ignored))
        if has_instances:
            values = {signed(raw): raw for raw in sum_values(tables, INSTANCES)}
            if self._layout.ignore_index is not None:  # The padding of a crop is void everywhere.
                values.pop(self._layout.ignore_index, None)
            try:
                numbered = classes_with_numbers(self.labels)
                check_instance_values(values, "instances", numbered=numbered, bare=None)
            except InputError as error:
                faults.append(str(error))
            if not faults and any(
                instances_disagree(t, self._ids[GT], self._evaluated) for t in tables
            ):
                remedy = (
                    "check that gt and pred are not swapped, "
                    "and that gt and instances are transformed alike"
                )
                faults.append(f"instances has other classes than gt, beyond edge pixels; {remedy}")
        return faults

    def add_counts(self, counts: list[tuple[str | None, PixelArrayCounts]]) -> None:
        self._frames.add(counts, _refuse_partial_instances)

    def __repr__(self) -> str:
        truth = f"gt={self._held.source!r}" if self._held else f"gt_ids={self._numberings[0]!r}"
        return f"PixelScorer({truth}, pred_ids={self._numberings[1]!r}, frames={len(self)})"

    def compute(self) -> PixelResult:
        """The scores so far; NaN before the first frame.

        Warns:
            InputWarning: if the numbering fails its check, or if the truth is all void.
        """
        entries = self._counts_in_order()
        raw = [counts.table for _, counts in entries]
        findings, paths = Findings(), [None] * len(entries)
        if self._held:
            tables, reading, paths = self._with_held_truth(entries, findings)
        else:
            tables = relabel_column(raw, GT, self._ids[GT])
            has_instances = any(counts.has_instances for _, counts in entries)
            why = why_no_instances(self.labels) if has_instances else "no instances were given"
            reading = PixelReading(*self._numberings, why)
        labelled = relabel_column(tables, PRED, self._ids[PRED])
        frames = [
            PixelFrameCounts(name, table, counts.size, None, path, counts.measured or {})
            for (name, counts), table, path in zip(entries, labelled, paths, strict=True)
        ]
        result = PixelResult(frames, self.labels, reading, self._measures)
        self._link_to_truth(result)
        result.findings.extend(findings)
        self._check(raw, tables, result)
        warn_of_findings(result)
        return result

    def _with_held_truth(
        self, entries: Sequence[tuple[Any, PixelArrayCounts]], findings: Findings
    ) -> tuple[list[OverlapTable], PixelReading, list[Any]]:
        """The tables with label ids for the truth, which is read just as it is for files."""
        assert self._held
        truth = self._held.truth()
        reading = PixelReading(
            *self._numberings, truth.no_instances, 0, self._left_out(), truth.dataset.name
        )
        frames = [
            CountedFrame(truth.frame_named(name), "pred", table, size, form, NUMBERS, False)
            for name, (table, size, _, form, _) in entries
        ]
        if not frames:
            return [], reading, []
        work = Work(findings=findings)
        labelled = label_truth(frames, truth, self._held_options(), work)
        work.problems.raise_if_any()
        if self._measurer:
            self._measurer.check_truth(labelled.label_ids)
        paths = [frame.truth.labels and frame.truth.labels.file.path for frame in frames]
        return labelled.tables, reading._replace(gt_ids=joined_names(labelled.numberings)), paths

    def _check(
        self, raw: list[OverlapTable], with_true_ids: list[OverlapTable], result: PixelResult
    ) -> None:
        findings, labels = result.findings, self.labels
        numberings = Numberings(labels, labels.void_id, voids=self._voids)
        pairs = [(true, signed(value), n) for true, value, n in sum_pairs(with_true_ids)]
        NumberingCheck(pairs, numberings).judge(self._predicted, None, findings, is_stated=True)
        if result.frames and not result.evaluated_pixels:
            note_blank_truth(findings)
        if self._held:
            return
        # If both sides are in train ids but are said to be in label ids, no class is displaced.
        reader = ValueReader(numberings, PIXEL_SHARE)
        for column, name in ((GT, "gt"), (PRED, "pred")):
            amounts = {signed(value): n for value, n in sum_values(raw, column).items()}
            is_label = self._numberings[column] == "label" and not findings
            if is_label and len(amounts) > FEW_CLASSES and reader.evident(amounts) is reader.train:
                findings.add(
                    Finding(CAUTION, f"{name} looks like train ids, but {name}_ids is 'label'")
                )
        if labels == CITYSCAPES and not result.reading.no_instances:
            mark_shrunken_truth((frame.size for frame in result.counts), findings)


def _refuse_partial_instances(earlier: PixelArrayCounts, new: PixelArrayCounts) -> None:
    if earlier.has_instances != new.has_instances:
        raise refusal(
            "instances", "must be given for all frames or for none, or iIoU would be wrong"
        )
