"""These need the `frameworks` extra."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cseval_fast import PixelScorer, Sweep
from support.datasets import problems_of, street_frames
from support.equality import assert_same
from support.reference import TRAIN_ID_OF

torch = pytest.importorskip("torch")
PixelMetric = pytest.importorskip("cseval_fast.torchmetrics").PixelMetric

MEANS = {
    "iou_class": "averageScoreClasses",
    "iiou_class": "averageScoreInstClasses",
    "iou_category": "averageScoreCategories",
    "iiou_category": "averageScoreInstCategories",
}


@pytest.fixture(params=["cpu", "as if on a device", "cuda"])
def device(request, monkeypatch):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    if request.param == "as if on a device":
        monkeypatch.setattr("cseval_fast.images.arrays.is_on_device", torch.is_tensor)
    return "cuda" if request.param == "cuda" else "cpu"


def result_of(**arrays):
    scorer = PixelScorer(gt_ids="train", pred_ids="train", ignore_index=-100)
    scorer.update(**arrays)
    return scorer.compute().to_dict()


@pytest.mark.parametrize("kind", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("memory", ["contiguous_format", "channels_last"])
def test_logits(device, kind, memory):
    torch.manual_seed(0)
    gt = torch.randint(-1, 19, (2, 1, 33, 70))
    gt[gt < 0] = -100
    logits = (torch.randn(2, 19, 33, 70) * 2).round().to(getattr(torch, kind))
    expected = result_of(gt=gt.numpy(), pred=logits.float().numpy().argmax(axis=1))
    logits = logits.to(device, memory_format=getattr(torch, memory))
    for pred in (logits, logits.permute(0, 2, 3, 1), logits.clone().requires_grad_()):
        assert_same(result_of(gt=gt.to(device), pred=pred), expected)
    logits[1, 5, 6, 7] = float("nan")
    assert "NaN" in problems_of(result_of, gt=gt.to(device), pred=logits)[0].message


@pytest.mark.parametrize("value", [156, 255, 256, -1, 2**32 - 100])
def test_narrowing_wraps_nothing(device, value):
    gt = torch.tensor([[0, -100, value]], device=device)
    assert str(value) in problems_of(result_of, gt=gt, pred=gt * 0)[0].message


def samples(dataset):
    """The "image" is the prediction, which the model turns into logits."""
    return [
        (TRAIN_ID_OF[pred].astype(int), TRAIN_ID_OF[labels], instances.astype(np.int32), name)
        for (labels, instances, pred), name in zip(dataset.frames, dataset.names, strict=True)
    ]


@pytest.mark.filterwarnings("ignore")
def test_the_examples_in_the_docs(dataset, expected, monkeypatch):
    lightning = pytest.importorskip("lightning")
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    monkeypatch.chdir(dataset.root.parent)
    Path("results").symlink_to(dataset.pred)
    photographs = [
        (pred, f"leftImg8bit/val/{name}_leftImg8bit.png") for pred, _, _, name in samples(dataset)
    ]
    loader = torch.utils.data.DataLoader(photographs, batch_size=2)
    names = {"loader": loader, "model": torch.nn.Embedding.from_pretrained(torch.eye(19))}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["scorer"].compute().to_dict()["confMatrix"] == expected["confMatrix"]
    assert list(Sweep("ablation").runs) == ["baseline/seed1"]
    trainer = lightning.Trainer(accelerator="cpu", logger=False, enable_progress_bar=False)
    (logged,) = trainer.validate(names["Segmenter"](), loader, verbose=False)
    for field, key in MEANS.items():
        assert getattr(names["result"], field) == expected[key]
        assert logged[field] == pytest.approx(expected[key])  # Lightning logs in float32


def test_the_metric_behaves_as_others_do(dataset, expected):
    metric = PixelMetric(gt_ids="label", pred_ids="label", sync_on_compute=False)
    for (labels, instances, pred), name in zip(dataset.frames, dataset.names, strict=True):
        alone = metric(gt=labels, pred=pred, instances=instances, frame=name)
        metric = pickle.loads(pickle.dumps(metric.clone().float()))
    assert alone["iou_class"] == dataset.score().per_frame[-1].iou_class
    assert metric.compute()["iiou_class"] == expected["averageScoreInstClasses"]
    assert_same(metric.result().to_dict(), expected)
    metric.reset()
    assert metric.result().frames == 0


WORKER = """
import json, pickle, sys, torch
from cseval_fast.torchmetrics import PixelMetric

folder, rank = sys.argv[1], int(sys.argv[2])
torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
samples = pickle.load(open(f"{folder}/samples", "rb"))
sampler = torch.utils.data.DistributedSampler(samples, seed=1)
metric = PixelMetric(gt_ids="train", pred_ids="train")
for pred, gt, instances, names in torch.utils.data.DataLoader(samples, sampler=sampler):
    metric.update(gt=gt, pred=pred, instances=instances, frame=names)
means = {name: value.item() for name, value in metric.compute().items()}
frames = [len(sampler), metric.result().frames]
metric.reset()
if rank == 0:  # and the other process sees nothing
    metric.update(gt=gt, pred=pred)
print(json.dumps([means, [*frames, metric.result().frames]]))
torch.distributed.destroy_process_group()
"""


def test_two_processes_with_a_sampler_that_pads(dataset, expected, tmp_path, monkeypatch):
    assert len(street_frames()) == 3
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    (tmp_path / "samples").write_bytes(pickle.dumps(samples(dataset)))
    command = [sys.executable, "-c", WORKER, tmp_path]
    workers = [subprocess.Popen([*command, rank], stdout=subprocess.PIPE) for rank in "01"]
    try:
        answers = [json.loads(worker.communicate(timeout=120)[0]) for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    for means, frames in answers:
        assert frames == [2, 3, 1]
        assert {key: means[field] for field, key in MEANS.items()}.items() <= expected.items()


@pytest.mark.parametrize("kind", ["float32", "bfloat16"])
def test_lists_of_tensors(device, kind):
    torch.manual_seed(0)
    gt = torch.randint(19, (2, 8, 12), device=device)
    logits = torch.randn(2, 19, 8, 12, device=device).to(getattr(torch, kind)).requires_grad_()
    mixed = [gt[0], gt[1].cpu().to(getattr(torch, "uint16", torch.int16))]
    assert_same(result_of(gt=mixed, pred=list(logits)), result_of(gt=gt, pred=logits))


@pytest.mark.parametrize("kind", ["float64", "float16", "bfloat16"])
def test_the_metric_survives_set_dtype(kind):
    metric = PixelMetric(gt_ids="train", pred_ids="train")
    metric.update(gt=torch.tensor([[0, 0, 1]]), pred=torch.tensor([[0, 1, 1]]))
    metric.set_dtype(getattr(torch, kind))
    metric.update(gt=torch.tensor([[2]]), pred=torch.tensor([[2]]))
    assert metric.compute()["pixel_accuracy"] == 3 / 4
