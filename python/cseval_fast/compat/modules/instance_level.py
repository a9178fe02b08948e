"""cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling"""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy as deepcopy
from typing import Any

import numpy as np

from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import File
from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.compat import instance_matches, namespace
from cseval_fast.compat.helpers import writeDict2JSON
from cseval_fast.compat.instance_matches import ByClass
from cseval_fast.compat.instance_scoring import count_lists, root_of, table_of, truth_for, truth_of
from cseval_fast.compat.instance_text import results_text
from cseval_fast.compat.lookup import find_prediction
from cseval_fast.compat.names import EVALUATION
from cseval_fast.compat.namespace import check_lists
from cseval_fast.tasks.instance import scores
from cseval_fast.tasks.instance.array_masks import truth_of_array
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.mask_lists import MaskFiles, read_mask_list
from cseval_fast.tasks.instance.result import reference_form

_RESULT_FILE = "resultInstanceLevelSemanticLabeling.json"

labels = namespace.imported(globals(), "labels")
id2label = namespace.imported(globals(), "id2label")
instances2dict = namespace.imported(globals(), "instances2dict", f"{EVALUATION}.instances2dict")
__getattr__ = namespace.with_star_names(
    globals(), ["deepcopy", "instances2dict"], {"fnmatch": "fnmatch"}
)


class CArgs:
    pass


def _default_args() -> Any:
    root = namespace.dataset_folder(globals())
    sizes, distances, densities = map(np.array, zip(*scores.LIMITS, strict=True))
    defaults = CArgs()
    vars(defaults).update(
        cityscapesPath=root,
        exportFile=os.path.join(root, "evaluationResults", _RESULT_FILE),
        groundTruthSearch=os.path.join(root, "gtFine", "val", "*", "*_gtFine_instanceIds.png"),
        overlaps=np.array(scores.OVERLAPS),
        minRegionSizes=sizes,
        distanceThs=distances,
        distanceConfs=densities,
        gtInstancesFile=os.path.join(namespace.original_folder(globals()), "gtInstances.json"),
        distanceAvailable=False,
        JSONOutput=True,
        quiet=False,
        csv=False,
        colorized=True,
        instLabels=[],
        predictionPath=None,
        predictionWalk=None,
    )
    return defaults


args = _default_args()


def getPrediction(groundTruthFile: str, args: Any) -> str:
    default_root = os.path.abspath(namespace.results_folder(globals()))
    return find_prediction(args, groundTruthFile, ".txt", default_root)


def evaluateImgLists(
    predictionList: Sequence[str], groundTruthList: Sequence[str], args: Any
) -> Any:
    if args.JSONOutput:
        guard_outputs([args.exportFile], [*predictionList, *groundTruthList])
    setInstanceLabels(args)
    table, frames = table_of(globals(), args.instLabels), len(groundTruthList)
    if not args.quiet:
        # The reference reads the truth in a pass of its own. We need no such pass, but print its
        # progress text so that the output is the same.
        print(f"Creating ground truth instances from png files.\nProcessing {frames} images...")
        namespace.ImageCounter()(frames, frames)
        print(f"\nMatching {frames} pairs of images...")
    progress = None if args.quiet else namespace.ImageCounter()
    counts = count_lists(predictionList, groundTruthList, table, args, progress)
    if not args.quiet:
        print()
    ids = {label.name: label.id for label in table}
    # Where labels share an id, only the one in `id2label` has instances under its own name.
    matrix = _ap_matrix(counts, [ids.get(name, table.id_count) for name in args.instLabels], args)
    result = prepareJSONDataForResults(computeAverages(matrix, args), matrix, args)
    if args.JSONOutput:
        writeDict2JSON(result, args.exportFile)
    if not args.quiet:
        printResults(result["averages"], args)
    return result


def main(argv: Sequence[str] | None = None) -> None:
    with namespace.exiting_on_error():
        search = args.groundTruthSearch
        lists = namespace.files_to_score(argv, search, lambda gt: getPrediction(gt, args))
        cache = f"uses the file '{args.gtInstancesFile}' to cache the ground truth instances"
        print(f"Note that this tool {cache}.")
        print("If anything goes wrong, or if you change the ground truth, please delete the file.")
        evaluateImgLists(*lists, args)


def printResults(avgDict: Mapping[str, Any], args: Any) -> None:
    print(results_text(avgDict, args))


