"""Each dataset is recognised by its layout, and gets its own frames, classes, void and mean."""

import json
from pathlib import Path

import numpy as np
import pytest

from cseval_fast import Label, LabelTable, evaluate_pixel
from support.command import cseval
from support.datasets import problems_of, save
from support.png import RGB, encode_png
from support.stripes import (
    LABEL_IDS,
    SIDEWALK_AS_ROAD,
    SIDEWALK_AS_ROAD_SCORE,
    TRAIN_IDS,
    stripes,
    write_stripes,
)

GOPRO = "GOPR0476_frame_000761"
BDD = "7d06fefd-f7be05a6"
VISTAS = "--BJs76vloEaiH-wppzWNA"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    write_stripes(Path(), files)


def score(**options):
    return evaluate_pixel(**{"gt": "data", "pred": "pred"} | options)


def refusal(**options):
    return " ".join(map(str, problems_of(score, **options)))


def output(*flags):
    outcome = cseval("pixel", "data", "pred", *flags)
    assert outcome.status == 0, outcome.err
    return outcome.out


def table(*names):
    return LabelTable(Label(name, i) for i, name in enumerate(names))


@pytest.mark.parametrize(
    ("truth", "values", "prediction", "described"),
    [
        (
            "gtFine/val/lindau/lindau_000000_000019_gtFine_labelIds",
            LABEL_IDS,
            "lindau_000000_000019_leftImg8bit",
            "Cityscapes: 1 of the 500 validation frames.",
        ),
        (
            f"gt/fog/val/GOPR0476/{GOPRO}_gt_labelIds",
            LABEL_IDS,
            f"{GOPRO}_rgb_anon",
            "ACDC: 1 of the 406 validation frames; it is scored by Cityscapes' rules",
        ),
        (
            f"gt/val/night/GOPR0476/{GOPRO}_gt_labelTrainIds",
            TRAIN_IDS,
            f"{GOPRO}_rgb_anon",
            "Dark Zurich; it is scored by Cityscapes' rules",
        ),
        (
            "gtCoarse_daytime_trainvaltest/test/night/01_frame_0555_gtCoarse_labelTrainIds",
            TRAIN_IDS,
            "01_frame_0555_leftImg8bit",
            "Nighttime Driving: 1 of the 50 test frames",
        ),
        ("training/semantic/000052_10", LABEL_IDS, "000052_10", "KITTI: 1 of the 200 training"),
        (f"labels/sem_seg/masks/val/{BDD}", TRAIN_IDS, BDD, "BDD100K: 1 of the 1,000 validation"),
        (f"seg/labels/val/{BDD}_train_id", TRAIN_IDS, BDD, "BDD100K: 1 of the 1,000 validation"),
        ("labels/00001", LABEL_IDS, "00001", "GTA5"),
    ],
)
def test_a_layout_picks_its_dataset(truth, values, prediction, described):
    write({f"data/{truth}.png": values, f"pred/{prediction}.png": SIDEWALK_AS_ROAD})
    assert score().iou_class == pytest.approx(SIDEWALK_AS_ROAD_SCORE)
    assert f"The dataset is {described}" in output()


def test_rain_cityscapes_covers_only_some_frames_of_the_truth():
    for n in (0, 1):
        write({f"data/gtFine/val/lindau/lindau_00000{n}_000019_gtFine_labelIds.png": LABEL_IDS})
    write({"pred/lindau_000001_000019_leftImg8bit_rain_alpha_0.01_pattern_1.png": LABEL_IDS})
    assert "lindau_000000_000019" in refusal()
    assert score(dataset="rain-cityscapes").frame_names == ["lindau_000001_000019"]


@pytest.mark.parametrize(("split", "own", "other"), [("val", "", "_ref"), ("val_ref", "_ref", "")])
def test_acdcs_reference_frames_are_other_frames(split, own, other):
    scenes = {"": LABEL_IDS, "_ref": LABEL_IDS[::-1]}
    for ref, values in scenes.items():
        write({f"data/gt/fog/val{ref}/GOPR0476/{GOPRO}_gt{ref}_labelIds.png": values})
    write({f"pred/{GOPRO}_rgb{other}_anon.png": scenes[other]})
    assert "has no prediction" in refusal(split=split)
    write({f"pred/{GOPRO}_rgb{own}_anon.png": scenes[own]})
    assert score(split=split).iou_class == 1


def test_foggy_driving_is_one_benchmark_in_two_folders():
    write(
        {
            "data/gtFine/test/public/public_1_gtFine_labelIds.png": LABEL_IDS,
            "data/gtCoarse/test_extra/web/web_2_gtCoarse_labelIds.png": LABEL_IDS,
            "pred/public_1_leftImg8bit.png": TRAIN_IDS,
            "pred/web_2_leftImg8bit.png": SIDEWALK_AS_ROAD,
        }
    )
    assert score().iou_class == pytest.approx((17 + 2 / 3 + 1 / 2) / 19)
    assert "2 of the 101 test frames" in output()
    assert score(split="test").frame_names == ["public_1"]


