"""Comparisons, slices and pages for any task that can resample, select and join frames."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.datasets.records import CONDITIONS
from cseval_fast.tasks.analysis import Analysis, FrameChange, PageDetails, PicturedRun, Slicing
from cseval_fast.tasks.result import Result, class_column
from cseval_fast.tasks.slices import frame_slice_rows

Analysed = TypeVar("Analysed", bound=Result)

UNKNOWN_SIZE = (0, 0)
"""The size of a frame that was restored from storage format 1, which has no sizes."""


class _SwapWeights:
    """Stands for a `Resampler`'s weights, which would be as large as frames × frames.

    The result has the `frames` of a first run, and then those of a second. Row n draws the frame
    `added[n]`. If `removed` is given, it also draws all of the first run's but `removed[n]`.
    """

    def __init__(self, frames: int, added: Ints, removed: Ints | None = None) -> None:
        self._frames, self._added, self._removed = frames, added, removed

    def __len__(self) -> int:
        return len(self._added)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "_SwapWeights":
        removed = None if self._removed is None else self._removed[rows]
        return _SwapWeights(self._frames, self._added[rows], removed)

    def __matmul__(self, counts: Floats) -> Floats:
        added = counts.take(self._added, axis=-2)
        if self._removed is None:
            return added
        total: Floats = counts[..., : self._frames, :].sum(axis=-2, keepdims=True)
        return total + (added - counts.take(self._removed, axis=-2))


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

    def swapped_means(self, joined: Analysed) -> tuple[Floats, Floats]:
        """Return the first mean of each `joined` frame alone, and of run a with each one from b.

        This suits a resampler that only selects rows of its weights and multiplies them with
        counts. Any other needs its own way, since scoring each swap anew takes quadratic time.
        """
        frames, mean = joined.frames // 2, next(iter(joined.means()))
        places, resample = np.arange(joined.frames), self.resampler(joined, with_classes=False)
        alone: Any = _SwapWeights(frames, places)
        swapped: Any = _SwapWeights(frames, places[frames:], places[:frames])
        return resample(alone)[mean], resample(swapped)[mean]

    def frame_changes(self, a: Analysed, b: Analysed) -> list[FrameChange]:
        score = next(iter(a.means().values()))
        alone, swapped = (each.tolist() for each in self.swapped_means(self.joined(a, b)))
        # These sums run in another order than the result's, which must not look like an effect.
        effects = [round(each - score, 12) + 0.0 for each in swapped]
        names = (str(index if name is None else name) for index, name in enumerate(a.frame_names))
        return list(map(FrameChange, names, alone[: a.frames], alone[a.frames :], effects))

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
