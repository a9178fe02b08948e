"""Predicted masks: files and run lengths to runs, and which of their values are inside."""

from collections.abc import Collection, Mapping
from math import isnan, nan
from typing import Any, NamedTuple

from cseval_fast._core import NO_COLOR, decode_run_lengths
from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.images.decoding import read_image
from cseval_fast.images.image import COLORS, NUMBERS, PALETTE, Image, signed
from cseval_fast.labels.table import pack_color, unpack_color

_RGB = 0xFFFFFF


class RunLengths(NamedTuple):
    """A mask in COCO's form, not yet checked. `path` says where it stands, for messages."""

    path: str
    segmentation: Any


class PredictedMask(NamedTuple):
    """One predicted instance. `label` is as it was written."""

    mask: File | RunLengths
    label: int
    score: float


def _number(value: object) -> float:
    try:
        return nan if isinstance(value, bool) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return nan


def _whole(value: object) -> int | None:
    return int(number) if (number := _number(value)).is_integer() else None


def checked_label(value: object) -> int:
    if (label := _whole(value)) is None:
        raise ValueError(f"the label {value!r} is no whole number; give an id such as 26")
    return label


def checked_score(value: object) -> float:
    if isnan(number := _number(value)):
        raise ValueError(f"the score {value!r} is no number; give one such as 0.95")
    return number


def read_mask(mask: File | RunLengths) -> Image:
    if isinstance(mask, File):
        return read_image(mask)
    if not isinstance(mask.segmentation, Mapping):
        message = "is no run-length mask; encode it as one, since tools fill polygons differently"
        raise refusal(mask.path, message)
    try:
        height, width = map(_whole, mask.segmentation["size"])
        counts = mask.segmentation["counts"]
    except (KeyError, TypeError, ValueError):
        raise refusal(mask.path, "needs 'counts', and 'size' as [height, width]") from None
    if isinstance(counts, list) and not {int}.issuperset(map(type, counts)):
        counts = list(map(_whole, counts))
    try:
        return Image(decode_run_lengths(counts, width or 0, height or 0), NUMBERS)
    except TypeError:
        message = "needs a positive 'size', and 'counts' as text or whole numbers"
    except ValueError as error:
        message = str(error)
    raise refusal(mask.path, f"{message}; encode the mask again")


def inside_values(image: Image, values: Collection[int], path: str) -> set[int]:
    """Those of an image's raw `values` that form the mask.

    The reference goes by brightness. Where the stored values or the transparency say otherwise,
    there is no telling what was meant.
    """
    if image.form == NUMBERS:
        inside = {value for value in values if value}
        if inside and signed(max(inside)) < 0:
            raise refusal(path, "holds negative values; a mask is 0 outside and positive inside")
    else:
        inside = {v for v in values if (v >> 24 if image.form == PALETTE else v & _RGB)}
        if inside != {value for value in values if _is_bright(value & _RGB, image.form)}:
            stored = "palette indices" if image.form == PALETTE else "colours"
            message = f"has {stored} that give another mask than its brightness does"
            raise refusal(path, f"{message}; save it as grey, with 0 outside")
    if image.has_alpha or image.transparency:
        visible = {value for value in values if not _is_transparent(value, image)}
        if len(visible) < len(values) and visible != inside:
            message = "has transparency that gives another mask than its values do"
            raise refusal(path, f"{message}; save it as grey, with 0 outside")
    return inside


def _is_bright(color: int, form: str) -> bool:
    """Whether its luminance (ITU-R 601) rounds to 1 or more."""
    red, green, blue = unpack_color(color)
    is_shown = form != PALETTE or color != NO_COLOR
    return is_shown and 299 * red + 587 * green + 114 * blue >= 500


def _is_transparent(value: int, image: Image) -> bool:
    key = image.transparency
    if image.has_alpha:
        return value >> 24 == 0
    if image.form == PALETTE:
        return key[value >> 24 : (value >> 24) + 1] == b"\0"
    if image.form == COLORS:
        return len(key) == 6 and value == pack_color(key[1::2])
    scale = 255 // (2**image.bits - 1) if image.bits in (2, 4) else 1  # as they were decoded
    return value == scale * int.from_bytes(key, "big")
