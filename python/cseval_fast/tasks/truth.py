"""What the ground truths of all tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from cseval_fast.base.errors import InputError, Problems, refusal
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import Files
from cseval_fast.datasets.truth_files import FrameFiles

Decoded = TypeVar("Decoded")


class Truth(ABC, Generic[Decoded]):
    """The frames of a ground truth, which are decoded when they are needed.

    Attributes:
        path: what the user named, for messages.
        frames: in the order in which they are scored.
        is_list: whether the user listed the files one by one.
    """

    def __init__(self, gt: Files, frames: Sequence[FrameFiles]) -> None:
        self.path = gt[0].path if isinstance(gt, list) else gt.path
        self.frames = list(frames)
        self.is_list = isinstance(gt, list)
        self._held: dict[str, Decoded | None] = {}

    @abstractmethod
    def _decode(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        """None if the frame has faults. They are raised, or added to `problems`."""

    def _compacted(self, decoded: Decoded) -> Decoded:
        """The same in less memory, for a frame that is kept."""
        return decoded

    def read(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        if held := self._held.get(frame.frame):
            return held
        return problems.attempt(frame.frame, self._decode, frame, problems)

    def hold(self, problems: Problems, threads: int | None) -> None:
        """Decode every frame now and keep it, for many runs. Raises InputError."""

        def keep(frame: FrameFiles) -> Decoded | None:
            decoded = self.read(frame, problems)
            return None if decoded is None else self._compacted(decoded)

        names = [frame.frame for frame in self.frames]
        self._held = dict(zip(names, map_in_threads(keep, self.frames, threads), strict=True))
        problems.raise_if_any()


BLANK_TRUTH = "has no evaluated pixel, like the withheld truth of the test split"


def blank_truth_error(truth: Truth[Any], task: str) -> InputError:
    remedy = f"score the val split, or upload the output of `cseval submit --task {task}`"
    return refusal(truth.path, f"{BLANK_TRUTH}; {remedy}")
