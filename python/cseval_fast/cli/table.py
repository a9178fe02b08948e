"""`cseval table`."""

import argparse
import os

from cseval_fast.base.errors import InputError, printable
from cseval_fast.base.files import File
from cseval_fast.base.guard import check_format
from cseval_fast.base.sources import split_name
from cseval_fast.base.tables import FORMATS, Table
from cseval_fast.base.text_files import read_text
from cseval_fast.cli import common, table_layout
from cseval_fast.tasks.arguments import add_subset_options

_FORMAT_OF_SUFFIX = {
    "csv": "csv",
    "json": "json",
    "md": "markdown",
    "markdown": "markdown",
    "tex": "latex",
    "txt": "text",
    "log": "text",
}


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("sweep", metavar="DIR", help="the --out folder of a sweep")
    option(
        "--format", choices=FORMATS, help="default: chosen by the extension of --out, or else text"
    )
    option("--out", metavar="FILE", help="write the table to this file")
    common.add_ablation_options(
        parser, "give the mean and standard deviation of runs that differ only in this field"
    )
    option(
        "--group",
        metavar="REGEX",
        help=r"give the mean and standard deviation of runs whose names "
        r"differ only in this pattern, such as '_seed\d+'",
    )
    option(
        "--by",
        choices=("city", "condition", "size"),
        help="give a row for each city, condition or instance size",
    )
    option(
        "--sizes",
        type=common.positive_int,
        nargs="+",
        action="extend",
        metavar="PIXELS",
        help="the instance areas that separate the rows of --by size",
    )
    option(
        "--frames", metavar="FILE", help="score only the frames that this file lists, one a line"
    )
    add_subset_options(parser)
    table_layout.add_options(parser)


def _listed_frames(path: str) -> list[str]:
    """Read the file of --frames, which has one frame a line.

    Blank lines and comments are skipped.
    """
    lines = (line.strip().strip('"') for line in read_text(File(path)).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def run(args: argparse.Namespace) -> None:
    from cseval_fast.sweeps.analysis import Sweep

    # If a stored run is damaged, the other rows may still be printed. They are not written to a
    # file, where an incomplete table could replace a complete one.
    sweep = Sweep(args.sweep, allow_damage=args.out in (None, "-"))
    if sweep.damaged and not sweep.runs:
        raise InputError(sweep.damaged)
    if args.out is not None:
        common.guard_sweep_output(args.out, sweep, args.frames)
        check_format(args.out, _FORMAT_OF_SUFFIX, only_these=not args.format)
    frames = _listed_frames(args.frames) if args.frames else None

    def table_by(by: str | None) -> Table:
        return sweep.table(
            by=by,
            frames=frames,
            mean_over=args.mean_over,
            void_except=args.void_except,
            sizes=args.sizes,
            group=args.group,
            **common.ablation_keywords(args),
        )

    suffix = split_name(os.path.basename(args.out or ""))[1]
    form = args.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    means = [*sweep.task.means, *sweep.task.measure_means]
    table = table_layout.laid_out(table_by, args, form, means)
    for remark in (*sweep.remarks, *table.notes):
        common.complain(printable(remark))
    options = {} if args.decimals is None else {"decimals": args.decimals}
    common.save_text(args.out or "-", getattr(table, f"to_{form}")(**options))
    if sweep.damaged:
        raise InputError(sweep.damaged)
