"""InstanceScorer."""

import pickle
from math import isnan, nan

import numpy as np
import pytest

from cseval_fast import InstanceScorer
from support.datasets import problems_of
from support.equality import assert_same
from support.instances import run_lengths, street_frames

THINGS = [24, 25, 26, 27, 28, 31, 32, 33]


def arguments(index):
    instances, detections = street_frames()[index]
    masks, labels, scores = map(np.array, zip(*detections, strict=True))
    return {"gt": instances, "masks": masks, "labels": labels, "scores": scores, "frame": index}


def filled(frames=range(3), pred_ids="label", **changes):
    scorer = InstanceScorer(pred_ids=pred_ids)
    for given in map(arguments, frames):
        scorer.update(**given | {name: change(given[name]) for name, change in changes.items()})
    return scorer


FORMS = {
    "bytes": np.asarray,
    "booleans": lambda masks: masks > 0,
    "a channel axis": lambda masks: masks[:, None].astype(np.int64),
    "by column": np.asfortranarray,
    "a list": list,
    "run lengths": lambda masks: list(map(run_lengths, masks)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_equals_the_files(official, form):
    assert_same(filled(masks=form).compute().to_dict(), official)


def test_tensors(official):
    tensor = pytest.importorskip("torch").as_tensor
    changes = {"gt": lambda gt: tensor(gt.astype(np.int64)), "masks": lambda m: tensor(m > 0)}
    scorer = filled(**changes, labels=tensor, scores=lambda s: tensor(s).requires_grad_())
    assert_same(scorer.compute().to_dict(), official)


@pytest.mark.parametrize("pred_ids", ["from0", THINGS])
def test_numbered_classes(official, pred_ids):
    scorer = filled(pred_ids=pred_ids, labels=lambda labels: np.searchsorted(THINGS, labels))
    assert_same(scorer.compute().to_dict(), official)


def test_the_wrong_scheme_gives_a_warning():
    with pytest.warns(RuntimeWarning, match="pred_ids"):
        assert filled(labels=lambda labels: labels - 24).compute().ap == 0


def test_merging_pickling_and_resetting(official):
    scorer = filled([2, 1])
    scorer.merge(pickle.loads(pickle.dumps(filled([0, 1]))))
    assert len(scorer) == 3 and len(scorer.emptied()) == 0
    assert_same(pickle.loads(pickle.dumps(scorer.compute())).to_dict(), official)
    with pytest.raises(ValueError, match="different"):
        scorer.merge(InstanceScorer(pred_ids="train"))
    scorer.reset()
    assert isnan(scorer.compute().ap)


def test_a_frame_without_masks():
    scorer = filled([0], masks=lambda masks: masks[:0], labels=lambda _: [], scores=lambda _: [])
    assert scorer.compute().ap == 0


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("masks", lambda masks: masks / 255, "threshold"),
        ("masks", lambda masks: masks[:, :1], "384x1"),
        ("masks", lambda masks: masks.astype(np.int8), "negative"),
        ("masks", lambda masks: masks[1:], "as many"),
        ("masks", lambda _: {"size": [1, 1], "counts": [1]}, "no array or list"),
        ("labels", lambda labels: labels + 10, "not all label ids"),
        ("labels", lambda labels: labels + 0.5, "whole"),
        ("scores", lambda scores: scores * nan, "not a number"),
        ("gt", lambda gt: gt.astype(np.uint8), "8 bits"),
        ("gt", lambda gt: np.where(gt > 1000, gt - 13000, gt), "no label or instance"),
        ("gt", lambda gt: np.stack([gt, gt]), "one frame"),
        ("frame", lambda _: 0, "counted before"),
    ],
)
def test_a_refusal_changes_nothing(name, change, words):
    scorer, given = filled([0]), arguments(1)
    assert words in problems_of(scorer.update, **given | {name: change(given[name])})[0].message
    assert scorer.counts() == filled([0]).counts()
