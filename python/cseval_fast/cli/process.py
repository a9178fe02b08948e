"""How the command's process meets signals, warnings and closed streams."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn


def _exit_on_signal(number: int, _frame: object) -> NoReturn:
    """Unwind the stack as Ctrl-C does, so that drafts are removed and helpers are ended."""
    raise SystemExit(128 + number)


def _format_warning(message: object, *_: object, **__: object) -> str:
    from cseval_fast.errors import printable

    return f"cseval: warning: {printable(str(message))}\n"


@contextmanager
def command_process() -> Iterator[None]:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell closed it before we started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:  # Under nohup, SIGHUP stays ignored.
            signal.signal(number, _exit_on_signal)
    warnings.formatwarning = _format_warning
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            with suppress(OSError):
                print(f"cseval: cannot print: {error.strerror}", file=sys.stderr, flush=True)
        # Python flushes both streams once more at exit, and would print the same failure.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(1)
