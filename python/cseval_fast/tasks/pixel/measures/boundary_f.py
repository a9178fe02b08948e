"""The boundary F-score: how much of each contour lies near the other one."""

from collections.abc import Sequence

from cseval_fast._core import ClassFrame
from cseval_fast.tasks.measures import MeasureChoice
from cseval_fast.tasks.pixel.measures.protocol import Fraction, Measure, Sizes

RADII = (3, 5, 9, 12)


def f_score(true: int, true_matched: int, predicted: int, predicted_matched: int) -> float:
    """From the lengths of both contours and their matched parts. It is 0 if either is empty."""
    if not true_matched:  # Then no predicted pixel is matched either.
        return 0.0
    precision, recall = predicted_matched / predicted, true_matched / true
    return 2 * precision * recall / (precision + recall)


class BoundaryF(Measure):
    """The form of DAVIS, GSCNN and SegFix. A class's score is the mean of F over the frames."""

    # The true contour's length and its matched part at each radius; then the predicted one's.
    counts_per_class = 2 * (1 + len(RADII))

    def count(self, frame: ClassFrame, choice: MeasureChoice) -> bytes:
        return frame.contour_counts(RADII)

    def fractions(self, columns: Sequence[Sequence[int]]) -> dict[str, Fraction]:
        true, *true_matched = columns[: 1 + len(RADII)]
        predicted, *predicted_matched = columns[1 + len(RADII) :]
        has_contour = [bool(a or b) for a, b in zip(true, predicted, strict=True)]
        published, present = {}, {}
        for radius, recalled, precise in zip(RADII, true_matched, predicted_matched, strict=True):
            scores = list(map(f_score, true, recalled, predicted, precise))
            present[f"boundary_f_present_{radius}px"] = Fraction(scores, has_contour)
            # The published form rewards a class for being absent from a frame.
            padded = [f if has else 1.0 for f, has in zip(scores, has_contour, strict=True)]
            published[f"boundary_f_{radius}px"] = Fraction(padded, [1] * len(scores))
        return published | present

    def describe(self, choice: MeasureChoice, sizes: Sizes) -> str:
        return (
            "boundary_f is not the benchmark's. It matches contours within a disc, as DAVIS and "
            "GSCNN do, and gives 1 to a class that has no contour in a frame. boundary_f_present "
            "leaves those cases out."
        )
