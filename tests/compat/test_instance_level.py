"""The instance-level modules: as the original, except where the docs say otherwise."""

import json
from importlib.util import find_spec

import pytest

from support.instances import MaskSet, street_frames, strip

START = """
import glob, json, os, pickle
import numpy as np
import cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling as E
args = E.args
args.gtInstancesFile = "gtInstances.json"
args.exportFile = "new/result.json"
truths = sorted(glob.glob(args.groundTruthSearch))
predictions = [E.getPrediction(truth, args) for truth in truths]

def without_side_files(result):
    for name in {"gtInstances.json", "matches.json"}.intersection(os.listdir()):
        os.remove(name)
    return result

def score():
    print(without_side_files(E.evaluateImgLists(predictions, truths, args)))
"""


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return MaskSet(tmp_path_factory.mktemp("masks"), street_frames()).root


def test_settings(bench):
    bench.assert_same(
        START
        + """
score()
print({key: value for key, value in vars(args).items() if key != "predictionWalk"})
args.csv = True
score()
args.colorized = args.csv = False
args.overlaps = np.array([0.1, 0.25, 0.5])
args.minRegionSizes = np.array([10, 20, 30])
score()
args = pickle.loads(pickle.dumps(args))
args.quiet = True
E.labels[31] = E.labels[31]._replace(hasInstances=False)
for i in (7, 24, 29):
    E.labels[i] = E.labels[i]._replace(ignoreInEval=not E.labels[i].ignoreInEval)
score()
"""
    )


def test_groups_of_a_class_that_shares_its_id_with_an_ignored_label(bench, tmp_path):
    regions = [(26000, 0, 200), (24000, 200, 400), (26, 500, 900)]
    hits = [(26, 0, 200, 0.5), (24, 200, 400, 0.5)]
    # The group is void too: it counts twice under the car's mask, and once under the person's.
    frame = strip(regions, [*hits, (26, 860, 960, 1), (24, 500, 600, 1)])
    bench.environment["CITYSCAPES_DATASET"] = str(MaskSet(tmp_path / "groups", [frame]).root)
    bench.assert_same(
        START
        + """
E.labels.insert(0, E.labels[26]._replace(name="toy car", ignoreInEval=True))
score()
instances = without_side_files(E.getGtInstances(truths, args))
print(json.dumps(without_side_files(E.matchGtWithPreds(predictions, truths, instances, args))))
own = E.filterGtInstances(instances[os.path.abspath(truths[0])], args)
image, info = E.readGTImage(truths[0], args), E.readPredInfo(predictions[0], args)
print(json.dumps(E.assignGt2Preds(own, image, info, args)))
"""
    )


def test_low_level_functions(bench):
    bench.assert_same(
        START
        + """
from cityscapesscripts.evaluation.instance import Instance
from cityscapesscripts.evaluation.instances2dict import instances2dict

E.setInstanceLabels(args)
instances = without_side_files(E.getGtInstances(truths, args))
print(instances, instances2dict(truths[0], True))
image, info = E.readGTImage(truths[0], args), E.readPredInfo(predictions[0], args)
print(info, E.assignGt2Preds(E.filterGtInstances(instances[truths[0]], args), image, info, args))
regions = [each for frame in instances.values() for some in frame.values() for each in some]
for number, each in enumerate(regions):
    each.update(medDist=number * 7 % 120, distConf=number % 5 / 4)
args.distanceAvailable = True
args.minRegionSizes = np.array([100, 50, 50])
matches = E.matchGtWithPreds(predictions, truths, instances, args)
print(json.dumps(matches))
matrix = E.evaluateMatches(matches, args)
means = E.computeAverages(matrix, args)
E.printResults(means, args)
print(E.prepareJSONDataForResults(means, matrix, args))

car, blank = Instance(np.array(image), np.uint16(26001)), Instance(None, -1)
print(car, car.toDict(), blank.toDict(), blank.fromJSON(car.toDict()), blank.toDict())
"""
    )


