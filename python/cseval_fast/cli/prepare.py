"""`cseval prepare`."""

import argparse
import os
import warnings

from cseval_fast.base.errors import printable
from cseval_fast.base.terminal import plural
from cseval_fast.cli import common
from cseval_fast.labels import CITYSCAPES
from cseval_fast.preparation import KINDS


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("gt", metavar="GT", help="dataset root, gtFine, gtCoarse, a split's folder, or a zip")
    option(
        "--only",
        nargs="+",
        action="extend",
        choices=KINDS,
        help="what to write; default: all three",
    )
    option(
        "--split",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the splits to convert; default: all that GT has",
    )
    option("--out", metavar="DIR", help="write here, in the layout of GT; default: into GT")
    option("--polygons", action="store_true", help="draw train ids from the polygons")
    option(
        "--panoptic-ids",
        choices=("label", "train"),
        default="label",
        help="the ids of the panoptic categories; default: label",
    )
    option("--labels", metavar="FILE", help="a CSV or JSON file with other classes or train ids")
    option("--force", action="store_true", help="replace existing files that have other content")
    common.add_threads(parser)


def run(args: argparse.Namespace) -> int:
    from cseval_fast.preparation.running import KeptFilesWarning, prepare

    options = {name: getattr(args, name) for name in ("out", "polygons", "panoptic_ids")}
    options |= {
        "only": args.only or KINDS,
        "splits": args.split,
        "labels": args.labels or CITYSCAPES,
        "threads": args.threads,
    }
    with common.progress_bar("file") as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", KeptFilesWarning)  # They are listed in full below.
        written = prepare(args.gt, **options, force=args.force, progress=progress)
    source = "drawn from the polygons" if args.polygons else "remapped from the id images"
    changed, unchanged = set(written.changed), written.unchanged
    for noun, paths in (("label image", written.labels), ("instance image", written.instances)):
        if paths := [path for path in paths if path in changed]:
            folder = os.path.commonpath(list(map(os.path.dirname, paths)))
            common.show(
                f"Wrote {plural(len(paths), f'train-id {noun}')}, {source}, in {printable(folder)}."
            )
    for path in written.panoptic:
        folder = path.removesuffix(".json")
        if path in changed:
            common.show(f"Wrote {printable(path)} and its folder of images.")
        elif images := sum(os.path.dirname(each) == folder for each in changed):
            common.show(f"Wrote {plural(images, 'panoptic image')} in {printable(folder)}.")
    if unchanged:
        common.show(f"Left alone {plural(len(unchanged), 'file')} with the right content already.")
    if written.kept:
        heading = f"kept {plural(len(written.kept), 'file')} with other content"
        lines = [f"{heading}; --force replaces them:", *map(printable, written.kept)]
        common.complain("\n  ".join(lines))
    return 1 if written.kept else 0
