"""The reference's scores, to the last bit, with each of its quirks."""

import json
import shutil
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from cseval_fast import PanopticScorer
from cseval_fast.base.output import json_text
from support.equality import assert_same
from support.panoptic import Pair, edited, picture, write_pair, write_pictures

ROAD, PERSON, CAR = 7, 24, 26
# The reference divides by zero without a thing and a stuff class, so each set has this frame.
ANCHOR = (picture([1, 2], {1: 23, 2: 33}),) * 2

# The truth, the prediction, and the cars' true positives, false positives and misses.
CASES = {
    "IoU of exactly a half": (picture([1, 1], {1: CAR}), picture([5, 0], {5: CAR}), (0, 1, 1)),
    "IoU over a half": (picture([1, 1, 1], {1: CAR}), picture([5, 5, 0], {5: CAR}), (1, 0, 0)),
    "void leaves the union": (picture([1, 0, 0], {1: CAR}), picture([5] * 3, {5: CAR}), (1, 0, 0)),
    "a crowd stays in the union": (
        picture([1, 2], {1: CAR, 2: CAR}, {2}),
        picture([5, 5], {5: CAR}),
        (0, 1, 1),
    ),
    "a crowd is never matched or missed": (
        picture([1, 1], {1: CAR}, {1}),
        picture([5, 5], {5: CAR}),
        (0, 0, 0),
    ),
    "void and crowd add up": (
        picture([0, 1, 2], {1: CAR, 2: ROAD}, {1}),
        picture([5, 5, 5], {5: CAR}),
        (0, 0, 0),
    ),
    "exactly half on void": (picture([0, 2], {2: ROAD}), picture([5, 5], {5: CAR}), (0, 1, 0)),
    "another class's crowd": (picture([1], {1: PERSON}, {1}), picture([5], {5: CAR}), (0, 1, 0)),
    "only the last crowd listed excuses": (
        picture([1, 2, 2], {2: CAR, 1: CAR}, {1, 2}),
        picture([5, 6, 7], {5: CAR, 6: CAR, 7: CAR}),
        (0, 2, 0),
    ),
    "a predicted crowd is an ordinary segment": (
        picture([1], {1: CAR}),
        picture([5], {5: CAR}, {5}),
        (1, 0, 0),
    ),
    "a listed segment 0": (picture([1, 1, 0], {1: CAR}), picture([0] * 3, {0: CAR}), (1, 0, 0)),
    "an empty prediction": (picture([1], {1: CAR}), picture([0], {}), (0, 0, 1)),
    "an empty truth": (picture([0], {}), picture([5], {5: CAR}), (0, 0, 0)),
    "the largest id": (picture([2**24 - 1], {2**24 - 1: CAR}),) * 2 + ((1, 0, 0),),
}


@pytest.mark.parametrize("case", CASES)
def test_kept_behaviour(tmp_path, case):
    gt, pred, cars = CASES[case]
    pair = write_pair(tmp_path, [ANCHOR, (gt, pred)])
    result = pair.score()
    assert result.per_class["car"][3:] == cars
    assert json_text(result.to_dict()) == json_text(pair.expected())


def test_stuff_in_pieces_is_not_merged_and_predicted_areas_are_unused(tmp_path):
    pieces = picture([1, 2], {1: ROAD, 2: ROAD})
    pieces.segments[0]["area"] = 1000
    pair = write_pair(tmp_path, [ANCHOR, (picture([1, 1], {1: ROAD}), pieces)])
    assert pair.score().per_class["road"][3:] == (0, 2, 1)
    assert_same(pair.score().to_dict(), pair.expected())


def test_absent_classes_are_zero_and_left_out_of_the_means(tmp_path):
    result = write_pair(tmp_path, [ANCHOR]).score()
    assert (result.all, result.per_class["car"]) == ((1, 1, 1, 2), (0,) * 6)


