"""Running work on threads that end before the call returns."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import TypeVar

from cseval_fast.base.cores import available_cores

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Progress = Callable[[int, int], None]
"""A callback that is given the number of items done and the total, on the caller's thread."""

_LARGEST_BATCH = 64


def thread_count(threads: int | None) -> int:
    """Return `threads` or, if it is None, the number of cores that this process may use."""
    if threads is None:
        return available_cores()
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    return threads


def _threads_for(items: int, threads: int | None) -> int:
    """Return how many threads can share `items`. For a single one, the cores need no counting."""
    return 1 if items < 2 and threads is None else min(thread_count(threads), items or 1)


def map_in_threads(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Answer]:
    """Apply `work` to each item and return the results in order.

    This avoids concurrent.futures, because importing it and making a future for each item cost
    several percent of a run.
    """
    results: dict[int, Answer] = {}
    failures: list[BaseException] = []
    # All threads take their next item from this one iterator.
    indices = iter(range(len(items)))

    def work_through_items(report: Progress | None = None) -> None:
        try:
            for index in indices:
                if failures:
                    return
                results[index] = work(items[index])
                if report:
                    report(len(results), len(items))
        except BaseException as failure:  # Ctrl-C must stop the other threads too.
            failures.append(failure)

    helpers = []
    try:
        for _ in range(_threads_for(len(items), threads) - 1):
            from threading import Thread  # A run on one thread saves this import.

            helper = Thread(target=work_through_items)
            helper.start()
            helpers.append(helper)
    except RuntimeError:
        # The system allows no more threads, so carry on with those that have started.
        pass
    except BaseException as failure:
        failures.append(failure)
    work_through_items(progress)
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    if progress:
        progress(len(items), len(items))
    return [results[index] for index in range(len(items))]


def map_in_batches(
    work: Callable[[Sequence[Item]], list[Answer]],
    items: Sequence[Item],
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Answer]:
    """Like `map_in_threads`, but `work` is given several items at a time.

    The batches shrink towards the end, so that all threads finish at about the same time.
    """
    threads, starts = _threads_for(len(items), threads), [0]
    while (left := len(items) - starts[-1]) > 0:
        starts.append(starts[-1] + min(_LARGEST_BATCH, left // (2 * threads) or 1))
    batches = [items[start:end] for start, end in pairwise(starts)]
    report = progress and (lambda done, _: progress(starts[done], len(items)))
    return list(chain.from_iterable(map_in_threads(work, batches, threads, report)))
