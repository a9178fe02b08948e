"""A project's own copy of the reference, against the same program run without us."""

import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from support.clones import INSTANCE, MODULE, PIXEL, Clone
from support.reference import TRAIN_ID_OF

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
