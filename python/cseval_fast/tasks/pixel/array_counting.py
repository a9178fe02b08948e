"""A batch of arrays to overlap tables of their values."""

from typing import Any, NamedTuple

import numpy as np

from cseval_fast._core import OverlapTable, overlap_arrays, sum_values
from cseval_fast.base.errors import refusal
from cseval_fast.images import arrays
from cseval_fast.images.arrays import Array
from cseval_fast.images.image import RAW_MASK
from cseval_fast.images.overlaps import GT, PRED, relabel_column


class ArrayLayout(NamedTuple):
    ignore_index: int | None
    channels: tuple[int, ...]
    """The numbers of classes that logits may have."""
    channel_axis: int | None
    evaluated_classes: int


class _Frames(NamedTuple):
    array: Array
    float_format: int = 0
    void_byte: int | None = None
    """What stands for `ignore_index`, in values that were narrowed on a device."""


def count_batch(
    gt: Any, pred: Any, instances: Any, layout: ArrayLayout, threads: int
) -> tuple[list[OverlapTable], tuple[int, int]]:
    """One table for each frame, and the frames' width and height."""
    # A small crop is counted in less time than the checks below take, so the kernel is tried first.
    # If it refuses the arrays, those checks find the words for it.
    if type(gt) is type(pred) is np.ndarray and gt.ndim == 2 and instances is None:
        try:
            return [overlap_arrays(gt, pred, None, 0, threads)], gt.shape[::-1]
        except (TypeError, ValueError):
            pass
    truth = _ids(arrays.adopt(gt), "gt", layout)
    shape = truth.array.shape
    prediction = _prediction(arrays.adopt(pred), shape, layout)
    if not prediction.float_format:  # The shape of logits has been checked.
        _check_shape(prediction.array, shape, "pred")
    things = None
    if instances is not None:
        things = arrays.integer_frames(arrays.adopt(instances), "instances")
        _check_shape(things, shape, "instances")
        arrays.check_instance_width(things, "instances")
    try:
        tables = [
            overlap_arrays(
                truth.array[index],
                prediction.array[index],
                None if things is None else things[index],
                prediction.float_format,
                threads,
            )
            for index in range(shape[0])
        ]
    except ValueError as error:
        raise refusal(None, str(error)) from None
    if len(tables) > 1 and sum_values(tables, GT).keys() == {0, 1}:
        arrays.refuse_one_hot(truth.array, layout.evaluated_classes)
    for column, frames in ((GT, truth), (PRED, prediction)):
        if frames.void_byte is not None and layout.ignore_index is not None:
            tables = relabel_column(
                tables, column, {frames.void_byte: layout.ignore_index & RAW_MASK}
            )
    return tables, (shape[2], shape[1])


def _check_shape(frames: Array, true_shape: tuple[int, ...], name: str) -> None:
    if frames.shape != true_shape:
        sizes = f"is {frames.shape}, but gt is {true_shape}, as frames, height and width"
        raise refusal(name, f"{sizes}; bring it to the size of the truth")


def _ids(data: Any, name: str, layout: ArrayLayout, has_nan: Any = None) -> _Frames:
    if arrays.is_on_device(data) and not data.is_floating_point():
        from cseval_fast.images.devices import VOID_BYTE, narrowed

        if (small := narrowed(data, layout.ignore_index, has_nan)) is not None:
            return _Frames(arrays.integer_frames(small, name), void_byte=VOID_BYTE)
    return _Frames(arrays.integer_frames(data, name))


def _prediction(data: Any, shape: tuple[int, ...], layout: ArrayLayout) -> _Frames:
    if not arrays.holds_floats(data):
        return _ids(data, "pred", layout)
    planes = arrays.as_class_planes(data, shape, layout.channel_axis)
    if planes.shape[1] not in layout.channels:
        counts = f"has logits for {planes.shape[1]} classes, but pred_ids has {layout.channels[0]}"
        remedy = "pass pred_ids with a class for each channel, as 'train' has for 19"
        raise refusal("pred", f"{counts}; {remedy}")
    if arrays.is_on_device(planes):
        from cseval_fast.images.devices import best_classes

        classes, has_nan = best_classes(planes)
        return _ids(classes, "pred", layout, has_nan)
    return _Frames(*arrays.host_values(planes, "pred"))
