"""A frame's masks to the few numbers that AP needs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cseval_fast.base.errors import InputError, Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.batches import Layer, PlainCounts, count_plain
from cseval_fast.images.image import PNG_FORMS, Image
from cseval_fast.images.overlaps import checked_overlap
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import IDS_PER_CLASS, LabelTable
from cseval_fast.labels.checking import NumberingCheck, in_values
from cseval_fast.tasks.instance.classes import FrameMasks, MaskLabels
from cseval_fast.tasks.instance.masks import (
    PredictedMask,
    RunLengths,
    inside_values,
    opaque_inside_values,
    read_mask,
)
from cseval_fast.tasks.instance.truth import InstanceTruth, Region, RegionImage, label_of
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    from cseval_fast.tasks.instance.boundary import TrueBands


class MaskCounts(NamedTuple):
    label: int
    score: float
    pixels: int
    void_pixels: int
    overlaps: tuple[tuple[int, int], ...]
    """The value of each region of its class that it touches, and the pixels that they share."""
    band_pixels: int = 0
    band_overlaps: tuple[int, ...] = ()
    """For Boundary AP: the pixels that its band shares with the band of each of those regions."""


class InstanceFrameCounts(NamedTuple):
    """All that is kept of a frame."""

    frame: str | None
    size: tuple[int, int]
    regions: list[Region]
    masks: list[MaskCounts]
    resized: int = 0
    guesses: Sequence[tuple[int, int]] = ()
    """For each true instance that a mask has found: its class, and the label of its best mask."""
    band_sizes: Sequence[tuple[int, int]] = ()
    """For Boundary AP: the value of each region, and the pixels of its band."""


def pixels_under(
    truth: RegionImage, image: Image, path: str, resize: bool | None = None
) -> dict[int, int]:
    """The pixels of a mask on each value of the truth."""
    runs = fitted(image.runs, truth.runs.size, path, resize)
    # Transparency is judged by the background too, so such a mask is counted whole.
    is_opaque = not (image.has_alpha or image.transparency)
    rows = checked_overlap(path, truth.runs, runs, is_mask=is_opaque).rows()
    return _by_region(rows, inside_values(image, {row[1] for row in rows}, path))


def _by_region(rows: Iterable[tuple[int, int, int, int]], inside: set[int]) -> dict[int, int]:
    covered: dict[int, int] = {}
    for region, value, _, pixels in rows:
        if value in inside:
            covered[region] = covered.get(region, 0) + pixels
    return covered


def _layer(mask: File | RunLengths) -> Layer:
    try:
        return mask if isinstance(mask, File) else read_mask(mask).runs
    except InputError:  # This is reported when the mask is read again.
        return None


def mask_counts(
    truth: RegionImage, covered: dict[int, int], label: int, score: float
) -> MaskCounts:
    overlaps = tuple(pair for pair in covered.items() if label_of(pair[0]) == label)
    void_pixels = sum(covered.get(value, 0) for value in truth.voids)
    return MaskCounts(label, score, sum(covered.values()), void_pixels, overlaps)


def true_bands(truth: RegionImage, measures: MeasureChoice) -> "TrueBands | None":
    if not measures.names:
        return None
    from cseval_fast.tasks.instance.boundary import TrueBands

    return TrueBands(truth, measures.boundary_ratio)


def with_band(counts: MaskCounts, image: Image, path: str, bands: "TrueBands | None") -> MaskCounts:
    if bands is None:
        return counts
    pixels, shared = bands.against(image, path, (region for region, _ in counts.overlaps))
    return counts._replace(band_pixels=pixels, band_overlaps=shared)


class Guesses:
    """Finds, for each true instance, the mask with the highest score among those that match it.

    The mask may have any label. Such pairs of classes are the evidence for checking a numbering.
    """

    def __init__(self, truth: RegionImage) -> None:
        self._sizes = {
            each.value: each.pixels for each in truth.regions if each.value >= IDS_PER_CLASS
        }
        self._best: dict[int, tuple[float, bool, int]] = {}

    def add(self, covered: Mapping[int, int], label: int, score: float) -> None:
        pixels = sum(covered.values())
        for value, shared in covered.items():
            if value in self._sizes and 2 * shared > self._sizes[value] + pixels - shared:
                # Among masks with equal scores, the one with the right label is taken.
                guess = score, label == label_of(value), label
                self._best[value] = max(guess, self._best.get(value, guess))

    def pairs(self) -> list[tuple[int, int]]:
        return [(label_of(value), best[-1]) for value, best in sorted(self._best.items())]


CountedMask = tuple[dict[int, int], MaskCounts]
"""The pixels of a mask on each value of the truth, and the counts that are kept of it."""


def frame_counts(
    frame: str | None,
    truth: RegionImage,
    counted: Iterable[CountedMask],
    bands: "TrueBands | None",
    resized: int = 0,
) -> InstanceFrameCounts:
    """Put a frame's counts together, from those of its masks that are not empty."""
    guesses, masks = Guesses(truth), []
    for covered, mask in counted:
        masks.append(mask)
        guesses.add(covered, mask.label, mask.score)
    band_sizes = bands.sizes if bands else ()
    return InstanceFrameCounts(
        frame, truth.runs.size, truth.regions, masks, resized, guesses.pairs(), band_sizes
    )


