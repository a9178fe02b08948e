"""Layouts and forms that are read, and faults that are refused."""

import json
import pickle
import shutil
import warnings
from math import inf, isfinite, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cseval_fast import InputError
from cseval_fast.tasks.box3d.reading import BoxWarning
from support.equality import assert_same

ABSENT = object()


def change(content, path, value):
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        content = content[key]
    if value is ABSENT:
        del content[last]
    else:
        content[last] = value


def test_every_way_to_name_the_files(boxes, tmp_path):
    expected = boxes.streets().write().score().to_dict()
    shutil.copytree(boxes.gt, boxes.gt.with_name("train"))
    for folder in (boxes.gt, boxes.pred):
        (folder / "results.json").write_text("{}")
    archive = shutil.make_archive(tmp_path / "all", "zip", boxes.root)
    gt, pred = zip(*map(boxes.paths, range(3)), strict=True)
    for options in (
        {"gt": boxes.gt.parent},
        {"gt": boxes.gt, "split": "val"},
        {"split": "train"},
        {"gt": archive, "pred": archive, "match": "_pred"},
        {"gt": gt, "pred": pred},
        {"pred": pred[::-1]},
    ):
        assert_same(boxes.score(**options).to_dict(), expected)
    assert boxes.score(gt=gt[0], pred=pred[0]).frames == 1
    assert "pass `split=` with train, val" in boxes.refusal(split="test")[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(boxes, encoding):
    expected = boxes.streets(1).write().score().to_dict()
    for path in boxes.paths(0):
        path.write_text(path.read_text(), encoding)
    assert_same(boxes.score().to_dict(), expected)


def test_a_result_pickles(boxes):
    result = boxes.streets(1).write().score(modal=True)
    assert_same(pickle.loads(pickle.dumps(result)).to_dict(), result.to_dict())
    assert "modal=True" in repr(result)


def test_missing_misnamed_repeated_and_broken_files_are_listed_together(boxes):
    boxes.streets(6).predictions[4]["objects"][3]["score"] = nan
    missing, misnamed, repeated, broken = (boxes.write().paths(i)[1] for i in range(4))
    missing.unlink()
    misnamed.rename(boxes.pred / "frame_1.json")
    shutil.copy(repeated, repeated.with_name(repeated.name.replace("pred", "old")))
    broken.write_text('{"objects": [')
    problems = "\n".join(boxes.refusal())
    assert problems.count("\n") == 4
    assert problems.count("has no prediction") == 2
    assert all(text in problems for text in ("2 predictions", "not valid JSON", "objects[3]"))


def test_a_subset_says_so(boxes):
    boxes.streets().write().paths(1)[1].unlink()
    result = boxes.score(subset=True)
    assert (result.frames, result.to_dict()["deviations"]) == (2, {"framesLeftOut": 1})


def test_repeated_swapped_and_absent_truth(boxes, tmp_path):
    boxes.streets(1).write()
    assert "ground truth comes first" in boxes.refusal(gt=boxes.pred, pred=boxes.gt)[-1]
    shutil.copy(boxes.paths(0)[0], boxes.gt)
    assert "both its ground truth" in boxes.refusal()[0]
    (tmp_path / "empty").mkdir()
    assert "holds no 3D ground truth" in boxes.refusal(gt=tmp_path / "empty")[0]


@pytest.mark.parametrize("side", [0, 1], ids=["truth", "prediction"])
@pytest.mark.parametrize(
    ("path", "value", "text"),
    [
        ("label", ABSENT, "no 'label'"),
        ("label", 26, "'label' 26"),
        ("score", ABSENT, "no 'score'"),
        ("score", "0.5", "must be a number"),
        ("score", nan, "finite"),
        ("2d.amodal", ABSENT, "no '2d.amodal'"),
        ("2d.amodal", [0, 0, -3, 4], "no negative size"),
        ("2d.modal", [0, 0, 3], "list of 4 numbers"),
        ("3d.center", [1, 2, 3, 4], "list of 3 numbers"),
        ("3d.center.0", inf, "finite"),
        ("3d.center.0", 1e200, "within"),
        ("3d.center.0", 10**400, "list of 3 numbers"),
        ("3d.dimensions.1", 0, "above 0"),
        ("3d.dimensions.2", -1, "above 0"),
        ("3d.rotation", [0, 0, 0, 0], "other than 0"),
        ("3d.rotation.3", None, "list of 4 numbers"),
    ],
    ids=lambda each: "absent" if each is ABSENT else str(each)[:20],
)
def test_a_faulty_object_is_named(boxes, side, path, value, text):
    boxes.add([], []).add(*([boxes.box(9, label="dog"), boxes.box(9)] for _ in range(2)))
    change((boxes.truths, boxes.predictions)[side][1], f"objects.1.{path}", value)
    (problem,) = boxes.write().refusal()
    assert f"{boxes.paths(1)[side]} objects[1] has " in problem
    assert text in problem


@pytest.mark.parametrize(
    ("path", "value", "text"),
    [
        ("objects", ABSENT, "no list 'objects'"),
        ("objects", [3], "objects[0] is 3"),
        ("ignore", ABSENT, "no list 'ignore'"),
        ("ignore.0.2d", [1, 2], "ignore[0] has '2d' [1, 2]"),
        ("ignore.0.2d.0", nan, "finite"),
        ("sensor", None, "no object 'sensor'"),
        ("sensor.fx", 0, "above 0"),
        ("sensor.u0", ABSENT, "sensor has no 'u0'"),
        ("sensor.sensor_T_ISO_8855.2", ABSENT, "3 x 4 numbers"),
    ],
)
def test_faulty_truth(boxes, path, value, text):
    change(boxes.add([], [boxes.box(9)], [[0, 0, 9, 9]]).truths[0], path, value)
    (problem,) = boxes.write().refusal()
    assert text in problem


_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@pytest.mark.parametrize("path", ["", ".label", ".2d", ".2d.modal", ".3d", ".3d.rotation"])
@given(value=_JSON)
def test_no_object_is_lost_without_a_word(boxes, path, value):
    if not boxes.truths:
        boxes.add([boxes.box(9)], []).write()
    prediction = json.loads(boxes.paths(0)[0].read_text())
    change(prediction, f"objects.0{path}", value)
    boxes.paths(0)[1].write_text(json.dumps(prediction))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BoxWarning)
            result = boxes.score()
    except InputError as error:
        assert "objects[0]" in str(error)
    else:
        assert len(result.matches.pred_score) + sum(result.reading.skipped_pred.values()) == 1
        assert isfinite(result.detection_score)


