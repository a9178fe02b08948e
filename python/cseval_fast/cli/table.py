"""`cseval table`."""

import argparse
import os

from cseval_fast.cli import common
from cseval_fast.inputs.files import File
from cseval_fast.inputs.text import read_text
from cseval_fast.output import write_text
from cseval_fast.tables import FORMATS

_FORMAT_OF_SUFFIX = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("sweep", metavar="DIR", help="the --out folder of a sweep")
    option("--format", choices=FORMATS, help="default: by the name of --out, or text")
    option("--out", metavar="FILE", help="write the table there")
    option("--per-class", action="store_true", help="every class too, as CSV and JSON always have")
    option("--group", metavar="REGEX", help=r"mean and deviation over seeds, such as '_seed\d+'")
    option("--by", choices=("city", "condition", "size"), help="a row for each slice")
    option(
        "--sizes", type=common.positive_int, nargs="+", metavar="PIXELS", help="bounds of --by size"
    )
    option("--frames", metavar="FILE", help="only the frames that this file lists, one a line")
    subset = parser.add_mutually_exclusive_group().add_argument
    subset("--mean-over", metavar="CLASSES", help="average over synthia16, synthia13 or a,b,c")
    subset("--void-except", metavar="CLASSES", help="the same, with all other classes as void")


def _listed_frames(path: str) -> list[str]:
    lines = (line.strip().strip('"') for line in read_text(File(path)).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def run(args: argparse.Namespace) -> None:
    from cseval_fast.sweeps.analysis import Sweep
    from cseval_fast.sweeps.slices import SIZE_EDGES
    from cseval_fast.sweeps.tasks import task_named

    sweep = Sweep(args.sweep)
    table = sweep.table(
        by=args.by,
        frames=_listed_frames(args.frames) if args.frames else None,
        mean_over=args.mean_over,
        void_except=args.void_except,
        sizes=args.sizes or SIZE_EDGES,
        group=args.group,
    )
    suffix = os.path.splitext(args.out or "")[1].lower()
    form = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    if form not in ("csv", "json") and not args.per_class:
        subset_means = [c for c in table.columns if "_mean_over_" in c or "_void_except_" in c]
        table = table.select(
            [*task_named(sweep.setup.task).MEANS, *subset_means, "instance_recall"]
        )
    text = getattr(table, f"to_{form}")()
    if args.out:
        write_text(args.out, text)
    else:
        common.show(text.removesuffix("\n"))
