"""Comparisons, slices and pages for any task that can resample, select and join frames."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.numbers import Floats
from cseval_fast.datasets.records import CONDITIONS
from cseval_fast.tasks.analysis import Analysis, FrameChange, PageDetails, PicturedRun, Slicing
from cseval_fast.tasks.result import Result, class_column
from cseval_fast.tasks.slices import frame_slice_rows

Analysed = TypeVar("Analysed", bound=Result)

UNKNOWN_SIZE = (0, 0)
"""The size of a frame that was restored from storage format 1, which has no sizes."""

_ROWS_AT_ONCE = 256
"""Frames are scored in batches of this size, so that no array is as large as frames × frames."""


class FrameAnalysis(Analysis[Analysed]):
    """Derives the rest of `Analysis` from a task's `resampler`, `selected` and `joined`."""

    score_title: str
    """The name of the task's first mean in a heading, such as "AP"."""

    @abstractmethod
    def selected(self, result: Analysed, places: Sequence[int]) -> Analysed:
        """Return the result of the frames at `places` alone. The places must be ascending."""

    @abstractmethod
    def joined(self, a: Analysed, b: Analysed) -> Analysed:
        """Return a result with the frames of `a` and then those of `b`.

        Only its first mean is used, so it may leave out the further measures.
        """

    def frame_sizes(self, result: Analysed) -> set[tuple[int, int]]:
        """Return the frames' widths and heights, if the task knows them."""
        return set()

    def frame_changes(self, a: Analysed, b: Analysed) -> list[FrameChange]:
        mean, score = next(iter(a.means().items()))
        resample = self.resampler(self.joined(a, b), with_classes=False)

        def for_each_frame(weights_of: Callable[[Floats], list[Floats]]) -> list[float]:
            """`weights_of` turns rows of the identity matrix into weights for `a` and for `b`."""
            scores = []
            for start in range(0, a.frames, _ROWS_AT_ONCE):
                rows = np.eye(min(_ROWS_AT_ONCE, a.frames - start), a.frames, start)
                scores += resample(np.hstack(weights_of(rows)))[mean].tolist()
            return scores

        old = for_each_frame(lambda alone: [alone, 0 * alone])
        new = for_each_frame(lambda alone: [0 * alone, alone])
        swapped = for_each_frame(lambda alone: [1 - alone, alone])
        # The resampler sums in another order than the result, which must not look like an effect.
        effects = [round(each - score, 12) + 0.0 for each in swapped]
        names = (str(index if name is None else name) for index, name in enumerate(a.frame_names))
        return list(map(FrameChange, names, old, new, effects))

    def slice_rows(self, result: Analysed, slicing: Slicing) -> list[dict[str, Any]]:
        pixel_options = {
            '`by="size"`': slicing.by == "size",
            "`mean_over=`": slicing.mean_over is not None,
            "`void_except=`": slicing.void_except is not None,
        }
        for option, is_given in pixel_options.items():
            if is_given:
                message = f"{option} is for the pixel task, and this sweep is of {result.task}"
                raise refusal(None, f"{message}; slice it by city, by condition or by `frames=`")

        def condition_at(place: int) -> str:
            frame = str(result.frame_names[place])
            if frame not in result.conditions:
                message = f"no condition is stored for the frame {frame}"
                remedy = f"sweep into a new folder, with a truth in folders {listing(CONDITIONS)}"
                raise refusal(None, f"{message}; {remedy}")
            return result.conditions[frame]

        def scores_of(places: list[int]) -> dict[str, float]:
            return self.selected(result, places).metrics()

        return frame_slice_rows(result.frame_names, slicing, condition_at, scores_of)

    def page_details(self, pictured: PicturedRun) -> PageDetails:
        result = pictured.result
        mean = next(iter(result.means()))
        return _ClassPageDetails(
            {
                "score_title": self.score_title,
                "sizes": self.frame_sizes(result),
                "classes": {class_column(mean, name): name for name in result.per_class},
                "no_instances": None,
            }
        )


class _ClassPageDetails(PageDetails):
    """The details of a page that has only the ranking and the table of classes."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables

    def add(self, name: str, result: Any) -> None:
        return

    def content(self) -> dict[str, Any]:
        return self._variables
