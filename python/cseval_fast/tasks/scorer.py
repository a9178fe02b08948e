"""What the scorers for arrays have in common: the frames that they have counted."""

import copy
import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from cseval_fast.base.errors import InputError, Problem, refusal
from cseval_fast.base.parallel import thread_count

FrameCounts = TypeVar("FrameCounts")
Self = TypeVar("Self", bound="Scorer[Any]")

_DEFAULT_THREADS = 4  # more gain little on one frame, and data loaders need the cores


def frame_names(frame: Any, count: int) -> list[str | None]:
    """One name for each of `count` frames, from a name, a number, or a sequence of them."""
    if frame is None:
        return [None] * count
    frame = frame.tolist() if hasattr(frame, "tolist") else frame
    names = (
        [frame]
        if isinstance(frame, str | bytes) or not isinstance(frame, Iterable)
        else list(frame)
    )
    if len(names) != count:
        raise refusal("frame", f"has {len(names)} names for {count} frames; give each its own")
    return [
        None if name is None else str(name.item() if hasattr(name, "item") else name)
        for name in names
    ]


class Ledger(Generic[FrameCounts]):
    """FrameCounts by frame. A named frame counts once. Safe to use from several threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._named: dict[str, FrameCounts] = {}
        self._unnamed: list[FrameCounts] = []

    def add(
        self,
        entries: list[tuple[str | None, FrameCounts]],
        check: Callable[[FrameCounts, FrameCounts], None] | None = None,
    ) -> None:
        """Add all of `entries` or none. `check` sees an earlier frame and the first new one."""
        with self._lock:
            earlier = self._unnamed[0] if self._unnamed else next(iter(self._named.values()), None)
            if check and entries and earlier is not None:
                check(earlier, entries[0][1])
            new: dict[str, FrameCounts] = {}
            for name, counts in entries:
                if (
                    name is not None
                    and new.setdefault(name, self._named.get(name, counts)) != counts
                ):
                    message = "was counted before with other values; reset() between runs"
                    raise InputError(
                        [Problem(None, f"{message}, and give each frame its own name", name)]
                    )
            self._named |= new
            self._unnamed += [counts for name, counts in entries if name is None]

    def entries(self) -> list[tuple[str | None, FrameCounts]]:
        """Named frames sorted by name, as files are; then the others as they came."""
        with self._lock:
            named = [(name, self._named[name]) for name in sorted(self._named)]
            return [*named, *((None, counts) for counts in self._unnamed)]

    def clear(self) -> None:
        with self._lock:
            self._named.clear()
            self._unnamed.clear()

    def __len__(self) -> int:
        return len(self._named) + len(self._unnamed)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), (self.entries(),)

    def __setstate__(self, state: tuple[list[tuple[str | None, FrameCounts]]]) -> None:
        self.add(*state)


class Scorer(Generic[FrameCounts]):
    """`settings` is whatever two scorers must agree on for their frames to be merged."""

    def __init__(self, settings: object, threads: int | None) -> None:
        self._settings = settings
        cores = thread_count(threads)
        self._threads = cores if threads else min(cores, _DEFAULT_THREADS)
        self._frames: Ledger[FrameCounts] = Ledger()

    def counts(self) -> list[tuple[str | None, FrameCounts]]:
        """All that is kept of the frames. It pickles, for `add_counts` of an equal scorer."""
        return self._frames.entries()

    def add_counts(self, counts: list[tuple[str | None, FrameCounts]]) -> None:
        self._frames.add(counts)

    def merge(self: Self, other: Self) -> None:
        """Add the frames of `other`, which stays as it is. A name in both counts once."""
        if type(self) is not type(other) or self._settings != other._settings:
            raise ValueError("scorers with different ids, ignore_index or labels cannot be merged")
        self.add_counts(other.counts())

    def emptied(self: Self) -> Self:
        """A new scorer with the same settings."""
        scorer = copy.copy(self)
        scorer._frames = Ledger()
        return scorer

    def reset(self) -> None:
        self._frames.clear()

    def __len__(self) -> int:
        return len(self._frames)

    def __bool__(self) -> bool:
        return True