def test_a_mean_of_no_class_is_nan(tmp_path):
    result = write_pair(tmp_path, [(picture([1], {1: CAR}),) * 2]).score()
    assert (result.pq, result.things.n, result.stuff.n) == (1, 1, 0)
    assert all(map(isnan, result.stuff[:3]))


@st.composite
def pictures(draw, is_truth):
    ids = draw(arrays(np.uint32, (2, 6), elements=st.sampled_from([0, 1, 2, 300, 70000])))
    listed = set(ids.ravel().tolist()) - ({0} if is_truth or draw(st.booleans()) else set())
    order = draw(st.permutations(sorted(listed)))
    categories = {each: draw(st.sampled_from([CAR, CAR, ROAD])) for each in order}
    return picture(ids, categories, {each for each in order if draw(st.integers(0, 3)) == 3})


@pytest.mark.filterwarnings("ignore:the stated numbering fails")
@given(st.lists(st.tuples(pictures(True), pictures(False)), min_size=1, max_size=4))
def test_random_frames_as_files_and_as_arrays(tmp_path, frames):
    frames = [ANCHOR, *frames]
    pair = write_pair(tmp_path, frames)
    scorer = PanopticScorer(gt_ids="label", pred_ids="label")
    for gt, pred in frames:
        scorer.update(
            gt=gt.ids, gt_segments=gt.segments, pred=pred.ids, pred_segments=pred.segments
        )
    for result in (pair.score(pred_ids="label"), scorer.compute()):
        scores = result.to_dict()
        scores.pop("deviations", None)  # By chance, a few segments can lie on each other's class.
        assert_same(scores, pair.expected())


@pytest.mark.parametrize("threads", [1, 3])
def test_street_scenes_from_either_form_of_the_truth(dataset, pair, threads):
    expected = pair.expected()
    assert 0 < expected["Things"]["pq"] < expected["Stuff"]["pq"] < 1
    for gt in (pair.gt, dataset.root, dataset.root / "gtFine" / "val"):
        assert_same(pair.score(gt=gt, threads=threads).to_dict(), expected)


def test_a_frame_alone_scores_as_a_set_of_one(dataset, pair):
    frame = pair.score().per_frame[1]
    assert frame[1:] == pair.score(match=dataset.names[1], subset=True).all
    assert frame.frame == dataset.names[1]


def shifted_copy(gt, folder):
    """Predictions that are the truth, moved a few pixels."""
    pictures = {}
    for entry in json.loads(gt.read_text())["annotations"]:
        colors = np.array(Image.open(gt.with_suffix("") / entry["file_name"]), np.uint32)
        ids = np.roll(colors @ np.array([1, 256, 65536], np.uint32), (3, 7), (0, 1))
        pictures[entry["image_id"]] = ids, entry["segments_info"]
    return Pair(gt, write_pictures(folder / "pred.json", pictures))


def test_coco(shared_data, tmp_path):
    pair = shifted_copy(shared_data / "panopticapi" / "panoptic_examples.json", tmp_path)
    assert 0.1 < pair.score().pq < 0.9
    assert_same(pair.score().to_dict(), pair.expected())
    assert 'pass `pred_ids="label"`' in pair.problems(pred_ids="train")[0].message


def test_deeplab_truth_in_train_ids(shared_data, tmp_path):
    from support.reference import LABELS

    (gt,) = shutil.copytree(shared_data / "deeplab2" / "gtFine", tmp_path / "gt").glob("*.json")
    pair = shifted_copy(gt, tmp_path)
    assert 'no list of "categories"' in pair.problems()[0].message
    gt.chmod(0o644)
    with edited(gt) as data:
        data["categories"] = [
            {"id": label.trainId, "name": label.name, "isthing": label.hasInstances}
            for label in LABELS
            if not label.ignoreInEval
        ]
    assert pair.score().gt_ids == pair.score().pred_ids == "train"
    assert_same(pair.score().to_dict(), pair.expected())
