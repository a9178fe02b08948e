"""The `cseval` command."""

import argparse
import gc
import importlib
import os
import sys
import warnings
from collections.abc import Sequence

from cseval_fast._version import version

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


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    def formatter(prog: str) -> argparse.HelpFormatter:
        # Left to find the width, argparse imports shutil and three compressors on every run.
        return argparse.HelpFormatter(prog, width=88)

    parser = argparse.ArgumentParser(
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
    """The program's entry point."""
    gc.set_threshold(200_000)  # a whole run makes fewer objects, and hardly any cycles
    warnings.formatwarning = lambda message, *_, **__: f"cseval: warning: {message}\n"
    status = main()
    gc.freeze()  # spares the collector its last sweep, at exit
    sys.exit(status)


def _run(args: argparse.Namespace) -> int:
    from cseval_fast.errors import InputError

    try:
        status: int | None = args.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        print(f"cseval: {error}", file=sys.stderr)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"cseval: {where}{error.strerror or error}", file=sys.stderr)
    except MemoryError:
        print("cseval: out of memory; try fewer --threads", file=sys.stderr)
    return 1
