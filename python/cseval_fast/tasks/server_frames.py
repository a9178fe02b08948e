"""Decides which frames a submission must cover, and finds their predictions."""

import re
from collections import Counter
from collections.abc import Iterable

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, walk
from cseval_fast.base.sources import IMAGE_SUFFIXES, open_folder, open_source, split_name
from cseval_fast.datasets.pairing import files_by_frame, list_files, only_file
from cseval_fast.datasets.records import TEST_CITIES
from cseval_fast.images.sizes import fitted
from cseval_fast.tasks.submitting import SubmissionRequest

SIZE = (2048, 1024)
TEST_FRAMES = sum(TEST_CITIES.values())

_FRAME = re.compile(r"[a-z-]+_\d{6}_\d{6}")


def at_server_size(runs: LabelMap, path: str, resize: bool) -> LabelMap:
    return fitted(runs, SIZE, path, resize, "a frame of Cityscapes")


def _frames_in(names: Iterable[str]) -> list[str]:
    """Return the distinct frame names that these file names start with, sorted."""
    return sorted({found[0] for name in names if (found := _FRAME.match(name.lower()))})


def _city(frame: str) -> str:
    return frame.partition("_")[0]


def _frames_of_images(path: str) -> list[str]:
    """Return the frames of the images under `path`. Of several splits, only test is taken."""
    names = []
    for _, folders, files in walk(open_folder(path)):
        names += [file.name for file in files if split_name(file.name)[1] in IMAGE_SUFFIXES]
        # Removing the other folders keeps the walk out of them.
        if wanted := [name for name in ("leftImg8bit", "gtFine", "test") if name in folders]:
            for name in folders.keys() - wanted[:1]:
                del folders[name]
    if not (frames := _frames_in(names)):
        raise refusal(path, "has no image named city_sequence_frame; pass leftImg8bit/test")
    return frames


def _frames_of_predictions(names: Iterable[str], where: str, problems: Problems) -> list[str]:
    """Return the frames that the predictions are named after, and check their number.

    Only the number can be checked, because the package does not have the test split's names.
    """
    frames = _frames_in(names)
    frames = [frame for frame in frames if _city(frame) in TEST_CITIES] or frames
    if len(frames) != TEST_FRAMES:
        found = Counter(map(_city, frames))
        gaps = (
            f"{city} {found[city]} of {n}" for city, n in TEST_CITIES.items() if found[city] != n
        )
        message = f"has {len(frames):,} frames, not the {TEST_FRAMES:,} of the test split"
        remedy = "pass `images='leftImg8bit/test'` to list the missing ones"
        problems.append(Problem(where, f"{message} ({listing(gaps)}); {remedy}"))
    if not frames:
        problems.raise_if_any()
    return frames


def is_test_split(frames: Iterable[str]) -> bool:
    """Return whether each city has exactly as many frames as in the test split."""
    return Counter(map(_city, frames)) == TEST_CITIES


def files_to_submit(
    request: SubmissionRequest, problems: Problems, suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> dict[str, File]:
    """Return each frame's prediction file. Frames with none or several go to `problems`."""
    files = list_files(open_source(request.pred, suffixes), request.match)
    names = (file.name for file in files if split_name(file.name)[1] in suffixes)
    frames = frames_to_submit(request, names, problems)
    found = files_by_frame(files, frames, suffixes)
    chosen = {}
    for frame in frames:
        if frame not in found:
            problems.append(Problem(request.pred, "has no prediction for it; add it", frame))
        elif file := only_file(frame, found[frame], problems):
            chosen[frame] = file
    return chosen


def frames_to_submit(
    request: SubmissionRequest, names: Iterable[str], problems: Problems
) -> list[str]:
    """Return the frames of `request.images` if it is given, or else those in the file `names`."""
    if request.images:
        return _frames_of_images(request.images)
    return _frames_of_predictions(names, request.pred, problems)
