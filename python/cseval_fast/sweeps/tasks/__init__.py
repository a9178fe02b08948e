"""What a sweep needs of a task. Each module here fits `Task`."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from cseval_fast.inputs.files import Folder

TASKS = ("pixel", "instance", "panoptic", "box3d")


class Scored(NamedTuple):
    scores: dict[str, float]
    """The task's means, the one to rank by first, then its scores by class."""
    counts: dict[str, Any]
    """NumPy arrays of numbers or text: what each frame contributed."""
    details: dict[str, Any]
    """Whatever else is needed to use the counts; it must suit JSON."""
    deviations: list[str]
    """How this run departs from the official protocol."""


class Task(Protocol):
    MEANS: tuple[str, ...]
    SUFFIXES: frozenset[str]
    """Of the files in a run that can affect its score."""
    TRUTH_OPTIONS: tuple[str, ...]
    RUN_OPTIONS: tuple[str, ...]
    COUNTING_VERSION: int
    """Raise it when the same files can give other counts. Stored runs are then scored again."""
    SCORING_VERSION: int
    """Raise it when the same counts can give other scores. Stored rows are then recomputed."""

    def open_files(self, path: str) -> Folder:
        """The ground truth or a run, as one tree that holds every file that will be read."""

    def prepare_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """With defaults filled in and files read, so that equal settings have an equal repr."""

    def load_truth(self, gt: Folder, options: Mapping[str, Any], threads: int | None) -> Any:
        """Read all of the truth that any run will need. Raises InputError."""

    def score(
        self, truth: Any, run: Folder, options: Mapping[str, Any], threads: int | None
    ) -> Scored:
        """Raises InputError."""

    def scores_of(self, counts: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, float]:
        """The scores, computed again from what `score` returned for storing."""


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise ValueError(f"the task must be one of {', '.join(TASKS)}, not {name!r}")
    task: Any = importlib.import_module(f"{__name__}.{name}")
    return task  # type: ignore[no-any-return]


def class_column(score: str, name: str) -> str:
    """Distinct from the means' columns, even for a class that is called "class"."""
    is_reserved = name in ("class", "category", "things", "stuff")
    return f"{score}_{name}{' (class)' if is_reserved else ''}"
