"""Decodes predicted masks from images or run lengths, and decides which values are inside."""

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
    """A run-length mask in COCO's form, not yet checked. `path` locates it in messages."""

    path: str
    segmentation: Any


class PredictedMask(NamedTuple):
    """One predicted instance. `label` is the id as written, before any numbering is applied."""

    mask: File | RunLengths
    label: int
    score: float


def _float_or_nan(value: object) -> float:
    try:
        return nan if isinstance(value, bool) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return nan


def _int_or_none(value: object) -> int | None:
    if type(value) is int and abs(value) < 1 << 53:  # The usual case is worth a short cut.
        return value
    return int(number) if (number := _float_or_nan(value)).is_integer() else None


def checked_label(value: object) -> int:
    """Return `value` as a label id. Raises ValueError unless it is a whole number."""
    if (label := _int_or_none(value)) is None:
        raise ValueError(f"the label {value!r} is not a whole number; give an id such as 26")
    return label


def checked_score(value: object) -> float:
    """Return `value` as a score. Raises ValueError unless it is a number other than NaN."""
    if isnan(number := _float_or_nan(value)):
        raise ValueError(f"the score {value!r} is not a number; give one such as 0.95")
    return number


def read_mask(mask: File | RunLengths) -> Image:
    """Decode an image file or a run-length mask. Raises InputError if it is malformed."""
    if isinstance(mask, File):
        return read_image(mask)
    if not isinstance(mask.segmentation, Mapping):
        message = "is not a run-length mask; encode it as one, as tools fill polygons differently"
        raise refusal(mask.path, message)
    try:
        height, width = map(_int_or_none, mask.segmentation["size"])
        counts = mask.segmentation["counts"]
    except (KeyError, TypeError, ValueError):
        raise refusal(mask.path, "needs 'counts', and 'size' as [height, width]") from None
    if isinstance(counts, list) and not set(map(type, counts)) <= {int}:
        counts = list(map(_int_or_none, counts))
    try:
        return Image(decode_run_lengths(counts, width or 0, height or 0), NUMBERS)
    except TypeError:
        message = "needs a positive 'size', and 'counts' as text or whole numbers"
    except ValueError as error:
        message = str(error)
    raise refusal(mask.path, f"{message}; encode the mask again")


def opaque_inside_values(form: str, values: Collection[int], path: str) -> set[int]:
    """Like `inside_values`, for an image that is known to have no transparency."""
    if form == NUMBERS:
        inside = {value for value in values if value}
        if inside and signed(max(inside)) < 0:
            raise refusal(path, "holds negative values; a mask is 0 outside and positive inside")
        return inside
    # A palette's index is in the top byte of the raw value, and the colour is below it.
    inside = {v for v in values if (v >> 24 if form == PALETTE else v & _RGB)}
    if inside != {value for value in values if _is_bright(value & _RGB, form)}:
        stored = "palette indices" if form == PALETTE else "colours"
        message = f"has {stored} and brightness that give different masks"
        raise refusal(path, f"{message}; save it as grey, with 0 outside")
    return inside


def inside_values(image: Image, values: Collection[int], path: str) -> set[int]:
    """Return which of the image's raw `values` lie inside the mask.

    The reference converts a mask to grey and takes all that is not black. If the stored values or
    the transparency suggest a different mask, the intent is unclear, so this raises InputError.
    """
    inside = opaque_inside_values(image.form, values, path)
    if image.has_alpha or image.transparency:
        visible = {value for value in values if not _is_transparent(value, image)}
        if len(visible) < len(values) and visible != inside:
            message = "has transparency and values that give different masks"
            raise refusal(path, f"{message}; save it as grey, with 0 outside")
    return inside


def _is_bright(color: int, form: str) -> bool:
    """Return whether the colour's luminance (ITU-R 601) rounds to 1 or more."""
    red, green, blue = unpack_color(color)
    is_shown = form != PALETTE or color != NO_COLOR
    return is_shown and 299 * red + 587 * green + 114 * blue >= 500


def _is_transparent(value: int, image: Image) -> bool:
    """Return whether alpha or the PNG's tRNS chunk makes the raw value fully transparent."""
    key = image.transparency
    if image.has_alpha:
        return value >> 24 == 0
    if image.form == PALETTE:
        return key[value >> 24 : (value >> 24) + 1] == b"\0"
    if image.form == COLORS:
        # The chunk has two bytes for each channel, and 8-bit images use the second.
        return len(key) == 6 and value == pack_color(key[1::2])
    # Decoding stretches 2- and 4-bit grey to 0-255, so the transparent value is stretched too.
    scale = 255 // (2**image.bits - 1) if image.bits in (2, 4) else 1
    return value == scale * int.from_bytes(key, "big")
