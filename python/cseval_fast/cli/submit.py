"""`cseval submit`."""

import argparse
from functools import partial

from cseval_fast.base.errors import printable
from cseval_fast.base.terminal import plural
from cseval_fast.cli import common
from cseval_fast.tasks import task_named
from cseval_fast.tasks.arguments import add_pred_ids, add_shared_options


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("pred", metavar="PRED", help="predictions for the test split, in any readable form")
    option("--out", required=True, metavar="ZIP", help="the archive to write")
    option(
        "--images",
        metavar="FOLDER",
        help="leftImg8bit/test, to check the frames by name; for instances, also a COCO file",
    )
    add_shared_options(parser, "match")
    common.add_task(parser)
    common.add_threads(parser)
    parser.set_defaults(pred_ids=None, resize=False, ignore_value=None, nearest_color=False)
    if numberings := task_named(task_name).numberings:
        add_pred_ids(parser, numberings)
        add_shared_options(parser, "resize")
        if "color" in numberings:  # Only label images have colours and a value for void.
            add_shared_options(parser, "ignore-value", "nearest-color")


def run(args: argparse.Namespace) -> None:
    from cseval_fast.base.guard import check_format, guard_outputs
    from cseval_fast.tasks.server_frames import TEST_FRAMES, is_test_split
    from cseval_fast.tasks.submitting import SubmissionRequest, size_caution

    task = task_named(args.task)
    inputs = [*task.paths_read(args.pred), args.images]
    guard_outputs([args.out], inputs, task.suffixes)
    check_format(args.out, ["zip"], only_these=True)
    show = partial(common.show, beside=args.out)
    with common.progress_bar("frame") as progress:
        request = SubmissionRequest(
            args.pred,
            args.out,
            args.images,
            args.pred_ids,
            args.match,
            bool(args.resize),
            args.threads,
            progress,
            args.ignore_value,
            bool(args.nearest_color),
        )
        receipt = task.submit(request)
    frames = plural(len(receipt.frames), "frame")
    source = f", from predictions in {receipt.pred_ids}" if receipt.pred_ids else ""
    show(f"Wrote {frames} to {printable(args.out)}{source}.")
    if receipt.resized:
        show(f"{plural(receipt.resized, 'prediction')} resized by nearest neighbour.")
    for note in receipt.notes:
        show(f"On the server: {note}")
    for caution in size_caution(receipt.size):
        show(f"{caution[0].upper()}{caution[1:]}.")
    if not is_test_split(receipt.frames):
        show(f"These are not the {TEST_FRAMES:,} test frames that the server expects.")
