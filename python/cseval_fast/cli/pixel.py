"""`cseval pixel`."""

import argparse
import os
from typing import Any

from cseval_fast.cli import common, tasks
from cseval_fast.labels import CITYSCAPES
from cseval_fast.parallel import map_in_threads


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    common.add_options(parser, "split", "labels", "match", "resize", "subset")
    common.add_pred_ids(parser, "pixel")
    option("--gt-ids", choices=common.SCHEMES["pixel"], help="the same for the truth")
    option("--no-instances", action="store_true", help="skip the instance images, and iIoU")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("split", "gt_ids", "pred_ids", "match", "resize", "subset")
    options = {name: getattr(args, name) for name in names}
    return options | {"labels": args.labels or CITYSCAPES, "instances": not args.no_instances}


def evaluate(**options: Any) -> Any:
    from cseval_fast.pixel.evaluation import evaluate_pixel

    return evaluate_pixel(**options)


def describe(result: Any) -> str:
    from cseval_fast.report.pixel import format_pixel

    return format_pixel(result)


def generate(root: str, frames: int, threads: int | None) -> tuple[str, str]:
    from cseval_fast.synthetic.files import write_frame

    map_in_threads(lambda index: write_frame(root, index), range(frames), threads)
    return root, os.path.join(root, "results")


def configure(parser: argparse.ArgumentParser) -> None:
    gt = "dataset root, gtFine, a split's folder, or a zip"
    tasks.configure("pixel", parser, gt, "folder tree or zip with one file a frame")


def run(args: argparse.Namespace) -> None:
    tasks.run("pixel", args)


def inputs(args: argparse.Namespace) -> tuple[list[str | None], frozenset[str]]:
    from cseval_fast.inputs.sources import IMAGE_SUFFIXES

    return [args.gt, args.pred, args.labels], IMAGE_SUFFIXES
