"""What the ground truths of all tasks have in common."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from cseval_fast.base.errors import InputError, Problems, refusal
from cseval_fast.base.findings import CAUTION, Finding, Findings
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import Files
from cseval_fast.base.terminal import plural
from cseval_fast.datasets.accounting import account_for_unused, describe_dataset, refuse_swapped
from cseval_fast.datasets.names import FrameNames
from cseval_fast.datasets.pairing import Pairing, other_frame_pattern, pair_by_name, pair_in_order
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.tasks.work import Work

Decoded = TypeVar("Decoded")

MAX_HELD_BYTES = 500_000_000
"""That is about 3,600 frames of Cityscapes. Further frames are decoded each time they are used."""


def _bytes_in(value: object) -> int:
    """Estimate the memory of a decoded frame. Nearly all of it is in the runs of its images."""
    return sum(map(_bytes_in, value)) if isinstance(value, tuple) else sys.getsizeof(value)


class Truth(ABC, Generic[Decoded]):
    """The frames of a ground truth, which are decoded when they are needed.

    Attributes:
        path: what the user named, for messages.
        frames: in the order in which they are scored.
        dataset, labels: the dataset that was named or recognised, and its classes.
    """

    follows_dataset_rules = False
    """Whether the task applies the dataset's own rules, and not those of Cityscapes."""

    def __init__(self, found: FoundTruth) -> None:
        self.found = found
        self.path, self.frames = found.path, found.frames
        self.dataset, self.labels = found.dataset, found.labels
        self._held: dict[str, Decoded] = {}
        self._sound_frames: set[str] = set()
        self._room = 0

    def keep_frames(self) -> None:
        """From now on, decoded frames stay in memory until they take `MAX_HELD_BYTES`."""
        self._room = MAX_HELD_BYTES

    @property
    def has_room(self) -> bool:
        return self._room > 0

    def held(self, frame: FrameFiles) -> Decoded | None:
        return self._held.get(frame.frame)

    @abstractmethod
    def _decode(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        """None if the frame has faults. They are raised, or added to `problems`."""

    def _compacted(self, decoded: Decoded) -> Decoded:
        """The same in less memory, for a frame that is kept."""
        return decoded

    def read(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        if held := self.held(frame):
            return held
        own = Problems()
        decoded = own.attempt(frame.frame, self._decode, frame, own)
        problems += own
        if decoded is None or own:
            return decoded
        self._sound_frames.add(frame.frame)
        if not self.has_room:
            return decoded
        compacted = self._compacted(decoded)
        size = _bytes_in(compacted)
        self._room -= size
        return self._held.setdefault(frame.frame, compacted)

    def read_all(self, problems: Problems, threads: int | None) -> None:
        """Raises InputError with `problems` and the frames' own, if there are any."""
        unread = [frame for frame in self.frames if frame.frame not in self._sound_frames]
        # Returning the frames themselves would keep them all in memory until the last is read.
        map_in_threads(lambda frame: self.read(frame, problems) is not None, unread, threads)
        problems.raise_if_any()

    @cached_property
    def _by_name(self) -> tuple[FrameNames, dict[str, FrameFiles]]:
        frames = {frame.frame: frame for frame in self.frames}
        return FrameNames(frames, other_frame_pattern(self.found)), frames

    def frame_named(self, name: str) -> FrameFiles:
        """`name` is a frame's name, or any path that holds it."""
        names, frames = self._by_name
        if (found := names.frame_in_path(name)) is None:
            message = f"'{name}' names none of the {len(frames):,} frames in {self.path}"
            raise refusal("frame", f"{message}, such as {self.frames[0].frame}; check the split")
        return frames[found]

    def pair(
        self, pred: Files, match: str | None, subset: bool, suffixes: frozenset[str], work: Work
    ) -> Pairing:
        """Find each frame's file. Two whole lists are paired in order, and all else by name."""
        subset = subset or self.dataset.is_predicted_in_part
        if self.found.search is None and isinstance(pred, list) and not (subset or match):
            refuse_swapped(self.found, pred)
            pairing = pair_in_order(self.frames, pred, work.problems)
        else:
            pairing = pair_by_name(
                self.frames,
                pred,
                work.problems,
                match=match,
                subset=subset,
                suffixes=suffixes,
                whole=self.found,
            )
        if pairing.pictures:
            work.findings.note(
                f"passed over {plural(pairing.pictures, 'colour picture')} for the ids beside them"
            )
        pairing.left_out += self.account(len(pairing.frames), pairing.unused, subset, work)
        return pairing

    def account(self, scored: int, unused: Sequence[str], subset: bool, work: Work) -> int:
        """Say what was scored and what was not. Returns how many frames lack their truth."""
        describe_dataset(self.found, scored, work.findings, with_rules=self.follows_dataset_rules)
        return account_for_unused(self.found, unused, subset, work.problems, work.findings)


BLANK_TRUTH = "has no evaluated pixel, like the withheld truth of the test split"


def blank_truth_error(truth: Truth[Any], task: str) -> InputError:
    remedy = f"score the val split, or upload the output of `cseval submit --task {task}`"
    return refusal(truth.path, f"{BLANK_TRUTH}; {remedy}")


def note_blank_truth(findings: Findings) -> None:
    """A scorer only warns, so that it never ends a training run."""
    findings.add(Finding(CAUTION, f"the ground truth {BLANK_TRUTH}"))


def label_settings(labels: LabelTable | None, dataset: str | None) -> list[object]:
    """The labels and the dataset, for a sweep's digest. What is not given adds nothing to it."""
    table = labels or CITYSCAPES
    own = (table.labels, table.categories) if table.has_other_categories else table.labels
    return [own, dataset] if dataset else [own]
