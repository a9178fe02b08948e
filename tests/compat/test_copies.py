"""A project's own copy of the reference, against the same program run without us."""

import ast
import os
import re
import shutil
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cityscapesscripts
import numpy as np
import pytest
from PIL import Image

from cseval_fast.compat.copies import recognise
from cseval_fast.compat.names import CHECKED, MARKS, REPLACED
from cseval_fast.tasks.box3d.synthetic import write_boxes
from support import datasets
from support.instances import MaskSet, street_frames
from support.panoptic import convert_dataset
from support.polygons import write_polygons
from support.reference import TRAIN_ID_OF

INSTALLED = Path(cityscapesscripts.__path__[0])
PIXEL = "evaluation/evalPixelLevelSemanticLabeling.py"
INSTANCE = "evaluation/evalInstanceLevelSemanticLabeling.py"
MODULE = "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"
OWN_MODULES = [name for name in CHECKED if name.startswith("cityscapesscripts.")]

# Only the fast evaluators load the kernels. They say so last, and on standard error.
SHOW_SPEED = """
import atexit, glob, sys
KERNELS = {"cseval_fast._core", "cseval_fast.tasks.box3d.counting"}
atexit.register(lambda: KERNELS & sys.modules.keys() and print("fast", file=sys.stderr))
usual_glob = glob.glob
glob.glob = lambda pattern: sorted(usual_glob(pattern))
"""


class Clone:
    def __init__(self, bench, place="clone/cityscapesscripts"):
        self.bench, self.root = bench, bench.scratch / place
        shutil.copytree(INSTALLED, self.root, ignore=shutil.ignore_patterns("viewer", "*.pyc"))
        bench.script(SHOW_SPEED, "sitecustomize.py")
        self.put_on_path(self.root.parent)

    def put_on_path(self, *folders):
        paths = map(str, (self.bench.scratch, *folders))
        self.bench.environment |= {"PYTHONPATH": os.pathsep.join(paths), "PYTHONWARNINGS": "ignore"}

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def same(self, *arguments, through=()):
        """The lines of standard error under `cseval run`. All else must be as without it."""
        expected = self.bench.original(*map(str, arguments))
        found = self.bench.fast(*through, *map(str, arguments))
        assert (expected.status, found.status) == (0, 0), expected.stderr + found.stderr
        assert expected.stdout and found.stdout.decode() == expected.stdout.decode()
        assert found.files == expected.files
        return found.stderr.splitlines()


@pytest.fixture
def clone(bench):
    return Clone(bench)


def installed_file(module):
    return INSTALLED.parent / f"{module.replace('.', '/')}.py"


@pytest.mark.parametrize("module", OWN_MODULES)
def test_form_and_name_do_not_matter(tmp_path, module):
    source = installed_file(module).read_text()
    (tmp_path / "mine.py").write_text(
        f'"""Mine."""\n{ast.unparse(ast.parse(source))}', newline="\r\n"
    )
    assert recognise(str(tmp_path / "mine.py"))[1:] == (module, None, False)
    assert module not in REPLACED or any(mark in source.encode() for mark in MARKS)


@pytest.mark.parametrize(
    ("addition", "name"),
    [
        ("def mine(): pass", "mine"),
        ("if True:\n def getPrior(a, b): return 0", "getPrior"),
        ("getPrior = getScoreAverage", "getPrior"),
        ("getCsFileInfo = str", "getCsFileInfo"),
        ("CArgs.quiet = True", "CArgs"),
        ("Image.open = lambda path: None", "a lambda"),
    ],
)
def test_every_way_to_change_a_function_is_an_edit(tmp_path, addition, name):
    (tmp_path / "mine.py").write_text(f"{(INSTALLED / PIXEL).read_text()}\n{addition}")
    assert recognise(str(tmp_path / "mine.py")).edit.reason.endswith(f"release in {name}")


def test_a_wrapper_or_a_namesake_is_no_copy(tmp_path):
    for name in (os.path.basename(PIXEL), "instance.py"):
        (tmp_path / name).write_text(f"import {MODULE}\ndef evaluateImgLists(): pass")
        assert recognise(str(tmp_path / name)) is None


