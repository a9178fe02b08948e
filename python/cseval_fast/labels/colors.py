"""Whether the raw values of colour and palette images stand for ids or for label colours."""

from collections.abc import Collection
from typing import NamedTuple

from cseval_fast.images.image import NUMBERS, PALETTE, signed
from cseval_fast.labels.schemes import Schemes

_RGB = 0xFFFFFF
_BLACK = 0
_GREY_STEP = 0x010101


class Codes(NamedTuple):
    """The id or colour behind each raw value."""

    by_raw: dict[int, int]
    scheme: str | None
    """None for ids whose scheme the images themselves do not show."""
    hint: str | None = None
    """The scheme that a palette was made for. Programs put one palette on any ids, so it only
    settles what the ids leave open."""


def unwrap(form: str, raws: Collection[int], schemes: Schemes, asked: str | None) -> Codes:
    """`raws` are the values of all of a set's images of this `form`."""
    if form == NUMBERS:
        return Codes({raw: signed(raw) for raw in raws}, None)
    colors = Codes({raw: raw & _RGB for raw in raws}, "color")
    if asked == "color":
        return colors
    if form == PALETTE:
        return _unwrap_palette(colors, schemes, asked)
    shown = set(colors.by_raw.values())
    are_label_colors = shown - {_BLACK, _RGB} and shown <= schemes.color.keys()
    return _greys(raws) if all(map(_is_grey, shown)) and not are_label_colors else colors


def _is_grey(color: int) -> bool:
    return color == (color & 255) * _GREY_STEP


def _greys(raws: Collection[int]) -> Codes:
    return Codes({raw: raw & 255 for raw in raws}, None)


def _unwrap_palette(colors: Codes, schemes: Schemes, asked: str | None) -> Codes:
    """Indices are the ids, unless most colours are label colours or grey ids that say otherwise."""
    entries = [(raw >> 24, color) for raw, color in colors.by_raw.items()]
    indices = Codes({raw: raw >> 24 for raw in colors.by_raw}, None)
    is_fixed = len({index for index, _ in entries}) == len(entries)
    shown = {color for _, color in entries}
    repeats_colors = len(shown) < len(entries)
    telling = shown - {_BLACK}  # black also pads palettes

    if all(color == index * _GREY_STEP for index, color in entries):
        return indices
    grey_ids = {color for color in telling if _is_grey(color) and schemes.is_id(color & 255)}
    if 2 * len(grey_ids) > len(telling) and all(map(_is_grey, shown)):
        return indices if is_fixed and repeats_colors else _greys(colors.by_raw)

    if 2 * len(telling & schemes.label_colors) > len(telling):
        for scheme in ("label", "train"):
            if all(schemes.may_show(scheme, index, color) for index, color in entries):
                return indices._replace(hint=scheme)
        # Label ids under a palette for train ids run past its end, where all look alike.
        high = [color for index, color in entries if index in schemes.proves_label_ids]
        runs_past_end = len(set(high)) < len(high) - 1
        # A flag speaks of the ids as they were saved, before an optimiser numbered them from 0.
        is_packed = max(entries)[0] == len(entries) - 1 and shown <= schemes.label_colors
        return indices if is_fixed and (runs_past_end or (asked and not is_packed)) else colors

    # Where colours move from index to index, an optimiser has thrown the ids away.
    return colors if telling and repeats_colors and not is_fixed and not asked else indices
