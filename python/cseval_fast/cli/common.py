"""Options and output that several commands share."""

import argparse
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cseval_fast.errors import printable
from cseval_fast.output import is_standard_output, json_text, write_text
from cseval_fast.parallel import Progress

SCHEMES = {
    "pixel": ("label", "train", "color"),
    "instance": ("label", "train", "from0", "from1"),
    "panoptic": ("label", "train"),
}


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=positive_int, metavar="N", help="default: every core")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json", metavar="FILE", help="write the result in the reference's form; - is stdout"
    )


_SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "split": {"metavar": "NAME", "help": "where GT holds several; default: val"},
    "labels": {"metavar": "FILE", "help": "another dataset's classes, as CSV or JSON"},
    "match": {"metavar": "TEXT", "help": "use only predictions with TEXT in their path"},
    "resize": {"action": "store_true", "help": "scale predictions of another size (nearest)"},
    "subset": {"action": "store_true", "help": "score only the frames that have a prediction"},
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_SHARED_OPTIONS[name])


def add_pred_ids(parser: argparse.ArgumentParser, task: str) -> None:
    note = ". from0 and from1 number only the classes with instances" if task == "instance" else ""
    meaning = f"what predictions hold; default: told from them{note}"
    parser.add_argument("--pred-ids", choices=SCHEMES[task], help=meaning)


def show(text: str, *, beside: str | None = None) -> None:
    """Print `text`. If the output file `beside` is standard output, it goes to standard error."""
    stream = sys.stderr if is_standard_output(beside) else sys.stdout
    text = "\n".join(map(printable, text.split("\n")))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def complain(text: str) -> None:
    print("cseval:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def save_text(path: str, text: str) -> None:
    if path == "-":
        encoding = sys.stdout.encoding or "utf-8"
        text = "\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text
        print(text.encode(encoding, "backslashreplace").decode(encoding).removesuffix("\n"))
    else:
        write_text(path, text)


def guard_json(path: str | None, inputs: Iterable[str | None], suffixes: Collection[str]) -> None:
    if path is not None:
        from cseval_fast.inputs.guard import check_format, guard_outputs

        guard_outputs([path], inputs, suffixes)
        check_format(path, ["json"])


def deliver(text: str, json_path: str | None, result: Any) -> None:
    """Print and save a result; a failure of either does not lose the other."""
    try:
        if json_path:
            save_text(json_path, json_text(result.to_dict()))
    finally:
        show(text, beside=json_path)


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress | None]:
    """A bar that appears on a terminal once the work has lasted a second."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + 1
    bar = None
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is not None:
                bar.update(done - bar.n)
            elif time.monotonic() > due:
                from tqdm import tqdm

                # Sized here: tqdm shows nothing on a terminal that reports no size.
                sized = tqdm(total=total, initial=done, unit=unit, leave=False, ncols=79, nrows=24)
                bar = stack.enter_context(sized)

        yield report
