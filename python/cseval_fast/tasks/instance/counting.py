"""A frame's masks to the few numbers that AP needs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import Problems
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import checked_overlap
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.instance.classes import FrameMasks
from cseval_fast.tasks.instance.masks import PredictedMask, inside_values, read_mask
from cseval_fast.tasks.instance.truth import VOID, InstanceTruth, Region, RegionImage, label_of
from cseval_fast.tasks.protocol import Work


class MaskCounts(NamedTuple):
    label: int
    score: float
    pixels: int
    void_pixels: int
    overlaps: tuple[tuple[int, int], ...]
    """The value of each region of its class that it touches, and the pixels that they share."""


class InstanceFrameCounts(NamedTuple):
    """All that is kept of a frame."""

    frame: str | None
    size: tuple[int, int]
    regions: list[Region]
    masks: list[MaskCounts]
    resized: int = 0


def pixels_under(
    truth: RegionImage, image: Image, path: str, resize: bool | None = None
) -> dict[int, int]:
    """The pixels of a mask on each value of the truth."""
    runs = fitted(image.runs, truth.runs.size, path, resize)
    rows = checked_overlap(path, truth.runs, runs).rows()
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
    truth: RegionImage | None,
    entries: Iterable[PredictedMask],
    resize: bool | None,
    problems: Problems,
) -> InstanceFrameCounts | None:
    """The masks are read even without a truth, so that their own faults are reported too."""
    masks = []
    resized = 0

    def count(entry: PredictedMask) -> None:
        nonlocal resized
        image, path = read_mask(entry.mask), entry.mask.path
        if truth is None:
            return
        resized += image.runs.size != truth.runs.size
        if covered := pixels_under(truth, image, path, resize):
            masks.append(mask_counts(covered, entry.label, entry.score))

    for entry in entries:
        problems.attempt(frame, count, entry)
    return truth and InstanceFrameCounts(frame, truth.runs.size, truth.regions, masks, resized)


def count_frames(
    truth: InstanceTruth,
    frames: Sequence[FrameFiles],
    masks: Sequence[FrameMasks],
    resize: bool | None,
    work: Work,
) -> list[InstanceFrameCounts]:
    """Raises InputError with the problems of `work` and its own, if there are any."""

    def count(pair: tuple[FrameFiles, FrameMasks]) -> InstanceFrameCounts | None:
        image = truth.read(pair[0], work.problems)
        return count_frame(pair[0].frame, image, pair[1].entries, resize, work.problems)

    counts = map_in_threads(
        count, list(zip(frames, masks, strict=True)), work.threads, work.progress
    )
    work.problems.raise_if_any()
    return [each for each in counts if each]


def is_blank(counts: Sequence[InstanceFrameCounts], labels: LabelTable) -> bool:
    evaluated = {label.id for label in labels.evaluated}
    return not any(region.label in evaluated for frame in counts for region in frame.regions)
