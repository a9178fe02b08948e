"""A ground truth that stays in memory, for programs that score more than once."""

import os
from typing import TYPE_CHECKING, Any, Generic

from cseval_fast.base.errors import InputError, Problem, Problems, refusal
from cseval_fast.base.files import StrPath, unreadable
from cseval_fast.base.parallel import Progress, thread_count
from cseval_fast.base.sources import Source, as_folder, open_folder
from cseval_fast.datasets.records import dataset_named
from cseval_fast.labels import LabelTable, optional_table
from cseval_fast.tasks.protocol import (
    OptionsType,
    ResultType,
    Task,
    TruthType,
    evaluate_files,
    score_files,
)
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    from cseval_fast.base.snapshots import Snapshot


class _Opened:
    """One task's truth. Every use of it must report the `problems` of its listing."""

    def __init__(
        self, truth: Any, problems: list[Problem], files: "Snapshot", folders: "dict[str, Snapshot]"
    ) -> None:
        self.truth, self.problems, self.files, self.folders = truth, problems, files, folders
        self.process = os.getpid()


class GroundTruth:
    """A ground truth that decodes each frame once, when it is first needed, and keeps it as runs.

    Pass it as `gt=` to `evaluate_pixel`, `evaluate_instance`, `evaluate_panoptic`, `sweep` or a
    scorer. It is a snapshot: later changes to a file that it holds go unnoticed. It holds up to
    500 MB for each task. Further frames are decoded each time, and refused if they have changed.

    Threads and forks may share it. A pickle holds only its arguments, so another process reads the
    files anew.

    Args:
        path: a dataset root, gtFine, a split's folder, a zip archive or a panoptic JSON file.
        split, dataset, labels: as for `evaluate_pixel`.

    Raises:
        InputError: if nothing is at `path`.
        TypeError: if `path` is a list of files, or anything else but one path.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        split: str | None = None,
        dataset: str | None = None,
        labels: LabelTable | StrPath | None = None,
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            wanted = "the ground truth must be one path, such as that of a folder or a zip archive"
            raise TypeError(f"{wanted}, and not a {type(path).__name__}")
        try:
            os.stat(path)
        except OSError as error:
            raise unreadable(os.fspath(path), error) from None
        # The path is absolute because frames are read later, maybe from another current folder.
        self.path = os.path.abspath(path)
        dataset = dataset and dataset_named(dataset).name
        choices = {"split": split, "dataset": dataset, "labels": optional_table(labels)}
        self._choices = {name: value for name, value in choices.items() if value is not None}
        self._opened: dict[str, _Opened] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": {}}

    def __deepcopy__(self, memo: object) -> "GroundTruth":
        """It never changes, so copies of a scorer or a model can share it."""
        return self

    def __repr__(self) -> str:
        choices = "".join(f", {name}={value!r}" for name, value in self._choices.items())
        return f"GroundTruth({self.path!r}{choices})"


def as_ground_truth(gt: "GroundTruth | StrPath") -> GroundTruth:
    return gt if isinstance(gt, GroundTruth) else GroundTruth(gt)


class HeldTruth(Generic[TruthType]):
    """One task's view of a `GroundTruth`. It pickles as small as that does.

    Attributes:
        options: the caller's options, with the split, dataset and labels of the `GroundTruth`.
    """

    def __init__(self, source: GroundTruth, task: Task[Any, TruthType, Any], options: Any) -> None:
        for name in source._choices:
            if not hasattr(options, name):
                remedy = "make the GroundTruth without it"
                raise refusal(None, f"the {task.name} task takes no `{name}=`; {remedy}")
        self.source, self.task, self.options = source, task, options._replace(**source._choices)
        if "labels" in source._choices:
            # Other options may change the labels, as `ignore_value` does.
            self.options = task.make_options(**self.options._asdict())
        for name in source._choices:
            if getattr(options, name) not in (None, getattr(self.options, name)):
                message = f"`{name}=` differs from that of the GroundTruth; state it only there"
                raise refusal(None, message)
        chosen = [getattr(self.options, name, None) for name in ("split", "gt_folder")]
        self._key = repr([task.name, chosen, task.truth_settings(self.options)])

    def _opened(self) -> _Opened:
        opened = self.source._opened.get(self._key)
        if opened is None or (opened.process != os.getpid() and self._is_archive()):
            opened = self.source._opened[self._key] = self._open()
        return opened

    def _is_archive(self) -> bool:
        """Forks would share the position in an open archive, and disturb each other's reads."""
        return os.path.isfile(self.source.path) and not self.source.path.endswith(".json")

    def _open(self) -> _Opened:
        from cseval_fast.base.snapshots import Snapshot

        task, options, problems = self.task, self.options, Problems()
        files = Snapshot(as_folder(task.open_gt(self.source.path, options)))
        paths = {name: getattr(options, name) for name in task.truth_folders}
        folders = {name: Snapshot(open_folder(os.fspath(p))) for name, p in paths.items() if p}
        truth = task.open_truth(files, options._replace(**folders), problems)
        truth.keep_frames()
        return _Opened(truth, list(problems), files, folders)

    def truth(self, problems: Problems | None = None) -> TruthType:
        """The faults of its listing are added to `problems`, or raised if that is None."""
        opened = self._opened()
        if problems is not None:
            problems += opened.problems
        elif opened.problems:
            raise InputError(opened.problems)
        truth: TruthType = opened.truth
        return truth

    def digest(self, threads: int | None = None) -> str:
        """Decode every frame, and return the digest by which a sweep knows this truth."""
        from cseval_fast.base.digests import digest_of

        problems = Problems()
        self.truth(problems).read_all(problems, threads)
        opened = self._opened()
        # Only the content of these folders goes into the digest, so they can be moved.
        digests = {name: folder.digest() for name, folder in opened.folders.items()}
        settings = self.task.truth_settings(self.options._replace(**digests))
        return digest_of([self.task.name, opened.files.digest(), settings])


def evaluate(
    task: Task[OptionsType, TruthType, ResultType],
    gt: Source | GroundTruth,
    pred: Source,
    options: OptionsType,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ResultType:
    """Like `evaluate_files`, but `gt` may also be a `GroundTruth`, which keeps its frames."""
    if threads is not None:
        thread_count(threads)  # This refuses a wrong number before any file is read.
    if not isinstance(gt, GroundTruth):
        return evaluate_files(task, gt, pred, options, threads, progress)
    work, held = Work(threads=threads, progress=progress), HeldTruth(gt, task, options)
    truth = held.truth(work.problems)
    result = score_files(task, truth, task.open_pred(pred, options), held.options, work)
    result._held_truth = held
    return result
