"""Options and output that several commands share."""

import argparse
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import printable
from cseval_fast.base.parallel import Progress
from cseval_fast.base.terminal import with_flags
from cseval_fast.tasks import SUMMARIES

if TYPE_CHECKING:
    from cseval_fast.sweeps.analysis import Sweep
    from cseval_fast.tasks.protocol import AnyTask


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def add_fields(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fields",
        metavar="PATTERN",
        help="read fields from the runs' paths, such as '{method}/seed{seed}/iter_{step}'; "
        "the pattern that `cseval sweep` was given is remembered",
    )


def add_ablation_options(parser: argparse.ArgumentParser, over_help: str) -> None:
    """Add --fields, and the options that choose and merge runs by their fields."""
    add_fields(parser)
    option, keep = parser.add_argument, "of the runs that differ only in this field, keep the"
    option("--best", metavar="FIELD", help=f"{keep} one with the best first mean")
    option("--last", metavar="FIELD", help=f"{keep} one in which it is highest")
    option("--over", metavar="FIELD", help=over_help)


def ablation_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options of `add_ablation_options` that were given."""
    names = "fields", "best", "last", "over"
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads",
        type=positive_int,
        metavar="N",
        help="default: every core that this process may use",
    )


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task", choices=SUMMARIES, default="pixel", help="the task; default: pixel"
    )


def add_task_options(parser: argparse.ArgumentParser, task: "AnyTask", *, for_sweep: bool) -> None:
    """Add the task's own flags to `parser`, and record their names for `task_keywords`."""
    known = set(parser._actions)
    task.add_options(parser, for_sweep=for_sweep)
    parser.set_defaults(task_options=[each.dest for each in parser._actions if each not in known])


def task_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Return the task's options that the user has given, as keyword arguments."""
    return {name: value for name in args.task_options if (value := getattr(args, name)) is not None}


def paths_read(task: "AnyTask", args: argparse.Namespace, *sources: str) -> list[str]:
    """List the paths that the task reads: those of `sources`, and any that its options name."""
    named = [value for value in task_keywords(args).values() if isinstance(value, str)]
    return [*named, *(path for source in sources for path in task.paths_read(source))]


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json",
        metavar="FILE",
        help="write the result in the official JSON format; - means stdout",
    )


def show(text: str, *, beside: str | None = None) -> None:
    """Print `text`. If the output file `beside` is standard output, it goes to standard error."""
    stream = sys.stdout
    if beside:
        from cseval_fast.base.output import is_standard_output

        stream = sys.stderr if is_standard_output(beside) else stream
    text = "\n".join(map(printable, text.split("\n")))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def complain(text: str) -> None:
    """Print a message to standard error, with Python arguments rewritten as flags."""
    print("cseval:", "\n".join(map(printable, with_flags(text).split("\n"))), file=sys.stderr)


def save_text(path: str, text: str) -> None:
    """Write `text` to `path`, or to standard output if `path` is "-"."""
    from cseval_fast.base.output import is_standard_output, write_text

    if path == "-" or (is_standard_output(path) and sys.stdout.isatty()):
        encoding = sys.stdout.encoding or "utf-8"
        text = "\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text
        print(text.encode(encoding, "backslashreplace").decode(encoding).removesuffix("\n"))
    else:
        write_text(path, text)


def guard_json(
    path: str | None, inputs: Iterable[str], suffixes: Collection[str], also: Iterable[str] = ()
) -> None:
    """Check the file of --json, and the command's other outputs in `also`."""
    from cseval_fast.base.guard import check_format, guard_outputs

    guard_outputs([path, *also], inputs, suffixes)
    if path is not None:
        check_format(path, ["json"])


def guard_sweep_output(path: str, sweep: "Sweep", *other_inputs: str | None) -> None:
    """Refuse an output that is one of the sweep's files, or a file that the sweep has scored."""
    from cseval_fast.base.guard import guard_outputs

    sources = [sweep.truth_path(), *map(sweep.run_path, sweep.runs)]
    scored = [each for source in sources for each in sweep.task.paths_read(source)]
    guard_outputs([path], [*sweep.own_files(), *other_inputs, *scored], sweep.task.suffixes)


def deliver(
    text: str, json_path: str | None, result: Any, more: dict[str, Any] | None = None
) -> None:
    """Save `result` and `more` as JSON if a path is given, and print `text` even if that fails."""
    try:
        if json_path:
            from cseval_fast.base.output import is_standard_output, json_pieces, write_json

            data = result._json_form() | (more or {})
            if is_standard_output(json_path):
                sys.stdout.writelines(json_pieces(data))
                print()
            else:
                write_json(json_path, data)
    finally:
        show(text, beside=json_path)


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress | None]:
    """Yield a callback that shows a bar after one second, or None if stderr is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    show_after = time.monotonic() + 1
    bar = None
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is not None:
                bar.update(done - bar.n)
            elif time.monotonic() > show_after:
                from tqdm import tqdm

                # Give the size explicitly, because tqdm shows nothing on a terminal that reports no
                # size.
                new_bar = tqdm(
                    total=total, initial=done, unit=unit, leave=False, ncols=79, nrows=24
                )
                bar = stack.enter_context(new_bar)

        yield report
