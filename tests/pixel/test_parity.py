"""Equality with the reference, to the last bit."""

import numpy as np
import pytest

from cseval_fast import evaluate_pixel
from cseval_fast.synthetic.files import ENCODINGS, write_frame
from support.carla import carla_frames
from support.datasets import frame_of, write_dataset
from support.equality import assert_same
from support.reference import reference_pixel

THREADS = (1, 2, 7)


@pytest.fixture(scope="module", params=ENCODINGS)
def generated(request, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    frames = sorted(
        write_frame(root, index, width=333, height=167, encoding=request.param)
        for index in range(9)
    )
    labels, _, predictions = zip(*frames, strict=True)
    return root, reference_pixel(labels, predictions)


@pytest.mark.parametrize("threads", THREADS)
def test_generated_scenes(generated, backend, threads):
    root, expected = generated
    assert 0 < expected["averageScoreInstClasses"] < 1
    assert_same(evaluate_pixel(gt=root, pred=root / "results", threads=threads).to_dict(), expected)


@pytest.fixture(scope="module")
def carla(shared_data, tmp_path_factory):
    dataset = write_dataset(tmp_path_factory.mktemp("carla"), carla_frames(shared_data))
    return dataset, reference_pixel(dataset.label_paths, dataset.pred_paths)


@pytest.mark.parametrize("threads", THREADS)
def test_full_size_simulator_frames(carla, backend, threads):
    dataset, expected = carla
    assert len(dataset.frames) == 4
    assert 0 < expected["averageScoreInstClasses"] < 1
    assert_same(dataset.score(threads=threads).to_dict(), expected)


def test_the_known_matrix_of_bdd100k(shared_data, backend):
    folder = shared_data / "bdd100k" / "seg"
    gt, pred = folder / "gt", folder / "pred"
    as_label_ids = reference_pixel([gt / "a.png"], [pred / "a.png"], evalInstLevelScore=False)
    assert [row[:2] for row in as_label_ids["confMatrix"][:2]] == [[93, 1], [4, 2]]
    result = evaluate_pixel(gt=gt, pred=pred, gt_ids="train", pred_ids="train")
    assert [row[7:9] for row in result.confusion_matrix[7:9]] == [[93, 1], [4, 2]]
    assert result.iou_class == (93 / 98 + 2 / 7) / 2


@pytest.mark.parametrize("seed", range(3))
def test_noise_in_every_image(tmp_path, backend, seed):
    rng = np.random.default_rng(seed)
    values = [*range(34), *(label * 1000 + n for label in range(24, 34) for n in (0, 1, 999))]
    shapes = [(37, 301), (1, 500), (500, 1)]
    frames = [frame_of(rng.choice(values, shape), rng.integers(34, size=shape)) for shape in shapes]
    dataset = write_dataset(tmp_path, frames)
    assert_same(dataset.score().to_dict(), reference_pixel(dataset.label_paths, dataset.pred_paths))


def test_lists_are_summed_in_their_own_order_and_folders_in_sorted_order(generated):
    root, expected = generated
    labels = sorted(root.rglob("*_labelIds.png"))[::-1]
    predictions = sorted((root / "results").iterdir())[::-1]
    backwards = reference_pixel(labels, predictions)
    assert_same(evaluate_pixel(gt=labels, pred=predictions).to_dict(), backwards)
    assert_same(evaluate_pixel(gt=root, pred=predictions).to_dict(), expected)
