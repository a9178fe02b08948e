"""The three metrics, among those of torchmetrics. These need the `frameworks` extra."""

import numpy as np
import pytest

import cseval_fast
from support.projects import Project, arrays_of

torch = pytest.importorskip("torch")
torchmetrics = pytest.importorskip("torchmetrics")
ours = pytest.importorskip("cseval_fast.torchmetrics")


def tensor(array):
    return torch.from_numpy(array.astype(np.int64))


@pytest.mark.parametrize("is_held", [False, True])
@pytest.mark.parametrize("task", ["pixel", "instance", "panoptic"])
def test_each_metric_equals_the_files(tmp_path, task, is_held):
    project = Project(tmp_path, task).write_truth()
    expected = getattr(cseval_fast, f"evaluate_{task}")(
        gt=project.gt, pred=project.write_run("a", 1)
    )
    truth = {"gt": project.gt} if is_held else {} if task == "instance" else {"gt_ids": "label"}
    metric = getattr(ours, f"{task.title()}Metric")(**truth, pred_ids="label", class_metrics=True)
    for frame, arrays in arrays_of(project, "a"):
        target = None if is_held else tensor(arrays["gt"])[None]
        preds = [arrays] if task == "instance" else tensor(arrays["pred"])[None]
        more = {"pred_segments", *([] if is_held else ["instances"])} & arrays.keys()
        metric.update(preds, target, frame=[frame], **{name: arrays[name] for name in more})
    scores = metric.clone().compute()
    assert repr({name: scores[name].item() for name in expected.metrics()}) == repr(
        expected.metrics()
    )
    assert metric.result().frames == expected.frames


def test_in_a_collection_and_a_tracker():
    ids = {"gt_ids": "train", "pred_ids": "train"}
    collection = torchmetrics.MetricCollection(
        {
            "all": ours.PixelMetric(**ids),
            "theirs": torchmetrics.Accuracy("multiclass", num_classes=19),
            "road": ours.PixelMetric(**ids, score="iou_road"),
        }
    )
    target = torch.tensor([[[0, 0, 0, 1]]])
    collection.update(torch.tensor([[[0, 0, 1, 1]]]), target)
    collection.update(preds=torch.tensor([[[0, 0, 1, 1]]]), target=target)
    scores = collection.compute()
    assert (scores["pixel_accuracy"], scores["theirs"], scores["road"]) == (0.75, 0.75, 2 / 3)
    tracker = torchmetrics.MetricTracker(ours.PixelMetric(**ids, score="iou_class"))
    for preds in (target * 0, target, target * 0):
        tracker.increment()
        tracker(preds, target)
    assert tracker.best_metric(return_step=True) == (1, 1)
    with pytest.raises(ValueError, match="score must be one of iou_class"):
        ours.PixelMetric(**ids, score="miou")


def test_panoptic_pairs_as_torchmetrics_takes_them():
    target = torch.tensor([[[[0, 0], [0, 0], [13, 0], [13, 0], [13, 5], [13, 5]]] * 2])
    preds = torch.tensor([[[[0, 3], [0, 4], [13, 1], [13, 1], [13, 1], [13, 2]]] * 2])
    collection = torchmetrics.MetricCollection(
        [
            ours.PanopticMetric(gt_ids="train", pred_ids="train"),
            torchmetrics.detection.PanopticQuality(things={13}, stuffs={0}),
        ]
    )
    scores = collection(preds, target)
    assert scores["pq"] == pytest.approx(2 / 3) == scores["PanopticQuality"].item()


def test_plot():
    pytest.importorskip("matplotlib").use("Agg")
    metric = ours.PixelMetric(gt_ids="train", pred_ids="train")
    steps = [metric(torch.tensor([[0, n]]), torch.tensor([[0, 1]])) for n in (0, 1)]
    for values in (None, steps):
        _, axes = metric.plot(values)
        assert "iou_class" in [line.get_label() for line in axes.lines]


def test_the_measures_that_were_asked_for_are_returned():
    metric = ours.PanopticMetric(gt_ids="train", pred_ids="train", measures="boundary_pq")
    road = torch.zeros((1, 8, 16), dtype=torch.long)
    assert metric(road, road)["boundary_pq"] == 1


def test_forward_keeps_the_earlier_counts_without_cloning_them():
    metric = ours.PixelMetric(gt_ids="train", pred_ids="train", score="pixel_accuracy")
    assert metric(torch.tensor([[0, 0]]), torch.tensor([[0, 1]])) == 0.5
    (first,) = metric.counts
    assert metric(torch.tensor([[0, 1]]), torch.tensor([[0, 1]])) == 1
    assert metric.counts[0] is first
    assert metric.compute() == 0.75