def test_command_and_star_import(bench):
    source = (
        START + "from cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling import *\n"
    )
    source += "print(deepcopy, fnmatch, Image, name2label['car'], instances2dict.__name__)\n"
    source = source.replace("deepcopy,", "deepcopy.__name__,") + "without_side_files(main())"
    expected = bench.assert_same(source, without_original=False)
    outcome = bench.fast("sh", "-c", "csEvalInstanceLevelSemanticLabeling")
    assert outcome.stdout.split(b"#")[-1] == expected.stdout.split(b"#")[-1] and not outcome.files
    (written,) = (bench.dataset / "evaluationResults").iterdir()
    assert written.read_bytes() == expected.files["new/result.json"]


def test_faults_of_the_reference(bench):
    source = """
from cseval_fast import InputError

def refusal(function, *arguments):
    try:
        function(*arguments, args)
    except InputError as error:
        return str(error)

args.quiet, args.JSONOutput = True, False
first = E.evaluateImgLists(tuple(predictions), tuple(truths), args)["averages"]["allAp"]
args.predictionPath = None
assert E.evaluateImgLists(predictions, truths, args)["averages"]["allAp"] == first
assert E.evaluateImgLists(predictions[:1], truths[1:2], args)["averages"]["allAp"] < first
assert "one of each" in refusal(E.evaluateImgLists, predictions[1:], truths)

matches = E.matchGtWithPreds(predictions, truths, E.getGtInstances(truths, args), args)
matches[truths[0]]["prediction"]["car"].clear()
assert "disagree" in refusal(E.evaluateMatches, matches)

info = {path: {"labelID": 13, "conf": 1} for path in E.readPredInfo(predictions[0], args)}
assert "train ids" in refusal(E.assignGt2Preds, {}, E.readGTImage(truths[0], args), info)
open(predictions[0], "w").write("a.png 13 1\\nb.png 11 1")
assert "train ids" in refusal(E.evaluateImgLists, predictions[:1], truths[:1])
print(os.listdir())
"""
    assert bench.printed(START + source) == "[]"


def test_distances_come_from_the_dataset(bench):
    files = MaskSet(bench.dataset, street_frames())
    expected = files.score(**files.write_stereo([frame.instances for frame in files.frames]))
    source = "args.distanceAvailable = args.quiet = True\n"
    source += "print(json.dumps(E.evaluateImgLists(predictions, truths, args)))"
    assert json.loads(bench.printed(START + source))["averages"]["allAp50m"] == expected.ap_50m


@pytest.mark.skipif(not find_spec("mmdet"), reason="needs the frameworks extra")
def test_mmdetection(bench):
    source = """
        import glob, os, sys
        from unittest.mock import MagicMock
        sys.modules["mmcv._ext"] = MagicMock()  # compiled operators: imported, but never called

        import numpy as np, torch
        from PIL import Image
        from mmengine.logging import MMLogger
        from mmdet.evaluation.metrics import CityScapesMetric
        from cityscapesscripts.helpers.labels import id2label

        MMLogger.get_instance("quiet", log_level="ERROR")
        root = os.environ["CITYSCAPES_DATASET"]
        metric = CityScapesMetric(outfile_prefix="out", seg_prefix=root, dump_matches=True)
        metric.dataset_meta = {"classes": [id2label[i].name for i in range(34)]}
        truths = sorted(glob.glob(root + "/gtFine/val/*/*.png"))
        for truth in truths:
            name = os.path.basename(truth).replace("gtFine_instanceIds.png", "pred.txt")
            paths, labels, scores = zip(*map(str.split, open(f"{root}/results/{name}")))
            masks = np.array([Image.open(f"{root}/results/{path}") for path in paths]) > 0
            found = {"masks": masks, "labels": np.int64(labels), "scores": np.float32(scores)}
            image = truth.replace("gtFine_instanceIds", "gtFine").replace("gtFine", "leftImg8bit")
            tensors = {key: torch.as_tensor(value) for key, value in found.items()}
            metric.process({}, [{"pred_instances": tensors, "img_path": image}])
        print(metric.evaluate(len(truths)))
    """
    expected = bench.assert_same(source, without_original=False)
    assert b"cityscapes/mAP" in expected.stdout and "matches.json" in expected.files
