"""A real Trainer with a tiny random SegFormer, and the real post-processing of Mask2Former."""

import copy
import pickle
import re
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cseval_fast import InputError, InstanceScorer, PanopticScorer, PixelScorer
from cseval_fast.frameworks.transformers import (
    SemanticMetrics,
    instance_arguments,
    panoptic_arguments,
)

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
TRAIN_IDS = pytest.importorskip("support.frameworks").TRAIN_IDS

# A random model predicts nonsense, and the scorers say so.
pytestmark = pytest.mark.filterwarnings("ignore::cseval_fast.InputWarning")


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    config = transformers.SegformerConfig(
        num_labels=19,
        depths=[1] * 4,
        hidden_sizes=[8] * 4,
        num_attention_heads=[1] * 4,
        decoder_hidden_size=8,
        initializer_range=1.0,
    )
    return transformers.SegformerForSemanticSegmentation(config).eval()


@pytest.mark.parametrize("by_batch", [True, False])
@pytest.mark.parametrize("holds_truth", [True, False])
def test_a_trainer(model, dataset, tmp_path, by_batch, holds_truth):
    samples = [
        {
            "pixel_values": torch.randn(3, 64, 128),
            "labels": torch.from_numpy(TRAIN_IDS[each.labels]),
        }
        for each in dataset.frames
    ]
    truth = {"gt": dataset.root, "frames": dataset.pred_paths} if holds_truth else {}
    metrics, seen, earlier = SemanticMetrics(pred_ids="train", **truth), [], []

    def watched(prediction, compute_result=True):
        assert all(each() is None for each in earlier), "logits have outlived their batch"
        earlier.append(weakref.ref(prediction.predictions))
        seen.append(torch.as_tensor(prediction.predictions).clone())
        return metrics(prediction, compute_result)

    arguments = transformers.TrainingArguments(
        tmp_path,
        per_device_eval_batch_size=2,
        batch_eval_metrics=by_batch,
        use_cpu=True,
        report_to=[],
    )
    trainer = transformers.Trainer(model, arguments, eval_dataset=samples, compute_metrics=watched)
    found = trainer.evaluate()
    assert [len(each) for each in seen] == ([2, 1] if by_batch else [3])
    large = torch.nn.functional.interpolate(torch.cat(seen), (64, 128), mode="bilinear")
    scorer = PixelScorer(gt=dataset.root, pred_ids="train")
    scorer.update(pred=large.argmax(1), frame=dataset.names)
    expected = scorer.compute()
    assert found["eval_iou_class"] == expected.iou_class > 0
    assert found.get("eval_iiou_class") == (expected.iiou_class if holds_truth else None)
    again = transformers.Trainer(model, arguments, eval_dataset=samples, compute_metrics=metrics)
    assert again.evaluate()["eval_iou_class"] == expected.iou_class


def test_only_counts_are_kept_of_a_batch():
    metrics = SemanticMetrics(pred_ids="train")
    batch = SimpleNamespace(
        predictions=(torch.randn(1, 19, 64, 64), None), label_ids=torch.randint(19, (1, 256, 256))
    )
    for _ in range(20):
        assert metrics(batch, compute_result=False) == {}
    assert len(pickle.dumps(metrics)) < 20 * 10_000


@pytest.mark.parametrize("count", [2, 4])
def test_frames_must_be_as_many_as_the_samples(dataset, count):
    metrics = SemanticMetrics(pred_ids="train", gt=dataset.root, frames=dataset.names)
    with pytest.raises(InputError, match=f"has 3 names, but the Trainer gave {count} samples"):
        metrics(SimpleNamespace(predictions=torch.randn(count, 19, 16, 32), label_ids=None))


ROAD, SKY, CAR, NOTHING = 0, 10, 13, 19
BANDS = [(ROAD, 7), (CAR, 26000), (ROAD, 7), (SKY, 23), (CAR, 26001), (NOTHING, 0)]
TRUTH = np.repeat([value for _, value in BANDS], 64)[:, None].repeat(384, 1)
SIZES = [TRUTH.shape]


def queries(classes=tuple(each for each, _ in BANDS)):
    """Mask2Former's output, with one query for each band of `TRUTH`."""
    bands = torch.eye(len(BANDS)).repeat_interleave(16, 1)[..., None].repeat(1, 1, 96)
    return SimpleNamespace(
        class_queries_logits=torch.eye(20)[None, list(classes)] * 20,
        masks_queries_logits=bands[None] * 40 - 20,
    )


@pytest.fixture(scope="module")
def processor():
    return transformers.Mask2FormerImageProcessorPil()


def test_semantic_output(processor):
    scorer = PixelScorer(gt_ids="label", pred_ids="train")
    pred = processor.post_process_semantic_segmentation(queries(), target_sizes=SIZES)
    scorer.update(gt=np.where(TRUTH > 1000, 26, TRUTH)[None], pred=pred)
    assert scorer.compute().iou_class == 1


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(("output", "ap"), [(queries(), 1), (queries([NOTHING] * 6), 0)])
def test_instance_output(processor, binary, output, ap):
    (found,) = processor.post_process_instance_segmentation(
        output, target_sizes=SIZES, return_binary_maps=binary
    )
    scorer = InstanceScorer(pred_ids="train")
    scorer.update(gt=TRUTH, **instance_arguments(found))
    assert scorer.compute().ap == pytest.approx(ap)


@pytest.mark.parametrize(("output", "pq"), [(queries(), 1), (queries([NOTHING] * 6), 0)])
def test_panoptic_output(processor, output, pq):
    (found,) = processor.post_process_panoptic_segmentation(
        output, target_sizes=SIZES, label_ids_to_fuse=set()
    )
    scorer = PanopticScorer(gt_ids="label", pred_ids="train")
    scorer.update(gt=TRUTH, **panoptic_arguments(found, fuse=range(11)))
    assert scorer.compute().pq == pq


def test_an_id_that_fusing_gave_to_two_classes_is_refused(processor):
    (found,) = processor.post_process_panoptic_segmentation(
        queries(), target_sizes=SIZES, label_ids_to_fuse={ROAD, SKY}
    )
    with pytest.raises(InputError, match="gives the id 2 to the classes 13 and 10"):
        panoptic_arguments(found)


def test_the_examples_of_the_manual(model, processor, dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(__file__).parents[2] / "docs" / "frameworks.md"
    labels = torch.from_numpy(TRAIN_IDS[dataset.frames[0].labels])
    output, sizes = queries(), [labels.shape]
    names = {
        "model": copy.deepcopy(model),  # The Trainer moves it to a GPU, if there is one.
        "samples": [{"pixel_values": torch.randn(3, 64, 128), "labels": labels}],
        "paths": dataset.pred_paths[:1],
        "instance_outputs": processor.post_process_instance_segmentation(
            output, target_sizes=sizes, return_binary_maps=True
        ),
        "panoptic_outputs": processor.post_process_panoptic_segmentation(
            output, target_sizes=sizes, label_ids_to_fuse=set()
        ),
        "instance_scorer": InstanceScorer(gt=dataset.root, pred_ids="train"),
        "panoptic_scorer": PanopticScorer(gt=dataset.root, pred_ids="train"),
    }
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[4:]:
        exec(block, names)
    assert len(names["instance_scorer"]) == len(names["panoptic_scorer"]) == 1
