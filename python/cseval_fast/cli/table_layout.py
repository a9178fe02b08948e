"""The options of `cseval table` that decide what the table shows, and in which order."""

import argparse
from collections.abc import Callable, Sequence

from cseval_fast.base.errors import refusal
from cseval_fast.base.tables import Table
from cseval_fast.tasks.arguments import is_subset_mean

EXACT_FORMATS = ("csv", "json")


def _old_and_new(text: str) -> tuple[str, str]:
    old, separator, new = text.rpartition("=")
    if not (old and separator and new):
        raise argparse.ArgumentTypeError(f"expected OLD=NEW, not {text!r}")
    return old, new


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("layout")
    option, choice = group.add_argument, group.add_mutually_exclusive_group().add_argument
    choice(
        "--per-class",
        action="store_true",
        help="show each class's first score, and its mean; CSV and JSON always have all scores",
    )
    choice("--class-score", metavar="SCORE", help="like --per-class, for a score such as iiou")
    choice(
        "--columns",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="show these columns, in this order; wildcards such as 'iiou_*' work",
    )
    option(
        "--rows",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="show the rows with these runs or values of fields, in this order",
    )
    option("--sort", metavar="COLUMN", help="sort by this column; the best score comes first")
    option(
        "--names",
        type=_old_and_new,
        nargs="+",
        action="extend",
        metavar="OLD=NEW",
        help="rename rows and columns",
    )
    option(
        "--decimals",
        type=int,
        choices=range(10),
        metavar="N",
        help="default: 2, or 1 in LaTeX with classes",
    )
    option(
        "--slices-as-columns",
        action="store_true",
        help="give each slice of --by a column instead of a row, and add one for all frames",
    )


def laid_out(
    table_by: Callable[[str | None], Table],
    args: argparse.Namespace,
    form: str,
    means: Sequence[str],
) -> Table:
    """Apply the options. `table_by` gives the whole table, with the slices that it is asked for."""
    if args.decimals is not None and form in EXACT_FORMATS:
        raise refusal(None, f"--decimals has no effect on {form}, which is exact; leave it out")
    if args.slices_as_columns and not args.by:
        raise refusal(None, "--slices-as-columns has no effect without --by; add that")

    def with_scores(table: Table) -> Table:
        if args.columns:
            return table.arrange(columns=args.columns)
        if args.class_score or (args.per_class and form not in EXACT_FORMATS):
            return table.per_class(args.class_score)
        if form in EXACT_FORMATS:
            return table
        subset_means = list(filter(is_subset_mean, table.columns))
        if args.slices_as_columns:
            iou_means = [name for name in subset_means if name.startswith("iou_")]
            return table.select([means[0], *iou_means, "instance_recall"])
        return table.select([*means, *subset_means, "instance_recall"])

    table = table_by(args.by)
    if args.slices_as_columns:
        # Slices by size have a score of their own, which the whole run lacks.
        overall = None if args.by == "size" else with_scores(table_by(None))
        table = with_scores(table).slices_as_columns(overall)
        table = table.arrange(rows=args.rows, sort=args.sort)
    else:
        table = with_scores(table.arrange(rows=args.rows, sort=args.sort))
    return table.arrange(names=dict(args.names or ()))
