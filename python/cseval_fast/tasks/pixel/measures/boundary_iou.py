"""Boundary IoU: the IoU of the bands along the inside of a class's true and predicted pixels."""

from collections.abc import Sequence

from cseval_fast._core import ClassFrame
from cseval_fast.tasks.measures import MeasureChoice, band_width, measure_line
from cseval_fast.tasks.pixel.measures.protocol import Fraction, Measure, Sizes


class BoundaryIoU(Measure):
    """Its authors' band, applied by class. What is predicted on void does not matter."""

    counts_per_class = 2  # the intersection and the union of the bands

    def count(self, frame: ClassFrame, choice: MeasureChoice) -> bytes:
        distance = band_width(choice.boundary_ratio, frame.size)
        return frame.band_counts(distance, closed=True, removes_void=True)

    def fractions(self, columns: Sequence[Sequence[int]]) -> dict[str, Fraction]:
        return {"boundary_iou": Fraction(*columns)}

    def describe(self, choice: MeasureChoice, sizes: Sizes) -> str:
        form = "closed bands, after void is cut out of the prediction"
        return measure_line("boundary_iou", form, choice, sizes)


class OpenBoundaryIoU(Measure):
    """The form of mxbh/beyond-iou. What is predicted on void shapes the predicted bands."""

    counts_per_class = 2

    def count(self, frame: ClassFrame, choice: MeasureChoice) -> bytes:
        distance = band_width(choice.boundary_ratio, frame.size)
        return frame.band_counts(distance, closed=False, removes_void=False)

    def fractions(self, columns: Sequence[Sequence[int]]) -> dict[str, Fraction]:
        return {"open_boundary_iou": Fraction(*columns)}

    def describe(self, choice: MeasureChoice, sizes: Sizes) -> str:
        form = "open bands of the prediction as it is"
        line = measure_line("open_boundary_iou", form, choice, sizes)
        return f"{line} beyond-iou, whose form this is, uses 0.02."
