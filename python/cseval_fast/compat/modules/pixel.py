"""cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"""

import os
import sys
from collections.abc import Mapping, Sequence
from math import nan
from typing import Any

from cseval_fast.base.guard import guard_outputs
from cseval_fast.compat import namespace, pixel_text
from cseval_fast.compat.helpers import colors, writeDict2JSON
from cseval_fast.compat.lookup import find_prediction
from cseval_fast.compat.namespace import check_lists
from cseval_fast.compat.pixel_scoring import add_instances, score_lists
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import PixelTally, mean_of_defined, ratio, reference_form

_Scores = Mapping[str, float]
_RESULT_FILE = "resultPixelLevelSemanticLabeling.json"

labels = namespace.imported(globals(), "labels")
id2label = namespace.imported(globals(), "id2label")
category2labels = namespace.imported(globals(), "category2labels")
CSUPPORT = True
izip = zip
__getattr__ = namespace.with_star_names(
    globals(), ["CSUPPORT", "izip"], {"platform": "platform", "fnmatch": "fnmatch"}
)


class CArgs:
    pass


def _default_args() -> Any:
    root = namespace.dataset_folder(globals())
    export_file = os.path.join(root, "evaluationResults", _RESULT_FILE)
    if (export_folder := os.environ.get("CITYSCAPES_EXPORT_DIR")) is not None:
        if not os.path.isdir(export_folder):
            raise ValueError(f"CITYSCAPES_EXPORT_DIR {export_folder} is not a directory")
        export_file = f"{export_folder}/{_RESULT_FILE}"
    colorized = sys.platform == "linux" and hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    defaults = CArgs()
    vars(defaults).update(
        cityscapesPath=root,
        exportFile=export_file,
        groundTruthSearch=os.path.join(root, "gtFine", "val", "*", "*_gtFine_labelIds.png"),
        evalInstLevelScore=True,
        evalPixelAccuracy=False,
        evalLabels=[],
        printRow=5,
        normalized=True,
        colorized=colorized,
        bold=colors.BOLD if colorized else "",
        nocol=colors.ENDC if colorized else "",
        JSONOutput=True,
        quiet=False,
        avgClassSize={label.name: label.average_size for label in CITYSCAPES if label.average_size},
        predictionPath=None,
        predictionWalk=None,
    )
    return defaults


args = _default_args()


def _label_table(args: Any) -> LabelTable:
    return namespace.label_table(globals(), getattr(args, "avgClassSize", None))


def _label_ids() -> list[int]:
    """An id that several labels share is listed for each of them, as in the reference."""
    return [label.id for label in labels if label.id >= 0]


def getPrediction(args: Any, groundTruthFile: str) -> str:
    return find_prediction(args, groundTruthFile, ".png", namespace.results_folder(globals()))


def evaluateImgLists(
    predictionImgList: Sequence[str], groundTruthImgList: Sequence[str], args: Any
) -> Any:
    return namespace.with_numpy_floats(_evaluate(predictionImgList, groundTruthImgList, args))


def _evaluate(predictions: Sequence[str], truths: Sequence[str], args: Any) -> dict[str, Any]:
    check_lists(predictions, truths)
    if args.JSONOutput:
        guard_outputs([args.exportFile], [*predictions, *truths])
    table = _label_table(args)
    args.evalLabels = _label_ids()
    if not args.quiet:
        print(f"Evaluating {len(predictions)} pairs of images...")
    progress = None if args.quiet else namespace.ImageCounter()
    result = score_lists(predictions, truths, table, args.evalInstLevelScore, progress)
    data = result.to_dict(per_frame=args.evalPixelAccuracy)
    if len(args.evalLabels) > len(table.by_id):
        data = _scored_by_steps(result, data, args)
    # Some label tables get an extra id for missed pixels, which the reference's matrix lacks.
    size = max(table.by_id) + 1
    data["confMatrix"] = [row[:size] for row in data["confMatrix"][:size]]
    if not args.quiet:
        print("\n")
        printConfMatrix(data["confMatrix"], args)
        print("\n")
        printClassScores(data["classScores"], data["classInstScores"], args)
        _print_means(data["averageScoreClasses"], data["averageScoreInstClasses"], args)
        print()
        printCategoryScores(data["categoryScores"], data["categoryInstScores"], args)
        _print_means(data["averageScoreCategories"], data["averageScoreInstCategories"], args)
    if args.JSONOutput:
        writeJSONFile(data, args)
    return data


