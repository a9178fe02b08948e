"""The command of each task, such as `cseval pixel`."""

import argparse

from cseval_fast.base.errors import printable, refusal
from cseval_fast.base.terminal import percent, text_table, with_flags
from cseval_fast.cli import common
from cseval_fast.tasks import task_named
from cseval_fast.tasks.protocol import AnyTask, evaluate_files


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    task = task_named(task_name)
    parser.set_defaults(task=task_name)
    parser.add_argument("gt", metavar="GT", help=task.gt_help)
    parser.add_argument("pred", metavar="PRED", help=task.pred_help)
    common.add_json(parser)
    parser.add_argument("--report", metavar="FILE", help="write the scores as one HTML page")
    common.add_threads(parser)
    common.add_task_options(parser, task, for_sweep=False)
    task.add_summary_options(parser)
    for output in task.extra_outputs:
        parser.add_argument(f"--{output.option}", metavar="FILE", help=output.help)


def run(args: argparse.Namespace) -> None:
    task = task_named(args.task)
    extras = {each: path for each in task.extra_outputs if (path := getattr(args, each.option))}
    if args.json is not None or args.report is not None or extras:
        inputs = common.paths_read(task, args, args.gt, args.pred)
        also = [*extras.values(), *([] if args.report is None else [args.report])]
        common.guard_json(args.json, inputs, task.suffixes, also)
        for output, path in extras.items():
            output.check(path)
    if args.report is not None:
        _check_report(task, args.report)
    options = task.make_options(**common.task_keywords(args))
    with common.progress_bar("frame") as progress:
        result = evaluate_files(task, args.gt, args.pred, options, args.threads, progress)
    text, summaries = with_flags(task.describe(result)), task.summaries(result, args)
    if summaries:
        rows = [[printable(name), percent(score)] for name, score in summaries.items()]
        text += f"\n\nMeans over some classes, which are not the benchmark's:\n{text_table(rows)}"
    common.deliver(text, args.json, result, {"subsets": summaries} if summaries else None)
    for output, path in extras.items():
        output.write(result, path)
    if args.report is not None:
        from cseval_fast.report.page import write_run_report
        from cseval_fast.report.page_runs import SingleRun

        write_run_report(SingleRun(task, result, args.gt, args.pred), args.report)


def _check_report(task: AnyTask, path: str) -> None:
    """Refuse, before the work starts, a page that could not be written."""
    from cseval_fast.report.page import check_page_format

    task.analysis()  # This refuses a task that has no report.
    if path == "-":
        raise refusal(None, "--report cannot write to standard output; name an HTML file")
    check_page_format(path)
