"""`cseval panoptic`."""

import argparse
from typing import Any

from cseval_fast.cli import common, tasks

_KEYWORDS = ("split", "pred_ids", "match", "resize", "subset", "gt_folder", "pred_folder")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    common.add_options(parser, "split", "match", "resize", "subset")
    common.add_pred_ids(parser, "panoptic")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    # A sweep has no options for the folders: each of its runs has its own.
    return {name: getattr(args, name) for name in _KEYWORDS if name in args}


def evaluate(**options: Any) -> Any:
    from cseval_fast.panoptic.evaluation import evaluate_panoptic

    return evaluate_panoptic(**options)


def describe(result: Any) -> str:
    from cseval_fast.report.panoptic import format_panoptic

    return format_panoptic(result)


def generate(root: str, frames: int, threads: int | None) -> tuple[str, str]:
    from cseval_fast.synthetic.panoptic import write_panoptic_frames

    return root, write_panoptic_frames(root, frames, threads)


def configure(parser: argparse.ArgumentParser) -> None:
    gt = "panoptic JSON file; or dataset root, gtFine, a split's folder, or a zip"
    tasks.configure("panoptic", parser, gt, "panoptic JSON file, or a folder or zip with one")
    for side in ("gt", "pred"):
        default = f"the images of {side.upper()}; default: its name without .json"
        parser.add_argument(f"--{side}-folder", metavar="DIR", help=default)


def run(args: argparse.Namespace) -> None:
    tasks.run("panoptic", args)


def inputs(args: argparse.Namespace) -> tuple[list[str | None], frozenset[str]]:
    from cseval_fast.inputs.panoptic_files import paths_read_with
    from cseval_fast.inputs.sources import LOSSLESS_SUFFIXES

    paths = [*paths_read_with(args.gt), *paths_read_with(args.pred)]
    return [*paths, args.gt_folder, args.pred_folder], LOSSLESS_SUFFIXES | {"json"}