def _scored_by_steps(result: PixelResult, data: dict[str, Any], args: Any) -> dict[str, Any]:
    """Score again with the step functions below, for tables in which labels share an id.

    The reference counts such an id once for each of its labels, and only those functions do so too.
    """
    import numpy as np

    matrix, stats = np.array(data["confMatrix"], np.ulonglong), generateInstanceStats(args)
    if not result.reading.no_instances:
        add_instances(result, stats)
    else:
        stats = {"classes": {}, "categories": {}}
    ids = {id2label[label].name: label for label in args.evalLabels}
    return createResultDict(
        matrix,
        {name: getIouScoreForLabel(i, matrix, args) for name, i in ids.items()},
        {name: getInstanceIouScoreForLabel(i, matrix, stats, args) for name, i in ids.items()},
        {name: getIouScoreForCategory(name, matrix, args) for name in category2labels},
        {n: getInstanceIouScoreForCategory(n, matrix, stats, args) for n in category2labels},
        data.get("perImageScores"),
        args,
    )


def main(argv: Sequence[str] | None = None) -> None:
    with namespace.exiting_on_error():
        search = args.groundTruthSearch
        _evaluate(*namespace.files_to_score(argv, search, lambda gt: getPrediction(args, gt)), args)


def writeJSONFile(wholeData: object, args: Any) -> None:
    writeDict2JSON(wholeData, args.exportFile)


def printConfMatrix(confMatrix: Any, args: Any) -> None:
    names = {label: id2label[label].name for label in args.evalLabels}
    row_sums = list(map(sum, confMatrix))
    priors = {label: ratio(row_sums[label], sum(row_sums)) for label in names}

    def value_at(row: int, column: int) -> Any:
        pixels = confMatrix[row][column]
        return ratio(pixels, row_sums[row]) if args.normalized else pixels

    print(pixel_text.matrix_text(names, priors, value_at, args), end="")


def printClassScores(scoreList: _Scores, instScoreList: _Scores, args: Any) -> None:
    if not args.quiet:
        names = [id2label[i].name for i in args.evalLabels if not id2label[i].ignoreInEval]
        print(pixel_text.score_table("classes", names, scoreList, instScoreList, args))


def printCategoryScores(scoreDict: _Scores, instScoreDict: _Scores, args: Any) -> None:
    if not args.quiet:
        names = [n for n in scoreDict if any(not each.ignoreInEval for each in category2labels[n])]
        print(pixel_text.score_table("categories", names, scoreDict, instScoreDict, args))


def _print_means(iou: float, iiou: float, args: Any) -> None:
    means = pixel_text.score_line("Score Average", (iou, iiou), args)
    print(pixel_text.RULE, means, pixel_text.RULE, "", sep="\n")


# The functions below are the steps of the reference's loop, for scripts that call them directly.


def generateMatrix(args: Any) -> Any:
    import numpy as np

    args.evalLabels = _label_ids()
    return np.zeros([max(args.evalLabels) + 1] * 2, np.ulonglong)


def generateInstanceStats(args: Any) -> dict[str, Any]:
    zeros = dict.fromkeys(("tp", "tpWeighted", "fn", "fnWeighted"), 0.0)
    things = (label for label in labels if label.hasInstances and not label.ignoreInEval)
    drawn = {name: [each for each in of if each.id >= 0] for name, of in category2labels.items()}
    return {
        "classes": {label.name: dict(zeros) for label in things},
        "categories": {
            name: {**zeros, "labelIds": [label.id for label in members]}
            for name, members in drawn.items()
            if all(label.hasInstances for label in members)
        },
    }


