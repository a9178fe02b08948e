"""`cseval pixel`."""

import argparse
from typing import Any

from cseval_fast.cli import common
from cseval_fast.labels import CITYSCAPES


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    common.add_split(parser)
    common.add_prediction_options(parser)
    option("--gt-ids", choices=common.SCHEMES, help="what the truth holds; default: told from it")
    option("--labels", metavar="FILE", help="another dataset's classes, as CSV or JSON")
    option("--subset", action="store_true", help="score only the frames that have a prediction")
    option("--no-instances", action="store_true", help="skip the instance images, and iIoU")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("split", "gt_ids", "pred_ids", "match", "resize", "subset")
    options = {name: getattr(args, name) for name in names}
    return options | {"labels": args.labels or CITYSCAPES, "instances": not args.no_instances}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gt", metavar="GT", help="dataset root, gtFine, a split's folder, or a zip")
    parser.add_argument("pred", metavar="PRED", help="folder tree or zip with one file a frame")
    common.add_json(parser)
    common.add_threads(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    from cseval_fast.pixel.evaluation import evaluate_pixel
    from cseval_fast.report.pixel import format_pixel

    with common.progress_bar("frame") as progress:
        result = evaluate_pixel(
            gt=args.gt,
            pred=args.pred,
            threads=args.threads,
            progress=progress,
            **reading_options(args),
        )
    common.deliver(format_pixel(result), args.json, result)
