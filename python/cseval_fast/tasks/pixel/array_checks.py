"""Mistakes in arrays that would give a plausible but wrong score."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from math import prod

import numpy as np

from cseval_fast._core import OverlapTable
from cseval_fast.base.errors import refusal
from cseval_fast.base.findings import DEVIATION, Finding, Findings
from cseval_fast.images.arrays import Array
from cseval_fast.labels import IDS_PER_CLASS
from cseval_fast.labels.instance_ids import split_instance_id

_FULL_SIZE = (2048, 1024)
_SMALLEST_IN_USE = 128

# Train ids that were drawn again from polygons differ from the released images along edges. So an
# instance of n pixels may differ on this many times √n of them, which is about its outline.
_EDGE_OF_INSTANCE = 6
_EDGE_OF_FRAME = 30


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
    numbered = (value for value in wrong if value >= IDS_PER_CLASS)
    excess = sum(
        max(0, wrong[value] - _EDGE_OF_INSTANCE * sizes[value] ** 0.5) for value in numbered
    )
    # Stuff is compared only if the array evidently holds its label ids, which iIoU does not need.
    wrong_stuff = sum(pixels for value, pixels in wrong.items() if 0 < value < IDS_PER_CLASS)
    return bool(excess > side / 4 or right_stuff > wrong_stuff > _EDGE_OF_FRAME * side)


def mark_shrunken_truth(sizes: Iterable[tuple[int, int]], findings: Findings) -> None:
    """iIoU weights instances by sizes in pixels, so in small frames false positives count less."""
    shrunken = [
        size for size in sizes if prod(size) < prod(_FULL_SIZE) and min(size) >= _SMALLEST_IN_USE
    ]
    if shrunken:
        found = "iIoU is from a truth of {}x{}".format(*shrunken[0])
        text = "{}, and comes out higher than at the benchmark's {}x{}".format(found, *_FULL_SIZE)
        findings.add(Finding(DEVIATION, text, "shrunkenFrames", len(shrunken)))


def refuse_one_hot(frames: Array, classes: Collection[int]) -> None:
    """One one-hot frame has the shape of a batch of frames that hold only 0 and 1."""
    for axis in (0, 2):
        if frames.shape[axis] in classes and frames.shape[axis] > 1:
            ones = np.count_nonzero(frames, axis=axis)  # Void pixels may have none.
            if ones.max() == 1 and ones.mean() > 1 / 2 and (frames.shape[axis] > 2 or ones.min()):
                shape = f"has the shape {frames.shape}, with a single 1 along the axis {axis}"
                message = f"{shape}, like one one-hot frame"
                raise refusal("gt", f"{message}; pass the class of each pixel, as argmax gives it")
