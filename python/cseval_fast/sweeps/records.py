"""What a sweep stores about itself and about each run, besides the counts."""

from typing import Any, NamedTuple

from cseval_fast.base.errors import Problem

RunKey = tuple[str, str | None]
"""A run's path and its `match` option. One folder holds several runs if `match` picks the files."""


class Setup(NamedTuple):
    """What runs must share to stand in one table."""

    task: str
    gt: str
    truth_digest: str


class Record(NamedTuple):
    """A stored run, without its counts. The defaults are what format 1 implies."""

    path: str
    options: dict[str, Any]
    truth_digest: str
    content_digest: str
    """Of every file in the run that is of a kind which the task reads."""
    stamp: str
    """Of the sizes and times of those files."""
    scores: dict[str, float]
    details: dict[str, Any]
    deviations: list[str]
    sweep_folder: str | None = None
    """Where the sweep was when `path` was recorded. It shows that a project has moved."""
    predictions_digest: str | None = None
    """Of the files that were scored, without their names. It shows that a run was renamed."""
    scored_at: float = 0
    """In seconds since 1970."""
    release: str = "0.1.0"
    counting_version: int = 1
    scoring_version: int = 1
    outdated: str | None = None
    """Why the row may not be what scoring the run now would give."""
    link_target: str | None = None
    """What `path` pointed to, if it is a symbolic link such as "latest"."""
    file: str | None = None
    """The name of its file in the store. None for a run that is not stored yet."""

    @property
    def key(self) -> RunKey:
        return self.path, self.options.get("match")

    @property
    def notes(self) -> list[str]:
        """All that a reader of its row must be told."""
        return [*self.deviations, *([f"outdated: {self.outdated}"] if self.outdated else [])]


class DamagedFile(NamedTuple):
    """A stored run that cannot be read."""

    file: str
    problem: Problem
    record: Record | None
    """Where its run is, as far as sweep.json knows. The other fields are blank."""