WAYS = {
    "file": lambda clone: ([clone.root / PIXEL], []),
    "python file": lambda clone: ([clone.root / PIXEL], [sys.executable]),
    "shell": lambda clone: ([clone.root / PIXEL], ["sh", "-c", '"$0" "$1"', sys.executable]),
    "module": lambda clone: (["-m", MODULE], []),
    "import": lambda clone: (["-c", f"from {MODULE} import *; main(); print(np.pi)"], []),
    "local name": lambda clone: (
        [
            "-c",
            f"import sys; sys.path.insert(0, {str(clone.root / 'evaluation')!r});"
            "import evalPixelLevelSemanticLabeling as E; E.main()",
        ],
        [],
    ),
    "runpy": lambda clone: (
        [
            "-c",
            f"import pathlib, runpy, sys; path = {str(clone.root / PIXEL)!r};"
            "runpy.run_path(path, run_name='__main__');"
            "print(runpy.run_path(pathlib.Path(path))['main'](), sys.path)",
        ],
        [],
    ),
    "by path": lambda clone: (
        [
            "-c",
            f"import importlib.util as u; path = {str(clone.root / PIXEL)!r};"
            "s = u.spec_from_file_location('e', path);"
            "E = u.module_from_spec(s); s.loader.exec_module(E); E.main()",
        ],
        [],
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_calling(clone, way):
    arguments, through = WAYS[way](clone)
    assert clone.same(*arguments, through=through) == ["fast"]
    clone.edit(PIXEL, "12794.0202738185", "500")
    clone.edit(PIXEL, '"val" , "*"', '"val" , "[a-l]*"')
    assert clone.same(*arguments, through=through) == ["fast"]
    clone.edit(PIXEL, "return float(tp) / denom", "return float(tp) / (denom + 99)")
    [line] = clone.same(*arguments, through=through)
    assert line.startswith(f"cseval: {clone.root / PIXEL} differs from every known release in get")


def test_a_nested_copy_uses_its_own_tables_and_folders(bench):
    clone = Clone(bench, "project/tools/scripts")
    clone.put_on_path(bench.scratch / "project")
    for name in (PIXEL, "helpers/csHelpers.py"):
        clone.edit(name, "from cityscapesscripts.helpers", "from ..helpers")
    clone.edit(
        "helpers/labels.py",
        "name2label      =",
        "labels[8] = labels[8]._replace(ignoreInEval=True)\nname2label =",
    )
    for name in ("gtFine", "results"):
        (clone.root.parent / name).symlink_to(bench.dataset / name)
    del bench.environment["CITYSCAPES_DATASET"]
    source = """
        import pickle, tools.scripts.evaluation.evalPixelLevelSemanticLabeling as E
        E.main()
        print(pickle.loads(pickle.dumps(E.args)).predictionPath, E.id2label[8].ignoreInEval)
    """
    assert clone.same(bench.script(source)) == ["fast"]
    clone.edit("helpers/csHelpers.py", "indent=4", "indent=1")
    [line] = clone.same(bench.script(source))
    assert "csHelpers.py differs from every known release in writeDict2JSON" in line


def test_a_renamed_script_with_its_own_lines(clone):
    clone.edit(PIXEL, "import platform", "import platform\nROOT = os.environ['CITYSCAPES_DATASET']")
    ending = "    args.printRow = 7\n    main()\n    print(__name__, __file__, sys.path[0], ROOT)"
    clone.edit(PIXEL, '"__main__":\n    main()', f'"__main__":\n{ending}')
    assert clone.same(shutil.move(clone.root / PIXEL, clone.bench.scratch / "score.py")) == ["fast"]


@pytest.mark.parametrize(
    ("addition", "reason"),
    [("ratio = 2", "assigns to ratio"), ("from mine import *", "takes getColorEntry from")],
)
def test_settings_that_reach_into_the_functions(clone, addition, reason):
    clone.bench.script("def getColorEntry(value, args): return '*'", "mine.py")
    clone.edit(PIXEL, "args = CArgs()", f"{addition}\nargs = CArgs()")
    [line] = clone.same(clone.root / PIXEL)
    assert reason in line


def test_an_edited_copy_gets_the_originals_of_its_imports(clone):
    clone.put_on_path()  # Its imports now lead to the installed release.
    clone.edit(INSTANCE, "def main():", "def main():\n    return print(instances2dict.__code__)")
    clone.edit(INSTANCE, "__code__", "__code__.co_filename")
    [line] = clone.same(clone.root / INSTANCE)
    assert "in main" in line


def test_an_edited_converter_runs_with_its_siblings(clone):
    clone.edit("preparation/json2labelImg.py", "name2label['unlabeled'].trainId", "19")
    source = """
        import json
        from cityscapesscripts.preparation.createTrainIdLabelImgs import json2labelImg
        json.dump({"imgHeight": 2, "imgWidth": 2, "objects": []}, open("p.json", "w"))
        print(json2labelImg("p.json", "p.png", "trainIds"))
    """
    [line] = clone.same(clone.bench.script(source))
    assert "json2labelImg.py differs from every known release in createLabelImage" in line


def test_a_clone_that_is_not_installed_uses_its_own_labels(clone):
    clone.edit("helpers/labels.py", "'sidewalk'  ", "'pavement'  ")
    assert b"pavement" in clone.bench.fast(str(clone.root / PIXEL), has_original=False).stdout


SHARED_IDS = {
    "ignored labels": "labels.append(labels[29]._replace(name='camper'))",
    "two classes": "labels.insert(0, labels[26]._replace(name='van'))",
}


@pytest.mark.parametrize("edit", SHARED_IDS)
def test_labels_that_share_an_id(clone, edit):
    clone.edit("helpers/labels.py", "name2label      =", f"{SHARED_IDS[edit]}\nname2label =")
    assert clone.same(clone.root / PIXEL) == ["fast"]


def test_a_copy_that_scores_in_train_ids(clone):
    table = "labels = [each._replace(id=each.trainId) for each in labels]"
    clone.edit("helpers/labels.py", "name2label      =", f"{table}\nname2label =")
    clone.edit(PIXEL, "*_gtFine_labelIds.png", "*_gtFine_labelTrainIds.png")
    for path in [*clone.bench.dataset.rglob("*.png")]:
        if "instanceIds" not in path.name:
            train_ids = TRAIN_ID_OF[np.array(Image.open(path))]
            Image.fromarray(train_ids).save(str(path).replace("labelIds", "labelTrainIds"))
    source = f"""
        import glob, {MODULE} as E
        E.args.quiet, E.args.JSONOutput = True, False
        truths = glob.glob(E.args.groundTruthSearch)
        scores = E.evaluateImgLists([E.getPrediction(E.args, t) for t in truths], truths, E.args)
        print([each for each in scores.items() if "Inst" not in each[0]])
    """
    assert clone.same(clone.bench.script(source)) == ["fast"]


def test_eval_labels_are_honoured(bench):
    bench.assert_same(f"""
        import {MODULE} as E
        matrix = E.generateMatrix(E.args)
        matrix[7, 7] = matrix[22, 7] = matrix[8, 8] = matrix[8, 26] = matrix[26, 26] = 10
        stats = E.generateInstanceStats(E.args)
        stats["classes"]["car"]["tpWeighted"] = stats["categories"]["vehicle"]["tpWeighted"] = 3.0
        for label in (0, 22, 8):
            E.args.evalLabels.remove(label)
            print(E.getIouScoreForLabel(7, matrix, E.args))
            print(E.getIouScoreForCategory("flat", matrix, E.args))
            print(E.getInstanceIouScoreForLabel(26, matrix, stats, E.args))
            print(E.getInstanceIouScoreForCategory("vehicle", matrix, stats, E.args))
    """)


def test_annotations_in_memory(bench):
    bench.assert_same("""
        from PIL import Image
        from cityscapesscripts.evaluation.evalPanopticSemanticLabeling import pq_compute_single_core
        Image.new("RGB", (4, 4), (1, 0, 0)).save("x.png")
        def one(category):
            segment = {"id": 1, "category_id": category, "area": 16, "iscrowd": 0}
            return {"file_name": "x.png", "segments_info": [segment]}
        categories = {k: {"id": k, "name": str(k), "isthing": 1} for k in range(1, 6)}
        pairs = [(one(4), one(4)), (one(3), one(1)), (one(4), one(4))]
        stat = pq_compute_single_core(0, pairs, ".", ".", categories)
        print([(key, each.tp, each.fp, each.fn) for key, each in stat.pq_per_cat.items()])
    """)


def test_another_environment_is_reported_once(clone):
    other = clone.bench.scratch / "other"
    venv.create(other)
    # It sees our site-packages as a plain folder, so the hooks there do not run.
    [packages] = other.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(str(Path(np.__file__).parents[1]))
    twice = '"$0" "$1" && "$0" -m "$2"'
    found = clone.bench.fast("sh", "-c", twice, other / "bin/python", clone.root / PIXEL, MODULE)
    [line] = found.stderr.splitlines()
    assert found.status == 0 and "started without cseval-fast, so the reference runs" in line


def test_what_cannot_be_replaced_is_reported(clone):
    archive = shutil.make_archive(clone.bench.scratch / "packed", "zip", clone.root.parent)
    clone.put_on_path(archive)
    [line] = clone.same("-m", MODULE)
    assert "is not a plain source file" in line


def test_the_start_file_names_the_hook(bench):
    """Python 3.15 and later call the entry point in it, and ignore the .pth file."""
    source = """
        import os, pkgutil, sys, sysconfig
        os.environ["CSEVAL_RUN"] = sys.executable
        with open(os.path.join(sysconfig.get_path("purelib"), "cseval_fast_run.start")) as file:
            pkgutil.resolve_name(file.read().strip())()
        import cityscapesscripts.evaluation.instance as module
        print("cseval_fast" in module.__file__)
    """
    assert bench.original(bench.script(source)).stdout == b"True\n"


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


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_a_script_that_hands_its_functions_to_workers(clone, start_method):
    ending = f"""
    import multiprocessing
    with multiprocessing.get_context({start_method!r}).Pool(1) as pool:
        pool.apply(main)
        print(pool.apply(generateMatrix, [args]).shape, __doc__)
        pool.close()
        pool.join()
    main()"""
    clone.edit(PIXEL, '"__main__":\n    main()', f'"__main__":{ending}')
    clone.edit(PIXEL, "import platform", "import platform\nsys.path.append(__file__)")
    assert set(clone.same(clone.root / PIXEL)) == {"fast"}


def test_a_reloaded_copy_exports_its_own_names(clone):
    clone.edit(PIXEL, "if __name__ ==", "EMPTY = generateMatrix(args)\nif __name__ ==")
    source = f"""
        import importlib, {MODULE} as E
        E.args.printRow = 9
        importlib.reload(E)
        from {MODULE} import *
        main()
        print(EMPTY.shape)
    """
    assert clone.same(clone.bench.script(source)) == ["fast"]


def test_what_the_reference_imports_can_be_taken_from_it(bench):
    source = """
        from cityscapesscripts.preparation.createTrainIdLabelImgs import *
        print(os.sep, glob.glob.__name__)
        from cityscapesscripts.evaluation.evalPanopticSemanticLabeling import defaultdict
        from cityscapesscripts.evaluation.evalObjectDetection3d import *
        print(defaultdict, Camera, Quaternion, Box3dEvaluator.__name__)
        os.path.exists("eval.log") and os.remove("eval.log")
    """
    bench.assert_same(source, without_original=False)


def test_other_programs_are_not_disturbed(bench):
    bench.script("VALUE = 1", "plain.py")
    bench.script("def broken(:", "faulty.py")
    source = """
        import sys, unittest.mock
        with unittest.mock.patch("builtins.open", unittest.mock.mock_open(read_data="text")):
            import plain
        print(sys.path, plain.VALUE)
        import faulty
    """
    expected, found = bench.original(bench.script(source)), bench.fast(bench.script(source))
    if sys.version_info < (3, 11):  # It cannot take the hook's frame out of a traceback.
        assert found.stderr.splitlines()[-4:] == expected.stderr.splitlines()[-4:]
        found = found._replace(stderr=expected.stderr)
    assert found == expected and b"] 1" in found.stdout
