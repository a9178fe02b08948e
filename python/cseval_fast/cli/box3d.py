"""`cseval box3d`."""

import argparse
import os
import warnings
from typing import Any

from cseval_fast.box3d.arguments import add_settings
from cseval_fast.cli import common, tasks


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    common.add_options(parser, "split", "match", "subset")
    add_settings(parser)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    settings = ("labels", "min_iou", "max_depth", "step_size", "modal", "working_confidence")
    return {name: getattr(args, name) for name in ("split", "match", "subset", *settings)}


def evaluate(**options: Any) -> Any:
    from cseval_fast.box3d.evaluation import evaluate_box3d
    from cseval_fast.box3d.reading import BoxWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BoxWarning)  # `describe` has them
        return evaluate_box3d(**options)


def describe(result: Any) -> str:
    from cseval_fast.report.box3d import format_box3d

    return format_box3d(result)


def generate(root: str, frames: int, threads: int | None) -> tuple[str, str]:
    from cseval_fast.synthetic.boxes import write_boxes

    for index in range(frames):
        write_boxes(root, index)
    return root, os.path.join(root, "results")


def configure(parser: argparse.ArgumentParser) -> None:
    gt = "dataset root, gtBbox3d, a split's folder, or a zip"
    tasks.configure("box3d", parser, gt, "folder tree or zip with one JSON file a frame")
    parser.add_argument("--plot", metavar="FILE", help="draw the scores by depth: PNG, PDF or SVG")


def run(args: argparse.Namespace) -> None:
    if args.plot:
        from cseval_fast.inputs.guard import guard_outputs
        from cseval_fast.report.box3d_plot import plot_format

        guard_outputs([args.json, args.plot], *inputs(args))
        plot_format(args.plot)
    result = tasks.run("box3d", args)
    if args.plot:
        from cseval_fast.report.box3d_plot import save_plot

        save_plot(result, args.plot)


def inputs(args: argparse.Namespace) -> tuple[list[str | None], frozenset[str]]:
    return [args.gt, args.pred], frozenset({"json"})
