"""`cseval run`."""

import gc
import importlib
import os
import signal
import site
import sys
from collections.abc import Sequence

from cseval_fast.compat import install, names
from cseval_fast.compat.importing import python_adds_a_folder

_USAGE = f"""\
usage: cseval run (SCRIPT.py | -m MODULE | COMMAND) [ARGS...]

Run a program, and all that it starts, with the evaluation modules of cityscapesscripts
replaced by the fast ones. COMMAND is any program on the PATH, such as torchrun or bash,
or one of these, which need not be installed:
  {(chr(10) + "  ").join(names.COMMANDS)}"""

# Python reads this file at every start. Unlike a PYTHONPATH entry, it therefore also reaches child
# processes that set their own PYTHONPATH.
_HOOK = "cseval_fast_run.start" if sys.version_info >= (3, 15) else "cseval_fast_run.pth"


def launch(argv: Sequence[str]) -> int:
    """Run the program that `argv` names, and return its status unless it replaces this process.

    The arguments belong to that program, so they do not go through argparse.
    """
    argv = argv[1:] if argv[:1] == ["--"] else argv
    if not argv or argv[0] in ("-h", "--help"):
        print(_USAGE, file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 2
    sites = (*site.getsitepackages(), site.getusersitepackages())
    if not any(os.path.isfile(os.path.join(folder, _HOOK)) for folder in sites):
        remedy = "install cseval-fast into this environment with pip"
        print(f"cseval: {_HOOK} is not in site-packages; {remedy}", file=sys.stderr)
        return 1
    folder = os.path.dirname(names.__file__)
    os.environ["PATH"] = os.pathsep.join([os.path.join(folder, "bin"), *os.get_exec_path()])
    python_path = os.path.join(folder, "startup"), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, python_path))
    os.environ[names.RUN_VARIABLE] = sys.executable
    if argv[0] in names.COMMANDS:
        _call_reference_command(argv)
        return 0
    command = _command(argv[0], argv[1:])
    try:
        if os.name == "nt":  # On Windows, exec would return to the shell at once.
            import subprocess

            return subprocess.call(command)
        # Python ignores SIGPIPE, and the program would inherit that through exec.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        from cseval_fast.base.errors import printable  # Every other run is quicker without it.

        print(f"cseval: cannot run {printable(argv[0])}: {error.strerror}", file=sys.stderr)
        return 127


def _call_reference_command(argv: Sequence[str]) -> None:
    """Run one of the reference's commands in this process, which saves starting Python again."""
    if python_adds_a_folder():
        # After `python -m`, this is the current folder, whose modules could shadow the needed ones.
        del sys.path[0]
    sys.argv[:] = argv
    install()
    importlib.import_module(names.COMMANDS[argv[0]]).main()
    gc.freeze()  # This skips the garbage collection that Python would do at exit.


def _command(program: str, arguments: Sequence[str]) -> list[str]:
    """Return the command line that runs `program`, which is a script or any other program."""
    is_script = program.endswith(".py") or (
        os.path.isfile(program) and not os.access(program, os.X_OK)
    )
    if not is_script and not program.startswith("-"):
        return [program, *arguments]
    return [sys.executable, program, *arguments]
