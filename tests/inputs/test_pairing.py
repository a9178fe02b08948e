"""Which prediction is taken for which frame, and the options that change it."""

import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from cseval_fast import evaluate_pixel
from support.command import cseval
from support.datasets import problems_of, save
from support.equality import assert_same
from support.reference import reference_pixel


def test_missing_and_doubled_predictions_are_listed_together(dataset):
    dataset.pred_paths[0].unlink()
    copy = save(dataset.pred / "old" / dataset.pred_paths[2].name, dataset.frames[2].pred)
    missing, doubled = dataset.problems()
    assert (missing.frame, doubled.frame) == (dataset.names[0], dataset.names[2])
    assert "`subset=" in missing.message
    assert str(copy) in doubled.message and str(dataset.pred_paths[2]) in doubled.message


def test_each_call_lists_the_folder_afresh(dataset):
    first = dataset.score()
    dataset.pred_paths[0].unlink()
    assert (first.frames, dataset.score(subset=True).frames) == (3, 2)


def test_foggy_cityscapes_needs_a_choice_of_density(dataset, expected):
    for beta, value in (("0.005", 7), ("0.01", None), ("0.02", 23)):
        for path, frame in zip(dataset.pred_paths, dataset.frames, strict=True):
            pred = frame.pred if value is None else np.full_like(frame.pred, value)
            save(path.with_name(f"{path.stem}_foggy_beta_{beta}.png"), pred)
            path.unlink(missing_ok=True)
    assert all("`match=" in problem.message for problem in dataset.problems())
    assert_same(dataset.score(match="beta_0.01").to_dict(), expected)
    assert cseval("pixel", dataset.root, dataset.pred, "--match", "0.02").status == 0
    [problem] = dataset.problems(match="results")
    assert "and 'results' in its path" in problem.message


def test_a_subset_is_scored_as_if_it_were_the_set(dataset):
    dataset.pred_paths[1].unlink()
    result = dataset.score(subset=True).to_dict()
    assert result.pop("deviations") == {"resizedPredictions": 0, "framesLeftOut": 1}
    assert_same(result, reference_pixel(dataset.label_paths[::2], dataset.pred_paths[::2]))


def test_a_subset_does_not_hide_a_damaged_file(dataset):
    dataset.pred_paths[1].write_bytes(b"")
    assert [problem.frame for problem in dataset.problems(subset=True)] == [dataset.names[1]]


@pytest.mark.parametrize("size", [(64, 32), (256, 128), (32, 32), (1, 1), (384, 192)], ids=str)
@pytest.mark.parametrize("mode", ["L", "P", "RGB"])
def test_resizing_takes_the_nearest_neighbour(dataset, size, mode):
    def scaled(ids):
        return Image.fromarray(ids).resize(size, Image.Resampling.NEAREST)

    dataset.resave(
        lambda path, ids: scaled(ids).resize((128, 64), Image.Resampling.NEAREST).save(path)
    )
    expected = reference_pixel(dataset.label_paths, dataset.pred_paths)
    dataset.resave(
        lambda path, ids: scaled(ids).convert(mode, palette=Image.Palette.ADAPTIVE).save(path)
    )
    assert all("`resize=" in problem.message for problem in dataset.problems(pred_ids="label"))
    result = dataset.score(resize=True, pred_ids="label").to_dict()
    assert result.pop("deviations") == {"resizedPredictions": 3, "framesLeftOut": 0}
    assert_same(result, expected)


def test_options_that_changed_nothing_leave_no_mark(dataset, expected):
    assert_same(dataset.score(resize=True, subset=True).to_dict(), expected)


def test_resizing_does_not_stretch_a_transposed_image(dataset):
    save(dataset.pred_paths[0], dataset.frames[0].pred.T)
    [problem] = dataset.problems(resize=True)
    assert "transposed" in problem.message


def test_plain_names_that_start_alike_are_kept_apart(tmp_path):
    for name, label_id in {"1": 23, "10": 24, "1_2": 25, "a": 26}.items():
        for folder in ("truth", "pred"):
            save(tmp_path / folder / f"{name}.png", np.uint8([[label_id]]))
    save(tmp_path / "pred" / "a_overlay.png", np.uint8([[7]]))
    arguments = {"gt": tmp_path / "truth", "pred": tmp_path / "pred"}
    assert evaluate_pixel(**arguments).iou_class == 1
    (tmp_path / "pred" / "1.png").unlink()
    assert [problem.frame for problem in problems_of(evaluate_pixel, **arguments)] == ["1"]


def test_lists_are_paired_in_order_whatever_their_names(dataset, expected, tmp_path):
    copies = [shutil.copy(path, tmp_path / f"{n}.png") for n, path in enumerate(dataset.pred_paths)]
    assert_same(dataset.score(gt=iter(dataset.label_paths), pred=copies).to_dict(), expected)


def test_lists_in_different_orders_or_of_different_lengths_are_refused(dataset):
    problems = dataset.problems(gt=dataset.label_paths, pred=dataset.pred_paths[::-1])
    assert [problem.frame for problem in problems] == dataset.names[::2]
    [problem] = dataset.problems(gt=dataset.label_paths, pred=dataset.pred_paths[:2])
    assert "3 ground-truth files and 2 predictions" in problem.message


def test_listed_truths_of_one_name_cannot_share_a_prediction(tmp_path):
    gt = [save(tmp_path / video / "1.png", np.uint8([[26]])) for video in ("a", "b")]
    save(tmp_path / "pred" / "a" / "1.png", np.uint8([[26]]))
    [problem] = problems_of(evaluate_pixel, gt=gt, pred=tmp_path / "pred")
    assert "2 ground-truth files" in problem.message


@pytest.mark.parametrize("side", ["gt", "pred"])
def test_an_empty_set_is_refused(dataset, tmp_path, side):
    (tmp_path / "empty").mkdir()
    assert "no" in dataset.problems(**{side: tmp_path / "empty"})[0].message.split()
    assert "does not exist" in dataset.problems(**{side: tmp_path / "typo"})[0].message
    assert len(dataset.problems(**{side: []})) == 1


def test_swapped_arguments_are_refused(dataset):
    [problem] = dataset.problems(gt=dataset.pred, pred=dataset.root / "gtFine")
    assert "the arguments look swapped" in problem.message


def test_an_archive_that_was_packed_from_a_neighbouring_folder(dataset, expected, tmp_path):
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        for path in dataset.pred_paths:
            archive.write(path, f"../results/{path.name}")
    assert_same(dataset.score(pred=tmp_path / "packed.zip").to_dict(), expected)
