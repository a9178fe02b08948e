"""Files as people save them give the right score, and all others a refusal."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from support.datasets import frame_of, save, write_dataset
from support.equality import assert_same
from support.panoptic import convert_dataset, edited, picture, write_pair
from support.reference import TRAIN_ID_OF


def image_of(path, index=0):
    return path.with_suffix("") / json.loads(path.read_text())["annotations"][index]["file_name"]


def to_train_ids(path, frames=slice(None)):
    with edited(path) as data:
        for entry in data["annotations"][frames]:
            for segment in entry["segments_info"]:
                segment["category_id"] = int(TRAIN_ID_OF[segment["category_id"]])


def zipped(folder, *more):
    return shutil.make_archive(str(folder), "zip", *(more or [folder]))


def test_folders_and_archives(dataset, pair):
    expected, run = pair.expected(), pair.pred.parent
    (run / "resultPanopticSemanticLabeling.json").write_text("{}")
    for pred in (run, zipped(run), zipped(run.parent / "wrapped", run.parent, run.name)):
        assert_same(pair.score(gt=zipped(dataset.root), pred=pred).to_dict(), expected)


def test_converted_truth_in_an_archive(pair, tmp_path):
    folder = shutil.copytree(pair.gt.parent, tmp_path / "gt", ignore=shutil.ignore_patterns("run"))
    assert_same(pair.score(gt=zipped(folder)).to_dict(), pair.expected())


def test_images_elsewhere_or_beside_the_json(pair, tmp_path):
    expected = pair.expected()
    moved = pair.pred.with_suffix("").rename(tmp_path / "elsewhere")
    assert "`pred_folder=" in pair.problems()[0].message
    assert_same(pair.score(pred_folder=moved).to_dict(), expected)
    assert_same(pair.score(pred=shutil.copy(pair.pred, moved)).to_dict(), expected)


def test_alpha_is_ignored(pair):
    expected = pair.expected()
    for path in map(image_of, pair):
        image = Image.open(path)
        image.putalpha(Image.linear_gradient("L").resize(image.size))
        image.save(path)
    assert_same(pair.score().to_dict(), expected)


@pytest.mark.parametrize("rename", [lambda name, index: index, lambda name, _: f"{name}_left"])
def test_frames_are_found_under_other_image_ids(pair, rename):
    expected = pair.expected()
    with edited(pair.pred) as data:
        for index, entry in enumerate(data["annotations"]):
            entry["image_id"] = rename(entry["image_id"], index)
        data["annotations"] = [{"image_id": "another frame"}, *data["annotations"][::-1]]
    assert_same(pair.score().to_dict(), expected)


def test_numbers_may_be_text_or_floats(tmp_path):
    pair = write_pair(tmp_path, [(picture([1], {1: 26}),) * 2] * 2)
    with edited(pair.pred) as data:
        data["annotations"][0]["image_id"] = "0"
        data["annotations"][1] |= {
            "image_id": 1.0,
            "segments_info": [{"id": 1.0, "category_id": 26.0}],
        }
    assert pair.score().per_class["car"].tp == 2


@pytest.mark.parametrize("gt_ids", ["label", "train"])
@pytest.mark.parametrize("pred_ids", ["label", "train"])
def test_either_scheme_is_told_on_either_side(dataset, pair, gt_ids, pred_ids):
    expected = pair.score().per_class
    pair = convert_dataset(dataset, gt_ids == "train")
    if pred_ids == "train":
        to_train_ids(pair.pred)
    result = pair.score()
    assert (result.gt_ids, result.pred_ids, result.per_class) == (gt_ids, pred_ids, expected)


@pytest.mark.parametrize("category", [11, 0, 1])
def test_an_undecided_scheme_is_asked_for(tmp_path, category):
    pair = write_pair(
        tmp_path, [(picture([1, 2], {1: 26, 2: 7}), picture([1, 2], {1: 13, 2: category}))]
    )
    assert "`pred_ids=" in pair.problems()[0].message
    assert pair.score(pred_ids="train").per_class["car"].tp == 1


def test_frames_of_both_schemes_are_refused(dataset, pair):
    to_train_ids(pair.pred, slice(1, 2))
    assert [problem.frame for problem in pair.problems()] == [dataset.names[1]]


def first_segment(**changes):
    return lambda entry, _: entry["segments_info"][0].update(changes)


def resaved(change):
    return lambda _, path: change(Image.open(path)).save(path)


FAULTS = {
    "segments that are not listed": lambda entry, _: entry["segments_info"].pop(),
    "no pixel of the listed segments: 99": lambda entry, _: entry["segments_info"].append(
        entry["segments_info"][0] | {"id": 99}
    ),
    "more than once": lambda entry, _: entry["segments_info"].append(entry["segments_info"][0]),
    "categories that are not": first_segment(category_id=34),
    "no whole number": first_segment(id="1"),
    'without "category_id"': lambda entry, _: entry["segments_info"][0].pop("category_id"),
    "no list of segments": lambda entry, _: entry.pop("segments_info"),
    'no "file_name"': lambda entry, _: entry.pop("file_name"),
    "does not exist": lambda _, path: path.unlink(),
    "is cut short": lambda _, path: path.write_bytes(path.read_bytes()[:-30]),
    "is grey": resaved(lambda image: image.convert("L")),
    "has a palette": resaved(lambda image: image.quantize()),
    "is transposed": resaved(lambda image: image.transpose(Image.Transpose.TRANSPOSE)),
}
TRUTH_FAULTS = {
    "other areas": first_segment(area=1),
    "a true segment 0": first_segment(id=0),
    "not 0 or 1": first_segment(iscrowd=2),
    'without "iscrowd"': lambda entry, _: entry["segments_info"][0].pop("iscrowd"),
}


@pytest.mark.parametrize(
    ("side", "message"),
    [*(("pred", each) for each in FAULTS), *(("gt", each) for each in FAULTS | TRUTH_FAULTS)],
)
def test_a_fault_is_refused_by_frame(dataset, pair, side, message):
    path = getattr(pair, side)
    with edited(path) as data:
        (FAULTS | TRUTH_FAULTS)[message](data["annotations"][1], image_of(path, 1))
    (problem,) = pair.problems()
    assert problem.frame == dataset.names[1]
    assert message in problem.message


def test_all_problems_are_listed_at_once(dataset, pair):
    image_of(pair.gt, 0).write_bytes(b"")
    image_of(pair.pred, 0).write_bytes(b"")
    with edited(pair.pred) as data:
        data["annotations"][2] = data["annotations"][1]
    problems = pair.problems()
    assert [problem.frame for problem in problems] == [dataset.names[i] for i in (0, 0, 1, 2)]
    assert "2 annotations" in problems[2].message
    assert "no prediction" in problems[3].message


def test_repeated_true_images_and_categories(pair):
    with edited(pair.gt) as data:
        data["annotations"].append(data["annotations"][0])
    assert "2 annotations" in pair.problems()[0].message
    with edited(pair.gt) as data:
        data["categories"].append(data["categories"][0])
    assert "category ids 7 more than once" in pair.problems()[0].message


@pytest.mark.parametrize("text", ["", "[]", '{"annotations": [3]}', '{"annotations": []}'])
def test_other_json_is_refused(pair, text):
    pair.pred.write_text(text)
    assert [problem.file for problem in pair.problems()] == [str(pair.pred)]


def test_swapped_arguments_are_refused(pair):
    assert "truth comes first" in pair.problems(gt=pair.pred, pred=pair.gt)[0].message


def test_faults_of_the_instance_images(dataset, pair):
    dataset.instance_paths[0].unlink()
    save(dataset.instance_paths[1], dataset.frames[1].labels)
    save(dataset.instance_paths[2], dataset.frames[2].instances | np.uint16(1 << 15))
    assert [problem.frame for problem in pair.problems(gt=dataset.root)] == dataset.names


def test_a_withheld_truth_says_so(tmp_path):
    blank = write_dataset(tmp_path / "blank", [frame_of([0, 1, 3], [26, 26, 26])])
    assert "withheld" in convert_dataset(blank).problems(gt=blank.root)[0].message


def test_resizing_and_subsets_are_opt_in_and_marked(pair):
    expected = pair.score(match="frankfurt", subset=True).per_class
    image = Image.open(image_of(pair.pred))
    image.resize((256, 128), Image.Resampling.NEAREST).save(image_of(pair.pred))
    with edited(pair.pred) as data:
        del data["annotations"][1:]
    assert len(pair.problems()) == 3
    result = pair.score(resize=True, subset=True)
    assert result.per_class == expected
    assert result.to_dict()["deviations"] == {"resizedPredictions": 1, "framesLeftOut": 2}


def test_a_segment_that_resizing_removes_is_no_false_positive(tmp_path):
    frame = picture([1], {1: 26}), picture([2, 1, 1], {1: 26, 2: 26})
    assert write_pair(tmp_path, [frame]).score(resize=True).per_class["car"][3:] == (1, 0, 0)
