"""Threads that work on whole frames and are gone when the work is."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Progress = Callable[[int, int], None]
"""Called on the caller's thread with the number of items done and their total."""


def thread_count(threads: int | None) -> int:
    """`threads`, or the number of cores that this process may use."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    return threads


def map_in_threads(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Answer]:
    """Apply `work` to each item and return the results in order.

    Not concurrent.futures: its import and its future for each item cost several percent of a run.
    """
    results: dict[int, Answer] = {}
    failures: list[BaseException] = []
    indices = iter(range(len(items)))

    def drain(report: Progress | None = None) -> None:
        try:
            for index in indices:
                if failures:
                    return
                results[index] = work(items[index])
                if report:
                    report(len(results), len(items))
        except BaseException as failure:  # Ctrl-C too: it must stop the other threads
            failures.append(failure)

    helpers = []
    try:
        for _ in range(min(thread_count(threads), len(items)) - 1):
            helper = threading.Thread(target=drain)
            helper.start()
            helpers.append(helper)
    except RuntimeError:
        pass  # the system allows no more threads, and those that it gave will do
    except BaseException as failure:
        failures.append(failure)
    drain(progress)
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    if progress:
        progress(len(items), len(items))
    return [results[index] for index in range(len(items))]