def evaluatePair(
    predictionImgFileName: str,
    groundTruthImgFileName: str,
    confMatrix: Any,
    instanceStats: Any,
    perImageStats: Any,
    args: Any,
) -> int:
    import numpy as np

    pair = [predictionImgFileName], [groundTruthImgFileName]
    result = score_lists(*pair, _label_table(args), args.evalInstLevelScore)
    data = result.to_dict(per_frame=args.evalPixelAccuracy)
    size = len(confMatrix)
    confMatrix += np.array(data["confMatrix"], confMatrix.dtype)[:size, :size]
    if not result.reading.no_instances:
        add_instances(result, instanceStats)
    if args.evalPixelAccuracy:
        perImageStats.update(data["perImageScores"])
    width, height = result.counts[0].size
    return width * height


def _iou(matrix: Any, ids: list[int], others: list[int], stats: _Scores | None = None) -> Any:
    """Return the IoU of the labels `ids` taken together, or their iIoU if `stats` is given.

    Only predictions on the true labels `others` are false positives.
    """
    hits, false = int(matrix[ids][:, ids].sum()), int(matrix[others][:, ids].sum())
    tally = PixelTally(hits, false, int(matrix[ids].sum()) - hits)
    if stats:
        tally = tally._replace(tp=stats["tpWeighted"], fn=stats["fnWeighted"])
    return namespace.with_numpy_floats(tally.iou)


def _evaluated_ids(args: Any) -> list[int]:
    return [label for label in args.evalLabels if not id2label[label].ignoreInEval]


def _label_iou(matrix: Any, label: int, args: Any, stats: _Scores | None = None) -> Any:
    return _iou(matrix, [label], [each for each in _evaluated_ids(args) if each != label], stats)


def _outside(category: str, args: Any) -> list[int]:
    return [label for label in _evaluated_ids(args) if id2label[label].category != category]


def getIouScoreForLabel(label: int, confMatrix: Any, args: Any) -> Any:
    return nan if id2label[label].ignoreInEval else _label_iou(confMatrix, label, args)


def getIouScoreForCategory(category: str, confMatrix: Any, args: Any) -> Any:
    members = (label for label in category2labels[category] if not label.ignoreInEval)
    ids = [label.id for label in members if label.id in args.evalLabels]
    return _iou(confMatrix, ids, _outside(category, args)) if ids else nan


def getInstanceIouScoreForLabel(label: int, confMatrix: Any, instStats: Any, args: Any) -> Any:
    stats = instStats["classes"].get(id2label[label].name)
    if not stats or id2label[label].ignoreInEval or not args.evalInstLevelScore:
        return nan
    return _label_iou(confMatrix, label, args, stats)


def getInstanceIouScoreForCategory(
    category: str, confMatrix: Any, instStats: Any, args: Any
) -> Any:
    stats = instStats["categories"].get(category)
    is_ignored = all(label.ignoreInEval for label in category2labels[category])
    if not stats or is_ignored or not args.evalInstLevelScore:
        return nan
    return _iou(confMatrix, stats["labelIds"], _outside(category, args), stats)


def getMatrixFieldValue(confMatrix: Any, i: int, j: int, args: Any) -> Any:
    return ratio(confMatrix[i][j], confMatrix[i].sum()) if args.normalized else confMatrix[i][j]


def getPrior(label: int, confMatrix: Any) -> float:
    return ratio(confMatrix[label].sum(), confMatrix.sum())


def getScoreAverage(scoreList: _Scores, args: Any) -> float:
    return mean_of_defined(scoreList.values())


def createResultDict(
    confMatrix: Any,
    classScores: _Scores,
    classInstScores: _Scores,
    categoryScores: _Scores,
    categoryInstScores: _Scores,
    perImageStats: Any,
    args: Any,
) -> dict[str, Any]:
    ids = {id2label[label].name: label for label in args.evalLabels}
    priors = {name: getPrior(label, confMatrix) for name, label in ids.items()}
    scores = classScores, classInstScores, categoryScores, categoryInstScores
    means = [getScoreAverage(each, args) for each in scores]
    data = reference_form(confMatrix.tolist(), priors, ids, scores, means)
    return data | {"perImageScores": perImageStats} if perImageStats else data


if namespace.should_call_main(globals()):
    main()
