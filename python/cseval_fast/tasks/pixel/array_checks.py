"""Mistakes in arrays that would give a plausible but wrong score."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from math import prod

from cseval_fast._core import OverlapTable
from cseval_fast.base.errors import listing
from cseval_fast.base.findings import DEVIATION, Finding, Findings
from cseval_fast.images.image import signed
from cseval_fast.labels import IDS_PER_CLASS
from cseval_fast.labels.instance_ids import split_instance_id
from cseval_fast.labels.numberings import title_of

_FULL_SIZE = (2048, 1024)
_SMALLEST_IN_USE = 128
"""No model is validated on frames with a shorter side, so those are toys and are not marked."""

# Train ids that were drawn again from polygons differ from the released images along edges. So an
# instance of n pixels may differ on this many times √n of them, which is about its outline.
_EDGE_OF_INSTANCE = 6
_EDGE_OF_FRAME = 30
"""The same for all the stuff of a frame of n pixels."""


def unknown_values(name: str, raw: Iterable[int], numbering: str, ignore_index: int | None) -> str:
    """The message for the array `name`, which holds the `raw` values that its numbering lacks."""
    expected = f"{title_of(numbering)} (ignore_index is {ignore_index})"
    return f"{name} holds values that are not {expected}: {listing(sorted(map(signed, raw)))}"


def instances_disagree(
    table: OverlapTable, label_ids: Mapping[int, int], evaluated: Set[int]
) -> bool:
    """Whether a frame's instances contradict its labels by more than edge pixels can.

    That is how arrays look that are swapped, or of which only one was flipped or cropped.
    `label_ids` gives the label id for each value of the truth.
    """
    sizes: Counter[int] = Counter()
    wrong: Counter[int] = Counter()
    right_stuff = 0
    for true, _, value, pixels in table.rows():
        sizes[value] += pixels
        label_id, own = label_ids[true], split_instance_id(value)[0]
        if label_id in evaluated and own in evaluated:
            if label_id != own:
                wrong[value] += pixels
            elif value < IDS_PER_CLASS:
                right_stuff += pixels
    side = sizes.total() ** 0.5
    beyond_edges = sum(
        max(0, pixels - _EDGE_OF_INSTANCE * sizes[value] ** 0.5)
        for value, pixels in wrong.items()
        if value >= IDS_PER_CLASS
    )
    if beyond_edges > side / 4:
        return True
    # iIoU does not need stuff, so it is compared only if the array mostly has its label ids.
    wrong_stuff = sum(pixels for value, pixels in wrong.items() if 0 < value < IDS_PER_CLASS)
    return bool(right_stuff > wrong_stuff > _EDGE_OF_FRAME * side)


def mark_shrunken_truth(sizes: Iterable[tuple[int, int]], findings: Findings) -> None:
    """Mark iIoU from small frames: its weights are in pixels, so false positives count less."""
    shrunken = [
        size for size in sizes if prod(size) < prod(_FULL_SIZE) and min(size) >= _SMALLEST_IN_USE
    ]
    if shrunken:
        found = "iIoU is from a truth of {}x{}".format(*shrunken[0])
        text = "{}, not the benchmark's {}x{}; shrinking raises it".format(found, *_FULL_SIZE)
        findings.add(Finding(DEVIATION, text, "shrunkenFrames", len(shrunken)))