def test_kitti_weights_instances_by_its_own_sizes():
    write({"data/training/semantic/000000_10.png": [7, 7, 26], "pred/000000_10.png": [7, 26, 26]})
    instances = stripes([7 * 256, 7 * 256, 26 * 256 + 1], np.uint16)
    save(Path("data/training/instance/000000_10.png"), instances)
    assert score().per_class["car"].iiou == pytest.approx(3669.255859 / (3669.255859 + 64))


@pytest.mark.parametrize(
    ("truth", "options", "mean"),
    [
        ("labels/sem_seg/masks/val/a", {}, (1 + 1 / 2) / 2),
        ("a_train_id", {"dataset": "bdd100k"}, (1 + 1 / 2) / 2),
        ("a_train_id", {}, (1 + 1 / 2 + 0) / 3),
        ("labels/sem_seg/masks/val/a", {"dataset": "other", "gt_ids": "train"}, 1 / 2),
    ],
)
def test_only_bdd100k_leaves_out_a_class_that_is_merely_predicted(truth, options, mean):
    write({f"data/{truth}.png": [2, 8, 8, 255], "pred/a.png": [2, 8, 16, 0]})
    assert score(pred_ids="train", **options).iou_class == pytest.approx(mean)


def test_the_output_names_the_classes_that_a_datasets_rules_leave_out():
    write({"data/labels/sem_seg/masks/val/a.png": [2, 8, 8], "pred/a.png": [2, 8, 16]})
    assert "Left out of the means because they are not in the truth: train." in output(
        "--pred-ids=train"
    )


def test_synthia_has_its_own_ids_in_the_first_channel_and_16_classes():
    ids = stripes([3, 4, 2, 21, 5, 7, 15, 9, 6, 16, 1, 10, 17, 8, 18, 19, 20, 12, 11, 22], int)
    Path("data/GT/LABELS").mkdir(parents=True)
    channels = np.dstack([ids, ids * 300, ids * 0])
    Path("data/GT/LABELS/0000000.png").write_bytes(encode_png(channels, RGB, 16))
    write({"pred/0000000.png": [*SIDEWALK_AS_ROAD, 0]})
    assert score().iou_class == pytest.approx(14.5 / 16)
    assert "by the dataset's rules: terrain, truck, train." in output()


def write_vistas(version, count):
    labels = [{"name": f"c{i}", "evaluate": i < count - 1} for i in range(count)]
    write({f"data/validation/{version}/labels/{VISTAS}.png": [13, 13, 27, count - 1]})
    Path(f"data/config_{version}.json").write_text(json.dumps({"labels": labels}))


def test_vistas_reads_its_table_and_drops_predicted_void():
    write_vistas("v1.2", 66)
    write({f"pred/{VISTAS}.png": [13, 65, 27, 27]})
    assert score().iou_class == 1
    assert score(dataset="other", labels="data/config_v1.2.json").iou_class == (1 / 2 + 1) / 2


def test_converted_copies_in_vistas_are_pointed_out():
    write_vistas("v1.2", 66)
    copy = f"data/validation/v1.2/labels/{VISTAS}_labelTrainIds.png"
    write({copy: [0, 0, 10, 255], f"pred/{VISTAS}.png": [0, 0, 10, 10]})
    assert 'pass `dataset="cityscapes"`' in refusal()
    assert score(dataset="cityscapes", pred_ids="train").iou_class == 1
    write({f"pred/{VISTAS}.png": [13, 13, 27, 27]})
    assert "pass --dataset cityscapes" in output()
    # Stating a numbering must not make the copies stand for the classes of Vistas.
    assert f"{VISTAS}.png holds values that are not train ids: 65" in refusal(gt_ids="train")


@pytest.mark.parametrize(
    "choice", [{"gt": "data/validation/v2.0"}, {"labels": "data/config_v2.0.json"}]
)
def test_one_of_two_editions_of_vistas_must_be_chosen(choice):
    write_vistas("v1.2", 66)
    write_vistas("v2.0", 124)
    write({f"pred/{VISTAS}.png": [13, 13, 27, 27]})
    assert "holds the editions v1.2, v2.0" in refusal()
    result = score(**choice)
    assert (len(result.per_class), result.iou_class) == (123, 1)


