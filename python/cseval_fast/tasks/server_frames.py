"""Which frames a submission must cover."""

import re
from collections import Counter
from collections.abc import Iterable

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, walk
from cseval_fast.base.sources import IMAGE_SUFFIXES, open_folder, open_source, split_name
from cseval_fast.datasets.pairing import files_by_frame, list_files, only_file
from cseval_fast.tasks.submitting import SubmissionRequest

SIZE = (2048, 1024)
TEST_CITIES = {
    "berlin": 544,
    "bielefeld": 181,
    "bonn": 46,
    "leverkusen": 58,
    "mainz": 298,
    "munich": 398,
}
TEST_FRAMES = sum(TEST_CITIES.values())

_FRAME = re.compile(r"[a-z-]+_\d{6}_\d{6}")


def _frames_in(names: Iterable[str]) -> list[str]:
    return sorted({found[0] for name in names if (found := _FRAME.match(name.lower()))})


def _city(frame: str) -> str:
    return frame.partition("_")[0]


def _frames_of_images(path: str) -> list[str]:
    """Those of the test split, where `path` holds several splits."""
    names = []
    for _, folders, files in walk(open_folder(path)):
        names += [file.name for file in files if split_name(file.name)[1] in IMAGE_SUFFIXES]
        if wanted := [name for name in ("leftImg8bit", "gtFine", "test") if name in folders]:
            for name in folders.keys() - wanted[:1]:
                del folders[name]
    if not (frames := _frames_in(names)):
        raise refusal(path, "has no image named city_sequence_frame; pass leftImg8bit/test")
    return frames


def _frames_of_predictions(names: Iterable[str], where: str, problems: Problems) -> list[str]:
    """The test split's names are not known here, only how many each city has."""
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
    return Counter(map(_city, frames)) == TEST_CITIES


def files_to_submit(
    request: SubmissionRequest, problems: Problems, suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> dict[str, File]:
    """Each frame's one prediction."""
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
    if request.images:
        return _frames_of_images(request.images)
    return _frames_of_predictions(names, request.pred, problems)
