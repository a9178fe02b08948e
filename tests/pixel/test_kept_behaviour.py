"""The reference's rules, one at a time: each case has a known answer and the reference's bits."""

from math import isnan

import numpy as np
import pytest

from cseval_fast import CITYSCAPES, LabelTable
from cseval_fast.synthetic.ids import BUS, CAR, CARAVAN, PARKING, ROAD, SKY, STATIC, TRAILER, TRUCK
from support.datasets import frame_of, write_dataset
from support.equality import assert_same
from support.reference import reference_pixel

CAR_SIZE = 12794.0202738185


@pytest.fixture
def score(tmp_path):
    def score(instances, pred, labels=None):
        frame = frame_of(instances, pred)
        if labels is not None:
            frame = frame._replace(labels=np.array([labels], np.uint8))
        dataset = write_dataset(tmp_path, [frame])
        result = dataset.score(pred_ids="label")
        assert_same(result.to_dict(), reference_pixel(dataset.label_paths, dataset.pred_paths))
        return result

    return score


def test_ignored_truth_gives_no_false_positive(score):
    result = score([ROAD, STATIC, PARKING], [ROAD, ROAD, SKY])
    assert result.per_class["road"].iou == 1
    assert isnan(result.per_class["sky"].iou)


def test_an_ignored_prediction_is_a_miss_even_within_its_category(score):
    result = score([ROAD, ROAD], [ROAD, PARKING])
    assert result.per_class["road"].iou == result.per_category["flat"].iou == 0.5


def test_absent_classes_are_left_out_of_the_mean(score):
    assert score([ROAD, SKY], [ROAD, SKY]).iou_class == 1


def test_one_false_positive_brings_an_absent_class_into_the_mean(score):
    result = score([ROAD] * 4, [ROAD, ROAD, ROAD, BUS])
    assert (result.per_class["bus"].iou, result.iou_class) == (0, 0.375)


def test_groups_give_no_hits_or_misses_but_can_be_false_positives(score):
    result = score([26000, CAR, CAR, CAR], [CAR, CAR, ROAD, TRUCK])
    assert (result.per_class["car"].iou, result.per_class["car"].iiou) == (0.5, 1)
    assert result.per_class["truck"].iiou == 0


def test_false_positives_are_not_weighted(score):
    assert score([26000, ROAD], [CAR, CAR]).per_class["car"].iiou == CAR_SIZE / (CAR_SIZE + 1)


def test_exactly_1000_is_no_instance(score):
    assert score([1000, 26000], [ROAD, CAR]).iiou_class == 1


def test_the_instance_image_alone_gives_the_class_of_an_instance(score):
    result = score([26000, 26000], [CAR, CAR], labels=[CAR, STATIC])
    assert result.per_class["car"].iiou == 1


@pytest.mark.parametrize("towed", [CARAVAN, TRAILER])
def test_towed_vehicles_are_vehicles_for_iiou_only(score, towed):
    vehicle = score([26000, ROAD], [towed, towed]).per_category["vehicle"]
    assert vehicle == (0, CAR_SIZE / (CAR_SIZE + 1))


@pytest.mark.parametrize("towed", [CARAVAN, TRAILER])
def test_instances_of_towed_vehicles_are_skipped(score, towed):
    assert score([26000, towed * 1000], [CAR, ROAD]).iiou_category == 1


@pytest.mark.parametrize(
    ("missed", "iou", "iiou"),
    [(np.s_[1800:1883], 0.956, 0.200), (np.s_[:83], 0.956, 0.991)],
    ids=["the four small cars", "as many pixels of the large car"],
)
def test_worked_example(tmp_path, missed, iou, iiou):
    sizes = [1800, 24, 20, 24, 15]
    instances = np.repeat(26000 + np.arange(5), sizes)
    pred = np.full(sum(sizes), CAR)
    pred[missed] = ROAD
    labels = LabelTable(
        label._replace(average_size=sum(sizes) / 5) if label.id == CAR else label
        for label in CITYSCAPES
    )
    car = write_dataset(tmp_path, [frame_of(instances, pred)]).score(labels=labels).per_class["car"]
    assert (round(car.iou, 3), round(car.iiou, 3)) == (iou, iiou)
