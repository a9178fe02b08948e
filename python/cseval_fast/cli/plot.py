"""`cseval plot`."""

import argparse

from cseval_fast.base.errors import printable
from cseval_fast.base.extras import plot_format, save_figure
from cseval_fast.cli import common


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("sweep", metavar="DIR", help="the --out folder of a sweep")
    option("--out", required=True, metavar="FILE", help="the plot's file: PDF, SVG or PNG")
    option("--x", default="step", metavar="FIELD", help="the horizontal axis; default: step")
    option("--score", metavar="COLUMN", help="the score to draw; default: the task's first mean")
    common.add_ablation_options(
        parser,
        "draw the mean and standard deviation over this field; default: seed, if there is one; "
        "'' draws every run",
    )


def run(args: argparse.Namespace) -> None:
    from cseval_fast.sweeps.analysis import Sweep

    plot_format(args.out)
    sweep = Sweep(args.sweep)
    common.guard_sweep_output(args.out, sweep)
    fields = next(filter(None, sweep.field_values(args.fields).values()), {})
    options = common.ablation_keywords(args)
    if "seed" in fields and "seed" not in (args.x, args.best, args.last):
        options.setdefault("over", "seed")
    table = sweep.table(**options)
    # The step that was chosen differs from point to point, so it must not split the lines.
    lines = [name for name in fields if name not in (args.best, args.last, options.get("over"))]
    figure = table.plot(args.x, args.score, lines=lines)
    for remark in (*sweep.remarks, *table.notes):
        common.complain(printable(remark))
    save_figure(figure, args.out)
