"""What a sweep stores about itself and about each run, besides the counts."""

from typing import Any, NamedTuple

from cseval_fast.base.errors import Problem

RunKey = tuple[str, str | None]
"""A run's path and its `match` option. One folder holds several runs if `match` picks the files."""


class Setup(NamedTuple):
    """The task and ground truth, which all runs in one table share."""

    task: str
    gt: str
    truth_digest: str


class Record(NamedTuple):
    """A stored run, without its counts. Fields that format 1 lacks have defaults."""

    path: str
    options: dict[str, Any]
    truth_digest: str
    content_digest: str
    """A digest of the names and bytes of all files in the run whose type the task reads."""
    stamp: str
    """A digest of those files' sizes and times, which is much quicker to check."""
    scores: dict[str, float]
    details: dict[str, Any]
    deviations: list[str]
    sweep_folder: str | None = None
    """Where the sweep was when `path` was recorded, to detect that the project has moved."""
    predictions_digest: str | None = None
    """A digest of the scored files without their names, to recognise a renamed run."""
    scored_at: float = 0
    """When scoring began, in seconds since 1970."""
    release: str = "0.1.0"
    counting_version: int = 1
    scoring_version: int = 1
    outdated: str | None = None
    """The reason why scoring the run now might give other numbers, if there is one."""
    link_target: str | None = None
    """The target of `path`, if that is a symbolic link such as "latest"."""
    name: str | None = None
    """The name that the user gave the run in a sweep, if any."""
    frames: int = 0
    """The number of scored frames. The store fills this in when it reads the run."""
    frames_digest: str = ""
    """A digest of those frames' names, which the store fills in too."""
    file: str | None = None
    """The name of the run's file in the store, or None if it is not stored yet."""

    @property
    def key(self) -> RunKey:
        return self.path, self.options.get("match")

    @property
    def given_name(self) -> str | None:
        """The name that the user gave the run, in a sweep or when adding it."""
        return self.name or self.options.get("added_as")

    @property
    def notes(self) -> list[str]:
        """The notes to show beside the run's row: its deviations, and whether it is outdated."""
        return [*self.deviations, *([f"outdated: {self.outdated}"] if self.outdated else [])]


class DamagedFile(NamedTuple):
    """A stored run that cannot be read."""

    file: str
    problem: Problem
    record: Record | None
    """The run's location according to sweep.json, with blank scores; None if it is not listed."""
