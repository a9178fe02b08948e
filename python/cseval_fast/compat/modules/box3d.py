"""cityscapesscripts.evaluation.evalObjectDetection3d"""

import argparse
import importlib
import importlib.util
import json
import logging
import os
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np  # noqa: F401 (scripts get it through a star import)

from cseval_fast.base.errors import Problems, missing_extra, refusal
from cseval_fast.base.files import DiskFolder, File
from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.output import write_text
from cseval_fast.compat import box3d_text, namespace
from cseval_fast.compat.names import EVALUATION, HELPERS
from cseval_fast.datasets.pairing import list_files, pair_by_name
from cseval_fast.tasks.box3d import files as box_files
from cseval_fast.tasks.box3d.arguments import add_settings
from cseval_fast.tasks.box3d.counting import Box3dTruth, score_pairs
from cseval_fast.tasks.box3d.matching import thresholds
from cseval_fast.tasks.box3d.options import Box3dOptions
from cseval_fast.tasks.box3d.result import Box3dResult
from cseval_fast.tasks.box3d.scores import threshold_index
from cseval_fast.tasks.box3d.settings import AUTOMATIC, OFFICIAL, Box3dSettings, checked_settings
from cseval_fast.tasks.work import Work


def _helper(name: str) -> Any:
    return namespace.imported(globals(), name, f"{EVALUATION}.objectDetectionHelpers")


MATCHING_AMODAL, MATCHING_MODAL = _helper("MATCHING_AMODAL"), _helper("MATCHING_MODAL")
EvaluationParameters, getFiles = _helper("EvaluationParameters"), _helper("getFiles")
calcIouMatrix, calcOverlapMatrix = _helper("calcIouMatrix"), _helper("calcOverlapMatrix")

logger = logging.getLogger("EvalObjectDetection3d")
logger.setLevel(logging.INFO)
logging.basicConfig(format="%(asctime)s %(name)s %(levelname)s %(message)s")

_FROM_THE_ORIGINAL = {
    "CsBbox3d": "annotation",
    "CsIgnore2d": "annotation",
    "Box3dImageTransform": "box3dImageTransform",
    "Camera": "box3dImageTransform",
}


