"""What the writers of predictions have in common: their frames' names, and their destination."""

import os
import re
import threading
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

from cseval_fast.base.destinations import (
    FolderDestination,
    NamedBytes,
    ZipDestination,
    open_folder_destination,
    open_zip,
    turn_in,
)
from cseval_fast.base.errors import InputError, InputWarning, Problem, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.guard import check_format, guard_outputs
from cseval_fast.base.sources import IMAGE_SUFFIXES, split_name
from cseval_fast.tasks.scorer import array_threads, frame_names
from cseval_fast.tasks.submitting import size_caution

OwnWriter = TypeVar("OwnWriter", bound="Writer")

_CITYSCAPES_FRAME = re.compile(r"[a-zA-Z][a-zA-Z-]*_\d{6}_\d{6}(?!\d)")


class WrittenFrame(NamedTuple):
    frame: str
    stem: str
    """The name of the frame's file, without its extension."""
    given: str
    """The name or path as the caller passed it."""


def written_frames(frame: Any, name: Any, count: int | None = None) -> list[WrittenFrame]:
    """Resolve the `frame=` and `name=` of a call to `write`. Either may stand in for the other."""
    given = frame_names(name if frame is None else frame, count)
    if (frame is None and name is None) or None in given:
        raise refusal("frame", "is missing; pass each frame's name, or a path that holds it")
    found = []
    for path, stem in zip(map(str, given), frame_names(name, len(given)), strict=True):
        own = _frame_in(path)
        stem = own if stem is None else stem
        if not re.fullmatch(r"[^./\\\0][^/\\\0]*", stem):
            remedy = "pass `name=` without a folder or a leading dot"
            raise refusal(None, f"{stem!r} cannot be the name of a prediction; {remedy}")
        found.append(WrittenFrame(own, stem, path))
    return found


def _frame_in(path: str) -> str:
    """Return the Cityscapes frame that `path` names, or else its file's name without extension."""
    parts = re.split(r"[/\\]", path)
    for part in reversed(parts):
        if found := _CITYSCAPES_FRAME.search(part):
            return found[0]
    stem, suffix = split_name(parts[-1])
    return stem if suffix in IMAGE_SUFFIXES else parts[-1]


class Writer:
    """Gathers frames under hidden names, and puts them in place when it is closed."""

    def __init__(self, out: StrPath, threads: int | None) -> None:
        self._out, self._threads = os.fspath(out), array_threads(threads)
        self._lock = threading.Lock()
        self._digests: dict[str, int] = {}
        self._file_names: set[str] = set()
        self._stack = ExitStack()
        self._is_closed = False
        suffix = "" if os.path.isdir(out) else split_name(os.path.basename(self._out))[1]
        self._is_zip = suffix == "zip"
        self._destination: ZipDestination | FolderDestination
        if self._is_zip:
            guard_outputs([out])
            self._destination = self._stack.enter_context(open_zip(out))
            return
        if suffix == "json" or os.path.isfile(out):
            raise refusal(self._out, "names a file; name a folder or a .zip")
        if suffix:
            check_format(out, ["zip"])
        # The working directory may change before the files are put in place.
        self._out = os.path.abspath(out)
        self._destination = self._stack.enter_context(open_folder_destination(self._out))

    def _add(self, frames: Sequence[WrittenFrame], files: Sequence[list[NamedBytes]]) -> None:
        """Add each frame's files. If one frame is refused, none is added."""
        with self._lock:
            if self._is_closed:
                raise ValueError("this writer is closed; make a new one")
            digests: dict[str, int] = {}
            new: list[NamedBytes] = []
            for frame, own in zip(frames, files, strict=True):
                self._refuse_own_source(frame, own)
                digest = hash(tuple(own))
                earlier = digests.get(frame.stem, self._digests.get(frame.stem))
                if earlier is None:
                    digests[frame.stem] = digest
                    new += own
                elif earlier != digest:
                    raise written_before(frame)
            if taken := [name for name, _ in new if name in self._file_names]:
                raise refusal(taken[0], "belongs to another frame; give each file its own name")
            try:
                self._destination.add(new)
            except BaseException as error:
                # A file may be half written, so nothing may take its place from now on.
                self._discard(error)
                raise
            self._digests |= digests
            self._file_names.update(name for name, _ in new)

    def _refuse_own_source(self, frame: WrittenFrame, files: list[NamedBytes]) -> None:
        """Never replace the photograph that names the frame, which may be called FRAME.png too."""
        path = os.path.join(self._out, files[-1][0])
        if os.path.exists(path) and os.path.realpath(path) == os.path.realpath(frame.given):
            raise refusal(path, "is also the file that names the frame; write to another folder")

    def _closing_files(self, cautions: list[str]) -> list[NamedBytes]:
        """Return the files that describe all frames. No other writer is closing meanwhile."""
        return []

    def _discard(self, error: BaseException) -> None:
        self._is_closed = True
        self._stack.__exit__(type(error), error, error.__traceback__)

    def _finish(self) -> None:
        cautions: list[str] = []
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
            # The turn lasts until the files are in place, so that two ranks that have the same
            # frame cannot leave a mixture of their files.
            with ExitStack() as turn, self._stack:
                if not self._is_zip:
                    turn.enter_context(turn_in(self._out))
                self._destination.add(self._closing_files(cautions))
        if isinstance(self._destination, ZipDestination):
            cautions += size_caution(self._destination.size)
        for text in cautions:
            warnings.warn(text, InputWarning, stacklevel=3)

    def close(self) -> None:
        """Put the files in place, as the end of a `with` block does.

        Warns:
            InputWarning: if an archive is larger than the server is reported to take.
        """
        self._finish()

    def __enter__(self: OwnWriter) -> OwnWriter:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self._finish()
        else:
            with self._lock:
                self._discard(error)

    def __del__(self) -> None:
        # `_digests` is absent if the arguments were refused.
        if getattr(self, "_digests", None) and not self._is_closed:
            remedy = "use it in a `with` block, or call `close()`"
            text = f"{self!r} was never closed, so none of its files was written; {remedy}"
            warnings.warn(text, InputWarning, stacklevel=2)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._out!r}, frames={len(self._digests)})"


def written_before(frame: WrittenFrame) -> InputError:
    remedy = "use one writer for each run, and give each frame its own name"
    return InputError(
        [Problem(None, f"was written before with other values; {remedy}", frame.stem)]
    )
