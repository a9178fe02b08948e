"""The measures that the pixel task counts on request. docs/measures.md defines them.

A plain run never imports this package. Each measure is one file, and an entry in `MEASURES`.
"""

from collections.abc import Mapping, Sequence

from cseval_fast._core import ClassFrame, LabelMap
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.measures import MeasureChoice
from cseval_fast.tasks.pixel.measures.boundary_f import BoundaryF
from cseval_fast.tasks.pixel.measures.boundary_iou import BoundaryIoU, OpenBoundaryIoU
from cseval_fast.tasks.pixel.measures.protocol import Fraction, Measure, columns_of
from cseval_fast.tasks.pixel.measures.trimap_iou import TrimapIoU

MEASURES: dict[str, Measure] = {
    "boundary_iou": BoundaryIoU(),
    "open_boundary_iou": OpenBoundaryIoU(),
    "trimap_iou": TrimapIoU(),
    "boundary_f": BoundaryF(),
}


def chosen_measures(choice: MeasureChoice) -> dict[str, Measure]:
    """By name, in the order in which they are shown."""
    return {name: measure for name, measure in MEASURES.items() if name in choice.names}


def class_places(label_ids: Mapping[int, int], labels: LabelTable) -> dict[int, int]:
    """For each raw value that stands for an evaluated class, the class's place among those."""
    places = {label.id: place for place, label in enumerate(labels.evaluated)}
    return {raw: places[label_id] for raw, label_id in label_ids.items() if label_id in places}


def measure_frame(
    gt: tuple[LabelMap, Mapping[int, int]],
    pred: tuple[LabelMap, Mapping[int, int]],
    classes: int,
    choice: MeasureChoice,
) -> dict[str, bytes]:
    """Each measure's counts. `gt` and `pred` are runs, with the `class_places` of their values."""
    frame = ClassFrame(*gt, *pred, classes)
    return {name: MEASURES[name].count(frame, choice) for name in choice.names}


def fractions(frames: Sequence[Mapping[str, bytes]], choice: MeasureChoice) -> dict[str, Fraction]:
    """The terms of each score of the chosen measures, from the counts of all frames."""
    scores: dict[str, Fraction] = {}
    for name, measure in chosen_measures(choice).items():
        packed = b"".join(frame[name] for frame in frames)
        scores |= measure.fractions(columns_of(packed, measure.counts_per_class))
    return scores
