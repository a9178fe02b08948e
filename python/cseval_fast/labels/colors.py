"""Whether the raw values of colour and palette images stand for ids or for label colours."""

from collections.abc import Collection, Iterable
from functools import cached_property, partial
from math import dist
from typing import NamedTuple

from cseval_fast._core import NO_COLOR
from cseval_fast.images.image import NUMBERS, PALETTE, signed
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.numberings import Numbering, Numberings
from cseval_fast.labels.table import pack_color, unpack_color

_RGB = _WHITE = 0xFFFFFF
_BLACK = 0
_GREY_STEP = 0x010101


class Codes(NamedTuple):
    """The id or colour behind each raw value."""

    by_raw: dict[int, int]
    are_colors: bool = False
    hint: str | None = None
    """The numbering that a palette was made for. Programs put one palette on any ids, so this only
    settles what the ids leave open."""


class Colors:
    """The colours of a table's labels."""

    def __init__(self, table: LabelTable, numberings: Numberings) -> None:
        self._table, self._numberings = table, numberings
        self._voids = numberings.voids | {IGNORE_VALUE}

    # Most images hold plain numbers, so the following are worked out only when they are needed.

    @cached_property
    def _ids(self) -> dict[str, dict[int, int]]:
        return {name: self._numberings.named(name).label_ids for name in ("label", "train")}

    @cached_property
    def of_labels(self) -> set[int]:
        return set(self._table.ids_by_color())

    @cached_property
    def numbering(self) -> Numbering:
        voids = dict.fromkeys((_BLACK, _WHITE), self._table.void_id)
        return Numbering("color", voids | self._table.ids_by_color())

    def nearest(self, colors: Iterable[int]) -> Numbering:
        """The numbering in which each of `colors` stands for the label with the nearest colour."""
        known = self.numbering.label_ids
        by_channels = {unpack_color(color): label_id for color, label_id in known.items()}

        def nearest_id(color: int) -> int:
            return by_channels[min(by_channels, key=partial(dist, unpack_color(color)))]

        others = (color for color in colors if color not in known and color != NO_COLOR)
        return Numbering("color", known | {color: nearest_id(color) for color in others})

    def unwrap(self, form: str, raws: Collection[int], stated: str | None) -> Codes:
        """Return what each raw value stands for.

        `raws` are the values in all of a set's images of this `form`, and `stated` is the numbering
        that the user named, if any.
        """
        if form == NUMBERS:
            return Codes({raw: signed(raw) for raw in raws})
        colors = Codes({raw: raw & _RGB for raw in raws}, are_colors=True)
        if stated == "color":
            return colors
        if form == PALETTE:
            return self._unwrap_palette(colors, stated)
        shown = set(colors.by_raw.values())
        are_label_colors = shown - {_BLACK, _WHITE} and shown <= self.numbering.label_ids.keys()
        return _greys(raws) if all(map(_is_grey, shown)) and not are_label_colors else colors

    def _unwrap_palette(self, colors: Codes, stated: str | None) -> Codes:
        """Decide whether a palette's indices or its colours carry the classes.

        The indices do, unless most colours are label colours or grey ids that disagree with them.
        That happens when a PNG optimiser has numbered the colours afresh in each file.
        """
        entries = [(raw >> 24, color) for raw, color in colors.by_raw.items()]
        indices = Codes({raw: raw >> 24 for raw in colors.by_raw})
        is_one_palette = len({index for index, _ in entries}) == len(entries)
        shown = {color for _, color in entries}
        repeats_colors = len(shown) < len(entries)
        not_black = shown - {_BLACK}  # Black also pads palettes, so it shows nothing.

        if all(color == index * _GREY_STEP for index, color in entries):  # Both say the same.
            return indices
        ids = self._ids["label"].keys() | self._ids["train"].keys()
        grey_ids = {color for color in not_black if _is_grey(color) and color & 255 in ids}
        if 2 * len(grey_ids) > len(not_black) and all(map(_is_grey, shown)):
            return indices if is_one_palette and repeats_colors else _greys(colors.by_raw)

        if 2 * len(not_black & self.of_labels) > len(not_black):
            for name in self._ids:  # Is it the usual palette for label ids, or for train ids?
                if all(self._may_show(name, index, color) for index, color in entries):
                    return indices._replace(hint=name)
            # Label ids under a palette for train ids run past its end, where all look alike.
            only_label = self._ids["label"].keys() - self._ids["train"].keys()
            high = [color for index, color in entries if index in only_label]
            runs_past_end = len(set(high)) < len(high) - 1
            # A stated numbering is that of the indices, unless an optimiser has replaced them. It
            # leaves no gaps between the indices, and keeps the labels' colours.
            is_optimised = max(entries)[0] == len(entries) - 1 and shown <= self.of_labels
            keeps_ids = is_one_palette and (runs_past_end or (stated and not is_optimised))
            return indices if keeps_ids else colors

        # Where colours move from index to index, an optimiser has thrown the ids away.
        has_lost_ids = not_black and repeats_colors and not is_one_palette and not stated
        return colors if has_lost_ids else indices

    def _may_show(self, numbering: str, index: int, color: int) -> bool:
        """Whether a palette that was made for that numbering could show `color` at `index`."""
        if index in self._voids or color not in self.of_labels:
            return True
        label = self._table.by_id.get(self._ids[numbering].get(index, -1))
        if label is None:
            return False
        return pack_color(label.color or (0, 0, 0)) == color or (label.ignored and color == _BLACK)


def _is_grey(color: int) -> bool:
    return color == (color & 255) * _GREY_STEP


def _greys(raws: Collection[int]) -> Codes:
    return Codes({raw: raw & 255 for raw in raws})


def color_text(color: int) -> str:
    return "none" if color == NO_COLOR else str(unpack_color(color))


def with_red_and_blue_swapped(color: int) -> int:
    return pack_color(unpack_color(color)[::-1])
