"""Running `cseval`."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from cseval_fast.cli import main

PATIENCE_SECONDS = 120
"""Only so that a hang fails its test; it is no target."""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def cseval(*arguments):
    """Run the command in this process."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())


def command_line(*arguments, prelude=None):
    """A command for a new process, which runs the Python code `prelude` first."""
    start = ["-m", "cseval_fast"]
    if prelude:
        start = ["-c", f"{prelude}\nfrom cseval_fast.cli import console\nconsole()"]
    return [sys.executable, *start, *map(str, arguments)]


def cseval_process(*arguments, prelude=None, **options):
    """Run the command in a new process; `options` go to `subprocess.run`."""
    command = command_line(*arguments, prelude=prelude)
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def resource_limit(name, value):
    """A prelude that caps a resource, such as "RLIMIT_AS"."""
    return f"import resource; resource.setrlimit(resource.{name}, ({value},) * 2)"
