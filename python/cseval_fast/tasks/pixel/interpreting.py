"""From tables of raw values to a result: the numberings are settled, and every value is checked."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cseval_fast._core import OverlapTable, sum_values
from cseval_fast.base.errors import InputError, Problem, Problems
from cseval_fast.images.image import PALETTE
from cseval_fast.images.overlaps import GT, INSTANCES, PRED, relabel_column
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.instance_ids import check_instance_values, classes_with_numbers, renumbering
from cseval_fast.labels.interpreting import CountedImage, ImageSet, interpret
from cseval_fast.labels.schemes import Schemes
from cseval_fast.labels.table import DEEP_IGNORE_VALUE
from cseval_fast.tasks.pixel.counting import CountedFrame
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading

_GTA5_LICENSE_PLATE = 34


def _void_in_truth(samples: Sequence[CountedImage], labels: LabelTable) -> set[int]:
    """The values that mark void although the table does not list them."""
    if labels == CITYSCAPES:
        is_gta5 = all(str(sample.frame).isdigit() for sample in samples)
        return {_GTA5_LICENSE_PLATE} if is_gta5 else set()
    markers = {IGNORE_VALUE, DEEP_IGNORE_VALUE} - labels.by_id.keys()
    present = {
        raw >> 24 if sample.form == PALETTE else raw
        for sample in samples
        for raw in sum_values([sample.table], GT)
    }
    # ADE20K's void is 0. Beside another mark of void, 0 is a class of truth that counts from it.
    return markers | {0} if markers.isdisjoint(present) else markers


class LabelledTruth(NamedTuple):
    tables: list[OverlapTable]
    """With label ids in the truth's column, and Cityscapes' form of instance values."""
    gt_ids: str | None
    """None if the truth cannot be read. Its values are then still raw."""

    def is_blank(self, labels: LabelTable) -> bool:
        present = sum_values(self.tables, GT)
        return bool(self.gt_ids) and not any(label.id in present for label in labels.evaluated)


def label_truth(
    frames: Sequence[CountedFrame],
    options: PixelOptions,
    problems: Problems,
    assumed: str | None = None,
) -> LabelledTruth:
    """`assumed` is the numbering to take where the values do not show one."""
    labels = options.labels
    tables = _with_instance_ids(frames, labels, problems)
    files = [frame.truth.labels for frame in frames if frame.truth.labels]
    images = [
        CountedImage(frame.truth.frame, file.file.path, frame.gt_form, table)
        for frame, file, table in zip(frames, files, tables, strict=True)
    ]
    named = {file.ids for file in files}
    schemes = Schemes(labels, _void_in_truth(images, labels))
    asked = named.pop() if len(named) == 1 else None
    if not schemes.differ and asked == "train":
        asked = "label"
    truth = interpret(
        images, ImageSet(GT, schemes, "gt_ids", options.gt_ids or asked, assumed), problems
    )
    if truth is None:
        return LabelledTruth(tables, None)
    # If predictions count the classes from 0, the truth may too, unless it has the last id.
    if 0 in schemes.void_values and options.pred_ids == "train" and not options.gt_ids:
        has_zero = any(0 in ids for ids in truth.label_ids.values())
        if (
            has_zero
            and not schemes.differ
            and max(labels.by_id) not in sum_values(truth.tables, GT)
        ):
            message = "and the other truth may use 0 for void or for the first class"
            remedy = 'say which with `gt_ids="label"` or `gt_ids="train"`'
            problems.append(Problem(images[0].path, f"{message}; {remedy}"))
    return LabelledTruth(truth.tables, truth.scheme)


def _with_instance_ids(
    frames: Sequence[CountedFrame], labels: LabelTable, problems: Problems
) -> list[OverlapTable]:
    tables = [frame.table for frame in frames]
    files = [frame.truth.instances for frame in frames if frame.truth.instances]
    if not files:
        return tables
    values = renumbering(sum_values(tables, INSTANCES), files[0].ids, labels)
    check = partial(check_instance_values, numbered=classes_with_numbers(labels), bare=None)
    try:
        check(values, "")
    except InputError:  # Only now is it worth the time to find out which frames are at fault.
        for frame, file in zip(frames, files, strict=True):
            own = {raw: values[raw] for raw in sum_values([frame.table], INSTANCES)}
            problems.attempt(frame.truth.frame, check, own, file.file.path)
    return relabel_column(tables, INSTANCES, values)


def label_predictions(
    frames: Sequence[CountedFrame],
    truth: LabelledTruth,
    options: PixelOptions,
    problems: Problems,
    assumed: str | None = None,
) -> tuple[list[PixelFrameCounts], PixelReading]:
    """Raises InputError with `problems` and its own, if there are any."""
    images = [
        CountedImage(frame.truth.frame, frame.pred_path, frame.pred_form, table)
        for frame, table in zip(frames, truth.tables, strict=True)
    ]
    schemes = Schemes(options.labels, {IGNORE_VALUE})
    known = ImageSet(PRED, schemes, "pred_ids", options.pred_ids, assumed, truth.gt_ids is not None)
    pred = interpret(images, known, problems)
    problems.raise_if_any()
    assert pred and truth.gt_ids
    counts = [
        PixelFrameCounts(
            each.truth.frame,
            table,
            each.size,
            each.pred_path,
            each.truth.labels and each.truth.labels.file.path,
        )
        for each, table in zip(frames, pred.tables, strict=True)
    ]
    resized = sum(frame.is_resized for frame in frames)
    return counts, PixelReading(truth.gt_ids, pred.scheme, resized=resized)
