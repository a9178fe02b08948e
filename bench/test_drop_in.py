"""The drop-in layer, through the reference's own interfaces."""

import shutil
import sys

import cityscapesscripts
import pytest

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


@pytest.mark.parametrize("form", ["unedited", "re-configured"])
def test_a_copy_run_as_a_file(race, data, tmp_path, form):
    root = shutil.copytree(cityscapesscripts.__path__[0], tmp_path / "cityscapesscripts")
    file = root / "evaluation" / "evalPixelLevelSemanticLabeling.py"
    if form == "re-configured":
        file.write_text(file.read_text().replace("12794.0202738185", "9000"))
    folders = reference.folders(data.streets(), tmp_path) | {"PYTHONPATH": tmp_path}
    rivals = {"the copy alone": Rival(lambda: run(sys.executable, file, env=folders), 40, rounds=1)}
    answers = race(f"cseval run FILE, {form}", lambda: cseval("run", file, env=folders), rivals)
    assert answers["ours"] == answers["the copy alone"]


def test_recognising_the_installed_release(race):
    """The check may add 10 ms, which is about a fifth of the time of this import."""
    start = "from cseval_fast.compat.importing import *; from importlib.util import *; install()"
    unchecked = f"s = replacement_spec({PIXEL_MODULE!r}); s.loader.exec_module(module_from_spec(s))"

    def python(code):
        return lambda: run(sys.executable, "-c", f"{start}; {code}")

    rivals = {"no check": Rival(python(unchecked), within=1.2, is_floor=True)}
    race("import of the pixel module", python(f"import {PIXEL_MODULE}"), rivals)
