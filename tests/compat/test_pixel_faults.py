"""Where the original gives a wrong number or stale state, the layer does not."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from cseval_fast import CITYSCAPES, evaluate_pixel

COMMAND = "csEvalPixelLevelSemanticLabeling"
START = """
import glob, json, os, shutil
import cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling as E
from cseval_fast import InputError
args = E.args
args.quiet = True
truths = sorted(glob.glob(args.groundTruthSearch))
def score():
    return E.evaluateImgLists([E.getPrediction(args, truth) for truth in truths], truths, args)
def refusal(call):
    try:
        call()
    except InputError as error:
        print(error)
"""


def resave(bench, table):
    for path in (bench.dataset / "results").iterdir():
        Image.fromarray(table[np.array(Image.open(path))]).save(path)


def native(bench):
    return evaluate_pixel(gt=bench.dataset, pred=bench.dataset / "results")


def test_train_ids_are_refused(bench):
    resave(bench, np.array([label.train_id or 0 for label in CITYSCAPES], np.uint8))
    assert "hold train ids" in bench.printed(START + "refusal(score)")
    outcome = bench.fast(COMMAND)
    assert (outcome.status, outcome.files) == (255, {})
    assert b"ERROR: " in outcome.stdout


def test_values_that_fit_both_schemes_are_label_ids(bench):
    resave(bench, np.full(256, 7, np.uint8))
    assert float(bench.printed(START + "print(score()['classScores']['road'])")) > 0.2


def test_colours_are_scored(bench):
    expected = native(bench).iiou_class
    resave(bench, np.array([label.color for label in CITYSCAPES], np.uint8))
    assert float(bench.printed(START + "print(score()['averageScoreInstClasses'])")) == expected


def test_per_image_scores_count_evaluated_and_correct_pixels(bench):
    source = START + "args.evalPixelAccuracy = True; print(json.dumps(score()['perImageScores']))"
    found = json.loads(bench.printed(source))
    truth = min(bench.dataset.glob("gtFine/val/*/*labelIds.png"))
    path = bench.dataset / "results" / truth.name.replace("gtFine_labelIds", "leftImg8bit")
    gt, pred = np.array(Image.open(truth)), np.array(Image.open(path))
    evaluated = np.isin(gt, [label.id for label in CITYSCAPES.evaluated])
    assert found[str(path)] == {
        "nbNotIgnoredPixels": evaluated.sum(),
        "nbCorrectPixels": (evaluated & (gt == pred)).sum(),
    }


def test_iiou_is_nan_when_switched_off_and_refused_without_files(bench):
    for path in bench.dataset.glob("gtFine/val/*/*instanceIds.png"):
        path.unlink()
    assert "no instanceIds image" in bench.printed(START + "refusal(score)")
    off = "args.evalInstLevelScore = False; print(score()['averageScoreInstClasses'])"
    assert bench.printed(START + off) == "nan"


def test_a_class_without_an_average_size_is_refused(bench):
    assert "car" in bench.printed(START + "del args.avgClassSize['car']; refusal(score)")


@pytest.mark.parametrize(
    "switch",
    [
        "args.predictionPath = perfect",
        "os.environ['CITYSCAPES_RESULTS'] = perfect",
        "shutil.rmtree(args.predictionPath); os.rename(perfect, args.predictionPath)",
    ],
)
def test_the_listing_is_never_stale(bench, switch):
    perfect = bench.dataset / "perfect"
    perfect.mkdir()
    for path in bench.dataset.glob("gtFine/val/*/*labelIds.png"):
        shutil.copy(path, perfect)
    source = f"{START}perfect = {str(perfect)!r}\nscore()\n{switch}\n"
    assert bench.printed(source + "print(score()['averageScoreClasses'])") == "1.0"


def test_a_second_prediction_is_noticed_on_the_next_pass(bench):
    (bench.dataset / "results" / "deep").mkdir()
    copy = "shutil.copy(truths[3], args.predictionPath + '/deep')"
    assert "2 predictions" in bench.printed(f"{START}score(); {copy}; refusal(score)")


def test_main_lists_every_missing_prediction(bench):
    missing = sorted((bench.dataset / "results").iterdir())[:3]
    for path in missing:
        path.unlink()
    outcome = bench.fast(COMMAND)
    assert outcome.status == 255
    assert all(
        path.name.removesuffix("_leftImg8bit.png").encode() in outcome.stdout for path in missing
    )


def test_main_never_scores_nothing(bench):
    assert bench.fast(COMMAND, "--help")[::2] == (0, {})
    assert bench.fast(COMMAND, "one", "two")[::2] == (255, {})
    assert "0 predictions" in bench.printed(
        START + "refusal(lambda: E.evaluateImgLists([], [], args))"
    )
    truth = str(min(bench.dataset.glob("gtFine/val/*/*labelIds.png")))
    (result,) = bench.fast(COMMAND, "--gt", truth, "--pred", truth).files.values()
    assert json.loads(result)["averageScoreClasses"] == 1


def test_it_needs_none_of_the_names_that_newer_numpy_removed(bench):
    source = f"import numpy\nvars(numpy).pop('in1d', None)\n{START}"
    assert (
        float(bench.printed(source + "print(score()['averageScoreClasses'])"))
        == native(bench).iou_class
    )


def test_an_ignored_category_has_no_iiou(bench):
    source = """
for label in E.category2labels["human"]:
    E.labels[label.id] = E.id2label[label.id] = label._replace(ignoreInEval=True)
E.category2labels["human"] = E.labels[24:26]
result = score()
matrix, stats = E.np.array(result["confMatrix"]), E.generateInstanceStats(args)
print(result["categoryInstScores"]["human"])
print(E.getInstanceIouScoreForCategory("human", matrix, stats, args))
"""
    assert bench.printed(START + source).split() == ["nan", "nan"]
