"""panopticapi.evaluation"""

import argparse
import os
from collections.abc import Sequence
from typing import Any

from cseval_fast.compat import namespace, panoptic_names
from cseval_fast.tasks.panoptic.scores import GROUPS

_WIDTH = 10
_evaluator = panoptic_names.Evaluator(frames_per_line=100)
globals().update(_evaluator.names())


def pq_compute(
    gt_json_file: str,
    pred_json_file: str,
    gt_folder: str | None = None,
    pred_folder: str | None = None,
) -> Any:
    files = []
    for path, folder in ((gt_json_file, gt_folder), (pred_json_file, pred_folder)):
        files += [path, os.path.splitext(path)[0] if folder is None else folder]
    with panoptic_names.timed():
        results = panoptic_names.results_of(*_evaluator.score_files(*files))
        print(panoptic_names.heading("", _WIDTH, has_n=True))
        print("-" * 38)
        for name in GROUPS:
            print(panoptic_names.score_line(name, _WIDTH, results[name]))
    return results


def _main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser()
    for side in ("gt", "pred"):
        parser.add_argument(f"--{side}_json_file", required=True)
        parser.add_argument(f"--{side}_folder", help="default: the file's name without .json")
    with namespace.exiting_on_error():
        pq_compute(**vars(parser.parse_args(argv)))


if namespace.should_call_main(globals()):
    _main()
