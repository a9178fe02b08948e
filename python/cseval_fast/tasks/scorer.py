"""What the scorers for arrays have in common: the frames that they have counted."""

import copy
import os
import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from cseval_fast.base.errors import InputError, Problem, Problems, refusal
from cseval_fast.base.parallel import map_in_threads, thread_count
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.ground_truth import HeldTruth
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.work import Work

FrameCounts = TypeVar("FrameCounts")
Self = TypeVar("Self", bound="Scorer[Any]")

_DEFAULT_THREADS = 4  # more gain little on one frame, and data loaders need the cores


def array_threads(threads: int | None) -> int:
    """The number of threads for work on arrays, given the user's `threads`."""
    cores = thread_count(threads)
    return cores if threads else min(cores, _DEFAULT_THREADS)


def frame_names(frame: Any, count: int | None = None) -> list[str | None]:
    """One name for each frame, from a name, a path, a number, or a sequence of them."""
    if frame is None:
        return [None] * (count or 0)
    if isinstance(frame, set | frozenset) and len(frame) > 1:
        raise refusal("frame", "is a set, which has no order; pass a list in the batch's order")
    frame = frame.tolist() if hasattr(frame, "tolist") else frame
    names = (
        [frame]
        if isinstance(frame, str | bytes) or not isinstance(frame, Iterable)
        else list(frame)
    )
    if count is not None and len(names) != count:
        raise refusal("frame", f"has {len(names)} names for {count} frames; give each its own")
    return [None if name is None else _as_text(name) for name in names]


def _as_text(name: Any) -> str:
    """Names may be scalars of NumPy or torch, and TensorFlow and HDF5 give them as bytes."""
    name = name.item() if hasattr(name, "item") else name
    return os.fsdecode(name) if isinstance(name, bytes | os.PathLike) else str(name)


class Ledger(Generic[FrameCounts]):
    """The counts of each frame. A named frame counts once. Several threads may use it at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._named: dict[str, FrameCounts] = {}
        self._unnamed: list[FrameCounts] = []

    def add(
        self,
        entries: list[tuple[str | None, FrameCounts]],
        check: Callable[[FrameCounts, FrameCounts], None] | None = None,
    ) -> None:
        """Add all of `entries` or none.

        `check` is given an earlier frame and the first new one, and raises if they do not belong
        together.
        """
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
    """Keeps the counts of the frames that a task's scorer has seen, and merges them.

    `settings` is whatever two scorers must agree on for their frames to be merged. `held` is the
    ground truth, or None if that comes as arrays with each update.
    """

    def __init__(self, settings: object, threads: int | None, held: HeldTruth[Any] | None) -> None:
        self._held = held
        self._settings = settings, held and [frame.frame for frame in held.truth().frames]
        self._threads = array_threads(threads)
        self._frames: Ledger[FrameCounts] = Ledger()

    def _check_truth_arguments(self, gt: Any, *others: Any) -> None:
        """Refuse an update that has no truth, or that has one although the scorer holds its own."""
        if self._held is None and gt is None:
            raise refusal("gt", "is missing; pass it here, or give the scorer `gt=` with a path")
        if self._held and any(each is not None for each in (gt, *others)):
            message = "is held by this scorer; pass only the prediction and its `frame=`"
            raise refusal("the ground truth", message)

    def _true_frames(self, frame: Any) -> tuple[list[str], list[Any]]:
        """The names of the held frames that `frame` names, and their decoded truth."""
        assert self._held
        truth, problems, given = self._held.truth(), Problems(), frame_names(frame)
        if not given or None in given:
            raise refusal("frame", "is missing; pass each frame's name, or a path that holds it")
        files = [truth.frame_named(str(name)) for name in given]
        decoded = map_in_threads(lambda each: truth.read(each, problems), files, self._threads)
        problems.raise_if_any()
        return [each.frame for each in files], decoded

    def _counts_in_order(self) -> list[tuple[str | None, FrameCounts]]:
        """Put the counts in a held truth's order, so that sums round as they do for files."""
        if self._held is None:
            return self.counts()
        counts = dict(self.counts())
        names = (frame.frame for frame in self._held.truth().frames)
        return [(name, counts[name]) for name in names if name in counts]

    def missing_frames(self) -> list[str]:
        """The names of the held truth's frames that have not been counted."""
        counted = {name for name, _ in self.counts()}
        frames = self._held.truth().frames if self._held else []
        return [each.frame for each in frames if each.frame not in counted]

    def _left_out(self) -> int:
        """The number of the held truth's frames that have not been counted."""
        return len(self._held.truth().frames) - len(self) if self._held else 0

    def _link_to_truth(self, result: Result) -> None:
        if self._held:
            result._held_truth = self._held
            work = Work(findings=result.findings)
            self._held.truth().account(result.frames, unused=(), subset=True, work=work)

    def counts(self) -> list[tuple[str | None, FrameCounts]]:
        """All that is kept of the frames. It pickles, for `add_counts` of an equal scorer."""
        return self._frames.entries()

    def add_counts(self, counts: list[tuple[str | None, FrameCounts]]) -> None:
        self._frames.add(counts)

    def merge(self: Self, other: Self) -> None:
        """Add the frames of `other`, which stays as it is. A name in both counts once."""
        if type(self) is not type(other) or self._settings != other._settings:
            raise ValueError(
                "scorers with different ids, labels, measures or truths cannot be merged"
            )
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
        """A scorer without frames is still a scorer, so `if scorer:` must not ask its length."""
        return True


def check_truth_ids(gt: object, gt_ids: object) -> None:
    """Require `gt_ids` for a truth in arrays, which unlike files do not show their numbering."""
    if gt is None and gt_ids is None:
        raise TypeError("pass gt= with the ground truth's path, or gt_ids= to pass it as arrays")


def table_in(*stated: object) -> LabelTable | None:
    """Return the first label table among `stated`, since one may stand in for a numbering."""
    return next((each for each in stated if isinstance(each, LabelTable)), None)
