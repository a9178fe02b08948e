"""Tables, slices and comparisons of a sweep use the dataset's own mean."""

import numpy as np
import pytest

from cseval_fast import CITYSCAPES, Sweep, sweep
from cseval_fast.sweeps.store import Store
from support.datasets import save
from support.stripes import stripes, write_stripes

BDD100K_MEAN = (1 + 1 + 1 / 2) / 3
"""The bus that run "a" predicts is not in the truth. By Cityscapes' rules it would add a 0."""


@pytest.fixture
def stored(tmp_path):
    for frame in ("x_1", "y_1"):
        files = {
            f"bdd/labels/sem_seg/masks/val/{frame}.png": [1, 2, 8, 8],
            f"a/{frame}.png": [1, 2, 8, 15],
            f"b/{frame}.png": [1, 2, 8, 8],
        }
        write_stripes(tmp_path, files)
    runs = [tmp_path / "a", tmp_path / "b"]
    sweep(gt=tmp_path / "bdd", runs=runs, out=tmp_path / "out", pred_ids="train")
    return Sweep(tmp_path / "out")


@pytest.mark.parametrize(
    ("slicing", "column"),
    [
        ({}, "iou_class"),
        ({"by": "city"}, "iou_class"),
        ({"frames": ["x_1"]}, "iou_class"),
        ({"mean_over": "synthia16"}, "iou_mean_over_synthia16"),
        ({"void_except": "synthia16"}, "iou_void_except_synthia16"),
    ],
)
def test_tables(stored, slicing, column):
    row = next(row for row in stored.table(**slicing) if row["run"] == "a")
    assert row[column] == pytest.approx(BDD100K_MEAN)


def test_every_resample_of_a_comparison(stored):
    change = stored.compare(a="a", b="b", samples=20).scores["iou_class"]
    assert [change.difference, change.low, change.high] == pytest.approx([1 - BDD100K_MEAN] * 3)


def as_an_earlier_release_stored_it(folder, name):
    """That release recorded no dataset, and knew only the labels and the rules of Cityscapes."""
    store, record = Store(folder), Sweep(folder).runs[name]
    reading = {key: value for key, value in record.details["reading"].items() if key != "dataset"}
    details = CITYSCAPES.to_json() | {"reading": reading}
    scores = dict.fromkeys(record.scores, 0.0)
    old = record._replace(details=details, scores=scores, scoring_version=2)
    store.save(old, store.counts(record))


def test_an_earlier_sweep_on_bdd100k_is_recomputed(stored, tmp_path):
    as_an_earlier_release_stored_it(tmp_path / "out", "a")
    assert Sweep(tmp_path / "out").table()[1]["iou_class"] == pytest.approx(BDD100K_MEAN)


def test_an_earlier_sweep_on_kitti_gets_its_sizes(tmp_path):
    write_stripes(tmp_path, {"gt/semantic/000000_10.png": [7, 26], "a/000000_10.png": [26, 26]})
    save(tmp_path / "gt/instance/000000_10.png", stripes([7 * 256, 26 * 256 + 1], np.uint16))
    sweep(gt=tmp_path / "gt", runs=[tmp_path / "a"], out=tmp_path / "out")
    as_an_earlier_release_stored_it(tmp_path / "out", "a")
    (row,) = Sweep(tmp_path / "out").table()
    assert row["iiou_car"] == pytest.approx(3669.255859 / (3669.255859 + 64))


def test_a_run_is_found_by_its_name_or_its_path(stored, tmp_path):
    path = str(tmp_path / "a")
    assert stored.run_path("a") == stored.run_path(path) == path


def test_wrong_arguments_are_named(stored, tmp_path):
    with pytest.raises(ValueError, match="seed must not be negative"):
        stored.compare(a="a", b="b", seed=-1)
    with pytest.raises(TypeError, match="a sweep of the pixel task has no option 'bogus'"):
        sweep(gt=tmp_path / "bdd", runs=[tmp_path / "a"], out=tmp_path / "out", bogus=1)
