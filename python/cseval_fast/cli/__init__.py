"""The `cseval` command."""

import gc
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    The status is 0 on success, 1 if input or output failed, and 130 after Ctrl-C.
    """
    argv = sys.argv[1:] if argv is None else argv
    try:
        if argv and argv[0] == "run":
            from cseval_fast.cli.run import launch

            return launch(list(argv[1:]))
        from cseval_fast.cli.commands import run_command

        return run_command(argv)
    except KeyboardInterrupt:
        return 130


def console(*, owns_exit: bool = True) -> None:
    """The program's entry point. Unlike `main`, it may change the state of the whole process.

    `owns_exit` is False where another program may catch the SystemExit and go on.
    """
    # A run makes fewer objects than this and hardly any cycles, so collecting garbage would only
    # waste time.
    gc.set_threshold(200_000)
    if sys.argv[1:2] == ["run"]:  # The user's program inherits signals and streams as they are.
        sys.exit(main())
    from cseval_fast.cli.process import command_process, exit_quickly

    with command_process():
        status = main()
    if owns_exit:
        exit_quickly(status)
    sys.exit(status)
