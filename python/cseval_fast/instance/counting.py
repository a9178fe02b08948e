"""A frame's masks to the few numbers that AP needs."""

from collections.abc import Iterable
from typing import NamedTuple

from cseval_fast._core import overlap
from cseval_fast.errors import Problems, refusal
from cseval_fast.inputs.image import Image
from cseval_fast.inputs.masks import Entry, inside_values, read_mask
from cseval_fast.inputs.sizes import fitted
from cseval_fast.instance.truth import VOID, Region, TruthImage, label_of


class MaskCounts(NamedTuple):
    label: int
    score: float
    pixels: int
    void_pixels: int
    overlaps: tuple[tuple[int, int], ...]
    """The value of each region of its class that it touches, and the pixels that they share."""


class FrameCounts(NamedTuple):
    """All that is kept of a frame."""

    frame: str | None
    size: tuple[int, int]
    regions: list[Region]
    masks: list[MaskCounts]
    resized: int = 0


def pixels_under(
    truth: TruthImage, image: Image, path: str, resize: bool | None = None
) -> dict[int, int]:
    """The pixels of a mask on each value of the truth."""
    runs = fitted(image.runs, truth.runs.size, path, resize)
    try:
        rows = overlap(truth.runs, runs).rows()
    except ValueError as error:
        raise refusal(path, str(error)) from None
    inside = inside_values(image, {row[1] for row in rows}, path)
    covered: dict[int, int] = {}
    for region, value, _, pixels in rows:
        if value in inside:
            covered[region] = covered.get(region, 0) + pixels
    return covered


def mask_counts(covered: dict[int, int], label: int, score: float) -> MaskCounts:
    overlaps = tuple(pair for pair in covered.items() if label_of(pair[0]) == label)
    return MaskCounts(label, score, sum(covered.values()), covered.get(VOID, 0), overlaps)


def count_frame(
    frame: str,
    truth: TruthImage | None,
    entries: Iterable[Entry],
    resize: bool | None,
    problems: Problems,
) -> FrameCounts | None:
    """The masks are read even without a truth, so that their own faults are reported too."""
    masks = []
    resized = 0

    def count(entry: Entry) -> None:
        nonlocal resized
        image, path = read_mask(entry.mask), entry.mask.path
        if truth is None:
            return
        resized += image.runs.size != truth.runs.size
        if covered := pixels_under(truth, image, path, resize):
            masks.append(mask_counts(covered, entry.label, entry.score))

    for entry in entries:
        problems.attempt(frame, count, entry)
    return truth and FrameCounts(frame, truth.runs.size, truth.regions, masks, resized)
