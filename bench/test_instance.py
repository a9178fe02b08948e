"""The instance task, on frames with 70 masks each."""

import contextlib
import io
import json
import os
import sys
from functools import partial
from typing import NamedTuple
from unittest.mock import MagicMock

import pytest

from baselines import reference
from cseval_fast import InstanceScorer, compare, evaluate_instance
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.terminal import plural
from cseval_fast.tasks.instance.synthetic import write_instance_frame
from racing import Rival, cseval, peak_megabytes, record_memory
from workloads import Workload, frame_of, pixels

EVALUATION = "cityscapesscripts.evaluation"
DISTINCT_FRAMES = 10
"""The reference scores these once. The full set goes round them, in copies of their files."""


class Masks(NamedTuple):
    few: Workload
    many: Workload
    repeats: int


def lists_of(workload):
    patterns = (workload.pred, "**/*.txt"), (workload.root, "gtFine/val/*/*.png")
    return [sorted(map(str, folder.glob(pattern))) for folder, pattern in patterns]


def generated(data, frames, masks=70, encoding="opencv"):
    def generate(root):
        write = partial(write_instance_frame, root, masks=masks, encoding=encoding)
        map_in_threads(write, range(frames))

    root = data.made(f"masks-{frames}-of-{masks}-{encoding}", generate)
    return Workload(root, root / "results")


def repeated(data, workload, repeats):
    root = workload.root

    def repeat(folder):
        for copy in range(repeats):
            for source in (*root.rglob("*.png"), *root.rglob("*.txt")):
                target = folder / source.relative_to(root)
                if source.parent.name == "masks":
                    target = folder / "results" / str(copy) / "masks" / source.name
                else:
                    place = (
                        folder / "results" / str(copy) if source.suffix == ".txt" else target.parent
                    )
                    target = place / source.name.replace("_000000_", f"_{copy:06d}_")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())

    many = data.made(f"{root.name}-x{repeats}", repeat)
    return Workload(many, many / "results")


