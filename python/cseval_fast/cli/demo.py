"""`cseval demo`."""

import argparse
import os
import tempfile
import time
from contextlib import nullcontext

from cseval_fast.cli import common, tasks
from cseval_fast.errors import refusal
from cseval_fast.parallel import thread_count
from cseval_fast.terminal import plural


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("--frames", type=common.positive_int, default=30, metavar="N", help="default: 30")
    option("--keep", metavar="DIR", help="leave the generated files in this new folder")
    tasks.add_task(parser)
    common.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from cseval_fast.vectors import vector_backend

    command = tasks.command_of(args.task)
    if args.keep and os.path.exists(args.keep) and os.listdir(args.keep):
        raise refusal(args.keep, "is not empty; name a new folder, so that nothing is overwritten")
    with nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as root:
        common.show(f"Generating {plural(args.frames, 'street scene')} and predictions...")
        gt, pred = command.generate(root, args.frames, args.threads)
        command.evaluate(gt=gt, pred=pred, threads=args.threads)  # loads the modules
        start = time.perf_counter()
        result = command.evaluate(gt=gt, pred=pred, threads=args.threads)
        milliseconds = 1000 * (time.perf_counter() - start)
    common.show(command.describe(result))
    common.show(
        f"\nScoring took {milliseconds:.1f} ms, or {milliseconds / args.frames:.2f} ms a frame "
        f"({plural(thread_count(args.threads), 'thread')}, {vector_backend()})."
    )
