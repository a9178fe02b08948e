"""`cseval demo`."""

import argparse
import os
import tempfile
import time
from contextlib import nullcontext

from cseval_fast.base.errors import refusal
from cseval_fast.base.parallel import thread_count
from cseval_fast.base.terminal import plural, with_flags
from cseval_fast.cli import common
from cseval_fast.tasks import task_named
from cseval_fast.tasks.protocol import evaluate_files


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option(
        "--frames",
        type=common.positive_int,
        default=30,
        metavar="N",
        help="number of frames to generate; default: 30",
    )
    option("--keep", metavar="DIR", help="leave the generated files in this new folder")
    common.add_task(parser)
    common.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from cseval_fast.base.vectors import vector_backend

    task = task_named(args.task)
    if args.keep and os.path.exists(args.keep) and os.listdir(args.keep):
        raise refusal(args.keep, "is not empty; name a new folder, so that nothing is overwritten")
    with nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as root:
        common.show(f"Generating {plural(args.frames, 'street scene')} and predictions...")
        gt, pred = task.write_example(root, args.frames, args.threads)
        # Score once before timing, so that the time does not include imports.
        evaluate_files(task, gt, pred, task.make_options(), args.threads)
        start = time.perf_counter()
        result = evaluate_files(task, gt, pred, task.make_options(), args.threads)
        milliseconds = 1000 * (time.perf_counter() - start)
    common.show(with_flags(task.describe(result)))
    common.show(
        f"\nScoring took {milliseconds:.1f} ms, or {milliseconds / args.frames:.2f} ms a frame "
        f"({plural(thread_count(args.threads), 'thread')}, {vector_backend()})."
    )
