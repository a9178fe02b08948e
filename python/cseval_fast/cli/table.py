"""`cseval table`."""

import argparse
import os
from typing import Any

from cseval_fast.base.errors import InputError, printable
from cseval_fast.base.files import File
from cseval_fast.base.guard import check_format, guard_outputs
from cseval_fast.base.sources import split_name
from cseval_fast.base.tables import FORMATS
from cseval_fast.base.text_files import read_text
from cseval_fast.cli import common

_FORMAT_OF_SUFFIX = {
    "csv": "csv",
    "json": "json",
    "md": "markdown",
    "markdown": "markdown",
    "tex": "latex",
    "txt": "text",
    "log": "text",
}
_SUBSETS: dict[str, Any] = {
    "metavar": "CLASSES",
    "action": "append",
    "type": lambda text: [name.strip() for name in text.split(",")],
}


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("sweep", metavar="DIR", help="the --out folder of a sweep")
    option("--format", choices=FORMATS, help="default: by the name of --out, or text")
    option("--out", metavar="FILE", help="write the table there")
    option("--per-class", action="store_true", help="every class too, as CSV and JSON always have")
    option("--group", metavar="REGEX", help=r"mean and deviation over seeds, such as '_seed\d+'")
    option("--by", choices=("city", "condition", "size"), help="a row for each slice")
    option(
        "--sizes",
        type=common.positive_int,
        nargs="+",
        action="extend",
        metavar="PIXELS",
        help="bounds of --by size",
    )
    option("--frames", metavar="FILE", help="only the frames that this file lists, one a line")
    subset = parser.add_mutually_exclusive_group().add_argument
    subset(
        "--mean-over",
        **_SUBSETS,
        help="average over synthia16, synthia13 or a,b,c; may be repeated",
    )
    subset("--void-except", **_SUBSETS, help="the same, with all other classes as void")


def _listed_frames(path: str) -> list[str]:
    lines = (line.strip().strip('"') for line in read_text(File(path)).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def run(args: argparse.Namespace) -> None:
    from cseval_fast.sweeps.analysis import Sweep

    # The other rows are still shown, but a table with a gap never takes the place of a file.
    sweep = Sweep(args.sweep, allow_damage=args.out in (None, "-"))
    if sweep.damaged and not sweep.runs:
        raise InputError(sweep.damaged)
    if args.out is not None:
        sources = [sweep.truth_path(), *map(sweep.run_path, sweep.runs)]
        scored = [path for source in sources for path in sweep.task.paths_read(source)]
        guard_outputs([args.out], [*sweep.own_files(), args.frames, *scored], sweep.task.suffixes)
        check_format(args.out, _FORMAT_OF_SUFFIX, only_these=not args.format)
    table = sweep.table(
        by=args.by,
        frames=_listed_frames(args.frames) if args.frames else None,
        mean_over=args.mean_over,
        void_except=args.void_except,
        sizes=args.sizes,
        group=args.group,
    )
    suffix = split_name(os.path.basename(args.out or ""))[1]
    form = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    if form not in ("csv", "json") and not args.per_class:
        subset_means = [c for c in table.columns if "_mean_over_" in c or "_void_except_" in c]
        table = table.select([*sweep.task.means, *subset_means, "instance_recall"])
    for remark in sweep.remarks:
        common.complain(printable(remark))
    common.save_text(args.out or "-", getattr(table, f"to_{form}")())
    if sweep.damaged:
        raise InputError(sweep.damaged)
