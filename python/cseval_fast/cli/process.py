"""What the command changes in its process: signals, warnings, streams, memory and the exit."""

import atexit
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from cseval_fast.base.memory import keep_freed_buffers

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` only adds enums to this, which are slow to build.


def _exit_on_signal(number: int, _frame: object) -> None:
    """Unwind the stack as Ctrl-C does, so that drafts are removed and helpers are ended."""
    raise SystemExit(128 + number)


def _format_warning(message: object, *_: object, **__: object) -> str:
    from cseval_fast.base.errors import printable
    from cseval_fast.base.terminal import with_flags

    return f"cseval: warning: {printable(with_flags(str(message)))}\n"


def _import_argparse_untranslated() -> None:
    """Keep argparse from loading gettext and looking for translations, since Python has none."""
    stand_in = ModuleType("gettext")
    vars(stand_in).update(gettext=str, ngettext=lambda one, many, n: one if n == 1 else many)
    if sys.modules.setdefault("gettext", stand_in) is stand_in:
        with suppress(ImportError):  # An argparse that needs more is imported as usual later.
            import argparse  # noqa: F401
        del sys.modules["gettext"]


@contextmanager
def command_process() -> Iterator[None]:
    """Set up the process for a command. At the end, exit with 1 if its output cannot be flushed."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell closed it before we started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:  # Under nohup, SIGHUP stays ignored.
            signal.signal(number, _exit_on_signal)
    keep_freed_buffers()
    # NumPy's OpenBLAS starts a thread for each core, and by default they spin for a tenth of a
    # second before they sleep. That takes the cores from our own threads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    _import_argparse_untranslated()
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


def exit_quickly(status: int) -> None:
    """Exit as `sys.exit` does, but do not free every object, which takes a few milliseconds."""

    def run_other_handlers_and_leave() -> None:
        atexit.unregister(run_other_handlers_and_leave)
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    atexit.register(run_other_handlers_and_leave)
    sys.exit(status)
