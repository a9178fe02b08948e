"""`cseval prepare`."""

import argparse
import os

from cseval_fast.cli import common
from cseval_fast.labels import CITYSCAPES
from cseval_fast.preparation import KINDS
from cseval_fast.terminal import plural


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("gt", metavar="GT", help="dataset root, gtFine, gtCoarse, a split's folder, or a zip")
    option("--only", nargs="+", choices=KINDS, default=KINDS, help="default: all three")
    option("--split", nargs="+", metavar="NAME", help="default: all that GT has")
    option("--out", metavar="DIR", help="write here, in the layout of GT; default: into GT")
    option("--polygons", action="store_true", help="draw train ids from the polygons")
    option("--panoptic-ids", choices=("label", "train"), default="label", help="default: label")
    option("--labels", metavar="FILE", help="other classes or train ids, as CSV or JSON")
    common.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from cseval_fast.preparation.running import prepare

    options = {name: getattr(args, name) for name in ("only", "out", "polygons", "panoptic_ids")}
    options |= {"splits": args.split, "labels": args.labels or CITYSCAPES, "threads": args.threads}
    with common.progress_bar("file") as progress:
        written = prepare(args.gt, **options, progress=progress)
    source = "drawn from the polygons" if args.polygons else "remapped from the id images"
    for noun, paths in (("label image", written.labels), ("instance image", written.instances)):
        if paths:
            folder = os.path.commonpath(list(map(os.path.dirname, paths)))
            common.show(f"Wrote {plural(len(paths), f'train-id {noun}')}, {source}, in {folder}.")
    for path in written.panoptic:
        common.show(f"Wrote {path} and its folder of images.")
