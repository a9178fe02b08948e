"""Every frame of a split is scored, refused or counted, and no truth is taken for a prediction."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from cseval_fast import CITYSCAPES, evaluate_pixel
from support.command import cseval
from support.datasets import problems_of, save
from support.projects import TASKS, Project
from support.stripes import (
    LABEL_IDS,
    SIDEWALK_AS_ROAD,
    SIDEWALK_AS_ROAD_SCORE,
    TRAIN_IDS,
    stripes,
    write_stripes,
)

FRAMES = [f"{city}_000000_000019" for city in ("frankfurt", "lindau", "munster")]
RIGHT = pytest.approx(SIDEWALK_AS_ROAD_SCORE)
COLORS = [label.color for label in CITYSCAPES.evaluated]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    write_stripes(Path(), files)


def write_cities(folder="data/gtFine/val/{city}", frames=FRAMES):
    for frame in frames:
        place = folder.format(city=frame.partition("_")[0])
        write({f"{place}/{frame}_gtFine_labelIds.png": LABEL_IDS})
        write({f"pred/{frame}_leftImg8bit.png": SIDEWALK_AS_ROAD})


def score(gt="data", pred="pred", **options):
    return evaluate_pixel(gt=gt, pred=pred, **options)


def refusal(*paths, **options):
    return " ".join(map(str, problems_of(score, *paths, **options)))


@pytest.mark.parametrize("task", TASKS)
def test_a_city_that_was_not_unpacked_needs_the_subset_flag(task):
    project = Project(".", task).write_truth()
    run = project.write_run("a", 0)
    shutil.rmtree(next(project.gt.glob("*/val/lindau")))
    refused = cseval(task, project.gt, run)
    assert refused.status == 1 and "has a prediction, but no ground truth" in refused.err
    out = cseval(task, project.gt, run, "--subset").out
    assert "1 of the 500 validation frames" in out and "1 of the frames left out" in out


@pytest.mark.parametrize(
    ("gt", "folder", "frames"),
    [
        ("data/gtFine/val", "data/gtFine/val/{city}", FRAMES),
        ("flat", "flat", FRAMES),
        ("train/gt", "train/gt/{city}", FRAMES),
        ("gtFine/train", "gtFine/train/{city}", ["aachen_000000_000019", "ulm_000000_000019"]),
    ],
)
def test_missing_truth_is_seen_in_any_layout(gt, folder, frames):
    write_cities(folder, frames)
    next(Path(gt).rglob(f"{frames[-1]}*")).unlink()
    assert [problem.frame for problem in problems_of(score, gt)] == frames[-1:]


def test_a_dead_link_is_refused_even_without_its_predictions():
    write_cities(frames=FRAMES[:2])
    os.symlink("not-mounted", "data/gtFine/val/munster")
    assert "is a link to nothing" in refusal()
    assert score(subset=True).to_dict()["deviations"]["deadLinks"] == 1


def test_one_city_or_a_list_is_scored_and_the_other_predictions_are_counted():
    write_cities()
    city = Path("data/gtFine/val/lindau")
    assert score(city).frame_names == score(list(city.iterdir())).frame_names == FRAMES[1:2]
    out = cseval("pixel", city, "pred").out
    assert "1 of the 500 validation frames" in out and "2 predictions named for no frame" in out


def test_predictions_for_another_split_are_only_counted():
    write_cities()
    write({"pred/aachen_000000_000019.png": TRAIN_IDS})
    assert "1 prediction named for no frame" in cseval("pixel", "data", "pred").out


@pytest.mark.parametrize("gt", ["data", "data/gtFine/val"])
@pytest.mark.parametrize("stray", ["labels", "test", ".", "lindau/masks", "lindau/train"])
def test_stray_pictures_hide_neither_the_truth_nor_a_gap_in_it(gt, stray):
    write_cities()
    write({f"data/gtFine/val/{stray}/overview.png": [0, 1]})
    assert score(gt).frame_names == FRAMES
    shutil.rmtree("data/gtFine/val/munster")
    assert FRAMES[2] in refusal(gt)


def test_a_parent_folder_does_not_decide_the_split():
    write_cities("train/data/gtFine/val/{city}")
    write_cities("train/data/gtFine/train/{city}", ["aachen_000000_000019"])
    assert score("train/data").frame_names == FRAMES


@pytest.mark.parametrize("as_list", [False, True])
def test_a_search_of_the_predictions_passes_over_the_truth(as_list):
    write_cities()
    gt = sorted(Path("data").rglob("*.png")) if as_list else "data"
    assert "besides the truth's own" in refusal(gt, "data")
    assert score(gt, ".").iou_class == RIGHT


def test_predictions_may_be_named_and_laid_out_like_the_truth():
    write_cities()
    shutil.copytree("data", "copy")
    assert score("data", "copy").iou_class == 1


def test_a_label_folder_that_is_given_twice_is_scored_with_a_note():
    write_cities()
    folder = "data/gtFine/val"
    write({f"{folder}/lindau/{FRAMES[1]}_color.png": COLORS})
    assert score(folder, folder).iou_class == 1
    assert "The truth was scored against itself" in cseval("pixel", folder, folder).out
    assert "has no prediction" in refusal(folder, folder, match="epoch_5")


@pytest.mark.parametrize(
    ("truth", "prediction"),
    [
        (f"gtFine/val/lindau/{FRAMES[1]}_gtFine_labelIds", FRAMES[1]),
        (f"gtFine/val/lindau/{FRAMES[1]}_gtFine_labelIds", f"{FRAMES[1]}_leftImg8bit"),
        ("training/semantic/000052_10", "000052_10"),
        ("labels/sem_seg/masks/val/a", "a"),
    ],
)
def test_swapped_arguments(truth, prediction):
    write({f"data/{truth}.png": LABEL_IDS, f"pred/{prediction}.png": LABEL_IDS})
    assert "look swapped" in refusal("pred", "data")


def test_a_longer_number_does_not_stand_in_for_a_frame():
    write({"data/img_2.png": LABEL_IDS, "pred/img_2_7.png": TRAIN_IDS})
    assert "has no prediction" in refusal()
    write({"pred/img_2_pred.png": SIDEWALK_AS_ROAD})
    assert score().iou_class == RIGHT


def test_colour_pictures_give_way_to_the_ids_beside_them():
    write_cities()
    write({f"pred/{frame}_color.png": COLORS for frame in FRAMES})
    assert score().iou_class == RIGHT
    assert "Passed over 3 colour pictures" in cseval("pixel", "data", "pred").out


def test_a_folder_of_colour_pictures_is_a_truth():
    write({f"data/{FRAMES[0]}_gtFine_color.png": COLORS, f"pred/{FRAMES[0]}.png": SIDEWALK_AS_ROAD})
    assert score().iou_class == RIGHT


def test_slightly_wrong_colours_are_read_only_on_request():
    write({"data/a_gtFine_labelIds.png": LABEL_IDS})
    save(Path("pred/a.png"), stripes(COLORS) ^ np.uint8(1))
    assert "nearest_color=True" in refusal()
    result = score(nearest_color=True)
    assert result.iou_class == 1 and "nearest" in result.deviations[0]


def test_an_unreadable_folder_matters_only_if_predictions_are_missing(monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    write_cities()
    os.mkdir("pred/private")
    monkeypatch.setattr(os, "scandir", scandir)  # Permissions would not stop root.
    assert score().iou_class == RIGHT
    next(Path("pred").glob("lindau*")).unlink()
    assert "Permission denied" in refusal()
