"""What a task supplies so that its results can be compared, sliced and reported."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats
from cseval_fast.tasks.result import Result

Scored = TypeVar("Scored", bound=Result, contravariant=True)

Resampler = Callable[[NDArray[Any]], dict[str, Floats]]
"""Takes how often each frame is drawn, as samples × frames, and gives each score of each sample."""

Classes = str | Iterable[str] | Iterable[Iterable[str]]
"""A preset's name, class names (a list, or one text with commas), or a list of such subsets."""


class FrameChange(NamedTuple):
    """A frame's own score in two runs, and how far its change alone moves the first run's mean."""

    frame: str
    a: float
    b: float
    effect: float


class Slicing(NamedTuple):
    """Which parts of a run get a row. `Sweep.table` describes the fields."""

    by: str | None = None
    frames: Sequence[str] | None = None
    mean_over: Classes | None = None
    void_except: Classes | None = None
    sizes: Sequence[int] | None = None


class PageDetails(Protocol):
    """The task's own parts of the report. It is shown every run, best first."""

    def add(self, name: str, result: Any) -> None: ...

    def content(self, gt: str, pred: str) -> dict[str, Any]:
        """The variables for the page's template. The paths lead to the pictured run's files."""


class Analysis(Protocol[Scored]):
    def are_comparable(self, a: Scored, b: Scored) -> bool:
        """Whether they were scored with the same classes."""

    def resampler(self, result: Scored, *, with_classes: bool) -> Resampler: ...

    def frame_changes(self, a: Scored, b: Scored) -> list[FrameChange]: ...

    def slice_rows(self, result: Scored, slicing: Slicing) -> list[dict[str, Any]]:
        """Each row has the scores of one slice, and its name under "slice" if there are several."""

    def page_details(self, pictured: str, result: Scored) -> PageDetails: ...
