"""`PixelScorer.update`, per frame. Each round goes over more memory than the caches hold."""

import numpy as np
import pytest
from hotcoco import semantic

from cseval_fast import CITYSCAPES, PixelScorer
from cseval_fast.base.parallel import map_in_threads, thread_count
from racing import Rival
from test_forms import TRAIN_IDS
from workloads import pixels

torch = pytest.importorskip("torch")
torchmetrics = pytest.importorskip("torchmetrics")

EVALUATED = [label.id for label in CITYSCAPES.evaluated]


@pytest.fixture(scope="module")
def frames(data):
    workload = data.streets()
    pairs = list(zip(workload.labels, workload.predictions, strict=True))[:48]
    return [tuple(TRAIN_IDS[pixels(path)] for path in pair) for pair in pairs]


def ours(frames, **options):
    def run():
        scorer = PixelScorer(gt_ids="train", pred_ids="train", **options)
        for gt, pred in frames:
            scorer.update(gt=gt, pred=pred)
        return scorer

    return run


def matrix(scorer):
    return np.array(scorer.compute().confusion_matrix)[np.ix_(EVALUATED, EVALUATED)]


def peers(frames, at_least):
    def hotcoco():
        evaluation = semantic.SemanticEval(19)
        for gt, pred in frames:
            evaluation.update(gt, pred)
        return evaluation.confusion()

    def bincount(library, convert, widen):
        counts = (
            library.bincount((widen(convert(gt)) * 19 + convert(pred)).ravel(), minlength=256 * 19)
            for gt, pred in frames
        )
        return np.asarray(sum(counts))[: 19 * 19].reshape(19, 19)

    def metric():
        confusion = torchmetrics.ConfusionMatrix(
            "multiclass", num_classes=19, ignore_index=255, validate_args=False
        )
        for gt, pred in frames:
            confusion.update(torch.from_numpy(pred), torch.from_numpy(gt))
        return confusion.compute().numpy()

    return {
        "hotcoco": Rival(hotcoco, at_least),
        "np.bincount": Rival(lambda: bincount(np, np.asarray, np.int16), 1, rounds=2),
        "torch.bincount": Rival(
            lambda: bincount(torch, torch.from_numpy, torch.Tensor.short), 1, rounds=2
        ),
        "torchmetrics": Rival(metric, 1, rounds=1),
    }


def race_peers(race, case, frames, at_least, **options):
    answers = race(case, ours(frames, **options), peers(frames, at_least), per=len(frames))
    expected = matrix(answers.pop("ours"))
    assert all(np.array_equal(answer, expected) for answer in answers.values())


def noise(shape, count):
    random = np.random.default_rng(0)
    return [tuple(random.integers(19, size=(2, *shape), dtype=np.uint8)) for _ in range(count)]


def test_bytes(race, frames):
    race_peers(race, "update, uint8", frames, 6)


def test_bytes_on_one_thread(race, frames):
    race_peers(race, "update, uint8, one thread", frames, None, threads=1)


def test_noise(race):
    race_peers(race, "update, noise", noise((1024, 2048), 16), 1)


def test_crops(race, frames):
    crops = [
        tuple(a[384:640, x : x + 256].copy() for a in pair)
        for pair in frames
        for x in range(0, 2048, 256)
    ]
    race_peers(race, "update, 256x256", crops, 1)


def test_noise_crops(race):
    race_peers(race, "update, 256x256 noise", noise((256, 256), 400), 1)


def race_reading(race, case, frames, best_classes):
    """The floor reads the same memory on as many threads."""
    threads = min(4, thread_count(None))

    def words(array):
        if torch.is_tensor(array):
            array = array.view(torch.int16).numpy()
        return array.reshape(-1).view(np.uint64)

    parts = [part for pair in frames for a in pair for part in np.array_split(words(a), threads)]
    floor = Rival(lambda: map_in_threads(np.bitwise_or.reduce, parts, threads), None, 1.5, True)
    answers = race(case, ours(frames), {"reading it": floor}, per=len(frames))
    expected = ours([(gt, best) for (gt, _), best in zip(frames, best_classes, strict=True)])()
    assert np.array_equal(matrix(answers["ours"]), matrix(expected))


def test_int64(race, frames):
    wide = [tuple(array.astype(np.int64) for array in pair) for pair in frames[:16]]
    race_reading(race, "update, int64", wide, [pred for _, pred in frames[:16]])


@pytest.mark.parametrize("channels", ["first", "last"])
@pytest.mark.parametrize("kind", ["float32", "float16", "bfloat16"])
def test_logits(race, frames, kind, channels):
    def logits_for(pred):
        best = torch.from_numpy(pred).long()[None]
        logits = torch.randn(19, *pred.shape).scatter_(0, best, 8.0).to(getattr(torch, kind))
        return logits if channels == "first" else logits.permute(1, 2, 0).contiguous()

    pairs = [(gt, logits_for(pred)) for gt, pred in frames[:4]]
    race_reading(
        race, f"update, {kind} logits, channels {channels}", pairs, [p for _, p in frames[:4]]
    )
