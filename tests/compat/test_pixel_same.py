"""The same scripts under the original and under `cseval run`: equal text, files and values."""

import pytest

START = """
import glob, os, pickle
import cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling as E
args = E.args
truths = sorted(glob.glob(args.groundTruthSearch))
predictions = [E.getPrediction(args, truth) for truth in truths]
"""
SCORE = "print(E.evaluateImgLists(predictions, truths, args))\n"


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "args.quiet = True; args.JSONOutput = False",
        "args.colorized = True; args.bold = E.colors.BOLD; args.nocol = E.colors.ENDC",
        "args.normalized = False; args.printRow = 9; args.colorized = True",
        "args.exportFile = 'bare.json'",
        "args.exportFile = 'new/folder/result.json'",
        "args.avgClassSize['car'] = 77.0",
        "predictions, truths = tuple(predictions[::-1]), tuple(truths[::-1])",
        "predictions, truths = predictions[:1], truths[:1]",
        "predictions = truths",
        "predictions = predictions[1:] + predictions[:1]",
        "args = pickle.loads(pickle.dumps(args)); args.anything = 1",
    ],
)
def test_settings(bench, settings):
    bench.assert_same(f"{START}{settings}\n{SCORE}", without_original=not settings)


def test_args_have_the_same_fields_and_values(bench):
    show = "args.predictionWalk = [(at, sorted(names)) for at, names in args.predictionWalk]\n"
    show += "args.avgClassSize = sorted(args.avgClassSize.items()); print(vars(args), predictions)"
    bench.assert_same(START + SCORE + show)


def test_default_paths_without_the_environment(bench):
    bench.environment = {}
    source = START + "print(args.cityscapesPath, args.exportFile, args.groundTruthSearch)"
    bench.assert_same(source, without_original=False)


EDIT_IN_PLACE = """
from cityscapesscripts.helpers import labels as L
for index, label in enumerate(L.labels):
    if label.name in ("wall", "truck", "parking", "sky", "caravan"):
        new = label._replace(ignoreInEval=not label.ignoreInEval)
        L.labels[index] = L.id2label[label.id] = new
        members = L.category2labels[label.category]
        members[members.index(label)] = new
"""
REBIND = """
E.labels = [
    l._replace(name=l.name.upper(), hasInstances=False, category="odd" if l.id % 2 else "even")
    if l.id < 24 else l for l in E.labels[::-1]
]
E.id2label = {l.id: l for l in E.labels}
E.category2labels = {}
for l in E.labels:
    E.category2labels.setdefault(l.category, []).append(l)
"""
EDIT_ONE_TABLE = "E.id2label[12] = E.id2label[12]._replace(ignoreInEval=True)\n"


@pytest.mark.parametrize("edit", [EDIT_IN_PLACE, REBIND, EDIT_ONE_TABLE], ids=range(3))
def test_edited_labels(bench, edit):
    bench.assert_same(START + SCORE + edit + SCORE)


def test_the_steps_of_the_loop(bench):
    bench.assert_same(
        START
        + """
matrix, stats, frames = E.generateMatrix(args), E.generateInstanceStats(args), {}
print([E.evaluatePair(p, t, matrix, stats, frames, args) for p, t in zip(predictions, truths)])
print(matrix.dtype, stats)
names = {i: E.id2label[i].name for i in args.evalLabels}
scores = (
    {name: E.getIouScoreForLabel(i, matrix, args) for i, name in names.items()},
    {name: E.getInstanceIouScoreForLabel(i, matrix, stats, args) for i, name in names.items()},
    {c: E.getIouScoreForCategory(c, matrix, args) for c in E.category2labels},
    {c: E.getInstanceIouScoreForCategory(c, matrix, stats, args) for c in E.category2labels},
)
data = E.createResultDict(matrix, *scores, frames, args)
print(data, E.getScoreAverage(scores[0], args), E.getMatrixFieldValue(matrix, 7, 8, args))
E.printConfMatrix(matrix, args)
E.printClassScores(*scores[:2], args)
E.printCategoryScores(*scores[2:], args)
E.writeJSONFile(data, args)
"""
    )


def test_main_with_listed_files(bench):
    (bench.dataset / "results").rename(bench.dataset / "pred")
    source = """
        import glob, os, sys
        from cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling import main, args
        args.exportFile = os.path.abspath("result.json")
        os.chdir(os.environ["CITYSCAPES_DATASET"])
        sys.argv[1:] = sorted(glob.glob("pred/*")) + sorted(glob.glob("gtFine/*/*/*labelIds.png"))
        main()
    """
    assert list(bench.assert_same(source).files) == ["result.json"]


def test_every_way_to_start_main(bench):
    module = "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"
    # The original takes the frames as the file system lists them; the fast one sorts them.
    in_order = f"import glob, {module} as E; g = glob.glob; glob.glob = lambda p: sorted(g(p))"
    expected = bench.original("-c", f"{in_order}; E.main()")
    assert expected.files
    command = "csEvalPixelLevelSemanticLabeling"
    for has_original in (True, False):
        for arguments in (["-m", module], [command], ["sh", "-c", command]):
            assert bench.fast(*arguments, has_original=has_original)[:3] == expected[:3]


def test_star_import_and_helpers(bench):
    bench.assert_same("""
        Label = Problem = Sequence = "mine"
        from cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling import *
        print(Label, Problem, Sequence)
        unused = {"Annotation", "absolute_import", "division", "print_function", "export_dir"}
        print(sorted(name for name in set(dir()) - unused if name[0] != "_"))
        print(np.__name__, Image.__name__, os.sep, glob.__name__, json.__name__, math.pi)
        print(labels, name2label, id2label, sorted(trainId2label.items()), category2labels)
        for name in ("/x/a_1_2_gtFine_labelIds.png", "y/a_1_2_leftImg8bit.png"):
            print(getCsFileInfo(name), getCoreImageFileName(name), getDirectory(name))
        print(sorted(item for item in vars(colors).items() if item[0].isupper()))
        args.colorized = True
        print([getColorEntry(v, args) for v in (0.0, 0.2, 0.4, 0.6, 0.8, 1, float("nan"))])
        ensurePath(""), ensurePath("a/b"), writeDict2JSON({"b": CArgs(), "a": 1}, "a/b/c.json")
        from cityscapesscripts.helpers import labels as L, version
        names = ("car", "cargroup", "skygroup", "polegroup", "group", "x")
        print([L.assureSingleInstanceName(name) for name in names], version.version)
        import pickle
        print(pickle.loads(pickle.dumps(labels)) == labels, list(trainId2label))
        try:
            printError("no")
        except SystemExit as error:
            print(error.code)
    """)


def test_eval_labels_are_honoured(bench):
    bench.assert_same("""
        import cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling as E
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
