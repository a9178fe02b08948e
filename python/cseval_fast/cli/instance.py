"""`cseval instance`."""

import argparse
import os
import warnings
from typing import Any

from cseval_fast.cli import common, tasks
from cseval_fast.labels import CITYSCAPES
from cseval_fast.parallel import map_in_threads


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    common.add_options(parser, "split", "labels", "match", "resize", "subset")
    common.add_pred_ids(parser, "instance")
    option("--annotations", metavar="FILE", help="the COCO file that names a result file's ids")
    option("--disparity", metavar="DIR", help="with --camera: add AP within 100 m and 50 m")
    option("--camera", metavar="DIR", help="the *_camera.json files")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("split", "pred_ids", "annotations", "disparity", "camera", "match", "resize", "subset")
    return {name: getattr(args, name) for name in names} | {"labels": args.labels or CITYSCAPES}


def evaluate(**options: Any) -> Any:
    from cseval_fast.instance.evaluation import evaluate_instance

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* has no entry for")  # `describe` has it
        return evaluate_instance(**options)


def describe(result: Any) -> str:
    from cseval_fast.report.instance import format_instance

    return format_instance(result)


def generate(root: str, frames: int, threads: int | None) -> tuple[str, str]:
    from cseval_fast.synthetic.masks import write_instance_frame

    map_in_threads(lambda index: write_instance_frame(root, index), range(frames), threads)
    return root, os.path.join(root, "results")


def configure(parser: argparse.ArgumentParser) -> None:
    gt = "dataset root, gtFine, a split's folder, or a zip"
    pred = "folder tree or zip with a text file a frame, or a COCO-style result JSON"
    tasks.configure("instance", parser, gt, pred)


def run(args: argparse.Namespace) -> None:
    tasks.run("instance", args)


def inputs(args: argparse.Namespace) -> tuple[list[str | None], frozenset[str]]:
    from cseval_fast.inputs.sources import IMAGE_SUFFIXES

    paths = [args.gt, args.pred, args.labels, args.annotations, args.disparity, args.camera]
    return paths, IMAGE_SUFFIXES | {"txt", "json"}
