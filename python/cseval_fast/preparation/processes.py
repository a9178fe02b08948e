"""A helper process for each thread, for work that holds the GIL.

multiprocessing does not fit here. Forking is unsafe while threads run, spawning runs the caller's
script again, and neither is allowed inside a worker of another pool.
"""

import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from cseval_fast.base.errors import InputError

Reply = TypeVar("Reply")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Helpers:
    """Helper processes that start on first use and end with the `with` block."""

    def __init__(self) -> None:
        self._by_thread: dict[int, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Helpers":
        return self

    def call(self, work: Callable[..., Reply], *args: object) -> Reply:
        """Run `work(*args)` in this thread's helper. Function, arguments and result must pickle."""
        thread = threading.get_ident()
        if thread not in self._by_thread:
            command = [sys.executable, "-c", _START, *map(str, sys.path)]
            pipe = subprocess.PIPE
            self._by_thread[thread] = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        process = self._by_thread[thread]
        assert process.stdin and process.stdout
        try:
            pickle.dump((work, args), process.stdin)
            process.stdin.flush()
            answer: Reply | InputError = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError("a helper process stopped; try `threads=1`") from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def __exit__(self, *_: object) -> None:
        for process in self._by_thread.values():
            # Leaving this block closes the process's pipes and waits for it.
            with suppress(BrokenPipeError), process:
                process.kill()


def serve() -> None:
    """Run in a helper: answer the pickled calls on standard input until the parent closes it."""
    # The parent handles Ctrl-C, and then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError):
        while True:
            work, args = pickle.load(sys.stdin.buffer)
            try:
                answer: Any = work(*args)
            except InputError as error:
                answer = error
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