def count_frame(
    frame: str,
    truth: RegionImage | None,
    entries: Sequence[PredictedMask],
    resize: bool | None,
    problems: Problems,
    measures: MeasureChoice = NO_MEASURES,
) -> InstanceFrameCounts | None:
    """The masks are read even without a truth, so that their own faults are reported too."""
    if truth is None:
        for entry in entries:
            problems.attempt(frame, read_mask, entry.mask)
        return None
    resized, bands = 0, true_bands(truth, measures)

    def count(entry: PredictedMask, plain: PlainCounts | None) -> CountedMask | None:
        nonlocal resized
        image, path = None, entry.mask.path
        if plain:
            table, _, _, color_type = plain
            rows = table.rows()
            inside = opaque_inside_values(PNG_FORMS[color_type], {row[1] for row in rows}, path)
            covered = _by_region(rows, inside)
        else:
            image = read_mask(entry.mask)
            resized += image.runs.size != truth.runs.size
            covered = pixels_under(truth, image, path, resize)
        if not covered:
            return None
        counts = mask_counts(truth, covered, entry.label, entry.score)
        return covered, with_band(counts, image, path, bands) if image else counts

    # A band needs the mask's own runs, which a batch does not return.
    layers = ((truth.runs, _layer(each.mask), None) for each in entries)
    plain = [None] * len(entries) if bands else count_plain(layers, are_masks=True)
    found = [problems.attempt(frame, count, *each) for each in zip(entries, plain, strict=True)]
    return frame_counts(frame, truth, filter(None, found), bands, resized)


def count_frames(
    truth: InstanceTruth,
    frames: Sequence[FrameFiles],
    masks: Sequence[FrameMasks],
    resize: bool | None,
    work: Work,
    measures: MeasureChoice = NO_MEASURES,
) -> list[InstanceFrameCounts]:
    """Frames with faults are left out, and the faults are added to the problems of `work`."""

    def count(pair: tuple[FrameFiles, FrameMasks]) -> InstanceFrameCounts | None:
        image = truth.read(pair[0], work.problems)
        return count_frame(pair[0].frame, image, pair[1].entries, resize, work.problems, measures)

    counts = map_in_threads(
        count, list(zip(frames, masks, strict=True)), work.threads, work.progress
    )
    return [each for each in counts if each]


def is_blank(counts: Sequence[InstanceFrameCounts], labels: LabelTable) -> bool:
    evaluated = {label.id for label in labels.evaluated}
    return not any(region.label in evaluated for frame in counts for region in frame.regions)


def check_of_all_masks(
    truth: InstanceTruth,
    frames: Sequence[FrameFiles],
    labels: MaskLabels,
    resize: bool | None,
    threads: int | None,
) -> NumberingCheck:
    """Read every mask, whatever its label, to see which class it lies on. Faults are skipped."""
    counts = count_frames(truth, frames, labels.frames, resize, Work(threads=threads))
    guesses = Counter(pair for frame in counts for pair in frame.guesses)
    return labels.check((true, value, n) for (true, value), n in guesses.items())


def count_and_check(
    truth: InstanceTruth,
    frames: Sequence[FrameFiles],
    labels: MaskLabels,
    resize: bool | None,
    work: Work,
    *,
    needs_masks: bool = True,
    measures: MeasureChoice = NO_MEASURES,
) -> tuple[list[InstanceFrameCounts], NumberingCheck]:
    """Count the scored masks. Raises InputError with the problems of `work` and its own."""
    full_check = cache(lambda: check_of_all_masks(truth, frames, labels, resize, work.threads))
    work.problems.extend(labels.faults(full_check, needs_masks=needs_masks))
    counts = count_frames(truth, frames, labels.scored_frames(), resize, work, measures)
    work.problems.raise_if_any()
    assert labels.numbering
    guesses = [pair for frame in counts for pair in frame.guesses]
    present = {
        region.label
        for frame in counts
        for region in frame.regions
        if region.value >= IDS_PER_CLASS
    }
    rightly_found = {true for true, guess in guesses if true == guess}
    never_found = (present & labels.numberings.scored) - rightly_found
    # Skipped masks are opened only if they could be displacing a class.
    if never_found and labels.skipped():
        return counts, full_check()
    return counts, labels.check(in_values(Counter(guesses), labels.numbering))
