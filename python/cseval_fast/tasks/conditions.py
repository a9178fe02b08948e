"""Reads a frame's condition, such as fog or night, from the folders of its truth."""

from collections.abc import Iterable

from cseval_fast.datasets.records import CONDITIONS
from cseval_fast.datasets.truth_files import FrameFiles


def condition_in(path: str) -> str | None:
    """Return the first folder in `path` that is named for a condition, if there is one."""
    return next((part for part in path.replace("\\", "/").split("/") if part in CONDITIONS), None)


def conditions_of(frames: Iterable[FrameFiles]) -> dict[str, str]:
    """Return the condition of each frame that has one, by the frame's name."""
    return {
        frame.frame: condition
        for frame in frames
        for file in frame.files()
        if (condition := condition_in(file.path))
    }