def masks_saved_by(data, encoding):
    few = generated(data, DISTINCT_FRAMES, encoding=encoding)
    repeats = max(1, data.frames // DISTINCT_FRAMES)
    return Masks(few, repeated(data, few, repeats), repeats)


@pytest.fixture(scope="module")
def masks(data):
    return masks_saved_by(data, "opencv")


@contextlib.contextmanager
def undisturbed(args, scratch):
    """Without the cache of an earlier round, printing, or files left in the current folder."""
    cache = scratch / "gtInstances.json"
    cache.unlink(missing_ok=True)
    vars(args).update(JSONOutput=False, gtInstancesFile=str(cache), predictionPath=os.sep)
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.chdir(scratch)
        yield args


def ap_by(evaluate, args, lists, scratch):
    def score():
        with undisturbed(args, scratch):
            return evaluate(*lists, args)["averages"]["allAp"]

    return score


def original_rival(masks, scratch, at_least=70):
    module = reference.both_modules(f"{EVALUATION}.evalInstanceLevelSemanticLabeling")[0]
    score = ap_by(module.evaluateImgLists, module.args, lists_of(masks.few), scratch)
    return Rival(score, at_least, rounds=1, scale=masks.repeats)


@pytest.mark.parametrize("saved_by", ["pillow", "opencv"])
def test_command(race, data, saved_by, tmp_path):
    masks, case = masks_saved_by(data, saved_by), f"cseval instance, {saved_by}"
    command = "instance", masks.many.root, masks.many.pred
    rivals = {"reference": original_rival(masks, tmp_path, 110)}
    answers = race(case, lambda: cseval(*command), rivals, rounds=3)
    assert evaluate_instance(gt=masks.few.root, pred=masks.few.pred).ap == answers["reference"]
    assert f"{100 * answers['reference']:.2f}" in answers["ours"]
    record_memory(case, peak_megabytes(*command), 200)


def result_of(workload):
    return lambda: evaluate_instance(gt=workload.root, pred=workload.pred)


@pytest.mark.parametrize("frames", [1, 50])
def test_few_frames(race, data, tmp_path, frames):
    one = generated(data, 1)
    original = original_rival(Masks(one, one, frames), tmp_path)._replace(at_least=None)
    rivals = {
        "reference": original,
        f"{frames} x one frame": Rival(result_of(one), is_floor=True, scale=frames),
    }
    ours = result_of(repeated(data, one, frames))
    answers = race(f"evaluate_instance, {plural(frames, 'frame')}", ours, rivals, rounds=3)
    assert answers["ours"].frames == frames
    assert answers["ours"].ap == pytest.approx(answers["reference"], abs=1e-12)


def test_500_masks_in_a_frame(race, data):
    tenth = Rival(result_of(generated(data, 1, 50)), within=1.1, is_floor=True, scale=10)
    crowded = generated(data, 1, 500)
    case = "evaluate_instance, a frame of 500 masks"
    answers = race(case, result_of(crowded), {"10 x a tenth of the masks": tenth}, rounds=3)
    filled = sum(pixels(path).any() for path in crowded.pred.rglob("*.png"))
    assert sum(each.masks for each in answers["ours"].per_class.values()) == filled


def detections_of(listing):
    for line in listing.read_text().splitlines():
        path, label, score = line.split()
        yield pixels(listing.parent / path) > 0, int(label), float(score)


def test_result_json(race, masks, tmp_path):
    encode = pytest.importorskip("pycocotools.mask").encode
    results = []
    for listing in masks.few.pred.glob("*.txt"):
        for mask, label, score in detections_of(listing):
            segmentation = encode(mask.copy("F"))
            segmentation["counts"] = segmentation["counts"].decode()
            fields = {"category_id": label, "score": score, "segmentation": segmentation}
            names = (
                frame_of(listing).replace("_000000_", f"_{n:06d}_") for n in range(masks.repeats)
            )
            results += [{"image_id": name, **fields} for name in names]
    (tmp_path / "results.json").write_text(json.dumps(results))
    command = "instance", masks.many.root, tmp_path / "results.json"
    files = {"gt": masks.few.root, "pred": masks.few.pred}
    rivals = {"our PNG masks": Rival(lambda: evaluate_instance(**files).ap, scale=masks.repeats)}
    answers = race(
        "cseval instance, JSON", lambda: cseval(*command), rivals, rounds=1, warm_up=False
    )
    assert f"{100 * answers['our PNG masks']:.2f}" in answers["ours"]
    record_memory("cseval instance, JSON", peak_megabytes(*command), 200)


def test_arrays(race, masks):
    listing, truth = (paths[0] for paths in lists_of(masks.few))
    arrays = dict(
        zip(
            ("masks", "labels", "scores"),
            zip(*detections_of(masks.few.pred / listing), strict=True),
            strict=True,
        )
    )
    gt = pixels(truth)

    def score():
        scorer = InstanceScorer(pred_ids="label")
        scorer.update(gt=gt, **arrays)
        return scorer

    floor = Rival(lambda: [mask.view("u8").max() for mask in arrays["masks"]], is_floor=True)
    answers = race("InstanceScorer.update", score, {"reading the masks": floor})
    assert answers["ours"].compute().ap == evaluate_instance(gt=[truth], pred=[listing]).ap


def test_drop_in(race, masks, tmp_path):
    original, fast = reference.both_modules(f"{EVALUATION}.evalInstanceLevelSemanticLabeling")
    lists = lists_of(masks.few)
    rivals = {
        "reference": Rival(
            ap_by(original.evaluateImgLists, original.args, lists, tmp_path), 70, rounds=1
        )
    }
    ours = ap_by(fast.evaluateImgLists, fast.args, lists, tmp_path)
    answers = race(f"drop-in evaluateImgLists, {DISTINCT_FRAMES} frames of masks", ours, rivals)
    assert answers["ours"] == answers["reference"]


def test_mmdetection(race, masks, tmp_path, monkeypatch):
    """The loop that CityScapesMetric.compute_metrics runs. It decodes each truth twice itself."""
    monkeypatch.setitem(sys.modules, "mmcv._ext", MagicMock())  # imported, but never called
    loop = pytest.importorskip("mmdet.evaluation.functional.cityscapes_utils")
    modules = reference.both_modules(f"{EVALUATION}.evalInstanceLevelSemanticLabeling")
    classes = reference.both_modules(f"{EVALUATION}.instance")

    def scorer(module, instance):
        def score():
            monkeypatch.setattr(loop, "CSEval", module)
            monkeypatch.setattr(loop, "Instance", instance.Instance)
            return ap_by(loop.evaluateImgLists, module.args, lists_of(masks.few), tmp_path)()

        return score

    theirs, ours = map(scorer, modules, classes)
    case = f"mmdetection's loop, {DISTINCT_FRAMES} frames"
    answers = race(case, ours, {"reference": Rival(theirs, rounds=1)}, rounds=3)
    assert answers["ours"] == answers["reference"]


def test_boundary_ap(race, masks):
    def ours():
        return evaluate_instance(gt=masks.few.root, pred=masks.few.pred, measures=["boundary_ap"])

    rivals = {"plain AP": Rival(result_of(masks.few), within=3, is_floor=True)}
    answers = race("Boundary AP", ours, rivals)
    assert 0 < answers["ours"].boundary_ap < answers["ours"].ap == answers["plain AP"].ap


def test_bootstrap(race, masks):
    def score():
        return evaluate_instance(gt=masks.many.root, pred=masks.many.pred)

    result = score()
    rivals = {"scoring the pair": Rival(score, within=2, is_floor=True, scale=2)}
    ours = lambda: compare(a=result, b=result, samples=2000)  # noqa: E731
    answers = race("compare instance, 2,000 samples", ours, rivals, rounds=2, warm_up=False)
    assert answers["ours"].scores["ap"] == (result.ap, result.ap, 0, 0, 0)