def __getattr__(name: str) -> Any:
    if name in _FROM_THE_ORIGINAL:
        return getattr(importlib.import_module(f"{HELPERS}.{_FROM_THE_ORIGINAL[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _settings(params: Any) -> Box3dSettings:
    if params.matching_method not in (MATCHING_AMODAL, MATCHING_MODAL):
        raise refusal(None, f"matching_method must be 0 or 1, not {params.matching_method!r}")
    return checked_settings(
        params.labels_to_evaluate,
        params.min_iou_to_match,
        params.max_depth,
        params.step_size,
        params.matching_method == MATCHING_MODAL,
        params.cw,
        params.num_conf,
    )


def _files_in(folder: str) -> dict[str, File]:
    found = box_files.box_files(list_files(DiskFolder(os.fspath(folder))))
    return {file.path: file for file in sorted(found, key=lambda file: file.path)}


def _log(lines: Sequence[str]) -> None:
    for line in lines:
        logger.info(line)


class Box3dEvaluator:
    def __init__(self, evaluation_params: Any) -> None:
        self.eval_params = evaluation_params
        self.reset()

    def reset(self) -> None:
        self._truths: dict[str, File] = {}
        self._predictions: dict[str, File] = {}
        self._result: Box3dResult | None = None
        self.results: dict[str, Any] = {}

    def _refuse_access(self, *_: object) -> NoReturn:
        # Assigning must fail too, or boxes that a script sets would silently go unscored.
        raise AttributeError(
            "cseval-fast keeps no gts, preds or cameras; "
            "write boxes to files, then call loadGT and loadPredictions"
        )

    gts = preds = cameras = property(_refuse_access, _refuse_access)

    def checkCw(self) -> None:
        settings = _settings(self.eval_params)
        asked, steps = settings.working_confidence, settings.score_steps
        used = float(thresholds(steps)[threshold_index(asked, steps)])
        if asked not in (AUTOMATIC, used):
            logger.warning(box3d_text.other_confidence(used, self.eval_params.cw))
            self.eval_params.cw = used

    def loadGT(self, gt_folder: str) -> None:
        found = _files_in(gt_folder)
        _log(box3d_text.loading("GT", "GT", len(found)))
        self._truths |= found

    def loadPredictions(self, pred_folder: str) -> None:
        found = _files_in(pred_folder)
        _log(box3d_text.loading("predictions", "prediction", len(found)))
        self._predictions |= found

    def evaluate(self) -> None:
        problems = Problems()
        settings = _settings(self.eval_params)
        truth = Box3dTruth(list(self._truths.values()), Box3dOptions(settings), problems)
        predictions = list(self._predictions.values())
        pairing = pair_by_name(truth.frames, predictions, problems, suffixes=box_files.SUFFIXES)
        _log(box3d_text.STAGES)
        self._result = result = score_pairs(truth, pairing, settings, Work(problems))
        self.results = result.to_dict()
        for warning in (*result.remarks(), *box3d_text.absent_classes(result)):
            logger.warning(warning)
        _log(box3d_text.scores(result))

    def saveResults(self, result_folder: str) -> str:
        path = os.path.join(result_folder, box_files.RESULT_FILE)
        guard_outputs([path], [*self._truths, *self._predictions])
        write_text(path, json.dumps(self.results, indent=4))
        return path

    def _show_plot(self) -> None:
        if not importlib.util.find_spec("matplotlib"):
            logger.warning(missing_extra("No plot is shown: it", "matplotlib", "plot"))
        elif importlib.util.find_spec(f"{EVALUATION}.plot3dResults"):
            importlib.import_module(f"{EVALUATION}.plot3dResults").plot_data(self.results)
        elif self._result:
            from matplotlib import pyplot

            from cseval_fast.tasks.box3d.plot import draw

            draw(self._result, pyplot.figure())
            pyplot.show()


def evaluate3dObjectDetection(
    gt_folder: str, pred_folder: str, result_folder: str, eval_params: Any, plot: bool = True
) -> None:
    guard_outputs([os.path.join(result_folder, box_files.RESULT_FILE)])
    evaluator = Box3dEvaluator(eval_params)
    evaluator.checkCw()
    _log(box3d_text.options(gt_folder, pred_folder, _settings(eval_params)))
    evaluator.loadGT(gt_folder)
    evaluator.loadPredictions(pred_folder)
    evaluator.evaluate()
    evaluator.saveResults(result_folder)
    if plot:
        evaluator._show_plot()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Scores 3D vehicle detections.")
    option = parser.add_argument
    gt = os.path.join(namespace.dataset_folder(globals()), box_files.TRUTH_FOLDER, "val")
    pred = os.path.join(namespace.results_folder(globals()), box_files.PREDICTION_FOLDER)
    option("-gt", "--gt-folder", default=gt, help="default: %(default)s")
    option("-pred", "--prediction-folder", default=pred, help="default: %(default)s")
    option("--results-folder", help="where to write results.json; default: the prediction folder")
    add_settings(parser)
    parser.set_defaults(**OFFICIAL._asdict() | {"labels": None})
    option("--noplot", action="store_true", help="do not show the plots")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    _log(box3d_text.banner("=== Start evaluation ==="))
    args = _parser().parse_args(argv)
    limits = args.min_iou, args.max_depth, args.step_size
    params = EvaluationParameters(
        args.labels or list(OFFICIAL.labels), *limits, int(args.modal), args.working_confidence
    )
    folders = args.gt_folder, args.prediction_folder, args.results_folder or args.prediction_folder
    with namespace.exiting_on_error():
        evaluate3dObjectDetection(*folders, params, plot=not args.noplot)
    _log(box3d_text.banner("=== Stop evaluation ===="))


if namespace.should_call_main(globals()):
    main()
