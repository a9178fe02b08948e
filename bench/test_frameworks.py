"""The evaluators beside the frameworks' own, per frame, from the first `process` to the scores.

Every round decodes the truth anew. detectron2 is not on PyPI, so its classes run only where it is
installed. Ours are otherwise timed against the time that it takes to read the tensors.
"""

import contextlib
import copy
import importlib
import io
import time
from types import SimpleNamespace

import numpy as np
import pytest

from cseval_fast.base.parallel import map_in_threads
from cseval_fast.frameworks import common
from cseval_fast.synthetic.files import frame_name
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.instance.synthetic import make_detections
from racing import Rival
from workloads import frame_of, pixels

torch = pytest.importorskip("torch")
mmdet = pytest.importorskip("cseval_fast.frameworks.mmdet")
mmseg = pytest.importorskip("cseval_fast.frameworks.mmseg")
frameworks = pytest.importorskip("support.frameworks")

FRAMES = {"semantic": 16, "instance": 4, "panoptic": 16}
"""So few that their tensors fit into memory, and so many that they do not fit into a cache."""
TARGETS = {"semantic": 40, "instance": 100, "panoptic": 40}


@pytest.fixture(autouse=True)
def in_an_empty_folder(data, tmp_path, monkeypatch):
    """The reference leaves a matches.json in the working directory."""
    monkeypatch.chdir(tmp_path)


def case_of(data, kind, folder):
    workload = data.generated(FRAMES[kind])
    predictions, truth = map(pixels, workload.predictions), folder / "truth.json"
    if kind == "semantic":
        samples = list(map(frameworks.semantic_sample, workload.labels, predictions))
    elif kind == "instance":
        paths = {frame_of(path): path for path in workload.labels}
        samples = [
            frameworks.instance_sample(paths[frame_name(i)], make_detections(make_scene(i), i))
            for i in range(FRAMES[kind])
        ]
    else:
        frames = zip(map(pixels, workload.instances), predictions, strict=True)
        truth, samples = frameworks.panoptic_samples(folder, frames)
    return SimpleNamespace(root=workload.root, truth=truth, samples=samples)


def timed(make, feed, items, scores, changes_items=False):
    """Return a self-timed contestant, which appends its scores to `scores`."""

    def run():
        common._recent_truth.cache_clear()
        own = copy.deepcopy(items) if changes_items else items
        with contextlib.redirect_stdout(io.StringIO()):
            evaluator = make()
            start = time.perf_counter()
            scores.append(feed(evaluator, own))
            return time.perf_counter() - start

    return run


def feed_mmengine(metric, samples):
    metric.dataset_meta = frameworks.META
    for sample in samples:
        metric.process({}, [sample])
    return metric.evaluate(len(samples))


def feed_detectron2(evaluator, pairs):
    evaluator.reset()
    for given, output in pairs:
        evaluator.process([given], [output])
    (scores,) = evaluator.evaluate().values()
    return scores


def reading(tensors):
    """The floor: one pass over each tensor's memory, on all cores."""
    arrays = [each.numpy().reshape(-1).view(np.uint64) for each in tensors]
    return Rival(lambda: map_in_threads(np.bitwise_or.reduce, arrays), is_floor=True)


def tensor_of(sample):
    (found,) = (sample[key] for key in sample if key.startswith("pred"))
    return next(iter(found.values()))


@pytest.mark.parametrize("kind", [*FRAMES, "panoptic without ann_file"])
def test_mmengine(data, race, tmp_path, kind):
    task = kind.split()[0]
    case = case_of(data, task, tmp_path)
    if task == "semantic":
        ours, originals = mmseg.CityscapesMetric, importlib.import_module("mmseg.evaluation")
        arguments = {"output_dir": str(tmp_path / "out")}
    elif task == "instance":
        ours, originals = mmdet.CityScapesMetric, frameworks.mmdet_metrics()
        arguments = {"outfile_prefix": str(tmp_path / "out"), "seg_prefix": str(case.root)}
    else:
        ours, originals = mmdet.CocoPanopticMetric, frameworks.mmdet_metrics()
        arguments = {"seg_prefix": str(case.truth.with_suffix(""))}
        arguments |= {"ann_file": str(case.truth)} if kind == task else {}
    theirs, scores = getattr(originals, ours.__name__), []
    original = timed(
        lambda: theirs(**arguments), feed_mmengine, case.samples, scores, task == "panoptic"
    )
    race(
        f"{ours.__module__.rpartition('.')[2]}, {kind}",
        timed(lambda: ours(**arguments), feed_mmengine, case.samples, scores),
        {
            "its own metric": Rival(original, TARGETS[task], rounds=2, is_self_timed=True),
            "reading the tensors": reading(map(tensor_of, case.samples)),
        },
        per=FRAMES[task],
        is_self_timed=True,
    )
    assert all(each == pytest.approx(scores[0], rel=1e-14) for each in scores)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("semantic", "CityscapesSemSegEvaluator"),
        ("instance", "CityscapesInstanceEvaluator"),
        ("panoptic", "COCOPanopticEvaluator"),
    ],
)
def test_detectron2(data, race, tmp_path, kind, name):
    case, scores, rivals = case_of(data, kind, tmp_path), [], {}
    metadata = frameworks.detectron2_metadata(case.root, case.truth)
    pairs = list(map(frameworks.detectron2_pair, case.samples))
    dataset = f"cseval_fast_{kind}"
    if importlib.util.find_spec("detectron2"):
        ours = importlib.import_module("cseval_fast.frameworks.detectron2")
        ours.MetadataCatalog.get(dataset).set(**vars(metadata))
        theirs = getattr(importlib.import_module("detectron2.evaluation"), name)
        original = timed(
            lambda: theirs(dataset), feed_detectron2, pairs, scores, kind == "panoptic"
        )
        rivals["its own evaluator"] = Rival(original, TARGETS[kind], rounds=2, is_self_timed=True)
    else:
        ours = frameworks.detectron2_evaluators()
        ours.MetadataCatalog[dataset] = metadata
    tensors = [
        out.get("sem_seg", tensor_of(s)) for s, (_, out) in zip(case.samples, pairs, strict=True)
    ]
    race(
        f"detectron2, {kind}",
        timed(lambda: getattr(ours, name)(dataset), feed_detectron2, pairs, scores),
        rivals | {"reading the tensors": reading(tensors)},
        per=FRAMES[kind],
        is_self_timed=True,
    )
    assert all(each == pytest.approx(scores[0], rel=1e-14) for each in scores)