def test_other_labels_are_skipped_and_counted(boxes):
    true = [boxes.box(9), boxes.box(20, label="trailer")]
    boxes.add(true, [boxes.box(9), boxes.box(9, label="van"), {"label": "van"}])
    with pytest.warns(BoxWarning) as caught:
        result = boxes.agreed()
    assert [str(w.message) for w in caught] == ["skipped detections of other labels: 'van' (2)"]
    assert result.reading[:2] == ({"trailer": 1}, {"van": 2})


@pytest.mark.parametrize("label", ["Car", " car", "CAR\n"])
def test_another_spelling_of_a_scored_label_is_refused(boxes, label):
    boxes.add([boxes.box(9)], [boxes.box(x, label=label) for x in (9, 20)]).write()
    (problem,) = boxes.refusal()
    assert f"has the label {label!r}, not 'car'" in problem


def test_another_spelling_in_the_options_is_refused(boxes):
    boxes.add([boxes.box(9)], []).write()
    assert "has the label 'car', not 'Car'" in boxes.refusal(labels=["Car", "bus"])[0]


def test_a_pitch_that_rounds_past_a_right_angle_is_scored(boxes):
    upright = [boxes.box(x) for x in (10, 30)]
    for entry in upright:
        entry["3d"]["rotation"] = [0.5**0.5, 0, 0.5**0.5, 0]
    assert boxes.add(upright, upright).write().score(modal=True).pitch_roll == 1


@pytest.mark.parametrize(
    "option",
    [
        {"min_iou": -0.1},
        {"min_iou": 70},
        {"min_iou": nan},
        {"max_depth": 0},
        {"step_size": 2.5},
        {"working_confidence": nan},
        {"labels": []},
        {"labels": [26]},
    ],
    ids=str,
)
def test_senseless_settings(boxes, option):
    (problem,) = boxes.refusal(**option)
    assert problem.endswith(f"not {next(iter(option.values()))}")
