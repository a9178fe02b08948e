"""Implements `getPrediction`, which finds the prediction file for a ground-truth file.

The folder's listing is cached during one pass over the frames, and renewed if it may be stale.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from cseval_fast.base.errors import InputError, Problem, listing, refusal
from cseval_fast.base.files import DiskFolder, walk


class _DefaultPath(str):
    """Marks a `predictionPath` that came from the environment, so that it is looked up again."""


class _Walk(list[tuple[str, list[str]]]):
    """The value of `args.predictionWalk`: a list of folders with their file names.

    It also has a sorted index of the names. `state` identifies the folder when it was listed.
    """

    def __init__(self, folders: Iterable[tuple[str, list[str]]] = (), state: object = None) -> None:
        super().__init__(folders)
        self.state = state
        self.frames_served: set[str] = set()
        self._index = sorted((name.lower(), at, name) for at, names in self for name in names)

    def matches(self, frame: str, suffix: str) -> list[str]:
        """Return the paths of the files named `frame`*`suffix`, in any letter case."""
        prefix = frame.lower()
        paths = []
        for position in range(bisect_left(self._index, (prefix,)), len(self._index)):
            lowered, folder, name = self._index[position]
            if not lowered.startswith(prefix):
                break
            if lowered.endswith(suffix):
                paths.append(os.path.join(folder, name))
        return paths


def find_prediction(args: Any, truth: str, suffix: str, default_root: str) -> str:
    """Return the one prediction for the ground-truth file `truth`, or raise InputError."""
    if not args.predictionPath or isinstance(args.predictionPath, _DefaultPath):
        if not os.path.isdir(default_root):
            remedy = "set CITYSCAPES_RESULTS or args.predictionPath"
            raise refusal(default_root, f"is not a folder; {remedy}")
        args.predictionPath = _DefaultPath(default_root)
    root = os.fspath(args.predictionPath)
    parts = os.path.basename(truth).split("_")
    if len(parts) < 4:
        message = "is not named city_sequence_frame_type; keep the dataset's file names"
        raise refusal(os.fspath(truth), message)
    frame = "_".join(parts[:3])

    known = args.predictionWalk
    if known and not isinstance(known, _Walk):
        # The script set `predictionWalk` itself, so only its files are searched.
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
