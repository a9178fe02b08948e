"""The runs that a page shows: those of a sweep, or a single result."""

import os
from collections.abc import Iterable
from typing import Any, Protocol

from cseval_fast.sweeps.records import Record
from cseval_fast.tasks.protocol import AnyTask
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import restored_result, stored_counts


class PageRuns(Protocol):
    """The members of `Sweep` that a page uses."""

    task: AnyTask
    runs: dict[str, Record]

    def table(self) -> Iterable[dict[str, Any]]: ...
    def result(self, run: str) -> Any: ...
    def counts(self, run: str) -> dict[str, Any]: ...
    def truth_path(self) -> str: ...
    def run_path(self, run: str) -> str: ...


class SingleRun(PageRuns):
    """Presents one result as a sweep of one run would. `gt` and `pred` are its sources."""

    def __init__(self, task: AnyTask, result: Result, gt: str, pred: str) -> None:
        self.task, self._gt, self._pred = task, gt, pred
        self.name = os.path.basename(os.path.abspath(pred))
        self._stored = stored_counts(task, result, gt, pred)
        record = Record(
            path=pred,
            options={},
            truth_digest="",
            content_digest="",
            stamp="",
            scores=result.metrics(),
            details=self._stored.details,
            deviations=result.deviations,
        )
        self.runs = {self.name: record}
        self._result = restored_result(task, self._stored)

    def table(self) -> Iterable[dict[str, Any]]:
        return [{"run": self.name, **self.runs[self.name].scores}]

    def result(self, run: str) -> Any:
        return self._result

    def counts(self, run: str) -> dict[str, Any]:
        return self._stored.arrays

    def truth_path(self) -> str:
        return self._gt

    def run_path(self, run: str) -> str:
        return self._pred
