"""The settings as flags, for our command and the reference's alike."""

import argparse

from cseval_fast.tasks.box3d.settings import OFFICIAL


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Under the names that the reference's command has. A setting that is not given is None."""
    option = parser.add_argument
    labels, min_iou, max_depth, step_size, *_ = OFFICIAL
    option(
        "--labels", nargs="+", action="extend", metavar="NAME", help=f"default: {' '.join(labels)}"
    )
    option("--min-iou", type=float, metavar="IOU", help=f"a match needs more; default: {min_iou}")
    option("--max-depth", type=int, metavar="M", help=f"end of the bins; default: {max_depth}")
    option("--step-size", type=int, metavar="M", help=f"width of a bin; default: {step_size}")
    option(
        "--modal", action="store_true", default=None, help="match the 2D boxes of the visible parts"
    )
    option(
        "--cw",
        dest="working_confidence",
        type=float,
        metavar="SCORE",
        help="working confidence, for the similarities; default: each class's best",
    )
