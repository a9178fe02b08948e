import pickle
from math import isnan

import numpy as np
import pytest

from cseval_fast import InputError, Label, LabelTable, PanopticScorer
from support.datasets import problems_of
from support.equality import assert_same
from support.panoptic import predictions_for
from support.reference import LABEL_ID_OF, TRAIN_ID_OF


def label_scorer(**options):
    return PanopticScorer(gt_ids="label", pred_ids="label", **options)


def batch_of(dataset):
    ids, segments = zip(*predictions_for(dataset).values(), strict=True)
    gt = np.stack([frame.instances for frame in dataset.frames])
    return {"gt": gt, "pred": np.stack(ids), "pred_segments": segments}


def test_a_batch_scores_as_its_files(dataset, pair):
    scorer = label_scorer()
    scorer.update(**batch_of(dataset))
    assert_same(scorer.compute().to_dict(), pair.expected())


@pytest.mark.parametrize(("pred_ids", "void"), [("train", 255), ("train", -1), (LABEL_ID_OF, 255)])
def test_predictions_packed_in_train_ids(dataset, pair, pred_ids, void):
    scorer = PanopticScorer(gt_ids="label", pred_ids=pred_ids, ignore_index=void)
    for frame, (ids, segments) in zip(
        dataset.frames, predictions_for(dataset).values(), strict=True
    ):
        packed = np.full(ids.shape, -1 if void < 0 else void * 1000)
        for each in segments:
            number = each["id"] if each["category_id"] >= 24 else 0
            packed[ids == each["id"]] = int(TRAIN_ID_OF[each["category_id"]]) * 1000 + number
        scorer.update(gt=frame.instances, pred=packed)
    assert_same(scorer.compute().to_dict(), pair.expected())


def test_road_is_not_void_in_train_ids():
    scorer = PanopticScorer(gt_ids="train", pred_ids="train")
    scorer.update(gt=[[0, 0, 255, 13, 13000]], pred=[[0, 0, 0, 13005, 13]])
    scores = scorer.compute().per_class
    assert (scores["road"], scores["car"]) == ((1, 1, 1, 1, 0, 0),) * 2


def test_merged_scorers_count_each_name_once(dataset, pair):
    batch, scorers = batch_of(dataset), [label_scorer(), label_scorer()]
    for scorer, part in zip(scorers, (slice(1, 3), slice(0, 2)), strict=True):
        scorer.update(
            **{name: each[part] for name, each in batch.items()}, frame=dataset.names[part]
        )
    scorers[0].merge(pickle.loads(pickle.dumps(scorers[1])))
    assert_same(pickle.loads(pickle.dumps(scorers[0].compute())).to_dict(), pair.expected())
    with pytest.raises(ValueError, match="cannot be merged"):
        scorers[0].merge(label_scorer(ignore_index=-1))
    assert (len(scorers[0].emptied()), len(scorers[0])) == (0, 3)
    scorers[0].reset()
    assert isnan(scorers[0].compute().pq)


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("bring it to the size", {"pred": [[7, 7, 7]]}),
        ("holds floats", {"pred": [[7.0, 7.0]]}),
        ("no label or instance", {"pred": [[7, 40001]]}),
        ("no label or instance", {"gt": [[7, -1]]}),
        ("numbered stuff", {"pred": [[7, 1026]]}),  # class + 1000 n, as some frameworks pack it
        ("are not listed: 7", {"pred_segments": [{"id": 8, "category_id": 7}]}),
        ("not scored: 0", {"pred": [[1, 1]], "pred_segments": [{"id": 1, "category_id": 0}]}),
        ("2 lists for 1 frames", {"pred_segments": [[], []]}),
        ("counted before", {"pred": [[8, 8]], "frame": "first"}),
    ],
)
def test_a_refused_update_changes_nothing(message, arguments):
    scorer, frame = label_scorer(), {"gt": [[7, 7]], "pred": [[7, 7]]}
    scorer.update(**frame, frame="first")
    assert message in problems_of(scorer.update, **frame | arguments)[0].message
    assert (len(scorer), scorer.compute().pq) == (1, 1)


@pytest.mark.parametrize("seed", range(4))
def test_pairs_of_class_and_instance_score_as_packed_values_do(seed):
    random = np.random.default_rng(seed)
    shape = 2, 3, 6, 5  # the side, the frame, the height and a third of the width
    classes = random.choice([7, 24, 26], shape, p=[0.1, 0.1, 0.8]).repeat(3, axis=-1)
    numbers = (random.random(classes.shape) < 0.1).astype(int)
    # The pairs are interleaved in memory, or are a view of two planes.
    pairs = np.stack([classes, numbers], -1) if seed % 2 else np.stack([classes, numbers], 2)
    pairs = pairs if seed % 2 else np.moveaxis(pairs, 2, -1)
    found, expected = label_scorer(), label_scorer()
    found.update(gt=pairs[0].astype(np.uint8), pred=pairs[1])
    gt, pred = np.where(classes == 7, 7, classes * 1000 + numbers)
    expected.update(gt=gt, pred=pred)
    assert found.counts() == expected.counts()
    assert found.compute().pq > 0


def table_of(count):
    """Only the class 2 is a thing."""
    return LabelTable(Label(f"class {i}", i, has_instances=i == 2) for i in range(1, count + 1))


def test_a_large_ignore_index_is_no_packed_class():
    scorer = label_scorer(labels=table_of(150), ignore_index=65535)
    scorer.update(gt=[[2000, 2000, 65535, 65535]], pred=[[2001, 2001, 2001, 65535]])
    assert scorer.compute().all == (1, 1, 1, 1)


def test_stuff_with_a_large_id_is_not_taken_for_an_instance():
    scorer, ids = label_scorer(labels=table_of(2100), ignore_index=None), [[2005, 2005]]
    with pytest.raises(InputError, match="2005, which could be bare stuff"):
        scorer.update(gt=ids, pred=ids)
    listed = [{"id": 2005, "category_id": 2005, "iscrowd": 0}]
    scorer.update(gt=ids, pred=ids, gt_segments=listed, pred_segments=listed)
    assert scorer.compute().per_class["class 2005"].pq == 1
