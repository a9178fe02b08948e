"""What the four scoring commands share. Each of their modules fits `TaskCommand`."""

import argparse
import importlib
from typing import Any, Protocol

from cseval_fast.cli import common

TASKS = ("pixel", "instance", "panoptic", "box3d")


class TaskCommand(Protocol):
    def add_reading_options(self, parser: argparse.ArgumentParser) -> None:
        """The options that affect the scores. A sweep offers them too."""

    def reading_options(self, args: argparse.Namespace) -> dict[str, Any]:
        """Those options, as keywords of `evaluate`."""

    def evaluate(self, **options: Any) -> Any:
        """The task's `evaluate_...` function, loaded on first use."""

    def inputs(self, args: argparse.Namespace) -> tuple[list[str | None], frozenset[str]]:
        """The files and folders that the command reads, and the kinds of file inside them."""

    def describe(self, result: Any) -> str: ...

    def generate(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        """Write synthetic files under `root`, and return the truth's and predictions' paths."""


def command_of(task: str) -> TaskCommand:
    module: Any = importlib.import_module(f"cseval_fast.cli.{task}")
    return module  # type: ignore[no-any-return]


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", choices=TASKS, default="pixel", help="default: pixel")


def configure(task: str, parser: argparse.ArgumentParser, gt: str, pred: str) -> None:
    """`gt` and `pred` describe those arguments."""
    parser.add_argument("gt", metavar="GT", help=gt)
    parser.add_argument("pred", metavar="PRED", help=pred)
    common.add_json(parser)
    common.add_threads(parser)
    command_of(task).add_reading_options(parser)


def run(task: str, args: argparse.Namespace) -> Any:
    """Score, print and save. Returns the result."""
    command = command_of(task)
    if args.json is not None:
        common.guard_json(args.json, *command.inputs(args))
    with common.progress_bar("frame") as progress:
        files = {"gt": args.gt, "pred": args.pred}
        options = command.reading_options(args)
        result = command.evaluate(**files, **options, threads=args.threads, progress=progress)
    common.deliver(command.describe(result), args.json, result)
    return result
