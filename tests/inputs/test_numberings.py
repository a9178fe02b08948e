"""Telling label ids from train ids, and asking where that cannot be done."""

import numpy as np
import pytest

from support.datasets import frame_of, save, street_frames, write_dataset
from support.equality import assert_same
from support.reference import COLOR_OF, TRAIN_ID_OF, reference_pixel


def test_a_perfect_result_in_train_ids_scores_one(dataset):
    for path, frame in zip(dataset.pred_paths, dataset.frames, strict=True):
        save(path, TRAIN_ID_OF[frame.labels])
    result = dataset.score()
    assert (result.pred_ids, result.iou_class, result.iiou_class) == ("train", 1, 1)


@pytest.mark.parametrize(("classes", "numbering"), [(19, "train"), (34, "label")])
def test_an_untrained_model(dataset, classes, numbering):
    rng = np.random.default_rng(0)
    dataset.resave(lambda path, ids: save(path, rng.integers(classes, size=ids.shape, dtype="u1")))
    assert dataset.score().pred_ids == numbering


def test_the_reading_that_scores_higher_is_not_preferred(tmp_path):
    # As train ids, all but one pixel would be right.
    frame = frame_of([21] * 50 + [26] * 50, [8] * 50 + [13] * 49 + [26])
    [problem] = write_dataset(tmp_path, [frame]).problems()
    assert "read as label ids, 2 classes are displaced" in problem.message


def test_one_frame_is_evidence_for_the_others(tmp_path):
    frames = [frame_of([7, 8, 26], [7, 8, 11]), frame_of([7, 8, 26], [7, 8, 26])]
    assert write_dataset(tmp_path, frames).score().pixel_accuracy == 5 / 6


@pytest.mark.parametrize(
    "pred", [[7, 8, 11, 13], [0, 0, 0, 0], [7, 7, 7, 7], [0, 7, 8, 255]], ids=str
)
@pytest.mark.filterwarnings("ignore:the stated numbering fails")
def test_values_that_suit_both_numberings_need_a_flag(tmp_path, pred):
    dataset = write_dataset(tmp_path, [frame_of([7, 8, 11, 26], pred)] * 2)
    [problem] = dataset.problems()
    assert str(dataset.pred_paths[0]) in str(problem)
    assert "does not show their numbering" in problem.message and "`pred_ids=" in problem.message
    for numbering in ("label", "train"):
        assert dataset.score(pred_ids=numbering).pred_ids == numbering


def test_a_frame_in_train_ids_among_label_ids_is_named(dataset):
    save(dataset.pred_paths[1], TRAIN_ID_OF[dataset.frames[1].pred])
    [problem] = dataset.problems()
    assert problem.file == str(dataset.pred_paths[1])
    assert "looks like train ids" in problem.message and "`pred_ids=" in problem.message


def test_so_is_one_that_shows_little_road(tmp_path):
    crowd = np.array([24] * 40 + [26] * 30 + [21] * 20 + [7, 8, 11] * 3)
    frames = [*street_frames(), frame_of(crowd, TRAIN_ID_OF[crowd])]
    dataset = write_dataset(tmp_path, frames)
    assert [problem.file for problem in dataset.problems()] == [str(dataset.pred_paths[3])]


def test_a_frame_in_label_ids_among_train_ids_is_named(dataset):
    dataset.resave(lambda path, ids: save(path, TRAIN_ID_OF[ids]))
    save(dataset.pred_paths[1], dataset.frames[1].pred)
    assert all(str(dataset.pred_paths[1]) in problem.message for problem in dataset.problems())


@pytest.mark.parametrize(
    ("convert", "advice"),
    [
        (lambda ids: np.minimum(ids, 19), '`pred_ids="train"` with `ignore_value=19`'),
        (lambda ids: ids + np.uint8(1), '`pred_ids="train+1"`'),
    ],
    ids=["19 for void", "counted from one"],
)
def test_near_train_ids_are_not_taken_for_label_ids(dataset, convert, advice):
    for path, frame in zip(dataset.pred_paths, dataset.frames, strict=True):
        train_ids = TRAIN_ID_OF[frame.labels]
        train_ids[0, 0] = 18
        save(path, convert(train_ids))
    assert [advice in problem.message for problem in dataset.problems()] == [True]
    assert all("not train ids: 19" in each.message for each in dataset.problems(pred_ids="train"))


@pytest.mark.parametrize(
    ("table", "void"),
    [(np.arange(34, dtype=np.uint8), 255), (TRAIN_ID_OF, 255), (COLOR_OF, 0), (COLOR_OF, 255)],
    ids=["label ids", "train ids", "black", "white"],
)
def test_void_in_a_prediction_is_a_miss(dataset, table, void):
    rows = np.arange(64)[:, None] % 5 == 0
    dataset.resave(lambda path, ids: save(path, np.where(rows, 0, ids)))
    expected = reference_pixel(dataset.label_paths, dataset.pred_paths)

    def write(path, ids):
        pixels = table[ids]
        pixels[::5] = void
        save(path, pixels)

    assert_same(dataset.resave(write).score().to_dict(), expected)


@pytest.mark.parametrize("value", [34, 254, 256 + 7, 65535, -1, 2**31 - 1])
@pytest.mark.parametrize("table", [np.arange(34), TRAIN_ID_OF], ids=["label ids", "train ids"])
def test_other_values_are_refused_even_on_ignored_truth(dataset, table, value):
    dataset.resave(lambda path, ids: save(path, table[ids]), ".npy")
    pred = table[dataset.frames[2].pred].astype(np.int64)
    pred.flat[np.argmax(TRAIN_ID_OF[dataset.frames[2].labels] == 255)] = value
    save(dataset.pred_paths[2], pred)
    [problem] = dataset.problems()
    assert problem.file == str(dataset.pred_paths[2])
    assert f"ids: {value};" in problem.message


@pytest.mark.parametrize(
    ("convert", "advice"),
    [(lambda rgb: rgb[..., ::-1], "red and blue are swapped"), (lambda rgb: rgb // 2, "blending")],
)
def test_other_colours_are_refused(dataset, convert, advice):
    problems = dataset.resave(lambda path, ids: save(path, convert(COLOR_OF[ids]))).problems()
    assert [advice in problem.message for problem in problems] == [True] * 3


@pytest.mark.parametrize("numbering", ["train", "color"])
def test_a_flag_that_the_files_contradict_is_refused(dataset, numbering):
    assert [problem.frame for problem in dataset.problems(pred_ids=numbering)] == dataset.names


def test_an_unknown_numbering_is_a_mistake_in_the_call(dataset):
    with pytest.raises(ValueError, match=r"one of 'label', 'train', .*, not 'trainId'"):
        dataset.score(pred_ids="trainId")


def test_a_weak_model_in_train_ids_plus_one_is_not_read_as_label_ids(dataset):
    rng = np.random.default_rng(0)

    def write(path, ids):
        noise = rng.integers(1, 20, ids.shape, dtype="u1")
        save(path, np.where(rng.random(ids.shape) < 0.7, noise, TRAIN_ID_OF[ids] + np.uint8(1)))

    [problem] = dataset.resave(write).problems()
    assert '`pred_ids="train+1"`' in problem.message
