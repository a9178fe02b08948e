"""Scoring arrays as they come out of a model."""

import operator
import warnings
from typing import Any

from cseval_fast._core import OverlapTable, relabel, sum_values
from cseval_fast.base.errors import InputError, InputWarning, Problem, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.images.image import RAW_MASK, signed
from cseval_fast.images.overlaps import GT, INSTANCES, PRED
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.codings import Coding, stated_ids
from cseval_fast.labels.instance_ids import check_instance_values, classes_with_numbers
from cseval_fast.labels.schemes import Schemes
from cseval_fast.tasks.pixel.array_counting import ArrayLayout, count_batch
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading, PixelResult
from cseval_fast.tasks.pixel.truth import why_no_instances
from cseval_fast.tasks.scorer import Scorer, frame_names

PixelArrayCounts = tuple[OverlapTable, tuple[int, int], bool]
"""A frame's table of raw values, its size, and whether it came with instances."""


class PixelScorer(Scorer[PixelArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_pixel`.

    It pickles, and several threads may update it at once.

    Args:
        gt_ids, pred_ids: what the arrays' values are: "label", "train", or a table (a sequence or
            mapping) with the label id or name for each value. An array gives no safe default.
        ignore_index: marks void in `gt`, and a miss in `pred`; None if no value does.
        labels: another dataset's classes, or a file of them.
        channel_axis: where logits have their classes, if their shape does not tell.
        threads: the most threads for one large frame; by default up to four.
    """

    def __init__(
        self,
        *,
        gt_ids: Coding,
        pred_ids: Coding,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.labels, (true, predicted) = stated_ids(
            labels, {"gt_ids": gt_ids, "pred_ids": pred_ids}
        )
        ignore_index = None if ignore_index is None else operator.index(ignore_index)
        void = {} if ignore_index is None else {ignore_index: self.labels.void_id}
        predictable = predicted.label_ids
        self._ids = [
            {value & RAW_MASK: label_id for value, label_id in ids.items()}
            for ids in (true.label_ids | void, void | predictable)
        ]
        self._schemes = [true.name, predicted.name]
        classes = next(value for value in range(len(predictable) + 1) if value not in predictable)
        channels = (classes, classes + 1) if ignore_index == classes else (classes,)
        self._layout = ArrayLayout(ignore_index, channels, channel_axis)
        super().__init__((self.labels, self._ids), threads)

    def update(self, *, gt: Any, pred: Any, instances: Any = None, frame: Any = None) -> None:
        """Add one frame or a batch. If it is refused, the scorer stays as it was.

        Args:
            gt: integers as (H, W) or (N, H, W), with or without a channel axis of length 1.
            pred: the same, or float logits with their classes first or last.
            instances: the values of instanceIds images, for iIoU.
            frame: a name, or one for each frame of a batch. A name counts once.

        Raises:
            InputError: for a wrong shape or type, a value outside its scheme, NaN, or a name that
                was counted before with other values.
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
                scheme = (
                    f"{self._schemes[column]} ids (ignore_index is {self._layout.ignore_index})"
                )
                faults.append(f"{name} holds values that are not {scheme}: {shown}")
        if has_instances:
            values = {signed(raw): raw for raw in sum_values(tables, INSTANCES)}
            if self._layout.ignore_index is not None:  # The padding of a crop is void everywhere.
                values.pop(self._layout.ignore_index, None)
            try:
                numbered = classes_with_numbers(self.labels)
                check_instance_values(values, "instances", numbered=numbered, bare=None)
            except InputError as error:
                faults.append(str(error))
        return faults

    def add_counts(self, counts: list[tuple[str | None, PixelArrayCounts]]) -> None:
        self._frames.add(counts, _refuse_partial_instances)

    def __repr__(self) -> str:
        return "PixelScorer(gt_ids={!r}, pred_ids={!r}, frames={})".format(
            *self._schemes, len(self)
        )

    def compute(self) -> PixelResult:
        """The scores so far; NaN before the first frame."""
        entries = self.counts()
        raw = [table for _, (table, _, _) in entries]
        tables = relabel(raw, self._ids[GT], self._ids[PRED], {})
        self._warn_of_train_ids(raw, tables)
        counts = [
            PixelFrameCounts(name, table, size)
            for (name, (_, size, _)), table in zip(entries, tables, strict=True)
        ]
        has_instances = any(has_instances for _, (_, _, has_instances) in entries)
        no_instances = why_no_instances(self.labels) if has_instances else "no instances were given"
        return PixelResult(
            counts, self.labels, PixelReading(self._schemes[GT], self._schemes[PRED], no_instances)
        )

    def _warn_of_train_ids(self, raw: list[OverlapTable], tables: list[OverlapTable]) -> None:
        schemes = Schemes(self.labels)
        for column, name in ((GT, "gt"), (PRED, "pred")):
            truth = sum_values(tables, GT) if column == PRED else None
            is_label = self._schemes[column] == "label" and schemes.differ
            if is_label and schemes.looks_like_train_ids(sum_values(raw, column), truth):
                message = f"{name} looks like train ids, but {name}_ids is 'label'"
                warnings.warn(message, InputWarning, stacklevel=3)


def _refuse_partial_instances(earlier: PixelArrayCounts, new: PixelArrayCounts) -> None:
    if earlier[2] != new[2]:
        raise refusal(
            "instances", "must be given for all frames or for none, or iIoU would be wrong"
        )
