"""The flags for the 3D settings, shared by `cseval box3d` and the drop-in command."""

import argparse

from cseval_fast.tasks.box3d.settings import OFFICIAL


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Add the flags under the reference's names. A flag that is not given parses as None."""
    option = parser.add_argument
    labels, min_iou, max_depth, step_size, *_ = OFFICIAL
    option(
        "--labels",
        nargs="+",
        action="extend",
        metavar="NAME",
        help=f"the classes to score; default: {' '.join(labels)}",
    )
    option(
        "--min-iou",
        type=float,
        metavar="IOU",
        help=f"the 2D IoU that a match must exceed; default: {min_iou}",
    )
    option(
        "--max-depth",
        type=int,
        metavar="M",
        help=f"where the depth bins end, in metres; default: {max_depth}",
    )
    option(
        "--step-size",
        type=int,
        metavar="M",
        help=f"the width of a depth bin, in metres; default: {step_size}",
    )
    option(
        "--modal", action="store_true", default=None, help="match the 2D boxes of the visible parts"
    )
    option(
        "--cw",
        dest="working_confidence",
        type=float,
        metavar="SCORE",
        help="the score threshold at which similarities are measured; default: each class's best",
    )
