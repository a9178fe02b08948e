"""Arrays of any library as NumPy views, in one layout. Nothing is copied that need not be."""

import operator
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal

Array = NDArray[Any]

# The kernel knows a float format by the bits of its infinity, which also tell it what is NaN.
_FLOAT_FORMAT_BY_CODE = {"e": 0x7C00, "f": 0x7F80 << 16, "d": 0x7FF << 52}  # 16, 32 and 64 bits
_BFLOAT16_FORMAT = 0x7F80

_DLPACK_CPU = 1
_SEVERAL_SHAPES = "a list holds arrays of several shapes; pass each alone"


class Values(NamedTuple):
    array: Array
    float_format: int = 0
    """Zero for integers."""


def is_tensor(data: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(data, torch.Tensor)


def is_on_device(data: Any) -> bool:
    return not isinstance(data, np.ndarray) and not data.is_cpu


def holds_floats(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        kind: np.dtype[Any] = data.dtype
        return kind.kind == "f" or (kind.kind == "V" and kind.name == "bfloat16")
    return bool(data.is_floating_point())


def adopt(data: Any) -> Any:
    """`data` as a NumPy array, or as a torch tensor if it is one or only torch can take it.

    The other functions here take what this returns.
    """
    if isinstance(data, np.ndarray) or is_tensor(data):
        return data
    if isinstance(data, list | tuple) and any(map(is_tensor, data)):
        return _stacked(data)
    if hasattr(data, "__dlpack__") and str(getattr(data, "dtype", "")) != "bfloat16":
        try:
            return np.from_dlpack(data)
        except (BufferError, RuntimeError):  # It is on a GPU, holds bfloat16, or is read-only.
            if data.__dlpack_device__()[0] != _DLPACK_CPU or not hasattr(data, "__array__"):
                import torch

                return torch.from_dlpack(data)
    try:
        return np.asarray(data)
    except ValueError:
        raise refusal(None, _SEVERAL_SHAPES) from None


def _stacked(parts: Sequence[Any]) -> Any:
    """A list that holds tensors as one tensor, on the device of the first."""
    torch = sys.modules["torch"]
    if len({tuple(np.shape(each)) for each in parts}) > 1:
        raise refusal(None, _SEVERAL_SHAPES)
    device = next(filter(is_tensor, parts)).device
    tensors = [torch.as_tensor(each).detach().to(device) for each in parts]
    if len({each.dtype for each in tensors}) > 1 and not any(map(holds_floats, tensors)):
        tensors = [each.long() for each in tensors]  # torch cannot mix uint16 with other types.
    return torch.stack(tensors)


def host_values(data: Any, name: str) -> Values:
    """`data` in the host's memory and byte order. NumPy has no bfloat16, so that comes as bits."""
    if not isinstance(data, np.ndarray):
        torch = sys.modules["torch"]
        if data.dtype == torch.bfloat16:
            return Values(data.detach().view(torch.int16).numpy(force=True), _BFLOAT16_FORMAT)
        data = data.numpy(force=True)
    elif hasattr(data, "mask"):
        raise refusal(name, "is a masked array; fill the masked pixels with ignore_index")
    kind = data.dtype
    if not kind.isnative:
        data = data.astype(kind.newbyteorder())
    if kind.kind in "iub":
        return Values(data)
    if kind.char in _FLOAT_FORMAT_BY_CODE:
        return Values(data, _FLOAT_FORMAT_BY_CODE[kind.char])
    if kind.name == "bfloat16":
        return Values(data.view(np.int16), _BFLOAT16_FORMAT)
    raise refusal(name, f"has the type {kind}; ids are integers, and logits are floats")


def as_frames(array: Any, name: str) -> Any:
    """Label images as frames × height × width, without a channel axis."""
    shape = tuple(array.shape)
    if len(shape) == 2:
        return array[None]
    if len(shape) == 3:
        # Each row of an image with a few channels would otherwise count as a frame.
        if shape[2] in (2, 3, 4) and min(shape[:2]) > 4:
            kind = "a class and an instance for each pixel" if shape[2] == 2 else "a colour image"
            remedy = "pack them as class × 1000 + n" if shape[2] == 2 else "pass one channel"
            raise refusal(name, f"has the shape {shape}, like {kind}; {remedy}")
        return array[None, :, :, 0] if shape[2] == 1 else array
    if len(shape) == 4 and 1 in (shape[1], shape[3]):
        return array[:, 0] if shape[1] == 1 else array[..., 0]
    forms = "(H, W) or (N, H, W), with or without a channel axis of length 1"
    raise refusal(name, f"has the shape {shape}, but label images are {forms}")


def integer_frames(data: Any, name: str) -> Array:
    array, float_format = host_values(data, name)
    if float_format:
        raise refusal(name, "holds floats; ids must be integers")
    frames: Array = as_frames(array, name)
    return frames


def runs_of(frame: Array, name: str) -> LabelMap:
    try:
        return LabelMap(frame)
    except ValueError as error:
        raise refusal(name, str(error)) from None


def refuse_one_hot(frames: Array, classes: int) -> None:
    """One one-hot frame has the shape of a batch of frames that hold only 0 and 1.

    `classes` is how many are evaluated. There may be more channels, for void or other labels.
    """
    if len(frames) < 2 or frames[0].max(initial=0) > 1 or frames.max(initial=0) > 1:
        return
    for axis in (0, 2):
        channels = frames.shape[axis]
        # A real batch of a two-class task holds only 0 and 1 too, so less is suspect there.
        if channels < max(classes, 2) or (classes <= 2 and channels > 2):
            continue
        ones = np.count_nonzero(frames, axis=axis)
        least_share = 1 if channels == 2 else 1 / 2  # Void pixels may have no 1.
        if ones.max(initial=0) == 1 and ones.mean() >= least_share:
            shape = f"has the shape {frames.shape}, with a single 1 along the axis {axis}"
            remedy = "pass the class of each pixel, as argmax gives it"
            raise refusal("gt", f"{shape}, like one one-hot frame; {remedy}")


def check_instance_width(ids: Array, name: str) -> None:
    if ids.itemsize < 2:
        raise refusal(name, "has 8 bits, too few for instance ids such as 26001")


def as_class_planes(
    logits: Any, frames: tuple[int, ...], channel_axis: int | None, channels: Sequence[int]
) -> Any:
    """Logits as frames × classes × height × width. They may be smaller than the truth.

    `frames` is the truth's shape, and `channels` has the numbers of classes that are expected.
    """
    shape = tuple(logits.shape)
    batch = logits[None] if len(shape) == 3 else logits
    rest = {axis: (*batch.shape[:axis], *batch.shape[axis + 1 :]) for axis in (1, 3)}
    if channel_axis is not None:
        rest = {a: rest[a] for a in rest if a == channel_axis % len(shape) + 4 - len(shape)}
    axes = [axis for axis in rest if rest[axis] == frames]
    if not axes and batch.ndim == 4 and len(batch) == frames[0]:
        fitting = [axis for axis in rest if all(map(operator.le, rest[axis], frames))]
        axes = [axis for axis in fitting if batch.shape[axis] in channels]
        axes = [axis for axis in axes if has_same_aspect(rest[axis][1:], frames[1:])] or axes
    if batch.ndim != 4 or not axes:
        truth = "(N, C, H, W) or (N, H, W, C), with N, H, W = {}, {}, {}".format(*frames)
        found = f"holds floats of the shape {shape}, but logits are {truth}"
        raise refusal("pred", f"{found} and C = {channels[0]}")
    if len(axes) > 1:
        raise refusal("pred", f"has the shape {shape}; say where its classes are with channel_axis")
    return batch if axes == [1] else batch.swapaxes(2, 3).swapaxes(1, 2)


def has_same_aspect(small: Sequence[int], large: Sequence[int]) -> bool:
    """Whether two sizes have the same shape, but for a network's rounding by one cell."""
    return abs(small[0] * large[1] - small[1] * large[0]) <= max(large)
