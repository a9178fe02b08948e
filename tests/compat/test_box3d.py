"""The 3D module and command, against the original's."""

import json
import re

import pytest

from cseval_fast.tasks.box3d.synthetic import write_boxes

MODULE = "cityscapesscripts.evaluation.evalObjectDetection3d"
COMMAND = "csEvalObjectDetection3d"


@pytest.fixture
def frames(bench):
    bench.environment["MPLBACKEND"] = "agg"
    return [write_boxes(bench.dataset, index) for index in range(3)]


def logged(outcome):
    """Levels and messages, without the times and the host."""
    return re.findall(r"EvalObjectDetection3d\S* (\w+ .*)", outcome.stderr)


def results(outcome, name="results.json"):
    """In the file's order, but for last digits, which depend on the processor."""
    assert outcome.status == 0, outcome.stderr
    text = outcome.files[name]
    return json.loads(text, object_pairs_hook=list, parse_float=lambda x: round(float(x), 10))


@pytest.mark.parametrize(
    "options",
    ["", "--modal --labels car trailer --min-iou .5 --max-depth 50 --step-size 7 --cw .33"],
)
def test_command(bench, frames, options):
    arguments = "--noplot", "--results-folder", "new", *options.split()
    expected = bench.original("-m", MODULE, *arguments)
    found = bench.fast(COMMAND, *arguments, has_original=bool(options))
    assert results(found, "new/results.json") == results(expected, "new/results.json")
    assert [line for line in logged(found) if "skipped" not in line] == logged(expected) != []
    assert found.files.keys() == expected.files.keys() - {"eval.log"}


def test_a_script_with_its_own_evaluator(bench, frames):
    source = f"""
        from {MODULE} import *
        from cityscapesscripts.evaluation.objectDetectionHelpers import EvaluationParameters

        root = os.environ["CITYSCAPES_DATASET"]
        parameters = EvaluationParameters(["car"], matching_method=MATCHING_MODAL, num_conf=200)
        evaluator = Box3dEvaluator(parameters)
        for confidence in (-1.0, 0.333):
            parameters.cw = confidence
            evaluator.reset()
            evaluator.checkCw()
            evaluator.loadGT(root + "/gtBbox3d")
            evaluator.loadPredictions(root + "/results")
            evaluator.evaluate()
            found = evaluator.results
            print(parameters.cw, found["mAP"], *found["AP_per_depth"]["car"])
        print(evaluator.saveResults("."), getFiles(root + "/results"))
        corners = np.array([[0, 0, 9, 9], [5, 5, 20, 30], [50, 50, 60, 60]])
        print(calcIouMatrix(corners[:2], corners), calcOverlapMatrix(corners[:2], corners))
    """
    expected = bench.original(bench.script(source))
    for has_original in (True, False):
        found = bench.fast(bench.script(source), has_original=has_original)
        assert results(found) == results(expected)
        assert found.stdout == expected.stdout


@pytest.mark.parametrize("has_original", [True, False])
def test_the_function_plots_by_default(bench, frames, has_original):
    source = f"""
        from matplotlib import pyplot
        from {MODULE} import EvaluationParameters, evaluate3dObjectDetection

        pyplot.tight_layout = lambda: None
        pyplot.show = lambda: print(len(pyplot.gcf().axes))
        folders = {str(frames[0][0].parents[1])!r}, {str(frames[0][1].parent)!r}, "."
        print(evaluate3dObjectDetection(*folders, EvaluationParameters(["car"])))
    """
    assert bench.printed(source, has_original) == f"{8 if has_original else 6}\nNone"


def test_a_shell_call_writes_among_the_predictions_and_refuses_a_missing_one(bench, frames):
    result = frames[0][1].with_name("results.json")
    assert bench.fast("sh", "-c", f"{COMMAND} --noplot").status == 0
    assert json.loads(result.read_text())["mAP"] > 0
    result.unlink()
    frames[1][1].unlink()
    outcome = bench.fast(COMMAND, "--noplot")
    assert (outcome.status, b"has no prediction" in outcome.stdout) == (255, True)
    assert not result.exists()


def test_boxes_put_into_the_evaluator_are_not_silently_lost(bench):
    source = f"import {MODULE} as E; E.Box3dEvaluator(None).preds = {{'a': [E.CsBbox3d()]}}"
    assert "write boxes to files" in bench.fast("-c", source).stderr
