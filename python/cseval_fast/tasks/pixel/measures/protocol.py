"""What a measure of the pixel task supplies."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from cseval_fast._core import ClassFrame
from cseval_fast.tasks.measures import MeasureChoice

Sizes = Collection[tuple[int, int]]


class Fraction(NamedTuple):
    """The terms of a score, for each class of the first frame, then of the second, and so on.

    A class's score is the sum of its parts over the sum of its wholes. That holds for any selection
    of frames, so slices and resamples need to know nothing more of a measure.
    """

    parts: Sequence[float]
    wholes: Sequence[float]


class Measure(Protocol):
    counts_per_class: int

    def count(self, frame: ClassFrame, choice: MeasureChoice) -> bytes:
        """Unsigned 32-bit numbers, in the shape classes × `counts_per_class`."""

    def fractions(self, columns: Sequence[Sequence[int]]) -> dict[str, Fraction]:
        """By the score's name. `columns` has each of the counts, in the order of a `Fraction`."""

    def describe(self, choice: MeasureChoice, sizes: Sizes) -> str:
        """Sentences that name the form and its parameters, for frames of these sizes."""


def columns_of(packed: bytes, counts_per_class: int) -> list[list[int]]:
    counts = memoryview(packed).cast("I")
    return [counts[column::counts_per_class].tolist() for column in range(counts_per_class)]
