"""Finding the ground truth of Cityscapes and of the datasets that follow its format."""

import shutil
from math import isnan

import numpy as np
import pytest

from cseval_fast import evaluate_pixel
from support.command import cseval
from support.datasets import frame_of, problems_of, save, street_frames, write_dataset
from support.equality import assert_same, assert_same_iou
from support.reference import COLOR_OF, TRAIN_ID_OF

CONTENTS = {
    "label ids": lambda frame: frame.labels,
    "train ids": lambda frame: TRAIN_ID_OF[frame.labels],
    "colours": lambda frame: COLOR_OF[frame.labels],
    "prediction": lambda frame: TRAIN_ID_OF[frame.pred],
    "other": lambda frame: np.zeros((2, 2), np.uint8),
    # Label id × 256 + n, from 1.
    "KITTI instances": lambda frame: (
        np.where(frame.instances >= 1000, frame.instances % 1000 + 1, 0).astype(np.uint16)
        + frame.labels * np.uint16(256)
    ),
    "instances": lambda frame: frame.instances,
}
LAYOUTS = {
    "gtCoarse": {
        "gtCoarse/val/ulm/ulm_000000_00000{}_gtCoarse_labelIds.png": "label ids",
        "gtCoarse/train_extra/ulm/ulm_000001_00000{}_gtCoarse_labelIds.png": "other",
        "../pred/ulm_000000_00000{}_leftImg8bit.png": "prediction",
    },
    "labelTrainIds": {
        "gtFine/val/ulm/ulm_000000_00000{}_gtFine_labelTrainIds.png": "train ids",
        "../pred/ulm_000000_00000{}_leftImg8bit.png": "prediction",
    },
    "ACDC": {
        "gt/fog/val/GOPR047{0}/GOPR047{0}_frame_000761_gt_labelIds.png": "label ids",
        "gt/fog/val/GOPR047{0}/GOPR047{0}_frame_000761_gt_labelTrainIds.png": "train ids",
        "gt/fog/val/GOPR047{0}/GOPR047{0}_frame_000761_gt_labelColor.png": "colours",
        "gt/fog/val/GOPR047{0}/GOPR047{0}_frame_000761_gt_invIds.png": "other",
        "gt/fog/val_ref/GOPR047{0}/GOPR047{0}_frame_000761_gt_ref_labelIds.png": "other",
        "gt/night/train/GP0103{0}/GP0103{0}_frame_000001_gt_labelIds.png": "other",
        "rgb_anon/fog/val/GOPR047{0}/GOPR047{0}_frame_000761_rgb_anon.png": "other",
        "../pred/GOPR047{}_frame_000761_rgb_anon.png": "prediction",
    },
    "KITTI": {
        "training/semantic/00000{}_10.png": "label ids",
        "training/instance/00000{}_10.png": "KITTI instances",
        "training/semantic_rgb/00000{}_10.png": "colours",
        "training/image_2/00000{}_10.png": "other",
        "testing/image_2/00000{}_10.png": "other",
        "../pred/00000{}_10.png": "prediction",
    },
    "BDD100K": {
        "labels/sem_seg/masks/val/7d06fefd-f7be05a{}.png": "train ids",
        "labels/sem_seg/masks/train/0004a4c0-d4dff0a{}.png": "other",
        "labels/sem_seg/colormaps/val/7d06fefd-f7be05a{}.png": "colours",
        "labels/drivable/masks/val/7d06fefd-f7be05a{}.png": "other",
        "../pred/7d06fefd-f7be05a{}.png": "prediction",
    },
    "BDD100K, first release": {
        "seg/labels/val/7d06fefd-f7be05a{}_train_id.png": "train ids",
        "seg/color_labels/val/7d06fefd-f7be05a{}_train_color.png": "colours",
        "../pred/7d06fefd-f7be05a{}.png": "prediction",
    },
    "GTA5 with converted copies": {
        "images/0000{}.png": "other",
        "labels/0000{}.png": "label ids",
        "labels/0000{}_labelTrainIds.png": "train ids",
        "../pred/0000{}.png": "prediction",
    },
    **{
        f"a plain folder of {content}": {"{}.png": content, "../pred/{}.png": "prediction"}
        for content in ("label ids", "train ids")
    },
}


def write_layout(tmp_path, layout):
    """The arguments that score it."""
    (tmp_path / "data").mkdir()
    for pattern, content in layout.items():
        for index, frame in enumerate(street_frames()):
            save(tmp_path / "data" / pattern.format(index), CONTENTS[content](frame))
    return {"gt": tmp_path / "data", "pred": tmp_path / "pred"}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_from_its_root(tmp_path, expected, name):
    result = evaluate_pixel(**write_layout(tmp_path, LAYOUTS[name]))
    assert_same_iou(result, expected)
    assert isnan(result.iiou_class) == (name != "KITTI")
    assert name == "KITTI" or "no instance images" in result.reading.no_instances


def test_instances_in_kittis_folders_need_kittis_numbering(tmp_path):
    layout = LAYOUTS["KITTI"] | {"training/instance/00000{}_10.png": "instances"}
    problems = problems_of(evaluate_pixel, **write_layout(tmp_path, layout))
    assert all("no label or instance" in problem.message for problem in problems)


