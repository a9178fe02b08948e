"""The scores that the reference lacks, against NumPy, and the result as an object."""

import pickle
from math import isnan

import numpy as np
import pytest

from support.datasets import frame_of, write_dataset
from support.equality import assert_same, assert_same_iou
from support.reference import LABEL_ID_OF, LABELS

CLASSES = {LABELS[label_id].name: label_id for label_id in LABEL_ID_OF}


def share(part, whole):
    return part.sum() / whole.sum() if whole.any() else float("nan")


def evaluated_pixels(*frames):
    truth = np.concatenate([frame.labels.ravel() for frame in frames])
    pred = np.concatenate([frame.pred.ravel() for frame in frames])
    counted = np.isin(truth, LABEL_ID_OF)
    return truth[counted], pred[counted]


def test_accuracy_precision_and_recall(dataset):
    result = dataset.score()
    truth, pred = evaluated_pixels(*dataset.frames)
    assert result.pixel_accuracy == np.mean(truth == pred)
    for name, label_id in CLASSES.items():
        hits = (truth == label_id) & (pred == label_id)
        assert_same(result.per_class[name].precision, share(hits, pred == label_id), name)
        assert_same(result.per_class[name].recall, share(hits, truth == label_id), name)


def test_scores_of_each_frame(dataset):
    per_frame = dataset.score().per_frame
    assert [scores.frame for scores in per_frame] == dataset.names
    for scores, frame in zip(per_frame, dataset.frames, strict=True):
        truth, pred = evaluated_pixels(frame)
        iou = {
            name: share((truth == i) & (pred == i), (truth == i) | (pred == i))
            for name, i in CLASSES.items()
        }
        assert_same(scores.iou, iou)
        assert scores.iou_class == pytest.approx(np.nanmean(list(iou.values())), rel=1e-14)
        assert (scores.evaluated_pixels, scores.correct_pixels) == (truth.size, sum(truth == pred))
        assert scores.pixel_accuracy == np.mean(truth == pred)


def test_per_image_scores_count_evaluated_and_correct_pixels(tmp_path):
    dataset = write_dataset(tmp_path, [frame_of([7, 7, 23, 4, 4], [7, 23, 23, 4, 7])])
    assert dataset.score().to_dict(per_frame=True)["perImageScores"] == {
        str(dataset.pred_paths[0]): {"nbNotIgnoredPixels": 3, "nbCorrectPixels": 2}
    }


def test_iou_frame_avg_keeps_void_and_gives_absent_classes_full_marks(dataset):
    scores = [
        share((labels == i) & (pred == i), (labels == i) | (pred == i))
        for labels, _, pred in dataset.frames
        for i in LABEL_ID_OF
    ]
    assert np.isnan(scores).any()
    mean = np.nan_to_num(scores, nan=1).mean()
    assert dataset.score().iou_frame_avg == pytest.approx(mean, rel=1e-14)


def test_named_means_and_repr(dataset, expected):
    result = dataset.score()
    means = (result.iou_class, result.iiou_class, result.iou_category, result.iiou_category)
    keys = ("Classes", "InstClasses", "Categories", "InstCategories")
    assert means == tuple(expected[f"averageScore{key}"] for key in keys)
    assert (len(result.per_class), len(result.per_category)) == (19, 7)
    assert repr(result).startswith(f"PixelResult(iou_class={result.iou_class:.4f}, iiou_class=")
    assert "frames=3, pred_ids='label'" in repr(result)


def test_without_instances_their_files_are_not_read_and_iiou_is_nan(dataset, expected):
    dataset.instance_paths[0].write_bytes(b"damaged")
    result = dataset.score(instances=False)
    assert_same_iou(result, expected)
    assert all(isnan(scores.iiou) for scores in result.per_class.values())
    assert isnan(result.iiou_class) and isnan(result.iiou_category)


def test_results_can_be_pickled(dataset, expected):
    result = dataset.score()
    restored = pickle.loads(pickle.dumps(result))
    assert_same(restored.to_dict(), expected)
    assert_same(restored.per_frame, result.per_frame)
    assert restored.reading == result.reading


def test_progress_counts_up_to_the_total(dataset):
    calls = []
    dataset.score(threads=1, progress=lambda *counts: calls.append(counts))
    assert sorted(set(calls)) == [(1, 3), (2, 3), (3, 3)]
