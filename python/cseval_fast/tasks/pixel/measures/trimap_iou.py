"""Trimap IoU, and the share of a class's errors that lie near its true boundary."""

import operator
import struct
from collections.abc import Sequence
from itertools import chain

from cseval_fast._core import ClassFrame
from cseval_fast.tasks.measures import MeasureChoice, band_width, measure_line
from cseval_fast.tasks.pixel.measures.protocol import Fraction, Measure, Sizes, columns_of

NEAR_PIXELS = 3


class TrimapIoU(Measure):
    """The form of mxbh/beyond-iou, in which each class has a zone of its own."""

    counts_per_class = 4  # the hits and errors in the zone; the errors near the boundary, and all

    def count(self, frame: ClassFrame, choice: MeasureChoice) -> bytes:
        distance = band_width(choice.boundary_ratio, frame.size)
        hits, errors_in_zone, _ = columns_of(frame.zone_counts(distance), 3)
        _, errors_near, errors = columns_of(frame.zone_counts(NEAR_PIXELS), 3)
        counts = list(chain(*zip(hits, errors_in_zone, errors_near, errors, strict=True)))
        return struct.pack(f"{len(counts)}I", *counts)

    def fractions(self, columns: Sequence[Sequence[int]]) -> dict[str, Fraction]:
        hits, errors_in_zone, errors_near, errors = columns
        return {
            "trimap_iou": Fraction(hits, list(map(operator.add, hits, errors_in_zone))),
            "errors_near_boundary": Fraction(errors_near, errors),
        }

    def describe(self, choice: MeasureChoice, sizes: Sizes) -> str:
        form = "a zone on both sides of each class's true boundary"
        return (
            f"{measure_line('trimap_iou', form, choice, sizes)} beyond-iou, whose form this is, "
            "uses 0.02. errors_near_boundary is the share of a class's errors that are within "
            f"{NEAR_PIXELS} px of its true boundary."
        )
