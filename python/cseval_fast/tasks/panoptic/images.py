"""Reads panoptic images, and checks them against their lists of segments."""

from typing import NamedTuple

from cseval_fast._core import LabelMap, sum_values
from cseval_fast.base.errors import InputError, Problem, refusal
from cseval_fast.images.decoding import read_image
from cseval_fast.images.image import COLORS, PALETTE
from cseval_fast.images.overlaps import GT, checked_overlap, relabel_column
from cseval_fast.tasks.panoptic.documents import Annotation
from cseval_fast.tasks.panoptic.segments import Segments, disagreements

_WITHOUT_ALPHA = 0xFFFFFF


class SegmentImage(NamedTuple):
    """A decoded panoptic image with its segments."""

    runs: LabelMap
    segments: Segments
    ids: dict[int, int]
    """The segment id of each raw value. It is empty unless alpha makes the two differ."""


def read_segment_image(annotation: Annotation) -> SegmentImage:
    file, segments = annotation
    image = read_image(file)
    if image.form != COLORS:
        form = "has a palette" if image.form == PALETTE else "is grey"
        raise refusal(file.path, f"{form}; save it as RGB, with id = R + 256 G + 65536 B")
    tables = [checked_overlap(file.path, image.runs)]
    ids = {raw: raw & _WITHOUT_ALPHA for raw in sum_values(tables, GT)} if image.has_alpha else {}
    if faults := disagreements(segments, sum_values(relabel_column(tables, GT, ids), GT)):
        remedy = "write it and the JSON file together, with id = R + 256 G + 65536 B"
        raise InputError(Problem(file.path, f"{fault}; {remedy}") for fault in faults)
    return SegmentImage(image.runs, segments, ids)