@pytest.mark.parametrize("palette", [np.vstack([COLOR_OF, COLOR_OF[26]]), None], ids=["P", "L"])
def test_the_license_plates_of_gta5_are_void(tmp_path, palette):
    save(tmp_path / "labels" / "00001.png", np.uint8([[7, 26, 34, 4]]), palette)
    save(tmp_path / "pred" / "00001.png", np.uint8([[7, 26, 7, 7]]))
    assert evaluate_pixel(gt=tmp_path, pred=tmp_path / "pred").iou_class == 1


def test_a_conversion_that_stopped_half_way_loses_no_frame(tmp_path, expected):
    arguments = write_layout(tmp_path, LAYOUTS["GTA5 with converted copies"])
    (tmp_path / "data" / "labels" / "00002_labelTrainIds.png").unlink()
    assert_same_iou(evaluate_pixel(**arguments), expected)


@pytest.mark.parametrize("gt", [".", "gtFine", "gtFine/val", "gtFine/val/", ".."])
def test_a_full_download_from_any_level(dataset, expected, gt):
    write_dataset(dataset.root, [frame_of([7], [7])], "train").pred_paths[0].unlink()
    save(dataset.pred_paths[0], dataset.frames[0].pred)
    for path, frame in zip(dataset.label_paths, dataset.frames, strict=True):
        for ending, content in {"color": "colours", "labelTrainIds": "train ids"}.items():
            save(path.with_name(path.name.replace("labelIds", ending)), CONTENTS[content](frame))
        for folder in ("gtCoarse/val", "leftImg8bit/val", "semantic"):
            save(dataset.root / folder / path.name, CONTENTS["other"](frame))
    assert_same(dataset.score(gt=f"{dataset.root}/{gt}").to_dict(), expected)


def test_splits(tmp_path, expected):
    dataset = write_dataset(tmp_path, street_frames(), "train")
    [problem] = dataset.problems()
    assert "no ground truth for the split 'val'; pass `split=` with train" in problem.message
    assert_same(dataset.score(split="train").to_dict(), expected)
    assert_same(dataset.score(gt=tmp_path / "gtFine" / "train").to_dict(), expected)
    [problem] = dataset.problems(gt=tmp_path / "gtFine" / "train", split="val")
    assert "has no split 'val'" in problem.message


def test_train_id_truth_keeps_its_iiou(dataset, expected):
    for path, frame in zip(dataset.label_paths, dataset.frames, strict=True):
        name = path.name.replace("labelIds", "labelTrainIds")
        save(path.with_name(name), TRAIN_ID_OF[frame.labels])
        path.unlink()
    result = dataset.score()
    assert (result.gt_ids, result.iiou_class) == ("train", expected["averageScoreInstClasses"])


def test_truth_in_colours(tmp_path):
    gt = save(tmp_path / "gt.png", COLOR_OF[np.array([[7, 7, 26, 4, 9]])])
    result = evaluate_pixel(gt=gt, pred=save(tmp_path / "pred.png", np.uint8([[7, 26, 26, 7, 7]])))
    assert (result.gt_ids, result.iou_class) == ("color", 0.5)


def test_truth_that_suits_both_schemes_needs_a_flag(tmp_path):
    gt = save(tmp_path / "gt.png", np.uint8([[7, 8, 11]]))
    pred = save(tmp_path / "pred.png", np.uint8([[20, 21, 24]]))
    [problem] = problems_of(evaluate_pixel, gt=gt, pred=pred)
    assert '`gt_ids="label"` or `gt_ids="train"`' in problem.message
    assert evaluate_pixel(gt=gt, pred=pred, gt_ids="train").iou_class == 1


def test_with_no_instance_files_the_output_says_why_there_is_no_iiou(dataset):
    for path in dataset.instance_paths:
        path.unlink()
    status, out, _ = cseval("pixel", dataset.root, dataset.pred)
    assert status == 0
    assert "No iIoU: the ground truth has no instance images" in out


@pytest.mark.parametrize("as_list", [False, True])
def test_some_missing_instance_files_are_refused(dataset, as_list):
    dataset.instance_paths[1].unlink()
    [problem] = dataset.problems(gt=dataset.label_paths if as_list else dataset.root)
    assert problem.frame == dataset.names[1]
    assert "no instanceIds image" in problem.message


def test_a_missing_label_file_is_refused(dataset):
    dataset.label_paths[1].unlink()
    [problem] = dataset.problems()
    assert (problem.frame, "no label image" in problem.message) == (dataset.names[1], True)


def test_doubled_truth_is_refused(dataset):
    shutil.copy(dataset.label_paths[0], dataset.root / "gtFine" / "val")
    [problem] = dataset.problems()
    assert "both its ground truth" in problem.message


def test_the_blank_test_split_says_that_the_truth_is_withheld(tmp_path):
    dataset = write_dataset(tmp_path, [frame_of([0, 1, 2, 3], [7, 7, 26, 26])] * 2, "test")
    [problem] = dataset.problems(split="test")
    assert "withheld" in problem.message
