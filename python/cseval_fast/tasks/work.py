"""How a task goes through the frames."""

from cseval_fast.base.errors import Problems
from cseval_fast.base.findings import Findings
from cseval_fast.base.parallel import Progress


class Work:
    """How a task goes through the frames. None of it affects the scores.

    Attributes:
        problems: takes the faults of single frames, so that all of them are reported at once.
        findings: takes what the reader of the result should know.
    """

    def __init__(
        self,
        problems: Problems | None = None,
        findings: Findings | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.problems = Problems() if problems is None else problems
        self.findings = Findings() if findings is None else findings
        self.threads, self.progress = threads, progress
