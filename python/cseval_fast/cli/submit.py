"""`cseval submit`."""

import argparse
import importlib
from functools import partial

from cseval_fast.cli import common, tasks
from cseval_fast.errors import printable
from cseval_fast.terminal import plural


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("pred", metavar="PRED", help="predictions for the test split, in any readable form")
    option("--out", required=True, metavar="ZIP", help="the archive to write")
    option(
        "--images",
        metavar="FOLDER",
        help="leftImg8bit/test, to check the frames by name; for instances, also a COCO file",
    )
    common.add_options(parser, "match")
    tasks.add_task(parser)
    common.add_threads(parser)
    parser.set_defaults(pred_ids=None, resize=False)


def configure_task(parser: argparse.ArgumentParser, task: str) -> None:
    if task in common.SCHEMES:
        common.add_pred_ids(parser, task)
        common.add_options(parser, "resize")


def run(args: argparse.Namespace) -> None:
    from cseval_fast.inputs.guard import check_format, guard_outputs
    from cseval_fast.inputs.panoptic_files import paths_read_with
    from cseval_fast.inputs.sources import IMAGE_SUFFIXES
    from cseval_fast.report.pixel import scheme_name
    from cseval_fast.submission.archive import Request
    from cseval_fast.submission.frames import TEST_FRAMES, is_test_split

    inputs = [*paths_read_with(args.pred), args.images]
    guard_outputs([args.out], inputs, IMAGE_SUFFIXES | {"txt", "json"})
    check_format(args.out, ["zip"], only_these=True)
    show = partial(common.show, beside=args.out)
    with common.progress_bar("frame") as progress:
        options = args.images, args.pred_ids, args.match, args.resize, args.threads, progress
        receipt = importlib.import_module(f"cseval_fast.submission.{args.task}").submit(
            Request(args.pred, args.out, *options)
        )
    frames = plural(len(receipt.frames), "frame")
    source = f", from predictions in {scheme_name(receipt.pred_ids)}" if receipt.pred_ids else ""
    show(f"Wrote {frames} to {printable(args.out)}{source}.")
    if receipt.resized:
        show(f"{plural(receipt.resized, 'prediction')} resized by nearest neighbour.")
    for note in receipt.notes:
        show(f"On the server: {note}")
    if not is_test_split(receipt.frames):
        show(f"These are not the {TEST_FRAMES:,} test frames that the server expects.")
