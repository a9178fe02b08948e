"""A batch of arrays to overlap tables of their values."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from cseval_fast._core import LabelMap, OverlapTable, overlap, overlap_arrays, sum_values
from cseval_fast.base.errors import InputError, refusal
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images import arrays
from cseval_fast.images.arrays import Array
from cseval_fast.images.image import RAW_MASK
from cseval_fast.images.logits import best_class_runs
from cseval_fast.images.overlaps import GT, PRED, relabel_column
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import check_choice


class ArrayLayout(NamedTuple):
    ignore_index: int | None
    channels: tuple[int, ...]
    """The numbers of classes that logits may have."""
    channel_axis: int | None
    evaluated_classes: int
    upsample: str | None = None
    align_corners: bool = False


def array_layout(
    label_ids: Collection[int],
    labels: LabelTable,
    ignore_index: int | None,
    channel_axis: int | None,
    upsample: str | None,
    align_corners: bool,
) -> ArrayLayout:
    """`label_ids` has the values of the predictions' numbering."""
    check_choice(upsample, ["bilinear"], "upsample")
    if align_corners and not upsample:
        raise ValueError('align_corners has no effect without upsample="bilinear"')
    # Logits have a channel for each value from 0 up to the first gap, and maybe one for void.
    classes = next(value for value in range(len(label_ids) + 1) if value not in label_ids)
    channels = (classes, classes + 1) if ignore_index == classes else (classes,)
    evaluated = len(labels.evaluated)
    return ArrayLayout(ignore_index, channels, channel_axis, evaluated, upsample, align_corners)


class _Frames(NamedTuple):
    array: Array
    float_format: int = 0
    void_byte: int | None = None
    """What stands for `ignore_index`, in values that were narrowed on a device."""
    is_small: bool = False
    """Whether `array` holds logits that must be upsampled. They may still be on a device."""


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
    things = None if instances is None else _instance_frames(instances, shape)

    def count(index: int) -> OverlapTable:
        true, predicted = truth.array[index], prediction.array[index]
        own_things = None if things is None else things[index]
        if not prediction.is_small:
            return overlap_arrays(true, predicted, own_things, prediction.float_format, threads)
        runs = best_class_runs(predicted, true.shape[::-1], layout.align_corners, threads)
        return overlap(LabelMap(true), runs, None if own_things is None else LabelMap(own_things))

    try:
        tables = list(map(count, range(shape[0])))
    except InputError:
        raise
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


def true_runs(
    gt: Any, instances: Any, layout: ArrayLayout, threads: int
) -> list[tuple[LabelMap, LabelMap | None]]:
    """A batch of the truth as runs of its labels, and of its instances if there are any."""
    ids = _with_ignore_index(_ids(arrays.adopt(gt), "gt", layout), layout)
    labels = map_in_threads(lambda each: arrays.runs_of(each, "gt"), list(ids), threads)
    if len(labels) > 1 and sum_values(map(overlap, labels), GT).keys() == {0, 1}:
        arrays.refuse_one_hot(ids, layout.evaluated_classes)
    if instances is None:
        return [(each, None) for each in labels]
    things = list(_instance_frames(instances, ids.shape))
    runs = map_in_threads(lambda each: arrays.runs_of(each, "instances"), things, threads)
    return list(zip(labels, runs, strict=True))


def predicted_runs(
    pred: Any, sizes: Sequence[tuple[int, int]], layout: ArrayLayout, threads: int
) -> list[LabelMap]:
    """A batch of ids or logits as runs of its values. `sizes` has each frame's width and height."""
    if len(set(sizes)) > 1:
        if len(pred) != len(sizes):
            raise refusal(
                "pred", f"must be a list of {len(sizes)} frames, since their sizes differ"
            )
        frames = zip(pred, sizes, strict=True)
        return [predicted_runs(each, [size], layout, threads)[0] for each, size in frames]
    data, shape = arrays.adopt(pred), (len(sizes), *sizes[0][::-1])
    if arrays.holds_floats(data):
        planes = _class_planes(data, shape, layout)
        return [best_class_runs(each, sizes[0], layout.align_corners, threads) for each in planes]
    ids = _with_ignore_index(_prediction(data, shape, layout), layout)
    return map_in_threads(lambda each: arrays.runs_of(each, "pred"), list(ids), threads)


def _with_ignore_index(frames: _Frames, layout: ArrayLayout) -> Array:
    ids, _, void_byte, _ = frames
    if void_byte is not None and layout.ignore_index not in (None, void_byte):
        ids = np.where(ids == void_byte, np.array(layout.ignore_index), ids)
    return ids


def _instance_frames(instances: Any, shape: tuple[int, ...]) -> Array:
    things = arrays.integer_frames(arrays.adopt(instances), "instances")
    _check_shape(things, shape, "instances")
    arrays.check_instance_width(things, "instances")
    return things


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
        ids = _ids(data, "pred", layout)
        _check_shape(ids.array, shape, "pred")
        return ids
    planes = _class_planes(data, shape, layout)
    if tuple(planes.shape[2:]) != shape[1:]:
        return _Frames(planes, is_small=True)
    if arrays.is_on_device(planes):
        from cseval_fast.images.devices import best_classes

        classes, has_nan = best_classes(planes)
        return _ids(classes, "pred", layout, has_nan)
    return _Frames(*arrays.host_values(planes, "pred"))


def _class_planes(logits: Any, shape: tuple[int, ...], layout: ArrayLayout) -> Any:
    planes = arrays.as_class_planes(logits, shape, layout.channel_axis, layout.channels)
    if planes.shape[1] not in layout.channels:
        counts = f"has logits for {planes.shape[1]} classes, but pred_ids has {layout.channels[0]}"
        remedy = "pass pred_ids with a class for each channel, as 'train' has for 19"
        raise refusal("pred", f"{counts}; {remedy}")
    if (size := tuple(planes.shape[2:])) != shape[1:]:
        sizes = "holds logits of {1}x{0}, but the frame is {3}x{2}".format(*size, *shape[1:])
        if not arrays.has_same_aspect(size, shape[1:]):
            remedy = "cut off any padding and score whole frames, or resize the logits yourself"
            raise refusal("pred", f"{sizes}, which has another aspect ratio; {remedy}")
        if not layout.upsample:
            raise refusal("pred", f'{sizes}; pass `upsample="bilinear"` to enlarge them')
    return planes
