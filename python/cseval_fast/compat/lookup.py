"""`getPrediction`: fast for a pass over the frames, and never from a stale listing."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

from cseval_fast.base.errors import InputError, Problem, listing, refusal
from cseval_fast.base.files import DiskFolder, walk
from cseval_fast.compat.namespace import results_folder


class _DefaultPath(str):
    """A `predictionPath` that came from the environment, and so follows it."""


class _Walk(list[tuple[str, list[str]]]):
    """`args.predictionWalk`: folders with their file names, and an index of them."""

    def __init__(self, folders: Iterable[tuple[str, list[str]]] = (), state: object = None) -> None:
        super().__init__(folders)
        self.state = state
        self.frames_served: set[str] = set()
        self._index = sorted((name.lower(), at, name) for at, names in self for name in names)

    def matches(self, frame: str, suffix: str) -> list[str]:
        start = frame.lower()
        later = map(
            self._index.__getitem__, range(bisect_left(self._index, (start,)), len(self._index))
        )
        named = takewhile(lambda entry: entry[0].startswith(start), later)
        return [os.path.join(at, name) for folded, at, name in named if folded.endswith(suffix)]


def find_prediction(args: Any, truth: str, suffix: str, as_root: Callable[[str], str] = str) -> str:
    if not args.predictionPath or isinstance(args.predictionPath, _DefaultPath):
        root = results_folder()
        if not os.path.isdir(root):
            raise refusal(root, "is no folder; set CITYSCAPES_RESULTS or args.predictionPath")
        args.predictionPath = _DefaultPath(as_root(root))
    root = os.fspath(args.predictionPath)
    parts = os.path.basename(truth).split("_")
    if len(parts) < 4:
        raise refusal(os.fspath(truth), "is not named city_sequence_frame_type, as frames are")
    frame = "_".join(parts[:3])

    known = args.predictionWalk
    if known and not isinstance(known, _Walk):  # the script's own choice of files
        found = _Walk(known).matches(frame, suffix)
    else:
        state = os.path.abspath(root), root, os.path.isdir(root) and os.stat(root).st_mtime_ns
        # A frame that comes up again begins a new pass, and the folder may have changed since.
        is_current = known and known.state == state and frame not in known.frames_served
        found = known.matches(frame, suffix) if is_current else []
        if not is_current or not all(map(os.path.exists, found)) or not found:
            folders = walk(DiskFolder(root))
            known = _Walk(((at.path, [f.name for f in files]) for at, _, files in folders), state)
            args.predictionWalk = known
            found = known.matches(frame, suffix)
        known.frames_served.add(frame)
    if len(found) > 1:
        found = list({os.path.realpath(path): path for path in found}.values())
    if len(found) != 1:
        message = f"has {len(found)} predictions for it: {listing(found)}; keep one"
        missing = f"has no prediction named {frame}*{suffix}; add it"
        raise InputError([Problem(root, message if found else missing, frame)])
    return found[0]
