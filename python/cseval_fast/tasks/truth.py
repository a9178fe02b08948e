"""What the ground truths of all tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from cseval_fast.base.errors import InputError, Problems, refusal
from cseval_fast.base.findings import CAUTION, Finding, Findings
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import Files
from cseval_fast.base.terminal import plural
from cseval_fast.datasets.accounting import account_for_unused, describe_dataset, refuse_swapped
from cseval_fast.datasets.pairing import Pairing, pair_by_name, pair_in_order
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.tasks.work import Work

Decoded = TypeVar("Decoded")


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
        self._held: dict[str, Decoded | None] = {}

    @abstractmethod
    def _decode(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        """None if the frame has faults. They are raised, or added to `problems`."""

    def _compacted(self, decoded: Decoded) -> Decoded:
        """The same in less memory, for a frame that is kept."""
        return decoded

    def read(self, frame: FrameFiles, problems: Problems) -> Decoded | None:
        if held := self._held.get(frame.frame):
            return held
        return problems.attempt(frame.frame, self._decode, frame, problems)

    def hold(self, problems: Problems, threads: int | None) -> None:
        """Decode every frame now and keep it, for many runs. Raises InputError."""

        def keep(frame: FrameFiles) -> Decoded | None:
            decoded = self.read(frame, problems)
            return None if decoded is None else self._compacted(decoded)

        names = [frame.frame for frame in self.frames]
        self._held = dict(zip(names, map_in_threads(keep, self.frames, threads), strict=True))
        problems.raise_if_any()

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
        lacking = self.account(len(pairing.frames), pairing.unused, subset, work)
        return pairing._replace(left_out=pairing.left_out + lacking)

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
