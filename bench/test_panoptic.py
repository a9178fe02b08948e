"""The panoptic task on files."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from cityscapesscripts.evaluation.evalPanopticSemanticLabeling import evaluatePanoptic
from cityscapesscripts.preparation.createPanopticImgs import convert2panoptic
from hotcoco.panoptic import pq_compute

from baselines import reference
from cseval_fast import PanopticScorer, compare, evaluate_panoptic
from cseval_fast.tasks.panoptic.synthetic import write_panoptic_predictions
from racing import Rival, cseval, peak_megabytes, record_memory
from workloads import frame_of, pixels

DISTINCT_FRAMES = 25
"""The reference converts them, and Pillow saves their predictions. Longer sets go round them."""
MODULE = "cityscapesscripts.evaluation.evalPanopticSemanticLabeling"


class Files(NamedTuple):
    root: Path
    gt: Path
    pred: Path

    @property
    def arguments(self):
        return [str(path) for each in self[1:] for path in (each, each.with_suffix(""))]


def files_in(folder, root):
    return Files(root, folder / "cityscapes_panoptic_val.json", folder / "predictions.json")


def converted(data):
    workload = data.repeated(data.streets(), DISTINCT_FRAMES)

    def make(folder):
        convert2panoptic(str(workload.root / "gtFine"), str(folder), setNames=["val"])
        files = zip(workload.instances, workload.predictions, strict=True)
        frames = [(frame_of(instances), instances, pred) for instances, pred in files]
        write_panoptic_predictions(folder / "predictions.json", frames)

    return workload, files_in(data.made(f"{workload.root.name}-panoptic", make), workload.root)


def repeated(data, frames):
    workload, few = converted(data)
    root = data.repeated(workload, frames).root

    def make(folder):
        for source, target in zip(few[1:], files_in(folder, root)[1:], strict=True):
            document = json.loads(source.read_text())
            old, new = document["annotations"], []
            target.with_suffix("").mkdir()
            for index in range(frames):
                entry, frame = old[index % len(old)], f"city_000000_{index:06d}"
                image = source.with_suffix("") / entry["file_name"]
                shutil.copy(image, target.with_suffix("") / f"{frame}.png")
                # Numbers, since hotcoco takes no other image ids.
                new.append(entry | {"image_id": index, "file_name": f"{frame}.png"})
            if "images" in document:
                image = document["images"][0]
                document["images"] = [image | {"id": each["image_id"]} for each in new]
            indent = 4 if source == few.gt else None
            target.write_text(json.dumps(document | {"annotations": new}, indent=indent))

    return files_in(data.made(f"{root.name}-panoptic", make), root)


@pytest.fixture
def rounds(data):
    """How many times the whole set goes round the distinct frames."""
    return max(data.frames // DISTINCT_FRAMES, 1)


@pytest.mark.parametrize("truth", ["JSON", "gtFine"])
def test_evaluate_panoptic(race, data, rounds, truth):
    share = max(rounds // 5, 1)
    whole, part = (repeated(data, n * DISTINCT_FRAMES) for n in (rounds, share))

    def hotcoco():
        return pq_compute(str(part.gt), str(part.pred))["All"]["pq"]

    def ours():
        return evaluate_panoptic(gt=whole.gt if truth == "JSON" else whole.root, pred=whole.pred).pq

    rivals = {"hotcoco": Rival(hotcoco, 12, rounds=3, scale=rounds / share)}
    answers = race(f"evaluate_panoptic, truth as {truth}", ours, rivals, rounds=3)
    assert answers["ours"] == pytest.approx(answers["hotcoco"], abs=1e-12)


def test_command(race, data, rounds, tmp_path):
    whole, part = repeated(data, rounds * DISTINCT_FRAMES), converted(data)[1]
    theirs, ours = tmp_path / "theirs.json", tmp_path / "ours.json"
    # In this process, so that its start-up is not scaled with its frames.
    rival = Rival(lambda: evaluatePanoptic(*part.arguments, theirs), rounds=1, scale=rounds)
    command = "panoptic", whole.gt, whole.pred, "--json", ours
    answers = race("cseval panoptic", lambda: cseval(*command), {"reference": rival}, rounds=3)
    pq = json.loads(ours.read_text())["All"]["pq"]
    assert pq == pytest.approx(answers["reference"]["All"]["pq"], abs=1e-12)
    case = f"cseval panoptic, {rounds * DISTINCT_FRAMES} frames"
    record_memory(case, peak_megabytes(*command), 200)


def test_drop_in(race, data, rounds, tmp_path):
    whole, part = repeated(data, rounds * DISTINCT_FRAMES), converted(data)[1]
    fast = reference.both_modules(MODULE)[1]

    def scorer(evaluate, files):
        return lambda: evaluate(*files.arguments, tmp_path / "result.json")["All"]["pq"]

    rivals = {"reference": Rival(scorer(evaluatePanoptic, part), rounds=1, scale=rounds)}
    ours = scorer(fast.evaluatePanoptic, whole)
    answers = race("drop-in evaluatePanoptic", ours, rivals, rounds=3)
    assert answers["ours"] == pytest.approx(answers["reference"], abs=1e-12)


@pytest.mark.parametrize("frames", [1, 50])
def test_few_frames(race, data, frames):
    files = repeated(data, frames)
    rivals = {"hotcoco": Rival(lambda: pq_compute(str(files.gt), str(files.pred))["All"]["pq"], 1)}
    case = f"evaluate_panoptic, {frames} x 2048x1024"
    answers = race(case, lambda: evaluate_panoptic(gt=files.gt, pred=files.pred).pq, rivals)
    assert answers["ours"] == pytest.approx(answers["hotcoco"], abs=1e-12)


def test_scorer(race, data):
    workload = data.repeated(data.streets(), DISTINCT_FRAMES)
    paths = zip(workload.instances, workload.predictions, strict=True)
    frames = [[pixels(path).astype(np.int32) for path in pair] for pair in paths]

    def ours():
        scorer = PanopticScorer(gt_ids="label", pred_ids="label")
        for gt, pred in frames:
            scorer.update(gt=gt, pred=pred)
        return scorer.compute()

    floor = Rival(lambda: [array.max() for pair in frames for array in pair], is_floor=True)
    result = race("PanopticScorer.update", ours, {"reading it": floor}, per=len(frames))["ours"]
    assert result.frames == len(frames) and result.pq_stuff > 0.3


def test_boundary_pq(race, data, rounds):
    files = repeated(data, rounds * DISTINCT_FRAMES)

    def score(**options):
        return lambda: evaluate_panoptic(gt=files.gt, pred=files.pred, **options)

    rivals = {"plain PQ": Rival(score(), within=3, is_floor=True)}
    answers = race("Boundary PQ", score(measures=["boundary_pq"]), rivals, rounds=3)
    assert 0 < answers["ours"].boundary_pq < answers["ours"].pq == answers["plain PQ"].pq


def test_bootstrap(race, data, rounds):
    files = repeated(data, rounds * DISTINCT_FRAMES)

    def score():
        return evaluate_panoptic(gt=files.gt, pred=files.pred)

    result = score()
    rivals = {"scoring the pair": Rival(score, within=2, is_floor=True, scale=2)}
    ours = lambda: compare(a=result, b=result, samples=2000)  # noqa: E731
    answers = race("compare panoptic, 2,000 samples", ours, rivals, rounds=3)
    assert answers["ours"].scores["pq"] == (result.pq, result.pq, 0, 0, 0)
