"""Scoring arrays as they come out of a model."""

import operator
import warnings
from typing import Any

from cseval_fast._core import OverlapTable, relabel, sum_values
from cseval_fast.errors import InputError, Problem, listing, refusal
from cseval_fast.inputs.files import StrPath
from cseval_fast.inputs.image import RAW_MASK, signed
from cseval_fast.inputs.instance_ids import impossible_instances
from cseval_fast.inputs.interpreting import GT, INSTANCES, PRED
from cseval_fast.inputs.sources import label_table
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.codings import Coding, label_ids_of
from cseval_fast.labels.schemes import Schemes
from cseval_fast.pixel.array_counting import Layout, count_batch
from cseval_fast.pixel.evaluation import why_no_instances
from cseval_fast.pixel.result import FrameCounts, PixelResult
from cseval_fast.results import Reading
from cseval_fast.scoring import Scorer, frame_names

Counts = tuple[OverlapTable, tuple[int, int], bool]
"""A frame's table of raw values, its size, and whether it came with instances."""


class PixelScorer(Scorer[Counts]):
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
        tables = {each for each in (gt_ids, pred_ids) if isinstance(each, LabelTable)}
        tables |= {label_table(labels)} if labels is not None else set()
        if len(tables) > 1:
            raise ValueError("gt_ids, pred_ids and labels name different label tables")
        self.labels = tables.pop() if tables else CITYSCAPES
        ignore_index = None if ignore_index is None else operator.index(ignore_index)
        void = {} if ignore_index is None else {ignore_index: self.labels.void_id}
        predictable = label_ids_of(pred_ids, self.labels, "pred_ids")
        self._ids = [
            {value & RAW_MASK: label_id for value, label_id in ids.items()}
            for ids in (label_ids_of(gt_ids, self.labels, "gt_ids") | void, void | predictable)
        ]
        self._schemes = [
            each if isinstance(each, str) else "label" if isinstance(each, LabelTable) else "custom"
            for each in (gt_ids, pred_ids)
        ]
        classes = next(value for value in range(len(predictable) + 1) if value not in predictable)
        channels = (classes, classes + 1) if ignore_index == classes else (classes,)
        self._layout = Layout(ignore_index, channels, channel_axis)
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
            # The padding of a crop is void in every array.
            values = set(
                map(signed, impossible_instances(sum_values(tables, INSTANCES), self.labels))
            )
            if impossible := listing(sorted(values - {self._layout.ignore_index})):
                faults.append(f"instances holds values that are not id × 1000 + n: {impossible}")
        return faults

    def add_counts(self, counts: list[tuple[str | None, Counts]]) -> None:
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
            FrameCounts(name, table, size)
            for (name, (_, size, _)), table in zip(entries, tables, strict=True)
        ]
        has_instances = any(has_instances for _, (_, _, has_instances) in entries)
        no_instances = why_no_instances(self.labels) if has_instances else "no instances were given"
        return PixelResult(
            counts, self.labels, Reading(self._schemes[GT], self._schemes[PRED], no_instances)
        )

    def _warn_of_train_ids(self, raw: list[OverlapTable], tables: list[OverlapTable]) -> None:
        schemes = Schemes(self.labels)
        for column, name in ((GT, "gt"), (PRED, "pred")):
            truth = sum_values(tables, GT) if column == PRED else None
            is_label = self._schemes[column] == "label" and schemes.differ
            if is_label and schemes.looks_like_train_ids(sum_values(raw, column), truth):
                message = f"{name} looks like train ids, but {name}_ids is 'label'"
                warnings.warn(message, RuntimeWarning, stacklevel=3)


def _refuse_partial_instances(earlier: Counts, new: Counts) -> None:
    if earlier[2] != new[2]:
        raise refusal(
            "instances", "must be given for all frames or for none, or iIoU would be wrong"
        )
