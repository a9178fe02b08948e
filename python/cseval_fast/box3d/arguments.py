"""The settings as options, for our command and the reference's alike."""

import argparse

from cseval_fast.box3d.settings import OFFICIAL


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Under the names that the reference's command has."""
    option = parser.add_argument
    option("--labels", nargs="+", metavar="NAME", help=f"default: {' '.join(OFFICIAL.labels)}")
    option("--min-iou", type=float, metavar="IOU", help="a match needs more; default: %(default)s")
    option("--max-depth", type=int, metavar="M", help="end of the bins; default: %(default)s")
    option("--step-size", type=int, metavar="M", help="width of a bin; default: %(default)s")
    option("--modal", action="store_true", help="match the 2D boxes of the visible parts")
    option(
        "--cw",
        dest="working_confidence",
        type=float,
        metavar="SCORE",
        help="working confidence, for the similarities; default: each class's best",
    )
    parser.set_defaults(**OFFICIAL._asdict())
