"""The list of commands, and running the one that the arguments name."""

import argparse
import importlib
from collections.abc import Sequence

from cseval_fast.tasks import SUMMARIES

TYPE_CHECKING = False  # Importing typing would add a tenth to the time of `cseval --help`.
if TYPE_CHECKING:
    from typing import NoReturn

# Each command is a module with `configure(parser, task_name)` and `run(args)`, and only the one in
# use is imported. The commands named after tasks share the module `scoring`. `run` is the
# exception: `main` calls it directly, because its arguments belong to another program.
_COMMANDS = {
    "sweep": "score many runs against one ground truth",
    "table": "show a sweep's scores as text, CSV, JSON, Markdown or LaTeX",
    "plot": "draw a sweep's score by step or by another field",
    "compare": "test whether two runs really differ",
    "report": "write a sweep as one HTML page",
    "submit": "pack predictions for the evaluation server",
    "prepare": "write train-id images and panoptic ground truth",
    "run": "run an unedited script or framework on the fast scorer",
    "demo": "generate street scenes and score them",
}


class _Parser(argparse.ArgumentParser):
    """A parser that escapes control characters in its error messages."""

    def __init__(
        self, prog: str, description: str | None = None, add_help: bool = True, **_: object
    ) -> None:
        # Without a fixed width, argparse imports shutil, and with it three compression modules, on
        # every run.
        super().__init__(
            prog,
            description=description,
            formatter_class=lambda prog: argparse.HelpFormatter(prog, width=88),
            add_help=add_help,
            allow_abbrev=False,
        )

    def error(self, message: str) -> "NoReturn":
        from cseval_fast.base.errors import printable

        super().error(printable(message))


def _task_in(argv: Sequence[str]) -> str:
    """Return the value of --task. It is read first, because other options depend on it."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--task", nargs="?")
    name = early.parse_known_args(argv)[0].task
    return str(name) if name in SUMMARIES else "pixel"  # The real parser refuses an unknown one.


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """Set up only the command that `argv` starts with. Without one, print the help or an error."""
    summaries, name = SUMMARIES | _COMMANDS, argv[0]
    if name not in summaries:
        from cseval_fast._version import version

        parser = _Parser("cseval", "The official Cityscapes scores, fast.")
        parser.add_argument("--version", action="version", version=f"cseval-fast {version}")
        commands = parser.add_subparsers(required=True, metavar="COMMAND")
        for each, summary in summaries.items():
            commands.add_parser(each, help=summary, add_help=False)  # It is only listed.
        parser.parse_args(argv)
        parser.error("the command must come first")
    parser = _Parser(f"cseval {name}", summaries[name])
    module_name, task_name = ("scoring", name) if name in SUMMARIES else (name, _task_in(argv))
    module = importlib.import_module(f"{__package__}.{module_name}")
    module.configure(parser, task_name)
    parser.set_defaults(run=module.run)
    return parser.parse_args(argv[1:])


def run_command(argv: Sequence[str]) -> int:
    """Run the command, and turn expected errors into a message and the status 1."""
    args = _parse(argv or ["--help"])
    from cseval_fast.base.errors import InputError, printable
    from cseval_fast.cli.common import complain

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
