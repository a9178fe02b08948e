"""Scoring arrays as they come out of a model."""

import operator
from typing import Any

from cseval_fast._core import OverlapTable, relabel, sum_pairs, sum_values
from cseval_fast.base.errors import InputError, Problem, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.findings import CAUTION, Finding
from cseval_fast.images.image import RAW_MASK, signed
from cseval_fast.images.overlaps import GT, INSTANCES, PRED
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.labels.evident import FEW_CLASSES, PIXEL_SHARE, ValueReader
from cseval_fast.labels.instance_ids import check_instance_values, classes_with_numbers
from cseval_fast.labels.numberings import Ids, Numbering, Numberings, scorer_numberings, title_of
from cseval_fast.tasks.pixel.array_checks import instances_disagree, mark_shrunken_truth
from cseval_fast.tasks.pixel.array_counting import ArrayLayout, count_batch
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading, PixelResult
from cseval_fast.tasks.pixel.truth import why_no_instances
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, frame_names
from cseval_fast.tasks.truth import note_blank_truth

PixelArrayCounts = tuple[OverlapTable, tuple[int, int], bool]
"""A frame's table of raw values, its size, and whether it came with instances."""


class PixelScorer(Scorer[PixelArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_pixel`.

    It pickles, and several threads may update it at once.

    Args:
        gt_ids, pred_ids: what the arrays' values are: "label", "train", "train+1", "synthia16",
            "synthia13", or a list or dict with the class of each value. They have no default.
        ignore_index: marks void in `gt`, and a miss in `pred`; None if no value does.
        labels: another dataset's classes, or a file of them.
        channel_axis: where logits have their classes, if their shape does not tell.
        threads: the most threads for one large frame; by default up to four.
    """

    def __init__(
        self,
        *,
        gt_ids: Ids,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.labels, (true, predicted) = scorer_numberings(
            labels, {"gt_ids": gt_ids, "pred_ids": pred_ids}
        )
        ignore_index = None if ignore_index is None else operator.index(ignore_index)
        void = {} if ignore_index is None else {ignore_index: self.labels.void_id}
        predictable = predicted.label_ids
        self._ids = [
            {value & RAW_MASK: label_id for value, label_id in ids.items()}
            for ids in (true.label_ids | void, void | predictable)
        ]
        self._numberings = true.name, predicted.name
        self._predicted = Numbering(predicted.name, void | predictable)
        self._evaluated = {label.id for label in self.labels.evaluated}
        # Logits have a channel for each value from 0 up to the first gap, and maybe one for void.
        classes = next(value for value in range(len(predictable) + 1) if value not in predictable)
        channels = (classes, classes + 1) if ignore_index == classes else (classes,)
        self._layout = ArrayLayout(ignore_index, channels, channel_axis, len(self._evaluated))
        super().__init__((self.labels, self._ids), threads)

    def update(self, *, gt: Any, pred: Any, instances: Any = None, frame: Any = None) -> None:
        """Add one frame or a batch. If it is refused, the scorer stays as it was.

        Args:
            gt: integers as (H, W) or (N, H, W), with or without a channel axis of length 1.
            pred: the same, or float logits with their classes first or last.
            instances: the values of instanceIds images, for iIoU.
            frame: a name, or one for each frame of a batch. A name counts once.

        Raises:
            InputError: for a wrong shape or type, a value outside its numbering, NaN, or a name
                that was counted before with other values.
        """
        tables, size = count_batch(gt, pred, instances, self._layout, self._threads)
        names = frame_names(frame, len(tables))
        if self._faults(tables, instances is not None):
            raise InputError(
                Problem(None, fault, name or (f"frame {index} of the batch" if names[1:] else None))
                for index, (name, table) in enumerate(zip(names, tables, strict=True))
                for fault in self._faults([table], instances is not None)
            )
        counts = [(table, size, instances is not None) for table in tables]
        self.add_counts(list(zip(names, counts, strict=True)))

    def _faults(self, tables: list[OverlapTable], has_instances: bool) -> list[str]:
        faults = []
        for column, name in ((GT, "gt"), (PRED, "pred")):
            if unknown := sum_values(tables, column).keys() - self._ids[column].keys():
                shown = listing(sorted(map(signed, unknown)))
                title = title_of(self._numberings[column])
                expected = f"{title} (ignore_index is {self._layout.ignore_index})"
                faults.append(f"{name} holds values that are not {expected}: {shown}")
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
        return "PixelScorer(gt_ids={!r}, pred_ids={!r}, frames={})".format(
            *self._numberings, len(self)
        )

    def compute(self) -> PixelResult:
        """The scores so far; NaN before the first frame.

        Warns:
            InputWarning: if the numbering fails its check, or if the truth is all void.
        """
        entries = self.counts()
        raw = [table for _, (table, _, _) in entries]
        tables = relabel(raw, self._ids[GT], self._ids[PRED], {})
        counts = [
            PixelFrameCounts(name, table, size)
            for (name, (_, size, _)), table in zip(entries, tables, strict=True)
        ]
        has_instances = any(has_instances for _, (_, _, has_instances) in entries)
        no_instances = why_no_instances(self.labels) if has_instances else "no instances were given"
        result = PixelResult(counts, self.labels, PixelReading(*self._numberings, no_instances))
        self._check(raw, result)
        warn_of_findings(result)
        return result

    def _check(self, raw: list[OverlapTable], result: PixelResult) -> None:
        findings, labels = result.findings, self.labels
        voids = [] if self._layout.ignore_index is None else [self._layout.ignore_index]
        numberings = Numberings(labels, labels.void_id, voids=voids)
        pairs = [(self._ids[GT][gt], signed(value), n) for gt, value, n in sum_pairs(raw)]
        NumberingCheck(pairs, numberings).judge(self._predicted, None, findings, is_stated=True)
        # If both sides are in train ids but are said to be in label ids, no class is displaced.
        reader = ValueReader(numberings, PIXEL_SHARE)
        for column, name in ((GT, "gt"), (PRED, "pred")):
            amounts = {signed(value): n for value, n in sum_values(raw, column).items()}
            is_label = self._numberings[column] == "label" and not findings
            if is_label and len(amounts) > FEW_CLASSES and reader.evident(amounts) is reader.train:
                findings.add(
                    Finding(CAUTION, f"{name} looks like train ids, but {name}_ids is 'label'")
                )
        if result.frames and not result.evaluated_pixels:
            note_blank_truth(findings)
        if labels == CITYSCAPES and not result.reading.no_instances:
            mark_shrunken_truth((frame.size for frame in result.counts), findings)


def _refuse_partial_instances(earlier: PixelArrayCounts, new: PixelArrayCounts) -> None:
    if earlier[2] != new[2]:
        raise refusal(
            "instances", "must be given for all frames or for none, or iIoU would be wrong"
        )
