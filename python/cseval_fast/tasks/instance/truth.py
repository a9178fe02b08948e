"""A frame's ground truth: its runs, and the regions that masks can match."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cseval_fast._core import LabelMap, overlap, renumbered
from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles, TruthFile
from cseval_fast.images.decoding import read_instance_image
from cseval_fast.images.overlaps import value_counts
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.instance_ids import (
    check_instance_values,
    classes_with_numbers,
    refuse_instances_of_class_zero,
    renumbering,
    split_instance_id,
)
from cseval_fast.tasks.instance.distances import NO_DISTANCE, distances_of
from cseval_fast.tasks.instance.options import InstanceOptions, with_instance_classes
from cseval_fast.tasks.instance.stereo import StereoFiles, find_stereo, read_camera, read_disparity
from cseval_fast.tasks.truth import Truth

VOID, OTHER = 1 << 30, (1 << 30) + 1
"""The values that a `RegionImage` gives to void, and to the classes that have no instances."""


class Region(NamedTuple):
    """All pixels of one value in an instance image: an instance, a class's groups, or stuff."""

    value: int
    label: int
    pixels: int
    distance: float = NO_DISTANCE[0]
    stereo_density: float = NO_DISTANCE[1]


class RegionImage(NamedTuple):
    runs: LabelMap
    """Regions of the classes with instances keep their values, and the rest is VOID or OTHER.

    That leaves a fraction of the runs to walk for each mask.
    """
    regions: list[Region]
    """Of every class, by rising value."""
    voids: tuple[int, ...] = (VOID,)
    """The values in `runs` that count as void."""


def label_of(value: int) -> int:
    return split_instance_id(value)[0]


def instance_files(truths: Sequence[FrameFiles], problems: Problems) -> list[FrameFiles]:
    """Return the frames with their instance images, and report each frame that lacks one.

    If no file's name says what it holds, all are taken to be instance images.
    """
    if not any(truth.instances for truth in truths):
        if marked := next((t.labels for t in truths if t.labels and t.labels.ids), None):
            message = "is a label image; the instance task needs the *_instanceIds.png files"
            raise refusal(marked.file.path, message)
        return [FrameFiles(truth.frame, None, truth.labels) for truth in truths]
    for frame, label_image, instance_image in truths:
        if not instance_image:
            message = "has no instanceIds image like those of the other frames; restore it"
            problems.append(Problem(label_image and label_image.file.path, message, frame))
    return list(truths)


def truth_numbering(frames: Sequence[FrameFiles]) -> str:
    files = (frame.instances for frame in frames)
    return "+".join(
        sorted({"train" if file and file.ids == "train" else "label" for file in files})
    )


def truth_image(
    runs: LabelMap, ids: str | None, labels: LabelTable, path: str, allows_255: bool = False
) -> RegionImage:
    raw_pixels = value_counts(runs, path)
    new_values = renumbering(raw_pixels, ids, labels)
    if allows_255 and IGNORE_VALUE in new_values and IGNORE_VALUE not in labels.by_id:
        new_values[IGNORE_VALUE] = labels.void_id
    pixels: Counter[int] = Counter()
    for raw, count in raw_pixels.items():
        pixels[new_values[raw]] += count
    refuse_instances_of_class_zero(pixels.keys() - {labels.void_id}, labels.by_id.get(0), path)
    # A table may drop one of the benchmark's classes from the task; its instances are then unused.
    of_benchmark = {label.id for label in CITYSCAPES.instance_classes if label.id in labels.by_id}
    numbered, bare = classes_with_numbers(labels) | of_benchmark, {*labels.by_id, labels.void_id}
    check_instance_values(new_values, path, numbered=numbered, bare=bare)
    regions = [Region(value, label_of(value), pixels[value]) for value in sorted(pixels)]
    classes = {label.id for label in labels.instance_classes}
    # Only bare ids are void. As in the reference, instances of caravans and trailers are not.
    void = {labels.void_id, *(label.id for label in labels if label.ignored)}
    kept = {
        raw: value if label_of(value) in classes else VOID if value in void else OTHER
        for raw, value in new_values.items()
    }
    return RegionImage(renumbered(runs, kept), regions)


def read_truth(source: TruthFile, labels: LabelTable, stereo: StereoFiles | None) -> RegionImage:
    truth = truth_image(read_instance_image(source.file).runs, source.ids, labels, source.file.path)
    if stereo is None:
        return truth
    problems = Problems()
    disparity = problems.attempt(None, read_disparity, stereo.disparity, truth.runs.size)
    at_one_pixel = problems.attempt(None, read_camera, stereo.camera)
    problems.raise_if_any()
    assert at_one_pixel is not None
    try:
        table = overlap(truth.runs, disparity)
    except ValueError:
        raise refusal(stereo.disparity.path, "is noise; use the dataset's own image") from None
    found = distances_of(table, at_one_pixel)
    regions = [Region(*each[:3], *found.get(each.value, NO_DISTANCE)) for each in truth.regions]
    return truth._replace(regions=regions)


class InstanceTruth(Truth[RegionImage]):
    def __init__(self, found: FoundTruth, options: InstanceOptions) -> None:
        super().__init__(found)
        with_instance_classes(self.labels)
        frames = self.frames
        self._stereo = find_stereo(
            [each.frame for each in frames], options.disparity, options.camera
        )

    def _decode(self, frame: FrameFiles, problems: Problems) -> RegionImage | None:
        stereo = self._stereo(frame.frame) if self._stereo else None
        return frame.instances and read_truth(frame.instances, self.labels, stereo)

    def _compacted(self, decoded: RegionImage) -> RegionImage:
        decoded.runs.shrink()
        return decoded
