"""The slices that all tasks share: listed frames, cities and conditions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cseval_fast.base.errors import listing, refusal
from cseval_fast.datasets.names import FrameNames
from cseval_fast.tasks.analysis import Slicing


def listed_frames(frames: Sequence[str | None], wanted: Iterable[str] | None) -> list[int]:
    """Return the places of the `wanted` frames, or of all frames if that is None.

    A frame may also be given as the path of one of its files.
    """
    if wanted is None:
        return list(range(len(frames)))
    names = FrameNames([frame or "" for frame in frames])
    found = {each: names.frame_of(each.replace("\\", "/").rpartition("/")[2]) for each in wanted}
    if unknown := [each for each, frame in found.items() if frame is None]:
        raise refusal(None, f"the run has no frame {listing(unknown)}; check the list")
    if not found:
        raise refusal(None, "the list of frames is empty")
    chosen = set(found.values())
    return [index for index, frame in enumerate(frames) if frame in chosen]


def frame_slice_rows(
    frames: Sequence[str | None],
    slicing: Slicing,
    condition_at: Callable[[int], str],
    scores_of: Callable[[list[int]], dict[str, float]],
) -> list[dict[str, Any]]:
    """Return a table row for each slice of the frames.

    Args:
        frames: the names of the run's frames.
        slicing: the frames to keep, and whether to divide them by city or by condition.
        condition_at: returns the condition of the frame at a place.
        scores_of: scores the frames at some places, which are in ascending order.
    """
    places = listed_frames(frames, slicing.frames)
    if slicing.by is None:
        return [{"frames": len(places), **scores_of(places)}]
    parts: dict[str, list[int]] = {}
    for place in places:
        city = str(frames[place]).partition("_")[0]
        parts.setdefault(city if slicing.by == "city" else condition_at(place), []).append(place)
    return [
        {"slice": name, "frames": len(part), **scores_of(part)}
        for name, part in sorted(parts.items())
    ]