def _limits(args: Any) -> list[scores.Limits]:
    columns = [
        np.asarray(each).tolist()
        for each in (args.minRegionSizes, args.distanceThs, args.distanceConfs)
    ]
    if args.distanceAvailable and len(set(map(len, columns))) > 1:
        message = "minRegionSizes, distanceThs and distanceConfs differ in length"
        raise refusal(None, f"{message}; give each one entry for every distance")
    return list(map(scores.Limits, *columns))


def _ap_matrix(counts: Sequence[InstanceFrameCounts], classes: Sequence[int], args: Any) -> Any:
    limits = _limits(args) if args.distanceAvailable else _limits(args)[:1]
    return scores.ap_matrix(counts, classes, limits, args.overlaps)


# The functions below are the steps of the reference's loop, for scripts that call them directly.


def setInstanceLabels(args: Any) -> None:
    args.instLabels = [each.name for each in labels if each.hasInstances and not each.ignoreInEval]


def readPredInfo(predInfoFileName: str, args: Any) -> dict[str, Any]:
    entries = read_mask_list(File(os.fspath(predInfoFileName)), MaskFiles(root_of(args)))
    return {mask.path: {"labelID": label, "conf": score} for mask, label, score in entries}


def readGTImage(gtImageFileName: str, args: Any) -> Any:
    from PIL import Image

    return Image.open(gtImageFileName)


def getGtInstances(groundTruthList: Sequence[str], args: Any) -> dict[str, ByClass]:
    if not args.quiet:
        print("Creating ground truth instances from png files.")
    names, table = [label.name for label in labels], table_of(globals())
    return instance_matches.instances_by_file(groundTruthList, names, table, args, not args.quiet)


def filterGtInstances(singleImageInstances: ByClass, args: Any) -> ByClass:
    return {name: each for name, each in singleImageInstances.items() if name in args.instLabels}


def assignGt2Preds(
    gtInstancesOrig: ByClass, gtImage: Any, predInfo: Mapping[str, Any], args: Any
) -> tuple[ByClass, ByClass]:
    table = table_of(globals(), args.instLabels)
    truth = table.with_void_groups(truth_of_array(gtImage, table, "gtImage"))
    return instance_matches.match_frame(gtInstancesOrig, truth, predInfo, table, args.instLabels)


def matchGtWithPreds(
    predictionList: Sequence[str],
    groundTruthList: Sequence[str],
    gtInstances: Mapping[str, ByClass],
    args: Any,
) -> dict[str, Any]:
    check_lists(predictionList, groundTruthList)
    problems = Problems()
    table = table_of(globals(), args.instLabels)
    paths = list(map(os.path.abspath, groundTruthList))
    images = truth_for(list(map(truth_of, paths)), table, None)

    def match(index: int) -> dict[str, ByClass] | None:
        truth = images.read(images.frames[index], problems)
        info = readPredInfo(predictionList[index], args)
        if truth is None:
            return None
        instances = filterGtInstances(gtInstances[paths[index]], args)
        both = instance_matches.match_frame(instances, truth, info, table, args.instLabels, 1)
        return dict(zip(("groundTruth", "prediction"), both, strict=True))

    if not args.quiet:
        print(f"Matching {len(paths)} pairs of images...")
    matches = map_in_threads(
        lambda index: problems.attempt(None, match, index),
        range(len(paths)),
        progress=None if args.quiet else namespace.ImageCounter(),
    )
    problems.raise_if_any()
    if not args.quiet:
        print()
    return dict(zip(paths, matches, strict=True))


def evaluateMatches(matches: Mapping[str, Any], args: Any) -> Any:
    counts = [instance_matches.counts_of(*item, args.instLabels) for item in matches.items()]
    return _ap_matrix(counts, range(len(args.instLabels)), args)


def computeAverages(aps: Any, args: Any) -> dict[str, Any]:
    limits = _limits(args)
    return scores.averages(aps, args.instLabels, limits, args.overlaps, args.distanceAvailable)


def prepareJSONDataForResults(avgDict: Mapping[str, Any], aps: Any, args: Any) -> dict[str, Any]:
    columns = args.overlaps, args.minRegionSizes, args.distanceThs, args.distanceConfs
    return reference_form(avgDict, aps, args.instLabels, *columns)


if namespace.should_call_main(globals()):
    main()
