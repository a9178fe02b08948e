"""The drop-in layer, through the reference's own interfaces."""

from baselines import reference
from racing import Rival, cseval, run, script

PIXEL_MODULE = "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"


def test_evaluate_img_lists(race, data):
    workload = data.streets()
    lists = [list(map(str, paths)) for paths in (workload.predictions, workload.labels)]

    def scorer(module):
        module.args.JSONOutput = False
        return lambda: repr(module.evaluateImgLists(*lists, module.args))

    original, fast = reference.both_modules(PIXEL_MODULE)
    rivals = {"reference": Rival(scorer(original), 100, rounds=1)}
    answers = race("drop-in evaluateImgLists", scorer(fast), rivals)
    assert answers["ours"] == answers["reference"]


def test_pixel_command(race, data, tmp_path):
    workload = data.streets()
    command, folders = "csEvalPixelLevelSemanticLabeling", reference.folders(workload, tmp_path)
    rivals = {"reference": Rival(lambda: run(script(command), env=folders), rounds=1)}
    answers = race(f"cseval run {command}", lambda: cseval("run", command, env=folders), rivals)
    assert answers["ours"] == answers["reference"]
