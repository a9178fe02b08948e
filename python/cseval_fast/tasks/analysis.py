"""What a task supplies so that its results can be compared, sliced and reported."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from cseval_fast.labels.subsets import Classes
from cseval_fast.tasks.result import Result

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cseval_fast.base.numbers import Floats

Scored = TypeVar("Scored", bound=Result, contravariant=True)

Resampler = Callable[["NDArray[Any]"], dict[str, "Floats"]]
"""A function that scores bootstrap samples.

It takes how often each frame is drawn, as samples × frames. For each score's name, it returns an
array with one value for each sample.
"""


class FrameChange(NamedTuple):
    """How one frame differs between two runs.

    Attributes:
        frame: the frame's name.
        a, b: the frame's own score in the first run and in the second.
        effect: how far the first run's mean would move if only this frame came from the second.
    """

    frame: str
    a: float
    b: float
    effect: float


class Slicing(NamedTuple):
    """The parts of a run that each get a table row. `Sweep.table` describes the fields."""

    by: str | None = None
    frames: Sequence[str] | None = None
    mean_over: Classes | None = None
    void_except: Classes | None = None
    sizes: Sequence[int] | None = None


class PicturedRun(NamedTuple):
    """The run whose frames a report draws, and the paths of its truth and predictions."""

    name: str
    result: Any
    gt: str
    pred: str


class PageDetails(Protocol):
    """Builds the parts of the HTML report that belong to one task."""

    def add(self, name: str, result: Any) -> None:
        """Take one run's result. This is called for every run, best first."""

    def content(self) -> dict[str, Any]:
        """Return the template's variables, once every run has been added."""


class Analysis(Protocol[Scored]):
    """The steps that comparisons, sliced tables and reports need from a task."""

    def are_comparable(self, a: Scored, b: Scored) -> bool:
        """Return whether both results were scored with the same classes."""

    def resampler(self, result: Scored, *, with_classes: bool) -> Resampler:
        """Return a `Resampler` for the means, and for each class if `with_classes` is set."""

    def frame_changes(self, a: Scored, b: Scored) -> list[FrameChange]:
        """Return how the frames' scores change from run `a` to run `b`."""

    def slice_rows(self, result: Scored, slicing: Slicing) -> list[dict[str, Any]]:
        """Return a row of scores for each slice. If there are several, "slice" names each."""

    def page_details(self, pictured: PicturedRun) -> PageDetails:
        """Start the report's details."""
