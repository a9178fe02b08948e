"""What the names of files say: whose frame a file belongs to, and what a truth file holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cseval_fast.base.sources import split_name

# By the end of a truth file's name: which image it is, and its numbering.
_ROLES = {
    "labelids": ("labels", "label"),
    "labeltrainids": ("labels", "train"),
    "labellevel3ids": ("labels", "train"),  # These are the 26 classes of IDD's benchmark.
    "instanceids": ("instances", "label"),
    "instancetrainids": ("instances", "train"),
}
_COLOR_ENDINGS = ("color", "labelcolor")
_SET_NAMES = ("gtfine", "gtcoarse", "gt")


class TruthName(NamedTuple):
    """The last two fields are None where the name does not say."""

    frame: str
    image: str | None
    """Either "labels" or "instances"."""
    ids: str | None


def parse_name(name: str) -> TruthName:
    stem = split_name(name)[0].replace("_train_id", "_labelTrainIds")  # BDD100K's first release.
    start, _, ending = stem.rpartition("_")
    frame, _, set_name = start.removesuffix("_ref").rpartition("_")
    has_set_name = set_name.lower() in _SET_NAMES
    if start and (role := _ROLES.get(ending.lower())):
        return TruthName(frame if has_set_name else start, *role)
    if has_set_name and ending.lower() in _COLOR_ENDINGS:
        return TruthName(frame, "labels", "color")
    return TruthName(stem, None, None)


def is_cityscapes_frame(frame: str) -> bool:
    """Whether `frame` has the form city_123456_123456."""
    city, *numbers = frame.rsplit("_", 2)
    return bool(city) and len(numbers) == 2 and all(n.isdigit() and len(n) >= 6 for n in numbers)


class FrameNames:
    """Finds the frame that a file is named for: the longest name that its stem starts with.

    A file is no frame's if the pattern `other_frame` is found in the rest of its stem.
    """

    def __init__(self, frames: Iterable[str], other_frame: str | None = None) -> None:
        self._exact = set(frames)
        self._folded = {frame.lower(): frame for frame in self._exact}
        self._lengths = sorted({len(frame) for frame in self._exact}, reverse=True)
        self._other_frame = other_frame

    def frame_of(self, stem: str) -> str | None:
        for length in self._lengths:
            start, rest = stem[:length], stem[length:]
            frame = start if start in self._exact else self._folded.get(start.lower())
            # The numbers in Cityscapes' names have a fixed length, so anything may follow them.
            if frame and (not _continues_name(rest) or is_cityscapes_frame(frame)):
                return None if self._other_frame and re.search(self._other_frame, rest) else frame
        return None

    def frame_in_path(self, path: str) -> str | None:
        """The frame whose name starts the file's name in `path`, or else stands elsewhere in it."""
        if path in self._exact:
            return path
        *folders, name = re.split(r"[/\\]", path)
        stem = split_name(name)[0]
        if frame := self.frame_of(stem):
            return frame
        # Short names such as "7" occur by chance, so only those of Cityscapes may stand elsewhere.
        for part in (stem, *reversed(folders)):
            for word in re.finditer(r"[a-zA-Z]+", part):
                if (frame := self.frame_of(part[word.start() :])) and is_cityscapes_frame(frame):
                    return frame
        return None


def _continues_name(rest: str) -> bool:
    """Neither "img_20" nor "img_2_7" is a file of the frame "img_2", but "img_2_pred" is."""
    if rest[:1].isalnum():
        return True
    # A separator and a whole number continue the name. A word such as "_2x" does not.
    return rest[1:2].isdigit() and re.match(r".\d+(?![^\W_])", rest) is not None
