"""Reads panoptic images, and checks them against their lists of segments."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import InputError, Problem, refusal
from cseval_fast.base.files import File
from cseval_fast.images.decoding import read_image
from cseval_fast.images.image import COLORS, PALETTE, Image
from cseval_fast.images.overlaps import value_counts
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
    image = read_colors(annotation.file)
    return with_segments(image, annotation, value_counts(image.runs, annotation.file.path))


def read_colors(file: File) -> Image:
    image = read_image(file)
    if image.form != COLORS:
        form = "has a palette" if image.form == PALETTE else "is grey"
        raise refusal(file.path, f"{form}; save it as RGB, with id = R + 256 G + 65536 B")
    return image


def with_segments(image: Image, annotation: Annotation, pixels: Mapping[int, int]) -> SegmentImage:
    """Check an image, which has these `pixels` of each raw value, against its list of segments."""
    file, segments = annotation
    ids = {raw: raw & _WITHOUT_ALPHA for raw in pixels} if image.has_alpha else {}
    by_id: Counter[int] = Counter()
    for raw, segment in ids.items():
        by_id[segment] += pixels[raw]
    if faults := disagreements(segments, by_id if ids else pixels):
        remedy = "write it and the JSON file together, with id = R + 256 G + 65536 B"
        raise InputError(Problem(file.path, f"{fault}; {remedy}") for fault in faults)
    return SegmentImage(image.runs, segments, ids)
