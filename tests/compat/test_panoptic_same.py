"""The panoptic modules give what the originals give."""

import json

import pytest

from support.panoptic import convert_dataset, edited

MODULE = "cityscapesscripts.evaluation.evalPanopticSemanticLabeling"
# One core and a stopped clock, so that the reference's sums and text are the same on every run.
PRELUDE = """
import multiprocessing, pickle, sys, time
sys.stdout.reconfigure(line_buffering=True)
multiprocessing.cpu_count = lambda: 1
time.time = time.perf_counter = lambda: 0
"""


@pytest.fixture
def pair(dataset):
    return convert_dataset(dataset)


def test_evaluate_panoptic_and_its_parts(bench, pair):
    source = f"""{PRELUDE}
from {MODULE} import *
gt, pred = sys.argv[1:]
print(evaluatePanoptic(gt, gt[:-5], pred, pred[:-5], "result.json"))
sys.argv[1:] = "--gt-json-file", gt, "--prediction-json-file", pred
main()

truth, predictions = (json.load(open(path)) for path in (gt, pred))
categories = {{each["id"]: each for each in truth["categories"]}}
pairs = list(zip(truth["annotations"], predictions["annotations"]))
stat = PQStat()
stat += pq_compute_multi_core(pairs[:1], gt[:-5], pred[:-5], categories)
rest = pq_compute_single_core(3, pairs[1:], gt[:-5], pred[:-5], categories)
stat += pickle.loads(pickle.dumps(rest))
stat[26].fp += 2
print(stat.pq_average(categories, isthing=True), vars(stat[7]), vars(PQStatCat()))
print_results(average_pq(stat, categories), categories)
print(OFFSET, VOID, len(csLabels), rgb2id([1, 2, 3]))
print(repr(rgb2id(np.full((1, 2, 4), 255, np.uint8))))
"""
    assert len(bench.assert_same(source, *map(str, pair)).files) == 2


def test_the_command_finds_its_files_in_the_environment(bench, pair):
    bench.environment["CITYSCAPES_RESULTS"] = str(pair.pred.parent)
    command = "csEvalPanopticSemanticLabeling", "--gt-json-file", str(pair.gt)
    refused = bench.fast(*command)
    assert (refused.status, refused.stdout[:6], refused.files) == (255, b"ERROR:", {})
    expected = pair.expected()["All"]
    for path in (pair.pred, pair.pred.with_suffix("")):
        path.rename(path.with_stem("cityscapes_panoptic_val"))
    outcome = bench.fast("sh", "-c", '"$@" --results_file new/result.json', "sh", *command)
    assert json.loads(outcome.files["new/result.json"])["All"] == expected


def test_train_ids_are_refused(bench, pair):
    with edited(pair.pred) as data:
        for entry in data["annotations"]:
            for index, segment in enumerate(entry["segments_info"]):
                segment["category_id"] = index % 19
    options = "--gt_json_file", str(pair.gt), "--pred_json_file", str(pair.pred)
    outcome = bench.fast("-m", "panopticapi.evaluation", *options)
    assert outcome.status == 255
    assert b"hold train ids, but this interface takes label ids" in outcome.stdout


def test_panopticapi_needs_neither_original(bench, pair):
    source = f"""
        import numpy as np
        from panopticapi.evaluation import OFFSET, VOID, PQStat, pq_compute
        from panopticapi.utils import IdGenerator, id2rgb, rgb2id, save_json

        ids = np.array([[0, 26001], [OFFSET - 1, 256]]).T
        assert id2rgb(ids).dtype == np.uint8 and (rgb2id(id2rgb(ids)) == ids).all()
        assert id2rgb(66051) == [3, 2, 1] and rgb2id(np.uint8([3, 2, 1])) == 66051
        generator = IdGenerator(dict(enumerate(dict(isthing=i, color=[i, 0, 0]) for i in (1, 0))))
        things = [generator.get_id(0) for _ in range(300)]
        assert things[0] == 1 and len(set(things) - {{VOID}}) == 300
        assert generator.get_id_and_color(1) == (0, [0, 0, 0])
        assert PQStat().pq_average({{1: dict(isthing=1)}}, True)[0]["n"] == 0
        save_json(pq_compute(*{list(map(str, pair))}), "result.json")
    """
    outcome = bench.fast(bench.script(source), has_original=False)
    assert outcome.files.get("result.json") == json.dumps(pair.expected()).encode(), outcome.stderr
    assert (
        b"\n          |    PQ     SQ     RQ     N\n" + b"-" * 38 + b"\nAll       |"
        in outcome.stdout
    )


def test_a_panopticapi_that_is_no_release_runs_as_it_is(bench):
    package = bench.scratch / "panopticapi"
    package.mkdir()
    for name in ("__init__", "utils", "evaluation"):
        (package / f"{name}.py").touch()
    source = """
        from panopticapi import evaluation, utils
        print(["cseval_fast" in module.__file__ for module in (evaluation, utils)])
    """
    assert bench.printed(source) == "[False, False]"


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
