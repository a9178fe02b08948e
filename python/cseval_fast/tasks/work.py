"""How a task goes through the frames."""

from typing import NamedTuple

from cseval_fast.base.errors import Problems
from cseval_fast.base.findings import Findings
from cseval_fast.base.parallel import Progress


class Work(NamedTuple):
    """How a task goes through the frames. None of it affects the scores."""

    problems: Problems
    """Takes the faults of single frames, so that all of them are reported at once."""
    findings: Findings
    """Takes what the reader of the result should know."""
    threads: int | None = None
    progress: Progress | None = None
