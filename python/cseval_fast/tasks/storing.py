"""A result as the counts that a sweep or a report stores, and back."""

from typing import Any, NamedTuple

from cseval_fast.base.findings import Finding
from cseval_fast.tasks.protocol import AnyTask, OptionsType, ResultType, Task, TruthType
from cseval_fast.tasks.result import Result

Arrays = dict[str, Any]
"""NumPy arrays of numbers or text, by name. "frame" has the names of the frames."""


class StoredCounts(NamedTuple):
    arrays: Arrays
    details: dict[str, Any]
    """Whatever else is needed to make a result of the arrays. It must suit JSON."""
    gt: str = ""
    """Where the truth was. It shows the dataset of a run that was stored without one."""


def stored_counts(task: AnyTask, result: Result, gt: str, pred: str) -> StoredCounts:
    arrays, details, _ = task.store(result, gt, pred)
    if result.conditions:
        details = details | {"conditions": result.conditions}
    return StoredCounts(arrays, details | {"findings": result.findings})


def restored_result(
    task: Task[OptionsType, TruthType, ResultType], stored: StoredCounts
) -> ResultType:
    result = task.restore(stored)
    result.conditions = stored.details.get("conditions", {})
    result.findings.extend(map(Finding._make, stored.details.get("findings", ())))
    return result
