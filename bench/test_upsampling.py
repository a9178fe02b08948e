"""`PixelScorer.update` with small logits, against torch's quickest route to the labels alone."""

import numpy as np
import pytest

from cseval_fast import PixelScorer
from cseval_fast.base.parallel import thread_count
from racing import Rival
from test_forms import TRAIN_IDS
from workloads import pixels

torch = pytest.importorskip("torch")
functional = torch.nn.functional


def network_logits(pred, shrink):
    """Smooth scores that favour the classes of `pred`, with noise that makes the borders ragged."""
    one_hot = torch.from_numpy(pred)[None] == torch.arange(19)[:, None, None]
    shares = functional.avg_pool2d(one_hot[None].float(), shrink)
    blurred = functional.avg_pool2d(shares, 3, 1, 1, count_include_pad=False)
    drift = functional.interpolate(torch.randn(1, 19, 16, 32), shares.shape[2:], mode="bilinear")
    return 4 * shares + 8 * blurred + drift + 0.3 * torch.randn_like(shares)


def torch_labels(logits, shape):
    packed = logits.contiguous(memory_format=torch.channels_last)
    return functional.interpolate(packed, shape, mode="bilinear").max(dim=1).indices[0]


def matrix(scorer):
    return np.array(scorer.compute().confusion_matrix, dtype=np.int64)


@pytest.fixture(params=[1, None], ids=["one thread", "all threads"])
def threads(request):
    default = torch.get_num_threads()
    torch.set_num_threads(thread_count(request.param))
    yield thread_count(request.param)
    torch.set_num_threads(default)


@pytest.mark.parametrize("shrink", [4, 8])
@pytest.mark.parametrize(("content", "at_least"), [("streets", 25), ("noise", 1)])
def test_small_logits(race, data, threads, shrink, content, at_least):
    torch.manual_seed(0)
    workload = data.streets()
    frames = []
    for gt, pred in list(zip(workload.labels, workload.predictions, strict=True))[:4]:
        logits = network_logits(TRAIN_IDS[pixels(pred)], shrink)
        scores = torch.randn_like(logits) if content == "noise" else logits
        frames.append((TRAIN_IDS[pixels(gt)], scores))

    def score(pairs):
        scorer = PixelScorer(gt_ids="train", pred_ids="train", upsample="bilinear", threads=threads)
        for gt, pred in pairs:
            scorer.update(gt=gt, pred=pred)
        return scorer

    rival = Rival(lambda: [(gt, torch_labels(pred, gt.shape)) for gt, pred in frames], at_least)
    case = f"update, logits of {content} at 1/{shrink} size, threads={threads}"
    answers = race(case, lambda: score(frames), {"torch": rival}, per=len(frames))
    # A pixel whose two best values are within rounding may move from one count to another.
    moved = np.abs(matrix(answers["ours"]) - matrix(score(answers["torch"]))).sum() // 2
    assert moved <= 10 * len(frames)
