"""Each task's module as a copy with its own settings or labels, against that copy without us."""

import re
import shutil
from collections.abc import Callable
from typing import NamedTuple

import pytest

from cseval_fast.tasks.box3d.synthetic import write_boxes
from support import datasets
from support.clones import INSTANCE, SHOW_SPEED
from support.instances import MaskSet, street_frames
from support.panoptic import convert_dataset
from support.polygons import write_polygons


class Task(NamedTuple):
    file: str
    write_data: Callable
    """It writes the inputs under the folder that it is given, and may return arguments."""
    setting: str = "os.environ['UNUSED'] = '1'"


def write_masks(root):
    MaskSet(root, street_frames())


def write_pair(root):
    pair = convert_dataset(datasets.write_dataset(root, datasets.street_frames()))
    return "--gt-json-file", pair.gt, "--prediction-json-file", pair.pred


def write_3d(root):
    for index in range(3):
        write_boxes(root, index)
    return "--noplot", "--results-folder", "."


def write_streets(root):
    shutil.copytree(root.parent / "dataset", root)
    return "--set-names", "val", "--output-folder", "."


def write_outlines(root):
    write_polygons(root, 2, 256, 128)


def write_one_outline(root):
    write_outlines(root)
    return min(root.rglob("*polygons.json")), "drawn.png"


TASKS = {
    "instances": Task(
        INSTANCE,
        write_masks,
        "args.overlaps = np.array([0.25, 0.5]); args.minRegionSizes[0] = 10\n"
        "args.exportFile, args.gtInstancesFile = 'new/result.json', 'gtInstances.json'",
    ),
    "panoptic": Task("evaluation/evalPanopticSemanticLabeling.py", write_pair),
    "3D": Task("evaluation/evalObjectDetection3d.py", write_3d),
    "panoptic images": Task("preparation/createPanopticImgs.py", write_streets),
    "label images": Task("preparation/createTrainIdLabelImgs.py", write_outlines),
    "instance images": Task("preparation/createTrainIdInstanceImgs.py", write_outlines),
    "one instance image": Task("preparation/json2instanceImg.py", write_one_outline),
}

# This makes the output the same on every run, and replaces what may differ by what may not.
STEADY_OUTPUT = """
import atexit, glob, hashlib, json, multiprocessing, os, sys, time
sys.stdout.reconfigure(line_buffering=True)
multiprocessing.cpu_count = lambda: 1
time.time = time.perf_counter = lambda: 0

@atexit.register
def show_files():
    from PIL import Image
    drawn = glob.glob(os.environ["CITYSCAPES_DATASET"] + "/gtFine/*/*/*TrainIds.png")
    for path in [*drawn, *glob.glob("*.png"), *glob.glob("*/*.png")]:
        print(path, hashlib.sha256(Image.open(path).tobytes()).hexdigest())
        os.remove(path)
    if os.path.exists("results.json"):
        print(json.load(open("results.json"), parse_float=lambda x: round(float(x), 10)))
    for name in {"gtInstances.json", "matches.json", "eval.log", "results.json"} & {*os.listdir()}:
        os.remove(name)
"""


def set_up_task(clone, name):
    """Edit the task's settings, write its inputs, and return its file and arguments."""
    task, root = TASKS[name], clone.bench.scratch / "inputs"
    arguments = task.write_data(root) or ()
    clone.bench.environment["CITYSCAPES_DATASET"] = str(root)
    clone.bench.script(SHOW_SPEED + STEADY_OUTPUT, "sitecustomize.py")
    path = clone.root / task.file
    start, guard, end = path.read_text().rpartition("if __name__")
    path.write_text(f"{start}{task.setting}\n{guard}{end}")
    return path, *arguments


def assert_fast_and_quiet(lines):
    assert "fast" in lines and not [line for line in lines if line.startswith("cseval:")]


@pytest.mark.parametrize("task", TASKS)
def test_each_task_in_a_flat_folder(clone, task):
    path, *arguments = set_up_task(clone, task)
    flat = clone.bench.scratch / "flat"
    flat.mkdir()
    clone.edit("helpers/labels.py", "'caravan'  ", "'camper'  ")
    for each in clone.root.glob("*/*.py"):
        source = re.sub(r"(?m)^from (cityscapesscripts\.\w+)?\.", "from ", each.read_text())
        (flat / each.name).write_text(source)
    clone.put_on_path()
    assert_fast_and_quiet(clone.same(flat / path.name, *arguments))


FIRST_WINS = "{label.id: label for label in reversed(labels)"
TABLES = {
    "other classes": "labels[29] = labels[29]._replace(ignoreInEval=False, trainId=19)\n"
    "labels[24] = labels[24]._replace(ignoreInEval=True, trainId=255)",
    "shared id": "labels.insert(0, labels[26]._replace(name='van'))",
    "shared with an ignored label": "labels[:0] = [\n"
    "each._replace(name=f'no {each.name}', ignoreInEval=True) for each in labels[7:24]]",
    "the first has the id": "labels.append(labels[26]._replace(name='van'))",
    "merged": "labels[25] = labels[25]._replace(id=24, trainId=11)\n"
    "labels.append(labels[0]._replace(id=25, name='unused'))",
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("task", ["instances", "panoptic images", "instance images"])
def test_each_task_with_other_labels(clone, task, table):
    if table == "the first has the id":
        clone.edit("helpers/labels.py", "{ label.id      : label for label in labels ", FIRST_WINS)
    clone.edit("helpers/labels.py", "name2label      =", f"{TABLES[table]}\nname2label =")
    assert_fast_and_quiet(clone.same(*set_up_task(clone, task)))
