"""The benchmark's rules and quirks, one at a time. Each result is also the reference's."""

from math import pi

import pytest

from cseval_fast.tasks.box3d.reading import BoxWarning

ELSEWHERE = [5, 5, 10, 10]


def two_cars(boxes, **fields):
    return [boxes.box(12, 2, **fields), boxes.box(32, -5, **fields)]


def test_a_perfect_result_and_classes_without_truth(boxes):
    result = boxes.add(two_cars(boxes), [*two_cars(boxes), boxes.box(20, label="bus")]).agreed()
    assert result.detection_score == 1
    assert list(result.per_class["car"].per_depth) == [10, 30]


def test_a_detection_is_projected_and_its_amodal_box_is_only_the_default_modal_one(boxes):
    boxes.add(two_cars(boxes), two_cars(boxes, amodal=ELSEWHERE))
    assert (boxes.agreed().ap, boxes.agreed(modal=True).ap) == (1, 0)


def test_true_boxes_are_used_as_stored(boxes):
    assert boxes.add(two_cars(boxes, amodal=ELSEWHERE), two_cars(boxes)).agreed().ap == 0


def test_the_stated_image_size_is_not_used(boxes):
    boxes.add(two_cars(boxes), two_cars(boxes)).truths[0].update(imgWidth=64, imgHeight=32)
    assert boxes.agreed().ap == 1


def test_citypersons_names_for_the_2d_boxes(boxes):
    boxes.add(two_cars(boxes, bbox=ELSEWHERE, bboxVis=ELSEWHERE), two_cars(boxes, modal=ELSEWHERE))
    assert boxes.agreed(modal=True).ap == 1


def test_the_best_overlap_wins_afresh_at_each_threshold(boxes):
    boxes.add([boxes.box(20)], [boxes.box(21, score=0.9), boxes.box(20, score=0.1)])
    result = boxes.agreed()
    assert result.matches.pair_pred.tolist() == [1, 0]
    assert result.per_class["car"].curve.recall == [1] * 46 + [0] * 5


def test_equal_overlaps_go_to_the_first_vehicle_and_the_first_detection(boxes):
    alike = [boxes.box(x, modal=ELSEWHERE) for x in (10, 20, 30)]
    matches = boxes.add(alike[:2], alike[2:]).add(alike[2:], alike[:2]).agreed(modal=True).matches
    assert (matches.pair_gt.tolist(), matches.pair_pred.tolist()) == ([0, 2], [0, 1])


@pytest.mark.parametrize(("score", "passed"), [(0.68, 35), (0.7, 35), (0.82, 41), (0.94, 47)])
def test_some_scores_fail_their_own_threshold(boxes, score, passed):
    result = boxes.add([boxes.box(20)], [boxes.box(20, score=score)]).agreed()
    assert sum(result.per_class["car"].curve.recall) == passed


def test_one_filled_bin_scores_zero(boxes):
    result = boxes.add([boxes.box(20)], [boxes.box(20)]).agreed()
    assert (result.ap, result.detection_score) == (1, 0)


def test_beyond_the_maximum_depth_counts_in_ap_only(boxes):
    result = boxes.add([*two_cars(boxes), boxes.box(100)], two_cars(boxes)).agreed()
    assert result.ap == pytest.approx(2 / 3)
    assert [each.ap for each in result.per_class["car"].per_depth.values()] == [1, 1]


def test_angles_have_the_references_signs(boxes):
    true, predicted = two_cars(boxes, modal=ELSEWHERE), two_cars(boxes, modal=ELSEWHERE)
    for entry in predicted:
        entry["3d"]["rotation"] = [2, 1, 1, 0]  # the usual signs give a yaw of +atan(1/2)
    for entry in true:
        entry["3d"]["rotation"] = [2, 0, 0, 1]
    assert boxes.add(true, predicted).agreed(modal=True).yaw == pytest.approx(0.5894427191)


def test_turning_round_costs_the_yaw_alone(boxes):
    result = boxes.add(two_cars(boxes), two_cars(boxes, yaw=pi)).agreed()
    assert (result.yaw, result.detection_score) == pytest.approx((0, 0.75))


@pytest.mark.parametrize(
    ("regions", "precision"),
    [([[0, 0, 99, 99]], 1), ([[0, 0, 69, 99]], 0.5), ([[0, 0, 49, 99], [50, 0, 49, 99]], 0.5)],
)
def test_one_ignore_region_must_cover_over_min_iou_of_the_modal_box(boxes, regions, precision):
    predicted = [boxes.box(x, modal=[0, 0, 99, 99]) for x in (20, 60)]
    assert boxes.add([boxes.box(20)], predicted, regions).agreed().ap == precision


@pytest.mark.parametrize(("score", "remark", "ap"), [(-0.1, "never count", 0), (7, "all tie", 1)])
def test_scores_outside_0_to_1(boxes, score, remark, ap):
    with pytest.warns(BoxWarning, match=remark):
        assert boxes.add(two_cars(boxes), two_cars(boxes, score=score)).agreed().ap == ap


@pytest.mark.parametrize(
    ("asked", "used"), [(-1, 0.12), (-0.5, 0), (0.31, 0.32), (0.5, 0.5), (3, 1)]
)
def test_working_confidence(boxes, asked, used):
    boxes.add(two_cars(boxes), [*two_cars(boxes, score=0.4), boxes.box(70, 20, score=0.11)])
    assert boxes.agreed(working_confidence=asked).per_class["car"].working_confidence == used
