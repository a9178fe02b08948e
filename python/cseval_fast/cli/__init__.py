"""The `cseval` command."""

import argparse
import gc
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from cseval_fast._version import version
from cseval_fast.cli.process import command_process

# Each command is a module with `configure(parser)` and `run(args)`. Only the one in use is loaded.
_COMMANDS = {
    "pixel": "score semantic predictions: IoU and iIoU",
    "instance": "score instance masks: AP",
    "panoptic": "score panoptic predictions: PQ, SQ and RQ",
    "box3d": "score 3D vehicle boxes: the detection score",
    "sweep": "score many runs against one ground truth",
    "table": "a sweep's scores: sliced, grouped, as CSV, JSON, Markdown or LaTeX",
    "compare": "whether two runs really differ",
    "report": "a sweep as one HTML page",
    "submit": "pack predictions for the evaluation server",
    "prepare": "write train-id images and panoptic ground truth",
    "run": "run an unedited script or framework on the fast scorer",
    "demo": "generate street scenes and score them",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from cseval_fast.errors import printable

        super().error(printable(message))


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    def formatter(prog: str) -> argparse.HelpFormatter:
        # Left to find the width, argparse imports shutil and three compressors on every run.
        return argparse.HelpFormatter(prog, width=88)

    parser = _Parser(
        prog="cseval",
        description="The official Cityscapes scores, fast.",
        formatter_class=formatter,
    )
    parser.add_argument("--version", action="version", version=f"cseval-fast {version}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    is_known = bool(argv) and argv[0] in _COMMANDS
    for name in argv[:1] if is_known else _COMMANDS:
        summary = _COMMANDS[name]
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=formatter
        )
        if is_known:
            module = importlib.import_module(f"{__name__}.{name}")
            module.configure(command)
            if hasattr(module, "configure_task"):  # its other options depend on --task
                early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
                early.add_argument("--task", nargs="?", default="pixel")
                module.configure_task(command, early.parse_known_args(argv)[0].task)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0, 1 for input or output that failed, 130 after Ctrl-C."""
    argv = sys.argv[1:] if argv is None else argv
    try:
        if argv and argv[0] == "run":
            from cseval_fast.cli.run import launch

            return launch(list(argv[1:]))
        args = _parser(argv).parse_args(argv or ["--help"])
        return _run(args)
    except KeyboardInterrupt:
        return 130


def console() -> None:
    """The program's entry point. Unlike `main`, it may change the state of the whole process."""
    gc.set_threshold(200_000)  # A whole run makes fewer objects than this, and hardly any cycles.
    if sys.argv[1:2] == ["run"]:  # The user's program inherits signals and streams as they are.
        sys.exit(main())
    with command_process():
        status = main()
    gc.freeze()  # This spares the collector its last sweep, at exit.
    sys.exit(status)


def _run(args: argparse.Namespace) -> int:
    from cseval_fast.cli.common import complain
    from cseval_fast.errors import InputError, printable

    try:
        return args.run(args) or 0
    except BrokenPipeError:
        raise
    except InputError as error:
        complain(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        complain(printable(f"{where}{error.strerror or error}"))
    except MemoryError:
        complain("out of memory; try fewer --threads")
    return 1
