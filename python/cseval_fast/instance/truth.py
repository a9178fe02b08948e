"""A frame's ground truth: its runs, and the regions that masks can match."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cseval_fast._core import LabelMap, overlap, renumbered, sum_values
from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.instance_ids import impossible_instances, read_instance_image, renumbering
from cseval_fast.inputs.interpreting import GT
from cseval_fast.inputs.stereo import StereoFiles, read_camera, read_disparity
from cseval_fast.inputs.truth import Truth, TruthFile
from cseval_fast.instance.distances import NO_DISTANCE, distances_of
from cseval_fast.labels import CITYSCAPES, IDS_PER_CLASS, IGNORE_VALUE, LabelTable

VOID, OTHER = 1 << 30, (1 << 30) + 1
"""Values that are no region's."""


class Region(NamedTuple):
    """An instance, or a class's groups."""

    value: int
    label: int
    pixels: int
    distance: float = NO_DISTANCE[0]
    stereo_density: float = NO_DISTANCE[1]


class TruthImage(NamedTuple):
    runs: LabelMap
    """Regions of the classes with instances keep their values, and the rest is VOID or OTHER.

    That leaves a fraction of the runs to walk for each mask.
    """
    regions: list[Region]
    """Of every class, by rising value."""


def label_of(value: int) -> int:
    return value if value < IDS_PER_CLASS else value // IDS_PER_CLASS


def instance_files(truths: Sequence[Truth], problems: Problems) -> list[Truth]:
    """The frames that have an instance image. Files of unmarked names are taken for those."""
    if not any(truth.instances for truth in truths):
        if marked := next((t.labels for t in truths if t.labels and t.labels.ids), None):
            message = "is a label image; the instance task needs the *_instanceIds.png files"
            raise refusal(marked.file.path, message)
        return [Truth(truth.frame, None, truth.labels) for truth in truths]
    for frame, label_image, instance_image in truths:
        if not instance_image:
            message = "has no instanceIds image like those of the other frames; restore it"
            problems.append(Problem(label_image and label_image.file.path, message, frame))
    return list(truths)


def value_counts(runs: LabelMap, path: str) -> dict[int, int]:
    try:
        return sum_values([overlap(runs)], GT)
    except ValueError as error:
        raise refusal(path, str(error)) from None


def truth_image(
    runs: LabelMap, ids: str | None, labels: LabelTable, path: str, allows_255: bool = False
) -> TruthImage:
    raw_pixels = value_counts(runs, path)
    new_values = renumbering(raw_pixels, ids, labels)
    if allows_255 and IGNORE_VALUE in new_values and IGNORE_VALUE not in labels.by_id:
        new_values[IGNORE_VALUE] = labels.void_id
    pixels: Counter[int] = Counter()
    for raw, count in raw_pixels.items():
        pixels[new_values[raw]] += count
    impossible = {v for v in pixels if label_of(v) not in labels.by_id and v != labels.void_id}
    # A table may drop one of the benchmark's classes from the task; its instances are then unused.
    of_benchmark = {label.id for label in CITYSCAPES.instance_classes if label.id in labels.by_id}
    impossible |= {
        v for v in impossible_instances(pixels, labels) if label_of(v) not in of_benchmark
    }
    if impossible:
        shown = listing(sorted(raw for raw, value in new_values.items() if value in impossible))
        remedy = "instances are label id × 1000 + n, for classes that have them"
        raise refusal(path, f"holds values that are no label or instance: {shown}; {remedy}")
    regions = [Region(value, label_of(value), pixels[value]) for value in sorted(pixels)]
    classes = {label.id for label in labels.instance_classes}
    # Bare ids only: instances of caravans and trailers are not void to the reference.
    void = {labels.void_id, *(label.id for label in labels if label.ignored)}
    kept = {
        raw: value if label_of(value) in classes else VOID if value in void else OTHER
        for raw, value in new_values.items()
    }
    return TruthImage(renumbered(runs, kept), regions)


def read_truth(source: TruthFile, labels: LabelTable, stereo: StereoFiles | None) -> TruthImage:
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