def test_ade20k_reads_its_table_and_names_every_absent_class():
    write({"data/annotations/validation/ADE_val_00000001.png": [0, 1, 1, 2, 3, 150]})
    write({"pred/ADE_val_00000001.png": [2, 1, 0, 2, 3, 150]})
    assert "objectInfo150.txt" in refusal()
    rows = "".join(f"{i}\t0.1\tc{i}\n" for i in range(1, 151))
    Path("data/objectInfo150.txt").write_text(f"Idx\tRatio\tName\n{rows}")
    assert score().iou_class == 3.5 / 4
    assert ", ".join(f"c{i}" for i in range(4, 150)) in output()


def test_a_list_of_ade20ks_classes_does_not_make_a_class_of_its_void():
    write({"data/validation/ADE_val_00000001.png": [0, 1, 2, 3]})
    write({"pred/ADE_val_00000001.png": [2, 0, 1, 2]})
    labels = table("wall", "building", "sky", "floor")
    assert 'gt_ids="train+1"' in refusal(labels=labels)
    assert score(labels=labels, gt_ids="train+1").iou_class == 1


def test_pascal_voc_takes_the_frames_on_its_list():
    for frame in "abc":
        write(
            {f"data/Segmentation{kind}/{frame}.png": [0, 15, 255] for kind in ("Class", "Object")}
        )
        write({f"pred/{frame}.png": [0, 15 if frame == "a" else 0, 15]})
    listed = Path("data/ImageSets/Segmentation/val.txt")
    listed.parent.mkdir(parents=True)
    listed.write_text("a\nb\n")
    result = score()
    assert (result.frame_names, result.per_class["person"].iou) == (["a", "b"], 1 / 2)
    assert result.labels.by_id[15].color == (192, 128, 128)
    assert "has no prediction" in refusal(pred="data")
    Path("data/SegmentationClass/b.png").unlink()
    assert "subset=True" in refusal()
    assert (score(subset=True).iou_class, score(subset=True).reading.left_out) == (1, 1)


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("a_gtFine_labelTrainIds", [0, 1, 2], {}),
        ("a", [0, 1, 2], {"gt_ids": "train"}),
        ("a", [7, 8, 11, 23, 26], {}),
        ("a", [0, 1, 2, 10, 13, 8, 255], {}),
    ],
    ids=["file name", "stated", "label ids", "train ids with void"],
)
def test_evidence_for_the_classes_of_cityscapes(name, values, options):
    write({f"data/{name}.png": values, "pred/a.png": [0, 1, 2, 10, 13, 8, 0][: len(values)]})
    assert score(pred_ids="train", **options).per_class["sidewalk"].iou == 1


@pytest.mark.parametrize(
    ("name", "count"),
    [("valannot/0016E5_07959", 12), ("gtFine/val/119/903127_gtFine_labellevel3Ids", 26)],
    ids=["CamVid", "IDD"],
)
def test_other_classes_need_a_table(name, count):
    frame = Path(name).name.partition("_gt")[0]
    write({f"data/{name}.png": range(count), f"pred/{frame}.png": [0, 0, *range(2, count)]})
    assert "labels=" in refusal()
    labels = table(*map(str, range(count)))
    assert score(labels=labels).iou_class == pytest.approx((count - 1.5) / count)


def test_white_in_a_mask_is_not_void_unless_the_user_says_so():
    write({"data/a.png": [0, 255], "pred/a.png": [0, 0]})
    labels = table("ground", "object")
    assert "does not list 255" in refusal(labels=labels)
    assert score(labels=labels, ignore_value=255).iou_class == 1
    listed = LabelTable([Label("ground", 0), Label("object", 255)])
    assert score(labels=listed).iou_class == (1 / 2 + 0) / 2


def test_an_unlisted_void_is_announced_and_is_a_miss_when_predicted():
    write({"data/a.png": [0, 1, 1, 255], "pred/a.png": [0, 1, 255, 1]})
    Path("names.txt").write_text("ground\nobject\n")
    assert score(labels="names.txt").iou_class == (1 + 1 / 2) / 2
    assert "does not list 255, so it was void in the truth (25% of" in output("--labels=names.txt")


def test_a_truth_that_counts_from_one_gets_advice_that_works():
    write({"data/a.png": [0, 1, 2, 3], "pred/a.png": [2, 0, 1, 2]})
    labels = table("a", "b", "c")
    assert 'gt_ids="train+1"' in refusal(labels=labels)
    assert score(labels=labels, gt_ids="train+1").iou_class == 1


@pytest.mark.parametrize("options", [{}, {"gt_ids": "label"}])
def test_a_converted_copy_does_not_replace_the_truth(options):
    write({"data/a.png": [1, 2, 3], "data/a_labelTrainIds.png": [0, 1, 2], "pred/a.png": [1, 2, 3]})
    assert score(labels=table(*"abcd"), **options).iou_class == 1
