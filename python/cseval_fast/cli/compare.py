"""`cseval compare`."""

import argparse
from contextlib import suppress

from cseval_fast.base.errors import Problems, refusal
from cseval_fast.cli import common
from cseval_fast.tasks import task_named
from cseval_fast.tasks.protocol import evaluate_files


def _level(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number between 0 and 1, not {text!r}")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, not {text!r}")
    return int(text)


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    parser.usage = "%(prog)s DIR A B [options]\n       %(prog)s --gt GT A B [options]"
    option = parser.add_argument
    option("runs", nargs="+", metavar="DIR A B", help="a sweep and two of its runs or settings")
    option("--gt", help="score two prediction folders against this truth, without a sweep")
    common.add_ablation_options(
        parser, "the field in which the runs of one setting differ; default: seed"
    )
    option(
        "--samples",
        type=common.positive_int,
        default=10_000,
        metavar="N",
        help="number of bootstrap samples; default: 10000",
    )
    option(
        "--level",
        type=_level,
        default=0.95,
        help="confidence level of the intervals; default: 0.95",
    )
    option("--seed", type=_seed, default=0, metavar="N", help="seed of the bootstrap; default: 0")
    option(
        "--top",
        type=common.positive_int,
        default=10,
        metavar="N",
        help="how many of the most changed frames to list; default: 10",
    )
    option("--json", metavar="FILE", help="write all differences and frames as JSON")
    common.add_threads(parser)
    common.add_task(parser)
    common.add_task_options(parser, task_named(task_name), for_sweep=True)


def run(args: argparse.Namespace) -> None:
    from cseval_fast.report.comparison import format_comparison
    from cseval_fast.sweeps.analysis import Sweep
    from cseval_fast.sweeps.comparing import compare

    if len(args.runs) != (2 if args.gt else 3):
        raise refusal(None, "give a sweep's folder and two runs, or --gt and two folders")
    names = args.runs[-2:]
    choice = common.ablation_keywords(args)
    bootstrap = {"samples": args.samples, "level": args.level, "seed": args.seed}
    if args.gt:
        if choice:
            message = f"`{next(iter(choice))}=` has no effect on two folders"
            raise refusal(None, f"{message}; leave it out, or compare the runs of a sweep")
        problems = Problems()
        task = task_named(args.task)
        common.guard_json(args.json, common.paths_read(task, args, args.gt, *names), task.suffixes)
        options = task.make_options(**common.task_keywords(args))
        a, b = (
            problems.attempt(None, evaluate_files, task, args.gt, n, options, args.threads)
            for n in names
        )
        problems.raise_if_any()
        assert a and b
        comparison = compare(a=a, b=b, **bootstrap)
    else:
        unused = list(common.task_keywords(args))
        if args.threads:
            unused.append("threads")
        if unused:
            flag = "`instances=False`" if unused[0] == "instances" else f"`{unused[0]}=`"
            message = f"{flag} has no effect on a sweep's runs, which are scored already"
            raise refusal(None, f"{message}; leave it out, or compare two folders with --gt")
        sweep = Sweep(args.runs[0])
        if args.task not in ("pixel", sweep.task.name):  # The first is the default.
            raise refusal(args.runs[0], f"is a sweep of {sweep.task.name}; leave --task out")
        common.guard_json(args.json, sweep.own_files(), ())
        comparison = sweep.compare(a=names[0], b=names[1], **choice, **bootstrap)
    first, second = (
        "; ".join([name, *notes])
        for name, notes in zip(names, comparison.deviations.values(), strict=True)
    )
    common.deliver(format_comparison(comparison, first, second, args.top), args.json, comparison)
