"""`cseval report`."""

import argparse

from cseval_fast.base.errors import printable
from cseval_fast.cli import common


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("sweep", metavar="DIR", help="the --out folder of a sweep")
    option("--out", metavar="FILE", help="the page to write; default: DIR/report.html")
    option(
        "--run",
        dest="pictured",
        metavar="NAME",
        help="show this run's worst frames; default: the best run",
    )


def run(args: argparse.Namespace) -> None:
    from cseval_fast.report.page import write_report

    path = write_report(args.sweep, args.out, run=args.pictured)
    common.show(f"Wrote {printable(path)}", beside=args.out)
