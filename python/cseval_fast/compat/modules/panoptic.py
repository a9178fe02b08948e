"""cityscapesscripts.evaluation.evalPanopticSemanticLabeling"""

import argparse
import os
from collections.abc import Callable, Sequence
from typing import Any

from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.output import write_json
from cseval_fast.compat import namespace, panoptic_names
from cseval_fast.compat.panoptic_names import Categories
from cseval_fast.tasks.panoptic.scores import GROUPS

_WIDTH = 14
_evaluator = panoptic_names.Evaluator(frames_per_line=30)

_names = _evaluator.names() | {
    "average_pq": panoptic_names.average_pq,
    "csLabels": globals().get("csLabels") or namespace.imported(globals(), "labels"),
}
globals().update(_names)
__getattr__ = namespace.with_star_names(
    globals(),
    list(_names),
    {name: name for name in ("argparse", "functools", "multiprocessing", "time")},
)


def print_results(results: Any, categories: Categories) -> None:
    print(panoptic_names.heading("Category", _WIDTH, has_n=False))
    for each, scores in sorted(results["per_class"].items()):
        print(panoptic_names.score_line(categories[each]["name"], _WIDTH, scores))
    print("-" * 41)
    print(panoptic_names.heading("", _WIDTH, has_n=True))
    for name in GROUPS:
        print(panoptic_names.score_line(name, _WIDTH, results[name]))


def _evaluate(files: Sequence[Any], results_file: Any, to_results: Callable[..., Any]) -> Any:
    """Score, save and print. `to_results` builds the dictionary from the result and categories."""
    guard_outputs([results_file], files, {"png"})
    with panoptic_names.timed():
        result, categories = _evaluator.score_files(*files)
        results = to_results(result, categories)
        print(f"Saving computed results in {results_file}")
        write_json(results_file, results)
        print_results(results, categories)
    return results


def evaluatePanoptic(
    gt_json_file: str, gt_folder: str, pred_json_file: str, pred_folder: str, resultsFile: str
) -> Any:
    files = gt_json_file, gt_folder, pred_json_file, pred_folder
    return _evaluate(files, resultsFile, panoptic_names.results_of)


def main(argv: Sequence[str] | None = None) -> None:
    name = "cityscapes_panoptic_val.json"
    defaults = {
        "gt": os.path.join(namespace.dataset_folder(globals()), "gtFine", name),
        "prediction": os.path.join(namespace.results_folder(globals()), name),
    }
    parser = argparse.ArgumentParser()
    option = parser.add_argument
    for side, default in defaults.items():
        option(f"--{side}-json-file", default=default, help="default: %(default)s")
        option(
            f"--{side}-folder",
            help="the folder of images; default: the JSON file's name without .json",
        )
    results = "resultPanopticSemanticLabeling.json"
    option("--results_file", default=results, help="default: %(default)s")
    given = vars(parser.parse_args(argv))
    files = []
    for side in defaults:
        path = given[f"{side}_json_file"]
        files += [path, given[f"{side}_folder"] or os.path.splitext(path)[0]]
    with namespace.exiting_on_error():
        # Plain floats are printed and saved just like NumPy's, so NumPy need not be imported.
        _evaluate(files, given["results_file"], lambda result, _: result.to_dict())


if namespace.should_call_main(globals()):
    main()
