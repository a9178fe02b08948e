"""What a task supplies. Commands, sweeps, reports and submissions use nothing else of it.

Every way of scoring files takes the same steps:

    options -> open the truth -> count each frame -> a result, whose counts can be stored
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import Files, Source, open_source
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.truth import Truth
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.storing import StoredCounts
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class Options(Protocol):
    """A named tuple of everything that affects a task's scores."""

    @property
    def match(self) -> str | None: ...
    def _asdict(self) -> dict[str, Any]: ...
    @property
    def _replace(self) -> Callable[..., Any]: ...


OptionsType = TypeVar("OptionsType", bound=Options)
TruthType = TypeVar("TruthType", bound=Truth[Any])
ResultType = TypeVar("ResultType", bound=Result)


class ExtraOutput:
    """A further file that a task's command can write, such as a plot.

    `check` raises InputError, before the work starts, if that path cannot be written.
    """

    def __init__(
        self,
        option: str,
        help: str,
        check: Callable[[str], object],
        write: Callable[[Any, str], None],
    ) -> None:
        self.option, self.help, self.check, self.write = option, help, check, write


class Task(Protocol[OptionsType, TruthType, ResultType]):
    """A task subclasses this, so that mypy checks it and it inherits the optional steps."""

    name: str
    means: tuple[str, ...]
    """The columns of a short table. Runs are ranked by the first."""
    measure_means: tuple[str, ...] = ()
    """The columns that follow them, for the runs that have those further measures."""
    gt_help: str
    pred_help: str
    suffixes: frozenset[str]
    """Of the files that the task reads."""

    run_options: tuple[str, ...]
    """The options in which the runs of one table may differ."""
    single_run_options: tuple[str, ...] = ()
    """The options that make no sense for several runs at once."""
    truth_folders: tuple[str, ...] = ()
    """The options that name further folders of the truth."""
    counting_version: int = 1
    """Raise it when the same files can give other counts. Stored runs are then scored again."""
    scoring_version: int = 1
    """Raise it when the same counts can give other scores. Stored rows are then recomputed."""

    numberings: tuple[str, ...] = ()
    """The names that `pred_ids` can take. Empty if the task's predictions hold no ids."""
    extra_outputs: tuple[ExtraOutput, ...] = ()

    # ---- Options ----

    @abstractmethod
    def make_options(self, **keywords: Any) -> OptionsType:
        """Check the user's keywords, read the files that they name, and fill in the defaults."""

    @abstractmethod
    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        """Offer those keywords as flags. One that is not given must be None."""

    # ---- Scoring ----

    def open_files(self, source: Source) -> Files:
        """The truth or the predictions, as the user has named them."""
        return open_source(source, self.suffixes)

    def open_gt(self, gt: Source, options: OptionsType) -> Files:
        return self.open_files(gt)

    def open_pred(self, pred: Source, options: OptionsType) -> Files:
        return self.open_files(pred)

    def paths_read(self, path: str) -> list[str]:
        """The files and folders that are read when the user names `path`."""
        return [path]

    @abstractmethod
    def open_truth(self, gt: Files, options: OptionsType, problems: Problems) -> TruthType:
        """List the frames. Their files are decoded when they are needed."""

    @abstractmethod
    def score(self, truth: TruthType, pred: Files, options: OptionsType, work: Work) -> ResultType:
        """Raises InputError with the problems of `work` and its own, if there are any."""

    @abstractmethod
    def describe(self, result: ResultType) -> str:
        """The result as text for a terminal."""

    # ---- Sweeps ----

    def truth_settings(self, options: OptionsType) -> list[object]:
        """What the runs of one table must share. The repr of this is part of the stored format."""
        return []

    def run_settings(self, options: OptionsType) -> dict[str, Any]:
        """The `run_options`, in a form that suits JSON."""
        return {name: getattr(options, name) for name in self.run_options}

    def with_run_settings(self, options: OptionsType, settings: Mapping[str, Any]) -> OptionsType:
        """`options` with the `run_options` that a stored run was scored with."""
        defaults = self.make_options()._asdict()
        changed: OptionsType = options._replace(
            **{n: settings.get(n, defaults[n]) for n in self.run_options}
        )
        return changed

    @abstractmethod
    def store(self, result: ResultType, gt: str, pred: str) -> "StoredCounts":
        """`gt` and `pred` are the paths below which the result's files lie."""

    @abstractmethod
    def restore(self, stored: "StoredCounts") -> ResultType:
        """The result again. Raises KeyError if an earlier release stored too little for that."""

    # ---- Optional steps ----

    def add_summary_options(self, parser: "argparse.ArgumentParser") -> None:
        """Offer flags on the task's own command that ask for further means of one result."""
        return

    def summaries(self, result: ResultType, args: "argparse.Namespace") -> dict[str, float]:
        """The means that those flags ask for, by name."""
        return {}

    def was_counted_against(self, result: ResultType, truth: TruthType) -> bool:
        """Whether the counts prove that they are of this truth, whatever digest they carry."""
        return False

    def analysis(self) -> "Analysis[ResultType]":
        """What comparisons, slices and reports need."""
        message = f"the {self.name} task has no comparisons, reports or slices"
        raise refusal(None, f"{message}; `cseval table` shows a sweep of any task")

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        """Write generated files under `root`, and return the paths of truth and predictions."""
        raise refusal(None, f"the {self.name} task has no generated example")

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        """Write the archive for the evaluation server."""
        raise refusal(None, f"the {self.name} task has no evaluation server")


AnyTask = Task[Any, Any, Any]
"""For code that only hands a task's own options, truth and results back to it."""


def evaluate_files(
    task: Task[OptionsType, TruthType, ResultType],
    gt: Source,
    pred: Source,
    options: OptionsType,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ResultType:
    """Score one set of predictions, and keep none of the frames that are decoded."""
    work = Work(threads=threads, progress=progress)
    gt_files, pred_files = task.open_gt(gt, options), task.open_pred(pred, options)
    return score_files(
        task, task.open_truth(gt_files, options, work.problems), pred_files, options, work
    )


def score_files(
    task: Task[OptionsType, TruthType, ResultType],
    truth: TruthType,
    pred: Files,
    options: OptionsType,
    work: Work,
) -> ResultType:
    """The task's result, with all that was found on the way to it."""
    result = task.score(truth, pred, options, work)
    result.findings.extend(work.findings)
    return result
